//! An agent must not widen its own grants. This catches the plain ways; it is no sandbox.

use std::path::{Path, PathBuf};

use crate::{
    Call,
    places::{Places, slashed},
    shell::{Script, Word, base_name},
    starter,
};

/// Settings, wherever they are, and the files that install the hook.
const SETTINGS: [&str; 6] = [
    "gate.toml",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".cursor/hooks.json",
];
const CHANGING: [&str; 6] = ["grant", "approvals", "trust", "ack", "hook", "tui"];
const ONLY_LOOKING: [&str; 4] = ["list", "suggest", "help", "--help"];
const REMOVERS: [&str; 5] = ["rm", "mv", "chmod", "chown", "ln"];
const MOST_WORDS: usize = 2000;

fn changers(script: &Script) -> impl Iterator<Item = &Vec<Word>> {
    script.commands.iter().filter(|words| words.first().is_some_and(|program| !starter::only_reads(&program.text)))
}

/// The words that may name a file which the script changes.
pub(super) fn touched(script: &Script) -> impl Iterator<Item = &str> {
    let words = script.targets.iter().chain(changers(script).flat_map(|words| words.iter().skip(1)));
    words
        .map(|word| word.text.rsplit('=').next().unwrap_or_default())
        .filter(|text| text.len() < 512 && !text.starts_with('-') && !text.contains('\n'))
        .take(MOST_WORDS)
}

pub(super) fn breach(call: &Call, script: &Script, places: &Places, protected: &[PathBuf]) -> Option<String> {
    if script.commands.iter().any(|words| runs_gate(words)) {
        return Some("it changes gate's own grants, approvals or settings".to_owned());
    }
    let may_write = call.tool == Call::FILE_WRITE || call.tool != Call::FILE_READ && call.tier.needs_approval();
    let removes = call.tool != Call::SHELL
        || changers(script).flat_map(|words| words.first()).any(|program| REMOVERS.contains(&base_name(&program.text)));
    let named = call
        .paths()
        .into_iter()
        .filter(|_| may_write)
        .chain(touched(script))
        .filter_map(|text| Some((text, places.paths.get(text)?)));
    let (text, _) = named.into_iter().find(|(_, place)| {
        [&place.real, &place.written].into_iter().any(|path| is_protected(path, protected, removes))
    })?;
    Some(format!("it may change `{text}`, which is gate's store or settings"))
}

/// Scripts in strings, such as `python -c`, are searched too.
fn runs_gate(words: &[Word]) -> bool {
    let is_gate = |word: &str| base_name(word) == "gate";
    let is_direct = words.first().is_some_and(|program| is_gate(&program.text));
    if words.first().is_some_and(|program| starter::only_reads(&program.text)) {
        return false;
    }
    let pieces = words
        .iter()
        .flat_map(|word| word.text.split(|c: char| c.is_whitespace() || "\"',()[];".contains(c)))
        .filter(|piece| !piece.is_empty());
    let mut after = pieces.skip_while(|piece| !is_gate(piece)).skip(1).peekable();
    while after
        .next_if(|piece| piece.starts_with('-'))
        .is_some_and(|option| option.contains('=') || after.next().is_some())
    {}
    match (after.next(), after.next()) {
        (Some(command), action) if CHANGING.contains(&command) => {
            action.is_none_or(|action| !ONLY_LOOKING.contains(&action))
        }
        (Some(command), _) => is_direct && !command.chars().all(|c| c.is_ascii_lowercase()),
        (None, _) => false,
    }
}

fn is_protected(path: &Path, protected: &[PathBuf], removes: bool) -> bool {
    let text = slashed(path).to_lowercase();
    let name = text.rsplit('/').next().unwrap_or_default();
    let is_setting = |setting: &&str| {
        let folder = setting.split_once('/').map(|(folder, _)| folder);
        text.ends_with(&format!("/{setting}"))
            || removes && folder == Some(name)
            || name.starts_with("gate") && fast_glob::glob_match(name, setting)
    };
    let is_own = |own: &PathBuf| {
        let own = slashed(own).to_lowercase();
        let is_within = text.strip_prefix(&own).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '-']));
        is_within || removes && (own.starts_with(&format!("{text}/")) || fast_glob::glob_match(&text, &own))
    };
    SETTINGS.iter().any(is_setting) || protected.iter().any(is_own)
}
