//! Lines matched under one code must net to zero.

use foldhash::{HashMap, HashSet};
use gate_core::say;
use gate_values::Amount;
use hashbrown::hash_table::Entry;

use super::{
    excess,
    names::{Bytes, Named, Names},
};
use crate::fec::{
    cell::shown,
    faults::{Fault, Faults, Line},
    field::Field,
    posting::Posting,
    rules::Kind,
};

#[derive(Default)]
pub(super) struct Lettrage {
    /// The balance of each group that is not at zero, with its first line as id. Settled groups
    /// leave, which keeps the table in cache.
    open: Names<Amount>,
    /// The hash and first line of each group that settled, in case its code is used again.
    settled: Vec<(u64, Line)>,
    /// Codes seen on a line with no account, whose groups cannot be judged.
    lost: HashSet<Bytes>,
}

impl Lettrage {
    #[inline]
    pub(super) fn post(&mut self, party: u32, posting: &Posting<'_>, line: Line) {
        let hash = self.open.hash(party, posting.letter);
        let net = posting.debit.clone() - &posting.credit;
        match self.open.entry(hash, party, posting.letter) {
            Entry::Vacant(place) => {
                place.insert(Named {
                    id: line,
                    parent: party,
                    name: Bytes::from_slice(posting.letter),
                    value: net,
                });
            }
            Entry::Occupied(mut group) => {
                group.get_mut().value += &net;
                if group.get().value.is_zero() {
                    let (settled, _) = group.remove();
                    self.settled.push((hash, settled.id));
                }
            }
        }
    }

    pub(super) fn note_unread(&mut self, letter: &[u8]) {
        if !letter.is_empty() {
            self.lost.insert(Bytes::from_slice(letter));
        }
    }

    /// `codes` gives a party's CompteNum and CompAuxNum.
    pub(super) fn check<'a>(&self, codes: impl Fn(u32) -> [&'a [u8]; 2], faults: &mut Faults) {
        let mut open = self.open.by_id();
        open.retain(|group| !group.value.is_zero() && !self.lost.contains(&group.name));
        if open.is_empty() {
            return;
        }

        // Reversed, so that a code's earliest line is the one kept.
        let first_lines: HashMap<u64, Line> = self.settled.iter().rev().copied().collect();
        for group in open {
            faults.raise(Kind::LettrageUnbalanced, |lang| {
                let line = first_lines
                    .get(&self.open.hash(group.parent, &group.name))
                    .copied()
                    .unwrap_or(group.id);
                let [account, aux] = codes(group.parent);
                let letter = shown(&group.name);
                let excess = excess(&group.value, lang);
                let owner = if aux.is_empty() {
                    shown(account)
                } else {
                    format!("{} / {}", shown(account), shown(aux))
                };
                let message = say!(
                    lang,
                    "under code {letter} of account {owner}, {excess}",
                    "sous la lettre {letter} du compte {owner}, {excess}"
                );
                Fault::new(message)
                    .at(line, Field::EcritureLet)
                    .identified_by(account)
                    .identified_by(aux)
                    .identified_by(&group.name)
                    .identified_by(group.value.to_string())
            });
        }
    }
}
