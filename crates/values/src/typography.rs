//! What editors and chat windows leave in JSON or TOML, which a parser's own message does not name.

/// The mistake that `rest` begins with: `“fr”` gives "a curly quote in place of a straight one".
pub(crate) fn mistake_at(rest: &str) -> Option<&'static str> {
    match rest.chars().next()? {
        '“' | '”' | '„' | '‘' | '’' | '«' | '»' => {
            Some("a curly quote in place of a straight one")
        }
        '\u{a0}' | '\u{202f}' => Some("a no-break space in place of a plain one"),
        '`' if rest.starts_with("```") => Some("a Markdown code fence"),
        _ => None,
    }
}
