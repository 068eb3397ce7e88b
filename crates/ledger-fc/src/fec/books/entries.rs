//! Entries: each is whole, in one place, of one date, and balanced.

use std::{hash::BuildHasher, ops::Range};

use foldhash::fast::{FixedState, RandomState};
use gate_core::say;
use gate_values::Amount;
use hashbrown::HashTable;

use super::{
    excess,
    journals::JournalRef,
    names::{Names, same},
    numbering::{self, Number, Series},
    period, sequence,
};
use crate::fec::{
    cell::{Day, shown},
    faults::{Fault, Faults, Line},
    field::Field,
    posting::{Certainty, Posting},
    rules::Kind,
    unbalanced::Unbalanced,
};

/// All that is kept of an entry: 32 bytes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    pub(super) number: Number,
    pub(super) line: Line,
    pub(super) date: Option<Day>,
    /// The place in `Entries::balances`, from 1, of an entry that was ever left unbalanced.
    balance: u32,
    /// A digest of its first line's PieceRef.
    pub(super) voucher: u16,
    flags: u8,
}

// An entry's flags. One with both a 12 account and an account of class 6 or 7 closes the year.
const HAS_RESULT_ACCOUNT: u8 = 1;
const HAS_INCOME_ACCOUNT: u8 = 2;
const CLOSES_YEAR: u8 = HAS_RESULT_ACCOUNT | HAS_INCOME_ACCOUNT;
const HAS_UNREAD_LINE: u8 = 4;
const OPENS_YEAR: u8 = 8;
/// It goes on with another date or PieceRef after it has balanced, as two entries under one number
/// do.
const HOLDS_SEVERAL: u8 = 16;

#[derive(Default)]
pub(super) struct Entries {
    all: Vec<Entry>,
    /// By journal and prefix.
    series: Names<Series>,
    /// Ranks in `all`. A number above the series' highest is new, so an orderly file never builds
    /// this.
    index: HashTable<u32>,
    hasher: RandomState,
    balances: Vec<Amount>,
    current: Current,
    /// Each line at which an entry resumes after another, with its rank.
    resumptions: Vec<(Line, u32)>,
    /// Lines that could not be given to an entry for sure.
    lost: Vec<Line>,
    follows_lost_line: bool,
    is_past_opening: bool,
    /// These two spare a sound file several passes over its entries.
    earliest: Option<Day>,
    has_shared_number: bool,
    /// Whether a stretch of the year could not be read, and may hold any number.
    pub(super) is_partial: bool,
}

/// The entry of the last line.
#[derive(Default)]
struct Current {
    rank: Option<usize>,
    journal: u32,
    has_journal: bool,
    number: Vec<u8>,
    balance: Amount,
}

