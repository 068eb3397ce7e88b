//! Findings, placed in the input files.

use std::{cell::LazyCell, collections::HashMap, ops::Range};

use gate_core::{Context, Finding, Findings, Lang, Location, Outcome, Rule, Source};
use gate_values::json::Document;

use crate::{file::File, manifest::Step, snapshot::Snapshot, wording::about_step};

/// One of a gate's inputs. Two of them may have the same name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Manifest,
    Before,
    After,
}

/// Something wrong, before a gate gives it a rule.
#[derive(Debug)]
pub(crate) struct Fault {
    pub message: String,
    /// What was found, with no position and no translated word.
    pub identity: String,
    pub side: Side,
    pub pointer: String,
}

impl Fault {
    /// `detail` tells it from the step's other faults under the same rule.
    pub fn at_step(step: &Step<'_>, detail: &str, what: &str, lang: Lang) -> Self {
        Self {
            message: about_step(step, what, lang),
            identity: format!("{}\0{detail}", step.digest),
            side: Side::Manifest,
            pointer: format!("/{}", step.index),
        }
    }

    /// A fault of a whole file.
    pub fn in_file(side: Side, identity: &str, message: String) -> Self {
        Self {
            message,
            identity: identity.to_owned(),
            side,
            pointer: String::new(),
        }
    }
}

/// Findings, which get their line and excerpt only if they are kept.
pub(crate) struct Report {
    findings: Findings,
    lang: Lang,
}

impl Report {
    pub fn new(cx: &Context) -> Self {
        Self {
            findings: cx.findings(),
            lang: cx.scope().lang,
        }
    }

    pub fn push(&mut self, rule: &Rule, fault: Fault) {
        let location = Location::new(fault.side.placeholder()).pointer(fault.pointer);
        let finding = Finding::worded(rule, fault.message, self.lang);
        self.findings
            .push(finding.at(location).identified_by(fault.identity));
    }

    pub fn place_in_manifest(&mut self, file: &File) {
        let document = LazyCell::new(|| Document::parse(&file.text).ok());
        self.place(Side::Manifest, file, |pointer| {
            document.as_ref()?.span(pointer)
        });
    }

    pub fn place_in_snapshot(&mut self, side: Side, file: &File, snapshot: &Snapshot<'_>) {
        let records = LazyCell::new(|| {
            snapshot
                .records()
                .map(|row| (&*row.pointer, &row.span))
                .collect()
        });
        self.place(side, file, |pointer| {
            span_in_record(pointer, &records, &file.text)
        });
    }

    fn place(&mut self, side: Side, file: &File, span_of: impl Fn(&str) -> Option<Range<usize>>) {
        let mut source = None;
        for finding in self.findings.kept_mut() {
            if finding.location.artifact.as_deref() != Some(side.placeholder()) {
                continue;
            }
            finding.location.artifact = Some(file.name.clone());

            if let Some(pointer) = &finding.location.pointer
                && !pointer.is_empty()
                && let Some(span) = span_of(pointer)
            {
                let source = source.get_or_insert_with(|| Source::new(&file.name, &file.text));
                source.place(finding, span);
            }
        }
    }

    pub fn finish(self) -> Outcome {
        self.findings.into()
    }
}

impl Side {
    /// No file has this name.
    fn placeholder(self) -> &'static str {
        match self {
            Self::Manifest => "\0manifest",
            Self::Before => "\0before",
            Self::After => "\0after",
        }
    }
}

/// Finds `/invoices/3/total_ttc` by parsing only the record `/invoices/3`, since a snapshot is
/// large.
fn span_in_record(
    pointer: &str,
    records: &HashMap<&str, &Range<usize>>,
    text: &str,
) -> Option<Range<usize>> {
    let slashes = pointer.match_indices('/').map(|(at, _)| at);
    let (record, inner_pointer) = slashes
        .chain([pointer.len()])
        .filter_map(|at| pointer.split_at_checked(at))
        .find_map(|(record, rest)| Some((*records.get(record)?, rest)))?;

    let record_text = text.get(record.clone())?;
    let document = Document::parse(record_text).ok()?;
    Some(match document.span(inner_pointer) {
        Some(inner) => record.start + inner.start..record.start + inner.end,
        None => record.clone(),
    })
}
