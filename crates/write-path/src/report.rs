//! Findings, placed in the input files.

use std::{collections::HashMap, ops::Range};

use gate_core::{Context, Finding, Findings, Lang, Location, Outcome, Rule, Source};
use gate_values::json::Document;

use crate::{file::File, manifest::Step, snapshot::Snapshot, wording::about};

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
        let (message, identity) = (
            about(&step.title, what, lang),
            format!("{}\0{detail}", step.digest),
        );
        Self {
            message,
            identity,
            side: Side::Manifest,
            pointer: format!("/{}", step.index),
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
        let mut document = None;
        self.place(Side::Manifest, file, |pointer| {
            document
                .get_or_insert_with(|| Document::parse(&file.text))
                .as_ref()
                .ok()?
                .span(pointer)
        });
    }

    pub fn place_in_snapshot(&mut self, side: Side, file: &File, snapshot: &Snapshot<'_>) {
        let mut spans = None::<HashMap<&str, &Range<usize>>>;
        self.place(side, file, |pointer| {
            let spans = spans.get_or_insert_with(|| {
                snapshot
                    .records()
                    .map(|row| (&*row.pointer, &row.span))
                    .collect()
            });
            let cuts = pointer
                .match_indices('/')
                .map(|(at, _)| at)
                .chain([pointer.len()]);
            let mut halves = cuts.filter_map(|at| pointer.split_at_checked(at));
            let (span, rest) =
                halves.find_map(|(record, rest)| Some((*spans.get(record)?, rest)))?;
            let inner = Document::parse(file.text.get(span.clone())?)
                .ok()?
                .span(rest);
            Some(inner.map_or(span.clone(), |inner| {
                span.start + inner.start..span.start + inner.end
            }))
        });
    }

    fn place(
        &mut self,
        side: Side,
        file: &File,
        mut span: impl FnMut(&str) -> Option<Range<usize>>,
    ) {
        let mut source = None;
        for finding in self.findings.kept_mut() {
            if finding.location.artifact.as_deref() == Some(side.placeholder()) {
                finding.location.artifact = Some(file.name.clone());
                if let Some(span) = finding
                    .location
                    .pointer
                    .as_deref()
                    .filter(|at| !at.is_empty())
                    .and_then(&mut span)
                {
                    source
                        .get_or_insert_with(|| Source::new(&file.name, &file.text))
                        .place(finding, span);
                }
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
