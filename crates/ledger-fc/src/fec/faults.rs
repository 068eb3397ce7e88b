//! Turns faults into findings. A file can hold millions, so past the cap a fault costs one
//! addition.

use gate_core::{Finding, Findings, Lang, Location, Severity, Verdict, say};

use super::{field::Field, rules::Kind, tcd::Rejections};

/// A line of the whole year, from 1: each part's numbers follow those of the last.
pub(super) type Line = u32;

/// What a finding says, and where.
pub(super) struct Fault {
    message: String,
    line: Option<Line>,
    field: Option<Field>,
    identity: Vec<u8>,
    occurrences: u64,
    severity: Option<Severity>,
}

impl Fault {
    pub(super) fn new(message: String) -> Self {
        Self {
            message,
            line: None,
            field: None,
            identity: Vec::new(),
            occurrences: 1,
            severity: None,
        }
    }

    pub(super) fn at(self, line: Line, field: impl Into<Option<Field>>) -> Self {
        Self {
            line: Some(line),
            field: field.into(),
            ..self
        }
    }

    /// Adds to what tells this finding from the rule's others. Acknowledgements are stored under
    /// it: it must hold no line number and no translated word, and must not change from one release
    /// to the next.
    pub(super) fn identified_by(mut self, content: impl AsRef<[u8]>) -> Self {
        self.identity.push(0);
        self.identity
            .extend_from_slice(super::cell::text(content.as_ref()).as_bytes());
        self
    }

    pub(super) fn severity(self, severity: Severity) -> Self {
        Self {
            severity: Some(severity),
            ..self
        }
    }

    pub(super) fn times(self, occurrences: u64) -> Self {
        Self {
            occurrences,
            ..self
        }
    }
}

pub(super) struct Faults {
    pub(super) tcd: Rejections,
    findings: Findings,
    lang: Lang,
    firm: String,
    /// Each part's name, and how many lines come before it.
    parts: Vec<(String, Line)>,
    /// The rules whose further faults are only counted.
    full: u64,
    /// How many such faults each rule has had.
    counted: [u64; u64::BITS as usize],
    /// The first fault of each rule that is reported once.
    firsts: Vec<(Kind, Finding)>,
}

impl Faults {
    pub(super) fn new(findings: Findings, lang: Lang, firm: String) -> Self {
        let tcd = Rejections::default();
        Self {
            tcd,
            findings,
            lang,
            firm,
            parts: Vec::new(),
            full: 0,
            counted: [0; _],
            firsts: Vec::new(),
        }
    }

    /// A fault with no line belongs to the part that was begun last.
    pub(super) fn begin_part(&mut self, name: &str, lines_before: Line) {
        self.parts.push((name.to_owned(), lines_before));
    }

    #[inline]
    pub(super) fn raise(&mut self, kind: Kind, describe: impl FnOnce(Lang) -> Fault) {
        if self.is_full(kind) {
            self.count(kind, 1)
        } else {
            self.keep(kind, describe(self.lang))
        }
    }

    pub(super) fn is_failing(&self) -> bool {
        self.findings.verdict() == Verdict::Fail
    }

    /// Whether further faults of this rule are only counted.
    pub(super) fn is_full(&self, kind: Kind) -> bool {
        self.full & kind.bit() != 0
    }

    /// Counts faults of a rule that is full.
    pub(super) fn count(&mut self, kind: Kind, more: u64) {
        if let Some(count) = self.counted.get_mut(kind as usize) {
            *count += more;
        }
    }

    /// For a fault that Test Compta Demat rejects too.
    pub(super) fn reject(&mut self, kind: Kind, describe: impl FnOnce(Lang) -> Fault) {
        self.tcd.reject(kind);
        self.raise(kind, describe);
    }

    #[cold]
    fn keep(&mut self, kind: Kind, fault: Fault) {
        let mut location = self.locate(fault.line);
        location.field = fault.field.map(|field| field.name().to_owned());
        let mut finding = Finding::worded(kind.rule(), fault.message, self.lang)
            .at(location)
            .occurrences(fault.occurrences)
            .identified_by([self.firm.as_bytes(), &fault.identity].concat());
        finding.severity = fault.severity.unwrap_or(finding.severity);

        if kind.is_reported_once() {
            self.firsts.push((kind, finding));
        } else {
            self.findings.push(finding);
        }
        if kind.is_reported_once() || self.findings.is_full(kind.rule()) {
            self.full |= kind.bit();
        }
    }

    fn locate(&self, line: Option<Line>) -> Location {
        let part = self
            .parts
            .iter()
            .rfind(|(_, before)| line.is_none_or(|line| *before < line));
        match (part, line) {
            (Some((name, before)), Some(line)) => Location::new(name).line((line - before).into()),
            (Some((name, _)), None) => Location::new(name),
            (None, _) => Location::default(),
        }
    }

    pub(super) fn finish(mut self) -> Findings {
        for (kind, more) in Kind::ALL.iter().zip(self.counted) {
            let Some(rank) = self.firsts.iter().position(|(first, _)| first == kind) else {
                self.findings.count(kind.rule(), more);
                continue;
            };
            let (_, mut finding) = self.firsts.swap_remove(rank);
            finding.occurrences += more;
            if more > 0 {
                let all = self.lang.number(finding.occurrences);
                finding.message += &say!(self.lang, " ({all} in all)", " ({all} en tout)");
            }
            self.findings.push(finding);
        }
        self.findings
    }
}
