//! The arithmetic of the CA3, the French VAT return. Totals add the rounded boxes.

use std::collections::BTreeMap;

use gate_core::{Finding, Findings, GateError, Lang, Rule, say};
use gate_values::Amount;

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

/// The boxes that enter no total, on the form of 2022 and on the one before it.
const OTHERS: &str = "A1 A2 A3 A4 A5 B1 B2 B3 B4 B5 E1 E2 E3 E4 E5 E6 F1 F2 F3 F4 F5 F6 F7 F8 F9 17 18 22A 24 2E AA \
                      X1 X2 X3 X4 Y1 Y2 Y3 Y4 Y5 Y6 Z1 Z2 Z3 Z4 01 02 03 04 05 06 07 2A 2B 2D 3A 3B 3C 5A 6A 6B 7A 7B 7C";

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
    Rule::error(id, "A tax does not fit its base", "Check the base, and the line it is on.")
        .french("Une taxe ne correspond pas à sa base", "Vérifiez la base, et la ligne où elle est portée.")
        .details("On line 08, 09 or 9B of a CA3, the tax is more than one euro from the rate times the base.")
}

/// The rules under which a gate reports faults of arithmetic.
pub(super) struct Rules {
    pub total: &'static Rule,
    pub rate: &'static Rule,
    /// For a total that has no parts. Without it, an extract of a return is accepted, blank totals and all.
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
    let is_known = |name: &str| {
        TOTALS
            .iter()
            .any(|(total, parts, _)| *total == name || parts.contains(&name))
    };
    let exists = |name: &str| {
        let name = name.strip_suffix(" base").unwrap_or(name);
        let mut others = OTHERS
            .split(' ')
            .chain(TOTALS.iter().filter_map(|(_, _, taken)| *taken));
        is_known(name) || others.any(|other| other == name)
    };
    if rules.incomplete.is_some() && !boxes.filled.keys().any(|name| is_known(name)) {
        return Err(GateError::Input(format!(
            "{} holds no tax box of a CA3, such as 08, 16 or 28",
            boxes.place
        )));
    }
    let digest = boxes.digest();
    let mut raise = |rule: &Rule, name: &str, message: String| {
        let place = boxes
            .filled
            .get(name)
            .map_or(&boxes.place, |filled| &filled.place)
            .clone();
        findings.push(
            Finding::worded(rule, message, lang)
                .at(place)
                .identified_by(digest.chain(name)),
        );
    };
    if let Some(rule) = rules.unknown_box {
        for name in boxes.filled.keys().filter(|name| !exists(name)) {
            let message = say!(
                lang,
                "box {name} is not a known box of the CA3, so it counts in no total",
                "la case {name} n'est pas une case connue de la CA3, et ne compte dans aucun total"
            );
            raise(rule, name, message);
        }
    }
    let mut checked = 0;
    for (name, _) in RATES {
        let Some((base, due)) = tax_on_base(boxes, name) else {
            continue;
        };
        let tax = boxes.euros(name).cloned().unwrap_or_default();
        checked += 1;
        if (tax.clone() - &due).abs() > Amount::from_cents(100) {
            let [tax, base, due] = [&tax, base, &due].map(|amount| shown(amount, lang));
            let message = say!(
                lang,
                "box {name} holds a tax of {tax}, and its base of {base} gives {due}",
                "la case {name} porte une taxe de {tax}, et sa base de {base} donne {due}"
            );
            raise(rules.rate, name, message);
        }
    }
    // A blank total stands for what it should hold, so that the totals after it can still be checked.
    let mut implied = BTreeMap::new();
    for (name, added, taken) in TOTALS {
        let value = |part: &'static str| Some((part, boxes.euros(part).or(implied.get(part))?));
        let (added, less) = (
            Vec::from_iter(added.iter().copied().filter_map(value)),
            taken.and_then(value),
        );
        let stated = boxes.euros(name);
        if added.is_empty() && less.is_none() {
            if let Some(rule) = rules
                .incomplete
                .filter(|_| stated.is_some_and(|stated| !stated.is_zero()))
            {
                let message = say!(
                    lang,
                    "box {name} is a total, and none of its boxes is given",
                    "la case {name} est un total, et aucune de ses cases n'est fournie"
                );
                raise(rule, name, message);
            }
            continue;
        }
        let mut due = added.iter().map(|(_, amount)| *amount).sum::<Amount>();
        let mut formula = Vec::from_iter(added.iter().map(|(part, _)| *part)).join(" + ");
        if let Some((part, amount)) = less {
            due = (due - amount).max(Amount::ZERO);
            formula = format!(
                "{} − {part}",
                if formula.is_empty() { "0" } else { &formula }
            );
        }
        let should = shown(&due, lang);
        checked += usize::from(stated.is_some());
        match (stated, rules.incomplete) {
            (Some(stated), _) if *stated != due => {
                let stated = shown(stated, lang);
                let message = say!(
                    lang,
                    "box {name} holds {stated}, and should hold {should} (boxes {formula})",
                    "la case {name} porte {stated} au lieu de {should} (cases {formula})"
                );
                raise(rules.total, name, message);
            }
            // Many sheets go straight to the net amount, which is then checked against the implied TD.
            (None, _) if name == "TD" && boxes.euros("28").is_some() => {}
            // Likewise many stop at 28, when 32 would only repeat it.
            (None, _) if name == "32" && formula == "28" => {}
            (None, Some(_)) if !due.is_zero() => {
                let message = say!(
                    lang,
                    "box {name} is blank, and should hold {should} (boxes {formula})",
                    "la case {name} est vide au lieu de porter {should} (cases {formula})"
                );
                raise(rules.total, name, message);
            }
            _ => {}
        }
        implied.insert(name, due);
    }
    Ok(checked)
}

/// A line's rounded base, and the tax computed from it.
pub(super) fn tax_on_base<'a>(boxes: &'a Boxes, name: &str) -> Option<(&'a Amount, Amount)> {
    let (_, thousandths) = RATES.into_iter().find(|(line, _)| *line == name)?;
    let base = boxes.euros(&format!("{name} base"))?;
    let rate = Amount::from_cents(thousandths) * &Amount::from_cents(10);
    Some((base, to_euro(&(rate * base))))
}
