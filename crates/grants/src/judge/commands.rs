use std::collections::BTreeSet;

use super::{Gap, Hit, prefix};
use crate::{
    Grant, Suggestion, Terms,
    ledger::Drawer,
    shell::{Script, Word, base_name, literal_start, mentions},
};

/// How many names among a line's arguments are looked up as programs.
const MOST_MENTIONS: usize = 200;
/// The short options of `rg` and `grep` that take no value.
const BARE_LETTERS: &str = "-cFHilnNoqsSuUvwx";

pub(super) fn drawers(script: &Script, unwrapped: &Script) -> Vec<Drawer> {
    let prefixes = script.commands.iter().flat_map(|words| Vec::from_iter(Drawer::prefixes(&literal_start(words))));
    let programs = unwrapped.commands.iter().filter_map(|words| Some(words.first()?.text.as_str()));
    let mut seen = BTreeSet::new();
    let mentioned = unwrapped.commands.iter().flat_map(|words| mentions::of(words));
    let mentioned = mentioned.filter(|name| !name.starts_with('-') && seen.insert(*name)).take(MOST_MENTIONS);
    let against = programs.chain(mentioned).map(|program| Drawer::Against(base_name(program).to_owned()));
    prefixes.chain(against).chain((!unwrapped.unread.is_empty()).then_some(Drawer::AgainstAny)).collect()
}

/// For each part of the script, its grant or its gap.
pub(super) fn cover<'g>(script: &Script, grants: &[&'g Grant]) -> Vec<Result<&'g Grant, Gap>> {
    let is_blank = script.commands.is_empty() && script.effects.is_empty() && script.unread.is_empty();
    let blank = is_blank.then(|| "the command is blank".to_owned());
    let others = script.effects.iter().chain(&script.unread).cloned().chain(blank).map(|why| Err(Gap::incurable(why)));
    script.commands.iter().map(|words| cover_command(words, grants)).chain(others).collect()
}

fn cover_command<'g>(words: &[Word], grants: &[&'g Grant]) -> Result<&'g Grant, Gap> {
    let (known, mut guarded) = (literal_start(words), None);
    for grant in grants {
        let Terms { command, exact, .. } = &grant.terms;
        if command.is_empty() || !known.starts_with(command) || *exact && words.len() > command.len() {
            continue;
        }
        let Some((word, option)) = excepted(&grant.terms, words) else { return Ok(grant) };
        let is = if word.is_literal { "is" } else { "is not known before it runs, and may be" };
        guarded = Some(format!("`{}` {is} `{option}`, which the grant {} leaves out", word.text, grant.id));
    }
    // Nothing is suggested past a guard, since the same prefix without it would undo it.
    Err(guarded.map(Gap::incurable).unwrap_or_else(|| {
        let spelt = Vec::from_iter(words.iter().map(|word| word.text.as_str())).join(" ");
        Gap {
            why: format!("no grant covers `{spelt}`"),
            cure: prefix::suggest(words).map(|command| Suggestion { command, path: None }),
        }
    }))
}

/// The first argument that may be an option which the grant leaves out, and that option.
fn excepted<'a>(terms: &'a Terms, words: &'a [Word]) -> Option<(&'a Word, &'a String)> {
    let is_git = terms.command.first().is_some_and(|program| program == "git");
    let mut are_options_over = false;
    words.iter().zip(words.iter().skip(1)).skip(terms.command.len().saturating_sub(1)).find_map(|(before, word)| {
        // In `rg -e -- x`, the dashes are a value. Git looks for them first.
        let may_be_value = before.text.starts_with('-')
            && !before.text.contains('=')
            && !before.text.chars().all(|letter| BARE_LETTERS.contains(letter));
        are_options_over |= word.is_literal && word.text == "--" && (is_git || !may_be_value);
        // Programs accept an option cut short.
        let name = word.start.split('=').next().unwrap_or_default();
        let may_be_option = if word.is_literal { name.len() > 2 } else { !are_options_over };
        Some((word, terms.except.iter().find(|option| may_be_option && option.starts_with(name))?))
    })
}

pub(super) fn hit(script: &Script, rule: &Terms) -> Hit {
    let unread = if script.unread.is_empty() { Hit::No } else { Hit::Maybe };
    script.commands.iter().map(|words| hit_command(words, rule).max(hit_mention(words, rule))).fold(unread, Ord::max)
}

/// Any program may be a wrapper. One word alone, as in `docker rm`, is no sign of that.
fn hit_mention(words: &[Word], rule: &Terms) -> Hit {
    let [ruled, wanted @ ..] = rule.command.as_slice() else { return Hit::No };
    let is_ruled = |run: &[&str]| {
        run.split_first().is_some_and(|(program, rest)| base_name(program) == base_name(ruled) && rest == wanted)
    };
    let is_mentioned = !wanted.is_empty() && mentions::of(words).windows(rule.command.len()).skip(1).any(is_ruled);
    if is_mentioned { Hit::Maybe } else { Hit::No }
}

fn hit_command(words: &[Word], rule: &Terms) -> Hit {
    let ([program, arguments @ ..], [ruled, wanted @ ..]) = (words, rule.command.as_slice()) else { return Hit::No };
    if base_name(&program.text) != base_name(ruled) {
        return Hit::No;
    }
    let known = literal_start(arguments);
    if known.starts_with(wanted) && (!rule.exact || arguments.len() == wanted.len()) {
        return Hit::Yes;
    }
    // `git -C sub push`, `git push origin --force`, `rm -fr` and `git $verb` may be what the rule means.
    let (options, operands): (Vec<&String>, Vec<&String>) = wanted.iter().partition(|word| word.starts_with('-'));
    let is_short = |option: &str| option.starts_with('-') && !option.starts_with("--");
    let has_option = |option: &&String| {
        let has_letter = |letter: char| arguments.iter().any(|word| is_short(&word.text) && word.text.contains(letter));
        arguments.iter().any(|word| !word.is_literal || word.text.starts_with(option.as_str()))
            || is_short(option) && option.chars().all(has_letter)
    };
    let (mut awaited, mut follows_option) = (operands.into_iter().peekable(), false);
    for word in arguments {
        match awaited.peek() {
            Some(_) if !word.is_literal => return Hit::Maybe,
            Some(next) if **next == word.text => drop(awaited.next()),
            Some(_) if word.text.starts_with('-') || follows_option => {}
            _ => break,
        }
        follows_option = word.text.starts_with('-') && !word.text.contains('=');
    }
    if awaited.next().is_none() && options.iter().all(has_option) && !rule.exact { Hit::Maybe } else { Hit::No }
}
