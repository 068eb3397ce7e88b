//! The prepared return against the books', box by box.
//!
//! Totals are not compared: they are right if their boxes are and the return adds up, and one wrong
//! box would otherwise be reported five times.

use gate_core::{Finding, Lang, Rule, say};
use gate_values::Amount;

use super::{
    Rounding,
    declaration::{Declaration, box_names},
    period::Period,
    report::listed,
    rules,
};
use crate::fiscal::{
    boxes::{Boxes, shown},
    form::{CA3, Kind},
};

/// The taxed operations. The tax office wants them to add up to the bases of the rates.
const TAXED_OPERATIONS: [&str; 9] = ["A1", "A2", "A3", "A4", "A5", "B1", "B2", "B3", "B4"];

pub(super) struct Difference {
    name: String,
    prepared: Amount,
    books: Amount,
    cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    /// The prepared tax is what the other method of rounding gives.
    RoundingMethod,
    /// A euro was moved so that the operations add up to the rounded bases.
    BalancedBases,
    /// The books hold nothing for the box.
    NotInBooks,
    Unknown,
}

pub(super) fn differences(prepared: &Boxes, books: &Declaration<'_>) -> Vec<Difference> {
    let stated = |name: &str| prepared.euros(name).cloned().unwrap_or_default();
    let mut bases = Amount::ZERO;
    for name in books.boxes.keys().filter(|name| name.ends_with(" base")) {
        bases += &books.euros(name);
    }
    let is_balanced = TAXED_OPERATIONS.map(stated).iter().sum::<Amount>() == bases
        && TAXED_OPERATIONS
            .map(|name| books.euros(name))
            .iter()
            .sum::<Amount>()
            != bases;

    let mut differences = Vec::new();
    for name in box_names() {
        let is_total = CA3
            .line(&name)
            .is_some_and(|line| matches!(line.kind, Kind::Total(_)));
        let prepared = stated(&name);
        let expected = books.euros(&name);
        if is_total || prepared == expected {
            continue;
        }

        let is_one_euro = (prepared.clone() - &expected).abs() == Amount::from_cents(100);
        let methods = [Rounding::Ledger, Rounding::Base];
        let cause = if !books.boxes.contains_key(&name) {
            Cause::NotInBooks
        } else if methods
            .into_iter()
            .any(|method| books.rounded(&name, method) == prepared)
        {
            Cause::RoundingMethod
        } else if is_one_euro && is_balanced && TAXED_OPERATIONS.contains(&name.as_str()) {
            Cause::BalancedBases
        } else {
            Cause::Unknown
        };
        differences.push(Difference {
            name,
            prepared,
            books: expected,
            cause,
        });
    }
    differences
}

impl Difference {
    /// Whether rounding does not explain it.
    pub fn is_fault(&self) -> bool {
        matches!(self.cause, Cause::NotInBooks | Cause::Unknown)
    }

    pub fn finding(
        &self,
        prepared: &Boxes,
        books: &Declaration<'_>,
        period: Period,
        lang: Lang,
    ) -> Finding {
        let name = &self.name;
        let (rule, cause) = self.explained(books, lang);
        let stated = shown(&self.prepared, lang);
        let expected = shown(&self.books, lang);
        let message = say!(
            lang,
            "box {name}: {stated} prepared, and the books give {expected}{cause}",
            "case {name} : {stated} préparé, et les comptes donnent {expected}{cause}"
        );

        let finding = Finding::worded(rule, message, lang)
            .at(prepared.place_of(name))
            .identified_by(format!(
                "{period}\0{name}\0{}\0{}",
                self.prepared, self.books
            ));
        if name == "22" {
            finding.help(rules::CARRIED_CREDIT.help.get(lang))
        } else {
            finding
        }
    }

    fn explained(&self, books: &Declaration<'_>, lang: Lang) -> (&'static Rule, String) {
        let name = &self.name;
        match self.cause {
            Cause::RoundingMethod => {
                let ledger = shown(&books.exact(name), lang);
                let base = shown(&books.euros(&format!("{name} base")), lang);
                let on_base = shown(&books.rounded(name, Rounding::Base), lang);
                let cause = say!(
                    lang,
                    "; the ledger's tax is {ledger}, and the rounded base of {base} gives \
                     {on_base}",
                    " ; la taxe comptabilisée est de {ledger}, et la base arrondie de {base} \
                     donne {on_base}"
                );
                (&rules::ROUNDING_METHOD, cause)
            }
            Cause::BalancedBases => (&rules::BALANCED_BASES, String::new()),
            Cause::NotInBooks => (&rules::NOT_IN_BOOKS, String::new()),
            Cause::Unknown => {
                let sources = books
                    .boxes
                    .get(name)
                    .into_iter()
                    .flat_map(|it| &it.invoices);
                let invoices = Vec::from_iter(sources.map(|(invoice, _)| *invoice));
                if invoices.is_empty() {
                    return (&rules::MISMATCH, String::new());
                }
                (&rules::MISMATCH, format!(" ({})", listed(&invoices, lang)))
            }
        }
    }
}
