//! One check, from the files to the outcome.

use gate_core::{Artifact, Context, Finding, GateError, Lang, Outcome, Text, say};
use gate_dolibarr::Snapshot;
use gate_values::Amount;
use serde_json::json;

use super::{
    Basis, VatConfig, VatInput,
    books::{Books, set_up_basis},
    compare::{Difference, differences},
    declaration::{Declaration, Layout},
    entries::Entries,
    period::Period,
    previous, report, rules,
};
use crate::{
    fiscal::{
        arithmetic,
        boxes::{Boxes, shown},
        form::CA3,
    },
    snapshot,
};

/// The lines on which the firm chooses what becomes of a credit. The form's limits bound them.
const CHOICES: [&str; 2] = ["26", "AA"];

/// Rates are left to the comparison, since the books give both the base and the tax.
const ARITHMETIC: arithmetic::Rules = arithmetic::Rules {
    total: &rules::TOTAL,
    excess: &rules::EXCESS,
    rate: None,
    incomplete: Some(&rules::TOTAL),
    unknown_box: Some(&rules::UNKNOWN_BOX),
};

pub(super) fn check(
    input: &VatInput,
    config: &VatConfig,
    cx: &Context,
) -> Result<Outcome, GateError> {
    let period = config.period()?;
    let mut prepared = Boxes::read(&input.prepared, Some(&CA3))?;
    prepared.drop_column_sums(|_| true);
    let filed = input.previous.as_ref();
    let filed = filed.map(|it| Boxes::read(it, Some(&CA3))).transpose()?;
    let carried = previous::carried_credit(filed.as_ref(), config)?;
    let mut declared = config.declared()?;
    declared.extend(carried.clone().map(|credit| ("22".to_owned(), credit)));
    for name in CHOICES {
        declared.extend(
            prepared
                .euros(name)
                .map(|euros| (name.to_owned(), euros.clone())),
        );
    }

    let snapshot = read_books(&input.snapshot)?;
    cx.checkpoint(1, 2)?;
    let books = Books::new(&snapshot, config)?;
    let entries = Entries::of(&books, period);
    let Comparison {
        declaration,
        differences,
        unchecked_assets,
    } = Comparison::closest(&prepared, &entries, &declared, config);

    let lang = cx.scope().lang;
    let in_books = input.snapshot.location();
    let mut findings = cx.findings();
    for finding in report::uncounted(&entries, &books, &in_books, lang) {
        findings.push(finding);
    }
    for difference in &differences {
        findings.push(difference.finding(&prepared, &declaration, period, lang));
    }
    arithmetic::check(&CA3, &prepared, &ARITHMETIC, lang, &mut findings)?;

    if let Some(amount) = unchecked_assets {
        findings.push(assets_finding(&amount, period, lang).at(prepared.place_of("19")));
    }
    let carries_credit = prepared.euros("22").is_some_and(|euros| !euros.is_zero());
    if carried.is_none()
        && !carries_credit
        && let Some(finding) = previous::forgotten_credit(&books, period, config, lang)
    {
        findings.push(finding.at(prepared.place.clone()));
    }
    if let Some(filed) = &filed
        && let Some(finding) = previous::other_return(filed, &books, period, config, lang)
    {
        findings.push(finding.at(filed.place_of("16")));
    }
    if let Some(finding) = other_basis(&books, lang) {
        findings.push(finding.at(in_books));
    }
    let partial = &rules::PARTIAL_SNAPSHOT;
    snapshot::report_warnings(&snapshot, &input.snapshot, partial, lang, &mut findings);

    let rows = report::rows(&prepared, &declaration);
    let mut outcome = Outcome::from(findings)
        .retryable()
        .summary("period", period.to_string())
        .summary("basis", json!(books.sales_basis))
        .summary("divergences", faults(&differences))
        .summary("unclassified", report::unclassified_summary(&entries))
        .summary("boxes", report::boxes_summary(&rows))
        .highlight(say!(lang, "Period", "Période"), period.to_string())
        .highlight(
            say!(lang, "Basis", "Exigibilité"),
            basis_name(books.sales_basis, lang),
        );
    let (title, balance) = balance(&declaration);
    outcome = outcome.highlight(title.get(lang), shown(&balance, lang));
    outcome.tables = report::tables(&rows, &books, lang);
    Ok(outcome)
}

struct Comparison<'a> {
    declaration: Declaration<'a>,
    differences: Vec<Difference>,
    /// What was moved from line 20 to line 19 on the prepared return's word.
    unchecked_assets: Option<Amount>,
}

