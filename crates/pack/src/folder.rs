//! The pack's folder, which is filled beside its place and then renamed.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use gate_core::{Digest, GateError};
use gate_values::{WordList, fold};
use tempfile::TempDir;

use crate::{entry::file_name, verify};

pub(crate) const SUMS: &str = "SHA256SUMS";
pub(crate) const DESCRIPTION: &str = "pack.json";
const LONGEST_STEM: usize = 60;

static HARMLESS_EXTENSIONS: WordList =
    WordList::new(include_str!("../data/harmless-extensions.txt"));

pub(crate) struct Folder {
    place: PathBuf,
    /// Holds the new pack, and for a moment the one that it replaces.
    scratch: TempDir,
    sums: BTreeMap<String, Digest>,
}

/// A folder that is in its place.
pub(crate) struct Finished {
    pub place: PathBuf,
    /// The digest of its checksums.
    pub digest: Digest,
    /// How many files they list.
    pub files: usize,
}

impl Folder {
    pub fn new(place: &Path) -> Result<Self, GateError> {
        Self::beside(place).map_err(|cause| unwritable(place, cause))
    }

    fn beside(place: &Path) -> io::Result<Self> {
        let place = dunce::canonicalize(place).or_else(|_| std::path::absolute(place))?;
        let parent = place.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(parent)?;
        let scratch = tempfile::Builder::new()
            .prefix(".gate-pack-")
            .tempdir_in(parent)?;
        Ok(Self {
            place,
            scratch,
            sums: BTreeMap::new(),
        })
    }

    pub fn add(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> Result<(), GateError> {
        self.add_with(name, |out| out.write_all(bytes.as_ref()))
    }

    pub fn add_with(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), GateError> {
        let digest = write_file(&self.new_pack().join(name), fill)
            .map_err(|cause| unwritable(&self.place.join(name), cause))?;
        self.sums.insert(name.to_owned(), digest);
        Ok(())
    }

    /// Adds the checksums, and puts the folder in its place unless the same pack is there.
    pub fn finish(mut self, may_replace: bool) -> Result<Finished, GateError> {
        let sums: String = self
            .sums
            .iter()
            .map(|(name, digest)| format!("{digest}  {name}\n"))
            .collect();
        let finished = Finished {
            place: self.place.clone(),
            digest: Digest::of(&sums),
            files: self.sums.len(),
        };
        self.add(SUMS, sums)?;

        if self.place.symlink_metadata().is_ok() {
            let there = intact_pack(&self.place);
            if there == Some(finished.digest) {
                return Ok(finished);
            }
            if there.is_some() && !may_replace {
                return Err(
                    self.refusal("holds another pack; give `--replace`, or another `--out`")
                );
            }
            if there.is_none() && !is_empty_folder(&self.place) {
                return Err(self.refusal(
                    "exists, and is not an intact pack; move it, or give another `--out`",
                ));
            }
            fs::rename(&self.place, self.old_pack())
                .map_err(|cause| unwritable(&self.place, cause))?;
        }
        self.move_into_place()?;
        Ok(finished)
    }

    /// If that fails, the pack that was there is put back, or else kept where the error says.
    fn move_into_place(self) -> Result<(), GateError> {
        let Err(cause) = fs::rename(self.new_pack(), &self.place) else {
            return Ok(());
        };
        let old = self.old_pack();
        if old.exists() && fs::rename(&old, &self.place).is_err() {
            let _kept = self.scratch.keep();
            let cause = io::Error::other(format!("{cause}; see {}", old.display()));
            return Err(unwritable(&self.place, cause));
        }
        Err(unwritable(&self.place, cause))
    }

    fn new_pack(&self) -> PathBuf {
        self.scratch.path().join("new")
    }

    fn old_pack(&self) -> PathBuf {
        self.scratch.path().join("old")
    }

    fn refusal(&self, why: &str) -> GateError {
        GateError::Input(format!("{} {why}", self.place.display()))
    }
}

/// Returns the digest of what reached the disk.
fn write_file(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<Digest> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    let mut out = BufWriter::new(File::create(path)?);
    fill(&mut out)?;
    out.into_inner()?.sync_all()?;
    Digest::of_reader(File::open(path)?)
}

/// The digest of the pack in a folder, if it is as it was written.
fn intact_pack(place: &Path) -> Option<Digest> {
    let found = verify(place).ok()?;
    found.digest.filter(|_| found.problems.is_empty())
}

fn is_empty_folder(place: &Path) -> bool {
    place
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_none())
}

fn unwritable(path: &Path, cause: io::Error) -> GateError {
    GateError::Unavailable(format!("cannot write {}: {cause}", path.display()))
}

/// A name that every system, archive and link takes as it is. The digest rules out clashes and
/// reserved names.
///
/// `in/Relevé (mars).PDF` gives `Releve-mars-DIGEST.pdf`, and `run.exe` gives `run-exe-DIGEST.bin`.
pub(crate) fn safe_name(name: &str, digest: Digest, fallback_extension: &str) -> String {
    let name = file_name(name);
    let (stem, extension) = match name.rsplit_once('.') {
        Some((stem, extension)) if HARMLESS_EXTENSIONS.contains_ignore_case(extension) => {
            (stem, extension)
        }
        _ => (name, fallback_extension),
    };

    let stem: String = fold::accents(stem).chars().take(LONGEST_STEM).collect();
    let digest = digest.short(12);
    let mut words: Vec<&str> = stem
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.push(&digest);
    format!("{}.{}", words.join("-"), extension.to_ascii_lowercase())
}
