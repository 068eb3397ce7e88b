//! Two snapshots that can be compared, and what a comparison of them leaves out.

use std::collections::BTreeMap;

use gate_core::{Artifact, Context, GateError, Lang, Outcome, Rule, say};

use crate::{
    file::File,
    profile::Profile,
    report::{Fault, Report, Side},
    snapshot::Snapshot,
};

pub(super) struct SnapshotPair<'p> {
    pub before: Snapshot<'p>,
    pub after: Snapshot<'p>,
    before_file: File,
    after_file: File,
}

impl<'p> SnapshotPair<'p> {
    pub fn read(
        before: &Artifact,
        after: &Artifact,
        profile: &'p Profile,
        cx: &Context,
    ) -> Result<Self, GateError> {
        let before_file = File::snapshot(before)?;
        let after_file = File::snapshot(after)?;
        let before = Snapshot::read(&before_file, profile, cx)?;
        let after = Snapshot::read(&after_file, profile, cx)?;

        needs_sections(&before.absent, &after.absent, &before_file)?;
        needs_sections(&after.absent, &before.absent, &after_file)?;
        // An older snapshot may lack these, but losing one would hide what became of it.
        needs_sections(&after.omitted, &before.omitted, &after_file)?;
        Ok(Self {
            before,
            after,
            before_file,
            after_file,
        })
    }

    /// Refuses a snapshot with no invoice.
    pub fn needs_invoices(&self, side: Side) -> Result<(), GateError> {
        let (snapshot, file) = match side {
            Side::Before => (&self.before, &self.before_file),
            _ => (&self.after, &self.after_file),
        };
        if snapshot.invoices.rows.is_empty() {
            return Err(file.refused(
                "it holds no invoice, which proves nothing: a key that lacks a right sees none",
            ));
        }
        Ok(())
    }

    /// Says what was not there to compare, and places the findings.
    pub fn conclude(
        &self,
        mut report: Report,
        [not_checked, partial]: [&Rule; 2],
        changes: usize,
        cx: &Context,
    ) -> Outcome {
        let lang = cx.scope().lang;
        self.report_warnings(partial, lang, &mut report);
        self.report_unchecked(not_checked, lang, &mut report);
        report.place_in_snapshot(Side::Before, &self.before_file, &self.before);
        report.place_in_snapshot(Side::After, &self.after_file, &self.after);

        let invoices = self.after.invoices.rows.len();
        let outcome = report
            .finish()
            .summary("not_read", self.before.omitted.clone())
            .summary("invoices", invoices)
            .summary("changes", changes)
            .highlight(say!(lang, "Invoices", "Factures"), lang.number(invoices))
            .highlight(say!(lang, "Changes", "Changements"), lang.number(changes));
        if self.before.omitted.is_empty() {
            return outcome;
        }
        outcome.highlight(
            say!(lang, "Not in the snapshots", "Absents des instantanés"),
            self.before.omitted.join(", "),
        )
    }

    /// A warning that both snapshots carry is reported once.
    fn report_warnings(&self, rule: &Rule, lang: Lang, report: &mut Report) {
        let mut warnings = BTreeMap::new();
        for (snapshot, side) in [(&self.before, Side::Before), (&self.after, Side::After)] {
            for warning in &snapshot.warnings {
                warnings.insert(warning, side);
            }
        }
        for (warning, side) in warnings {
            let message = gate_dolibarr::warning::message(warning, lang);
            report.push(rule, Fault::in_file(side, warning, message));
        }
    }

    fn report_unchecked(&self, rule: &Rule, lang: Lang, report: &mut Report) {
        for section in &self.after.absent {
            let message = say!(
                lang,
                "neither snapshot has `{section}`",
                "aucun des deux instantanés n'a « {section} »"
            );
            report.push(rule, Fault::in_file(Side::After, section, message));
        }

        let gained = self.before.omitted.iter().copied();
        let gained = Vec::from_iter(gained.filter(|section| !self.after.omitted.contains(section)));
        if !gained.is_empty() {
            let sections = gained.join("`, `");
            let message = say!(
                lang,
                "only the later snapshot has `{sections}`",
                "seul le second instantané a « {sections} »"
            );
            report.push(rule, Fault::in_file(Side::Before, &sections, message));
        }

        let unhashed = unhashed_uploads(&self.before).max(unhashed_uploads(&self.after));
        if unhashed > 0 {
            let count = lang.number(unhashed);
            let message = say!(
                lang,
                "uploads with no MD5, whose contents were not compared: {count}",
                "fichiers déposés sans MD5, dont le contenu n'a pas été comparé : {count}"
            );
            report.push(rule, Fault::in_file(Side::After, "\0md5", message));
        }
    }
}

/// Refuses a snapshot that lacks a section of the other, whose records would all seem changed.
fn needs_sections(lacked: &[&str], lacked_by_other: &[&str], file: &File) -> Result<(), GateError> {
    match lacked
        .iter()
        .find(|section| !lacked_by_other.contains(section))
    {
        Some(section) => Err(file.refused(format!(
            "it has no `{section}`, which the other snapshot has"
        ))),
        None => Ok(()),
    }
}

fn unhashed_uploads(snapshot: &Snapshot<'_>) -> usize {
    let files = snapshot.files.rows.iter();
    files
        .filter(|file| !file.is_generated(snapshot.profile) && !file.cells.is_set("md5"))
        .count()
}
