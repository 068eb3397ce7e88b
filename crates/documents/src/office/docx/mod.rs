//! A Word document, as it is printed with its tracked changes accepted.

mod body;
mod styles;
mod table;

use std::collections::{BTreeSet, HashSet};

use roxmltree::Node;

use super::{
    colour::{Colour, Theme},
    package::{Package, Relationships},
    switch,
};
use crate::{
    Document, DocumentError, Format,
    xml::{self, attribute, child},
};
use body::Reader;
use styles::Styles;

#[derive(Default)]
struct Settings {
    has_even_headers: bool,
    shows_background: bool,
}

pub(super) fn read(
    root: Node,
    relationships: &Relationships,
    package: &mut Package,
) -> Result<Document, DocumentError> {
    let mut styles = Styles::new(Theme::read(relationships, package)?);
    package.read(relationships.of_kind("styles"), |root| {
        styles.add(root);
        Ok(())
    })?;
    let settings = package.read(relationships.of_kind("settings"), |root| {
        Ok(Settings {
            has_even_headers: switch(root, "evenAndOddHeaders") == Some(true),
            shows_background: switch(root, "displayBackgroundShape") == Some(true),
        })
    })?;

    let background = child(root, "background").filter(|_| settings.shows_background);
    let paper = background.and_then(|node| Colour::from_hex(attribute(node, "color")?));
    let look = styles.defaults.on(paper);
    let mut reader = Reader::new(&styles);

    for part in margins(root, "headerReference", &settings, relationships)? {
        package.read(Some(part), |header| reader.story(header, look))?;
    }
    if let Some(body) = child(root, "body") {
        reader.story(body, look)?;
    }
    for (kind, reference) in [
        ("footnotes", "footnoteReference"),
        ("endnotes", "endnoteReference"),
    ] {
        let cited = reader.cited(reference);
        package.read(relationships.of_kind(kind), |notes| {
            let mut shown = notes.children().filter(|note| is_among(*note, &cited));
            shown.try_for_each(|note| reader.story(note, look))
        })?;
    }
    for part in margins(root, "footerReference", &settings, relationships)? {
        package.read(Some(part), |footer| reader.story(footer, look))?;
    }

    let (page, hidden) = reader.finish();
    let mut document = Document::new(Format::Docx, vec![page]);
    document.hidden = hidden;
    if root.descendants().any(|node| xml::name(node) == "altChunk") {
        let note =
            "a part in another format was not read: open the file in Word, and save it again";
        document.unread.push(note.to_owned());
    }
    Ok(document)
}

fn is_among(note: Node, ids: &HashSet<String>) -> bool {
    attribute(note, "id").is_some_and(|id| ids.contains(id))
}

/// The parts of the headers or of the footers that are in use.
fn margins(
    root: Node,
    reference: &'static str,
    settings: &Settings,
    relationships: &Relationships,
) -> Result<BTreeSet<String>, DocumentError> {
    let mut parts = BTreeSet::new();
    for section in root
        .descendants()
        .filter(|node| xml::name(*node) == "sectPr")
    {
        let has_title_page = switch(section, "titlePg") == Some(true);
        for node in xml::children(section, reference) {
            let is_used = match attribute(node, "type") {
                Some("first") => has_title_page,
                Some("even") => settings.has_even_headers,
                _ => true,
            };
            if is_used {
                parts.insert(relationships.named_by(node)?);
            }
        }
    }
    Ok(parts)
}
