//! Which secrets of a command line may be hidden from the person who approves it.

use std::{collections::BTreeMap, ops::Range};

use gate_secrets::Secrets;
use serde_json::Map;

use crate::{Call, GrantsConfig, Tier, authorizer::ParsedCall, programs::Programs};

/// The ranges of a line to mask: `x` in `deploy --token x`, and nothing in `TOKEN=reboot; $TOKEN`.
///
/// The masker goes by the text alone. Here the shell's parser has the last word.
pub(super) fn hidden(line: &str, secrets: &Secrets) -> Vec<Range<usize>> {
    let mut ranges = secrets.find(line);
    if ranges.is_empty() {
        return ranges;
    }

    let input = Map::from_iter([("command".to_owned(), line.into())]);
    let call = Call::new(Call::SHELL, Tier::T3, input);
    let parsed = ParsedCall::of(&call, &Programs::new(&GrantsConfig::default()));
    let outline = parsed.outline();
    let may_run_variable = outline.is_partly_unread || has_variable_as_program(line);

    // A line may set one variable many times, and each look goes through all of it.
    let mut expanded = BTreeMap::new();
    ranges.retain(|range| {
        let secret = line.get(range.clone()).unwrap_or_default();
        if may_run_variable
            && !gate_secrets::is_random(secret)
            && let Some(name) = variable_before(line, range.start)
            && *expanded.entry(name).or_insert_with(|| expands(line, name))
        {
            return false;
        }
        !outline.acts_on(secret)
    });
    ranges
}

/// Whether the line has `$name` or `${name`.
fn expands(line: &str, name: &str) -> bool {
    line.contains(&format!("${name}")) || line.contains(&format!("${{{name}"))
}

/// As in `ssh host 'TOKEN=reboot; $TOKEN'`, where the parser sees only a text.
fn has_variable_as_program(line: &str) -> bool {
    let mut commands = line
        .split([';', '|', '\n'])
        .flat_map(|part| part.split("&&"));
    commands.any(|command| {
        command
            .trim_start_matches([' ', '\t', '"', '\\'])
            .starts_with('$')
    })
}

/// The variable whose value starts here: `TOKEN`, at the `x` of `TOKEN="x"`.
fn variable_before(line: &str, at: usize) -> Option<&str> {
    let before_value = line.get(..at)?.trim_end_matches(['"', '\'']);
    let before_sign = before_value.strip_suffix('=')?;
    before_sign
        .rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .next()
}
