//! Booked supplier invoices as claims, to be checked against the suppliers' own files.

use std::collections::HashMap;

use gate_values::Amount;
use serde::Serialize;

use crate::{Document, Invoice, InvoiceKind, Side, Snapshot, Status, ThirdParty};

/// What the books say of one supplier invoice. Its JSON is a claims file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct InvoiceClaims {
    /// Dolibarr's number.
    #[serde(rename = "ref")]
    pub reference: String,
    /// The supplier's name.
    pub supplier: Option<String>,
    /// The name of the uploaded file that should bear the claims out.
    pub original: Option<String>,
    /// That file's folder, under Dolibarr's documents folder.
    pub folder: Option<String>,
    /// The number, the date, the totals and the supplier's VAT id, where the books have them.
    pub fields: Vec<Claim>,
}

/// One value that the original should show.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Claim {
    /// Its role, such as `total`.
    pub name: &'static str,
    /// Such as `amount`.
    pub kind: &'static str,
    /// As the books hold it, such as `120.00`.
    pub value: String,
    /// Set for an amount that is not in the firm's currency.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
}

/// The claims of each supplier invoice that is neither a draft nor abandoned.
pub fn supplier_claims(snapshot: &Snapshot) -> Vec<InvoiceClaims> {
    let parties: HashMap<_, _> = snapshot
        .third_parties
        .iter()
        .map(|party| (&party.id, party))
        .collect();
    let mut uploads = HashMap::<_, Vec<_>>::new();
    for document in &snapshot.documents {
        if !document.is_generated
            && let Some((Side::Supplier, id)) = &document.invoice
        {
            uploads.entry(id).or_default().push(document);
        }
    }

    let claims = |invoice: &Invoice| {
        let supplier = invoice
            .third_party
            .as_ref()
            .and_then(|id| parties.get(id).copied());
        let original = uploads
            .get(&invoice.id)
            .and_then(|uploads| original(invoice, uploads));
        InvoiceClaims {
            reference: invoice.reference.clone(),
            supplier: supplier.map(|supplier| supplier.name.clone()),
            original: original.map(|document| document.name.clone()),
            folder: original.and_then(|document| document.folder.clone()),
            fields: fields(invoice, supplier),
        }
    };
    let is_booked =
        |invoice: &&Invoice| !matches!(invoice.status, Status::Draft | Status::Abandoned);
    snapshot
        .supplier_invoices
        .iter()
        .filter(is_booked)
        .map(claims)
        .collect()
}

/// The claims of the booked supplier invoice with this ref, in any letter case.
pub fn claims_of<'a>(all: &'a [InvoiceClaims], reference: &str) -> Option<&'a InvoiceClaims> {
    all.iter()
        .find(|claims| claims.reference.eq_ignore_ascii_case(reference))
}

/// A file named after the supplier's number, else a PDF, else the first.
fn original<'a>(invoice: &Invoice, uploads: &[&'a Document]) -> Option<&'a Document> {
    let number = invoice.supplier_reference.as_deref().map(str::to_lowercase);
    uploads.iter().copied().min_by_key(|document| {
        let name = document.name.to_lowercase();
        (
            !number.as_ref().is_some_and(|number| name.contains(number)),
            !name.ends_with(".pdf"),
        )
    })
}

/// The due date is left out: Dolibarr works it out from the payment terms, and the supplier may
/// print none.
fn fields(invoice: &Invoice, supplier: Option<&ThirdParty>) -> Vec<Claim> {
    let (currency, net, vat, total) = match &invoice.foreign {
        Some(billed) => (
            Some(&billed.currency),
            &billed.net,
            &billed.vat,
            &billed.total,
        ),
        None => (None, &invoice.net, &invoice.vat, &invoice.total),
    };
    // A credit note is stored negative, and mostly printed without a sign.
    let printed = |amount: &Amount| match invoice.kind {
        InvoiceKind::CreditNote => amount.abs().to_string(),
        _ => amount.to_string(),
    };
    let claims = [
        ("number", "reference", invoice.supplier_reference.clone()),
        (
            "issue_date",
            "date",
            invoice.date.map(|date| date.to_string()),
        ),
        ("net_total", "amount", Some(printed(net))),
        (
            "vat_total",
            "amount",
            (!vat.is_zero()).then(|| printed(vat)),
        ),
        ("total", "amount", Some(printed(total))),
        (
            "seller_vat",
            "vat_id",
            supplier.and_then(|supplier| supplier.vat_id.clone()),
        ),
    ];
    let claim = |(name, kind, value): (_, _, Option<String>)| {
        Some(Claim {
            name,
            kind,
            value: value?,
            currency: currency.filter(|_| kind == "amount").cloned(),
        })
    };
    claims.into_iter().filter_map(claim).collect()
}
