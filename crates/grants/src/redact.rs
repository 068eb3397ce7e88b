//! File contents and secrets are replaced by their digest, so that the exact call is still known and is never stored.

use gate_core::Digest;
use serde_json::Value;

use crate::Call;

const CONTENTS: [&str; 13] = [
    "content",
    "contents",
    "newstring",
    "oldstring",
    "newtext",
    "oldtext",
    "newsource",
    "filetext",
    "edits",
    "patch",
    "diff",
    "data",
    "blob",
];
const SECRETS: [&str; 7] = ["password", "secret", "token", "apikey", "authorization", "privatekey", "cookie"];
/// What a person must see to decide.
const SUBJECTS: [&str; 3] = ["path", "paths", "url"];
const LONGEST_KEPT: usize = 4 << 10;

pub(crate) fn call(call: &mut Call) {
    let (is_shell, is_file) = (call.tool == Call::SHELL, call.tool == Call::FILE_WRITE);
    for (key, value) in
        call.input.iter_mut().filter(|(key, _)| !(SUBJECTS.contains(&key.as_str()) || is_shell && *key == "command"))
    {
        if is_file && key != "file_path" { withhold(value) } else { field(key, value) }
    }
}

fn field(key: &str, value: &mut Value) {
    let key: String = key.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    match value {
        _ if CONTENTS.contains(&key.as_str()) || SECRETS.iter().any(|secret| key.ends_with(secret)) => withhold(value),
        Value::String(text) if text.len() > LONGEST_KEPT => withhold(value),
        Value::Array(items) => items.iter_mut().for_each(|item| field("", item)),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, value)| field(key, value)),
        _ => {}
    }
}

fn withhold(value: &mut Value) {
    let size = value.as_str().map_or_else(|| value.to_string().len(), str::len);
    *value = format!("[{size} bytes, not stored; sha256 {}]", Digest::of(value.to_string()).short(32)).into();
}
