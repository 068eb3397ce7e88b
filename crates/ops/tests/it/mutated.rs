//! Damaged weeks, periods, sums of money and degraded-mode tables.

use std::{
    fmt::{Debug, Display},
    str::FromStr,
};

use gate_core::Artifact;
use gate_ops::{DegradedModeGate, DegradedModeInput, Money, Period, Week};
use gate_testing::{accepted, checked};
use serde_json::json;

const CSV: &str =
    "Pannes\nNiveau;Fonction;Comportement\ncloud;Tri;\"En local.\"\n;Déclarer;différé\n";
const MARKDOWN: &str =
    "| tier | function | behaviour |\n|---|:--|---|\n| cloud | sort mail | queued |\n";

pub fn seeds() -> Vec<Vec<u8>> {
    [
        "2026-W09", "2020-W53", "daily", "monthly", "90m", "14d", "12.50", CSV, MARKDOWN,
    ]
    .map(Vec::from)
    .into()
}

pub fn read(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    if text.contains('\n') {
        return table(bytes);
    }
    round_trip::<Week>(&text) | round_trip::<Period>(&text) | round_trip::<Money>(&text)
}

/// Each row of a table is listed in that same table.
fn table(bytes: &[u8]) -> bool {
    let [expected, observed] =
        ["expected", "observed"].map(|name| Artifact::from_bytes(name, bytes));
    let Some(outcome) = checked(
        DegradedModeGate,
        DegradedModeInput::new(expected, observed),
        json!({}),
    ) else {
        return false;
    };
    // With two columns or two headers, the sides may read different rows.
    let text = String::from_utf8_lossy(bytes).to_lowercase();
    let has_sides = ["expected", "attendu", "observ", "constat", "\0"]
        .iter()
        .any(|word| text.contains(word));
    assert!(has_sides || !outcome.counts.contains_key("degraded-mode/unlisted"));
    true
}

fn round_trip<T: FromStr<Err: Display> + Display + Debug + PartialEq>(text: &str) -> bool {
    let Some(value) = accepted(text.parse::<T>()) else {
        return false;
    };
    assert_eq!(value.to_string().parse().ok(), Some(value));
    true
}

#[test]
fn whatever_is_read_is_read_again_from_its_display() {
    gate_testing::mutate(&seeds(), 1500, read);
}

#[test]
fn no_date_gives_a_week_before_1970() {
    assert!("0222-02-20".parse::<Week>().is_err() && "1969-12-28".parse::<Week>().is_err());
    assert_eq!(
        "1969-12-29".parse::<Week>().unwrap().to_string(),
        "1970-W01"
    );
}
