//! The arithmetic of the CA3, the French VAT return. Totals add the rounded boxes.

use std::collections::BTreeMap;

use gate_core::{Digest, Finding, Findings, GateError, Lang, Rule, say};
use gate_values::{Amount, WordList};

use super::boxes::{Boxes, shown, to_euro};

pub(super) const NAME: &str = "CA3";

/// Each line's rate, in thousandths.
const RATES: [(&str, i64); 3] = [("08", 200), ("09", 55), ("9B", 100)];
const GROSS: &[&str] = &[
    "08", "09", "9B", "10", "11", "13", "14", "T1", "T2", "T3", "T4", "T5", "T6", "T7", "TC", "P1",
    "P2", "I1", "I2", "I3", "I4", "I5", "I6", "15", "5B",
];

/// A box is the sum of some boxes less another, and never below zero if there is a subtraction.
const TOTALS: [(&str, &[&str], Option<&str>); 7] = [
    ("16", GROSS, None),
    ("23", &["19", "20", "21", "22", "2C"], None),
    ("25", &["23"], Some("16")),
    ("TD", &["16"], Some("23")),
    ("27", &["25"], Some("26")),
    ("28", &["TD"], Some("X5")),
    ("32", &["28", "29", "Z5"], Some("AB")),
];

static OTHER_BOXES: WordList = WordList::new(include_str!("../../data/ca3-other-boxes.txt"));

pub(super) const fn total_rule(id: &'static str) -> Rule {
    Rule::error(
        id,
        "A total is wrong",
        "Round each box, then add the rounded boxes.",
    )
    .french(
        "Un total est faux",
        "Arrondissez chaque case, puis additionnez les cases arrondies.",
    )
}

pub(super) const fn rate_rule(id: &'static str) -> Rule {
    Rule::error(
        id,
        "A tax does not fit its base",
        "Check the base, and the line it is on.",
    )
    .french(
        "Une taxe ne correspond pas à sa base",
        "Vérifiez la base, et la ligne où elle est portée.",
    )
    .details(
        "On line 08, 09 or 9B of a CA3, the tax is more than one euro from the rate times \
             the base.",
    )
}

/// The rules under which a gate reports faults of arithmetic.
pub(super) struct Rules {
    pub total: &'static Rule,
    pub rate: &'static Rule,
    /// For a total that has no parts. Without it, an extract of a return is accepted, blank totals
    /// and all.
    pub incomplete: Option<&'static Rule>,
    pub unknown_box: Option<&'static Rule>,
}

/// Checks rates and totals, and returns how many could be checked.
pub(super) fn check(
    boxes: &Boxes,
    rules: &Rules,
    lang: Lang,
    findings: &mut Findings,
) -> Result<usize, GateError> {
    if rules.incomplete.is_some() && !boxes.filled.keys().any(|name| is_tax_box(name)) {
        return Err(GateError::Input(format!(
            "{} holds no tax box of a CA3, such as 08, 16 or 28",
            boxes.place
        )));
    }

    let mut checker = Checker {
        boxes,
        digest: boxes.digest(),
        rules,
        lang,
        findings,
    };
    checker.names();
    Ok(checker.rates() + checker.totals())
}

/// Whether a box is a total, or is added in one.
fn is_tax_box(name: &str) -> bool {
    TOTALS
        .iter()
        .any(|(total, added, _)| *total == name || added.contains(&name))
}

fn is_on_the_form(name: &str) -> bool {
    let name = name.strip_suffix(" base").unwrap_or(name);
    let is_subtracted = TOTALS
        .iter()
        .any(|(.., subtracted)| *subtracted == Some(name));
    is_tax_box(name) || is_subtracted || OTHER_BOXES.contains(name)
}

struct Checker<'a> {
    boxes: &'a Boxes,
    digest: Digest,
    rules: &'a Rules,
    lang: Lang,
    findings: &'a mut Findings,
}

