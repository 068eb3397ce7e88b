//! Writes a new case in the golden set, and counts its item on the ladder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use gate_core::{Artifact, Change, Context, Digest, GateError, log::Query};
use gate_events::atoms::{self, AtomEvidence, Item};
use gate_values::fold;

use super::{Atom, NewCase, files, layout::Layout};
use crate::{
    cases::{Cases, split_name},
    golden::score::read_expected,
};

const LONGEST_NAME: usize = 100;

/// A case that is in the golden set.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Added {
    /// Its name, made fit for a file.
    pub case: String,
    /// The files that were written.
    pub files: Vec<PathBuf>,
    /// The real item behind it, which [`record`](Self::record) counts against the atom.
    pub item: Item,
    is_counted: bool,
}

impl Atom {
    /// Writes a case in the golden set. Adding the same case again changes nothing.
    pub fn add(&self, case: &NewCase) -> Result<Added, GateError> {
        let name = case_name(&case.name)?;
        let set = self.golden_set()?;
        let answers = Cases::of(&set.expected)?;
        let input = case.input.read(files::MOST_BYTES)?;
        let expected = case.answer.to_json(self, &answers)?;

        refuse_clashing_input(&set, &name, files::digest_of(&input), case.replace)?;
        let old_answer = answers.files.get(&name);
        if !case.replace
            && old_answer.is_some_and(|file| read_expected(file).as_ref() != Ok(&expected))
        {
            return Err(clash(&name, "has another answer"));
        }

        let input_name = format!("{name}.{}", extension(&case.input)?);
        let input_path = self.folder.join("inputs").join(input_name);
        let answer_path = match old_answer.and_then(Artifact::path) {
            Some(path) => path.to_owned(),
            None => self.folder.join("expected").join(format!("{name}.json")),
        };
        let answer = files::json(&expected)?;

        // A replaced input may have had another extension, and must not stay beside the new one.
        if let Some(old_input) = set.inputs.get(&name).and_then(Artifact::path) {
            rename(old_input, &input_path)?;
        }
        files::write(&input_path, input)?;
        files::write(&answer_path, answer)?;
        let mut written = vec![input_path, answer_path];
        if let Some(reason) = &case.reason {
            let path = self.folder.join("reasons").join(format!("{name}.txt"));
            files::write(&path, format!("{reason}\n"))?;
            written.push(path);
        }

        Ok(Added {
            item: case.item(&self.name, &name),
            is_counted: case.is_counted(),
            case: name,
            files: written,
        })
    }
}

impl Added {
    /// Records the item for the ladder, and says whether it did. It does not if the log already has
    /// this outcome as the item's last.
    pub async fn record(&self, cx: Context) -> Result<Change<bool>, GateError> {
        if self.is_counted {
            return Ok(Change::new(false));
        }

        let mut last_action = None;
        let query = Query::stream(atoms::STREAM).key(atoms::key(&self.item.atom));
        for stored in cx.read(query).await? {
            if stored.event.kind == Item::TYPE {
                let known: Item = stored.event.into_typed()?;
                if known.item == self.item.item {
                    last_action = Some(known.action);
                }
            }
        }
        if last_action == Some(self.item.action) {
            return Ok(Change::new(false));
        }

        let event = AtomEvidence::AtomItemRecordedEvent(self.item.clone());
        Ok(Change::new(true).event(atoms::STREAM, &event, event.keys())?)
    }
}

fn refuse_clashing_input(
    set: &Layout,
    name: &str,
    input: Digest,
    replace: bool,
) -> Result<(), GateError> {
    for (other, file) in &set.inputs {
        let is_same_input = files::digest(file)? == input;
        if other == name {
            if !is_same_input && !replace {
                return Err(clash(other, "has another input"));
            }
        } else if is_same_input {
            return Err(clash(other, "has this very input"));
        } else if other.to_lowercase() == name.to_lowercase() {
            // Some file systems would take them for one.
            return Err(clash(other, "has nearly this name"));
        }
    }
    Ok(())
}

fn rename(old: &Path, new: &Path) -> Result<(), GateError> {
    if old == new {
        return Ok(());
    }
    fs::rename(old, new).map_err(|error| {
        GateError::Unavailable(format!("cannot replace {}: {error}", old.display()))
    })
}

fn extension(input: &Artifact) -> Result<String, GateError> {
    match split_name(input.file_name().unwrap_or_default()) {
        (_, "") => Ok("txt".to_owned()),
        (_, extension) => file_safe(extension),
    }
}

fn clash(case: &str, how: &str) -> GateError {
    GateError::Input(format!(
        "the case `{case}` {how}; replace it with `--case {case} --replace`, or add another"
    ))
}

/// Windows keeps some names for its devices, whatever their ending, and git cannot check such a
/// file out there. `AUX` gives `_AUX`.
fn case_name(name: &str) -> Result<String, GateError> {
    let name = file_safe(name)?;
    let stem = name
        .split('.')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let is_device = ["aux", "con", "nul", "prn"].contains(&stem.as_str())
        || matches!(
            stem.as_bytes().split_last(),
            Some((b'0'..=b'9', b"com" | b"lpt"))
        );
    Ok(if is_device { format!("_{name}") } else { name })
}

/// A name that any file system takes, and that is neither hidden nor a path: `../F 207` gives
/// `F-207`.
fn file_safe(name: &str) -> Result<String, GateError> {
    let name = fold::composed(name);
    let safe = name.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "-");
    match safe.trim_matches(['-', '.']) {
        safe if safe.is_empty() || safe.len() > LONGEST_NAME => Err(GateError::Input(format!(
            "`{name}` cannot name a case; give 1 to {LONGEST_NAME} letters or digits"
        ))),
        safe => Ok(safe.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_case_gets_a_name_that_every_system_takes() {
        for (given, name) in [
            ("../F 207: e\u{301}te\u{301}", "F-207--été"),
            ("AUX", "_AUX"),
            ("com1.2026", "_com1.2026"),
            ("com12", "com12"),
            ("contract", "contract"),
        ] {
            assert_eq!(super::case_name(given).unwrap(), name);
        }
    }
}
