//! Damaged weeks, periods and sums of money.

use std::{
    fmt::{Debug, Display},
    str::FromStr,
};

use gate_ops::{Money, Period, Week};

use crate::mutator::accepted;

pub fn seeds() -> Vec<Vec<u8>> {
    ["2026-W09", "2020-W53", "daily", "monthly", "90m", "14d", "12.50"].map(Vec::from).into()
}

pub fn read(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    round_trip::<Week>(&text) | round_trip::<Period>(&text) | round_trip::<Money>(&text)
}

fn round_trip<T: FromStr<Err: Display> + Display + Debug + PartialEq>(text: &str) -> bool {
    let Some(value) = accepted(text.parse::<T>()) else { return false };
    assert_eq!(value.to_string().parse().ok(), Some(value));
    true
}

#[test]
fn whatever_is_read_is_read_again_from_its_display() {
    crate::mutator::mutate(&seeds(), 3000, read);
}

#[test]
fn no_date_gives_a_week_before_1970() {
    assert!("0222-02-20".parse::<Week>().is_err() && "1969-12-28".parse::<Week>().is_err());
    assert_eq!("1969-12-29".parse::<Week>().unwrap().to_string(), "1970-W01");
}
