//! A snapshot of Dolibarr's books, as a gate's input.

use gate_core::{Artifact, Finding, Findings, GateError, Lang, Rule};
use gate_dolibarr::Snapshot;

pub(crate) fn read(artifact: &Artifact) -> Result<Snapshot, GateError> {
    Snapshot::read(&artifact.read(Snapshot::MOST_BYTES)?)
        .map_err(|error| GateError::Input(format!("{}: {error}", artifact.name())))
}

/// Reports what was noted when the snapshot was taken.
pub(crate) fn report_warnings(
    snapshot: &Snapshot,
    artifact: &Artifact,
    rule: &Rule,
    lang: Lang,
    findings: &mut Findings,
) {
    for warning in &snapshot.warnings {
        let message = gate_dolibarr::warning::message(warning, lang);
        findings.push(
            Finding::worded(rule, message, lang)
                .at(artifact.location())
                .identified_by(warning),
        );
    }
}
