#![doc = include_str!("../README.md")]

mod csv;
mod event;
mod github;
mod groups;
mod html;
mod json;
mod junit;
mod sarif;
mod table;
mod terminal;
mod text;
mod words;

use std::io::{self, Write};

use gate_core::{Report, Rule};

pub use csv::write_sheet;
pub use event::event_line;
pub use json::{write_json, write_json_line};
pub use text::{inert, visible};

/// A way to show reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For a terminal, with excerpts.
    Human,
    /// The report itself; an array unless there is exactly one.
    Json,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
    /// JUnit XML, for a CI's test view.
    Junit,
    /// GitHub Actions annotations.
    Github,
    /// One row per finding, for a spreadsheet.
    Csv,
    /// One page that loads nothing and runs no script.
    Html,
}

/// What the reports themselves do not say.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether the terminal format uses colour.
    pub color: bool,
    /// Whether the terminal format shows every finding, and not only the first few of each rule.
    pub all: bool,
    /// The rules of the gates concerned, for their titles.
    pub rules: Vec<&'static Rule>,
}

impl Options {
    fn rule(&self, id: &str) -> Option<&'static Rule> {
        self.rules.iter().copied().find(|rule| rule.id == id)
    }
}

/// Writes reports, each in its own language.
pub fn write(
    format: Format,
    reports: &[Report],
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    match (format, reports) {
        (Format::Human, _) => terminal::write(reports, options, out),
        (Format::Json, [report]) => write_json(report, out),
        (Format::Json, _) => write_json(&reports, out),
        (Format::Sarif, _) => write_json(&sarif::log(reports, options), out),
        (Format::Junit, _) => junit::write(reports, out),
        (Format::Github, _) => github::write(reports, out),
        (Format::Csv, _) => csv::write(reports, out),
        (Format::Html, _) => html::write(reports, options, out),
    }
}
