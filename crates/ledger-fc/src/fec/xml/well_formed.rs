//! What XML demands, and the parser leaves to its caller.

use quick_xml::{XmlVersion, events::BytesStart};

use super::Stop;

pub(super) fn tag(tag: &BytesStart<'_>) -> Result<(), Stop> {
    match tag.attributes().find_map(Result::err) {
        Some(cause) => Err(Stop::Malformed(cause.to_string())),
        None => Ok(()),
    }
}

/// The first character that XML 1.0 cannot hold.
pub(super) fn forbidden(text: &str) -> Option<char> {
    text.chars().find(|character| match character {
        '\t' | '\n' | '\r' => false,
        '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => true,
        _ => false,
    })
}

/// The value of the root's `noNamespaceSchemaLocation`, if its prefix is declared and the root is
/// in no namespace.
pub(super) fn schema_location(root: &BytesStart<'_>) -> Option<String> {
    const SCHEMA_INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

    let mut keys = root.attributes().flatten().map(|attribute| attribute.key.0);
    let key = keys.find(|key| key.ends_with(":noNamespaceSchemaLocation"))?;
    let (prefix, _) = key.split_once(':')?;

    let is_declared = attribute(root, &format!("xmlns:{prefix}"))? == SCHEMA_INSTANCE;
    let has_namespace = attribute(root, "xmlns").is_some_and(|namespace| !namespace.is_empty());
    if !is_declared || has_namespace {
        return None;
    }
    attribute(root, key)
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let attribute = tag.try_get_attribute(name).ok().flatten()?;
    let value = attribute.normalized_value(XmlVersion::Implicit1_0).ok()?;
    Some(value.into_owned())
}
