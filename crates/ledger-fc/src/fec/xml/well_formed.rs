//! What XML demands, and the parser leaves to its caller.

use quick_xml::events::BytesStart;

use super::Stop;

pub(super) fn tag(tag: &BytesStart<'_>) -> Result<(), Stop> {
    tag.attributes().try_for_each(|attribute| {
        attribute
            .map(drop)
            .map_err(|cause| Stop::Malformed(cause.to_string()))
    })
}

/// The first character that XML 1.0 cannot hold.
pub(super) fn forbidden(text: &str) -> Option<char> {
    text.chars().find(
        |character| matches!(character, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}'),
    )
}

/// The value of the root's `noNamespaceSchemaLocation`, if its prefix is declared and the root is in no namespace.
pub(super) fn schema_location(root: &BytesStart<'_>) -> Option<String> {
    let value = |name: &str| {
        Some(
            root.try_get_attribute(name)
                .ok()??
                .normalized_value(quick_xml::XmlVersion::Implicit1_0)
                .ok()?
                .into_owned(),
        )
    };
    let key = root
        .attributes()
        .flatten()
        .map(|attribute| attribute.key.0)
        .find(|key| key.ends_with(":noNamespaceSchemaLocation"))?;
    let is_declared = value(&format!("xmlns:{}", key.split(':').next()?))?
        == "http://www.w3.org/2001/XMLSchema-instance";
    value(key)
        .filter(|_| is_declared && value("xmlns").is_none_or(|namespace| namespace.is_empty()))
}
