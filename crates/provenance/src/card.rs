//! What the approver is shown: a row for each field, and each page with its anchors marked.

use std::collections::BTreeMap;

use gate_core::{ColumnKind, Mark, Picture, Table};

use crate::{
    Source,
    anchor::{Anchor, Evidence, Found},
    claims::Claim,
};

const MOST_PAGES: usize = 10;

pub(crate) fn table(claims: &[Claim], found: &[Found], has_several_sources: bool) -> Table {
    let mut table = Table::new(
        "Fields",
        ["", "Field", "Claimed", "In the source", "Where"].map(|name| (name, ColumnKind::Text)),
    );
    let place = |anchor: &Anchor| {
        let notes = [
            (anchor.evidence == Evidence::Ocr, "by OCR"),
            (anchor.corroborated, "XML agrees"),
            (anchor.fresh == Some(false), "saved file"),
        ];
        let notes = notes
            .into_iter()
            .filter(|(is, _)| *is)
            .map(|(_, note)| note.to_owned());
        Vec::from_iter(
            has_several_sources
                .then(|| anchor.source.clone())
                .into_iter()
                .chain(anchor.place())
                .chain(notes),
        )
        .join(", ")
    };
    table
        .rows
        .extend(claims.iter().zip(found).map(|(claim, found)| {
            let (sign, seen, place) = match found {
                Ok(anchor) => ("✓", anchor.quote.clone(), place(anchor)),
                Err(miss) => (
                    "✗",
                    format!("it {}", miss.why),
                    miss.seen.as_ref().map(place).unwrap_or_default(),
                ),
            };
            vec![
                sign.to_owned(),
                claim.name.clone(),
                claim.written.chars().take(100).collect(),
                seen,
                place,
            ]
        }));
    table
}

/// The first page of each source, and every page with a mark.
pub(crate) fn pictures(claims: &[Claim], found: &[Found], sources: &[Source]) -> Vec<Picture> {
    let mut pictures = Vec::new();
    for (source, document) in sources
        .iter()
        .filter_map(|source| Some((source, source.document()?)))
    {
        let mut pages = BTreeMap::<u32, Vec<Mark>>::from([(1, Vec::new())]);
        for (claim, found) in claims.iter().zip(found) {
            let anchor = found
                .as_ref()
                .map_or_else(|miss| miss.seen.as_ref().or(miss.candidates.first()), Some);
            if let Some(Anchor {
                page: Some(page),
                bounds: Some(bounds),
                ..
            }) = anchor.filter(|anchor| anchor.source == source.name)
            {
                pages.entry(*page).or_default().push(Mark::new(
                    &claim.name,
                    *bounds,
                    found.is_ok(),
                ));
            }
        }
        pictures.extend(
            pages
                .into_iter()
                .take(MOST_PAGES)
                .filter_map(|(page, marks)| {
                    let size = document.pages.get(page as usize - 1)?.size?.map(f64::from);
                    let (media_type, bytes) = document.picture(&source.bytes, page as usize - 1)?;
                    let name = source.name.rsplit(['/', '\\']).next().unwrap_or_default();
                    Some(Picture::new(
                        format!("{name}, page {page}"),
                        media_type,
                        bytes,
                        size,
                        marks,
                    ))
                }),
        );
    }
    pictures
}
