//! What a file's name says, and the order of a year's parts.

use gate_core::{Artifact, GateError, say};

use super::{
    cell::Day,
    faults::{Fault, Faults},
    rules::Kind,
    tcd,
};

/// `SIRENFECYYYYMMDD_PART.EXTENSION`, as far as it can be read.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Name {
    pub(super) siren: Option<String>,
    pub(super) closing: Option<Day>,
    part: Option<u64>,
    lawful: bool,
}

impl Name {
    pub(super) fn of(artifact: &Artifact) -> Self {
        artifact
            .file_name()
            .and_then(Self::parse)
            .unwrap_or_default()
    }

    /// `123456782FEC20251231_2.txt` gives that SIREN, 31 December 2025 and part 2.
    fn parse(file_name: &str) -> Option<Self> {
        let upper = file_name.to_ascii_uppercase();
        let (siren, rest) = upper.split_once("FEC")?;
        let (closing, rest) = rest.split_at_checked(8)?;
        let (suffix, extension) = rest.split_once('.').unwrap_or((rest, ""));
        let siren = (siren.len() == 9 && siren.bytes().all(|byte| byte.is_ascii_digit()))
            .then(|| siren.to_owned());
        let closing = Day::lawful(closing.as_bytes());
        let is_word = |text: &str| {
            text.chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
        };
        let is_part = suffix
            .strip_prefix('_')
            .is_some_and(|part| !part.is_empty() && is_word(part));
        Some(Self {
            lawful: siren.is_some()
                && closing.is_some()
                && (suffix.is_empty() || is_part)
                && is_word(extension),
            part: suffix
                .trim_start_matches(|c: char| !c.is_ascii_digit())
                .parse()
                .ok(),
            siren,
            closing,
        })
    }

    /// `before` is the name of the part that precedes this one.
    pub(super) fn check(&self, artifact: &Artifact, before: Option<&Self>, faults: &mut Faults) {
        let Some(file_name) = artifact.file_name() else {
            return;
        };
        if !tcd::accepts_name(file_name) {
            faults.tcd.reject(Kind::FileName);
        }
        if !self.lawful {
            faults.raise(Kind::FileName, |lang| {
                let message = say!(
                    lang,
                    "the name `{file_name}` is not a SIREN, then FEC, then a real closing date",
                    "le nom « {file_name} » n'est pas un SIREN suivi de FEC et d'une date de \
                     clôture valide"
                );
                Fault::new(message).identified_by(file_name)
            });
        }
        if let Some(siren) = self.siren.as_deref().filter(|siren| !passes_luhn(siren)) {
            faults.raise(Kind::SirenChecksum, |lang| {
                Fault::new(say!(
                    lang,
                    "the SIREN {siren} has a wrong check digit",
                    "la clé du SIREN {siren} est fausse"
                ))
            });
        }
        if let (Some(last), Some(this)) = (before.and_then(|before| before.part), self.part)
            && this.saturating_sub(last) > 1
        {
            faults.raise(Kind::PartMissing, |lang| {
                Fault::new(say!(
                    lang,
                    "part {this} follows part {last}",
                    "la partie {this} suit la partie {last}"
                ))
                .identified_by(file_name)
            });
        }
    }
}

fn passes_luhn(digits: &str) -> bool {
    let mut sum = 0;
    for (rank, digit) in digits.bytes().rev().enumerate() {
        let weight = if rank % 2 == 0 { 1 } else { 2 };
        let product = u32::from(digit - b'0') * weight;
        sum += product / 10 + product % 10;
    }
    sum % 10 == 0
}

/// Sorts parts by their number, since a shell puts `_10` before `_2`. Files of two firms or two
/// years are refused.
pub(super) fn order(files: Vec<Artifact>) -> Result<Vec<(Artifact, Name)>, GateError> {
    let mut parts: Vec<(Artifact, Name)> = Vec::new();
    for file in files {
        let name = Name::of(&file);
        for (other, its) in &parts {
            let are_lawful = name.lawful && its.lawful;
            let clash = if file.file_name().is_some() && file.file_name() == other.file_name() {
                "have the same name"
            } else if are_lawful && name.siren != its.siren {
                "are of two firms"
            } else if are_lawful && name.closing != its.closing {
                "are of two financial years"
            } else {
                continue;
            };
            let first = other.name();
            let second = file.name();
            return Err(GateError::Input(format!(
                "{first} and {second} {clash}; give the parts of one year, once each"
            )));
        }
        parts.push((file, name));
    }
    if parts.is_empty() {
        return Err(GateError::Input("no file was given".to_owned()));
    }
    if parts.iter().filter(|(_, name)| name.part.is_none()).count() <= 1 {
        parts.sort_by_key(|(_, name)| name.part);
    }
    Ok(parts)
}
