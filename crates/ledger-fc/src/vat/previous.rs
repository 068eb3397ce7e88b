//! The period before: the credit that it leaves, and whether its return fits the books.

use gate_core::{Finding, GateError, Lang, say};
use gate_values::Amount;

use super::{
    VatConfig,
    books::Books,
    config,
    declaration::{Declaration, Layout},
    entries::Entries,
    period::Period,
    rules,
};
use crate::fiscal::boxes::{Boxes, shown};

pub(super) fn carried_credit(
    filed: Option<&Boxes>,
    config: &VatConfig,
) -> Result<Option<Amount>, GateError> {
    match (filed, &config.carried_credit) {
        (None, None) => Ok(None),
        (None, Some(credit)) => config::amount("carried_credit", credit).map(Some),
        (Some(filed), None) => Ok(Some(credit_left(filed))),
        (Some(_), Some(_)) => Err(GateError::Setting(
            "give either the previous return or `carried_credit`".to_owned(),
        )),
    }
}

/// Line 27, or what it would hold if it was left blank.
fn credit_left(filed: &Boxes) -> Amount {
    if let Some(credit) = filed.euros("27") {
        return credit.clone();
    }
    let line = |name: &str| filed.euros(name).cloned().unwrap_or_default();
    let credit = match filed.euros("25") {
        Some(credit) => credit.clone(),
        None => line("23") - &line("16"),
    };
    (credit - &line("26") - &line("AA")).max(Amount::ZERO)
}

/// The file may be another month's, or the books may have changed since it was filed.
pub(super) fn other_return(
    filed: &Boxes,
    books: &Books<'_>,
    period: Period,
    config: &VatConfig,
    lang: Lang,
) -> Option<Finding> {
    let stated = filed.euros("16")?;
    let previous = period.previous();
    let entries = Entries::of(books, previous);
    if entries.counted.is_empty() {
        return None;
    }

    let gross = |layout| {
        let declaration = Declaration::new(&entries.counted, layout, config.rounding);
        declaration.with_totals().remove("16").unwrap_or_default()
    };
    // Each rate's line may have been rounded the other way.
    let fits = |layout| (gross(layout) - stated).abs() <= Amount::from_cents(300);
    if fits(Layout::NOTICE) || Layout::OTHERS.into_iter().any(fits) {
        return None;
    }

    let expected = gross(Layout::NOTICE);
    let identity = format!("{previous}\0{stated}\0{expected}");
    let [stated, expected] = [stated, &expected].map(|amount| shown(amount, lang));
    let message = say!(
        lang,
        "box 16 of the previous return holds {stated}, and the invoices of {previous} give \
         {expected}",
        "la case 16 de la déclaration précédente porte {stated}, et les factures de {previous} \
         donnent {expected}"
    );
    Some(Finding::worded(&rules::PREVIOUS_RETURN, message, lang).identified_by(identity))
}

/// The books cannot show whether a credit was refunded, but they show that there was one.
pub(super) fn forgotten_credit(
    books: &Books<'_>,
    period: Period,
    config: &VatConfig,
    lang: Lang,
) -> Option<Finding> {
    let previous = period.previous();
    let entries = Entries::of(books, previous);
    let declaration = Declaration::new(&entries.counted, Layout::NOTICE, config.rounding);
    let credit = declaration
        .with_totals()
        .remove("25")
        .filter(|credit| !credit.is_zero())?;

    let credit = shown(&credit, lang);
    let message = say!(
        lang,
        "the invoices of {previous} give a credit of {credit}, and box 22 is blank",
        "les factures de {previous} donnent un crédit de {credit}, et la case 22 est vide"
    );
    Some(Finding::worded(&rules::CARRIED_CREDIT, message, lang).identified_by(period.to_string()))
}
