use serde::Serialize;

use crate::{Severity, Text};

/// One thing that a gate looks for.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Rule {
    /// `gate/rule`, in kebab case.
    pub id: &'static str,
    /// The severity, unless a setting changes it.
    pub severity: Severity,
    /// What is wrong, in a few words.
    pub title: Text,
    /// How to mend it.
    pub help: Text,
    /// The exact condition and its source, in Markdown.
    pub details: &'static str,
}

impl Rule {
    /// A rule in English.
    pub const fn new(
        id: &'static str,
        severity: Severity,
        title: &'static str,
        help: &'static str,
    ) -> Self {
        Self {
            id,
            severity,
            title: Text::english(title),
            help: Text::english(help),
            details: "",
        }
    }

    /// A rule that fails the check.
    pub const fn error(id: &'static str, title: &'static str, help: &'static str) -> Self {
        Self::new(id, Severity::Error, title, help)
    }

    /// A rule that flags the check.
    pub const fn warning(id: &'static str, title: &'static str, help: &'static str) -> Self {
        Self::new(id, Severity::Warning, title, help)
    }

    /// A rule that has no effect on the verdict.
    pub const fn info(id: &'static str, title: &'static str, help: &'static str) -> Self {
        Self::new(id, Severity::Info, title, help)
    }

    /// Adds the title and help in French.
    pub const fn french(self, title: &'static str, help: &'static str) -> Self {
        Self {
            title: self.title.french(title),
            help: self.help.french(help),
            ..self
        }
    }

    /// Adds the exact condition and its source.
    pub const fn details(self, details: &'static str) -> Self {
        Self { details, ..self }
    }
}
