//! XML of no known kind, as a line for each value, beside its name.

use std::{collections::HashMap, ops::Range};

use roxmltree::Node;

use crate::{
    Document, DocumentError, Format,
    origin::{Locator, Origin},
    typeset::{Text, Typesetter},
    xml,
};

/// Parts of the namespaces of formats that are drawn, and so can hide text.
const DRAWN: [&str; 6] = [
    "www.w3.org/2000/svg",
    "www.w3.org/1999/xhtml",
    "schemas.microsoft.com/office",
    "schemas-microsoft-com:office",
    "schemas.openxmlformats.org",
    "tc:opendocument",
];

/// `text` is the file, which may have blank lines before what was parsed.
pub(crate) fn read(parsed: &roxmltree::Document, text: &str) -> Result<Document, DocumentError> {
    let root = parsed.root_element();
    let namespace = root.tag_name().namespace().unwrap_or_default();
    if xml::name(root) == "svg" || DRAWN.iter().any(|part| namespace.contains(part)) {
        let kind = "a drawing or an office document in XML";
        return Err(DocumentError::Unsupported(kind.to_owned()));
    }

    let mut reader = Reader {
        locator: Locator::new(text),
        skipped: text.len() - parsed.input_text().len(),
        typesetter: Typesetter::default(),
    };
    reader.element(root, None)?;
    Ok(Document::new(Format::Xml, vec![reader.typesetter.page()]))
}

struct Reader<'a> {
    locator: Locator<'a>,
    /// The bytes before what was parsed.
    skipped: usize,
    typesetter: Typesetter,
}

impl Reader<'_> {
    /// An element that has only a value is a field of its parent's `record`. Any other is a record
    /// of its own, and so is one whose name is repeated, as an item of a list.
    fn element(&mut self, element: Node, record: Option<u32>) -> Result<(), DocumentError> {
        let is_text = |child: Node| child.is_text() && child.text().is_some_and(is_filled);
        let has_value = element.children().any(is_text);
        let row = match record {
            Some(row) if has_value => row,
            _ => self.typesetter.new_row(),
        };

        for attribute in element.attributes() {
            let value = Text::new(attribute.value(), self.locate(attribute.range_value()));
            self.typesetter
                .field(&Text::new(attribute.name(), None), &value, row)?;
        }
        if has_value {
            let value = self.content(element);
            return self
                .typesetter
                .field(&Text::new(xml::name(element), None), &value, row);
        }

        let mut counts = HashMap::<&str, usize>::new();
        for child in element.children().filter(Node::is_element) {
            *counts.entry(xml::name(child)).or_default() += 1;
        }
        for child in element.children().filter(Node::is_element) {
            let is_field = counts.get(xml::name(child)) == Some(&1);
            self.element(child, is_field.then_some(row))?;
        }
        Ok(())
    }

    /// With the text of the elements in it, as in `<p>Pay <b>now</b></p>`.
    fn content(&mut self, element: Node) -> Text {
        let mut text = Text::default();
        for node in element.descendants().filter(Node::is_text) {
            text.seam();
            text.push(node.text().unwrap_or_default(), self.locate(node.range()));
        }
        text
    }

    fn locate(&mut self, parsed: Range<usize>) -> Option<Origin> {
        self.locator
            .locate(parsed.start + self.skipped..parsed.end + self.skipped)
    }
}

fn is_filled(text: &str) -> bool {
    !text.trim().is_empty()
}
