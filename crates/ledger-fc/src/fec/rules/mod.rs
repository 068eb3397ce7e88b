//! The catalogue. "Law" is article A47 A-1 of the Livre des procédures fiscales, by section; TCD is
//! Test Compta Demat.

mod books;
mod file;
mod line;

use gate_core::Rule;

macro_rules! catalogue {
    ($($kind:ident => $rule:path,)*) => {
        /// A rule as a small number, so that a set of rules fits in a `u64`.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum Kind { $($kind),* }

        pub(super) const ALL: &[Rule] = &[$($rule),*];

        impl Kind {
            pub(super) const ALL: &[Self] = &[$(Self::$kind),*];

            pub(super) const fn rule(self) -> &'static Rule {
                match self { $(Self::$kind => &$rule),* }
            }
        }
    };
}

impl Kind {
    pub(super) const fn bit(self) -> u64 {
        const { assert!(ALL.len() <= u64::BITS as usize) };
        1 << self as u32
    }

    pub(super) const fn repetition(self) -> Repetition {
        match self {
            Self::AmountDecimalPoint | Self::Provisional => Repetition::Once,
            Self::DateOutsideYear
            | Self::EntryUnbalanced
            | Self::NumberGap
            | Self::LettrageUnbalanced => Repetition::OfSubstance,
            _ => Repetition::OfForm,
        }
    }
}

/// What it means that a rule's fault comes again and again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Repetition {
    /// One cause is behind all its faults, however few.
    Once,
    /// The software writes its files so. Acknowledging the habit covers later exports.
    OfForm,
    /// Each fault has its own reason. Acknowledging them together covers no new one.
    OfSubstance,
}

impl Repetition {
    /// More faults than this are one finding.
    pub(super) const fn most_listed(self) -> usize {
        match self {
            Self::Once => 0,
            Self::OfForm => 20,
            Self::OfSubstance => 100,
        }
    }
}

catalogue! {
    FileName => file::FILE_NAME,
    SirenChecksum => file::SIREN_CHECKSUM,
    PartMissing => file::PART_MISSING,
    FileType => file::FILE_TYPE,
    FileEmpty => file::FILE_EMPTY,
    Encoding => file::ENCODING,
    Separator => file::SEPARATOR,
    TitleRow => file::TITLE_ROW,
    TotalRow => file::TOTAL_ROW,
    QuotedFields => file::QUOTED_FIELDS,
    PipeInTabFile => file::PIPE_IN_TAB_FILE,
    LineEndingMixed => file::LINE_ENDING_MIXED,
    HeaderMissingField => file::HEADER_MISSING_FIELD,
    HeaderOrder => file::HEADER_ORDER,
    HeaderDuplicateField => file::HEADER_DUPLICATE_FIELD,
    HeaderExtraField => file::HEADER_EXTRA_FIELD,
    LineBlank => file::LINE_BLANK,
    LineFieldCount => file::LINE_FIELD_COUNT,
    FieldEmpty => line::FIELD_EMPTY,
    Provisional => line::PROVISIONAL,
    AccountPrefix => line::ACCOUNT_PREFIX,
    AmountDecimalPoint => line::AMOUNT_DECIMAL_POINT,
    AmountThousandsSeparator => line::AMOUNT_THOUSANDS_SEPARATOR,
    AmountFormat => line::AMOUNT_FORMAT,
    SensValue => line::SENS_VALUE,
    DateFormat => line::DATE_FORMAT,
    DateInvalid => line::DATE_INVALID,
    DateYearRange => line::DATE_YEAR_RANGE,
    DateOutsideYear => line::DATE_OUTSIDE_YEAR,
    WrongYear => books::WRONG_YEAR,
    LineDebitAndCredit => line::LINE_DEBIT_AND_CREDIT,
    LineZeroAmount => line::LINE_ZERO_AMOUNT,
    AmountNegative => line::AMOUNT_NEGATIVE,
    AmountPrecision => line::AMOUNT_PRECISION,
    EntryUnbalanced => books::ENTRY_UNBALANCED,
    FileUnbalanced => books::FILE_UNBALANCED,
    NotChecked => books::NOT_CHECKED,
    EntryDateMismatch => books::ENTRY_DATE_MISMATCH,
    EntrySplit => books::ENTRY_SPLIT,
    NumberGap => books::NUMBER_GAP,
    NoSequence => books::NO_SEQUENCE,
    NumberOrder => books::NUMBER_ORDER,
    ValiddateOrder => books::VALIDDATE_ORDER,
    ValiddateBeforeEntry => line::VALIDDATE_BEFORE_ENTRY,
    OpeningNotFirst => books::OPENING_NOT_FIRST,
    OpeningIncomeAccount => books::OPENING_INCOME_ACCOUNT,
    ClosingEntry => books::CLOSING_ENTRY,
    AuxPair => line::AUX_PAIR,
    CurrencyPair => line::CURRENCY_PAIR,
    LettragePair => line::LETTRAGE_PAIR,
    LettrageUnbalanced => books::LETTRAGE_UNBALANCED,
    AccountLabelMismatch => books::ACCOUNT_LABEL_MISMATCH,
    JournalLabelMismatch => books::JOURNAL_LABEL_MISMATCH,
    AuxLabelMismatch => books::AUX_LABEL_MISMATCH,
    XmlSchema => file::XML_SCHEMA,
    TcdOnlyRejection => file::TCD_ONLY_REJECTION,
}
