//! A snapshot of Dolibarr's books, as a gate's input.

use gate_core::{Artifact, Finding, Findings, GateError, Lang, Rule, say, shortened};
use gate_dolibarr::Snapshot;

const MOST_BYTES: u64 = 1 << 30;
const LONGEST_WARNING: usize = 300;

pub(crate) fn read(artifact: &Artifact) -> Result<Snapshot, GateError> {
    Snapshot::read(&artifact.read(MOST_BYTES)?)
        .map_err(|error| GateError::Input(format!("{}: {error}", artifact.name())))
}

/// A gate's rule for [`report_warnings`].
pub(crate) const fn partial(id: &'static str) -> Rule {
    Rule::warning(
        id,
        "The snapshot was taken with a warning",
        "Mend its cause and take a new snapshot, or acknowledge it once.",
    )
    .french(
        "L'instantané a été pris avec un avertissement",
        "Corrigez-en la cause et reprenez un instantané, ou acquittez-le une fois.",
    )
    .details("The snapshot's own `warnings` say why it may not be the whole books.")
}

/// Whoever reads the verdict may not have seen the snapshot taken.
pub(crate) fn report_warnings(
    snapshot: &Snapshot,
    artifact: &Artifact,
    rule: &Rule,
    lang: Lang,
    findings: &mut Findings,
) {
    for warning in &snapshot.warnings {
        let shown = shortened(warning, LONGEST_WARNING);
        let message = say!(
            lang,
            "the snapshot notes: {shown}",
            "l'instantané signale : {shown}"
        );
        findings.push(
            Finding::worded(rule, message, lang)
                .at(artifact.location())
                .identified_by(warning),
        );
    }
}
