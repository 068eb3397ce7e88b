//! Fields, values and errors, in English and French.

use gate_core::{Lang, say};
use gate_values::json::child;

use crate::{
    cell::{Cause, Cell, Unreadable},
    manifest::{Step, StepError},
    profile::{Field, Kind, Layout, Profile},
    snapshot::{Phase, Record},
};

const LONGEST: usize = 80;

/// A field of a record, or of one of its lines.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FieldRef<'p> {
    pub layout: &'p Layout,
    pub name: &'p str,
    /// From 0.
    pub line: Option<usize>,
}

impl FieldRef<'_> {
    fn declared(&self) -> Option<&Field> {
        self.layout.fields.get(self.name)
    }

    /// Its JSON pointer in a record.
    pub fn pointer(&self, record: &Record<'_>, profile: &Profile) -> String {
        let holder = holder(record, self.line, profile);
        match self.declared().and_then(|field| field.keys.first()) {
            Some(pointer) if pointer.starts_with('/') => format!("{holder}{pointer}"),
            Some(key) => child(&holder, key),
            None => holder,
        }
    }

    pub fn label(&self, lang: Lang) -> String {
        let english = match self.name {
            "iban" | "bic" | "siren" | "siret" => self.name.to_uppercase(),
            name => name.replace('_', " "),
        };
        let french = self
            .declared()
            .and_then(|field| field.french.as_ref())
            .unwrap_or(&english);
        let name = say!(lang, "{english}", "{french}");
        match self.line.map(|line| line + 1) {
            Some(line) => say!(lang, "line {line}, {name}", "ligne {line}, {name}"),
            None => name,
        }
    }

    pub fn show(&self, cell: &Cell, lang: Lang) -> String {
        match (cell, self.declared().map(|field| field.kind)) {
            (Cell::Number(number), Some(Kind::Number)) => lang.number(
                number
                    .to_string()
                    .trim_end_matches('0')
                    .trim_end_matches('.'),
            ),
            (Cell::Number(number), _) => lang.number(number),
            (Cell::Text(text), Some(Kind::Code))
                if text.is_empty()
                    && matches!(
                        self.name,
                        "type" | "nature" | "paid" | "reverse_charge" | "subject_to_vat"
                    ) =>
            {
                "0".to_owned()
            }
            (Cell::Text(text), _) if text.is_empty() => say!(lang, "(none)", "(vide)"),
            (Cell::Text(text), Some(Kind::Text | Kind::Label)) => {
                let text = shortened(text);
                say!(lang, "\"{text}\"", "« {text} »")
            }
            (Cell::Text(text), _) => shortened(text),
        }
    }
}

/// The JSON pointer of a record, or of one of its lines.
pub(crate) fn holder(record: &Record<'_>, line: Option<usize>, profile: &Profile) -> String {
    match line.zip(profile.line.at.as_ref()) {
        Some((line, at)) => format!("{}/{line}", child(&record.pointer, at)),
        None => record.pointer.clone(),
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

/// `operation 3 (payment): what`.
pub(crate) fn about_step(step: &Step<'_>, what: &str, lang: Lang) -> String {
    let number = step.number();
    let title = shortened(&step.title);
    say!(
        lang,
        "operation {number} ({title}): {what}",
        "opération {number} ({title}) : {what}"
    )
}

/// What an operation creates with no alias, in either language: `op. 1` for the index 0.
pub(crate) fn operation_name(index: usize) -> String {
    format!("op. {}", index.saturating_add(1))
}

pub(crate) fn phase(phase: Phase, lang: Lang) -> String {
    match phase {
        Phase::Draft => say!(lang, "draft", "brouillon"),
        Phase::Open => say!(lang, "validated", "validée"),
        Phase::Closed => say!(lang, "closed", "soldée"),
        Phase::Abandoned => say!(lang, "abandoned", "abandonnée"),
    }
}

pub(crate) fn step_error(error: &StepError, lang: Lang) -> String {
    match error {
        StepError::Unknown => {
            say!(
                lang,
                "not an operation of the ledger's grammar",
                "opération hors de la grammaire admise"
            )
        }
        StepError::MissingArgument(key) => say!(lang, "`{key}` is missing", "« {key} » manque"),
        StepError::NotAnOperation => say!(
            lang,
            "an operation has either `method` and `path`, or `op`",
            "une opération porte soit « method » et « path », soit « op »"
        ),
        StepError::Unreadable(value) => unreadable(value, lang),
        StepError::UnknownAlias(alias) => {
            say!(
                lang,
                "no earlier operation creates `{alias}`",
                "aucune opération antérieure ne crée « {alias} »"
            )
        }
        StepError::RepeatedAlias(alias) => say!(
            lang,
            "`{alias}` is created twice",
            "« {alias} » est créé deux fois"
        ),
    }
}

pub(crate) fn unreadable(Unreadable(key, cause): &Unreadable, lang: Lang) -> String {
    let problem = match cause {
        Cause::NotAValue => say!(
            lang,
            "must be a single value",
            "doit être une valeur simple"
        ),
        Cause::NotANumber => say!(
            lang,
            "is not a number such as 1250.50",
            "n'est pas un nombre tel que 1250.50"
        ),
        Cause::NotPositive => say!(lang, "must be above zero", "doit être supérieur à zéro"),
        Cause::SecondPrice => say!(
            lang,
            "cannot go with another price on the same line",
            "ne peut accompagner un autre prix sur la même ligne"
        ),
        Cause::NotADate => say!(
            lang,
            "is not a date such as 2031-03-25",
            "n'est pas une date telle que 2031-03-25"
        ),
        Cause::AmbiguousDate => say!(
            lang,
            "has a day and a month that could be read either way; write it as YYYY-MM-DD",
            "a un jour et un mois qui se lisent dans les deux sens ; écrivez AAAA-MM-JJ"
        ),
        Cause::NotAnObject => say!(lang, "must be an object", "doit être un objet"),
        Cause::NotAListOfObjects => say!(
            lang,
            "must be a list of objects",
            "doit être une liste d'objets"
        ),
    };
    say!(lang, "`{key}` {problem}", "« {key} » {problem}")
}
