//! Whether a folder is still the pack that was written.

use std::{collections::BTreeMap, fmt, fs, path::Path};

use gate_core::{Artifact, Digest, GateError, Verdict};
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

    /// `Pass` if the pack is intact, else `Fail`.
    pub fn verdict(&self) -> Verdict {
        if self.problems.is_empty() {
            Verdict::Pass
        } else {
            Verdict::Fail
        }
    }

    fn report(&mut self, kind: ProblemKind, path: impl Into<String>) {
        self.problems.push(Problem {
            kind,
            path: path.into(),
        });
    }
}

/// What a folder holds, by path from its top. A link, a pipe or a device has no artifact.
type Listing = BTreeMap<String, Option<Artifact>>;

/// Compares a folder with its checksums. Only what is found by walking it is opened, never a path
/// that they name.
pub fn verify(folder: &Path) -> Result<Verification, GateError> {
    let mut present = walk(folder)?;
    if !present.contains_key(SUMS) && !present.contains_key(DESCRIPTION) {
        return Err(GateError::Input(format!(
            "{} is not an audit pack: it has no {SUMS}",
            folder.display()
        )));
    }

    let sums = read(&present, SUMS)?;
    // A description that cannot be parsed is reported below, as a changed file.
    let description: Value = read(&present, DESCRIPTION)?
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default();
    let month = description.get("month").and_then(Value::as_str);
    let mut found = Verification {
        month: month.map(str::to_owned),
        digest: sums.as_ref().map(Digest::of),
        files: 0,
        problems: Vec::new(),
    };

    let has_entry_for_sums = present.remove(SUMS).is_some();
    match sums {
        Some(sums) => {
            let listed = parse_sums(&sums, &mut found);
            compare(listed, present, &mut found)?;
        }
        None if has_entry_for_sums => found.report(ProblemKind::NotAFile, SUMS),
        None => found.report(ProblemKind::Missing, SUMS),
    }

    // Only an intact description is believed.
    if found.problems.is_empty()
        && let Some(format) = description.get("format").and_then(Value::as_u64)
        && format > FORMAT.into()
    {
        return Err(GateError::Input(format!(
            "{} has format {format}, and this version reads format {FORMAT}; upgrade gate",
            folder.display()
        )));
    }
    Ok(found)
}

fn read(present: &Listing, name: &str) -> Result<Option<Vec<u8>>, GateError> {
    match present.get(name) {
        Some(Some(file)) => Ok(Some(file.read(LARGEST_LIST)?.into_owned())),
        _ => Ok(None),
    }
}

/// The digests by path. Each bad line is reported.
fn parse_sums(sums: &[u8], found: &mut Verification) -> BTreeMap<String, Digest> {
    let mut listed = BTreeMap::new();
    for (line, number) in String::from_utf8_lossy(sums).lines().zip(1..) {
        match parse_line(line) {
            Some((name, digest)) if !listed.contains_key(name) => {
                listed.insert(name.to_owned(), digest);
            }
            _ => found.report(ProblemKind::BadLine, format!("{SUMS}:{number}")),
        }
    }
    listed
}

/// `DIGEST  bank/a.csv`, or `DIGEST *bank/a.csv` as `sha256sum --binary` writes it.
fn parse_line(line: &str) -> Option<(&str, Digest)> {
    let (digest, name) = line.split_once("  ").or_else(|| line.split_once(" *"))?;
    if name == SUMS || !name.split('/').all(is_plain_name) {
        return None;
    }
    Some((name, digest.parse().ok()?))
}

fn is_plain_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    !name.is_empty() && !name.starts_with('.') && name.chars().all(is_plain)
}

fn compare(
    listed: BTreeMap<String, Digest>,
    mut present: Listing,
    found: &mut Verification,
) -> Result<(), GateError> {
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
    for name in present.into_keys() {
        found.report(ProblemKind::Added, name);
    }
    Ok(())
}

/// Everything but folders, at any depth. No link is followed.
fn walk(top: &Path) -> Result<Listing, GateError> {
    let mut listing = Listing::new();
    let mut folders = vec![(top.to_owned(), String::new())];
    while let Some((folder, prefix)) = folders.pop() {
        let unreadable = |cause| GateError::Read {
            artifact: folder.display().to_string(),
            cause,
        };
        for entry in fs::read_dir(&folder).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let name = format!("{prefix}{}", entry.file_name().display());
            let kind = entry.file_type().map_err(unreadable)?;
            if kind.is_dir() {
                folders.push((entry.path(), name + "/"));
            } else {
                let file = kind.is_file().then(|| Artifact::from_path(entry.path()));
                listing.insert(name, file);
            }
        }
    }
    Ok(listing)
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
