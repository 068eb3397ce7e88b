#![doc = include_str!("../README.md")]

mod error;
mod snapshot;

pub use error::DolibarrError;
pub use snapshot::{
    BankAccount, BankLine, Document, ForeignTotals, Invoice, InvoiceKind, Payment, Side, Snapshot, Status, ThirdParty,
};
