//! An Excel workbook: a page for each sheet that is shown, with each cell as its format shows it.

mod conditional;
mod covers;
mod date_format;
mod number_format;
mod sheet;
mod strings;
mod styles;

use roxmltree::Node;

use super::{
    colour::Theme,
    flag,
    package::{Package, Relationships},
};
use crate::{
    Document, DocumentError, Format,
    xml::{self, child},
};
use covers::Covers;
use sheet::Reader;
use styles::Styles;

const MOST_SHEETS: usize = 1000;

pub(super) fn read(
    root: Node,
    relationships: &Relationships,
    package: &mut Package,
) -> Result<Document, DocumentError> {
    let theme = Theme::read(relationships, package)?;
    let mut styles = Styles::new(theme);
    package.read(relationships.of_kind("styles"), |root| styles.add(root))?;
    let strings = package.read(relationships.of_kind("sharedStrings"), |root| {
        let items = xml::children(root, "si");
        Ok(Vec::from_iter(
            items.map(|item| strings::runs(item, &styles)),
        ))
    })?;

    let counts_from_1904 = child(root, "workbookPr").is_some_and(|node| flag(node, "date1904"));
    let mut reader = Reader::new(&styles, &strings, counts_from_1904);
    let mut document = Document::new(Format::Xlsx, Vec::new());

    let sheets = child(root, "sheets")
        .into_iter()
        .flat_map(|list| xml::children(list, "sheet"));
    for (count, sheet) in sheets.enumerate() {
        if count >= MOST_SHEETS {
            return Err(DocumentError::Limit("a workbook may have 1,000 sheets"));
        }
        let is_shown = sheet
            .attribute("state")
            .is_none_or(|state| state == "visible");
        let part = relationships.named_by(sheet)?;
        let text = package.part(&part)?;
        let parsed = xml::parse(&text)?;
        let root = parsed.root_element();

        let covers = Covers::read(root, &part, package)?;
        let whole = reader.sheet(root, is_shown, &covers, &mut document)?;
        let name = sheet.attribute("name").unwrap_or_default();
        document.shown_cells.insert(name.to_owned(), whole);
    }

    if reader.uncomputed > 0 {
        document.unread.push(format!(
            "{} of its formulas have no saved result: open the file in a spreadsheet program, and \
             save it again",
            reader.uncomputed
        ));
    }
    Ok(document)
}
