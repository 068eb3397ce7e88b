//! Invoices, credit notes and deposits.

use gate_write_path::grammar::{Cells, InvoiceAction, Key, Step};
use serde_json::Value;

use super::{
    Body, CREDIT_NOTE, CUSTOMERS, NEVER_SENT, Planned, Planner, SUPPLIERS, Write,
    fields::{Field, Kind::*, add_mark, copy, set},
    refuse,
};
use crate::evidence::{Evidence, is_id};

const HEADER: &[Field] = &[
    ("type", "type", Code),
    ("party", "socid", Omitted),
    ("source_invoice", "fk_facture_source", Omitted),
    ("date", "date", Date),
    ("payment_terms", "cond_reglement_id", Code),
    ("payment_mode", "mode_reglement_id", Code),
    ("payment_account", "fk_account", Id("bankaccounts")),
    ("project", "fk_project", Code),
    ("external_ref", "ref_ext", Label(200)),
    ("private_note", "note_private", Html(&["note_private"])),
    ("public_note", "note_public", Html(&["note_public"])),
];

/// An edit of these would leave the lines and the totals apart.
const AT_CREATION: &[Field] = &[
    ("currency", "multicurrency_code", Code),
    ("exchange_rate", "multicurrency_tx", Code),
    ("net", "total_ht", Omitted),
    ("tax", "total_tva", Omitted),
    ("total", "total_ttc", Omitted),
    ("currency_net", "multicurrency_total_ht", Omitted),
    ("currency_tax", "multicurrency_total_tva", Omitted),
    ("currency_total", "multicurrency_total_ttc", Omitted),
];

const OF_CUSTOMER: &[Field] = &[
    ("due_date", "date_lim_reglement", Date),
    ("tax_point", "date_pointoftax", Date),
    ("customer_ref", "ref_client", Label(255)),
];

const OF_SUPPLIER: &[Field] = &[
    ("due_date", "date_echeance", Date),
    ("supplier_ref", "ref_supplier", Label(180)),
    ("label", "label", Label(255)),
    ("reverse_charge", "vat_reverse_charge", Code),
];

