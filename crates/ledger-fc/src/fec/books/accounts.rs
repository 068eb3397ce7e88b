//! Accounts and third parties: their labels, and the trial balance.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::{
    Row, Totals,
    labels::{Labels, Owner},
    lettrage::Lettrage,
    names::{Bytes, Named, Names},
};
use crate::fec::{
    cell::shown,
    faults::{Faults, Line},
    field::Field,
    posting::Posting,
};

#[derive(Default)]
pub(super) struct Accounts {
    accounts: Names<(Bytes, Totals)>,
    /// Labels, by account and CompAuxNum.
    parties: Names<Bytes>,
    /// A party's id, by the hash of its account, code and first label. Parties come in any order,
    /// and this table stays in the processor's cache where `parties` would not.
    party_ids: HashTable<(u64, u32)>,
    hasher: RandomState,
    lettrage: Lettrage,
}

impl Accounts {
    #[inline]
    pub(super) fn post(
        &mut self,
        posting: &Posting<'_>,
        line: Line,
        labels: &mut Labels,
        faults: &mut Faults,
    ) {
        let account = self.accounts.get_or_add(0, posting.account);
        let (label, totals) = &mut account.value;
        totals.add(posting);
        if posting.account.is_empty() {
            return self.lettrage.note_unread(posting.letter);
        }
        let owner = Owner {
            field: Field::CompteLib,
            id: account.id,
            code: posting.account,
        };
        labels.check(owner, label, posting.account_label, line, faults);

        if posting.aux.is_empty() && posting.letter.is_empty() {
            return;
        }
        let account = account.id;
        let party = self.party(account, posting, line, labels, faults);
        if !posting.letter.is_empty() {
            self.lettrage.post(party, posting, line);
        }
    }

    /// The id of the posting's party, whose label is checked.
    #[inline]
    fn party(
        &mut self,
        account: u32,
        posting: &Posting<'_>,
        line: Line,
        labels: &mut Labels,
        faults: &mut Faults,
    ) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write_u32(account);
        hasher.write_usize(posting.aux.len());
        hasher.write(posting.aux);
        hasher.write(posting.aux_label);
        let hash = hasher.finish();
        if let Some((_, id)) = self.party_ids.find(hash, |(known, _)| *known == hash) {
            return *id;
        }

        let party = self.parties.get_or_add(account, posting.aux);
        if !posting.aux.is_empty() {
            let owner = Owner {
                field: Field::CompAuxLib,
                id: party.id,
                code: posting.aux,
            };
            labels.check(owner, &mut party.value, posting.aux_label, line, faults);
        }
        if party.value.as_slice() == posting.aux_label {
            self.party_ids
                .insert_unique(hash, (hash, party.id), |(known, _)| *known);
        }
        party.id
    }

    pub(super) fn check_lettrage(&self, faults: &mut Faults) {
        let accounts = self.accounts.by_id();
        let parties = self.parties.by_id();
        let codes = |party: u32| {
            let party = parties.get(party as usize)?;
            Some([
                accounts.get(party.parent as usize)?.name.as_slice(),
                &party.name,
            ])
        };
        self.lettrage
            .check(|party| codes(party).unwrap_or_default(), faults);
    }

    pub(super) fn close(&self) -> Vec<Row> {
        let mut accounts = self.accounts.by_id();
        accounts.sort_by_key(|account| &account.name);
        let row = |account: &Named<(Bytes, Totals)>| {
            let (label, totals) = &account.value;
            ([shown(&account.name), shown(label)], totals.clone())
        };
        accounts.into_iter().map(row).collect()
    }
}
