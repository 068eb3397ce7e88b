//! An invoice's lines.

use gate_dolibarr::{InvoiceKind, Nature};
use gate_write_path::grammar::{Action, Cells, InvoiceAction, Key, Step};
use serde_json::Value;

use super::{
    Body, CREDIT_NOTE, CUSTOMERS, Planned, Planner, Write,
    fields::{Field, Kind::*, add_mark, set},
    refuse,
};
use crate::evidence::{Evidence, is_id, rows, text};

const LINE: &[Field] = &[
    ("description", "desc", Html(&["desc", "description"])),
    ("quantity", "qty", Code),
    ("price", "subprice", Code),
    ("currency_price", "multicurrency_subprice", Code),
    ("with_tax", "price_base_type", Omitted),
    ("discount", "remise_percent", Code),
    ("rate", "tva_tx", Code),
    ("nature", "product_type", Code),
    ("product", "fk_product", Id("products")),
    ("unit", "fk_unit", Code),
    ("start", "date_start", Date),
    ("end", "date_end", Date),
    ("net", "total_ht", Omitted),
    ("tax", "total_tva", Omitted),
    ("total", "total_ttc", Omitted),
    ("currency_net", "multicurrency_total_ht", Omitted),
    ("currency_tax", "multicurrency_total_tva", Omitted),
    ("currency_total", "multicurrency_total_ttc", Omitted),
];

const OF_CUSTOMER: &[Field] = &[
    ("label", "label", Label(255)),
    ("external_ref", "ref_ext", Label(200)),
];

const OF_SUPPLIER: &[Field] = &[("supplier_ref", "ref_supplier", Label(128))];

/// An edit of a line resets each of these that it does not send.
const KEPT: &[&str] = &[
    "array_options",
    "date_end",
    "date_start",
    "desc",
    "fk_fournprice",
    "fk_parent_line",
    "fk_product",
    "fk_unit",
    "info_bits",
    "label",
    "localtax1_tx",
    "localtax2_tx",
    "multicurrency_subprice",
    "pa_ht",
    "product_type",
    "qty",
    "rang",
    "ref_ext",
    "ref_supplier",
    "remise_percent",
    "situation_percent",
    "special_code",
    "subprice",
    "tva_tx",
];

