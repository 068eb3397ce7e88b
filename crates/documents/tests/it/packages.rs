//! The smallest Office files. The readers go by local names, so these have no namespaces.

use std::io::{Cursor, Write};

use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

pub fn docx(body: &str, styles: &str) -> Vec<u8> {
    zip(&[
        (
            "_rels/.rels",
            &relationships(&[("officeDocument", "word/document.xml")]),
        ),
        (
            "word/document.xml",
            &format!("<document><body>{body}</body></document>"),
        ),
        (
            "word/_rels/document.xml.rels",
            &relationships(&[("styles", "styles.xml")]),
        ),
        ("word/styles.xml", &format!("<styles>{styles}</styles>")),
    ])
}

/// Its second sheet is hidden, and shows its one shared string.
pub fn xlsx(sheet: &str, styles: &str) -> Vec<u8> {
    xlsx_with_drawing(sheet, styles, "")
}

/// The sheet names the drawing by the id `drawing`.
pub fn xlsx_with_drawing(sheet: &str, styles: &str, drawing: &str) -> Vec<u8> {
    let sheets = "<sheet id='worksheet'/><sheet id='other' state='veryHidden'/>";
    let parts = [
        ("worksheet", "/xl/1.xml"),
        ("other", "2.xml"),
        ("styles", "styles.xml"),
        ("sharedStrings", "strings.xml"),
    ];
    zip(&[
        (
            "_rels/.rels",
            &relationships(&[("officeDocument", "xl/workbook.xml")]),
        ),
        (
            "xl/workbook.xml",
            &format!("<workbook><sheets>{sheets}</sheets></workbook>"),
        ),
        ("xl/_rels/workbook.xml.rels", &relationships(&parts)),
        (
            "xl/_rels/1.xml.rels",
            &relationships(&[("drawing", "drawing.xml")]),
        ),
        ("xl/drawing.xml", &format!("<wsDr>{drawing}</wsDr>")),
        ("xl/1.xml", &format!("<worksheet>{sheet}</worksheet>")),
        (
            "xl/2.xml",
            "<worksheet><sheetData><row><c t='s'><v>0</v></c></row></sheetData></worksheet>",
        ),
        (
            "xl/styles.xml",
            &format!("<styleSheet>{styles}</styleSheet>"),
        ),
        (
            "xl/strings.xml",
            "<sst><si><t>Shared</t><rPh><t>guide</t></rPh></si></sst>",
        ),
    ])
}

fn relationships(parts: &[(&str, &str)]) -> String {
    let one = |(kind, target): &(&str, &str)| {
        format!("<Relationship Id='{kind}' Type='a/{kind}' Target='{target}'/>")
    };
    format!(
        "<Relationships>{}</Relationships>",
        String::from_iter(parts.iter().map(one))
    )
}

fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive.start_file(*name, options).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