impl Entries {
    #[inline]
    pub(super) fn post(
        &mut self,
        posting: &Posting<'_>,
        journal: JournalRef,
        line: Line,
        entry_line: Line,
        faults: &mut Faults,
    ) {
        if posting.number.is_empty() {
            return self.note_unread(line);
        }
        // A line with no journal is taken to go with its neighbours of the same number.
        let same_journal = journal.id == self.current.journal
            || posting.journal.is_empty()
            || !self.current.has_journal;
        if !(same_journal && same(&self.current.number, posting.number)) {
            self.enter(posting, journal, entry_line, faults);
        }
        let Some(entry) = self.current.rank.and_then(|rank| self.all.get_mut(rank)) else {
            return;
        };

        // 0 is no number, so lines that share it need not balance to be told apart.
        if entry.date.is_some() && (self.current.balance.is_zero() || entry.number.value == 0) {
            let is_another = posting.date.is_some() && posting.date != entry.date
                || digest(posting.voucher) != entry.voucher;
            if is_another && (entry.balance == 0 || entry.number.value == 0) {
                entry.flags |= HOLDS_SEVERAL;
                self.has_shared_number = true;
            }
        }

        self.current.balance += &posting.debit;
        self.current.balance -= &posting.credit;
        let before = entry.flags;
        let is_result = posting.account.starts_with(b"12");
        let is_income = matches!(posting.account, [b'6' | b'7', ..]);
        let is_unread =
            posting.certainty < Certainty::Whole || std::mem::take(&mut self.follows_lost_line);
        // Multiplying avoids branches that could not be predicted.
        entry.flags |= (u8::from(is_result) * HAS_RESULT_ACCOUNT)
            | (u8::from(is_income) * HAS_INCOME_ACCOUNT)
            | (u8::from(is_unread) * HAS_UNREAD_LINE);
        if entry.date.is_none()
            && let Some(date) = posting.date
        {
            entry.date = Some(date);
            self.earliest = Some(self.earliest.map_or(date, |earliest| earliest.min(date)));
        }

        if let (Some(first), Some(here)) = (entry.date, posting.date)
            && first != here
        {
            faults.raise(Kind::EntryDateMismatch, |lang| {
                let name = entry_name(posting);
                let message = say!(
                    lang,
                    "entry {name} is dated {here} here, and {first} above",
                    "l'écriture {name} est datée ici du {here}, et plus haut du {first}"
                );
                entry_fault(posting, message).at(line, Field::EcritureDate)
            });
        }
        if entry.flags & CLOSES_YEAR == CLOSES_YEAR && before & CLOSES_YEAR != CLOSES_YEAR {
            faults.raise(Kind::ClosingEntry, |lang| {
                let name = entry_name(posting);
                let message = say!(
                    lang,
                    "entry {name} holds both a 12 account and a class 6 or 7 account",
                    "l'écriture {name} mouvemente à la fois un compte 12 et un compte de classe \
                     6 ou 7"
                );
                entry_fault(posting, message).at(entry.line, Field::EcritureNum)
            });
        }
        if journal.opens_year && is_income {
            faults.raise(Kind::OpeningIncomeAccount, |lang| {
                let account = shown(posting.account);
                let message = say!(
                    lang,
                    "an opening line uses account {account}",
                    "une ligne d'à-nouveau utilise le compte {account}"
                );
                entry_fault(posting, message)
                    .identified_by(posting.account)
                    .at(line, Field::CompteNum)
            });
        }
    }

    /// A line of unknown entry may belong to the one before it or to the one after.
    pub(super) fn note_unread(&mut self, line: Line) {
        if let Some(entry) = self.current.rank.and_then(|rank| self.all.get_mut(rank)) {
            entry.flags |= HAS_UNREAD_LINE;
        }
        self.follows_lost_line = true;
        self.lost.push(line);
    }

    /// Makes the posting's entry the current one: a new entry, or an earlier one that resumes.
    fn enter(
        &mut self,
        posting: &Posting<'_>,
        journal: JournalRef,
        line: Line,
        faults: &mut Faults,
    ) {
        self.leave();
        self.current.journal = journal.id;
        self.current.has_journal = !posting.journal.is_empty();
        self.current.number.clear();
        self.current.number.extend_from_slice(posting.number);

        let (prefix, value, digits) = numbering::split(posting.number);
        let series = self.series.get_or_add(journal.id, prefix);
        let number = Number {
            value,
            series: series.id,
            digits,
        };
        let highest = series.value.highest;
        series.value.highest = highest.max(Some(value));
        if Some(value) <= highest
            && let Some(rank) = self.find(number)
        {
            self.current.rank = Some(rank);
            self.resumptions.push((line, rank as u32));
            return faults.raise(Kind::EntrySplit, |lang| {
                let name = entry_name(posting);
                let message = say!(
                    lang,
                    "entry {name} resumes after another began",
                    "l'écriture {name} reprend après le début d'une autre"
                );
                entry_fault(posting, message).at(line, Field::EcritureNum)
            });
        }

        self.current.rank = Some(self.all.len());
        self.all.push(Entry {
            number,
            line,
            date: None,
            balance: 0,
            voucher: digest(posting.voucher),
            flags: if journal.opens_year { OPENS_YEAR } else { 0 },
        });
        if journal.opens_year && self.is_past_opening {
            faults.raise(Kind::OpeningNotFirst, |lang| {
                let name = entry_name(posting);
                let message = say!(
                    lang,
                    "opening entry {name} follows an ordinary one",
                    "l'écriture d'à-nouveau {name} suit une écriture ordinaire"
                );
                entry_fault(posting, message).at(line, Field::JournalCode)
            });
        }
        self.is_past_opening |= !journal.opens_year && self.current.has_journal;
    }

