//! Times, notes and tables, written alike in every message.

use gate_core::{ColumnKind, Lang, Table, Text, Timestamp, say};

const LONGEST_NOTE: usize = 500;

pub(crate) fn time(at: Timestamp) -> String {
    at.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

/// In its two largest units, such as `3 d 4 h`.
pub(crate) fn span(seconds: i64, lang: Lang) -> String {
    if seconds <= 0 {
        return "0 s".to_owned();
    }
    let parts = [
        (seconds / 86_400, Text::new("d", "j").get(lang)),
        (seconds / 3600 % 24, "h"),
        (seconds / 60 % 60, "min"),
        (seconds % 60, "s"),
    ];
    let largest: Vec<String> = parts
        .into_iter()
        .skip_while(|(count, _)| *count == 0)
        .take(2)
        .filter(|(count, _)| *count > 0)
        .map(|(count, unit)| format!("{count} {unit}"))
        .collect();
    largest.join(" ")
}

pub(crate) fn since(then: Timestamp, now: Timestamp, lang: Lang) -> String {
    span(now.duration_since(then).as_secs(), lang)
}

/// Someone's words as one bounded line, or nothing if they are blank.
pub(crate) fn note(text: Option<&str>) -> Option<String> {
    let line = Vec::from_iter(text?.split_whitespace()).join(" ");
    (!line.is_empty()).then(|| gate_core::shortened(&line, LONGEST_NOTE))
}

/// The same, worded to end a sentence.
pub(crate) fn because(text: Option<&str>, lang: Lang) -> String {
    note(text)
        .map(|text| say!(lang, ": {text}", " : {text}"))
        .unwrap_or_default()
}

pub(crate) fn plural(count: u64) -> &'static str {
    if count == 1 { "" } else { "s" }
}

/// An empty table whose columns all hold text.
pub(crate) fn table(title: Text, columns: [Text; 4], lang: Lang) -> Table {
    Table::new(
        title.get(lang),
        columns.map(|name| (name.get(lang), ColumnKind::Text)),
    )
}
