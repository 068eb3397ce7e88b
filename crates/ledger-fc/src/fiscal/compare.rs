//! Two declarations, box by box.

use std::collections::BTreeSet;

use gate_core::{ColumnKind, Finding, Findings, Lang, Table, say};
use gate_values::Amount;

use super::{
    Divergence,
    boxes::{Boxes, Filled, plain, shown},
    ca3,
    parity::{MISMATCH, ONE_SIDED, ROUNDING_METHOD},
};

/// Reports each box that differs, under an id drawn from `identity`, and lays all the boxes side by side.
pub(super) fn compare(
    prepared: &Boxes,
    filed: &Boxes,
    identity: &str,
    lang: Lang,
    findings: &mut Findings,
) -> (Vec<Divergence>, Table) {
    let titles = lang.pick(
        ["Box", "Prepared", "Filed", "Difference"],
        ["Case", "Préparé", "Déposé", "Écart"],
    );
    let kinds = [
        ColumnKind::Text,
        ColumnKind::Number,
        ColumnKind::Number,
        ColumnKind::Number,
    ];
    let mut table = Table::new(
        lang.pick("Boxes, in euros", "Cases, en euros"),
        titles.into_iter().zip(kinds),
    );
    let mut divergences = Vec::new();
    for name in BTreeSet::from_iter(prepared.filled.keys().chain(filed.filled.keys())) {
        let sides = [prepared, filed].map(|boxes| boxes.filled.get(name));
        let [ours, theirs] =
            sides.map(|side| side.map(|filled| filled.euros.clone()).unwrap_or_default());
        let [left, right] = sides.map(|side| side.map(|filled| plain(&filled.euros)));
        let cells = [&left, &right].map(|cell| cell.clone().unwrap_or_default());
        let gap = ours - &theirs;
        table.rows.push(
            [name.clone()]
                .into_iter()
                .chain(cells.clone())
                .chain([plain(&gap)])
                .collect(),
        );
        let finding = match sides {
            _ if gap.is_zero() => continue,
            [Some(ours), Some(theirs)] => {
                let base = [prepared, filed]
                    .into_iter()
                    .find_map(|boxes| ca3::tax_on_base(boxes, name));
                let base_name = format!("{name} base");
                let bases = prepared.euros(&base_name).zip(filed.euros(&base_name));
                differing(
                    name,
                    ours,
                    theirs,
                    base.filter(|_| bases.is_none_or(|(ours, theirs)| ours == theirs)),
                    lang,
                )
            }
            [Some(only), None] => {
                let amount = shown(&only.euros, lang);
                let message = say!(
                    lang,
                    "box {name}: {amount} prepared, and nothing filed",
                    "case {name} : {amount} préparé, et rien de déposé"
                );
                Finding::worded(&ONE_SIDED, message, lang).at(only.place.clone())
            }
            [None, Some(only)] => {
                let amount = shown(&only.euros, lang);
                let message = say!(
                    lang,
                    "box {name}: {amount} filed, and nothing prepared",
                    "case {name} : {amount} déposé, et rien de préparé"
                );
                Finding::worded(&ONE_SIDED, message, lang).at(only.place.clone())
            }
            [None, None] => continue,
        };
        findings.push(finding.identified_by([identity, name, &cells.join("\0")].join("\0")));
        divergences.push(Divergence {
            name: name.clone(),
            prepared: left,
            filed: right,
        });
    }
    (divergences, table)
}

fn differing(
    name: &str,
    ours: &Filled,
    theirs: &Filled,
    on_base: Option<(&Amount, Amount)>,
    lang: Lang,
) -> Finding {
    let [prepared, filed] =
        [ours, theirs].map(
            |side| match [&side.euros, &side.exact].map(|n| shown(n, lang)) {
                [euros, exact] if euros == exact => euros,
                [euros, exact] => format!("{euros} ({exact})"),
            },
        );
    let message = say!(
        lang,
        "box {name}: {prepared} prepared, {filed} filed",
        "case {name} : {prepared} préparé, {filed} déposé"
    );
    let is_one_euro = (ours.euros.clone() - &theirs.euros).abs() == Amount::from_cents(100);
    let finding = match on_base
        .filter(|(_, tax)| is_one_euro && [&ours.euros, &theirs.euros].contains(&tax))
    {
        Some((base, tax)) => {
            let [base, tax] = [base, &tax].map(|amount| shown(amount, lang));
            let message = say!(
                lang,
                "{message}; {tax} is the tax on the rounded base of {base}, and the other fits rounding the ledger's tax",
                "{message} ; {tax} est la taxe sur la base arrondie de {base}, l'autre cadre avec l'arrondi de la taxe comptabilisée"
            );
            Finding::worded(&ROUNDING_METHOD, message, lang)
        }
        None => Finding::worded(&MISMATCH, message, lang),
    };
    finding.at(ours.place.clone())
}
