//! The character references of HTML and XML.

use std::borrow::Cow;

/// Replaces each named or numbered reference, once. What is not a whole reference stays as it is.
///
/// ```
/// use gate_values::entities::decode;
///
/// assert_eq!(decode("Caf&eacute; &amp; th&#233;"), "Café & thé");
/// assert_eq!(decode("AT&T &amp; co &amp;lt;"), "AT&T & co &lt;");
/// assert_eq!(decode("1&nbsp;000"), "1\u{a0}000");
/// ```
pub fn decode(text: &str) -> Cow<'_, str> {
    html_escape::decode_html_entities(text)
}
