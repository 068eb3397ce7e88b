//! A journal, an account and a third party each have one label.

use foldhash::{HashSet, fast::RandomState};

use super::names::{self, Bytes, same};
use crate::fec::{
    cell::shown,
    faults::{Fault, Faults, Line, say},
    field::Field,
    rules::Kind,
};

/// The second labels that were reported, as hashes, so that each is reported once.
#[derive(Default)]
pub(super) struct Labels {
    reported: HashSet<u64>,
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
    pub(super) fn check(&mut self, owner: Owner<'_>, first: &mut Bytes, label: &[u8], line: Line, faults: &mut Faults) {
        if !same(first, label) && !label.is_empty() {
            self.differs(owner, first, label, line, faults);
        }
    }

    fn differs(&mut self, owner: Owner<'_>, first: &mut Bytes, label: &[u8], line: Line, faults: &mut Faults) {
        if first.is_empty() {
            return first.extend_from_slice(label);
        }
        if !self.reported.insert(names::hash(&self.hasher, owner.id, label).wrapping_add(owner.field as u64)) {
            return;
        }
        let (kind, english, french) = match owner.field {
            Field::JournalLib => (Kind::JournalLabelMismatch, "journal", "le journal"),
            Field::CompteLib => (Kind::AccountLabelMismatch, "account", "le compte"),
            _ => (Kind::AuxLabelMismatch, "auxiliary account", "le compte auxiliaire"),
        };
        faults.raise(kind, |lang| {
            let [code, earlier, here] = [owner.code, first, label].map(shown);
            let message = say!(
                lang,
                "{english} {code} is called `{here}` here, and `{earlier}` above",
                "{french} {code} s'appelle ici « {here} », et plus haut « {earlier} »"
            );
            Fault::new(message).at(line, owner.field).about(owner.code).about(label)
        });
    }
}
