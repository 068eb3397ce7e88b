//! The books at one moment, reduced to the fields that carry accounting meaning.

mod field;
pub(crate) mod hash;
mod read;
mod records;
mod setup;

use std::collections::BTreeMap;

use gate_values::{Amount, Date};
use jiff::Timestamp;

pub use self::{
    records::{BankLink, Discount, Line, PartyAccount, Salary},
    setup::{Firm, Nature, Product},
};
use crate::DolibarrError;

/// The books at one moment. Lists keep the file's order, and ids are text. A part that is `None` was
/// not read, which is not the same as an empty one.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// Dolibarr's version.
    pub version: Option<String>,
    /// The server's zone, such as `Europe/Paris`.
    pub timezone: Option<String>,
    /// Customer invoices and credit notes, drafts included.
    pub invoices: Vec<Invoice>,
    /// Supplier invoices and credit notes, drafts included.
    pub supplier_invoices: Vec<Invoice>,
    /// Bank and cash accounts.
    pub bank_accounts: Vec<BankAccount>,
    /// Customers and suppliers.
    pub third_parties: Vec<ThirdParty>,
    /// The files attached to invoices.
    pub documents: Vec<Document>,
    /// Whose books they are.
    pub firm: Option<Firm>,
    /// The modules that are on, such as `multicurrency`.
    pub modules: Option<Vec<String>>,
    /// The constants that bear on VAT and on accounts, such as `TAX_MODE`.
    pub settings: BTreeMap<String, String>,
    /// The catalogue of goods and services.
    pub products: Option<Vec<Product>>,
    /// The bank details of customers and suppliers.
    pub party_accounts: Option<Vec<PartyAccount>>,
    /// What customers' deposits and credit notes have become.
    pub discounts: Option<Vec<Discount>>,
    /// Salaries, with their payments.
    pub salaries: Option<Vec<Salary>>,
    /// Why it may not be the whole books, as noted when it was taken.
    pub warnings: Vec<String>,
}

impl Snapshot {
    /// The size of the largest file that callers read as a snapshot.
    pub const MOST_BYTES: u64 = 1 << 30;

    /// Reads a snapshot, or a bare list of invoices as the API returns it. A `hash`, if there is
    /// one, must fit.
    ///
    /// Without a known zone, a date is taken as midnight somewhere from UTC-10 to UTC+13, which
    /// gives the same day.
    pub fn read(bytes: &[u8]) -> Result<Self, DolibarrError> {
        read::snapshot(bytes)
    }

    /// Customer invoices, then supplier invoices.
    pub fn all_invoices(&self) -> impl Iterator<Item = &Invoice> {
        self.invoices.iter().chain(&self.supplier_invoices)
    }
}

/// Who is billed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// The firm bills a customer.
    Customer,
    /// A supplier bills the firm.
    Supplier,
}

/// An invoice or a credit note.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invoice {
    /// Where it is in the file, as a JSON pointer.
    pub pointer: String,
    /// Who is billed.
    pub side: Side,
    /// Unique within its side.
    pub id: String,
    /// Dolibarr's number, or `(PROV12)` for a draft.
    pub reference: String,
    /// The number that the supplier printed.
    pub supplier_reference: Option<String>,
    /// Whether it is an invoice, a credit note, a deposit or another type.
    pub kind: InvoiceKind,
    /// Whether it is a draft, validated, closed or abandoned.
    pub status: Status,
    /// Its date, in the server's zone.
    pub date: Option<Date>,
    /// When it must be paid.
    pub due_date: Option<Date>,
    /// When its draft was made.
    pub created_at: Option<Timestamp>,
    /// The day on which it was validated.
    pub validated_on: Option<Date>,
    /// The id of its [`ThirdParty`].
    pub third_party: Option<String>,
    /// The total before tax, in the firm's currency. A credit note's totals are negative.
    pub net: Amount,
    /// The VAT.
    pub vat: Amount,
    /// The total with tax.
    pub total: Amount,
    /// The totals as billed, if they differ from those in the firm's currency.
    pub foreign: Option<ForeignTotals>,
    /// Whether the buyer declares its VAT.
    pub is_reverse_charged: bool,
    /// The id of the invoice that a credit note or a replacement corrects.
    pub source_invoice: Option<String>,
    /// The day on which its VAT arises, if one was entered.
    pub tax_point: Option<Date>,
    /// Why it was closed unpaid or abandoned, such as `badcustomer`.
    pub close_code: Option<String>,
    /// Empty if the snapshot gives none.
    pub lines: Vec<Line>,
    /// What was paid or credited against it.
    pub payments: Vec<Payment>,
}

