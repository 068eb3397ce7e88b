//! Keeps the claims of one group to one row of a document.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use gate_core::{GateError, phrase};
use gate_documents::{Element, Format};

use super::{DocumentSearch, line_items};
use crate::{
    anchor::{Anchor, Found, Miss},
    claims::Claim,
    in_statement::balance,
    page::{PageText, Place},
    rules::MISPLACED,
    value::{Kind, Value},
};

/// Of the rows that show most of a group's values, only so many are tried.
const MOST_TRIED: usize = 100;
/// The first element of an e-invoice's line, and the element that holds the whole line.
const LINE_ELEMENTS: [(&str, &str); 3] = [
    ("LineDocument/LineID", "IncludedSupplyChainTradeLineItem/"),
    ("InvoiceLine/ID", "InvoiceLine/"),
    ("CreditNoteLine/ID", "CreditNoteLine/"),
];

/// A page, and a line of the row.
pub(super) type Row = (usize, usize);

/// A claim that must be in its group's row.
struct Member<'c> {
    index: usize,
    claim: &'c Claim,
    value: &'c Value,
    places: BTreeMap<Row, Vec<Place>>,
}

impl DocumentSearch<'_> {
    /// An answer for each claim of a group. Those that must share a row get theirs from the row that
    /// bears out most of them.
    pub(crate) fn find_group(
        &self,
        claims: &[(&Claim, &Value)],
        checkpoint: impl Fn() -> Result<(), GateError>,
    ) -> Result<Vec<Found>, GateError> {
        let mut found = Vec::with_capacity(claims.len());
        let mut members = Vec::new();
        for (index, &(claim, value)) in claims.iter().enumerate() {
            checkpoint()?;
            let alone = self.find(claim, value);
            if alone.is_ok() && claim.formula.is_none() {
                members.extend(self.member(index, claim, value));
            }
            found.push(alone);
        }
        let Some(answers) = self.best_row(&members) else {
            return Ok(found);
        };

        let rest = answers.iter().flatten().next().cloned();
        for (member, answer) in members.iter().zip(answers) {
            if let Some(found) = found.get_mut(member.index) {
                *found = answer
                    .ok_or_else(|| in_other_row(member.claim, found.clone().ok(), rest.clone()));
            }
        }
        Ok(found)
    }

    /// A claim with no group of its own keeps to a row only among a file's dated entries, as it would
    /// in a statement.
    fn member<'c>(&self, index: usize, claim: &'c Claim, value: &'c Value) -> Option<Member<'c>> {
        let is_of_document = claim.role.is_some() || balance::is_claimed(claim);
        if !claim.is_in_row && (is_of_document || self.entries().is_empty()) {
            return None;
        }

        let mut places = BTreeMap::<Row, Vec<Place>>::new();
        for place in self.places(value) {
            places.entry(self.row_of(&place)).or_default().push(place);
        }

        // The holder's name may be in a title and in an entry too.
        let is_entry = |row: &Row| self.entries().contains(row);
        let is_member = match value {
            _ if claim.is_in_row => true,
            Value::Words(..) => places.keys().all(is_entry),
            _ => places.keys().any(is_entry),
        };
        is_member.then_some(Member {
            index,
            claim,
            value,
            places,
        })
    }

    /// Each member's anchor in the best row. Of rows that hold as many, the one with a claimed text
    /// is meant, since it names the item, and then the first.
    fn best_row(&self, members: &[Member]) -> Option<Vec<Option<Anchor>>> {
        let mut scores = BTreeMap::<Row, (usize, bool)>::new();
        for member in members {
            for row in member.places.keys() {
                let (count, has_text) = scores.entry(*row).or_default();
                *count += 1;
                *has_text |= member.claim.kind == Kind::Text;
            }
        }
        let mut rows = Vec::from_iter(scores);
        rows.sort_by_key(|(_, score)| Reverse(*score));

        let mut best = None;
        let mut most = 0;
        for (row, (shown, _)) in rows.into_iter().take(MOST_TRIED) {
            if shown <= most {
                break;
            }
            let anchors =
                Vec::from_iter(members.iter().map(|member| self.find_in_row(member, row)));
            let count = anchors.iter().flatten().count();
            if count > most || best.is_none() {
                most = count;
                best = Some(anchors);
            }
        }
        best
    }

    fn find_in_row(&self, member: &Member, row: Row) -> Option<Anchor> {
        let places = member.places.get(&row)?.clone();
        let anchor = self.find_among(member.claim, member.value, places).ok()?;
        Some(Anchor {
            is_in_row: true,
            ..anchor
        })
    }

    fn row_of(&self, place: &Place) -> Row {
        let rows = self.rows_by_line.get_or_init(|| {
            if self.document.format.is_xml() {
                return vec![rows_of_elements(&self.document.elements)];
            }
            self.pages.iter().map(rows_of_page).collect()
        });
        let line = self
            .pages
            .get(place.page)
            .map_or(0, |page| page.row(place.span.start));
        let row = rows.get(place.page).and_then(|rows| rows.get(line));
        (place.page, row.copied().unwrap_or(line))
    }

    /// The rows that have a date and an amount, in a document that is a list of them: data, a printed
    /// statement, or a text of little else.
    fn entries(&self) -> &BTreeSet<Row> {
        self.entries.get_or_init(|| {
            let format = self.document.format;
            let is_data = format.is_rows() || format == Format::Xml;
            let lines = self
                .document
                .pages
                .iter()
                .map(|page| page.lines.len())
                .sum();
            let is_mostly = |count: usize| 2 * count > lines;
            let is_list = is_data || !self.headers().is_empty() || self.has_dated_debit();
            if format.is_xml() || !is_list && !is_mostly(self.dates().all().count()) {
                return BTreeSet::new();
            }

            let dated =
                BTreeSet::from_iter(self.dates().all().map(|(place, _)| self.row_of(&place)));
            let mut entries = BTreeSet::new();
            for (place, printed) in self.amounts() {
                let row = self.row_of(&place);
                let is_amount = printed.is_money || is_data || !self.has_money;
                if is_amount && (dated.contains(&row) || self.is_entry_amount(&place)) {
                    entries.insert(row);
                }
            }
            if entries.len() < 2 || !is_list && !is_mostly(entries.len()) {
                entries.clear();
            }
            entries
        })
    }

    /// Whether a line begins with a date and has a negative amount, as a statement's do.
    fn has_dated_debit(&self) -> bool {
        self.pages.iter().any(|page| {
            let mut debits = page
                .amounts
                .iter()
                .filter(|own| own.is_money && own.amount.is_negative());
            debits.any(|debit| {
                let start = page.row_span(page.row(debit.span.start)).start;
                page.dates
                    .binary_search_by_key(&start, |date| date.span.start)
                    .is_ok()
            })
        })
    }
}

