use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A labelled value that a report shows first, already worded for its reader.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Highlight {
    /// What it is.
    pub label: String,
    /// Its value.
    pub value: String,
}

/// Figures that a gate wants shown beside its findings, such as a trial balance.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Table {
    /// The heading.
    pub title: String,
    /// The columns.
    pub columns: Vec<Column>,
    /// One cell per column.
    pub rows: Vec<Vec<String>>,
    /// A last row of totals, or nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub footer: Vec<String>,
    /// Whether it is the check's main result, which a terminal shows too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub primary: bool,
}

impl Table {
    /// An empty table.
    pub fn new<'a>(
        title: impl Into<String>,
        columns: impl IntoIterator<Item = (&'a str, ColumnKind)>,
    ) -> Self {
        let columns = columns
            .into_iter()
            .map(|(name, kind)| Column {
                name: name.to_owned(),
                kind,
            })
            .collect();
        Self {
            title: title.into(),
            columns,
            rows: Vec::new(),
            footer: Vec::new(),
            primary: false,
        }
    }
}

/// A column of a [`Table`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Column {
    /// The heading.
    pub name: String,
    /// What its cells hold.
    pub kind: ColumnKind,
}

/// What a column's cells hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ColumnKind {
    /// Text, shown as it is.
    Text,
    /// A plain decimal such as `-1234.50`, shown in the reader's language.
    Number,
}
