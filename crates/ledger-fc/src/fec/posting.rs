//! One line of the books, and the rules that need no other line. This runs on every core.

use gate_values::{Amount, DayOrder, DecimalMark};

use super::{
    FecConfig, Regime,
    cell::{self, Day},
    field::{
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
    pub(super) date: Option<Day>,
    pub(super) validated: Option<Day>,
    pub(super) debit: Amount,
    pub(super) credit: Amount,
    pub(super) trust: Trust,
}

/// How far a line could be read, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trust {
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
pub(super) struct Terms {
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

impl Terms {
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
pub(super) struct Mark {
    pub(super) kind: Kind,
    pub(super) field: Option<Field>,
}

/// Reads lines, and collects their faults.
pub(super) struct Inspector<'a> {
    terms: Terms,
    pub(super) marks: Vec<Mark>,
    pub(super) tcd: Rejections,
    /// The last unlawful date, its value, and whether TCD accepts it. A misspelt date mostly comes many times in a row.
    last_date: (&'a [u8], Option<Day>, bool),
}

impl<'a> Inspector<'a> {
    pub(super) fn new(terms: Terms) -> Self {
        Self {
            terms,
            marks: Vec::new(),
            tcd: Rejections::default(),
            last_date: (&[], None, false),
        }
    }

    #[inline]
    pub(super) fn inspect(&mut self, cells: &Cells<'a>) -> Posting<'a> {
        let mut blank = Fields::default();
        Field::ALL
            .into_iter()
            .for_each(|field| blank.add_if(field, cells[field].is_empty()));
        blank.add_if(DateLet, cells[DateLet] == b"00000000");
        self.blanks(blank);
        let (date, validated) = self.dates(cells, blank);
        let (debit, credit, trust) = self.amounts(cells);
        self.currency(cells);
        let account = cells[CompteNum];
        let has_class = account
            .first_chunk::<3>()
            .is_some_and(|start| start.iter().all(u8::is_ascii_digit));
        self.mark_if(
            !has_class && !account.is_empty(),
            Kind::AccountPrefix,
            CompteNum,
        );
        Posting {
            journal: cells[if self.terms.present.has(JournalCode) {
                JournalCode
            } else {
                JournalLib
            }],
            journal_label: cells[JournalLib],
            number: cells[EcritureNum],
            account,
            account_label: cells[CompteLib],
            aux: cells[CompAuxNum],
            aux_label: cells[CompAuxLib],
            letter: cells[EcritureLet],
            date,
            validated,
            debit,
            credit,
            trust,
        }
    }

    #[inline]
    pub(super) fn mark_if(&mut self, condition: bool, kind: Kind, field: impl Into<Option<Field>>) {
        if condition {
            self.marks.push(Mark {
                kind,
                field: field.into(),
            });
        }
    }

    #[inline]
    fn blanks(&mut self, blank: Fields) {
        let Terms {
            required,
            required_by_tcd,
            present,
            provisional,
            ..
        } = self.terms;
        for field in (blank & (required | required_by_tcd)).iter() {
            let kind = if required.has(field) {
                Kind::FieldEmpty
            } else {
                Kind::TcdOnlyRejection
            };
            self.tcd.reject_if(kind, required_by_tcd.has(field));
            self.mark_if(
                true,
                if provisional && field == ValidDate {
                    Kind::Provisional
                } else {
                    kind
                },
                field,
            );
        }
        for (kind, left, right) in [
            (Kind::AuxPair, CompAuxNum, CompAuxLib),
            (Kind::LettragePair, EcritureLet, DateLet),
        ] {
            let is_lopsided =
                blank.has(left) != blank.has(right) && present.has(left) && present.has(right);
            self.mark_if(
                is_lopsided,
                kind,
                if blank.has(left) { left } else { right },
            );
        }
    }

    #[inline]
    fn dates(&mut self, cells: &Cells<'a>, blank: Fields) -> (Option<Day>, Option<Day>) {
        let mut read = |field| {
            if blank.has(field) {
                None
            } else {
                self.date(field, cells[field])
            }
        };
        let [date, _, _, validated, _] = [
            read(EcritureDate),
            read(PieceDate),
            read(DateLet),
            read(ValidDate),
            read(DateRglt),
        ];
        if let Some(date) = date {
            let outside = self.terms.closing.is_some_and(|closing| date > closing)
                || Some(date) < self.terms.opening;
            self.mark_if(outside, Kind::DateOutsideYear, EcritureDate);
            self.mark_if(
                validated.is_some_and(|validated| validated < date),
                Kind::ValiddateBeforeEntry,
                ValidDate,
            );
        }
        (date, validated)
    }

    #[inline]
    fn date(&mut self, field: Field, cell: &'a [u8]) -> Option<Day> {
        let day = Day::lawful(cell).or_else(|| self.unlawful_date(field, cell))?;
        self.mark_if(!day.is_plausible(), Kind::DateYearRange, field);
        Some(day)
    }

    #[cold]
    fn unlawful_date(&mut self, field: Field, cell: &'a [u8]) -> Option<Day> {
        if self.last_date.0 != cell {
            self.last_date = (
                cell,
                Day::lenient(cell, self.terms.day_order),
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
        self.mark_if(true, kind, field);
        day
    }

    #[inline]
    fn amounts(&mut self, cells: &Cells<'a>) -> (Amount, Amount, Trust) {
        let present = self.terms.present;
        let by_sens = present.has(Sens) || present.has(Montant);
        let sides = if by_sens {
            [Montant, Sens]
        } else {
            [Debit, Credit]
        };
        let mut trust = if sides.into_iter().all(|side| present.has(side)) {
            Trust::Whole
        } else {
            Trust::Entry
        };
        let (debit, credit) = if by_sens {
            let amount = self.posted(Montant, cells[Montant], &mut trust);
            match cells[Sens] {
                b"D" | b"d" | b"+1" => (amount, Amount::ZERO),
                b"C" | b"c" | b"-1" => (Amount::ZERO, amount),
                other => {
                    self.tcd.reject_if(Kind::SensValue, !other.is_empty());
                    self.mark_if(!other.is_empty(), Kind::SensValue, Sens);
                    return (Amount::ZERO, Amount::ZERO, Trust::Entry);
                }
            }
        } else {
            (
                self.posted(Debit, cells[Debit], &mut trust),
                self.posted(Credit, cells[Credit], &mut trust),
            )
        };
        if debit.is_zero() == credit.is_zero() && trust == Trust::Whole {
            self.mark_if(
                true,
                if debit.is_zero() {
                    Kind::LineZeroAmount
                } else {
                    Kind::LineDebitAndCredit
                },
                sides[0],
            );
        }
        (debit, credit, trust)
    }

    #[inline]
    fn posted(&mut self, field: Field, cell: &[u8], trust: &mut Trust) -> Amount {
        let amount = self.amount(field, cell, trust);
        self.mark_if(amount.is_negative(), Kind::AmountNegative, field);
        self.mark_if(!amount.is_whole_cents(), Kind::AmountPrecision, field);
        amount
    }

    #[inline]
    fn amount(&mut self, field: Field, cell: &[u8], trust: &mut Trust) -> Amount {
        if cell.is_empty() || cell == b"0,00" {
            return Amount::ZERO;
        }
        if self.terms.commas_group && matches!(cell, [.., b',', _, _, _]) {
            self.tcd.reject(Kind::AmountThousandsSeparator);
            self.mark_if(true, Kind::AmountThousandsSeparator, field);
            *trust = (*trust).min(Trust::Guess);
            return Amount::read(&cell::text(cell), Some(DecimalMark::Point)).unwrap_or_default();
        }
        Amount::plain(cell, DecimalMark::Comma)
            .unwrap_or_else(|| self.unlawful_amount(field, cell, trust))
    }

    #[cold]
    fn unlawful_amount(&mut self, field: Field, cell: &[u8], trust: &mut Trust) -> Amount {
        let (kind, amount) = cell::unlawful_amount(cell);
        self.tcd.reject_if(
            kind,
            kind != Kind::AmountFormat || self.tcd.has(kind) || !tcd::accepts_amount(cell),
        );
        self.mark_if(true, kind, field);
        if kind != Kind::AmountDecimalPoint {
            *trust = (*trust).min(if amount.is_some() {
                Trust::Guess
            } else {
                Trust::Entry
            });
        }
        amount.unwrap_or_default()
    }

    #[inline]
    fn currency(&mut self, cells: &Cells<'a>) {
        let (written, currency) = (cells[Montantdevise], cells[Idevise]);
        let amount = self.amount(Montantdevise, written, &mut Trust::Whole);
        if currency.is_empty() {
            self.mark_if(
                !amount.is_zero() && self.terms.present.has(Idevise),
                Kind::CurrencyPair,
                Idevise,
            );
        } else if written.is_empty() && !currency.eq_ignore_ascii_case(b"EUR") {
            self.mark_if(
                self.terms.present.has(Montantdevise),
                Kind::CurrencyPair,
                Montantdevise,
            );
        }
    }
}