    /// Stores what the current entry is out of balance by, if anything.
    fn leave(&mut self) {
        if self.current.balance.is_zero() {
            return;
        }
        let balance = std::mem::take(&mut self.current.balance);
        let Some(entry) = self.current.rank.and_then(|rank| self.all.get_mut(rank)) else {
            return;
        };
        if let Some(earlier) = self.balances.get_mut(entry.balance_index()) {
            *earlier += &balance;
        } else {
            self.balances.push(balance);
            entry.balance = self.balances.len() as u32;
        }
    }

    /// An entry's rank. The index is first brought up to date.
    fn find(&mut self, number: Number) -> Option<usize> {
        let number_at = |rank: &u32| self.all.get(*rank as usize).map(|entry| entry.number);
        let hash = |rank: &u32| self.hasher.hash_one(number_at(rank));
        for rank in self.index.len() as u32..self.all.len() as u32 {
            self.index.insert_unique(hash(&rank), rank, hash);
        }
        self.index
            .find(self.hasher.hash_one(Some(number)), |rank| {
                number_at(rank) == Some(number)
            })
            .map(|rank| *rank as usize)
    }

    /// `journals` has the codes by id.
    pub(super) fn check_period(&self, closing: Day, journals: &[&[u8]], faults: &mut Faults) {
        if self.earliest <= closing.years_before(1) {
            let names = numbering::Naming::new(&self.series, journals);
            period::check(&self.all, closing, &names, faults);
        }
    }

    /// Returns how many entries there are, and the first unbalanced ones. `journals` has the codes
    /// by id.
    pub(super) fn close(
        mut self,
        journals: &[&[u8]],
        faults: &mut Faults,
    ) -> (usize, Vec<Unbalanced>) {
        self.leave();
        let names = numbering::Naming::new(&self.series, journals);
        let mut unbalanced = Vec::new();
        if !self.balances.is_empty() {
            let ranks = self.check_balances(&names, faults);
            unbalanced = self.locate(&ranks, &names);
        }

        if sequence::check(&self.all, self.has_shared_number, &names, faults) {
            numbering::check_order(&self.all, &names, faults);
            if !self.is_partial {
                numbering::check_gaps(&self.all, &self.balances, &names, &self.lost, faults);
            }
        }
        (self.all.len(), unbalanced)
    }

    /// Returns the ranks of the first entries that are unbalanced.
    fn check_balances(&self, names: &numbering::Naming<'_>, faults: &mut Faults) -> Vec<usize> {
        let mut ranks = Vec::new();
        for (rank, entry) in self.all.iter().enumerate() {
            let Some(balance) = entry.balance_in(&self.balances) else {
                continue;
            };
            if balance.is_zero() || entry.flags & HAS_UNREAD_LINE != 0 {
                continue;
            }
            if ranks.len() < Kind::EntryUnbalanced.repetition().most_listed() {
                ranks.push(rank);
            }
            faults.raise(Kind::EntryUnbalanced, |lang| {
                let name = names.entry(entry.number);
                let excess = excess(balance, lang);
                let mut message = say!(
                    lang,
                    "in entry {name}, {excess}",
                    "dans l'écriture {name}, {excess}"
                );
                if let Some(other) = self.other_half(rank) {
                    let other = names.entry(other.number);
                    message += &say!(
                        lang,
                        "; the rest of it is in another journal, as {other}",
                        " ; le reste est dans un autre journal, sous {other}"
                    );
                }
                entry
                    .fault(message, names)
                    .identified_by(balance.to_string())
            });
        }
        ranks
    }

