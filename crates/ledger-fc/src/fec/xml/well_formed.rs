//! What XML demands, and the parser leaves to its caller.

use quick_xml::{XmlVersion, events::BytesStart};

use super::Stop;
use crate::fec::cell::shown;

pub(super) fn tag(tag: &BytesStart<'_>) -> Result<(), Stop> {
    name(tag.name().0)?;
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(|cause| Stop::Malformed(cause.to_string()))?;
        name(attribute.key.0)?;
        if attribute.value.contains('<') {
            return Err(Stop::Malformed("an attribute holds `<`".to_owned()));
        }
    }
    Ok(())
}

/// Only a name's ASCII is judged.
fn name(name: &str) -> Result<(), Stop> {
    let may_begin =
        |byte: u8| byte.is_ascii_alphabetic() || b"_:".contains(&byte) || !byte.is_ascii();
    let may_follow = |byte: u8| may_begin(byte) || byte.is_ascii_digit() || b"-.".contains(&byte);
    let mut bytes = name.bytes();
    if bytes.next().is_some_and(may_begin) && bytes.all(may_follow) {
        return Ok(());
    }
    Err(Stop::Malformed(format!(
        "`{}` is not a name",
        shown(name.as_bytes())
    )))
}

/// The schemas declare no attribute, which leaves those that any element may have. A default
/// namespace is not one: it takes the element out of the schema's.
pub(super) fn undeclared_attribute(tag: &BytesStart<'_>) -> Option<String> {
    let undeclared =
        tag.attributes()
            .flatten()
            .find(|attribute| match attribute.key.0.split_once(':') {
                Some(("xmlns", _) | (_, "schemaLocation" | "noNamespaceSchemaLocation")) => false,
                _ => attribute.key.0 != "xmlns" || !attribute.value.is_empty(),
            })?;
    Some(shown(undeclared.key.0.as_bytes()))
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
