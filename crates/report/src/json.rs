use std::io::{self, Write};

use serde::Serialize;

use crate::text::is_hidden;

/// Writes one JSON value and a line end. What a terminal or a CI log would obey is escaped, which changes no value.
pub fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    write_escaped(&serde_json::to_string_pretty(value)?, out)
}

/// [`write_json`] on one line.
pub fn write_json_line(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    write_escaped(&serde_json::to_string(value)?, out)
}

fn write_escaped(json: &str, out: &mut dyn Write) -> io::Result<()> {
    let json = json
        .replace("##[", r"#\u0023[")
        .replace("##vso[", r"#\u0023vso[");
    let mut rest = json.as_str();
    while let Some((at, character)) = rest
        .char_indices()
        .find(|(_, c)| *c != '\n' && is_hidden(*c))
    {
        let (before, after) = rest.split_at(at);
        out.write_all(before.as_bytes())?;
        character
            .encode_utf16(&mut [0; 2])
            .iter()
            .try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
        rest = after.strip_prefix(character).unwrap_or_default();
    }
    writeln!(out, "{rest}")
}
