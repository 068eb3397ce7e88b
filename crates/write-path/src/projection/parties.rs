//! The third parties, and which of them are one firm under two records.

use std::{borrow::Cow, collections::HashMap};

use gate_values::{WordList, fold};

use crate::{cell::Cells, manifest::Step, profile::Profile};

static LEGAL_FORMS: WordList = WordList::new(include_str!("../../data/legal-forms.txt"));

#[derive(Debug)]
pub(crate) struct Party<'a, 'p> {
    pub id: String,
    pub cells: Cow<'a, Cells<'p>>,
    /// The step that creates it, or that changes its name or registration.
    pub step: Option<&'a Step<'p>>,
}

#[derive(Debug, Default)]
pub(crate) struct Parties<'a, 'p> {
    /// Those that no step names come first.
    pub all: Vec<Party<'a, 'p>>,
    /// By id, and by a lookup in lower case. A lookup that fits several finds none.
    index: HashMap<String, Option<usize>>,
    /// For each party, an earlier one that is the same firm, or itself.
    originals: Vec<usize>,
}

/// What tells a firm from another. A value that the books lack is empty.
#[derive(Debug, PartialEq)]
pub(super) struct Identity {
    siren: String,
    vat_number: String,
    name: String,
}

impl<'a, 'p> Parties<'a, 'p> {
    pub(super) fn new(mut all: Vec<Party<'a, 'p>>, profile: &Profile) -> Self {
        all.sort_by_key(|party| party.step.map(|step| step.index));

        let mut index = HashMap::new();
        for (at, party) in all.iter().enumerate() {
            index.insert(party.id.clone(), Some(at));
            for (prefix, fields) in &profile.lookups {
                for field in fields {
                    let lookup = format!("{prefix}{}", party.cells.text(field)).to_lowercase();
                    let found = index.entry(lookup).or_insert(Some(at));
                    if *found != Some(at) {
                        *found = None;
                    }
                }
            }
        }

        let mut parties = Self {
            originals: (0..all.len()).collect(),
            all,
            index,
        };
        parties.join_duplicates();
        parties
    }

    fn join_duplicates(&mut self) {
        let identities = Vec::from_iter(self.all.iter().map(|party| Identity::of(&party.cells)));
        let mut firsts = HashMap::new();
        for (at, identity) in identities.iter().enumerate() {
            let values = [&identity.siren, &identity.vat_number, &identity.name];
            for (kind, value) in values.into_iter().enumerate() {
                if value.is_empty() {
                    continue;
                }
                let first = *firsts.entry((kind, value)).or_insert(at);
                let is_same = |other: &Identity| !other.is_registered_apart(identity);
                if identities.get(first).is_some_and(is_same) {
                    self.join(first, at);
                }
            }
        }
    }

    fn join(&mut self, one: usize, other: usize) {
        let one = self.original(one);
        let other = self.original(other);
        if let Some(original) = self.originals.get_mut(one.max(other)) {
            *original = one.min(other);
        }
    }

    fn original(&self, mut at: usize) -> usize {
        while let Some(&earlier) = self.originals.get(at)
            && earlier != at
        {
            at = earlier;
        }
        at
    }

    fn position(&self, name: &str) -> Option<usize> {
        let by_lookup = || self.index.get(&name.to_lowercase());
        *self.index.get(name).or_else(by_lookup)?
    }

    /// By its id or a lookup.
    pub(super) fn get(&self, name: &str) -> Option<&Party<'a, 'p>> {
        self.all.get(self.position(name)?)
    }

    /// The first record of the same firm, which may be its own.
    pub fn first_record(&self, id: &str) -> Option<&Party<'a, 'p>> {
        self.all.get(self.original(self.position(id)?))
    }
}

impl Identity {
    pub(super) fn of(cells: &Cells<'_>) -> Self {
        let vat_number = compact(cells.text("vat_number"));
        let siren = compact(cells.text("siren"));
        let siret = compact(cells.text("siret"));
        // A SIRET begins with the SIREN, and a French VAT number ends with it.
        let in_vat_number = vat_number.strip_prefix("fr").and_then(|rest| rest.get(2..));
        let sirens = [Some(siren.as_str()), siret.get(..9), in_vat_number];
        let siren = sirens.into_iter().flatten().find(|siren| siren.len() == 9);

        let bare_name = fold::text(&without_legal_form(cells.text("name")));
        let mut words = Vec::from_iter(bare_name.split(|c: char| !c.is_alphanumeric()));
        words.retain(|word| !matches!(*word, "et" | "and"));
        words.sort_unstable();

        // People type `N/A` or `-` for a party that has no number.
        let is_number = vat_number.len() > 7 && vat_number.contains(|c: char| c.is_ascii_digit());
        Self {
            siren: siren.unwrap_or_default().to_owned(),
            name: words.concat(),
            vat_number: if is_number { vat_number } else { String::new() },
        }
    }

    fn is_registered_apart(&self, other: &Self) -> bool {
        let differ = |a: &str, b: &str| !a.is_empty() && !b.is_empty() && a != b;
        if !self.siren.is_empty() && !other.siren.is_empty() {
            return self.siren != other.siren;
        }
        differ(&self.vat_number, &other.vat_number)
    }
}

/// `Ets Oriel S.A.R.L.` gives `Oriel`.
pub(crate) fn without_legal_form(name: &str) -> String {
    let mut words = Vec::from_iter(name.split_whitespace());
    words.retain(|word| !LEGAL_FORMS.contains(&compact(word)));
    if words.is_empty() {
        return name.to_owned();
    }
    words.join(" ").trim_end_matches(',').to_owned()
}

/// Only the letters and digits, in lower case and without accents.
pub(crate) fn compact(text: &str) -> String {
    let mut text = fold::text(text);
    text.retain(char::is_alphanumeric);
    text
}
