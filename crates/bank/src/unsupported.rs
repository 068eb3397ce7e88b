//! Statements that are known and not read. Taken for text, one entry's amount would go with
//! another's date.

use crate::field;

/// The name of the format that begins so.
pub fn name(head: &str) -> Option<&'static str> {
    let mut lines = field::lines(head.trim_start()).map(|(_, line)| line.trim_end());
    let first = lines.next()?;
    let second = lines.next()?;

    if first.starts_with('!') && lines.any(|line| line == "^") {
        Some("QIF")
    } else if first.starts_with("01,") && first.ends_with('/') && second.starts_with("02,") {
        Some("BAI2")
    } else if first.starts_with("00000") && first.len() == 128 && second.starts_with('1') {
        Some("CODA")
    } else if first.starts_with("11") && second.starts_with("22") && second.len() <= 80 {
        let has_figures = second.get(10..42).is_some_and(field::is_digits);
        has_figures.then_some("Norma 43")
    } else {
        let entries = head.lines().filter(|line| line.starts_with(":61:"));
        (entries.count() > 1).then_some("MT940 without its opening fields")
    }
}
