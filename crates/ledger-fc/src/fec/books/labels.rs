//! A journal, an account and a third party each have one label.

use foldhash::{HashSet, fast::RandomState};
use gate_core::{Text, say};

use super::names::{self, Bytes, same};
use crate::fec::{
    cell::shown,
    faults::{Fault, Faults, Line},
    field::Field,
    rules::Kind,
};

const KINDS: [Kind; 3] = [
    Kind::JournalLabelMismatch,
    Kind::AccountLabelMismatch,
    Kind::AuxLabelMismatch,
];

/// The second labels that were reported, as hashes, so that each is reported once.
#[derive(Default)]
pub(super) struct Labels {
    reported: HashSet<u64>,
    /// Those past the cap, for each of `KINDS`, which are only counted. Sorting them is far quicker
    /// than a large set.
    unlisted: [Vec<u64>; 3],
    hasher: RandomState,
}

/// What has a label.
#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    /// The label's own field.
    pub(super) field: Field,
    pub(super) id: u32,
    pub(super) code: &'a [u8],
}

impl Labels {
    /// Keeps an owner's first label in `first`, and reports any other.
    #[inline]
    pub(super) fn check(
        &mut self,
        owner: Owner<'_>,
        first: &mut Bytes,
        label: &[u8],
        line: Line,
        faults: &mut Faults,
    ) {
        if !same(first, label) && !label.is_empty() {
            self.differs(owner, first, label, line, faults);
        }
    }

    pub(super) fn close(self, faults: &mut Faults) {
        for (kind, mut unlisted) in KINDS.into_iter().zip(self.unlisted) {
            unlisted.sort_unstable();
            unlisted.dedup();
            faults.count(kind, unlisted.len() as u64);
        }
    }

    #[cold]
    fn differs(
        &mut self,
        owner: Owner<'_>,
        first: &mut Bytes,
        label: &[u8],
        line: Line,
        faults: &mut Faults,
    ) {
        if first.is_empty() {
            return first.extend_from_slice(label);
        }

        let (kind, noun) = match owner.field {
            Field::JournalLib => (
                Kind::JournalLabelMismatch,
                Text::new("journal", "le journal"),
            ),
            Field::CompteLib => (
                Kind::AccountLabelMismatch,
                Text::new("account", "le compte"),
            ),
            _ => (
                Kind::AuxLabelMismatch,
                Text::new("auxiliary account", "le compte auxiliaire"),
            ),
        };
        let hash = names::hash(&self.hasher, owner.id, label).wrapping_add(kind as u64);
        if self.reported.contains(&hash) {
            return;
        }
        if faults.is_full(kind)
            && let Some(rank) = KINDS.iter().position(|known| *known == kind)
            && let Some(unlisted) = self.unlisted.get_mut(rank)
        {
            return unlisted.push(hash);
        }

        self.reported.insert(hash);
        faults.raise(kind, |lang| {
            let noun = noun.get(lang);
            let [code, earlier, here] = [owner.code, first, label].map(shown);
            let message = say!(
                lang,
                "{noun} {code} is called `{here}` here, and `{earlier}` above",
                "{noun} {code} s'appelle ici « {here} », et plus haut « {earlier} »"
            );
            Fault::new(message)
                .at(line, owner.field)
                .identified_by(owner.code)
                .identified_by(label)
        });
    }
}
