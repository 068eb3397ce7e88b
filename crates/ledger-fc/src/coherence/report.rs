//! Collects findings, each at its place in the FEC or in the snapshot.

use gate_core::{Artifact, Finding, Findings, Lang, Location, Rule, say};

use super::rules;
use crate::fec::lines::File;

pub(super) struct Report<'a> {
    pub(super) lang: Lang,
    /// How many findings there have been, which tells whether a document raised one.
    pub(super) raised: usize,
    findings: Findings,
    fec: &'a File,
    snapshot: &'a Artifact,
    /// The first posting whose party could not be told, and how many documents have one.
    unnamed: Option<(u32, usize)>,
}

impl<'a> Report<'a> {
    pub(super) fn new(
        findings: Findings,
        fec: &'a File,
        snapshot: &'a Artifact,
        lang: Lang,
    ) -> Self {
        Self {
            lang,
            raised: 0,
            findings,
            fec,
            snapshot,
            unnamed: None,
        }
    }

    /// Acknowledgements are stored under `identity`, so it holds no line number and no translated
    /// word, and changes with the amounts.
    pub(super) fn in_fec(&mut self, rule: &Rule, place: u32, identity: &str, message: String) {
        self.push(rule, self.fec.locate(place), identity, message);
    }

    pub(super) fn in_books(&mut self, rule: &Rule, pointer: &str, identity: &str, message: String) {
        self.push(
            rule,
            self.snapshot.location().pointer(pointer),
            identity,
            message,
        );
    }

    fn push(&mut self, rule: &Rule, location: Location, identity: &str, message: String) {
        let firm = self.fec.siren.as_deref().unwrap_or_default();
        let finding = Finding::worded(rule, message, self.lang)
            .at(location)
            .identified_by([firm, identity].join("\0"));
        self.findings.push(finding);
        self.raised += 1;
    }

    /// One cause is behind all of these, so they make one finding.
    pub(super) fn note_unnamed_party(&mut self, place: u32) {
        let (_, count) = self.unnamed.get_or_insert((place, 0));
        *count += 1;
    }

    pub(super) fn finish(mut self) -> Findings {
        if let Some((place, count)) = self.unnamed {
            let count = self.lang.number(count);
            let message = say!(
                self.lang,
                "the FEC or the snapshot does not name the party of some documents ({count} in \
                 all), so it was not compared: give each party a name and an auxiliary account",
                "le FEC ou l'instantané ne nomme pas le tiers de certaines pièces ({count} en \
                 tout), qui n'a donc pas été comparé : donnez à chaque tiers un nom et un compte \
                 auxiliaire"
            );
            self.in_fec(&rules::NOT_CHECKED, place, "parties", message);
        }
        self.findings
    }
}
