//! Bank lines that pay no invoice: fees, VAT, and transfers between the firm's accounts.

use gate_write_path::grammar::{Action, Cells, Key, Step};

use super::{
    Body, Planned, Planner, Write,
    fields::{Field, Kind::*, add_mark, copy, set},
    refuse,
};
use crate::evidence::Evidence;

const VAT_LINK: &str = "payment_vat";

const ENTRY: &[Field] = &[
    ("account", "id", Omitted),
    ("mode", "type", Omitted),
    ("amount", "amount", Code),
    ("date", "date", Date),
    ("value_date", "datev", Date),
    ("label", "label", Label(255)),
    ("reference", "cheque_number", Label(50)),
    ("statement", "num_releve", Label(50)),
];

const TRANSFER: &[Field] = &[
    ("account", "bankaccount_to_id", Code),
    ("amount", "amount_to", Code),
    ("date", "date", Date),
    ("label", "description", Label(255)),
];

impl<'p> Planner<'_, 'p> {
    pub(super) fn bank_entry(
        &self,
        step: &Step<'p>,
        key: &Key<'p>,
        line: &Cells<'p>,
        link: Option<&Cells<'p>>,
    ) -> Planned<Vec<Write>> {
        let account = self.books.account(line.text("account"))?;
        let mode = match line.text("mode") {
            "" if line.amount("amount").is_negative() => "PRE",
            "" => "VIR",
            mode => mode,
        };
        let mut body = self.labelled_body(step, line, ENTRY)?;
        set(&mut body, "type", self.books.mode(mode)?.1);
        for key in [
            "accountancycode",
            "category",
            "cheque_writer",
            "cheque_bank",
        ] {
            copy(&mut body, key, step);
        }

        // The label and the reference stay as they are, since journals and reconciliation use them.
        add_mark(&mut body, "cheque_bank", step);
        let path = format!("/bankaccounts/{}/lines", account.id);
        let evidence =
            Evidence::filtered(&path, "banque", &step.mark).marked("bank_chq", &step.mark);
        let mut entry = Write::post(path, body, evidence);

        if let Some(link) = link {
            return Ok(vec![entry, self.link(key, link)?]);
        }
        let mut actions = self
            .steps
            .iter()
            .filter_map(|step| step.action.as_ref().ok());
        if !actions.any(|action| matches!(action, Action::LinkBankLine(linked, _) if linked == key))
        {
            let note = "Dolibarr's journal puts this line in the suspense account; move it \
                        by hand, or book it as a bill from the bank";
            entry.note = Some(note.to_owned());
        }
        Ok(vec![entry])
    }

    /// The API has no VAT payment. This link is what takes a line to the VAT account.
    pub(super) fn link(&self, key: &Key<'p>, link: &Cells<'p>) -> Planned<Write> {
        if link.text("type") != VAT_LINK || link.is_set("target") {
            return refuse(format!(
                "only a link of type `{VAT_LINK}`, with `url_id` 0, is sent"
            ));
        }
        let account = self.account_of(key)?;
        let line = self.id("banklines", &key.id)?;

        let mut body = Body::new();
        set(&mut body, "type", VAT_LINK);
        set(&mut body, "label", "(VATPayment)");
        set(
            &mut body,
            "url",
            format!("{}/compta/tva/card.php?id=", self.books.root),
        );
        set(&mut body, "url_id", 0);

        let path = format!("/bankaccounts/{account}/lines/{line}/links");
        let evidence = Evidence::at(path.clone()).with("type", VAT_LINK);
        Ok(Write::post(path, body, evidence))
    }

    pub(super) fn transfer(
        &self,
        step: &Step<'p>,
        from: &Cells<'p>,
        to: &Cells<'p>,
    ) -> Planned<Write> {
        let source = self.books.account(from.text("account"))?;
        let target = self.books.account(to.text("account"))?;
        let sent = from.amount("amount").abs();
        if source.id == target.id {
            return refuse("it names one account twice");
        }
        if source.currency == target.currency && sent != to.amount("amount") {
            return refuse("both accounts have one currency, so Dolibarr would ignore `amount_to`");
        }
        if source.currency != target.currency && !step.body.contains_key("amount_to") {
            return refuse("the accounts have two currencies; give `amount_to`");
        }

        let mut body = self.labelled_body(step, to, TRANSFER)?;
        set(&mut body, "bankaccount_from_id", &source.id);
        set(&mut body, "amount", sent);

        // This key is stored as the cheque's writer.
        copy(&mut body, "cheque_number", step);
        add_mark(&mut body, "cheque_number", step);
        let lines = format!("/bankaccounts/{}/lines", source.id);
        let evidence = Evidence::filtered(&lines, "emetteur", &step.mark);
        Ok(Write::post(
            "/bankaccounts/transfer".to_owned(),
            body,
            evidence,
        ))
    }

    fn labelled_body(&self, step: &Step<'p>, line: &Cells<'p>, fields: &[Field]) -> Planned<Body> {
        if !line.is_set("label") {
            return refuse("it has no `label`");
        }
        self.body(line, &step.body, &[fields])
    }

    /// The id of a bank line's account.
    fn account_of(&self, key: &Key<'p>) -> Planned<&str> {
        if let Some(Action::BankEntry { line, .. }) = self.creations.get(key.id.as_str()) {
            return Ok(&self.books.account(line.text("account"))?.id);
        }
        for account in &self.books.snapshot.bank_accounts {
            if account.lines.iter().any(|line| line.id == key.id) {
                return Ok(&account.id);
            }
        }
        refuse(format!("the books have no bank line `{:.40}`", key.id))
    }
}
