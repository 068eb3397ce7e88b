use super::*;

/// The line, account, debit and credit of each row of an entry's table.
fn listed(outcome: &Outcome, entry: &str) -> Vec<String> {
    let title = format!("Unbalanced entry {entry}");
    let table = outcome.tables.iter().find(|table| table.title == title);
    let table = table.unwrap();
    let rows = table.rows.iter().chain([&table.footer]);
    rows.map(|row| format!("{}|{}|{}|{}", row[1], row[2], row[5], row[6]))
        .collect()
}

fn overlooked(outcome: &Outcome) -> Vec<&str> {
    let highlights = outcome.highlights.iter();
    highlights
        .filter(|highlight| highlight.label == "But it does not check")
        .map(|highlight| highlight.value.as_str())
        .collect()
}

#[test]
fn an_unbalanced_entry_shows_its_lines_and_no_other() {
    let file = edit(&[5], "100,00", "90,00");
    let expected = [
        "4|411|120.00|",
        "5|701||90.00",
        "6|445||20.00",
        "||120.00|110.00",
    ];
    assert_eq!(listed(&check(file.clone()), "VT 2"), expected);
    assert_eq!(listed(&check(file.replace('\n', "\r\n")), "VT 2"), expected);

    let last = edit(&[10], "5,50", "5,00") + "\n||||||||||Total|1245,50|1245,00|||||\n";
    let expected = ["9|627|5.50|", "10|512||5.00", "||5.50|5.00"];
    assert_eq!(listed(&check(last), "BQ 4"), expected);
    assert!(check(SOUND).tables.iter().all(|table| !table.primary));
}

#[test]
fn its_lines_are_found_after_another_entry_and_in_the_next_part() {
    let file = edit(&[5], "100,00", "90,00");
    let mut lines = Vec::from_iter(file.split_inclusive('\n'));
    let parts = [
        ("123456782FEC20251231_1.txt", lines[..5].concat()),
        (
            "123456782FEC20251231_2.txt",
            [&lines[..1], &lines[5..]].concat().concat(),
        ),
    ];
    let parts = parts.map(|(name, text)| Artifact::from_bytes(name, text));
    let outcome = run(parts.into(), json!({}), &Context::new()).unwrap();
    assert_eq!(
        listed(&outcome, "VT 2")[2..],
        ["2|445||20.00", "||120.00|110.00"]
    );

    let vat = lines.remove(5);
    lines.push(vat);
    let outcome = check(lines.concat());
    assert_eq!(
        listed(&outcome, "VT 2")[2..],
        ["10|445||20.00", "||120.00|110.00"]
    );
}

#[test]
fn an_entry_in_xml_shows_its_lines() {
    let outcome = check_as("-", xml::XML.replace("120.50", "100.50"), json!({}));
    let expected = ["8|411|120.50|", "9|701||100.50", "||120.50|100.50"];
    assert_eq!(listed(&outcome, "VT 1"), expected);
}

#[test]
fn a_very_long_entry_says_that_it_is_cut() {
    let line = SOUND.split_inclusive('\n').next_back().unwrap();
    let outcome = check(SOUND.to_owned() + &line.repeat(10_000));
    assert_eq!(outcome.tables[0].rows.len(), 10_000);
    assert_eq!(
        outcome.tables[0].footer[4],
        "Total of its first 10,000 lines"
    );
}

#[test]
fn a_refusal_says_what_the_official_tool_overlooks() {
    let outcome = check(edit(&[5], "100,00", "90,00").replace("|4|", "|5|"));
    assert!(tcd_accepts(&outcome));
    let expected = [
        "that debits equal credits, as double entry requires",
        "that entry numbers form an unbroken sequence (LPF, art. A47 A-1, VII-1)",
    ];
    assert_eq!(overlooked(&outcome), expected);

    let refused_by_both = check(edit(&[5], "100,00", "90.00"));
    assert!(!tcd_accepts(&refused_by_both));
    assert!(overlooked(&refused_by_both).is_empty());
    assert!(overlooked(&check(SOUND)).is_empty());
}