impl Checker<'_> {
    fn names(&mut self) {
        let Some(rule) = self.rules.unknown_box else {
            return;
        };
        for name in self
            .boxes
            .filled
            .keys()
            .filter(|name| !is_on_the_form(name))
        {
            let message = say!(
                self.lang,
                "box {name} is not a known box of the CA3, so it counts in no total",
                "la case {name} n'est pas une case connue de la CA3, et ne compte dans aucun total"
            );
            self.raise(rule, name, message);
        }
    }

    fn rates(&mut self) -> usize {
        let mut checked = 0;
        for (name, _) in RATES {
            let Some((base, due)) = tax_on_base(self.boxes, name) else {
                continue;
            };
            checked += 1;

            let tax = self.boxes.euros(name).cloned().unwrap_or_default();
            if (tax.clone() - &due).abs() > Amount::from_cents(100) {
                let [tax, base, due] = [&tax, base, &due].map(|amount| shown(amount, self.lang));
                let message = say!(
                    self.lang,
                    "box {name} holds a tax of {tax}, and its base of {base} gives {due}",
                    "la case {name} porte une taxe de {tax}, et sa base de {base} donne {due}"
                );
                self.raise(self.rules.rate, name, message);
            }
        }
        checked
    }

    fn totals(&mut self) -> usize {
        let mut checked = 0;
        // A blank total stands for what it should hold, so that later totals can still be checked.
        let mut implied = BTreeMap::new();
        for (name, added, subtracted) in TOTALS {
            let value_of = |part: &str| self.boxes.euros(part).or(implied.get(part));
            let Some((due, formula)) = compute(added, subtracted, value_of) else {
                self.total_without_parts(name);
                continue;
            };
            if self.boxes.euros(name).is_some() {
                checked += 1;
            }
            self.total(name, &due, &formula);
            implied.insert(name, due);
        }
        checked
    }

    fn total_without_parts(&mut self, name: &str) {
        if let Some(rule) = self.rules.incomplete
            && self
                .boxes
                .euros(name)
                .is_some_and(|stated| !stated.is_zero())
        {
            let message = say!(
                self.lang,
                "box {name} is a total, and none of its boxes is given",
                "la case {name} est un total, et aucune de ses cases n'est fournie"
            );
            self.raise(rule, name, message);
        }
    }

    fn total(&mut self, name: &str, due: &Amount, formula: &str) {
        let should = shown(due, self.lang);
        let message = match self.boxes.euros(name) {
            Some(stated) if stated == due => return,
            Some(stated) => {
                let stated = shown(stated, self.lang);
                say!(
                    self.lang,
                    "box {name} holds {stated}, and should hold {should} (boxes {formula})",
                    "la case {name} porte {stated} au lieu de {should} (cases {formula})"
                )
            }
            None if due.is_zero() || self.may_be_blank(name, formula) => return,
            None => say!(
                self.lang,
                "box {name} is blank, and should hold {should} (boxes {formula})",
                "la case {name} est vide au lieu de porter {should} (cases {formula})"
            ),
        };
        self.raise(self.rules.total, name, message);
    }

    fn may_be_blank(&self, name: &str, formula: &str) -> bool {
        match name {
            _ if self.rules.incomplete.is_none() => true,
            // Many sheets go straight to the net amount, which is checked against the implied TD.
            "TD" => self.boxes.euros("28").is_some(),
            // Likewise many stop at 28, when 32 would only repeat it.
            "32" => formula == "28",
            _ => false,
        }
    }

    fn raise(&mut self, rule: &Rule, name: &str, message: String) {
        let filled = self.boxes.filled.get(name);
        let place = filled.map_or(&self.boxes.place, |filled| &filled.place);
        let finding = Finding::worded(rule, message, self.lang)
            .at(place.clone())
            .identified_by(self.digest.chain(name));
        self.findings.push(finding);
    }
}

/// What a total should hold, and from which boxes, as in `16 − 23`. `None` if all of them are
/// blank.
fn compute<'a>(
    added: &[&str],
    subtracted: Option<&str>,
    value_of: impl Fn(&str) -> Option<&'a Amount>,
) -> Option<(Amount, String)> {
    let mut due = Amount::ZERO;
    let mut terms = Vec::new();
    for part in added {
        if let Some(amount) = value_of(part) {
            due += amount;
            terms.push(*part);
        }
    }

    let sum = terms.join(" + ");
    if let Some(part) = subtracted
        && let Some(amount) = value_of(part)
    {
        let sum = if terms.is_empty() { "0" } else { &sum };
        return Some(((due - amount).max(Amount::ZERO), format!("{sum} − {part}")));
    }
    (!terms.is_empty()).then_some((due, sum))
}

/// A line's rounded base, and the tax computed from it.
pub(super) fn tax_on_base<'a>(boxes: &'a Boxes, name: &str) -> Option<(&'a Amount, Amount)> {
    let (_, thousandths) = RATES.into_iter().find(|(line, _)| *line == name)?;
    let base = boxes.euros(&format!("{name} base"))?;
    let rate = Amount::from_cents(thousandths) * &Amount::from_cents(10);
    Some((base, to_euro(&(rate * base))))
}
