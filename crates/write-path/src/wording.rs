//! Fields, values and flaws, in English and French.

use gate_core::{Lang, say};

use crate::{
    cell::Cell,
    manifest::Flaw,
    profile::{Kind, Layout},
    snapshot::Phase,
};

const LONGEST: usize = 80;

/// A field of a record, or of one of its lines.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spot<'p> {
    pub layout: &'p Layout,
    pub name: &'p str,
    /// From 0.
    pub line: Option<usize>,
}

impl Spot<'_> {
    pub fn label(&self, lang: Lang) -> String {
        let french = self.layout.fields.get(self.name).and_then(|field| field.french.clone());
        let name = lang.pick(None, french).unwrap_or_else(|| self.name.replace('_', " "));
        match self.line.map(|line| line + 1) {
            Some(line) => say!(lang, "line {line}, {name}", "ligne {line}, {name}"),
            None => name,
        }
    }

    pub fn show(&self, cell: &Cell, lang: Lang) -> String {
        match (cell, self.layout.fields.get(self.name).map(|field| field.kind)) {
            (Cell::Number(number), Some(Kind::Number)) => {
                lang.number(number.to_string().trim_end_matches('0').trim_end_matches('.'))
            }
            (Cell::Number(number), _) => lang.number(number),
            (Cell::Text(text), Some(Kind::Code))
                if text.is_empty() && matches!(self.name, "type" | "nature" | "paid") =>
            {
                "0".to_owned()
            }
            (Cell::Text(text), _) if text.is_empty() => lang.pick("(none)", "(vide)").to_owned(),
            (Cell::Text(text), Some(Kind::Text)) => {
                let text = shortened(text);
                say!(lang, "\"{text}\"", "« {text} »")
            }
            (Cell::Text(text), _) => shortened(text),
        }
    }
}

pub(crate) fn shortened(text: &str) -> String {
    gate_core::shortened(text, LONGEST)
}

/// `subject: what`, with the space that French puts before a colon.
pub(crate) fn about(subject: &str, what: &str, lang: Lang) -> String {
    let subject = shortened(subject);
    say!(lang, "{subject}: {what}", "{subject} : {what}")
}

pub(crate) fn phase(phase: Phase, lang: Lang) -> &'static str {
    match phase {
        Phase::Draft => lang.pick("draft", "brouillon"),
        Phase::Open => lang.pick("validated", "validée"),
        Phase::Closed => lang.pick("closed", "soldée"),
        Phase::Abandoned => lang.pick("abandoned", "abandonnée"),
    }
}

pub(crate) fn flaw(flaw: &Flaw, lang: Lang) -> String {
    match flaw {
        Flaw::Unknown => {
            say!(lang, "not an operation of the ledger's grammar", "opération hors de la grammaire admise")
        }
        Flaw::Lacks(key) => say!(lang, "`{key}` is missing", "« {key} » manque"),
        Flaw::Unreadable(key) => say!(lang, "`{key}` cannot be read", "« {key} » est illisible"),
        Flaw::UnknownAlias(alias) => {
            say!(lang, "no earlier operation creates `{alias}`", "aucune opération antérieure ne crée « {alias} »")
        }
        Flaw::RepeatedAlias(alias) => say!(lang, "`{alias}` is created twice", "« {alias} » est créé deux fois"),
    }
}
