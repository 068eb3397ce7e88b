use std::io::{self, Write};

use serde::Serialize;

use crate::text::is_hidden;

/// Writes one JSON value and a line end. What a terminal or a CI log would obey is escaped, which
/// changes no value.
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

    let needs_escape = |character: char| character != '\n' && is_hidden(character);
    let mut written = 0;
    for (at, hidden) in json.match_indices(needs_escape) {
        out.write_all(json.get(written..at).unwrap_or_default().as_bytes())?;
        for unit in hidden.encode_utf16() {
            write!(out, "\\u{unit:04x}")?;
        }
        written = at + hidden.len();
    }
    writeln!(out, "{}", json.get(written..).unwrap_or_default())
}
