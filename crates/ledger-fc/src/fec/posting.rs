//! One line of the books, and the rules that need no other line. This runs on every core.

use gate_values::{Amount, DayOrder, DecimalMark};

use super::{
    FecConfig, Regime,
    cell::{self, Day},
    field::{
        FIELDS,
        Field::{self, *},
        Fields, PerField,
    },
    rules::Kind,
    tcd::{self, Rejections},
};

/// A line's cells, trimmed. A field that the file lacks is blank.
pub(super) type Cells<'a> = PerField<&'a [u8]>;

/// What the rules across lines need of one.
pub(super) struct Posting<'a> {
    pub(super) journal: &'a [u8],
    pub(super) journal_label: &'a [u8],
    pub(super) number: &'a [u8],
    pub(super) account: &'a [u8],
    pub(super) account_label: &'a [u8],
    pub(super) aux: &'a [u8],
    pub(super) aux_label: &'a [u8],
    pub(super) letter: &'a [u8],
    pub(super) voucher: &'a [u8],
    pub(super) label: &'a [u8],
    pub(super) date: Option<Day>,
    pub(super) validated: Option<Day>,
    pub(super) debit: Amount,
    pub(super) credit: Amount,
    pub(super) certainty: Certainty,
}

/// How far a line could be read, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    /// Its cells are out of place from the start.
    Nothing,
    /// Its entry is known, and not its amounts.
    Entry,
    /// Its amounts are a fair guess: good for totals, and not for calling an entry unbalanced.
    Guess,
    Whole,
}

/// What a file's lines are held to.
#[derive(Debug, Clone, Copy)]
pub(super) struct Requirements {
    pub(super) regime: Regime,
    pub(super) present: Fields,
    pub(super) opening: Option<Day>,
    pub(super) closing: Option<Day>,
    pub(super) day_order: DayOrder,
    /// Whether the file was saved in an English locale, where `9,000` is not nine.
    pub(super) commas_group: bool,
    required: Fields,
    required_by_tcd: Fields,
    provisional: bool,
}

impl Requirements {
    pub(super) fn new(
        config: &FecConfig,
        regime: Regime,
        present: Fields,
        closing: Option<Day>,
    ) -> Self {
        Self {
            regime,
            present,
            opening: config.opening.and_then(Day::of),
            closing,
            day_order: DayOrder::DayFirst,
            commas_group: false,
            required: regime.required() & present,
            required_by_tcd: tcd::required(regime, closing) & present,
            provisional: config.provisional,
        }
    }
}

/// A fault of one line, not yet worded.
#[derive(Debug, Clone, Copy)]
pub(super) struct LineFault {
    pub(super) kind: Kind,
    pub(super) field: Option<Field>,
}

/// Reads lines, and collects their faults.
pub(super) struct LineChecker<'a> {
    requirements: Requirements,
    pub(super) faults: Vec<LineFault>,
    pub(super) tcd: Rejections,
    /// The last unlawful date, its value, and whether TCD accepts it. A misspelt date mostly comes
    /// many times in a row.
    last_date: (&'a [u8], Option<Day>, bool),
    /// For each field, the last date that was faultless, which the next line mostly repeats.
    sound_dates: PerField<Option<([u8; 8], Day)>>,
}

impl<'a> LineChecker<'a> {
    pub(super) fn new(requirements: Requirements) -> Self {
        Self {
            requirements,
            faults: Vec::new(),
            tcd: Rejections::default(),
            last_date: (&[], None, false),
            sound_dates: PerField([None; FIELDS]),
        }
    }

