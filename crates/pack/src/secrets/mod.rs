//! Keeps secrets out: first by leaving out what may hold any, then by masking what looks like one.

mod withhold;

use gate_secrets::Secrets;
use gate_values::table;

pub(crate) use withhold::without_unshown_parts;

use crate::entry::Entry;

/// Learns the secrets in a record, then drops the parts of it that no pack holds.
pub(crate) fn learn_and_withhold(secrets: &mut Secrets, entry: &mut Entry) {
    let mut event = entry.to_json();
    secrets.learn_value(&event);
    if withhold::from_event(&mut event) {
        entry.replace_with(event);
    }
}

pub(crate) fn mask(secrets: &Secrets, entry: &mut Entry) {
    let event = entry.to_json();
    let mut masked = event.clone();
    secrets.mask_value(&mut masked);
    // The stored text also has the lookup keys.
    let is_in_stored_text = entry.exact.as_ref().is_some_and(|text| secrets.is_in(text));
    if masked != event || is_in_stored_text {
        entry.replace_with(masked);
    }
}

pub(crate) fn are_in_workbook(secrets: &Secrets, bytes: &[u8]) -> bool {
    let sheets = table::all_sheets(bytes).unwrap_or_default();
    sheets.iter().any(|sheet| {
        let lines: Vec<String> = sheet.rows.iter().map(tab_separated).collect();
        !secrets.find(&lines.join("\n")).is_empty()
    })
}

/// Whether the transactions of a statement hold a secret. A zip's bytes do not show it.
pub(crate) fn are_in_statement(secrets: &Secrets, bytes: &[u8]) -> bool {
    let Some(Ok(statement)) = gate_bank::read(bytes) else {
        return false;
    };
    statement.transactions.iter().any(|entry| {
        let texts = entry.references.iter().chain(&entry.counterparty);
        texts
            .chain([&entry.description])
            .any(|text| !secrets.find(text).is_empty())
    })
}

fn tab_separated(row: &table::Row) -> String {
    let cells: Vec<String> = row
        .cells
        .iter()
        .map(|cell| cell.replace(['\t', '\n'], " "))
        .collect();
    cells.join("\t")
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use gate_secrets::{Reading, Secrets};
    use zip::{ZipWriter, write::SimpleFileOptions};

    /// A workbook whose one sheet is hidden, and has this text in a cell.
    fn hiding(text: &str) -> Vec<u8> {
        const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        let link = |kind, to| {
            format!(
                r#"<Relationships><Relationship Id="r" Type="{KINDS}/{kind}" Target="{to}"/></Relationships>"#
            )
        };
        let book = format!(
            r#"<workbook xmlns:r="{KINDS}"><sheets><sheet name="A" sheetId="1" state="hidden" r:id="r"/></sheets></workbook>"#
        );
        let sheet = format!(
            r#"<worksheet><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>{text}</t></is></c></row></sheetData></worksheet>"#
        );

        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in [
            ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
            ("xl/_rels/workbook.xml.rels", link("worksheet", "sheet.xml")),
            ("xl/workbook.xml", book),
            ("xl/sheet.xml", sheet),
        ] {
            archive
                .start_file(name, SimpleFileOptions::default())
                .unwrap();
            archive.write_all(content.as_bytes()).unwrap();
        }
        archive.finish().unwrap().into_inner()
    }

    #[test]
    fn a_hidden_sheet_is_searched() {
        let secrets = Secrets::new(Reading::Document);
        assert!(super::are_in_workbook(
            &secrets,
            &hiding("password=hunter22")
        ));
        assert!(!super::are_in_workbook(&secrets, &hiding("Rent for March")));
    }
}
