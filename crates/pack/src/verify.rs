//! Whether a folder is still the pack that was written.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    fmt, fs,
    path::Path,
};

use gate_core::{Artifact, Digest, GateError};
use serde::Serialize;
use serde_json::Value;

use crate::{
    FORMAT,
    folder::{DESCRIPTION, SUMS},
};

const LARGEST_LIST: u64 = 256 << 20;

/// What [`verify`] found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// The month that the pack says it covers.
    pub month: Option<String>,
    /// The pack's digest, which is that of `SHA256SUMS`.
    pub digest: Option<Digest>,
    /// How many files are listed there.
    pub files: usize,
    /// Empty if the pack is intact.
    pub problems: Vec<Problem>,
}

/// Something that is not as it was written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// What is wrong.
    pub kind: ProblemKind,
    /// The file, from the top of the pack.
    pub path: String,
}

/// The kinds of [`Problem`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ProblemKind {
    /// Its content differs.
    Changed,
    /// It is listed, and is not there.
    Missing,
    /// It is there, and is not listed.
    Added,
    /// It is a link, a pipe or a device. It is not opened.
    NotAFile,
    /// A line of the checksums is malformed, is repeated, or names a path that no pack has.
    BadLine,
    /// The checksums are not those that were written.
    Rewritten,
}

impl Verification {
    /// Requires the pack's digest to be one of these, which were kept outside it.
    pub fn require(&mut self, digests: &[Digest]) {
        if self.digest.is_some_and(|digest| !digests.contains(&digest)) {
            self.report(ProblemKind::Rewritten, SUMS);
        }
    }

    fn report(&mut self, kind: ProblemKind, path: impl Into<String>) {
        self.problems.push(Problem {
            kind,
            path: path.into(),
        });
    }
}

/// Compares a folder with its checksums. Only what is found by walking it is opened, never a path that they name.
pub fn verify(folder: &Path) -> Result<Verification, GateError> {
    let mut present = walk(folder)?;
    if !present.contains_key(SUMS) && !present.contains_key(DESCRIPTION) {
        return Err(GateError::Input(format!(
            "{} is not an audit pack: it has no {SUMS}",
            folder.display()
        )));
    }
    let read = |name: &str| {
        let file = present.get(name).and_then(Option::as_ref);
        file.map(|file| file.read(LARGEST_LIST).map(Vec::from))
            .transpose()
    };
    let (sums, description) = (read(SUMS)?, read(DESCRIPTION)?);
    let description: Value = description
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default();
    let month = description
        .get("month")
        .and_then(Value::as_str)
        .map(str::to_owned);
    let mut found = Verification {
        month,
        digest: sums.as_ref().map(Digest::of),
        files: 0,
        problems: Vec::new(),
    };
    let is_there = present.remove(SUMS).is_some();
    let Some(sums) = sums else {
        found.report(
            if is_there {
                ProblemKind::NotAFile
            } else {
                ProblemKind::Missing
            },
            SUMS,
        );
        return Ok(found);
    };
    let mut listed = BTreeMap::new();
    for (line, number) in String::from_utf8_lossy(&sums).lines().zip(1..) {
        match parse(line).map(|(name, digest)| (listed.entry(name.to_owned()), digest)) {
            Some((Entry::Vacant(place), digest)) => drop(place.insert(digest)),
            _ => found.report(ProblemKind::BadLine, format!("{SUMS}:{number}")),
        }
    }
    found.files = listed.len();
    if !listed.contains_key(DESCRIPTION) && !present.contains_key(DESCRIPTION) {
        found.report(ProblemKind::Missing, DESCRIPTION);
    }
    for (name, digest) in listed {
        match present.remove(&name) {
            None => found.report(ProblemKind::Missing, name),
            Some(None) => found.report(ProblemKind::NotAFile, name),
            Some(Some(file)) if file.digest()? != digest => {
                found.report(ProblemKind::Changed, name)
            }
            Some(Some(_)) => {}
        }
    }
    present
        .into_keys()
        .for_each(|name| found.report(ProblemKind::Added, name));
    let format = description
        .get("format")
        .and_then(Value::as_u64)
        .filter(|_| found.problems.is_empty());
    if let Some(format) = format.filter(|format| *format > FORMAT.into()) {
        let limit = format!("this version reads format {FORMAT}; upgrade gate");
        return Err(GateError::Input(format!(
            "{} has format {format}, and {limit}",
            folder.display()
        )));
    }
    Ok(found)
}

fn parse(line: &str) -> Option<(&str, Digest)> {
    let (digest, name) = line.split_once("  ").or_else(|| line.split_once(" *"))?;
    let is_plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    Some((name, digest.parse().ok()?)).filter(|_| name != SUMS && name.split('/').all(is_plain))
}

/// Everything but folders, by path from the top. What is not a regular file has no artifact.
fn walk(top: &Path) -> Result<BTreeMap<String, Option<Artifact>>, GateError> {
    let (mut found, mut folders) = (BTreeMap::new(), vec![(top.to_owned(), String::new())]);
    while let Some((folder, prefix)) = folders.pop() {
        let unreadable = |cause| GateError::Read {
            artifact: folder.display().to_string(),
            cause,
        };
        for entry in fs::read_dir(&folder).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let name = format!("{prefix}{}", entry.file_name().display());
            match entry.file_type().map_err(unreadable)? {
                kind if kind.is_dir() => folders.push((entry.path(), name + "/")),
                kind => drop(found.insert(
                    name,
                    kind.is_file().then(|| Artifact::from_path(entry.path())),
                )),
            }
        }
    }
    Ok(found)
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            ProblemKind::Changed => "was changed",
            ProblemKind::Missing => "is missing",
            ProblemKind::Added => "was added",
            ProblemKind::NotAFile => "is a link, or is otherwise not a regular file",
            ProblemKind::BadLine => "is malformed or repeated, or names a path that no pack has",
            ProblemKind::Rewritten => {
                "was rewritten, or this is another pack: its digest is not the expected one"
            }
        };
        write!(f, "{} {what}", self.path)
    }
}
