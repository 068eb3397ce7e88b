//! The wrong twin of each of March's writes: drafted wrongly, or stored wrongly.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::Firm;
use crate::json::text;

/// A manifest that must send nothing.
#[derive(Deserialize)]
struct WrongManifest {
    what: String,
    expected: String,
    manifest: Value,
}

/// A snapshot's list, a text that tells one of its rows, a pointer in that row, and a wrong value.
type WrongValue = (&'static str, &'static str, &'static str, &'static str);

const WRONG_BOOKS: &[(&str, WrongValue)] = &[
    (
        "tax on top of a price with tax",
        ("/invoices", "R&amp;D", "/total_ttc", "71.96"),
    ),
    (
        "a text cut at its `<`",
        ("/invoices", "R&amp;D", "/lines/0/desc", "R&amp;D, si a"),
    ),
    (
        "dollars taken for euros",
        ("/supplierinvoices", "NR-1", "/multicurrency_code", "EUR"),
    ),
    (
        "another price in dollars",
        ("/invoices", "Lampes", "/multicurrency_total_ttc", "800"),
    ),
    (
        "a deposit stored as an invoice",
        ("/invoices", "Acompte", "/type", "0"),
    ),
    (
        "a deposit deducted in part",
        ("/invoices", "(DEPOSIT)", "/lines/0/total_ht", "-200"),
    ),
    (
        "a credit applied elsewhere",
        ("/discounts", "(CREDIT_NOTE)", "/fk_facture", "2"),
    ),
    (
        "no reverse charge",
        ("/supplierinvoices", "LW-7", "/vat_reverse_charge", "0"),
    ),
    (
        "a refund entered as a receipt",
        ("/banklines/1", "VIR-0319", "/amount", "60"),
    ),
    (
        "a whole total paid for the rest",
        ("/banklines/1", "VIR-0326", "/amount", "1051"),
    ),
    (
        "a fee entered as a receipt",
        ("/banklines/1", "Commission", "/amount", "6.25"),
    ),
    (
        "a transfer that arrives short",
        ("/banklines/2", "Virement interne", "/amount", "10"),
    ),
    (
        "another amount of VAT",
        ("/banklines/1", "TVA février", "/amount", "-3000"),
    ),
    (
        "a salary for someone else",
        ("/salaries", "Salaire de mars", "/fk_user", "1"),
    ),
    (
        "a salary paid with no bank line",
        ("/salarypayments", "VIR-0331", "/bank_line", "0"),
    ),
    (
        "another IBAN",
        (
            "/thirdpartyaccounts",
            "Principal",
            "/iban",
            "FR7699999000010000000000115",
        ),
    ),
    (
        "the firm's IBAN replaced",
        (
            "/bankaccounts",
            "51211",
            "/iban",
            "FR7699999000010000000000309",
        ),
    ),
    (
        "a customer's country changed",
        ("/thirdparties", "Lucioles", "/country_id", "5"),
    ),
];

pub(super) fn wrong_manifests(firm: &Firm<'_>) -> Result<()> {
    let twins: Vec<WrongManifest> = serde_json::from_str(include_str!("twins.json"))?;
    for twin in twins {
        firm.qa.write("twin.json", twin.manifest.to_string())?;
        let expected = format!("{}; 0 writes", twin.expected);
        firm.qa
            .check(&twin.what, &expected, || firm.apply("twin.json"));
    }
    Ok(())
}

pub(super) fn wrong_books(firm: &Firm<'_>) {
    let check = "check delta --manifest march.json --before before.json --after wrong.json";
    for (what, wrong) in WRONG_BOOKS {
        firm.qa
            .check(&format!("Books that hold {what}"), "exit 1, fail", || {
                let books = with(&firm.qa.read("after.json")?, wrong)?;
                firm.qa.write("wrong.json", books)?;
                Ok(firm.qa.gate(check)?.verdict())
            });
    }
}

fn with(snapshot: &str, &(list, sign, pointer, value): &WrongValue) -> Result<String> {
    let mut books: Value = serde_json::from_str(snapshot)?;
    books.as_object_mut().context("no snapshot")?.remove("hash");

    let rows = books.pointer_mut(list).and_then(Value::as_array_mut);
    let mut rows = rows.into_iter().flatten();
    let row = rows.find(|row| text(row, "").contains(sign));
    let field = row.and_then(|row| row.pointer_mut(pointer));
    *field.with_context(|| format!("{list} has no row with {sign} and {pointer}"))? = value.into();
    Ok(books.to_string())
}
