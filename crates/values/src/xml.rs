//! Bounds XML before a parser builds its tree.

/// The parser recurses.
const MOST_DEPTH: usize = 100;
/// Elements, attributes, comments and the like.
const MOST_NODES: usize = 3_000_000;
/// The parser compares each attribute with the others, and each namespace with those in scope.
const MOST_ATTRIBUTES: usize = 200;
const MOST_NAMESPACE_COMPARISONS: usize = 100_000_000;

/// The limit that a text is beyond.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Limit(pub &'static str);

/// Goes through the tags as the parser will, so that `<a b="/>">` opens an element and
/// `<!-- </a> -->` closes none. What is malformed is left to the parser.
pub fn check_bounds(text: &str) -> Result<(), Limit> {
    // For each open element, the namespaces in scope.
    let mut open = Vec::<usize>::new();
    let mut nodes = 0;
    let mut comparisons = 0;

    let mut rest = text;
    while let Some((_, markup)) = rest.split_once('<') {
        if let Some(closing) = markup.strip_prefix('/') {
            open.pop();
            rest = closing;
            continue;
        }

        nodes += 1;
        if let Some(after) = skip_non_element(markup) {
            rest = after;
        } else {
            let (tag, attributes, after) = split_tag(markup);
            rest = after;
            if attributes > MOST_ATTRIBUTES {
                return Err(Limit("an XML element may have 200 attributes"));
            }
            nodes += attributes;

            let declared = tag.matches("xmlns").count().min(attributes);
            let in_scope = open.last().unwrap_or(&0) + declared;
            comparisons += if declared > 0 {
                in_scope * in_scope
            } else {
                in_scope
            };
            if !tag.ends_with('/') {
                open.push(in_scope);
            }
        }

        if open.len() > MOST_DEPTH {
            return Err(Limit("XML may be nested 100 deep"));
        }
        if nodes > MOST_NODES {
            return Err(Limit("XML may have 3 million elements and attributes"));
        }
        if comparisons > MOST_NAMESPACE_COMPARISONS {
            return Err(Limit("its XML declares too many namespaces"));
        }
    }
    Ok(())
}

/// What follows a comment, a CDATA section or an instruction. `markup` begins after its `<`.
fn skip_non_element(markup: &str) -> Option<&str> {
    [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")]
        .into_iter()
        .find_map(|(opening, closing)| {
            let inside = markup.strip_prefix(opening)?;
            Some(inside.split_once(closing).map_or("", |(_, after)| after))
        })
}

/// A tag without its brackets, the number of its attributes, and what follows it.
fn split_tag(markup: &str) -> (&str, usize, &str) {
    let mut quote = None;
    let mut attributes = 0;
    for (index, byte) in markup.bytes().enumerate() {
        match (quote, byte) {
            (None, b'>') => {
                let (tag, after) = markup.split_at(index);
                return (tag, attributes, after);
            }
            (None, b'"' | b'\'') => {
                quote = Some(byte);
                attributes += 1;
            }
            (Some(opening), _) if opening == byte => quote = None,
            _ => {}
        }
    }
    (markup, attributes, "")
}
