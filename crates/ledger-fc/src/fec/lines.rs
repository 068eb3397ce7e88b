//! A FEC as a stream of lines, for a gate that compares it with something else.

use std::{
    borrow::Cow,
    sync::{Mutex, PoisonError},
};

use gate_core::{Artifact, Context, GateError, Location};
use gate_values::{Amount, Date};

use super::{
    FecConfig, books,
    cell::{self, Day},
    check,
    faults::{self, Faults},
    name,
    posting::{Certainty, Posting},
};

/// One line of accounts.
pub(crate) struct Line<'a> {
    /// Its place in the whole year, for [`File::locate`].
    pub(crate) place: faults::Line,
    pub(crate) journal: Cow<'a, str>,
    pub(crate) number: Cow<'a, str>,
    pub(crate) date: Date,
    pub(crate) account: Cow<'a, str>,
    pub(crate) account_label: Cow<'a, str>,
    pub(crate) aux: Cow<'a, str>,
    pub(crate) aux_label: Cow<'a, str>,
    pub(crate) voucher: Cow<'a, str>,
    pub(crate) label: Cow<'a, str>,
    /// A debit is positive.
    pub(crate) amount: Amount,
    journal_label: &'a [u8],
}

/// What a FEC says of itself.
pub(crate) struct File {
    pub(crate) siren: Option<String>,
    pub(crate) closing: Option<Date>,
    faults: Faults,
}

impl<'a> Line<'a> {
    fn of(posting: &Posting<'a>, place: faults::Line) -> Option<Self> {
        if posting.certainty < Certainty::Guess || posting.account.is_empty() {
            return None;
        }
        Some(Self {
            place,
            journal: cell::text(posting.journal),
            number: cell::text(posting.number),
            date: posting.date?.date()?,
            account: cell::text(posting.account),
            account_label: cell::text(posting.account_label),
            aux: cell::text(posting.aux),
            aux_label: cell::text(posting.aux_label),
            voucher: cell::text(posting.voucher),
            label: cell::text(posting.label),
            amount: posting.debit.clone() - &posting.credit,
            journal_label: posting.journal_label,
        })
    }

    pub(crate) fn opens_year(&self) -> bool {
        books::opens_year(self.journal.as_bytes(), self.journal_label)
    }
}

impl File {
    pub(crate) fn locate(&self, place: faults::Line) -> Location {
        self.faults.locate(Some(place))
    }
}

/// Hands each line to `visit`, in file order. Faults of form are the `fec` gate's business, but a
/// line without a readable date, account and amount is an error.
pub(crate) fn read(
    files: Vec<Artifact>,
    cx: &Context,
    visit: impl FnMut(&Line<'_>) + Send,
) -> Result<File, GateError> {
    let parts = name::order(files)?;
    let state = Mutex::new((visit, None));
    let listener = |posting: &Posting<'_>, place| {
        let (visit, first_unread) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
        match Line::of(posting, place) {
            Some(line) => visit(&line),
            None => *first_unread = first_unread.or(Some(place)),
        }
    };
    let (year, _) = check::read(&parts, &FecConfig::default(), Some(&listener), cx)?;

    let (_, first_unread) = state.into_inner().unwrap_or_else(PoisonError::into_inner);
    let why = if first_unread.is_some() {
        "the line's date, account or amount cannot be read"
    } else if year.books.has_unread_stretch() {
        "the FEC cannot be read to its end"
    } else if year.books.data_lines() == 0 {
        "the FEC holds no line of accounts"
    } else {
        return Ok(File {
            siren: parts.into_iter().find_map(|(_, name)| name.siren),
            closing: year.closing.and_then(Day::date),
            faults: year.faults,
        });
    };
    let place = year.faults.locate(first_unread);
    Err(GateError::Input(format!(
        "{place}: {why}; `gate check fec` says why"
    )))
}
