//! Damaged text, amounts, dates, durations, documents, answers and tables.

use std::io::{Cursor, Write};

use gate_testing::accepted;
use gate_values::{
    Amount, DayOrder, DecimalMark, answer, json, read_date, read_duration, table, text, toml,
};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

const SHEET: &str = r#"<worksheet><dimension ref="B3:C4"/><sheetData><row r="3"><c r="B3" t="inlineStr"><is><t>Date</t></is></c>
<c r="C3" t="b"><v>1</v></c></row><row r="4"><c r="B4" s="1"><v>45659.5</v></c><c r="C4"><v>-12.5</v></c></row></sheetData></worksheet>"#;

pub fn seeds() -> Vec<Vec<u8>> {
    let texts = [
        "-1 234,50 €",
        "(1,234.50)",
        "2025-01-31",
        "31 janvier 2025",
        "90s",
        "2h",
        "Case;Montant\r\n16;\"1 205\r\n\"\"é\"\"\"\r\n",
        "Here it is:\n```json\n{plan: [“a”, 'b', 1.5,], // why\n}\n```",
        SHEET,
        include_str!("../../../../examples/provenance/claims.json"),
        include_str!("../../../../examples/drills/game-day.toml"),
        include_str!("../../../cli/starter/gate.toml"),
    ];
    let utf16 = "\u{feff}Libellé;Montant\r\n😀;1"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    texts.map(Vec::from).into_iter().chain([utf16]).collect()
}

pub fn read(bytes: &[u8]) -> bool {
    let Some(text) = accepted(text::decode(bytes)) else {
        return false;
    };
    if text.starts_with("<worksheet") {
        return accepted(table::sheets(&workbook(bytes))).is_some();
    }
    [value(&text), document(&text), rows(&text)].contains(&true)
}

/// Whatever is read is read again from its display.
fn value(text: &str) -> bool {
    let amounts = [None, Some(DecimalMark::Comma)].map(|mark| accepted(Amount::read(text, mark)));
    for amount in amounts.iter().flatten() {
        assert_eq!(&amount.to_string().parse::<Amount>().unwrap(), amount);
    }
    let date = accepted(read_date(text, Some(DayOrder::DayFirst)));
    assert!(date.is_none_or(|date| read_date(&date.to_string(), None).ok() == Some(date)));
    amounts.iter().any(Option::is_some) | date.is_some() | accepted(read_duration(text)).is_some()
}

/// Every place lies in the text.
fn document(text: &str) -> bool {
    let json = json::Document::parse(text);
    let toml = toml::Document::parse(text);
    match &json {
        Ok(json) => {
            assert!(
                json.repeated_keys()
                    .iter()
                    .flat_map(|key| json.span(key))
                    .all(|at| text.get(at).is_some())
            )
        }
        Err(error) => assert!(text.is_char_boundary(error.offset)),
    }
    let line = toml
        .as_ref()
        .map_or_else(|error| error.line, |toml| toml.line(&["run"]));
    assert!(line <= text.split(['\n', '\r']).count());
    let found = answer::find(text, "plan", &|_| true).ok();
    assert!(
        found
            .iter()
            .all(|found| text.is_char_boundary(found.offset))
    );
    json.is_ok() | toml.is_ok() | found.is_some() | answer::whole(text).is_some()
}

fn rows(text: &str) -> bool {
    let rows =
        accepted(table::rows(text, table::delimiters(text)[0]).collect::<Result<Vec<_>, _>>());
    assert!(
        rows.iter()
            .all(|rows| rows.is_sorted_by_key(|row| row.line))
    );
    rows.is_some()
}

/// The sheet is packed after it is damaged, or the archive's checksums would stop nearly every
/// case.
fn workbook(sheet: &[u8]) -> Vec<u8> {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind, to| {
        format!(
            r#"<Relationships><Relationship Id="r" Type="{KINDS}/{kind}" Target="{to}"/></Relationships>"#
        )
    };
    let book = format!(
        r#"<workbook xmlns:r="{KINDS}"><sheets><sheet name="A" sheetId="1" r:id="r"/></sheets></workbook>"#
    );
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [
        ("xl/sheet.xml", sheet),
        (
            "_rels/.rels",
            link("officeDocument", "xl/workbook.xml").as_bytes(),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            link("worksheet", "sheet.xml").as_bytes(),
        ),
        ("xl/workbook.xml", book.as_bytes()),
        (
            "xl/styles.xml",
            br#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#,
        ),
    ] {
        archive
            .start_file(
                name,
                SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
            )
            .unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn values_survive_their_display_and_places_lie_in_the_text() {
    gate_testing::mutate(&seeds(), 1500, read);
}
