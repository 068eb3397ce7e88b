use std::io::{Cursor, Write};

use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{entries, error, statement};

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

fn workbook(rows: &str) -> Vec<u8> {
    let link = |kind, target| {
        format!(
            r#"<Relationships><Relationship Id="r1" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let sheets = r#"<sheets><sheet name="January" sheetId="1" r:id="r1"/></sheets>"#;
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [
        (
            "xl/sheet.xml",
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ),
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "sheet.xml")),
        (
            "xl/workbook.xml",
            format!(r#"<workbook xmlns:r="{RELATIONSHIPS}">{sheets}</workbook>"#),
        ),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#
                .into(),
        ),
    ] {
        archive
            .start_file(
                name,
                SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
            )
            .unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn january() -> Vec<u8> {
    workbook(
        r#"<row r="3"><c r="B3" t="inlineStr"><is><t>Date</t></is></c><c r="C3" t="inlineStr"><is><t>Montant</t></is></c></row>
        <row r="4"><c r="B4" s="1"><v>45659.5</v></c><c r="C4"><v>-12.499999999999998</v></c></row>
        <row r="6"><c r="B6"><v>45670</v></c><c r="C6"><v>1.125</v></c></row>"#,
    )
}

#[test]
fn serial_dates_and_noisy_floats_are_read() {
    let read = statement(january());
    assert_eq!(
        (entries(&read).as_str(), read.transactions[1].line),
        ("2025-01-02 -12.50, 2025-01-13 1.125", Some(6))
    );
}

#[test]
fn a_workbook_beyond_the_limits_is_refused() {
    let sparse = String::from_iter(
        (1..300).map(|row| format!(r#"<row><c r="XFD{row}"><v>1</v></c></row>"#)),
    );
    assert!(error(workbook(&sparse)).contains("cells"));
    // The size that the first entry of the directory declares.
    let mut file = january();
    let entry = file
        .windows(4)
        .position(|mark| mark == b"PK\x01\x02")
        .unwrap();
    file[entry + 27] = 0x7f;
    assert!(error(file).contains("128 MiB"));
}
