//! A Word document, as it is printed with its tracked changes accepted.

mod body;
mod floating;
mod layout;
mod place;
mod spacing;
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
use layout::Layout;
use place::Paper;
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
    let ground = background.and_then(|node| Colour::from_hex(attribute(node, "color")?));
    let look = styles.defaults.on(ground);
    let mut reader = Reader::new(&styles);

    let headers = margins(root, "headerReference", &settings, relationships)?;
    let footers = margins(root, "footerReference", &settings, relationships)?;
    let body = child(root, "body").unwrap_or(root);
    let paper = Paper::of(body.descendants().find(|node| xml::name(*node) == "sectPr"));

    let mut layout = None;
    if has_drawing(body) {
        let top = top_of_body(&headers, &styles, paper, package)?;
        layout = Some(Layout::of_body(body, top, &styles, paper));
    }
    let read_margin = |reader: &mut Reader, root: Node| {
        reader.covered = Layout::of_margin(root, &styles, paper).covered(layout.as_ref())?;
        reader.story(root, look)
    };

    for part in headers {
        package.read(Some(part), |header| read_margin(&mut reader, header))?;
    }
    reader.covered = match &layout {
        Some(layout) => layout.covered(None)?,
        None => HashSet::new(),
    };
    reader.story(body, look)?;
    reader.covered.clear();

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
    for part in footers {
        package.read(Some(part), |footer| read_margin(&mut reader, footer))?;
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

fn has_drawing(body: Node) -> bool {
    let mut names = body.descendants().map(xml::name);
    names.any(|name| matches!(name, "drawing" | "pict" | "object"))
}

/// The least and the most by which a tall header pushes the body down.
fn top_of_body(
    headers: &BTreeSet<String>,
    styles: &Styles,
    paper: Paper,
    package: &mut Package,
) -> Result<[f32; 2], DocumentError> {
    let mut ends = Vec::new();
    for part in headers {
        ends.extend(package.read(Some(part.clone()), |header| {
            Ok(Layout::of_margin(header, styles, paper).end())
        })?);
    }
    let pushed = || ends.iter().map(|end| end.max(0.0));
    Ok([pushed().reduce(f32::min), pushed().reduce(f32::max)].map(Option::unwrap_or_default))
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