    #[inline(always)]
    pub(super) fn check(&mut self, cells: &Cells<'a>) -> Posting<'a> {
        let mut blank = Fields::default();
        for field in Field::ALL {
            blank.add_if(field, cells[field].is_empty());
        }
        blank.add_if(DateLet, cells[DateLet] == b"00000000");

        self.blanks(blank);
        let (date, validated) = self.dates(cells, blank);
        let (debit, credit, certainty) = self.amounts(cells);
        self.currency(cells);

        let account = cells[CompteNum];
        let has_class = account
            .first_chunk::<3>()
            .is_some_and(|start| start.iter().all(u8::is_ascii_digit));
        self.flag_if(
            !has_class && !account.is_empty(),
            Kind::AccountPrefix,
            CompteNum,
        );

        let journal = if self.requirements.present.has(JournalCode) {
            JournalCode
        } else {
            JournalLib
        };
        Posting {
            journal: cells[journal],
            journal_label: cells[JournalLib],
            number: cells[EcritureNum],
            account,
            account_label: cells[CompteLib],
            aux: cells[CompAuxNum],
            aux_label: cells[CompAuxLib],
            letter: cells[EcritureLet],
            voucher: cells[PieceRef],
            label: cells[EcritureLib],
            date,
            validated,
            debit,
            credit,
            certainty,
        }
    }

    #[inline]
    pub(super) fn flag(&mut self, kind: Kind, field: impl Into<Option<Field>>) {
        self.faults.push(LineFault {
            kind,
            field: field.into(),
        });
    }

    #[inline]
    pub(super) fn flag_if(&mut self, condition: bool, kind: Kind, field: impl Into<Option<Field>>) {
        if condition {
            self.flag(kind, field);
        }
    }

    #[inline(always)]
    fn blanks(&mut self, blank: Fields) {
        let Requirements {
            required,
            required_by_tcd,
            present,
            provisional,
            ..
        } = self.requirements;
        for field in (blank & (required | required_by_tcd)).iter() {
            let kind = if required.has(field) {
                Kind::FieldEmpty
            } else {
                Kind::TcdOnlyRejection
            };
            self.tcd.reject_if(kind, required_by_tcd.has(field));
            if provisional && field == ValidDate {
                self.flag(Kind::Provisional, field);
            } else {
                self.flag(kind, field);
            }
        }

        for (kind, left, right) in [
            (Kind::AuxPair, CompAuxNum, CompAuxLib),
            (Kind::LettragePair, EcritureLet, DateLet),
        ] {
            let is_half_filled =
                blank.has(left) != blank.has(right) && present.has(left) && present.has(right);
            self.flag_if(
                is_half_filled,
                kind,
                if blank.has(left) { left } else { right },
            );
        }
    }

    #[inline(always)]
    fn dates(&mut self, cells: &Cells<'a>, blank: Fields) -> (Option<Day>, Option<Day>) {
        // The other three are read for their faults alone.
        let date = self.date(EcritureDate, cells, blank);
        self.date(PieceDate, cells, blank);
        self.date(DateLet, cells, blank);
        let validated = self.date(ValidDate, cells, blank);
        self.date(DateRglt, cells, blank);

        if let Some(date) = date {
            let outside = self
                .requirements
                .closing
                .is_some_and(|closing| date > closing)
                || Some(date) < self.requirements.opening;
            self.flag_if(outside, Kind::DateOutsideYear, EcritureDate);
            self.flag_if(
                validated.is_some_and(|validated| validated < date),
                Kind::ValiddateBeforeEntry,
                ValidDate,
            );
        }
        (date, validated)
    }

    #[inline(always)]
    fn date(&mut self, field: Field, cells: &Cells<'a>, blank: Fields) -> Option<Day> {
        match self.sound_dates[field] {
            _ if blank.has(field) => None,
            Some((text, day)) if cells[field] == text => Some(day),
            _ => self.new_date(field, cells[field]),
        }
    }

    fn new_date(&mut self, field: Field, cell: &'a [u8]) -> Option<Day> {
        let lawful = Day::lawful(cell);
        let day = lawful.or_else(|| self.unlawful_date(field, cell))?;
        if day.is_plausible() {
            self.sound_dates[field] = cell.try_into().ok().zip(lawful);
        } else {
            self.flag(Kind::DateYearRange, field);
        }
        Some(day)
    }

    #[cold]
    fn unlawful_date(&mut self, field: Field, cell: &'a [u8]) -> Option<Day> {
        if self.last_date.0 != cell {
            self.last_date = (
                cell,
                Day::lenient(cell, self.requirements.day_order),
                tcd::accepts_date(cell, false),
            );
        }
        let (_, day, accepted) = self.last_date;
        let kind = if cell.len() == 8 && cell.iter().all(u8::is_ascii_digit) {
            Kind::DateInvalid
        } else {
            Kind::DateFormat
        };
        self.tcd.reject_if(
            kind,
            !accepted || field == EcritureDate && day.is_none() && !tcd::accepts_date(cell, true),
        );
        self.flag(kind, field);
        day
    }

    #[inline(always)]
    fn amounts(&mut self, cells: &Cells<'a>) -> (Amount, Amount, Certainty) {
        let present = self.requirements.present;
        let by_sens = present.has(Sens) || present.has(Montant);
        let sides = if by_sens {
            [Montant, Sens]
        } else {
            [Debit, Credit]
        };
        let mut certainty = if sides.into_iter().all(|side| present.has(side)) {
            Certainty::Whole
        } else {
            Certainty::Entry
        };
        let (debit, credit) = if by_sens {
            let amount = self.posted(Montant, cells[Montant], &mut certainty);
            match cells[Sens] {
                b"D" | b"d" | b"+1" => (amount, Amount::ZERO),
                b"C" | b"c" | b"-1" => (Amount::ZERO, amount),
                other => {
                    self.tcd.reject_if(Kind::SensValue, !other.is_empty());
                    self.flag_if(!other.is_empty(), Kind::SensValue, Sens);
                    return (Amount::ZERO, Amount::ZERO, Certainty::Entry);
                }
            }
        } else {
            (
                self.posted(Debit, cells[Debit], &mut certainty),
                self.posted(Credit, cells[Credit], &mut certainty),
            )
        };

        if debit.is_zero() == credit.is_zero() && certainty == Certainty::Whole {
            let kind = if debit.is_zero() {
                Kind::LineZeroAmount
            } else {
                Kind::LineDebitAndCredit
            };
            self.flag(kind, sides[0]);
        }
        (debit, credit, certainty)
    }

    #[inline(always)]
    fn posted(&mut self, field: Field, cell: &[u8], certainty: &mut Certainty) -> Amount {
        match cell::cents(cell) {
            Some(cents) => Amount::from_cents(cents),
            None if cell.is_empty() => Amount::ZERO,
            None => self.unusual_posted(field, cell, certainty),
        }
    }

    fn unusual_posted(&mut self, field: Field, cell: &[u8], certainty: &mut Certainty) -> Amount {
        let amount = self.amount(field, cell, certainty);
        self.flag_if(amount.is_negative(), Kind::AmountNegative, field);
        self.flag_if(!amount.is_whole_cents(), Kind::AmountPrecision, field);
        amount
    }

    #[inline]
    fn amount(&mut self, field: Field, cell: &[u8], certainty: &mut Certainty) -> Amount {
        if cell.is_empty() || cell == b"0,00" {
            return Amount::ZERO;
        }
        if self.requirements.commas_group && matches!(cell, [.., b',', _, _, _]) {
            self.tcd.reject(Kind::AmountThousandsSeparator);
            self.flag(Kind::AmountThousandsSeparator, field);
            *certainty = (*certainty).min(Certainty::Guess);
            return Amount::read(&cell::text(cell), Some(DecimalMark::Point)).unwrap_or_default();
        }
        Amount::plain(cell, DecimalMark::Comma)
            .unwrap_or_else(|| self.unlawful_amount(field, cell, certainty))
    }

    #[cold]
    fn unlawful_amount(&mut self, field: Field, cell: &[u8], certainty: &mut Certainty) -> Amount {
        let (kind, amount) = cell::unlawful_amount(cell);
        self.tcd.reject_if(
            kind,
            kind != Kind::AmountFormat || self.tcd.has(kind) || !tcd::accepts_amount(cell),
        );
        self.flag(kind, field);
        if kind != Kind::AmountDecimalPoint {
            *certainty = (*certainty).min(if amount.is_some() {
                Certainty::Guess
            } else {
                Certainty::Entry
            });
        }
        amount.unwrap_or_default()
    }

    #[inline]
    fn currency(&mut self, cells: &Cells<'a>) {
        let written = cells[Montantdevise];
        let currency = cells[Idevise];
        if written.is_empty() && currency.is_empty() {
            return;
        }
        let amount = self.amount(Montantdevise, written, &mut Certainty::Whole);
        if currency.is_empty() {
            self.flag_if(
                !amount.is_zero() && self.requirements.present.has(Idevise),
                Kind::CurrencyPair,
                Idevise,
            );
        } else if written.is_empty() && !currency.eq_ignore_ascii_case(b"EUR") {
            self.flag_if(
                self.requirements.present.has(Montantdevise),
                Kind::CurrencyPair,
                Montantdevise,
            );
        }
    }
}
