//! Payments of invoices, and refunds of credit notes.

use gate_values::Amount;
use gate_write_path::grammar::{Action, Cell, Cells, InvoiceAction, Key, Step};
use serde_json::json;

use super::{
    Body, CUSTOMERS, Planned, Planner, Write,
    fields::{Field, Kind::*, add_mark, copy, set},
    refuse,
};
use crate::evidence::{Evidence, amount, is_set, rows, text};

type Share<'p> = (Key<'p>, Option<Amount>);

const PAYMENT: &[Field] = &[
    ("amount", "amount", Omitted),
    ("mode", "mode", Omitted),
    ("date", "datepaye", Date),
    ("reference", "num_payment", Label(50)),
];

const OF_CUSTOMER: &[Field] = &[("external_ref", "ref_ext", Label(200))];

/// The rest repeats the payment's own fields.
const BANK_LINE: &[Field] = &[
    ("account", "accountid", Code),
    ("amount", "amount", Omitted),
    ("date", "date", Omitted),
    ("mode", "mode", Omitted),
    ("reference", "num_chq", Omitted),
];

/// A supplier's invoice, as its payment will find it.
struct Bill {
    total: Amount,
    paid: Amount,
    /// Whether its total in currency has the other sign, as when the API makes a credit note.
    is_inverted: bool,
}

