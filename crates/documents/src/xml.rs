//! Parses XML within bounds. A document type is refused, so no entity is ever expanded or fetched.

use roxmltree::{Error, Node};

use crate::DocumentError;

/// The text must not begin with blank lines.
pub(crate) fn parse(text: &str) -> Result<roxmltree::Document<'_>, DocumentError> {
    gate_values::xml::check_bounds(text).map_err(|limit| DocumentError::Limit(limit.0))?;
    roxmltree::Document::parse(text).map_err(|error| match error {
        Error::UnexpectedEndOfStream | Error::UnclosedRootNode => DocumentError::Truncated,
        Error::DtdDetected => {
            DocumentError::Damaged("it has a DOCTYPE, whose entities are never read".to_owned())
        }
        error => DocumentError::Damaged(error.to_string()),
    })
}

/// An element's name, without its prefix.
pub(crate) fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub(crate) fn children<'a, 'x>(
    node: Node<'a, 'x>,
    wanted: &'static str,
) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| name(*child) == wanted)
}

pub(crate) fn child<'a, 'x>(node: Node<'a, 'x>, wanted: &'static str) -> Option<Node<'a, 'x>> {
    children(node, wanted).next()
}

/// An attribute in any namespace.
pub(crate) fn attribute<'a>(node: Node<'a, '_>, wanted: &str) -> Option<&'a str> {
    let found = node
        .attributes()
        .find(|attribute| attribute.name() == wanted)?;
    Some(found.value())
}

/// The text that is directly in an element.
pub(crate) fn own_text(node: Node) -> String {
    node.children()
        .filter(Node::is_text)
        .filter_map(|part| part.text())
        .collect()
}
