//! File contents are replaced by their digest, so that the exact call is still known and is never
//! stored.

use gate_core::Digest;
use serde_json::Value;

use crate::{
    Call,
    word_lists::{CONTENT_KEYS, EDIT_DETAIL_KEYS, PAYLOAD_KEYS},
};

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

impl Tool {
    /// `mcp:fs/write_file` writes files, `mcp:fs/read_file` names one, and `mcp:mail/send` does
    /// neither.
    fn of(call: &Call) -> Self {
        if call.tool == Call::FILE_WRITE {
            return Self::FileWrite;
        }

        let name = call
            .tool
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .to_lowercase();
        let is_about_files = name
            .split(['_', '-', '.'])
            .any(|word| ["file", "files"].contains(&word));
        if !is_about_files && !call.input.keys().any(|key| is_file_key(key)) {
            Self::Other
        } else if WRITING_VERBS.iter().any(|verb| name.contains(verb)) {
            Self::WritesFiles
        } else {
            Self::NamesFile
        }
    }

    /// Whether this tool's argument holds a file's contents. `key` is in its [`plain`] form.
    fn has_contents_in(self, key: &str, value: &Value) -> bool {
        if CONTENT_KEYS.contains(key) {
            return true;
        }
        let is_long = value
            .as_str()
            .is_some_and(|text| text.len() > LONGEST_DETAIL);
        match self {
            Self::FileWrite => !EDIT_DETAIL_KEYS.contains(key),
            Self::WritesFiles => is_long || PAYLOAD_KEYS.contains(key),
            Self::NamesFile => matches!(key, "content" | "contents"),
            Self::Other => false,
        }
    }
}

pub(super) fn withhold_all(call: &mut Call) {
    call.existing = None;
    let tool = Tool::of(call);
    for (key, value) in &mut call.input {
        withhold_within(tool, &plain(key), value, false);
    }
}

/// `targetPath` and `file_name` are.
fn is_file_key(key: &str) -> bool {
    let key = plain(key);
    ["path", "paths", "file", "files", "filename"]
        .iter()
        .any(|ending| key.ends_with(ending))
}

/// `new_string` and `newString` both give `newstring`.
fn plain(key: &str) -> String {
    key.chars()
        .filter(char::is_ascii_alphanumeric)
        .collect::<String>()
        .to_lowercase()
}

fn withhold_within(tool: Tool, key: &str, value: &mut Value, is_in_contents: bool) {
    let is_contents = is_in_contents || tool.has_contents_in(key, value);
    match value {
        Value::String(_) if is_contents && !matches!(key, "path" | "filepath") => withhold(value),
        // Bytes may come as a list of numbers.
        Value::Array(items)
            if is_contents && PAYLOAD_KEYS.contains(key) && !items.iter().any(Value::is_object) =>
        {
            withhold(value)
        }
        Value::Array(items) => {
            for item in items {
                withhold_within(tool, key, item, is_contents);
            }
        }
        Value::Object(fields) => {
            for (key, value) in fields {
                withhold_within(tool, &plain(key), value, is_contents);
            }
        }
        _ => {}
    }
}

fn withhold(value: &mut Value) {
    let json = value.to_string();
    let size = value.as_str().map_or(json.len(), str::len);
    let digest = Digest::of(json).short(32);
    *value = format!("[{size}{WITHHELD}{digest}]").into();
}
