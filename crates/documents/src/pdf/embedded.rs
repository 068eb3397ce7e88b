//! The e-invoice that a PDF embeds.

use hayro::hayro_syntax::{
    Pdf,
    object::{Array, Dict, Object, Stream},
};

use crate::{Document, DocumentError, charset, einvoice};

/// Of nodes in the tree of names, which may loop.
const MOST_NODES: usize = 100;
/// A licence in a comment may come before the root element.
const START_CHARACTERS: usize = 30_000;

/// The Factur-X or UBL invoice among the embedded files, known by its content.
pub(super) fn invoice(pdf: &Pdf) -> Option<Result<Document, DocumentError>> {
    let catalog: Dict = pdf.xref().get(pdf.xref().root_id())?;
    files(&catalog).iter().find_map(read_if_invoice)
}

/// The associated files, then those in the tree of names.
fn files<'a>(catalog: &Dict<'a>) -> Vec<Dict<'a>> {
    let mut files = Vec::new();
    if let Some(associated) = catalog.get::<Array>("AF") {
        files.extend(associated.iter::<Dict>());
    }

    let mut nodes = Vec::new();
    if let Some(names) = catalog.get::<Dict>("Names") {
        nodes.extend(names.get::<Dict>("EmbeddedFiles"));
    }
    for _ in 0..MOST_NODES {
        let Some(node) = nodes.pop() else { break };
        if let Some(kids) = node.get::<Array>("Kids") {
            nodes.extend(kids.iter::<Dict>());
        }
        if let Some(entries) = node.get::<Array>("Names") {
            files.extend(entries.iter::<Object>().filter_map(Object::into_dict));
        }
    }
    files
}

fn read_if_invoice(file: &Dict) -> Option<Result<Document, DocumentError>> {
    let streams: Dict = file.get("EF")?;
    let stream = streams.get::<Stream>("F").or_else(|| streams.get("UF"))?;
    let bytes = stream.decoded_data().ok()?;

    match charset::decode(&bytes).map_err(DocumentError::from) {
        Ok(xml) => is_invoice(&xml).then(|| einvoice::read(&xml)),
        // An invoice that cannot be decoded is reported, or its totals would go unchecked in
        // silence. Without its NULs, UTF-16 that lacks its mark shows what it is too.
        Err(error @ DocumentError::Encoding(_)) => {
            let lossy = String::from_utf8_lossy(&bytes).replace('\0', "");
            is_invoice(&lossy).then_some(Err(error))
        }
        Err(_) => None,
    }
}

fn is_invoice(xml: &str) -> bool {
    einvoice::is_named_in(&crate::lowercase_start(xml, START_CHARACTERS))
}