impl<'p> Planner<'_, 'p> {
    /// A line for the request that creates its invoice.
    pub(super) fn new_line(
        &self,
        key: &Key<'p>,
        line: &Cells<'p>,
        written: &Body,
    ) -> Planned<Body> {
        if line.number("price").is_none() && line.number("currency_price").is_none() {
            return refuse("a line has no price, and the API does not take its product's");
        }
        let mut body = self.line_body(key, line, written)?;

        let mut products = self.books.snapshot.products.iter().flatten();
        let product = products.find(|product| product.id == line.text("product"));
        let is_service = product.is_some_and(|product| product.nature == Some(Nature::Service));
        let nature = if is_service { "1" } else { "0" };
        for (key, default) in [("qty", "1"), ("tva_tx", "0"), ("product_type", nature)] {
            body.entry(key).or_insert(default.into());
        }
        Ok(body)
    }

    /// A line for a request of its own.
    pub(super) fn added_line(
        &self,
        key: &Key<'p>,
        line: &Cells<'p>,
        written: &Body,
    ) -> Planned<Body> {
        if key.ledger == CUSTOMERS && line.is_set("currency_price") {
            return refuse(
                "the API takes a customer's price in a foreign currency only as the invoice is \
                 created; put that line in its `lines`, before any that is priced with tax",
            );
        }
        Ok(respelt(key.ledger, self.new_line(key, line, written)?))
    }

    pub(super) fn add_line(
        &self,
        step: &Step<'p>,
        key: &Key<'p>,
        line: &Cells<'p>,
    ) -> Planned<Write> {
        let path = self.invoice_path(key)?;
        let mut body = self.added_line(key, line, &step.body)?;
        let lines = Evidence::at(path.clone()).in_lines();

        // A supplier's line has no place for a mark, so it is known by its rank.
        let evidence = if key.ledger == CUSTOMERS {
            add_mark(&mut body, "ref_ext", step);
            lines.marked("ref_ext", &step.mark)
        } else if let Some((_, drafted)) = self.drafted(step, key) {
            lines.at_least(drafted.len() + 1)
        } else {
            let invoice = self.read(&path)?.unwrap_or_default();
            lines.at_least(rows(invoice.get("lines")).len() + 1)
        };
        Ok(Write::post(format!("{path}/lines"), body, evidence))
    }

    pub(super) fn edit_line(
        &self,
        step: &Step<'p>,
        key: &Key<'p>,
        id: &str,
        line: &Cells<'p>,
    ) -> Planned<Write> {
        let path = self.invoice_path(key)?;
        let invoice = self.read(&path)?.unwrap_or_default();
        let mut lines = rows(invoice.get("lines")).iter();
        let Some(stored) = lines.find(|stored| is_id(id) && text(stored, "id") == id) else {
            return refuse(format!("the invoice has no line `{id:.40}`"));
        };

        let changes = self.line_body(key, line, &step.body)?;
        let record = Evidence::at(path.clone()).in_lines().with("id", id);
        let mut write = Write::put(format!("{path}/lines/{id}"), changes, record);

        let is_repriced = line
            .number("price")
            .or(line.number("currency_price"))
            .is_some();
        for &key in KEPT {
            let is_replaced = is_repriced && key.ends_with("subprice");
            if let Some(value) = stored.get(key).filter(|value| !value.is_null())
                && !is_replaced
            {
                write.body.entry(key).or_insert(value.clone());
            }
        }
        write.body = respelt(key.ledger, write.body);
        Ok(write)
    }

    pub(super) fn delete_line(&self, key: &Key<'p>, id: &str) -> Planned<Write> {
        if !is_id(id) {
            return refuse(format!("the invoice has no line `{id:.40}`"));
        }
        let path = self.invoice_path(key)?;
        let evidence = Evidence::at(path.clone()).in_lines().with("id", id).gone();
        Ok(Write::new(
            "DELETE",
            format!("{path}/lines/{id}"),
            Body::new(),
            evidence,
        ))
    }

    /// The header and the lines so far of an invoice that the manifest creates.
    pub(super) fn drafted(
        &self,
        step: &Step<'p>,
        key: &Key<'p>,
    ) -> Option<(Cells<'p>, Vec<Cells<'p>>)> {
        let Action::Create { cells, lines, .. } = self.creations.get(key.id.as_str())? else {
            return None;
        };
        let mut lines = lines.clone();
        for action in self.before(step) {
            if let Action::OnInvoice(other, InvoiceAction::AddLine(line)) = action
                && other == key
            {
                lines.push(line.clone());
            }
        }
        Some((cells.clone(), lines))
    }

    fn line_body(&self, key: &Key<'p>, line: &Cells<'p>, written: &Body) -> Planned<Body> {
        let of_side = if key.ledger == CUSTOMERS {
            OF_CUSTOMER
        } else {
            OF_SUPPLIER
        };
        let mut body = self.body(line, written, &[LINE, of_side])?;
        if line.is_set("with_tax") {
            set(&mut body, "price_base_type", "TTC");
        }

        // Left to itself, Dolibarr negates a supplier's credit note but not its total in currency,
        // and the refund then leaves the bank.
        if key.ledger != CUSTOMERS && self.is_credit_note(key) {
            for (name, key) in [
                ("price", "subprice"),
                ("currency_price", "multicurrency_subprice"),
            ] {
                if let Some(price) = line.number(name) {
                    set(&mut body, key, -price.abs());
                }
            }
        }
        Ok(body)
    }

    fn is_credit_note(&self, key: &Key<'p>) -> bool {
        if let Some(Action::Create { cells, .. }) = self.creations.get(key.id.as_str()) {
            return cells.text("type") == CREDIT_NOTE;
        }
        let invoice = self.books.invoice(key.ledger, &key.id);
        invoice.is_some_and(|invoice| invoice.kind == InvoiceKind::CreditNote)
    }
}

/// The routes of a supplier's lines have other names for two keys.
fn respelt(ledger: &str, mut body: Body) -> Body {
    if ledger != CUSTOMERS {
        for (usual, own) in [("desc", "description"), ("subprice", "pu_ht")] {
            let value = body.remove(usual).unwrap_or(Value::Null);
            body.insert(own.to_owned(), value);
        }
    }
    body
}
