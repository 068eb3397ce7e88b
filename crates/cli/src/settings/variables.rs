//! The `GATE_*` variables, as a list of entries.
//!
//! Other programs use that prefix too. A name is refused only if it is plainly meant for a setting.

use std::ffi::OsString;

use anyhow::{Context, Result, bail};

use super::{entry::Entry, sources::json_or_text};
use crate::host::Host;

const PREFIX: &str = "GATE_";
/// The settings that are in no table.
const PLAIN_KEYS: [&str; 5] = ["store", "server", "lang", "log", "now"];
/// The variables that are read elsewhere, and are no settings.
const RESERVED: [&str; 6] = [
    "session",
    "stage",
    "project",
    "token",
    "agent_token",
    "store_password",
];

/// An empty variable sets nothing.
pub(super) fn entries(
    variables: impl Iterator<Item = (OsString, OsString)>,
    host: &Host,
) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for (name, value) in variables {
        let name = name.to_string_lossy();
        let Some(key) = name.strip_prefix(PREFIX).map(str::to_lowercase) else {
            continue;
        };
        if RESERVED.contains(&key.as_str()) || value.is_empty() {
            continue;
        }

        let path = path_of(&key);
        if !is_addressed_to_gate(&path, host) {
            if let Some(meant) = meant_key(&key, &value.to_string_lossy(), host) {
                let meant = meant.to_uppercase();
                bail!("{name}: unknown key `{key}`; did you mean {PREFIX}{meant}?");
            }
            continue;
        }

        let text = value
            .to_str()
            .with_context(|| format!("{name} is not UTF-8"))?;
        let value = if path.len() == 1 {
            text.into()
        } else {
            json_or_text(text)
        };
        entries.extend(Entry::leaves(path, value, &|_| name.to_string()));
    }
    entries.sort_by(|a, b| a.origin.cmp(&b.origin));
    Ok(entries)
}

/// `gates__brief_echo__max_findings` gives `gates.brief-echo.max_findings`: only the names of gates
/// and of rules have hyphens.
fn path_of(key: &str) -> Vec<String> {
    let mut path: Vec<String> = key.split("__").map(str::to_owned).collect();
    if let [table, gate, ..] = path.as_mut_slice()
        && table == "gates"
    {
        *gate = gate.replace('_', "-");
    }
    if let [_, _, table, rule, ..] = path.as_mut_slice()
        && table == "severity"
    {
        *rule = rule.replace('_', "-");
    }
    path
}

/// Whether it is a plain setting, or lies under a table or a gate. If so, it is checked as a file's
/// key would be.
fn is_addressed_to_gate(path: &[String], host: &Host) -> bool {
    match path {
        [] => false,
        [key] => PLAIN_KEYS.contains(&key.as_str()),
        [first, second, rest @ ..] => {
            tables(host).any(|table| first == table || is_typo_of(first, table))
                || is_gate(first, host)
                || (is_gate(second, host) && !rest.is_empty())
        }
    }
}

/// `stoer` gives `store`, and `chat_url` gives `chat__url`. `api_key` and `server_port` give none.
fn meant_key(key: &str, text: &str, host: &Host) -> Option<String> {
    let mut names = PLAIN_KEYS.into_iter().chain(RESERVED);
    if let Some(name) = names.find(|name| is_typo_of(key, name)) {
        return Some(name.to_owned());
    }

    let below_gates = key.strip_prefix("gates_");
    let key = below_gates.unwrap_or(key);
    for (at, _) in key.match_indices('_') {
        let (head, rest) = key.split_at(at);
        let rest = rest.trim_start_matches('_');
        let meant = if is_gate(head, host) {
            format!("gates__{head}__{rest}")
        } else if tables(host).any(|table| table == head) {
            format!("{head}__{rest}")
        } else {
            continue;
        };
        let entry = Entry {
            path: path_of(&meant),
            value: json_or_text(text),
            origin: String::new(),
        };
        if below_gates.is_some() || entry.validated(host).is_ok() {
            return Some(meant);
        }
    }
    None
}

/// The first step of every key that has several.
fn tables(host: &Host) -> impl Iterator<Item = &'static str> {
    let declared = host.schema.tables.iter().map(|table| table.name);
    let aliases = host.schema.aliases.iter();
    let of_aliases = aliases.filter_map(|alias| alias.alias.split('.').next());
    declared.chain(of_aliases).chain(["gates"])
}

fn is_gate(name: &str, host: &Host) -> bool {
    host.registry.get(&name.replace('_', "-")).is_ok()
}

/// Whether two letters of `name` were swapped, or one was doubled or dropped.
///
/// Other near misses are words of their own: `score` and `story` for `store`, or `lan` for `lang`.
fn is_typo_of(given: &str, name: &str) -> bool {
    const SHORTEST_WITH_A_DROP: usize = 5;
    let pairs = given.bytes().zip(name.bytes());
    let common = pairs.take_while(|(one, other)| one == other).count();
    let (same, given_rest) = given.as_bytes().split_at(common);
    let (_, name_rest) = name.as_bytes().split_at(common);

    let is_swapped = match (given_rest, name_rest) {
        ([a, b, given_end @ ..], [c, d, name_end @ ..]) => {
            a == d && b == c && given_end == name_end
        }
        _ => false,
    };
    let is_doubled = given_rest
        .split_first()
        .is_some_and(|(extra, end)| same.last() == Some(extra) && end == name_rest);
    let is_dropped = name.len() >= SHORTEST_WITH_A_DROP && name_rest.get(1..) == Some(given_rest);
    is_swapped || is_doubled || is_dropped
}
