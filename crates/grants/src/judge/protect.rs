//! An agent must not widen its own grants. This catches the plain ways; it is no sandbox.

use std::path::{Path, PathBuf};

use fast_glob::glob_match;

use super::touched::{MOST_TOUCHES, Reach, Touch};
use crate::{
    Call,
    places::{Places, slashed},
    shell::{Script, Word, base_name, mentions},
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
const CHANGING: [&str; 14] = [
    "grant",
    "approvals",
    "trust",
    "ack",
    "hook",
    "tui",
    "signoff",
    "investigation",
    "match",
    "atom",
    "verify",
    "drill",
    "serve",
    "log",
];
const ONLY_LOOKING: [&str; 8] = ["list", "show", "dossier", "head", "verify", "suggest", "help", "--help"];

pub(super) fn breach(
    call: &Call,
    script: &Script,
    touches: Option<&[Touch]>,
    places: &Places,
    protected: &[PathBuf],
) -> Option<String> {
    if script.commands.iter().any(|words| runs_gate(words)) {
        return Some("it changes gate's own grants, approvals or settings".to_owned());
    }
    let Some(touches) = touches else {
        return Some(format!(
            "its files and folders make over {MOST_TOUCHES} paths, too many to tell whether one is gate's own"
        ));
    };
    let may_write = call.tool == Call::FILE_WRITE || call.tool != Call::FILE_READ && call.tier.needs_approval();
    let named = call.paths().into_iter().filter(|_| may_write).map(|path| (path, &Reach::AllBelow));
    let (text, _) =
        named.chain(touches.iter().map(|touch| (touch.path.as_str(), &touch.reach))).find(|(text, reach)| {
            let mut names = places.paths.get(*text).into_iter().flat_map(|place| [&place.real, &place.written]);
            names.any(|path| is_protected(path, reach, protected))
        })?;
    Some(format!("it may change `{text}`, which is gate's store or settings"))
}

/// Scripts in strings, such as `python -c`, are searched too.
fn runs_gate(words: &[Word]) -> bool {
    let is_gate = |word: &str| base_name(word) == "gate";
    let is_direct = words.first().is_some_and(|program| is_gate(&program.text));
    let mut after = mentions::of(words).into_iter().skip_while(|piece| !is_gate(piece)).skip(1).peekable();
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

fn is_protected(path: &Path, reach: &Reach, protected: &[PathBuf]) -> bool {
    let text = slashed(path).to_lowercase();
    let mut steps = text.rsplit('/');
    let (name, parent) = (steps.next().unwrap_or_default(), steps.next());
    let is_setting = |setting: &&str| match (setting.split_once('/'), reach) {
        (None, _) if name.starts_with("gate") && glob_match(name, setting) => true,
        (None, Reach::Named(glob)) => glob.starts_with("gate") && glob_match(glob, setting),
        (None, _) => false,
        (Some((folder, file)), _) if parent == Some(folder) && glob_match(name, file) => true,
        (Some((folder, file)), Reach::Named(glob)) => {
            glob == file || glob == folder || name == folder && glob_match(glob, file)
        }
        (Some((folder, _)), Reach::AllBelow) => name == folder,
        (Some(_), Reach::Itself) => false,
    };
    let is_own = |own: &PathBuf| {
        let own = slashed(own).to_lowercase();
        let is_within = text.strip_prefix(&own).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '-']));
        let below = own.strip_prefix(&format!("{}/", text.trim_end_matches('/')));
        is_within
            || match reach {
                Reach::Itself => name.contains(['*', '?', '[']) && glob_match(&text, &own),
                Reach::AllBelow => below.is_some() || glob_match(&text, &own),
                Reach::Named(glob) => below.is_some_and(|below| {
                    below.split('/').chain([name]).any(|step| glob_match(glob, step))
                        || glob_match(glob, format!("{}-wal", own.rsplit('/').next().unwrap_or_default()))
                }),
            }
    };
    SETTINGS.iter().any(is_setting) || protected.iter().any(is_own)
}