impl<'p> Planner<'_, 'p> {
    pub(super) fn pay(
        &self,
        step: &Step<'p>,
        shares: &[Share<'p>],
        payment: &Cells<'p>,
        bank: &Cells<'p>,
    ) -> Planned<Write> {
        let is_partial = shares.iter().any(|(_, amount)| amount.is_some());
        let is_customer = shares.iter().all(|(key, _)| key.ledger == CUSTOMERS);
        let own = if is_customer { OF_CUSTOMER } else { &[] };
        let mut body = self.payment_body(step, payment, bank, own, is_partial)?;
        set(&mut body, "closepaidinvoices", "yes");
        for key in ["closepaidinvoices", "comment", "chqemetteur", "chqbank"] {
            copy(&mut body, key, step);
        }

        let mode = self.books.mode(payment.text("mode"))?;
        match shares {
            [(first, _), ..] if is_customer => self.pay_invoices(step, first, shares, mode, body),
            [(key, amount)] => {
                set(&mut body, "payment_mode_id", mode.0);
                self.pay_bill(step, key, amount.as_ref(), bank.text("account"), body)
            }
            _ => refuse("the API pays one supplier's invoice at a time; draft a payment for each"),
        }
    }

    /// What every kind of payment sends.
    pub(super) fn payment_body(
        &self,
        step: &Step<'p>,
        payment: &Cells<'p>,
        bank: &Cells<'p>,
        own: &[Field],
        is_partial: bool,
    ) -> Planned<Body> {
        let account = self.books.account(bank.text("account"))?;
        if let (Some(held), Some(firms)) = (account.currency.as_deref(), self.books.currency())
            && held != firms
        {
            return refuse(format!(
                "the account is in {held}, and the API takes no amount in an account's currency"
            ));
        }

        let mut body = self.body(payment, &step.body, &[PAYMENT, own])?;
        body.extend(self.body(bank, &step.body, &[BANK_LINE])?);
        if !payment.is_set("date") {
            if is_partial && !payment.is_set("reference") {
                return refuse(
                    "it has no `date` and no `transaction_id`, so next month's would be taken for \
                     a repeat",
                );
            }
            let today = self.books.today.to_string();
            set(&mut body, "datepaye", self.books.midnight(&today)?);
        }
        Ok(body)
    }

    /// An invoice's own `/payments` pays the whole total again after a part, and enters a refund
    /// as a receipt. `paymentsdistributed` does neither.
    fn pay_invoices(
        &self,
        step: &Step<'p>,
        first: &Key<'p>,
        shares: &[Share<'p>],
        (mode_id, mode_code): (String, String),
        mut body: Body,
    ) -> Planned<Write> {
        let party = self.party_of(step, first)?;
        let mut amounts = Body::new();
        for (key, amount) in shares {
            if self.party_of(step, key)? != party {
                return refuse("it pays the invoices of several customers");
            }
            let amount = amount
                .as_ref()
                .map_or("remain".to_owned(), Amount::to_string);
            let share = json!({"amount": amount, "multicurrency_amount": ""});
            amounts.insert(self.id(key.ledger, &key.id)?, share);
        }
        body.insert("arrayofamounts".to_owned(), amounts.into());
        set(&mut body, "paymentid", mode_id);
        add_mark(&mut body, "ref_ext", step);
        if mode_code == "CHQ" && !body.contains_key("chqemetteur") {
            set(
                &mut body,
                "chqemetteur",
                self.party_name(&party).unwrap_or(&party),
            );
        }

        let payments = format!("{}/payments", self.invoice_path(first)?);
        let evidence = Evidence::at(payments).marked("ref_ext", &step.mark);
        Ok(Write::post(
            "/invoices/paymentsdistributed".to_owned(),
            body,
            evidence,
        ))
    }

    fn pay_bill(
        &self,
        step: &Step<'p>,
        key: &Key<'p>,
        amount: Option<&Amount>,
        account: &str,
        mut body: Body,
    ) -> Planned<Write> {
        let path = self.invoice_path(key)?;
        let is_total_only = self.books.may_have_module("multicurrency");
        let obstacle = match self.bill(step, key, &path)? {
            Some(bill) => {
                let owed = bill.total.clone() - &bill.paid;
                // A refund takes no amount.
                if !bill.total.is_negative() {
                    set(&mut body, "amount", amount.unwrap_or(&owed));
                }
                obstacle(&bill, amount.unwrap_or(&owed), is_total_only)
            }
            None => amount.filter(|_| is_total_only).map(|_| {
                "the bill's total is not known yet, and the API may pay nothing but that total; \
                 leave `amount` out"
                    .to_owned()
            }),
        };

        // The bank of a cheque's writer is kept on the bank line, and no journal prints it.
        add_mark(&mut body, "chqbank", step);
        let lines = format!("/bankaccounts/{account}/lines");
        let evidence =
            Evidence::filtered(&lines, "banque", &step.mark).marked("bank_chq", &step.mark);
        Ok(Write {
            obstacle,
            ..Write::post(format!("{path}/payments"), body, evidence)
        })
    }

    /// `None` while earlier steps have yet to edit a draft of the books.
    fn bill(&self, step: &Step<'p>, key: &Key<'p>, path: &str) -> Planned<Option<Bill>> {
        let stored = self.read(path)?.unwrap_or_default();
        let is_draft = !is_set(&text(&stored, "statut"));
        if is_draft && let Some((mut header, lines)) = self.drafted(step, key) {
            if !header.is_set("exchange_rate")
                && let Some(rate) = self.books.rate(header.text("currency"))
            {
                header.by_name.insert("exchange_rate", Cell::Number(rate));
            }
            let (priced, _) = self.profile.priced(&header, &lines);
            return Ok(priced.number("total").map(|total| Bill {
                total: total.clone(),
                paid: Amount::ZERO,
                is_inverted: false,
            }));
        }
        if is_draft && self.before(step).any(|action| changes_lines(action, key)) {
            return Ok(None);
        }

        let mut paid = Amount::ZERO;
        for payment in rows(self.read(&format!("{path}/payments"))?.as_ref()) {
            paid += &amount(payment, "amount");
        }
        let total = amount(&stored, "total_ttc");
        let in_currency = amount(&stored, "multicurrency_total_ttc");
        Ok(Some(Bill {
            is_inverted: total.is_negative() != in_currency.is_negative(),
            total,
            paid,
        }))
    }
}

/// Dolibarr checks nothing of a supplier's payment. With its Multicurrency module on, it also
/// ignores the amount, and pays the whole total in currency.
fn obstacle(bill: &Bill, amount: &Amount, is_total_only: bool) -> Option<String> {
    let owed = bill.total.clone() - &bill.paid;
    let is_refund = bill.total.is_negative();
    let total = bill.total.abs();
    let amount = if is_refund {
        amount.abs()
    } else {
        amount.clone()
    };
    let module = "with the Multicurrency module on, or a key that cannot tell";

    if owed.is_zero() || owed.is_negative() != is_refund {
        Some("the bill is settled already".to_owned())
    } else if amount > owed.abs() || amount <= Amount::ZERO {
        Some(format!("it pays {amount}, and {} is owed", owed.abs()))
    } else if is_total_only && bill.is_inverted {
        Some(format!(
            "{module}, the API would book this refund as money out; enter it on the credit \
             note's page"
        ))
    } else if is_refund && amount != total {
        Some("the API refunds a supplier's credit note only in full".to_owned())
    } else if is_total_only && amount != total {
        Some(format!(
            "{module}, the API would pay the whole {total} in place of {amount}; enter this \
             payment on the bill's page"
        ))
    } else {
        None
    }
}

fn changes_lines(action: &Action<'_>, invoice: &Key<'_>) -> bool {
    use InvoiceAction::{AddLine, DeleteLine, EditLine};

    matches!(action, Action::OnInvoice(key, AddLine(_) | EditLine(..) | DeleteLine(_)) if key == invoice)
}
