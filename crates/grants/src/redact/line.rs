//! Which secrets of a command line may be hidden from the person who approves it.

use std::{collections::BTreeMap, ops::Range};

use gate_secrets::Secrets;

use crate::{Call, GrantsConfig, Tier, judge::Subject, programs::Programs};

/// The masker goes by the text alone. Here the shell's parser has the last word.
pub(super) fn hidden(line: &str, secrets: &Secrets) -> Vec<Range<usize>> {
    let mut places = secrets.find(line);
    if places.is_empty() {
        return places;
    }
    let call = Call::new(
        Call::SHELL,
        Tier::T3,
        [("command".to_owned(), line.into())].into_iter().collect(),
    );
    let subject = Subject::of(&call, &Programs::new(&GrantsConfig::default()));
    let outline = subject.outline();
    let may_run_variable = outline.is_partly_unread || has_variable_as_program(line);
    let mut is_expanded = BTreeMap::new();
    places.retain(|place| {
        let secret = line.get(place.clone()).unwrap_or_default();
        let may_be_run = may_run_variable
            && !gate_secrets::is_random(secret)
            && variable_before(line, place.start).is_some_and(|name| {
                *is_expanded.entry(name).or_insert_with(|| {
                    line.contains(&format!("${name}")) || line.contains(&format!("${{{name}"))
                })
            });
        !may_be_run && !outline.acts_on(secret)
    });
    places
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

/// The variable whose value starts here.
fn variable_before(line: &str, at: usize) -> Option<&str> {
    let before = line
        .get(..at)?
        .trim_end_matches(['"', '\''])
        .strip_suffix('=')?;
    before
        .rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .next()
}
