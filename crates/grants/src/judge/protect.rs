//! An agent must not widen its own grants. This catches the plain ways; it is no sandbox.

use std::path::{Path, PathBuf};

use fast_glob::glob_match;

use super::{
    Subject, Touch, files,
    subject::{MOST_PATHS, Run},
};
use crate::{access::Action, places::slashed, shell::base_name};

/// Settings, wherever they are, and the files that install the hook.
pub const PROTECTED_SETTINGS: [&str; 9] = [
    "gate.toml",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".gemini/trustedfolders.json",
    ".cursor/mcp.json",
    ".cursor/hooks.json",
];
const CHANGING: [&str; 15] = [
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
    "token",
    "log",
];
const ONLY_LOOKING: [&str; 8] = [
    "list", "show", "dossier", "head", "verify", "suggest", "help", "--help",
];

/// What may change, if a path is a folder.
enum Reach<'a> {
    Itself,
    AllBelow,
    /// What has a name that matches this glob.
    Named(&'a str),
}

pub(super) fn breach(
    subject: &Subject,
    touches: &[Touch],
    protected: &[PathBuf],
) -> Option<String> {
    if subject.runs.iter().any(runs_gate) {
        return Some("it changes gate's own grants, approvals or settings".to_owned());
    }
    if subject.has_too_many_paths {
        return Some(format!(
            "its files and folders make over {MOST_PATHS} paths, too many to tell whether one is gate's own"
        ));
    }
    let is_shell = subject.call.command().is_some();
    let may_write = |touch: &&Touch| match touch.action {
        Action::Any if !is_shell => subject.call.tier.needs_approval(),
        _ => files::may_write(touch),
    };
    let is_own = |touch: &&Touch| {
        let reaches = match &touch.below {
            None if is_shell => vec![Reach::Itself],
            Some(filter) if !filter.include.is_empty() => filter
                .include
                .iter()
                .map(|name| Reach::Named(name))
                .collect(),
            _ => vec![Reach::AllBelow],
        };
        touch.names().any(|path| {
            reaches
                .iter()
                .any(|reach| is_protected(path, reach, protected))
        })
    };
    let touch = touches.iter().filter(may_write).find(is_own)?;
    Some(format!(
        "it may change {}, which is or holds gate's store or settings",
        touch.real()?.display()
    ))
}

/// Scripts in strings, such as `python -c`, are searched too.
fn runs_gate(run: &Run) -> bool {
    let is_gate = |word: &str| base_name(word) == "gate";
    let is_direct = run
        .words
        .first()
        .is_some_and(|program| is_gate(&program.text));
    let pieces = run.mentions.iter().map(String::as_str);
    let mut after = pieces
        .skip_while(|piece| !is_gate(piece))
        .skip(1)
        .peekable();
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
            *glob == file || *glob == folder || name == folder && glob_match(glob, file)
        }
        (Some((folder, _)), Reach::AllBelow) => name == folder,
        (Some(_), Reach::Itself) => false,
    };
    let is_own = |own: &PathBuf| {
        let own = slashed(own).to_lowercase();
        let is_within = text
            .strip_prefix(&own)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '-']));
        let below = own.strip_prefix(&format!("{}/", text.trim_end_matches('/')));
        is_within
            || match reach {
                Reach::Itself => name.contains(['*', '?', '[']) && glob_match(&text, &own),
                Reach::AllBelow => below.is_some() || glob_match(&text, &own),
                Reach::Named(glob) => below.is_some_and(|below| {
                    below
                        .split('/')
                        .chain([name])
                        .any(|step| glob_match(glob, step))
                        || glob_match(
                            glob,
                            format!("{}-wal", own.rsplit('/').next().unwrap_or_default()),
                        )
                }),
            }
    };
    PROTECTED_SETTINGS.iter().any(is_setting) || protected.iter().any(is_own)
}