/// An invoice's totals in another currency than the firm's.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ForeignTotals {
    /// Such as `USD`.
    pub currency: String,
    /// The total before tax.
    pub net: Amount,
    /// The VAT.
    pub vat: Amount,
    /// The total with tax.
    pub total: Amount,
}

/// An invoice's `type`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum InvoiceKind {
    /// Code 0.
    Standard,
    /// Code 1.
    Replacement,
    /// Code 2.
    CreditNote,
    /// Code 3.
    Deposit,
    /// Code 4.
    Proforma,
    /// Code 5.
    Situation,
    /// A type of a later version.
    Other,
}

/// An invoice's state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// Code 0. One that was set back to draft keeps its number.
    Draft,
    /// Code 1.
    Validated,
    /// Code 2. It does not prove payment.
    Closed,
    /// Code 3.
    Abandoned,
    /// A state of a later version.
    Other,
}

/// The part of a payment that went to one invoice. One transfer that pays two gives two, with one
/// ref and bank line.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Payment {
    /// Where it is in the file, as a JSON pointer.
    pub pointer: String,
    /// Positive on both sides, and negative for a refund.
    pub amount: Amount,
    /// The day it was made, in the server's zone.
    pub date: Option<Date>,
    /// The number of the transfer or cheque.
    pub num: Option<String>,
    /// Dolibarr's number for the payment, or that of the credit note.
    pub reference: Option<String>,
    /// Such as `VIR` or `CHQ`.
    pub mode: Option<String>,
    /// The id of its [`BankLine`].
    pub bank_line: Option<String>,
    /// Whether money moved. It did not for an applied credit note or deposit.
    pub is_cash: bool,
}

/// A bank or cash account.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BankAccount {
    /// Its key in the snapshot's `banklines`.
    pub id: String,
    /// Its short name.
    pub reference: Option<String>,
    /// Its long name, as Dolibarr's lists show it.
    pub label: Option<String>,
    /// In capitals with no spaces. Only a snapshot with `bankaccounts` has it.
    pub iban: Option<String>,
    /// Such as `EUR`. Only a snapshot with `bankaccounts` has it.
    pub currency: Option<String>,
    /// Its account in the chart, such as `51211`.
    pub ledger_account: Option<String>,
    /// The code of its journal, such as `BQ`.
    pub journal: Option<String>,
    /// Its entries, the opening balance included.
    pub lines: Vec<BankLine>,
}

/// An entry of a bank account in the books.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct BankLine {
    /// Where it is in the file, as a JSON pointer.
    pub pointer: String,
    /// Unique across accounts.
    pub id: String,
    /// The day of the operation.
    pub date: Date,
    /// The value date.
    pub value_date: Option<Date>,
    /// Money out is negative.
    pub amount: Amount,
    /// Free text, or a key such as `(CustomerInvoicePayment)`.
    pub label: String,
    /// The payment's `num`.
    pub num_chq: Option<String>,
    /// Such as `VIR` or `CHQ`.
    pub mode: Option<String>,
    /// Whether it is the account's opening balance, and no movement.
    pub is_opening: bool,
    /// Whether it is marked as reconciled in Dolibarr.
    pub is_reconciled: bool,
    /// What it belongs to. They are read only for a line that pays no invoice.
    pub links: Option<Vec<BankLink>>,
}

/// A customer or a supplier.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ThirdParty {
    /// What an invoice's `third_party` holds.
    pub id: String,
    /// Empty if the snapshot gives none.
    pub name: String,
    /// Its intra-community VAT number, as it was typed.
    pub vat_id: Option<String>,
    /// Such as `DE`.
    pub country: Option<String>,
    /// Its first professional id, which in France is the SIREN.
    pub siren: Option<String>,
    /// As it was typed.
    pub postcode: Option<String>,
    /// Its auxiliary account as a customer, such as `411ALPHA`.
    pub customer_account: Option<String>,
    /// Its auxiliary account as a supplier.
    pub supplier_account: Option<String>,
}

/// A file attached to an invoice.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Document {
    /// The side and id of its invoice.
    pub invoice: Option<(Side, String)>,
    /// The file's name.
    pub name: String,
    /// Its folder, under Dolibarr's documents folder.
    pub folder: Option<String>,
    /// The MD5 of its content.
    pub md5: Option<String>,
    /// Whether Dolibarr made it. Otherwise it was uploaded.
    pub is_generated: bool,
}
