//! The operations on invoices.

use gate_card::{MarkedValue, ValueGroup};
use gate_core::{Text, say};
use serde_json::Value;

use super::{body::Body, fields::Subject, operation::Writer};
use crate::{
    cell::{Cell, Cells},
    manifest::{Credit, InvoiceAction},
    pricing::{CONVERTED, HOME, one},
    profile::Layout,
    projection::{Invoice, without_totals},
    snapshot::Key,
};

/// The labels of `net`, `tax` and `total`, each with the name under which `provenance` looks for it.
const TOTALS: [(Text, &str); 3] = [
    (Text::new("before tax", "total HT"), "net_total"),
    (Text::new("VAT", "TVA"), "vat_total"),
    (Text::new("with tax", "total TTC"), "total"),
];

impl<'a, 'p> Writer<'_, 'a, 'p> {
    pub fn create(
        &mut self,
        key: &Key<'p>,
        cells: &Cells<'p>,
        lines: &[Cells<'p>],
        validate: bool,
    ) -> String {
        let lang = self.lang;
        let profile = self.books.profile;
        let is_credit_note = cells.is("type", &profile.values.credit_note);
        let is_deposit = cells.is("type", &profile.values.deposit);

        // The ERP works the totals out, so those that are sent stay as they are written.
        let mut header = without_totals(cells);
        if (is_credit_note || is_deposit || !cells.is_set("type"))
            && let Some(said) = header.by_name.remove("type")
        {
            self.body
                .take_field(&profile.invoice, "type", &said, self.books.zone);
        }
        self.fields(&header, &self.subject(key, &profile.invoice));
        self.take("ledger");
        self.take("validate");

        if let Some(at) = &profile.line.at
            && let Some(Value::Array(sent)) = self.body.get(at)
        {
            self.body.take(at);
            let sent = sent.iter().filter_map(Value::as_object);
            for (number, (line, sent)) in (1..).zip(lines.iter().zip(sent)) {
                let mut body = Body::new(sent);
                let mut values = line_values(self, key, line, &mut body, true);
                values.extend(body.rest());
                let title = Some(say!(lang, "Line {number}", "Ligne {number}"));
                self.groups.push(ValueGroup { title, values });
            }
        }
        self.add_totals(key);

        let what = match (profile.is_outgoing(key.ledger), is_credit_note, is_deposit) {
            (true, true, _) => Text::new("a supplier's credit note", "un avoir fournisseur"),
            (true, _, true) => Text::new("a supplier's deposit", "un acompte fournisseur"),
            (true, ..) => Text::new("a supplier's invoice", "une facture fournisseur"),
            (false, true, _) => Text::new("a customer's credit note", "un avoir client"),
            (false, _, true) => Text::new("a customer's deposit", "un acompte client"),
            (false, ..) => Text::new("a customer's invoice", "une facture client"),
        };
        let what = what.get(lang);
        if validate {
            say!(
                lang,
                "Book and validate {what}",
                "Enregistrer et valider {what}"
            )
        } else {
            say!(
                lang,
                "Book {what}, as a draft",
                "Enregistrer {what}, en brouillon"
            )
        }
    }

    pub fn on_invoice(&mut self, key: &Key<'p>, action: &InvoiceAction<'p>) -> String {
        let lang = self.lang;
        self.values.extend(self.books.invoice_and_party(key));
        self.take("id");
        self.take("ledger");
        self.add_totals(key);

        let line_label = say!(lang, "line", "ligne");
        match action {
            InvoiceAction::Edit(cells) => {
                let subject = self.subject(key, &self.books.profile.invoice);
                self.fields(&without_totals(cells), &subject);
                say!(lang, "Change an invoice", "Modifier une facture")
            }
            InvoiceAction::AddLine(line) => {
                self.add_line(key, line, true);
                say!(
                    lang,
                    "Add a line to an invoice",
                    "Ajouter une ligne à une facture"
                )
            }
            InvoiceAction::EditLine(id, line) => {
                self.id("line", line_label, id);
                self.add_line(key, line, false);
                say!(
                    lang,
                    "Change a line of an invoice",
                    "Modifier une ligne de facture"
                )
            }
            InvoiceAction::DeleteLine(id) => {
                self.id("line", line_label, id);
                say!(
                    lang,
                    "Delete a line of an invoice",
                    "Supprimer une ligne de facture"
                )
            }
            InvoiceAction::Validate => say!(lang, "Validate an invoice", "Valider une facture"),
            InvoiceAction::Reopen => say!(
                lang,
                "Set an invoice back to draft",
                "Remettre une facture en brouillon"
            ),
            InvoiceAction::Delete => say!(lang, "Delete an invoice", "Supprimer une facture"),
            InvoiceAction::OfferCredit => say!(
                lang,
                "Turn a credit note or a deposit into a credit",
                "Convertir un avoir ou un acompte en crédit"
            ),
            InvoiceAction::ApplyCredit(credit) => {
                self.add_credit(credit);
                say!(
                    lang,
                    "Apply a credit to an invoice",
                    "Imputer un crédit sur une facture"
                )
            }
            InvoiceAction::Deduct(credit) => {
                self.add_credit(credit);
                say!(
                    lang,
                    "Deduct a deposit from an invoice",
                    "Déduire un acompte d'une facture"
                )
            }
        }
    }

    pub fn upload(&mut self, ledger: &str, number: &str, name: &str, md5: Option<&str>) -> String {
        let lang = self.lang;
        self.argument(
            "number",
            MarkedValue::new(say!(lang, "invoice", "facture"), number),
        );
        self.argument(
            "name",
            MarkedValue::new(say!(lang, "file", "fichier"), name),
        );
        self.take("ledger");
        if let Some(md5) = md5 {
            let label = say!(lang, "content, by its MD5", "contenu, par son MD5");
            self.argument("content", MarkedValue::new(label, md5));
        }

        if self.books.profile.is_outgoing(ledger) {
            say!(
                lang,
                "Attach a file to a supplier's invoice",
                "Joindre un fichier à une facture fournisseur"
            )
        } else {
            say!(
                lang,
                "Attach a file to a customer's invoice",
                "Joindre un fichier à une facture client"
            )
        }
    }

    fn invoice(&self, key: &Key<'p>) -> Option<&'a Invoice<'a, 'p>> {
        self.books.projection.invoice(key)
    }

    fn subject(&self, key: &Key<'p>, layout: &'p Layout) -> Subject<'a, 'p> {
        let invoice = self.invoice(key);
        let currency = invoice.map_or("", |invoice| invoice.cells.text("currency"));
        Subject {
            layout,
            ledger: Some(key.ledger),
            currencies: [self.books.home_currency(), currency],
            document: invoice.and_then(|invoice| self.books.document(invoice)),
        }
    }

    /// The names of an invoice's price and sums in the currency that it prints, and that currency.
    fn columns(&self, invoice: &'a Invoice<'a, 'p>) -> ([&'static str; 4], &'a str) {
        if invoice.is_foreign() {
            (CONVERTED, invoice.cells.text("currency"))
        } else {
            (HOME, self.books.home_currency())
        }
    }

    /// A line that is the operation's whole body.
    fn add_line(&mut self, key: &Key<'p>, line: &Cells<'p>, is_new: bool) {
        let mut body = self.body.clone();
        let values = line_values(self, key, line, &mut body, is_new);
        self.values.extend(values);
        self.body = body;
    }

    fn add_credit(&mut self, credit: &Credit<'p>) {
        let lang = self.lang;
        match credit {
            Credit::Id(id) => self.id("credit", say!(lang, "credit", "crédit"), id),
            Credit::Of(source) => {
                let label = say!(lang, "credit from", "crédit issu de");
                self.argument("source", self.books.invoice(label, source));
            }
        }
    }

    /// The invoice's totals, under the first operation that creates, edits or validates it.
    fn add_totals(&mut self, key: &Key<'p>) {
        let books = self.books;
        let lang = self.lang;
        let Some(invoice) = self.invoice(key) else {
            return;
        };
        let is_first = invoice.step.is_some_and(|step| step.index == self.index);
        if !is_first || invoice.has_unknown_lines {
            return;
        }

        let ([_, sums @ ..], currency) = self.columns(invoice);
        let document = books.document(invoice);
        let mut values = Vec::new();
        for (field, (label, claim)) in sums.into_iter().zip(TOTALS) {
            let Some(amount) = invoice.cells.number(field) else {
                continue;
            };
            let mut value = MarkedValue::new(label.get(lang), books.money(amount, currency));
            if let Some(document) = &document {
                books
                    .anchors
                    .mark(&mut value, document, claim, &amount.to_string());
            }
            values.push(value);
        }
        if let Some(left) = invoice.total()
            && left != invoice.cells.amount("total").abs()
        {
            let label = say!(lang, "less deposits", "acomptes déduits");
            values.push(MarkedValue::new(
                label,
                books.money(&left, books.home_currency()),
            ));
        }

        let title = Some(say!(
            lang,
            "Totals, worked out from the whole draft",
            "Totaux, calculés sur tout le projet"
        ));
        if !values.is_empty() {
            self.groups.push(ValueGroup { title, values });
        }
    }
}

