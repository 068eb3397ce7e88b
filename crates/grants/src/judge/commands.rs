use super::{Gap, Hit};
use crate::{
    Grant, Suggestion, Terms,
    ledger::Drawer,
    shell::{Script, Word, base_name, literal_start, wrappers},
    starter,
};

/// Programs whose arguments decide all that they do, so that a suggestion keeps them.
const OPEN_ENDED: [&str; 16] = [
    "rm", "mv", "cp", "dd", "chmod", "chown", "kill", "curl", "wget", "ssh", "python", "python3", "node", "ruby",
    "perl", "php",
];
/// Sub-commands that take one more word to say what they run.
const DISPATCHERS: [&str; 8] = ["run", "exec", "x", "dlx", "compose", "xtask", "pr", "issue"];

pub(super) fn drawers(script: &Script, unwrapped: &Script) -> Vec<Drawer> {
    let prefixes = script.commands.iter().flat_map(|words| Vec::from_iter(Drawer::prefixes(&literal_start(words))));
    let against =
        unwrapped.commands.iter().filter_map(|words| Some(Drawer::Against(base_name(&words.first()?.text).to_owned())));
    prefixes.chain(against).chain((!unwrapped.unread.is_empty()).then_some(Drawer::AgainstAny)).collect()
}

/// For each part of the script, its grant or its gap.
pub(super) fn cover<'g>(script: &Script, grants: &[&'g Grant]) -> Vec<Result<&'g Grant, Gap>> {
    let command = |words: &Vec<Word>| {
        grants.iter().copied().find(|grant| covers(&grant.terms, words)).ok_or_else(|| {
            let spelt = Vec::from_iter(words.iter().map(|word| word.text.as_str())).join(" ");
            Gap {
                why: format!("no grant covers `{spelt}`"),
                cure: suggest(words).map(|command| Suggestion { command, path: None }),
            }
        })
    };
    let blank = (*script == Script::default()).then(|| "the command is blank".to_owned());
    let others = script.effects.iter().chain(&script.unread).cloned().chain(blank).map(|why| Err(Gap::incurable(why)));
    script.commands.iter().map(command).chain(others).collect()
}

fn covers(terms: &Terms, words: &[Word]) -> bool {
    let Some((prefix, rest)) = words.split_at_checked(terms.command.len()).filter(|_| !terms.command.is_empty()) else {
        return false;
    };
    // Programs accept an option cut short.
    let is_excepted = |word: &Word| {
        let name = word.text.split('=').next().unwrap_or_default();
        terms.except.iter().any(|option| !word.is_literal || name.len() > 2 && option.starts_with(name))
    };
    literal_start(prefix) == terms.command && (!terms.exact || rest.is_empty()) && !rest.iter().any(is_excepted)
}

/// The program and its sub-command; or all that is known, where less would be too wide.
fn suggest(words: &[Word]) -> Option<Vec<String>> {
    let known = literal_start(words);
    let is_subcommand = |word: &String| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
    };
    let is_open_ended = |program: &str| OPEN_ENDED.contains(&base_name(program)) || wrappers::runs_another(program);
    let kept = match known.as_slice() {
        [] => return None,
        [program, ..] if starter::only_reads(program) => 1,
        [program, flag, _, ..] if flag == "-m" && program.contains("python") => 3,
        [program, ..] if is_open_ended(program) && known.len() < words.len().max(2) => return None,
        [program, ..] if is_open_ended(program) => known.len(),
        [_, second, ..] if DISPATCHERS.contains(&second.as_str()) => 3,
        [_, second, ..] if is_subcommand(second) => 2,
        [_] if words.len() > 1 => return None,
        _ => known.len(),
    };
    Some(known.into_iter().take(kept).collect())
}

pub(super) fn hit(script: &Script, rule: &Terms) -> Hit {
    let unread = if script.unread.is_empty() { Hit::No } else { Hit::Maybe };
    script.commands.iter().map(|words| hit_command(words, rule)).fold(unread, Ord::max)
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
