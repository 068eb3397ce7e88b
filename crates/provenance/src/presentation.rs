//! What the approver is shown: a row for each field, and each page with its anchors marked.

use std::collections::BTreeMap;

use gate_core::{ColumnKind, Lang, Mark, Picture, Table, Text, say};

use crate::{
    Source,
    anchor::{Anchor, Evidence, Found},
    claims::Claim,
};

/// Of one source.
const MOST_PAGES: usize = 10;
const LONGEST_VALUE: usize = 100;

const COLUMNS: [Text; 5] = [
    Text::english(""),
    Text::new("Field", "Champ"),
    Text::new("Claimed", "Valeur annoncée"),
    Text::new("In the source", "Dans la pièce"),
    Text::new("Where", "Où"),
];

pub(crate) fn table(
    claims: &[Claim],
    found: &[Found],
    has_several_sources: bool,
    lang: Lang,
) -> Table {
    let columns = COLUMNS.map(|name| (name.get(lang), ColumnKind::Text));
    let mut table = Table::new(say!(lang, "Fields", "Champs"), columns);

    for (claim, found) in claims.iter().zip(found) {
        let (sign, in_source, anchor) = match found {
            Ok(anchor) => ("✓", anchor.quote.clone(), Some(anchor)),
            Err(miss) => (
                "✗",
                say!(lang, "it {}", "la valeur {:#}", miss.why),
                miss.seen.as_ref(),
            ),
        };
        let place = anchor.map(|anchor| describe_place(anchor, has_several_sources, lang));
        table.rows.push(vec![
            sign.to_owned(),
            claim.label().get(lang).to_owned(),
            claim.written.chars().take(LONGEST_VALUE).collect(),
            in_source,
            place.unwrap_or_default(),
        ]);
    }
    table
}

/// Such as `scan.pdf, page 2, by OCR`.
fn describe_place(anchor: &Anchor, with_source: bool, lang: Lang) -> String {
    if anchor.evidence == Evidence::Derived {
        return say!(lang, "worked out", "calculée");
    }
    let position = anchor.position();

    let mut parts = Vec::new();
    if with_source {
        parts.push(anchor.source.as_str());
    }
    parts.extend(position.as_ref().map(|position| position.get(lang)));
    if anchor.evidence == Evidence::Ocr {
        parts.push(Text::new("by OCR", "par OCR").get(lang));
    }
    if anchor.corroborated {
        parts.push(Text::new("XML agrees", "le XML concorde").get(lang));
    }
    if anchor.fresh == Some(false) {
        parts.push(Text::new("saved file", "fichier enregistré").get(lang));
    }
    parts.join(", ")
}

/// The first page of each source, and every page with a mark.
pub(crate) fn pictures(
    claims: &[Claim],
    found: &[Found],
    sources: &[Source],
    lang: Lang,
) -> Vec<Picture> {
    let mut pictures = Vec::new();
    for source in sources {
        let mut marks = marks_by_page(claims, found, source, lang);
        marks.entry(1).or_default();
        for (page, marks) in marks.into_iter().take(MOST_PAGES) {
            pictures.extend(picture(source, page, marks));
        }
    }
    pictures
}

/// A miss is marked where its value is, or else where its nearest candidate is.
fn marks_by_page(
    claims: &[Claim],
    found: &[Found],
    source: &Source,
    lang: Lang,
) -> BTreeMap<u32, Vec<Mark>> {
    let mut marks = BTreeMap::<u32, Vec<Mark>>::new();
    for (claim, found) in claims.iter().zip(found) {
        let anchor = match found {
            Ok(anchor) => Some(anchor),
            Err(miss) => miss.seen.as_ref().or(miss.candidates.first()),
        };
        if let Some(anchor) = anchor
            && anchor.source == source.name
            && let Some(page) = anchor.page
            && let Some(bounds) = anchor.bounds
        {
            let mark = Mark::new(claim.worded_name().get(lang), bounds, found.is_ok());
            marks.entry(page).or_default().push(mark);
        }
    }
    marks
}

/// `page` counts from 1.
fn picture(source: &Source, page: u32, marks: Vec<Mark>) -> Option<Picture> {
    let document = source.document()?;
    let index = page as usize - 1;
    let size = document.pages.get(index).and_then(|page| page.size)?;
    let (media_type, bytes) = document.picture(&source.bytes, index)?;

    let file = source.name.rsplit(['/', '\\']).next().unwrap_or_default();
    let title = format!("{file}, page {page}");
    let size = size.map(f64::from);
    Some(Picture::new(title, media_type, bytes, size, marks))
}