/// What a line sets, and for a new one the amount that it comes to.
fn line_values<'p>(
    writer: &Writer<'_, '_, 'p>,
    key: &Key<'p>,
    line: &Cells<'p>,
    body: &mut Body<'_>,
    is_new: bool,
) -> Vec<MarkedValue> {
    let books = writer.books;
    let lang = writer.lang;
    let layout = &books.profile.line;
    let subject = writer.subject(key, layout);
    let line = without_totals(line);

    // The price's label says whether it includes tax.
    let mut shown = line.clone();
    if line.is_set("with_tax")
        && let Some(price) = line.by_name.get("price")
    {
        let with_tax = Cell::Text("1".to_owned());
        body.take_field(layout, "gross_price", price, books.zone);
        body.take_field(layout, "with_tax", &with_tax, books.zone);
        shown.by_name.remove("with_tax");
    }

    let mut values = Vec::new();
    for (name, mut value) in books.fields(&shown, &subject, body) {
        if matches!(name, "price" | "currency_price") {
            if line.is_set("with_tax") {
                value.label = say!(lang, "unit price with tax", "prix unitaire TTC");
            }
            // A single item's price is looked for as its amount.
            let is_single = line.number("quantity").is_none_or(|count| *count == one());
            let claim = if is_single {
                "lines.amount"
            } else {
                "lines.price"
            };
            if let Some(document) = &subject.document {
                let price = line.amount(name).to_string();
                books.anchors.mark(&mut value, document, claim, &price);
            }
        }
        values.push(value);
    }

    if is_new && let Some(invoice) = writer.invoice(key) {
        let ([_, net, ..], currency) = writer.columns(invoice);
        let (_, priced) = books.profile.priced(&invoice.cells, &[line]);
        if let Some(amount) = priced.first().and_then(|line| line.number(net)) {
            let label = say!(lang, "amount before tax", "montant HT");
            let mut value = MarkedValue::new(label, books.money(amount, currency));
            if let Some(document) = &subject.document {
                let amount = amount.to_string();
                books
                    .anchors
                    .mark(&mut value, document, "lines.amount", &amount);
            }
            values.push(value);
        }
    }
    values
}
