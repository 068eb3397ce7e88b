//! Deposits that are deducted, and credit notes that are applied.

use gate_write_path::grammar::{Action, Credit, InvoiceAction, Key, Step};
use serde_json::Value;

use super::{Body, CUSTOMERS, Planned, Planner, Write, refuse};
use crate::evidence::{Evidence, is_id, is_set, rows, text};

/// Stands for a credit that an earlier write will make.
const FUTURE_CREDIT: &str = "@credit";

impl<'p> Planner<'_, 'p> {
    /// A deposit becomes a credit by itself once it is paid, and this write is then found done.
    pub(super) fn offer_credit(&self, step: &Step<'p>, source: &Key<'p>) -> Planned<Write> {
        let id = self.id(source.ledger, &source.id)?;
        let evidence =
            Evidence::at(self.credits_path(step, source)?).with("fk_facture_source", &id);
        let path = format!("/invoices/{id}/markAsCreditAvailable");
        Ok(Write::post(path, Body::new(), evidence))
    }

    pub(super) fn apply_credit(
        &self,
        step: &Step<'p>,
        key: &Key<'p>,
        credit: &Credit<'p>,
    ) -> Planned<Vec<Write>> {
        let mut writes = Vec::new();
        if let Credit::Of(source) = credit {
            writes.push(self.offer_credit(step, source)?);
        }

        let list = self.credits_path(step, key)?;
        let invoice = self.id(key.ledger, &key.id)?;
        for (id, obstacle) in self.credits(step, key, credit)? {
            let evidence = Evidence::at(list.clone())
                .with("rowid", &id)
                .with("fk_facture", &invoice);
            let path = format!("/invoices/{invoice}/usecreditnote/{id}");
            writes.push(Write {
                obstacle,
                ..Write::post(path, Body::new(), evidence)
            });
        }
        Ok(writes)
    }

    pub(super) fn deduct(
        &self,
        step: &Step<'p>,
        key: &Key<'p>,
        credit: &Credit<'p>,
    ) -> Planned<Vec<Write>> {
        let invoice = self.invoice_path(key)?;
        let mut writes = Vec::new();
        for (id, mut obstacle) in self.credits(step, key, credit)? {
            if let Credit::Of(source) = credit
                && id == FUTURE_CREDIT
                && !self.before(step).any(|action| settles(action, source))
            {
                obstacle =
                    Some("the deposit is not paid, so there is nothing to deduct".to_owned());
            }

            let evidence = Evidence::at(invoice.clone())
                .in_lines()
                .with("fk_remise_except", &id);
            let path = format!("{invoice}/usediscount/{id}");
            writes.push(Write {
                obstacle,
                ..Write::post(path, Body::new(), evidence)
            });
        }
        Ok(writes)
    }

    /// The id of each credit that is meant, one for each VAT rate, with why it cannot be used.
    fn credits(
        &self,
        step: &Step<'p>,
        key: &Key<'p>,
        credit: &Credit<'p>,
    ) -> Planned<Vec<(String, Option<String>)>> {
        let list = self.credits_path(step, key)?;
        let (column, wanted) = match credit {
            Credit::Id(id) => ("rowid", id.clone()),
            Credit::Of(source) if self.credits_path(step, source)? == list => {
                ("fk_facture_source", self.id(source.ledger, &source.id)?)
            }
            Credit::Of(_) => return refuse("the credit is another customer's"),
        };

        let all = self.read(&list)?;
        let mut found = Vec::new();
        for row in rows(all.as_ref()) {
            let id = text(row, "rowid");
            if text(row, column) == wanted && is_id(&id) {
                found.push((id, use_of(row)));
            }
        }
        found.sort();

        match credit {
            _ if !found.is_empty() => Ok(found),
            Credit::Of(_) => Ok(vec![(FUTURE_CREDIT.to_owned(), None)]),
            Credit::Id(id) => refuse(format!(
                "this customer has no credit `{id:.40}`; for one that the manifest makes, give \
                 the alias of its deposit or credit note"
            )),
        }
    }

    /// Where the credits of this invoice's customer are listed.
    fn credits_path(&self, step: &Step<'p>, key: &Key<'p>) -> Planned<String> {
        if key.ledger != CUSTOMERS {
            return refuse(
                "the API cannot use a supplier's credit note or deposit; do it on the bill's page",
            );
        }
        let party = self.party_of(step, key)?;
        Ok(format!("/thirdparties/{party}/fixedamountdiscounts"))
    }

    pub(super) fn party_of(&self, step: &Step<'p>, key: &Key<'p>) -> Planned<String> {
        if let Some(Action::Create { cells, .. }) = self.creations.get(key.id.as_str()) {
            return self.party(step, cells.text("party"));
        }
        let id = self.id(key.ledger, &key.id)?;
        let invoice = self.books.invoice(key.ledger, &id);
        let party = invoice.and_then(|invoice| invoice.third_party.as_deref());
        self.party(step, party.unwrap_or_default())
    }
}

/// Dolibarr would move a used credit, and leave its first invoice closed with money owed.
fn use_of(credit: &Value) -> Option<String> {
    let is_used = is_set(&text(credit, "fk_facture")) || is_set(&text(credit, "fk_facture_line"));
    is_used.then(|| format!("the credit from {} is used already", text(credit, "ref")))
}

/// Whether an action may turn this deposit into a credit.
fn settles(action: &Action<'_>, deposit: &Key<'_>) -> bool {
    match action {
        Action::Pay { shares, .. } => shares.iter().any(|(key, _)| key == deposit),
        Action::OnInvoice(key, InvoiceAction::OfferCredit) => key == deposit,
        _ => false,
    }
}
