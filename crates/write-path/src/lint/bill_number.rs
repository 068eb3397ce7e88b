//! A supplier's number, without the ways in which people spell it.

use gate_values::{WordList, fold};

static LABELS: WordList = WordList::new(include_str!("../../data/number-labels.txt"));
static REMARKS: WordList = WordList::new(include_str!("../../data/number-remarks.txt"));

#[derive(Debug)]
pub(super) struct BillNumber {
    /// Its letters and digits: `fo005521` for `N° FO-005521`.
    pub compact: String,
    /// Its runs of letters and of digits, without leading zeros: `fo-5521`.
    pub parts: String,
    /// Its digits but the zeros, which all its spellings share: `5521`.
    pub digits: String,
    letters: String,
    /// Its runs of digits, as written.
    groups: Vec<String>,
}

/// How alike two numbers are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    /// `FO-5521` and `fo 05521`.
    Same,
    /// `FO-5521` and `5521` or `F0-5521`; `1-12` and `11-2`.
    Abridged,
    /// `FO-5521` and `FO-5521 bis`.
    Suffixed,
    /// `FO-2031-0412` and `412`, `FO-31-412`, `412/2031` or `FO-2031-0412 of 3/3`.
    Partial,
    /// `FO-2031-0412` and `FO-2031-0421` or `421`.
    Transposed,
    Different,
}

impl BillNumber {
    /// `None` if it has no letter or digit.
    pub fn read(text: &str) -> Option<Self> {
        let folded = fold::text(text).replace("n°", "no ");
        let mut runs = runs(&folded);
        while runs.len() > 1 && runs.last().is_some_and(|run| REMARKS.contains(run)) {
            runs.pop();
        }
        let labels = runs.iter().take_while(|run| LABELS.contains(run)).count();
        let runs = runs.get(labels..).filter(|rest| !rest.is_empty())?;

        let compact = runs.concat();
        let parts = Vec::from_iter(runs.iter().map(|run| run.trim_start_matches('0')));
        let groups = runs.iter().filter(|run| run.starts_with(char::is_numeric));
        Some(Self {
            parts: parts.join("-"),
            digits: compact.replace(|c: char| c == '0' || !c.is_numeric(), ""),
            letters: compact.replace(char::is_numeric, ""),
            groups: groups.cloned().collect(),
            compact,
        })
    }

    pub fn likeness(&self, other: &Self) -> Likeness {
        let is_ungrouped = self.groups.len() < 2 || other.groups.len() < 2;
        if self.parts == other.parts || self.compact == other.compact && is_ungrouped {
            return Likeness::Same;
        }

        let (short, long) = if self.letters.len() <= other.letters.len() {
            (self, other)
        } else {
            (other, self)
        };
        if !long.letters.starts_with(&short.letters) && !long.letters.ends_with(&short.letters) {
            Likeness::Different
        } else if !self.has_figures_of(other) {
            if self.has_groups_of(other) || other.has_groups_of(self) {
                Likeness::Partial
            } else if self.has_digits_of(other) {
                Likeness::Transposed
            } else {
                Likeness::Different
            }
        } else if long.suffix() == short.suffix() {
            Likeness::Abridged
        } else {
            Likeness::Suffixed
        }
    }

    fn has_figures_of(&self, other: &Self) -> bool {
        let joined = |number: &Self| number.groups.concat().trim_start_matches('0').to_owned();
        let unpadded = |number: &Self| {
            let groups = number.groups.iter();
            String::from_iter(groups.map(|group| group.trim_start_matches('0')))
        };
        !self.groups.is_empty()
            && (joined(self) == joined(other) || unpadded(self) == unpadded(other))
    }

    /// Whether it has each of the other's groups of digits, in any order.
    fn has_groups_of(&self, other: &Self) -> bool {
        let mut own = Vec::from_iter(self.groups.iter().map(|group| shortest(group)));
        for group in &other.groups {
            let Some(at) = own.iter().position(|own| *own == shortest(group)) else {
                return false;
            };
            own.swap_remove(at);
        }
        !other.groups.is_empty()
    }

    /// Whether both have the same digits, in any order. A number of one group may stand for the
    /// other's last.
    fn has_digits_of(&self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (self.groups.last(), other.groups.last()) else {
            return false;
        };
        let is_ungrouped = self.groups.len() == 1 || other.groups.len() == 1;
        is_reordered(&self.groups.concat(), &other.groups.concat())
            || is_ungrouped && is_reordered(own, others)
    }

    /// The letters after its last digit.
    fn suffix(&self) -> &str {
        let last = self.compact.rsplit(char::is_numeric).next();
        last.unwrap_or_default()
    }
}

/// As `421` and `4012` are, of `0412`. Two consecutive numbers never are.
fn is_reordered(one: &str, other: &str) -> bool {
    let sorted = |digits: &str| {
        let mut digits = Vec::from_iter(digits.chars());
        digits.sort_unstable();
        digits
    };
    let unpadded = |digits: &str| sorted(digits.trim_start_matches('0'));
    sorted(one) == sorted(other) || unpadded(one) == unpadded(other)
}

/// `0412` gives `412`, and the year `2031` gives `31`.
fn shortest(group: &str) -> &str {
    let year = group.strip_prefix("20").filter(|year| year.len() == 2);
    year.unwrap_or(group).trim_start_matches('0')
}

/// `fo5521/b` gives `fo`, `5521` and `b`.
fn runs(text: &str) -> Vec<String> {
    let letters = Vec::from_iter(text.chars());
    let kind = |letter: &char| (letter.is_alphanumeric(), letter.is_numeric());
    letters
        .chunk_by(|a, b| kind(a) == kind(b))
        .filter(|run| run.iter().all(|letter| letter.is_alphanumeric()))
        .map(String::from_iter)
        .collect()
}
