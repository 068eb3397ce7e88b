//! The cue words of labels, in English, French, German, Dutch, Spanish and Italian. Those of
//! totals and dates are in several more languages.
//!
//! Each cue has a file under `data/cues`. An entry is folded, and matches whole words; a `*` at
//! either end lets the word go on. `*summe` matches `Endsumme`, and `total*` matches `Totale`.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use gate_values::WordList;

/// What a word of a label suggests. Its file says what it stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cue {
    Total,
    Grand,
    Gross,
    Including,
    Net,
    Base,
    Subtotal,
    Tax,
    ToPay,
    Remaining,
    Paid,
    Tender,
    Change,
    Rounding,
    Tip,
    Within,
    Extra,
    After,
    Exempt,
    Date,
    Issued,
    Due,
    OtherDate,
    Invoice,
    Instalment,
    OtherInvoice,
    OtherReference,
    Buyer,
    Seller,
    Debited,
    NumberSign,
}

macro_rules! words {
    ($name:literal) => {
        include_str!(concat!("../../data/cues/", $name, ".txt"))
    };
}

const FILES: [(Cue, &str); 31] = [
    (Cue::NumberSign, words!("number-sign")),
    (Cue::Total, words!("total")),
    (Cue::Grand, words!("grand")),
    (Cue::Gross, words!("gross")),
    (Cue::Including, words!("including")),
    (Cue::Net, words!("net")),
    (Cue::Base, words!("base")),
    (Cue::Subtotal, words!("subtotal")),
    (Cue::Tax, words!("tax")),
    (Cue::ToPay, words!("to-pay")),
    (Cue::Remaining, words!("remaining")),
    (Cue::Paid, words!("paid")),
    (Cue::Tender, words!("tender")),
    (Cue::Change, words!("change")),
    (Cue::Rounding, words!("rounding")),
    (Cue::Tip, words!("tip")),
    (Cue::Within, words!("within")),
    (Cue::Extra, words!("extra")),
    (Cue::After, words!("after")),
    (Cue::Exempt, words!("exempt")),
    (Cue::Date, words!("date")),
    (Cue::Issued, words!("issued")),
    (Cue::Due, words!("due")),
    (Cue::OtherDate, words!("other-date")),
    (Cue::Invoice, words!("invoice")),
    (Cue::Instalment, words!("instalment")),
    (Cue::OtherInvoice, words!("other-invoice")),
    (Cue::OtherReference, words!("other-reference")),
    (Cue::Buyer, words!("buyer")),
    (Cue::Seller, words!("seller")),
    (Cue::Debited, words!("debited")),
];

static DATELINES: WordList = WordList::new(include_str!("../../data/dateline-words.txt"));
static BASE_PREPOSITIONS: WordList =
    WordList::new(include_str!("../../data/base-prepositions.txt"));

static MATCHER: LazyLock<Option<Matcher>> = LazyLock::new(Matcher::build);

/// Finds the entries of every cue in one pass.
struct Matcher {
    automaton: AhoCorasick,
    /// The cue of each pattern.
    cues: Vec<Cue>,
}

impl Matcher {
    fn build() -> Option<Self> {
        let mut patterns = Vec::new();
        let mut cues = Vec::new();
        for (cue, file) in FILES {
            for entry in WordList::new(file).iter() {
                patterns.push(pattern(entry));
                cues.push(cue);
            }
        }

        // Labels are short, so the kind that is quickest to build is quickest in all.
        let automaton = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .prefilter(false)
            .build(patterns)
            .ok()?;
        Some(Self { automaton, cues })
    }

    fn find(&self, words: &str) -> impl Iterator<Item = Cue> {
        let found = self.automaton.find_overlapping_iter(words);
        found.filter_map(|found| self.cues.get(found.pattern().as_usize()).copied())
    }
}

/// The entry, with a space at each end that has no `*`.
fn pattern(entry: &str) -> String {
    let start = if entry.starts_with('*') { "" } else { " " };
    let end = if entry.ends_with('*') { "" } else { " " };
    [start, entry.trim_matches('*'), end].concat()
}

/// The set of cues in a text.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cues(u32);

impl Cues {
    /// `total t.t.c. :` gives `Total` and `Gross`.
    pub(super) fn of(folded: &[char]) -> Self {
        let words = spaced_words(folded);

        let mut cues = Self::default();
        if let Some(matcher) = &*MATCHER {
            for cue in matcher.find(&words) {
                cues.insert(cue);
            }
        }
        if is_dateline(folded) {
            cues.insert(Cue::Date);
        }
        if introduces_base(&words, folded) {
            cues.insert(Cue::Base);
        }
        cues
    }

    pub(super) fn has(self, cue: Cue) -> bool {
        self.0 & (1 << cue as u32) != 0
    }

    pub(super) fn has_any(self, cues: &[Cue]) -> bool {
        cues.iter().any(|cue| self.has(*cue))
    }

    fn insert(&mut self, cue: Cue) {
        self.0 |= 1 << cue as u32;
    }
}

/// The words with a space on each side. `total t.t.c., order#` gives ` total ttc order no `.
fn spaced_words(folded: &[char]) -> String {
    let mut words = String::from(" ");
    let parts = folded.split_inclusive(|letter| letter.is_whitespace());
    for &letter in parts.filter(|part| !is_mail_address(part)).flatten() {
        match letter {
            _ if letter.is_alphanumeric() => words.push(letter),
            '#' => words.push_str(" no "),
            _ if words.ends_with(' ') => {}
            '.' if ends_in_initials(&words) => {}
            _ => words.push(' '),
        }
    }
    words.push(' ');
    words
}

/// The words of `invoice@supplier.example` label nothing. Those of `gst@6%` do.
fn is_mail_address(part: &[char]) -> bool {
    let mut pairs = part.windows(2);
    pairs.any(|two| matches!(two, ['@', 'a'..='z'])) && part.contains(&'.')
}

/// Whether a dot here is one of `T.T.C.`, `T.V.A.` or `H.T.`, and parts nothing. Those of `N.` and
/// `P.IVA` end a word.
fn ends_in_initials(words: &str) -> bool {
    let (_, last) = words.rsplit_once(' ').unwrap_or_default();
    match last {
        "n" | "p" => false,
        "tt" | "tv" | "iv" => true,
        _ => last.chars().count() == 1,
    }
}

/// As a letter is dated: `Lyon, le`.
fn is_dateline(folded: &[char]) -> bool {
    let Some(comma) = folded.iter().rposition(|letter| *letter == ',') else {
        return false;
    };
    let (_, clause) = folded.split_at(comma + 1);
    clause.len() < 7 && DATELINES.contains(String::from_iter(clause).trim())
}

/// The cell after `VAT 20 % on` holds the base, and not the VAT.
fn introduces_base(words: &str, folded: &[char]) -> bool {
    let last_word = words.rsplit(' ').nth(1).unwrap_or_default();
    folded.contains(&'%') && BASE_PREPOSITIONS.contains(last_word)
}