    /// Where the entries of these ranks, which are in order, have their lines.
    fn locate(&self, ranks: &[usize], names: &numbering::Naming<'_>) -> Vec<Unbalanced> {
        let mut located = Vec::new();
        for entry in ranks.iter().filter_map(|rank| self.all.get(*rank)) {
            located.push(Unbalanced {
                name: names.entry(entry.number),
                stretches: vec![self.stretch_from(entry.line)],
            });
        }
        for (line, rank) in &self.resumptions {
            if let Ok(index) = ranks.binary_search(&(*rank as usize))
                && let Some(entry) = located.get_mut(index)
            {
                entry.stretches.push(self.stretch_from(*line));
            }
        }
        located
    }

    /// The lines up to the next at which an entry begins or resumes.
    fn stretch_from(&self, start: Line) -> Range<Line> {
        let next = self.all.partition_point(|entry| entry.line <= start);
        let begins = self.all.get(next).map_or(Line::MAX, |entry| entry.line);
        let next = self.resumptions.partition_point(|(line, _)| *line <= start);
        let resumes = self
            .resumptions
            .get(next)
            .map_or(Line::MAX, |(line, _)| *line);
        start..begins.min(resumes)
    }

    /// The neighbour of an unbalanced entry that has its number, and offsets it.
    fn other_half(&self, rank: usize) -> Option<&Entry> {
        let entry = self.all.get(rank)?;
        let missing = -entry.balance_in(&self.balances)?.clone();
        [rank.wrapping_sub(1), rank + 1]
            .into_iter()
            .filter_map(|rank| self.all.get(rank))
            .find(|other| {
                other.number.value == entry.number.value
                    && other.balance_in(&self.balances) == Some(&missing)
            })
    }
}

impl Entry {
    pub(super) fn opens_year(&self) -> bool {
        self.flags & OPENS_YEAR != 0
    }

    pub(super) fn holds_several(&self) -> bool {
        self.flags & HOLDS_SEVERAL != 0
    }

    /// What it is out of balance by, if it ever was.
    pub(super) fn balance_in<'a>(&self, balances: &'a [Amount]) -> Option<&'a Amount> {
        balances.get(self.balance_index())
    }

    /// Its index in `Entries::balances`, which is out of range if it has no balance there.
    fn balance_index(&self) -> usize {
        (self.balance as usize).wrapping_sub(1)
    }

    /// Numbers start again each year, so the date is part of an entry's identity.
    pub(super) fn fault(&self, message: String, names: &numbering::Naming<'_>) -> Fault {
        let date = self.date.map(|date| date.to_string()).unwrap_or_default();
        Fault::new(message)
            .at(self.line, Field::EcritureNum)
            .identified_by(names.entry(self.number))
            .identified_by(date)
    }
}

/// Enough to tell a text from its neighbours, and the same on every run.
#[inline]
fn digest(text: &[u8]) -> u16 {
    FixedState::default().hash_one(text) as u16
}

/// Its entry's journal and number, such as `HA 4`.
pub(in crate::fec) fn entry_name(posting: &Posting<'_>) -> String {
    format!("{} {}", shown(posting.journal), shown(posting.number))
        .trim_start()
        .to_owned()
}

fn entry_fault(posting: &Posting<'_>, message: String) -> Fault {
    let date = posting
        .date
        .map(|date| date.to_string())
        .unwrap_or_default();
    Fault::new(message)
        .identified_by(entry_name(posting))
        .identified_by(date)
}
