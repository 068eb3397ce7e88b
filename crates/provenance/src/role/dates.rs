//! Whether a date is a document's date of issue, or its due date.

use gate_core::phrase;
use gate_values::{Date, WordList};

use super::{
    CLEAR, FAINT, LIKELY, POSSIBLE, Role, Weight, WrongRole,
    cues::{Cue, Cues},
    is_labelled_message,
    label::{self, Label, Side},
};
use crate::page::{PageText, Place, PrintedDate, Span, names_date};

/// How many discounts of one page are kept out of the labels of other dates.
const MOST_DISCOUNTS: usize = 10;

static DISCOUNT_OPENINGS: WordList =
    WordList::new(include_str!("../../data/discount-openings.txt"));
static HEADING_PREPOSITIONS: WordList =
    WordList::new(include_str!("../../data/heading-prepositions.txt"));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Meaning {
    Issue(Weight),
    /// The date in the document's own heading, which is that of its issue.
    Heading,
    Due,
    Other,
}

/// The first test that holds decides. Each has a label that it is for.
fn meaning(cues: Cues) -> Option<Meaning> {
    if cues.has(Cue::OtherInvoice) {
        Some(Meaning::Other) // "Original invoice date"
    } else if cues.has(Cue::Issued) && !cues.has(Cue::Due) {
        Some(Meaning::Issue(CLEAR)) // "Invoice date"
    } else if cues.has(Cue::OtherDate) {
        Some(Meaning::Other) // "Delivery date"
    } else if cues.has(Cue::Due) {
        Some(Meaning::Due) // "Due date"
    } else if cues.has(Cue::Date) {
        Some(Meaning::Issue(LIKELY)) // "Date"
    } else if cues.has(Cue::Invoice) {
        Some(Meaning::Issue(POSSIBLE)) // "Invoice 42 of"
    } else {
        None
    }
}

/// One place at which a date is printed.
struct Occurrence<'a> {
    page: usize,
    printed: &'a PrintedDate,
    label: Option<Label<Meaning>>,
}

impl Occurrence<'_> {
    fn place(&self) -> Place {
        Place::new(self.page, &self.printed.span)
    }

    /// `None` with no label, and 0 with that of another role.
    fn weight(&self, role: Role) -> Option<Weight> {
        let label = self.label.as_ref()?;
        let weight = match (label.meaning, role) {
            (Meaning::Issue(weight), Role::IssueDate) => weight,
            (Meaning::Heading, Role::IssueDate) => LIKELY,
            (Meaning::Due, Role::DueDate) => CLEAR,
            _ => 0,
        };
        match label.side {
            Side::Column => Some(weight.min(FAINT)),
            _ => Some(weight),
        }
    }

    /// Whether this place takes the role from one whose label has that weight. A bare date yields
    /// to `Date: …`, and that in turn to `Invoice date: …`. One in a sentence about the invoice
    /// yields to the heading's.
    fn outweighs(&self, role: Role, other: Option<Weight>) -> bool {
        let is_heading = matches!(&self.label, Some(label) if label.meaning == Meaning::Heading);
        let decisive = match other {
            Some(FAINT..) if !is_heading => CLEAR,
            _ => LIKELY,
        };
        self.weight(role) >= Some(decisive) && self.weight(role) > other
    }

    /// Eight digits are a date in `Date 20260113`, and not alone or in `Order 20260113`.
    fn is_date(&self, pages: &[PageText]) -> bool {
        let is_of_date = |label: &Label<Meaning>| match label.meaning {
            Meaning::Issue(POSSIBLE) | Meaning::Other => pages.get(self.page).is_some_and(|page| {
                names_date(&String::from_iter(page.folded(label.span.clone())))
            }),
            _ => true,
        };
        !self.printed.is_compact || self.label.as_ref().is_some_and(is_of_date)
    }
}

pub(crate) struct Dates<'a> {
    pages: &'a [PageText<'a>],
    occurrences: Vec<Occurrence<'a>>,
}

