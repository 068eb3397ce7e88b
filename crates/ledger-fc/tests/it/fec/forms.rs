//! However the file was saved, the cause is named once and the totals are those of the clean file.

use super::*;

fn cells(respell: impl Fn(&str) -> String, separator: &str) -> String {
    SOUND
        .lines()
        .map(|line| {
            line.split('|')
                .map(&respell)
                .collect::<Vec<_>>()
                .join(separator)
                + "\r\n"
        })
        .collect()
}

#[test]
fn each_form_gives_the_clean_totals() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let quoted_if = |needs: char| {
        move |cell: &str| {
            if cell.contains(needs) {
                format!("\"{cell}\"")
            } else {
                cell.to_owned()
            }
        }
    };
    let (header, body) = SOUND.split_once('\n').unwrap();
    let forms: Vec<(Vec<u8>, &str)> = vec![
        (format!("\u{feff}{}", SOUND.replace('\n', "\r")).into(), ""),
        (SOUND.trim_end().replace('|', "\t").into(), ""),
        (cells(|cell| format!(" {cell:12}\u{a0}"), "|").into(), ""),
        (
            encoding_rs::ISO_8859_15
                .encode(&cells(|cell| format!("{cell}\u{a0}"), "\t"))
                .0
                .into(),
            "",
        ),
        (
            encoding_rs::WINDOWS_1252.encode(SOUND).0.into(),
            "encoding:4",
        ),
        (
            SOUND
                .bytes()
                .map(|byte| if byte == b'Q' { 0xc7 } else { byte })
                .collect(),
            "encoding:7",
        ),
        (
            utf16(&format!("\u{feff}{SOUND}"), u16::to_le_bytes),
            "encoding:1",
        ),
        (utf16(SOUND, u16::to_be_bytes), "encoding:1"),
        (
            cells(
                |cell| quoted_if(';')(&cell.replace("Table", "Ta;\"\"b")),
                ";",
            )
            .into(),
            "separator:1",
        ),
        (cells(quoted_if(','), ",").into(), "separator:1"),
        (cells(quoted_if(','), "\t").into(), "quoted-fields:2"),
        (
            cells(
                |cell| format!("\"{}\"", cell.replace("Table", "Ta\tble")),
                "\t",
            )
            .into(),
            "quoted-fields:1",
        ),
        (
            SOUND
                .lines()
                .map(|line| format!("\"{line}\"\n"))
                .collect::<String>()
                .into(),
            "quoted-fields:1",
        ),
        (
            format!("sep=;\n;;\n{}", SOUND.replace('|', ";")).into(),
            "title-row:1 separator:3",
        ),
        (
            format!("{SOUND}|||||||||||||||||\n").into(),
            "line-blank:11",
        ),
        (format!("{SOUND}{header}\n").into(), "title-row:11"),
        (
            format!("{SOUND}TOTAL|||||||||||1245,50|1245,50|||||\n").into(),
            "total-row:11",
        ),
        (
            format!("{SOUND}||||||||||Totaux|1245,50|1245,50|||||\n").into(),
            "total-row:11",
        ),
        (
            format!("{SOUND}|||||||||||1245,50|1245,50|||||\n").into(),
            "total-row:11",
        ),
        (
            format!("{SOUND}Sous-total|||||||||||1245,50|1245,50|||||\n").into(),
            "total-row:11",
        ),
        (
            format!("{SOUND}BQ|Total du journal||||||||||125,50|125,50|||||\n").into(),
            "total-row:11",
        ),
        (
            format!("{SOUND}||||512100 Total|||||||125,50|0,00|||||\n").into(),
            "total-row:11",
        ),
        (
            format!("{SOUND}||||Total 512100|||||||125,50|0,00|||||\n").into(),
            "total-row:11",
        ),
        (
            format!("{SOUND}||1 Total|||||||||125,50|125,50|||||\n").into(),
            "total-row:11",
        ),
        (
            format!("{SOUND}||Grand Total|||||||||125,50|125,50|||||\n").into(),
            "total-row:11",
        ),
        (
            format!("{SOUND}||Total général|||||||||125,50|125,50|||||\n").into(),
            "total-row:11",
        ),
        (
            format!("{SOUND}BQ Total|||||||||||125,50|125,50|||||\n").into(),
            "total-row:11",
        ),
        (
            format!("{SOUND}BQ|||||||||||125,50|125,50|||||\n").into(),
            "total-row:11",
        ),
        (
            format!("{header}\n|||||||||||€|€|||||\n{body}").into(),
            "title-row:2",
        ),
        (
            format!("{header}\n|||AAAAMMJJ||||||AAAAMMJJ||EUR|EUR||||AAAAMMJJ|\n{body}").into(),
            "title-row:2",
        ),
        (
            format!("{header}\n{}\n{body}", ["---"; 18].join("|")).into(),
            "title-row:2",
        ),
        (
            format!("{header}\nJanvier 2025|||||||||||||||||\n{body}").into(),
            "title-row:2",
        ),
        (SOUND.replace('\n', "\r\r\n").into(), "line-ending-mixed:1"),
        (body.into(), "header-missing-field:1"),
        (
            SOUND.replace("1000,00", "1 000,00").into(),
            "amount-thousands-separator:2 amount-thousands-separator:3",
        ),
    ];
    for (file, expected) in forms {
        let outcome = check(file.clone());
        assert_eq!(
            raised(&outcome),
            expected,
            "{}",
            String::from_utf8_lossy(&file)
        );
        assert_sound_totals(&outcome);
    }
}

