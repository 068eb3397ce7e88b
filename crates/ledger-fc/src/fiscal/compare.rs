//! Two declarations, box by box.

use std::collections::BTreeSet;

use gate_core::{ColumnKind, Finding, Findings, Lang, Table, Text, say};
use gate_values::Amount;

use super::{
    Divergence,
    arithmetic::tax_on_base,
    boxes::{BoxAmount, Boxes, plain, shown},
    form::Form,
    parity::{MISMATCH, ONE_SIDED, ROUNDING_METHOD},
};

/// Reports each box that differs, under an id drawn from `identity`, and lays all the boxes side by
/// side.
pub(super) fn compare(
    form: &Form,
    prepared: &Boxes,
    filed: &Boxes,
    identity: &str,
    lang: Lang,
    findings: &mut Findings,
) -> (Vec<Divergence>, Table) {
    let columns = [
        (Text::new("Box", "Case").get(lang), ColumnKind::Text),
        (
            Text::new("Prepared", "Préparé").get(lang),
            ColumnKind::Number,
        ),
        (Text::new("Filed", "Déposé").get(lang), ColumnKind::Number),
        (
            Text::new("Difference", "Écart").get(lang),
            ColumnKind::Number,
        ),
    ];
    let mut table = Table::new(say!(lang, "Boxes, in euros", "Cases, en euros"), columns);

    let mut divergences = Vec::new();
    for name in BTreeSet::from_iter(prepared.filled.keys().chain(filed.filled.keys())) {
        let sides = [prepared.euros(name), filed.euros(name)];
        let [ours, theirs] = sides.map(|euros| euros.cloned().unwrap_or_default());
        let difference = ours - &theirs;
        let [left, right] = sides.map(|euros| euros.map(plain).unwrap_or_default());
        let box_identity = format!("{identity}\0{name}\0{left}\0{right}");
        table
            .rows
            .push(vec![name.clone(), left, right, plain(&difference)]);

        if !difference.is_zero()
            && let Some(finding) = finding(form, name, prepared, filed, lang)
        {
            findings.push(finding.identified_by(box_identity));
            let [prepared, filed] = sides.map(|euros| euros.map(plain));
            divergences.push(Divergence {
                name: name.clone(),
                prepared,
                filed,
            });
        }
    }
    (divergences, table)
}

fn finding(
    form: &Form,
    name: &str,
    prepared: &Boxes,
    filed: &Boxes,
    lang: Lang,
) -> Option<Finding> {
    let (only, message) = match (prepared.filled.get(name), filed.filled.get(name)) {
        (Some(ours), Some(theirs)) => {
            let on_base = tax_on_agreed_base(form, name, prepared, filed);
            return Some(differing(name, ours, theirs, on_base, lang));
        }
        (Some(only), None) => {
            let amount = shown(&only.euros, lang);
            let message = say!(
                lang,
                "box {name}: {amount} prepared, and nothing filed",
                "case {name} : {amount} préparé, et rien de déposé"
            );
            (only, message)
        }
        (None, Some(only)) => {
            let amount = shown(&only.euros, lang);
            let message = say!(
                lang,
                "box {name}: {amount} filed, and nothing prepared",
                "case {name} : {amount} déposé, et rien de préparé"
            );
            (only, message)
        }
        (None, None) => return None,
    };
    Some(Finding::worded(&ONE_SIDED, message, lang).at(only.place.clone()))
}

/// A line's base and the tax on it, unless the two sides give different bases.
fn tax_on_agreed_base<'a>(
    form: &Form,
    name: &str,
    prepared: &'a Boxes,
    filed: &'a Boxes,
) -> Option<(&'a Amount, Amount)> {
    match (
        tax_on_base(form, prepared, name),
        tax_on_base(form, filed, name),
    ) {
        (Some(ours), Some(theirs)) if ours != theirs => None,
        (ours, theirs) => ours.or(theirs),
    }
}

/// `101`, or `101 (100.50)` if it was rounded.
fn shown_with_exact(amount: &BoxAmount, lang: Lang) -> String {
    let euros = shown(&amount.euros, lang);
    let exact = shown(&amount.exact, lang);
    if euros == exact {
        euros
    } else {
        format!("{euros} ({exact})")
    }
}

fn differing(
    name: &str,
    ours: &BoxAmount,
    theirs: &BoxAmount,
    on_base: Option<(&Amount, Amount)>,
    lang: Lang,
) -> Finding {
    let prepared = shown_with_exact(ours, lang);
    let filed = shown_with_exact(theirs, lang);
    let message = say!(
        lang,
        "box {name}: {prepared} prepared, {filed} filed",
        "case {name} : {prepared} préparé, {filed} déposé"
    );

    let is_one_euro = (ours.euros.clone() - &theirs.euros).abs() == Amount::from_cents(100);
    let finding = match on_base {
        Some((base, tax)) if is_one_euro && (tax == ours.euros || tax == theirs.euros) => {
            let [base, tax] = [base, &tax].map(|amount| shown(amount, lang));
            let message = say!(
                lang,
                "{message}; {tax} is the tax on the rounded base of {base}, and the other fits \
                 rounding the ledger's tax",
                "{message} ; {tax} est la taxe sur la base arrondie de {base}, l'autre cadre \
                 avec l'arrondi de la taxe comptabilisée"
            );
            Finding::worded(&ROUNDING_METHOD, message, lang)
        }
        _ => Finding::worded(&MISMATCH, message, lang),
    };
    finding.at(ours.place.clone())
}