impl<'p> Planner<'_, 'p> {
    pub(super) fn create_invoice(
        &self,
        step: &Step<'p>,
        key: &Key<'p>,
        cells: &Cells<'p>,
        lines: &[Cells<'p>],
        validate: bool,
    ) -> Planned<Vec<Write>> {
        let mut body = self.header(step, key.ledger, cells, AT_CREATION)?;
        set(&mut body, "socid", self.party(step, cells.text("party"))?);
        add_mark(&mut body, "ref_ext", step);
        self.check_currency(cells)?;
        if key.ledger == SUPPLIERS && !cells.is_set("supplier_ref") {
            return refuse("it lacks the supplier's number; give `ref_supplier`");
        }
        if !cells.is_set("date") {
            // A credit note names what it corrects, so it is never next month's.
            if cells.text("type") != CREDIT_NOTE || !cells.is_set("source_invoice") {
                return refuse("it has no `date`, so next month's would be taken for a repeat");
            }
            set(
                &mut body,
                "date",
                self.books.midnight(&self.books.today.to_string())?,
            );
        }
        if validate && lines.is_empty() {
            return refuse("an invoice with no line cannot be validated");
        }

        // The creating request ignores `price_base_type`, so from the first line that is priced
        // with tax, each is added by itself.
        let together = lines
            .iter()
            .take_while(|line| !line.is_set("with_tax"))
            .count();
        let path = self.invoice_path(key)?;
        let written = step.body.get("lines").and_then(Value::as_array);
        let mut first_lines = Vec::new();
        let mut writes = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let written = written.and_then(|lines| lines.get(index)?.as_object());
            let written = written.unwrap_or(&step.body);
            if index < together {
                first_lines.push(Value::from(self.new_line(key, line, written)?));
            } else {
                let evidence = Evidence::at(path.clone()).in_lines().at_least(index + 1);
                let body = self.added_line(key, line, written)?;
                writes.push(Write::post(format!("{path}/lines"), body, evidence));
            }
        }
        body.insert("lines".to_owned(), first_lines.into());

        let list = format!("/{}", key.ledger);
        let evidence =
            Evidence::filtered(&list, "t.ref_ext", &step.mark).marked("ref_ext", &step.mark);
        let mut creation = Write::post(list, body, evidence);
        if cells.is_set("reverse_charge") && !lines.iter().all(|line| line.is_set("product")) {
            let note = "Dolibarr's journal books the reverse-charged VAT only of a line that has \
                        a product; give `fk_product`, or book it by hand";
            creation.note = Some(note.to_owned());
        }

        writes.insert(0, creation);
        if validate {
            writes.push(validation(&path, Body::new()));
        }
        Ok(writes)
    }

    pub(super) fn on_invoice(
        &self,
        step: &Step<'p>,
        key: &Key<'p>,
        action: &InvoiceAction<'p>,
    ) -> Planned<Vec<Write>> {
        let write = match action {
            InvoiceAction::Edit(cells) => {
                self.keep_mark(key, cells)?;
                let path = self.invoice_path(key)?;
                let body = self.header(step, key.ledger, cells, &[])?;
                Write::put(path.clone(), body, Evidence::at(path))
            }
            InvoiceAction::Validate => {
                let mut body = Body::new();
                copy(&mut body, "idwarehouse", step);
                validation(&self.invoice_path(key)?, body)
            }
            InvoiceAction::Delete if is_id(&key.id) => {
                let path = format!("/{}/{}", key.ledger, key.id);
                Write::new(
                    "DELETE",
                    path.clone(),
                    Body::new(),
                    Evidence::at(path).gone(),
                )
            }
            InvoiceAction::Delete => return refuse("it deletes what the manifest creates"),
            InvoiceAction::Reopen => return refuse(NEVER_SENT),

            InvoiceAction::AddLine(line) => self.add_line(step, key, line)?,
            InvoiceAction::EditLine(id, line) => self.edit_line(step, key, id, line)?,
            InvoiceAction::DeleteLine(id) => self.delete_line(key, id)?,

            InvoiceAction::OfferCredit => self.offer_credit(step, key)?,
            InvoiceAction::ApplyCredit(credit) => return self.apply_credit(step, key, credit),
            InvoiceAction::Deduct(credit) => return self.deduct(step, key, credit),
        };
        Ok(vec![write])
    }

    fn header(
        &self,
        step: &Step<'p>,
        ledger: &str,
        cells: &Cells<'p>,
        further: &[Field],
    ) -> Planned<Body> {
        let of_side = if ledger == CUSTOMERS {
            OF_CUSTOMER
        } else {
            OF_SUPPLIER
        };
        let mut body = self.body(cells, &step.body, &[HEADER, of_side, further])?;
        if cells.is_set("party") {
            set(&mut body, "socid", self.party(step, cells.text("party"))?);
        }
        if cells.is_set("source_invoice") {
            let source = self.id(ledger, cells.text("source_invoice"))?;
            set(&mut body, "fk_facture_source", source);
        }
        Ok(body)
    }

    /// Dolibarr books an unknown currency as the firm's own, and says nothing.
    fn check_currency(&self, cells: &Cells<'p>) -> Planned<()> {
        let code = cells.text("currency");
        if code.is_empty() || self.books.currency() == Some(code) {
            return Ok(());
        }
        match self.books.rate(code) {
            Some(rate) if !rate.is_zero() || cells.is_set("exchange_rate") => Ok(()),
            _ => refuse(format!(
                "Dolibarr shows no rate for {code:.10}, and would book it as the firm's own \
                 currency; add it in the Multicurrency module, which the key's user must read"
            )),
        }
    }
}

fn validation(invoice: &str, body: Body) -> Write {
    let evidence = Evidence::at(invoice.to_owned()).with_any("statut");
    Write::post(format!("{invoice}/validate"), body, evidence)
}