impl<'a> Comparison<'a> {
    /// With credit notes laid out as the prepared return has them.
    fn closest(
        prepared: &Boxes,
        entries: &Entries<'a>,
        declared: &[(String, Amount)],
        config: &VatConfig,
    ) -> Self {
        let compare = |layout| {
            let mut declaration = Declaration::new(&entries.counted, layout, config.rounding);
            for (name, amount) in declared.iter().filter(|(_, amount)| !amount.is_zero()) {
                declaration.declare(name, amount);
            }
            Self::of(prepared, declaration)
        };

        let mut closest = compare(Layout::NOTICE);
        for layout in Layout::OTHERS {
            if faults(&closest.differences) == 0 {
                break;
            }
            let other = compare(layout);
            if faults(&other.differences) < faults(&closest.differences) {
                closest = other;
            }
        }
        closest
    }

    fn of(prepared: &Boxes, mut declaration: Declaration<'a>) -> Self {
        // No invoice says that it is for a fixed asset. Unless a setting does, only the sum of the
        // two lines can be checked.
        let assets = prepared.filled.get("19").map(|filled| filled.exact.clone());
        let unchecked_assets = assets.filter(|assets| {
            !declaration.boxes.contains_key("19")
                && *assets > Amount::ZERO
                && assets.round_half_up(0) <= declaration.euros("20")
        });
        if let Some(assets) = &unchecked_assets {
            let moved = assets.clone().min(declaration.exact("20"));
            declaration.declare("19", &moved);
            declaration.declare("20", &-moved);
        }
        Self {
            differences: differences(prepared, &declaration),
            declaration,
            unchecked_assets,
        }
    }
}

fn faults(differences: &[Difference]) -> usize {
    differences.iter().filter(|it| it.is_fault()).count()
}

fn read_books(artifact: &Artifact) -> Result<Snapshot, GateError> {
    let snapshot = snapshot::read(artifact)?;
    let refused = |why: &str| Err(GateError::Input(format!("{}: {why}", artifact.name())));

    if snapshot.all_invoices().next().is_none() {
        return refused("it holds no invoice, so it cannot show what is due");
    }
    if let Some(firm) = &snapshot.firm {
        if firm.currency.as_deref().is_some_and(|code| code != "EUR") {
            return refused("the books are not kept in euros, as a CA3 is");
        }
        let is_foreign = |code| !["FR", "MC", "GP", "MQ", "RE"].contains(&code);
        if firm.country.as_deref().is_some_and(is_foreign) {
            return refused("the firm is not in France, so its invoices do not give a CA3");
        }
    }
    Ok(snapshot)
}

fn assets_finding(amount: &Amount, period: Period, lang: Lang) -> Finding {
    let stated = shown(amount, lang);
    let message = say!(
        lang,
        "box 19 holds {stated}, and the books do not say which bills are for fixed assets",
        "la case 19 porte {stated}, et les comptes ne disent pas quelles factures sont des \
         immobilisations"
    );
    Finding::worded(&rules::FIXED_ASSETS, message, lang)
        .identified_by(format!("{period}\0{amount}"))
}

fn other_basis(books: &Books<'_>, lang: Lang) -> Option<Finding> {
    let set_up = |constant| set_up_basis(books.snapshot, constant);
    let (sold, theirs, ours) = if set_up("TAX_MODE_SELL_PRODUCT") == Some(Basis::Receipts) {
        (
            Text::new("goods", "biens"),
            Basis::Receipts,
            Basis::Invoices,
        )
    } else {
        let theirs = set_up("TAX_MODE_SELL_SERVICE").filter(|it| *it != books.sales_basis)?;
        (Text::new("services", "services"), theirs, books.sales_basis)
    };

    let identity = json!([sold, theirs]).to_string();
    let sold = sold.get(lang);
    let [theirs, ours] = [theirs, ours].map(|basis| basis_name(basis, lang));
    let message = say!(
        lang,
        "Dolibarr counts VAT on {sold} by {theirs}, and this check by {ours}",
        "Dolibarr compte la TVA des {sold} sur les {theirs}, et ce contrôle sur les {ours}"
    );
    Some(Finding::worded(&rules::OTHER_BASIS, message, lang).identified_by(identity))
}

fn basis_name(basis: Basis, lang: Lang) -> &'static str {
    let name = match basis {
        Basis::Receipts => Text::new("receipts", "encaissements"),
        Basis::Invoices => Text::new("invoices", "débits"),
    };
    name.get(lang)
}

/// What the books leave to pay, or to the firm's credit.
fn balance(declaration: &Declaration<'_>) -> (Text, Amount) {
    let mut totals = declaration.with_totals();
    if let Some(credit) = totals.remove("25").filter(|credit| !credit.is_zero()) {
        return (
            Text::new("Credit in the books", "Crédit selon les comptes"),
            credit,
        );
    }
    let due = totals.remove("28").unwrap_or_default();
    (Text::new("Due in the books", "Dû selon les comptes"), due)
}
