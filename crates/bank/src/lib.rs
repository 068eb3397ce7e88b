#![doc = include_str!("../README.md")]

mod error;
mod statement;

pub use error::BankError;
pub use statement::{Balance, Format, Statement, Transaction};

/// Reads a statement. `None` means that the bytes are not one.
pub fn read(_bytes: &[u8]) -> Option<Result<Statement, BankError>> {
    None
}
