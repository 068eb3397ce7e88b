//! The brief and the plan in a feature's folder.
//!
//! | Tool | Brief | Plan |
//! |---|---|---|
//! | Kiro | `requirements.md`, or `bugfix.md` | `tasks.md` |
//! | spec-kit | `spec.md` | `tasks.md`, or else `plan.md` |
//! | OpenSpec | each `spec.md` under `specs/` | `tasks.md` |
//! | BMAD, Backlog.md | the story or the task | the same file |

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use gate_core::Artifact;
use gate_values::text;

use crate::MOST_BRIEF_BYTES;

const BRIEFS: [&str; 4] = ["requirements.md", "bugfix.md", "spec.md", "brief.md"];
const PLANS: [&str; 3] = ["tasks.md", "plan.md", "plan.json"];
/// How many folders may stand between `specs/` and a `spec.md`.
const DEEPEST: usize = 4;

/// Why a feature's files were not found.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FeatureError {
    /// A folder or a file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// Which one.
        path: PathBuf,
        /// Why.
        cause: String,
    },
    /// The folder has no brief.
    #[error(
        "{} holds no brief: no {}, and no specs/ beside a proposal.md; name one feature's folder, \
         or the file itself",
        .0.display(),
        BRIEFS.join(", ")
    )]
    NoBrief(PathBuf),
    /// The folder has several files, and any could be the brief.
    #[error("{} holds both {first} and {second}; name the brief itself", folder.display())]
    TwoBriefs {
        /// The folder.
        folder: PathBuf,
        /// One file's name.
        first: &'static str,
        /// The other's.
        second: &'static str,
    },
    /// The folder has a brief, and no plan yet.
    #[error("{} holds no plan: no {}", .0.display(), PLANS.join(", "))]
    NoPlan(PathBuf),
}

/// The files of the brief: one, or each spec of an OpenSpec change. A file stands for itself,
/// unless it is a feature's plan.
pub fn brief_files(path: &Path) -> Result<Vec<PathBuf>, FeatureError> {
    let folder = match folder_of(path, &PLANS)? {
        Some(folder) => folder,
        None => return Ok(vec![path.to_owned()]),
    };
    let entries = entries(folder)?;

    let mut briefs = BRIEFS
        .into_iter()
        .filter_map(|name| Some((name, named(&entries, name)?)));
    match (briefs.next(), briefs.next()) {
        (Some((_, brief)), None) => return Ok(vec![brief.clone()]),
        (Some((first, _)), Some((second, _))) => {
            return Err(FeatureError::TwoBriefs {
                folder: folder.to_owned(),
                first,
                second,
            });
        }
        _ => {}
    }

    let mut files = Vec::new();
    let is_change = named(&entries, "proposal.md").or(named(&entries, "tasks.md"));
    match named(&entries, "specs") {
        Some(specs) if is_change.is_some() => find_specs(specs, 0, &mut files)?,
        _ => files.extend(only_story(&entries).cloned()),
    }
    if files.is_empty() {
        return Err(FeatureError::NoBrief(folder.to_owned()));
    }
    Ok(files)
}

/// The files that [`brief_files`] gave, as one artifact. Several are joined end to end, so their
/// lines count through.
pub fn brief(files: &[PathBuf]) -> Result<Artifact, FeatureError> {
    if let [only] = files {
        return Ok(Artifact::from_path(only));
    }

    let mut joined = String::new();
    for path in files {
        let artifact = Artifact::from_path(path);
        let bytes = artifact
            .read(MOST_BRIEF_BYTES)
            .map_err(|error| unreadable(path, error))?;
        joined.push_str(&text::decode(&bytes).map_err(|error| unreadable(path, error))?);
        if !joined.ends_with('\n') {
            joined.push('\n');
        }
    }

    let mut above = files
        .first()
        .into_iter()
        .flat_map(|first| first.ancestors());
    let specs = above.find(|folder| files.iter().all(|file| file.starts_with(folder)));
    let name = specs.unwrap_or(Path::new("")).join("**/spec.md");
    Ok(Artifact::from_bytes(name.display().to_string(), joined))
}

/// The plan's file. A file stands for itself, unless it is a feature's brief.
pub fn plan(path: &Path) -> Result<Artifact, FeatureError> {
    let Some(folder) = folder_of(path, &BRIEFS)? else {
        return Ok(Artifact::from_path(path));
    };
    let entries = entries(folder)?;

    let plan = PLANS.into_iter().find_map(|name| named(&entries, name));
    match plan.or(only_story(&entries)) {
        Some(plan) => Ok(Artifact::from_path(plan)),
        None => Err(FeatureError::NoPlan(folder.to_owned())),
    }
}

/// The folder itself, or that of a file which has one of these names.
fn folder_of<'a>(path: &'a Path, names: &[&str]) -> Result<Option<&'a Path>, FeatureError> {
    let metadata = fs::metadata(path).map_err(|error| unreadable(path, error))?;
    if metadata.is_dir() {
        return Ok(Some(path));
    }
    if !names.iter().any(|name| has_name(path, name)) {
        return Ok(None);
    }
    let parent = path.parent().filter(|parent| *parent != Path::new(""));
    Ok(Some(parent.unwrap_or(Path::new("."))))
}

/// A folder's one Markdown file, unless its name says that it is half of a feature.
fn only_story(entries: &[PathBuf]) -> Option<&PathBuf> {
    let is_markdown = |path: &&PathBuf| {
        let extension = path.extension().unwrap_or_default();
        extension.eq_ignore_ascii_case("md") && !has_name(path, "readme.md")
    };
    let mut stories = entries.iter().filter(is_markdown);
    let only = stories.next().filter(|_| stories.next().is_none())?;

    let mut halves = BRIEFS.iter().chain(&PLANS);
    (!halves.any(|name| has_name(only, name))).then_some(only)
}

fn find_specs(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<(), FeatureError> {
    if depth > DEEPEST {
        return Err(unreadable(folder, "it is nested too deeply"));
    }
    for path in entries(folder)? {
        if path.is_dir() {
            find_specs(&path, depth + 1, files)?;
        } else if has_name(&path, "spec.md") {
            files.push(path);
        }
    }
    Ok(())
}

/// In the order of their names.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, FeatureError> {
    let list = || -> io::Result<Vec<PathBuf>> {
        let entries = fs::read_dir(folder)?;
        entries.map(|entry| Ok(entry?.path())).collect()
    };
    let mut paths = list().map_err(|error| unreadable(folder, error))?;
    paths.sort();
    Ok(paths)
}

fn named<'a>(entries: &'a [PathBuf], name: &str) -> Option<&'a PathBuf> {
    entries.iter().find(|path| has_name(path, name))
}

fn has_name(path: &Path, name: &str) -> bool {
    path.file_name()
        .is_some_and(|own| own.eq_ignore_ascii_case(name))
}

fn unreadable(path: &Path, cause: impl ToString) -> FeatureError {
    FeatureError::Unreadable {
        path: path.to_owned(),
        cause: cause.to_string(),
    }
}
