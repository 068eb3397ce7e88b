use gate_values::text;
use hayro::hayro_syntax::{
    Pdf,
    object::{Array, Dict, Stream},
};

use crate::{Document, DocumentError, einvoice};

/// Of nodes in the tree of names, which may loop.
const MOST_NODES: usize = 100;

/// The Factur-X or UBL invoice among the embedded files, known by its content.
pub(super) fn invoice(pdf: &Pdf) -> Option<Result<Document, DocumentError>> {
    let catalog: Dict = pdf.xref().get(pdf.xref().root_id())?;
    let mut files = Vec::from_iter(
        catalog
            .get::<Array>("AF")
            .iter()
            .flat_map(|files| files.iter::<Dict>()),
    );
    let mut nodes = Vec::from_iter(
        catalog
            .get::<Dict>("Names")
            .and_then(|names| names.get::<Dict>("EmbeddedFiles")),
    );
    for _ in 0..MOST_NODES {
        let Some(node) = nodes.pop() else { break };
        nodes.extend(
            node.get::<Array>("Kids")
                .iter()
                .flat_map(|kids| kids.iter::<Dict>()),
        );
        let entries = node
            .get::<Array>("Names")
            .map(|names| Vec::from_iter(names.iter::<hayro::hayro_syntax::object::Object>()));
        files.extend(
            entries
                .into_iter()
                .flatten()
                .filter_map(|entry| entry.into_dict()),
        );
    }
    files.iter().find_map(|file| {
        let streams: Dict = file.get("EF")?;
        let stream = streams.get::<Stream>("F").or_else(|| streams.get("UF"))?;
        let bytes = stream.decoded().ok()?;
        let xml = text::decode(&bytes).ok()?;
        // A licence in a comment may come first.
        einvoice::is_named_in(&xml.chars().take(30_000).collect::<String>().to_lowercase())
            .then(|| einvoice::read(&xml))
    })
}
