//! Turns faults into findings. Many faults of one rule and field are a habit, which is one finding.
//! A file can hold millions, so past the first ones a fault costs one addition.

use gate_core::{Finding, Findings, Lang, Location, Severity, Verdict, say};

use super::{
    field::{FIELDS, Field},
    rules::{Kind, Repetition},
    tcd::Rejections,
};

/// How many faults a habit's finding quotes after the first.
const EXAMPLES: usize = 3;
/// A rule has a tally for each field, and one for the faults of no field.
const TALLIES_PER_RULE: usize = FIELDS + 1;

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
    /// Whether a habit's faults are listed one by one.
    lists_every_fault: bool,
    /// Each part's name, and how many lines come before it.
    parts: Vec<(String, Line)>,
    tallies: Vec<Tally>,
}

/// The faults of one rule in one field.
#[derive(Clone, Default)]
struct Tally {
    /// The first ones, held until it is known whether they are a habit.
    held: Vec<Finding>,
    /// Whether further ones are only counted.
    is_full: bool,
    counted: u64,
}

fn tally_index(kind: Kind, field: Option<Field>) -> usize {
    let field = field.filter(|_| kind.repetition() != Repetition::Once);
    kind as usize * TALLIES_PER_RULE + field.map_or(FIELDS, |field| field as usize)
}

impl Faults {
    pub(super) fn new(
        findings: Findings,
        lang: Lang,
        firm: String,
        lists_every_fault: bool,
    ) -> Self {
        Self {
            tcd: Rejections::default(),
            findings,
            lang,
            firm,
            lists_every_fault,
            parts: Vec::new(),
            tallies: vec![Tally::default(); Kind::ALL.len() * TALLIES_PER_RULE],
        }
    }

    /// A fault with no line belongs to the part that was begun last.
    pub(super) fn begin_part(&mut self, name: &str, lines_before: Line) {
        self.parts.push((name.to_owned(), lines_before));
    }

    #[inline]
    pub(super) fn raise(&mut self, kind: Kind, describe: impl FnOnce(Lang) -> Fault) {
        self.raise_in(kind, None, describe);
    }

    /// For a rule that applies to several fields: a habit in one must not hide a fault in another.
    #[inline]
    pub(super) fn raise_in(
        &mut self,
        kind: Kind,
        field: Option<Field>,
        describe: impl FnOnce(Lang) -> Fault,
    ) {
        let index = tally_index(kind, field);
        match self.tallies.get_mut(index) {
            Some(tally) if tally.is_full => tally.counted += 1,
            _ => self.keep(kind, index, describe(self.lang)),
        }
    }

    /// For a fault that Test Compta Demat rejects too.
    pub(super) fn reject(&mut self, kind: Kind, describe: impl FnOnce(Lang) -> Fault) {
        self.tcd.reject(kind);
        self.raise(kind, describe);
    }

    /// As [`reject`](Self::reject), for a fault of the whole file, which no habit may absorb.
    pub(super) fn reject_alone(&mut self, kind: Kind, describe: impl FnOnce(Lang) -> Fault) {
        self.tcd.reject(kind);
        let finding = self.finding(kind, describe(self.lang));
        self.findings.push(finding);
    }

    /// Whether further faults of this rule are only counted.
    pub(super) fn is_full(&self, kind: Kind) -> bool {
        let tally = self.tallies.get(tally_index(kind, None));
        tally.is_some_and(|tally| tally.is_full)
    }

    /// Counts faults of a rule that is full.
    pub(super) fn count(&mut self, kind: Kind, more: u64) {
        if let Some(tally) = self.tallies.get_mut(tally_index(kind, None)) {
            tally.counted += more;
        }
    }

    /// Takes back the faults of a rule, once another has named their cause.
    pub(super) fn withdraw(&mut self, kind: Kind) {
        if let Some(tally) = self.tallies.get_mut(tally_index(kind, None)) {
            *tally = Tally::default();
        }
    }

