//! File contents are replaced by their digest, so that the exact call is still known and is never stored.

use gate_core::Digest;
use serde_json::Value;

use crate::Call;

/// Keys that hold a file's contents in any tool.
const CONTENTS: &str = "newstring oldstring newstr oldstr newtext oldtext newsource filetext filecontent filecontents \
    edits patch diff";
/// Keys that do so in a tool that writes files.
const PAYLOADS: &str = "content contents data blob text body bytes base64";
/// Keys of `file_write` that say where and how. Not all agents document the rest.
const EDIT_DETAILS: &str = "path paths filepath source destination cellid celltype editmode encoding mode description \
    instruction explanation";
const WRITING_VERBS: [&str; 6] = ["write", "edit", "append", "save", "upload", "create"];
/// In a tool that writes files, a longer text is taken for contents under any key.
const LONGEST_DETAIL: usize = 4 << 10;
pub(super) const WITHHELD: &str = " bytes, not stored; sha256 ";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tool {
    FileWrite,
    WritesFiles,
    NamesFile,
    Other,
}

pub(super) fn withhold_all(call: &mut Call) {
    let name = call
        .tool
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let is_about_files = name
        .split(['_', '-', '.'])
        .any(|word| ["file", "files"].contains(&word));
    let is_file_key = |key: &String| {
        ["path", "paths", "file", "files", "filename"]
            .iter()
            .any(|end| plain(key).ends_with(end))
    };
    let names_file = is_about_files || call.input.keys().any(is_file_key);
    let tool = if call.tool == Call::FILE_WRITE {
        Tool::FileWrite
    } else if names_file && WRITING_VERBS.iter().any(|verb| name.contains(verb)) {
        Tool::WritesFiles
    } else if names_file {
        Tool::NamesFile
    } else {
        Tool::Other
    };
    call.input
        .iter_mut()
        .for_each(|(key, value)| field(tool, &plain(key), value, false));
}

fn plain(key: &str) -> String {
    key.chars()
        .filter(char::is_ascii_alphanumeric)
        .collect::<String>()
        .to_lowercase()
}

fn field(tool: Tool, key: &str, value: &mut Value, is_in_contents: bool) {
    let is_among = |keys: &str| keys.split(' ').any(|known| known == key);
    let is_contents = is_in_contents
        || is_among(CONTENTS)
        || match tool {
            Tool::FileWrite => !is_among(EDIT_DETAILS),
            Tool::WritesFiles => {
                is_among(PAYLOADS)
                    || value
                        .as_str()
                        .is_some_and(|text| text.len() > LONGEST_DETAIL)
            }
            Tool::NamesFile => is_among("content contents"),
            Tool::Other => false,
        };
    match value {
        Value::Null | Value::Bool(_) => {}
        Value::String(_) if is_contents && !is_among("path filepath") => withhold(value),
        // Bytes may come as a list of numbers.
        Value::Array(items)
            if is_among(PAYLOADS) && is_contents && !items.iter().any(Value::is_object) =>
        {
            withhold(value)
        }
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| field(tool, key, item, is_contents)),
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(key, value)| field(tool, &plain(key), value, is_contents)),
        _ => {}
    }
}

fn withhold(value: &mut Value) {
    let size = value
        .as_str()
        .map_or_else(|| value.to_string().len(), str::len);
    *value = format!(
        "[{size}{WITHHELD}{}]",
        Digest::of(value.to_string()).short(32)
    )
    .into();
}
