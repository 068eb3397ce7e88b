//! The globs that rules hold.

use std::{env, path::Path};

use gate_core::GateError;
use serde::Serialize;

use super::{disk, slashed};
use crate::patterns::HOME_PREFIXES;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// The whole steps of a glob before its first wildcard: `src/a*/b` gives `src`.
pub(crate) fn literal_start(glob: &str) -> &str {
    let Some((before, _)) = glob.split_once(|c| WILDCARDS.contains(&c) || c == '\\') else {
        return glob;
    };
    before.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A glob that matches this path alone.
pub(crate) fn escape(path: &Path) -> String {
    let mut escaped = String::new();
    for character in slashed(path).chars() {
        if "*?[]{}!~$\\".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// A glob that matches this folder, and all that is in it.
pub(crate) fn all_of(folder: &Path) -> String {
    match escape(folder).trim_end_matches('/') {
        "" if !folder.has_root() => "**".to_owned(),
        folder => format!("{folder}/**"),
    }
}

/// `src/**` matches `src` itself too.
pub(crate) fn matches(glob: &str, path: &str) -> bool {
    fast_glob::glob_match(glob, path)
        || (glob.ends_with("**") && fast_glob::glob_match(glob, format!("{path}/")))
}

/// `~/a` and `$HOME/a` give `a`.
fn below_home(text: &str) -> Option<&str> {
    if text == "~" {
        return Some("");
    }
    HOME_PREFIXES
        .iter()
        .find_map(|home| text.strip_prefix(home))
}

/// For another machine. A final slash stands for all that is in the folder.
pub(crate) fn as_written(glob: &str) -> Result<String, GateError> {
    if below_home(glob).is_some() {
        return Err(GateError::Input(format!(
            "`{glob}` names a home folder that is not known; write it in full"
        )));
    }
    let glob = if glob == "." || glob == "./" {
        "**"
    } else {
        glob.trim_start_matches("./")
    };
    if glob.is_empty() || glob.starts_with('!') || glob.split('/').any(|step| step == "..") {
        return Err(GateError::Input(format!(
            "`{glob}` cannot be a grant's path: it is blank, negated or has `..`"
        )));
    }
    Ok(if glob.ends_with('/') {
        format!("{glob}**")
    } else {
        glob.to_owned()
    })
}

/// `/data` and `/data/` stand for all that is in the folder. A glob stands for itself.
pub(crate) fn of_folder(folder: &str) -> String {
    if folder.is_empty() || folder.contains(WILDCARDS) {
        return folder.to_owned();
    }
    let climbs = folder.split('/').any(|step| step == "..");
    match dunce::canonicalize(folder) {
        Ok(real) if climbs => all_of(&real),
        _ => format!("{}/**", folder.trim_end_matches('/')),
    }
}

/// For this machine: `~` is expanded, and an absolute glob starts from where its links lead.
pub(crate) fn on_this_machine(glob: &str) -> Result<String, GateError> {
    let path = match (below_home(glob), env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => glob.into(),
    };
    let glob = as_written(&slashed(&path))?;

    let start = literal_start(&glob);
    if Path::new(start).is_absolute()
        && let Some(real) = disk::real(start.as_ref())
    {
        return Ok(glob.replacen(start, &escape(&real), 1));
    }
    Ok(glob)
}

/// The paths that a deny or ask rule is about, wherever it holds.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct RulePaths {
    /// They are absolute.
    globs: Vec<String>,
    ignores_case: bool,
}

impl RulePaths {
    pub(crate) fn new(mut globs: Vec<String>, ignores_case: bool) -> Self {
        if ignores_case {
            for glob in &mut globs {
                *glob = glob.to_lowercase();
            }
        }
        Self {
            globs,
            ignores_case,
        }
    }

    fn spell(&self, path: &Path) -> String {
        if self.ignores_case {
            slashed(path).to_lowercase()
        } else {
            slashed(path)
        }
    }

    /// A rule on a folder is about all that is in it.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        path.ancestors()
            .map(|above| self.spell(above))
            .any(|above| self.globs.iter().any(|glob| matches(glob, &above)))
    }

    /// The globs that may match something below this folder.
    pub(crate) fn reaching_below(&self, folder: &Path) -> impl Iterator<Item = &str> {
        let folder = self.spell(folder);
        self.globs.iter().map(String::as_str).filter(move |glob| {
            let start = Path::new(literal_start(glob));
            let has_wildcard = literal_start(glob) != *glob;
            start.starts_with(&folder) || (has_wildcard && Path::new(&folder).starts_with(start))
        })
    }

    /// Whether one of its globs names a place strictly below this folder.
    pub(crate) fn starts_below(&self, folder: &Path) -> bool {
        let folder = self.spell(folder);
        let mut starts = self.globs.iter().map(|glob| Path::new(literal_start(glob)));
        starts.any(|start| start.starts_with(&folder) && start != Path::new(&folder))
    }
}
