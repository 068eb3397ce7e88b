//! The operations that move money.

use gate_card::{MarkedValue, ValueGroup};
use gate_core::say;
use gate_values::Amount;
use serde_json::Value;

use super::operation::Writer;
use crate::{
    cell::{Cell, Cells},
    profile::Layout,
    snapshot::Key,
};

impl<'p> Writer<'_, '_, 'p> {
    pub fn pay(
        &mut self,
        shares: &[(Key<'p>, Option<Amount>)],
        payment: &Cells<'p>,
        bank: &Cells<'p>,
    ) -> String {
        let books = self.books;
        let lang = self.lang;
        self.take("ledger");
        if self.operation.arguments.contains_key("shares") {
            self.take_shares();
        } else {
            self.take("id");
            self.take("amount");
        }

        for (number, (key, amount)) in (1..).zip(shares) {
            let mut values = books.invoice_and_party(key);
            values.push(self.amount(amount.as_ref()));
            if let Some(total) = books.projection.invoice(key).and_then(|own| own.total()) {
                let label = say!(lang, "invoice's total", "total de la facture");
                let total = books.money(&total, books.home_currency());
                values.push(MarkedValue::new(label, total));
            }

            if shares.len() == 1 {
                self.values.extend(values);
            } else {
                let title = Some(say!(lang, "Invoice {number}", "Facture {number}"));
                self.groups.push(ValueGroup { title, values });
            }
        }

        let mut directions = shares.iter().map(|(key, _)| self.leaves_bank(key));
        let first = directions.next().flatten();
        let leaves = first.filter(|_| directions.all(|other| other == first));
        self.add_payment(payment, &books.profile.payment, bank, leaves);

        let amounts: Option<Vec<&Amount>> = shares.iter().map(|(_, own)| own.as_ref()).collect();
        let sum = match amounts {
            Some(amounts) => {
                let sum: Amount = amounts.into_iter().sum();
                books.money(&sum, books.home_currency())
            }
            None => say!(lang, "what is left to pay", "le reste à payer"),
        };
        match leaves {
            Some(true) => say!(lang, "Pay {sum}", "Payer {sum}"),
            Some(false) => say!(lang, "Receive {sum}", "Encaisser {sum}"),
            None => say!(
                lang,
                "Book a payment: {sum}",
                "Enregistrer un règlement : {sum}"
            ),
        }
    }

    pub fn pay_salary(
        &mut self,
        salary: &Key<'p>,
        amount: Option<&Amount>,
        payment: &Cells<'p>,
        bank: &Cells<'p>,
    ) -> String {
        let books = self.books;
        let lang = self.lang;
        self.id("id", say!(lang, "salary", "salaire"), &salary.id);
        let snapshot = books.projection.snapshot;
        if let Some(stored) = snapshot.and_then(|snapshot| snapshot.salaries.get(salary)) {
            let label = say!(lang, "employee", "salarié");
            let employee = books.listed(label, "users", stored.cells.text("employee"));
            self.values.push(employee);
        }

        if self.operation.arguments.contains_key("shares") {
            self.take_shares();
        } else {
            self.take("amount");
        }
        self.values.push(self.amount(amount));
        self.add_payment(payment, &books.profile.salary_payment, bank, Some(true));
        say!(lang, "Pay a salary", "Payer un salaire")
    }

    pub fn bank_entry(&mut self, line: &Cells<'p>, link: Option<&Cells<'p>>) -> String {
        let lang = self.lang;
        let amount = line.amount("amount");
        self.add_bank_line(line, Some(amount.is_negative()));
        // An operation for money that leaves gives its amount without the sign.
        self.take_amount(&amount.abs());

        let kind = link.map(|link| link.text("type"));
        let is_vat = kind.is_some() && kind == self.books.profile.values.vat_link.as_deref();
        if let Some(kind) = kind.filter(|_| !is_vat) {
            self.argument("link", MarkedValue::new(say!(lang, "link", "lien"), kind));
        }

        let sum = self.bank_amount(line);
        match (amount.is_negative(), is_vat) {
            (true, true) => say!(lang, "Pay {sum} of VAT", "Payer {sum} de TVA"),
            (false, true) => say!(lang, "Receive {sum} of VAT", "Encaisser {sum} de TVA"),
            (true, false) => say!(
                lang,
                "Pay {sum}, with no invoice",
                "Payer {sum}, sans facture"
            ),
            (false, false) => say!(
                lang,
                "Receive {sum}, with no invoice",
                "Encaisser {sum}, sans facture"
            ),
        }
    }

    pub fn transfer(&mut self, from: &Cells<'p>, to: &Cells<'p>) -> String {
        let lang = self.lang;
        self.add_bank_line(from, Some(true));
        self.take_amount(&from.amount("amount").abs());
        self.take("from");

        let account = self
            .books
            .account(self.account_label(Some(false)), to.text("account"));
        self.argument("to", account);
        let label = say!(lang, "amount received", "montant reçu");
        self.argument("received", MarkedValue::new(label, self.bank_amount(to)));

        let sum = self.bank_amount(from);
        say!(
            lang,
            "Transfer {sum} between two accounts",
            "Virer {sum} entre deux comptes"
        )
    }

    /// A credit note is paid the other way, so an invoice that is not known has no direction.
    fn leaves_bank(&self, key: &Key<'p>) -> Option<bool> {
        let profile = self.books.profile;
        let invoice = self.books.projection.invoice(key)?;
        Some(invoice.is_bill(profile) != invoice.is_credit_note(profile))
    }

    /// Takes the amounts by invoice, unless one of them holds more than an amount.
    fn take_shares(&mut self) {
        let arguments = &self.operation.arguments;
        let amount = arguments.get("amount").map_or("amount", String::as_str);
        let is_bare = |share: &Value| match share {
            Value::Object(fields) => fields.keys().all(|key| key == amount),
            _ => true,
        };
        let shares = arguments.get("shares").and_then(|key| self.body.get(key));
        if let Some(Value::Object(shares)) = shares
            && shares.values().all(is_bare)
        {
            self.take("shares");
        }
    }

    fn take_amount(&mut self, amount: &Amount) {
        let layout = &self.books.profile.bank;
        let amount = Cell::Number(amount.clone());
        self.body
            .take_field(layout, "amount", &amount, self.books.zone);
    }

    fn amount(&self, amount: Option<&Amount>) -> MarkedValue {
        let text = match amount {
            Some(amount) => self.books.money(amount, self.books.home_currency()),
            None => say!(
                self.lang,
                "all that is left to pay",
                "tout le reste à payer"
            ),
        };
        MarkedValue::new(say!(self.lang, "amount", "montant"), text)
    }

    /// Without its sign, in its account's currency.
    fn bank_amount(&self, line: &Cells<'p>) -> String {
        let currency = self.books.account_currency(line);
        self.books.money(&line.amount("amount").abs(), currency)
    }

    /// The fields of a payment and of its bank line, each once. The amount is an argument: some
    /// calls settle in full, whatever amount they are sent.
    fn add_payment(
        &mut self,
        payment: &Cells<'p>,
        layout: &'p Layout,
        bank: &Cells<'p>,
        leaves: Option<bool>,
    ) {
        let mut line = bank.clone();
        line.by_name.remove("amount");
        self.add_bank_line(&line, leaves);

        let mut own = payment.clone();
        own.by_name.remove("amount");
        let subject = self.books.subject(layout);
        for (name, value) in self.books.fields(&own, &subject, &mut self.body) {
            if own.by_name.get(name) != line.by_name.get(name) {
                self.values.push(value);
            }
        }
    }

    fn add_bank_line(&mut self, line: &Cells<'p>, leaves: Option<bool>) {
        let books = self.books;
        let mut subject = books.subject(&books.profile.bank);
        subject.currencies = [books.account_currency(line), ""];
        for (name, mut value) in books.fields(line, &subject, &mut self.body) {
            if name == "account" {
                value.label = self.account_label(leaves);
            }
            self.values.push(value);
        }
    }

    fn account_label(&self, leaves: Option<bool>) -> String {
        match leaves {
            Some(true) => say!(self.lang, "from the account", "depuis le compte"),
            Some(false) => say!(self.lang, "into the account", "sur le compte"),
            None => say!(self.lang, "account", "compte"),
        }
    }
}