#[test]
fn reading_goes_on_after_a_fault_of_form() {
    let outcome = check(
        edit(&[6], "20,00", "21,00")
            .replace(',', ".")
            .replace('|', ";"),
    );
    assert_eq!(
        raised(&outcome),
        "file-unbalanced:0 separator:1 amount-decimal-point:2 entry-unbalanced:4"
    );
    assert_eq!(outcome.counts["fec/amount-decimal-point"], 18);
}

#[test]
fn dates_spelt_month_first_raise_nothing_else() {
    let american = |cell: &str| {
        if cell.len() == 8 && cell.starts_with("2025") {
            format!(
                "{}/{}/2025",
                cell.get(4..6).unwrap(),
                cell.get(6..).unwrap()
            )
        } else {
            cell.to_owned()
        }
    };
    let outcome = check(cells(american, "|"));
    assert_eq!(
        Vec::from_iter(outcome.counts),
        [("fec/date-format".to_owned(), 29)]
    );
    assert_eq!(outcome.tables[1].rows[0][1], "2025-01");
}

#[test]
fn an_unread_amount_is_said_and_hides_no_other_entry() {
    let outcome = check(edit(&[2], "1000,00", "?").replace("|20,00", "|21,00"));
    assert_eq!(raised(&outcome), "amount-format:2 entry-unbalanced:4");
    assert!(
        outcome.counts.contains_key("fec/not-checked")
            && outcome.summary["totalsComplete"] == false
    );
}

#[test]
fn a_workbook_is_named_whatever_its_extension() {
    assert_eq!(
        check(*b"PK\x03\x04....xl/workbook.xml").findings[0].message,
        "the file is an Excel workbook (xlsx), not a FEC"
    );
}

#[test]
fn an_endless_line_is_refused() {
    let file = Artifact::from_bytes(NAME, format!("{SOUND}{}", "x".repeat(3 << 20)));
    assert!(
        run(vec![file], json!({}), &Context::new())
            .unwrap_err()
            .to_string()
            .contains("a line of more than 1 MiB")
    );
}

#[test]
fn where_cents_follow_a_point_a_comma_groups_thousands() {
    assert_sound_totals(&check(SOUND.replace(',', ".").replace("1000.00", "1,000")));
}

#[test]
fn acknowledging_an_unread_amount_does_not_pass_unchecked_books() {
    let file = edit(&[2], "1000,00", "?");
    let mut policy = gate_core::Policy::default();
    policy.acknowledged.insert(
        check(file.clone()).findings.remove(1).id,
        "known".to_owned(),
    );
    let outcome = run(
        vec![Artifact::from_bytes(NAME, file)],
        json!({}),
        &Context::new().with_policy(policy),
    )
    .unwrap();
    assert_eq!(raised(&outcome), "not-checked:2");
}

#[test]
fn a_file_with_no_name_takes_its_closing_date_from_a_setting() {
    assert!(
        check_as("-", SOUND, json!({}))
            .counts
            .contains_key("fec/not-checked")
    );
    assert_eq!(
        raised(&check_as("-", SOUND, json!({"closing": "2025-03-31"}))),
        "date-outside-year:9 date-outside-year:10"
    );
}

#[test]
fn a_line_that_has_lost_fields_is_no_total() {
    for start in [
        "BQ|Banque||||Frais|||R2||Frais",
        "BQ||||||||||TOTAL ENERGIES",
        "BQ||||||||||",
        "||||||||||Frais",
    ] {
        let outcome = check(SOUND.replace(
            "BQ|Banque|4|20250420|627|Frais|||R2|20250420|Frais|5,50|0,00|||20250430",
            &format!("{start}|5,50|0,00|||"),
        ));
        let raised = raised(&outcome);
        assert!(
            raised.contains("field-empty:9")
                && !raised.contains("total-row")
                && !raised.contains("file-unbalanced"),
            "{start}: {raised}"
        );
    }
}

#[test]
fn a_stray_byte_changes_no_total_in_silence() {
    let entry = SOUND.find("VT|Ventes").unwrap();
    let end = SOUND.find("BQ|Banque").unwrap();
    for at in entry..end {
        for stray in [0x96, 0xa0, 0xe9] {
            let mut file = SOUND.as_bytes().to_vec();
            file.insert(at, stray);
            let outcome = check(file);
            if raised(&outcome).is_empty() {
                assert_sound_totals(&outcome);
            }
        }
    }

    // With no byte that ISO 8859-15 lacks, the file is lawful, and each cell is read alone.
    let mut file = SOUND.replace('€', "EUR").into_bytes();
    file.insert(SOUND.find("Solde").unwrap(), 0xe9);
    let outcome = check(file);
    assert_eq!(raised(&outcome), "");
    assert_sound_totals(&outcome);
}
