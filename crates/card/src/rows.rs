//! A card for a terminal.

use gate_core::{Lang, Text, Verdict, say};

use crate::{ApprovalCard, MarkedValue, Sourcing, WordedDraft};

const CAUTION: Text = Text::new("Caution", "Attention");

impl ApprovalCard {
    /// Labels, and texts of one line. A mark or a verdict is always a label, which no text of the
    /// draft can be.
    pub fn rows(&self, lang: Lang) -> Vec<(String, String)> {
        let mut rows = Vec::new();
        let mut add = |label: &str, text: &str| {
            rows.push((label.to_owned(), text.replace('\n', "\\n")));
        };

        for caution in &self.cautions {
            add(CAUTION.get(lang), caution);
        }
        for check in &self.checks {
            let text = format!("{} · {}", check.title, check.note);
            add(verdict(check.verdict).get(lang), &text);
            for caution in &check.cautions {
                add(CAUTION.get(lang), caution);
            }
            for finding in &check.findings {
                add("", &format!("- {finding}"));
            }
        }
        for draft in &self.drafts {
            add_draft(draft, lang, &mut add);
        }
        rows
    }
}

fn add_draft(draft: &WordedDraft, lang: Lang, add: &mut impl FnMut(&str, &str)) {
    add(&say!(lang, "Draft", "Projet"), &draft.name);
    for note in &draft.notes {
        add("", note);
    }

    let count = draft.operations.len();
    for (number, operation) in (1..).zip(&draft.operations) {
        let text = format!("{} · {}", operation.heading, operation.written);
        add(&format!("{number}/{count}"), &text);
        for group in &operation.groups {
            let mut indent = "  ";
            if let Some(title) = &group.title {
                add("", &format!("  {title}"));
                indent = "    ";
            }
            for value in &group.values {
                let text = format!("{indent}{}", line(value, lang));
                add(mark(value.sourcing).get(lang), &text);
            }
        }
    }
}

/// The draft's own text comes last, so that it cannot pose as a note.
fn line(value: &MarkedValue, lang: Lang) -> String {
    let notes = value.note.iter().chain(&value.source);
    let notes: Vec<&str> = notes.map(String::as_str).collect();

    let mut line = value.label.clone();
    if !notes.is_empty() {
        line += &format!(" ({})", notes.join(" · "));
    }
    format!("{line}{} {}", lang.colon(), value.text)
}

fn mark(sourcing: Sourcing) -> Text {
    match sourcing {
        Sourcing::Anchored => Text::new("anchored", "ancré"),
        Sourcing::Unsourced => Text::new("unsourced", "non sourcé"),
        Sourcing::NotFound => Text::new("NOT FOUND", "NON TROUVÉ"),
        Sourcing::Unworded => Text::new("as written", "tel quel"),
    }
}

fn verdict(verdict: Verdict) -> Text {
    match verdict {
        Verdict::Pass => Text::new("pass", "accepté"),
        Verdict::Flag => Text::new("flag", "réserves"),
        Verdict::Pending => Text::new("PENDING", "EN ATTENTE"),
        Verdict::Fail => Text::new("FAIL", "REFUSÉ"),
        Verdict::Error => Text::new("ERROR", "ERREUR"),
    }
}
