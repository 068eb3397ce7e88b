//! A return's own arithmetic, as its form prescribes it. Totals add the rounded boxes.

use std::collections::BTreeMap;

use gate_core::{Digest, Finding, Findings, GateError, Lang, Rule, say};
use gate_values::Amount;

use super::{
    boxes::{Boxes, shown, to_euro},
    form::{Form, Limit, Presence, Total, tax_at},
};

pub(crate) const fn total_rule(id: &'static str) -> Rule {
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
    .details("The tax is more than one euro from the base times the rate that the form prints.")
}

pub(crate) const fn excess_rule(id: &'static str) -> Rule {
    Rule::error(
        id,
        "A box is beyond what the form allows",
        "Check the amount, and the line it is on.",
    )
    .french(
        "Une case dépasse ce que permet le formulaire",
        "Vérifiez le montant, et la ligne où il est porté.",
    )
    .details("A refund is larger than the credit, a part than its whole, or a box is negative.")
}

/// The rules under which a gate reports faults of arithmetic.
pub(crate) struct Rules {
    pub total: &'static Rule,
    pub excess: &'static Rule,
    pub rate: Option<&'static Rule>,
    /// For a total that has no parts. Without it, an extract of a return is accepted, blank totals
    /// and all.
    pub incomplete: Option<&'static Rule>,
    pub unknown_box: Option<&'static Rule>,
}

/// Checks rates, totals and limits, and returns how many rates and totals could be checked.
pub(crate) fn check(
    form: &Form,
    boxes: &Boxes,
    rules: &Rules,
    lang: Lang,
    findings: &mut Findings,
) -> Result<usize, GateError> {
    if rules.incomplete.is_some() && !boxes.filled.keys().any(|name| form.has_box(name)) {
        return Err(GateError::Input(format!(
            "{} holds no box of a {}, such as 16 or 28",
            boxes.place, form.name
        )));
    }

    let mut checker = Checker {
        form,
        boxes,
        implied: BTreeMap::new(),
        digest: boxes.digest(),
        rules,
        lang,
        findings,
    };
    checker.names();
    checker.signs();
    let checked = checker.rates() + checker.totals();
    for limit in &form.limits {
        checker.limit(limit);
    }
    Ok(checked)
}

struct Checker<'a> {
    form: &'a Form,
    boxes: &'a Boxes,
    /// A blank total stands for what it should hold, so that later totals can still be checked.
    implied: BTreeMap<&'static str, Amount>,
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
        let form = self.form.name;
        for name in self.boxes.filled.keys() {
            // Spreadsheets often put a zero in the base column of every row.
            let is_padding = name.ends_with(" base") && !self.holds_amount(name);
            if self.form.has_box(name) || is_padding {
                continue;
            }
            let message = say!(
                self.lang,
                "box {name} is not a known box of the {form}, so it counts in no total",
                "la case {name} n'est pas une case connue de la {form}, et ne compte dans aucun \
                 total"
            );
            self.raise(rule, name, message);
        }
    }

    fn signs(&mut self) {
        for (name, filled) in &self.boxes.filled {
            if filled.euros.is_negative() && self.form.has_box(name) {
                let stated = shown(&filled.euros, self.lang);
                let message = say!(
                    self.lang,
                    "box {name} holds {stated}, and the form takes no negative amount",
                    "la case {name} porte {stated}, et le formulaire n'admet aucune somme négative"
                );
                self.raise(self.rules.excess, name, message);
            }
        }
    }

    fn rates(&mut self) -> usize {
        let Some(rule) = self.rules.rate else {
            return 0;
        };
        let mut checked = 0;
        for name in self.form.lines.iter().map(|line| line.name) {
            let Some((base, due)) = tax_on_base(self.form, self.boxes, name) else {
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
                self.raise(rule, name, message);
            }
        }
        checked
    }

    fn totals(&mut self) -> usize {
        let mut checked = 0;
        for (name, total) in self.form.totals() {
            if total.presence == Presence::Optional && !self.holds_amount(name) {
                continue;
            }
            let Some((due, formula)) = total.compute(|part| self.value(part)) else {
                self.total_without_parts(name);
                continue;
            };
            if self.boxes.euros(name).is_some() {
                checked += 1;
            }
            self.total(name, total, &due, &formula);
            self.implied.insert(name, due);
        }
        checked
    }

    fn total_without_parts(&mut self, name: &str) {
        if let Some(rule) = self.rules.incomplete
            && self.holds_amount(name)
        {
            let message = say!(
                self.lang,
                "box {name} is a total, and none of its boxes is given",
                "la case {name} est un total, et aucune de ses cases n'est fournie"
            );
            self.raise(rule, name, message);
        }
    }

    fn total(&mut self, name: &str, total: &Total, due: &Amount, formula: &str) {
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
            None if due.is_zero() || self.may_be_blank(name, total, due) => return,
            None => say!(
                self.lang,
                "box {name} is blank, and should hold {should} (boxes {formula})",
                "la case {name} est vide au lieu de porter {should} (cases {formula})"
            ),
        };
        self.raise(self.rules.total, name, message);
    }

    /// Many sheets skip TD and go straight to 28, and many stop there when 32 would only repeat it.
    fn may_be_blank(&self, name: &str, total: &Total, due: &Amount) -> bool {
        if self.rules.incomplete.is_none() {
            return true;
        }
        let repeats = total.added.first().and_then(|first| self.value(first)) == Some(due);
        let is_carried = self
            .form
            .totals()
            .any(|(later, total)| total.added.contains(&name) && self.boxes.euros(later).is_some());
        total.presence == Presence::Subtotal && (repeats || is_carried)
    }

    fn limit(&mut self, limit: &Limit) {
        let ceiling = limit.ceiling;
        let is_extract = self.rules.incomplete.is_none();
        if is_extract && self.boxes.euros(ceiling).is_none() {
            return;
        }

        let mut names = limit.boxes.clone();
        names.retain(|name| self.holds_amount(name));
        let sum: Amount = names.iter().filter_map(|name| self.value(name)).sum();
        let most = self.value(ceiling).cloned().unwrap_or_default();
        if let Some(first) = names.first()
            && sum > most
        {
            let names = names.join(" + ");
            let [sum, most] = [&sum, &most].map(|amount| shown(amount, self.lang));
            let message = say!(
                self.lang,
                "box {names} holds {sum}, which is more than the {most} of box {ceiling}",
                "la case {names} porte {sum}, soit plus que les {most} de la case {ceiling}"
            );
            self.raise(self.rules.excess, first, message);
        }
    }

    fn value(&self, name: &str) -> Option<&Amount> {
        self.boxes.euros(name).or(self.implied.get(name))
    }

    fn holds_amount(&self, name: &str) -> bool {
        self.boxes.euros(name).is_some_and(|euros| !euros.is_zero())
    }

    fn raise(&mut self, rule: &Rule, name: &str, message: String) {
        let finding = Finding::worded(rule, message, self.lang)
            .at(self.boxes.place_of(name))
            .identified_by(self.digest.chain(name));
        self.findings.push(finding);
    }
}

/// A line's rounded base, and the tax computed from it.
pub(super) fn tax_on_base<'a>(
    form: &Form,
    boxes: &'a Boxes,
    name: &str,
) -> Option<(&'a Amount, Amount)> {
    let rate = form.rate(name)?;
    let base = boxes.euros(&format!("{name} base"))?;
    Some((base, to_euro(&tax_at(rate, base))))
}
