#![doc = include_str!("../README.md")]

mod amount;
pub mod answer;
pub mod currency;
mod date;
mod duration;
pub mod entities;
pub mod fold;
pub mod git;
pub mod json;
mod kind;
pub mod name;
pub mod stats;
#[cfg(feature = "table")]
pub mod table;
pub mod text;
#[cfg(feature = "toml")]
pub mod toml;
mod typography;
mod word_list;
pub mod xml;

pub use amount::{Amount, AmountError, DecimalMark};
pub use date::{DateError, DayOrder, month_named, read_date, year_of_two_digits};
pub use duration::{DurationError, read_duration};
pub use jiff::civil::Date;
pub use kind::FileKind;
pub use word_list::WordList;