fn in_other_row(claim: &Claim, seen: Option<Anchor>, rest: Option<Anchor>) -> Box<Miss> {
    let why = if claim.is_in_row {
        phrase!(
            "is not in the same row as the rest of the group `{}`",
            "n'est pas sur la même ligne que le reste du groupe `{}`",
            claim.group
        )
    } else {
        phrase!(
            "is not in the same row as the other claims: give each row its own `group`",
            "n'est pas sur la même ligne que les autres valeurs : donnez à chaque ligne \
             son `group`"
        )
    };
    let mut miss = Miss::new(&MISPLACED, why, seen);
    miss.candidates.extend(rest);
    miss
}

/// The format's own rows and records, and else the items that the layout shows.
fn rows_of_page(page: &PageText) -> Vec<usize> {
    let mut rows = line_items::of(page);
    let given = |line: usize| page.line(line).and_then(|line| line.row);

    let mut first_lines = BTreeMap::new();
    for (line, row) in rows.iter_mut().enumerate() {
        if let Some(given) = given(line) {
            *row = *first_lines.entry(given).or_insert(line);
        } else if given(*row).is_some() {
            *row = line;
        }
    }
    rows
}

/// Each line item of an e-invoice is a row. Any other element shares one with its siblings.
fn rows_of_elements(elements: &[Element]) -> Vec<usize> {
    let mut rows = Vec::with_capacity(elements.len());
    let mut current = (0, "");
    for (index, Element { path, .. }) in elements.iter().enumerate() {
        let line = LINE_ELEMENTS
            .iter()
            .find(|(_, holder)| path.contains(holder));
        let (parent, _) = path.rsplit_once('/').unwrap_or_default();
        let holder = line.map_or(parent, |(_, holder)| holder);

        if holder != current.1 || line.is_some_and(|(first, _)| path.ends_with(first)) {
            current = (index, holder);
        }
        rows.push(current.0);
    }
    rows
}