impl<'a> Dates<'a> {
    pub(crate) fn of(pages: &'a [PageText<'a>]) -> Self {
        let mut occurrences = Vec::new();
        for (index, page) in pages.iter().enumerate() {
            let discounts: Vec<Span> = page
                .dates
                .iter()
                .filter_map(|printed| discount_after(page, &printed.span))
                .take(MOST_DISCOUNTS)
                .collect();

            occurrences.extend(page.dates.iter().map(|printed| Occurrence {
                page: index,
                printed,
                label: label_of(page, &printed.span, &discounts),
            }));
        }
        occurrences.retain(|own| own.is_date(pages));

        // Only the first is the document's own. A later one may cite another invoice.
        if let Some(first_page) = pages.first() {
            let on_first_page = occurrences.iter_mut().take_while(|own| own.page == 0);
            let mut labels = on_first_page.filter_map(|own| own.label.as_mut());
            if let Some(label) = labels.find(|label| is_heading(first_page, label)) {
                label.meaning = Meaning::Heading;
            }
        }
        Self { pages, occurrences }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (Place, &'a PrintedDate)> {
        self.occurrences
            .iter()
            .map(|own| (own.place(), own.printed))
    }

    /// Whether the document prints no other date that could have the role.
    pub(crate) fn is_alone(&self, role: Role, date: Date) -> bool {
        let mut all = self.occurrences.iter();
        all.all(|own| own.printed.may_be(date) || own.weight(role) == Some(0))
    }

    /// Where the date best stands in this role. `None` if no label speaks for it, and nothing
    /// against it.
    pub(crate) fn check(&self, role: Role, date: Date) -> Result<Option<Place>, WrongRole> {
        // From the end, so that the first of equals is the maximum.
        let (own, others): (Vec<_>, Vec<_>) = self
            .occurrences
            .iter()
            .rev()
            .partition(|occurrence| occurrence.printed.may_be(date));

        // A place with no label is better than one with another role's, and worse than any other.
        let preference = |own: &&Occurrence| own.weight(role).map_or(1, |weight| 2 * weight);
        let Some(mut best) = own.iter().copied().max_by_key(preference) else {
            return Ok(None);
        };

        // The date of issue is often repeated with no label. That does not make it the due date, if
        // a later one may be.
        let may_be_due =
            |other: &&Occurrence| other.printed.date > date && other.weight(role) != Some(0);
        if role == Role::DueDate
            && best.label.is_none()
            && others.iter().any(may_be_due)
            && let Some(issue) = own
                .iter()
                .find(|own| own.weight(Role::IssueDate) >= Some(LIKELY))
        {
            best = issue;
        }
        let weight = best.weight(role);

        let rival = others
            .into_iter()
            .filter(|other| other.outweighs(role, weight))
            .max_by_key(|other| other.weight(role))
            .map(Occurrence::place);

        let why = if weight == Some(0)
            && let Some(label) = &best.label
            && let Some(page) = self.pages.get(best.page)
        {
            is_labelled_message(page, &label.span)
        } else if rival.is_some() {
            phrase!(
                "another date is {}",
                "c'est une autre date qui est {:#}",
                role.description()
            )
        } else {
            return Ok(weight.is_some().then(|| best.place()));
        };
        Err(WrongRole { why, rival })
    }
}

fn label_of(page: &PageText, date: &Span, discounts: &[Span]) -> Option<Label<Meaning>> {
    if let Some(span) = discount_after(page, date) {
        return Some(Label {
            meaning: Meaning::Other,
            side: Side::Beside,
            span,
        });
    }

    // The words of one date's discount are no label of the next date.
    let is_taken = |at| page.is_in_value(at) || discounts.iter().any(|words| words.contains(&at));
    let label =
        label::find(page, date, is_taken, meaning).or_else(|| continued_label(page, date))?;

    // A cell to the left that only mentions the invoice yields to `Due date` above.
    if label.meaning == Meaning::Issue(POSSIBLE) {
        let due = |cues| meaning(cues).filter(|meaning| *meaning == Meaning::Due);
        return label::find(page, date, is_taken, due).or(Some(label));
    }
    Some(label)
}

/// A label that goes on from the cell or the line before.
///
/// ```text
/// Rechnung Nr. 42
/// vom 13.01.2026
/// ```
fn continued_label(page: &PageText, date: &Span) -> Option<Label<Meaning>> {
    let cell_start = page.cell_start(date.start);
    let own_words = String::from_iter(page.folded(cell_start..date.start));
    if !HEADING_PREPOSITIONS.contains(own_words.trim()) {
        return None;
    }

    let span = page.cell_start(cell_start.checked_sub(1)?)..date.start;
    let label = Label {
        meaning: meaning(Cues::of(page.folded(span.clone())))?,
        side: Side::Beside,
        span,
    };
    is_heading(page, &label).then_some(label)
}

/// A title, alone or with a number. `Tax invoice` and `Rechnung Nr. 42 vom` are headings, and
/// `Invoice for the journey of` is not.
fn is_heading(page: &PageText, label: &Label<Meaning>) -> bool {
    if label.meaning != Meaning::Issue(POSSIBLE) || label.side != Side::Beside {
        return false;
    }

    let text = page.folded(label.span.clone());
    let words = text.split(|letter| !letter.is_alphanumeric());
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    let is_title = |word: &&[char]| Cues::of(word).has(Cue::Invoice);
    let is_number = |word: &&[char]| word.iter().any(char::is_ascii_digit);

    let Some((last, others)) = words.split_last() else {
        return false;
    };
    let is_preposition = HEADING_PREPOSITIONS.contains(&String::from_iter(*last));
    let is_numbered = is_number(last) || is_preposition && others.iter().any(is_number);
    let starts_with_title = words.iter().take(2).any(is_title);

    starts_with_title && (is_numbered || words.len() <= 2)
}

/// The words after a date that make it the end of a discount, and not the due date. In `bis
/// 20.01.2026 mit 2 % Skonto, bis 13.02.2026 netto`, the first date has them.
fn discount_after(page: &PageText, date: &Span) -> Option<Span> {
    let after = page.following(date.end, 30);
    let words = after.strip_prefix(&[' '])?;
    if !DISCOUNT_OPENINGS
        .iter()
        .any(|entry| opens_with(words, entry))
    {
        return None;
    }

    let ends_clause = |two: &[char]| matches!(two, [',' | ';', ' '] | ['\n' | '\t', _]);
    let length = after.windows(2).position(ends_clause);
    let span = date.end..date.end + length.unwrap_or(after.len());

    let cues = Cues::of(page.folded(span.clone()));
    cues.has(Cue::OtherDate).then_some(span)
}

/// The entry is a whole word, unless it ends with `*`.
fn opens_with(words: &[char], entry: &str) -> bool {
    let mut letters = words.iter().copied();
    let stem = entry.trim_end_matches('*');
    stem.chars().all(|letter| letters.next() == Some(letter))
        && (stem != entry || letters.next() == Some(' '))
}
