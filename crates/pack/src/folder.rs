//! The pack's folder, which is filled beside its place and then renamed.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use gate_core::{Digest, GateError};
use tempfile::TempDir;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::{entry::file_name, verify};

pub(crate) const SUMS: &str = "SHA256SUMS";
pub(crate) const DESCRIPTION: &str = "pack.json";
const LONGEST_STEM: usize = 60;
/// A double click on any other kind of file might run it.
const HARMLESS: &str =
    "pdf txt csv tsv json xml eml md png jpg jpeg gif tif tiff xlsx ods docx ofx qif sta";

pub(crate) struct Folder {
    place: PathBuf,
    /// Holds the new pack, and for a moment the one that it replaces.
    scratch: TempDir,
    sums: BTreeMap<String, Digest>,
}

impl Folder {
    pub fn new(place: &Path) -> Result<Self, GateError> {
        let make = || {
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
        };
        make().map_err(|cause| unwritable(place, cause))
    }

    pub fn add(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> Result<(), GateError> {
        self.add_with(name, |out| out.write_all(bytes.as_ref()))
    }

    pub fn add_with(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), GateError> {
        let path = self.scratch.path().join("new").join(name);
        let write = || {
            path.parent().map(fs::create_dir_all).transpose()?;
            let mut out = BufWriter::new(File::create(&path)?);
            fill(&mut out)?;
            out.into_inner()?.sync_all()?;
            Digest::of_reader(File::open(&path)?)
        };
        let digest = write().map_err(|cause| unwritable(&self.place.join(name), cause))?;
        self.sums.insert(name.to_owned(), digest);
        Ok(())
    }

    /// Adds the checksums and puts the folder in its place. Returns that place, the pack's digest and its file count.
    pub fn finish(mut self, may_replace: bool) -> Result<(PathBuf, Digest, usize), GateError> {
        let sums = String::from_iter(
            self.sums
                .iter()
                .map(|(name, digest)| format!("{digest}  {name}\n")),
        );
        let (digest, files) = (Digest::of(&sums), self.sums.len());
        self.add(SUMS, sums)?;
        let Self { place, scratch, .. } = self;
        let (new, old) = (scratch.path().join("new"), scratch.path().join("old"));
        if place.symlink_metadata().is_ok() {
            let is_empty = place
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_none());
            let intact = verify(&place)
                .ok()
                .filter(|found| found.problems.is_empty())
                .and_then(|found| found.digest);
            let refusal = match intact {
                Some(there) if there == digest => return Ok((place, digest, files)),
                Some(_) if !may_replace => {
                    Some("holds another pack; give `--replace`, or another `--out`")
                }
                None if !is_empty => {
                    Some("exists, and is not an intact pack; move it, or give another `--out`")
                }
                _ => None,
            };
            if let Some(refusal) = refusal {
                return Err(GateError::Input(format!("{} {refusal}", place.display())));
            }
            fs::rename(&place, &old).map_err(|cause| unwritable(&place, cause))?;
        }
        if let Err(cause) = fs::rename(new, &place) {
            if old.exists() && fs::rename(&old, &place).is_err() {
                let kept = scratch.keep().join("old");
                return Err(unwritable(
                    &place,
                    io::Error::other(format!("{cause}; see {}", kept.display())),
                ));
            }
            return Err(unwritable(&place, cause));
        }
        Ok((place, digest, files))
    }
}

fn unwritable(path: &Path, cause: io::Error) -> GateError {
    GateError::Unavailable(format!("cannot write {}: {cause}", path.display()))
}

/// A name that every system, archive and link takes as it is. The digest rules out clashes and reserved names.
pub(crate) fn safe_name(name: &str, digest: Digest, fallback_extension: &str) -> String {
    let name = file_name(name);
    let is_harmless = |extension: &str| {
        HARMLESS
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(extension))
    };
    let known = name
        .rsplit_once('.')
        .filter(|(_, extension)| is_harmless(extension));
    let (stem, extension) = known.unwrap_or((name, fallback_extension));
    let stem = String::from_iter(
        stem.nfkd()
            .filter(|c| !is_combining_mark(*c))
            .take(LONGEST_STEM),
    );
    let (digest, words) = (
        digest.short(12),
        stem.split(|c: char| !c.is_ascii_alphanumeric()),
    );
    let words = Vec::from_iter(
        words
            .filter(|word| !word.is_empty())
            .chain([digest.as_str()]),
    );
    format!("{}.{}", words.join("-"), extension.to_ascii_lowercase())
}