    #[cold]
    fn keep(&mut self, kind: Kind, index: usize, fault: Fault) {
        let finding = self.finding(kind, fault);
        let Some(tally) = self.tallies.get_mut(index) else {
            return;
        };
        if self.lists_every_fault && kind.repetition() != Repetition::Once {
            self.findings.push(finding);
            tally.is_full = self.findings.is_full(kind.rule());
        } else {
            tally.held.push(finding);
            tally.is_full = tally.held.len() > kind.repetition().most_listed();
        }
    }

    fn finding(&self, kind: Kind, fault: Fault) -> Finding {
        let mut location = self.locate(fault.line);
        location.field = fault.field.map(|field| field.name().to_owned());
        let mut finding = Finding::worded(kind.rule(), fault.message, self.lang)
            .at(location)
            .occurrences(fault.occurrences)
            .identified_by([self.firm.as_bytes(), &fault.identity].concat());
        finding.severity = fault.severity.unwrap_or(finding.severity);
        finding
    }

    pub(super) fn locate(&self, line: Option<Line>) -> Location {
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

    /// Whether a listed fault of this rule at this line is acknowledged. It ends every habit, so
    /// it is for the very end.
    pub(super) fn is_acknowledged(&mut self, kind: Kind, line: Line) -> bool {
        self.release();
        let place = self.locate(Some(line));
        self.findings.kept_mut().iter().any(|finding| {
            finding.acknowledged.is_some()
                && finding.rule == kind.rule().id
                && finding.occurrences == 1
                && finding.location.artifact == place.artifact
                && finding.location.line == place.line
        })
    }

    /// Whether the faults so far fail the check. It ends every habit, so it is for the very end.
    pub(super) fn is_failing(&mut self) -> bool {
        self.release();
        self.findings.verdict() == Verdict::Fail
    }

    pub(super) fn finish(mut self) -> Findings {
        self.release();
        self.findings
    }

    /// Turns what the tallies hold into findings.
    fn release(&mut self) {
        let by_rule = self.tallies.chunks_mut(TALLIES_PER_RULE);
        for (kind, tallies) in Kind::ALL.iter().zip(by_rule) {
            for tally in tallies.iter_mut().map(std::mem::take) {
                if !tally.is_full {
                    for finding in tally.held {
                        self.findings.push(finding);
                    }
                } else if let Some(habit) = tally.habit(*kind, &self.firm, self.lang) {
                    self.findings.push(habit);
                } else {
                    self.findings.count(kind.rule(), tally.counted);
                }
            }
        }
    }
}

impl Tally {
    /// One finding for all its faults: `ValidDate is blank (2,340 in all; next, line 3; line 4)`.
    fn habit(&self, kind: Kind, firm: &str, lang: Lang) -> Option<Finding> {
        let (first, others) = self.held.split_first()?;
        let held: u64 = self.held.iter().map(|fault| fault.occurrences).sum();
        let count = held + self.counted;
        let mut habit = first.clone().occurrences(count);

        let all = lang.number(count);
        let examples: Vec<String> = others
            .iter()
            .filter_map(|other| example(other, first, lang))
            .take(EXAMPLES)
            .collect();
        if !examples.is_empty() {
            habit.message += &say!(
                lang,
                " ({all} in all; next, {})",
                " ({all} en tout ; ensuite, {})",
                examples.join(&say!(lang, "; ", " ; "))
            );
        } else if count > 1 {
            habit.message += &say!(lang, " ({all} in all)", " ({all} en tout)");
        }

        let field = first.location.field.as_deref().unwrap_or_default();
        Some(match kind.repetition() {
            Repetition::Once => habit,
            Repetition::OfForm => habit.identified_by([firm, "habit", field].join("\0")),
            Repetition::OfSubstance => {
                let ids: String = self.held.iter().map(|fault| fault.id.as_str()).collect();
                habit.identified_by(format!("{ids}{count}"))
            }
        })
    }
}

/// The fault's line, and its message unless that repeats the first one's.
fn example(fault: &Finding, first: &Finding, lang: Lang) -> Option<String> {
    let line = fault.location.line?;
    let place = if fault.location.artifact == first.location.artifact {
        say!(lang, "line {line}", "ligne {line}")
    } else {
        fault.location.to_string()
    };
    if fault.message == first.message {
        Some(place)
    } else {
        Some(format!("{place}, {}", fault.message))
    }
}
