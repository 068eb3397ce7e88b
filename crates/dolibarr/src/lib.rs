#![doc = include_str!("../README.md")]

pub mod blockedlog;
mod claims;
#[cfg(feature = "client")]
mod client;
mod error;
mod snapshot;
pub mod warning;

pub use claims::{Claim, InvoiceClaims, claims_of, supplier_claims};
#[cfg(feature = "client")]
pub use client::{Capture, Client, Progress};
pub use error::DolibarrError;
pub use snapshot::{
    BankAccount, BankLine, BankLink, Discount, Document, Firm, ForeignTotals, Invoice, InvoiceKind,
    Line, Nature, PartyAccount, Payment, Product, Salary, Side, Snapshot, Status, ThirdParty,
    hash::verify_hash,
};
