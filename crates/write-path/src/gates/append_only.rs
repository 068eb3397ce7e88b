//! Did the books only grow, and only by the journaled writes?

use gate_core::{
    About, Artifact, Context, Gate, GateError, NoConfig, NoEvent, Outcome, Rule, async_trait, say,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{SnapshotPair, details, report_discrepancies};
use crate::{
    audit::Audit,
    changes::{self, ChangeKind, Impact, Subject},
    file::File,
    manifest,
    profile::Profile,
    report::{Report, Side},
};

/// Proves that nothing validated changed between two snapshots, and that a journal explains the
/// rest.
#[derive(Debug, Clone, Copy, Default)]
pub struct AppendOnlyGate;

/// The input of [`AppendOnlyGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AppendOnlyInput {
    /// A snapshot of the books before the writes.
    pub before: Artifact,
    /// A snapshot of the books after them.
    pub after: Artifact,
    /// The journal of the writes. With it, any other write fails.
    pub manifest: Option<Artifact>,
    /// The ERP's grammar and fields, in TOML. By default, Dolibarr's.
    pub profile: Option<Artifact>,
}

impl AppendOnlyInput {
    /// The inputs that the gate cannot do without.
    pub fn new(before: Artifact, after: Artifact) -> Self {
        Self {
            before,
            after,
            manifest: None,
            profile: None,
        }
    }
}

#[async_trait]
impl Gate for AppendOnlyGate {
    type Config = NoConfig;
    type Input = AppendOnlyInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "append-only",
        5,
        "Did the books only grow, and only by the journaled writes?",
        RULES,
    )
    .details(details!("append_only.md"))
    .duty();

    async fn check(
        &self,
        input: AppendOnlyInput,
        _: &NoConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        cx.blocking(move |cx| check(&input, cx)).await
    }
}

fn check(input: &AppendOnlyInput, cx: &Context) -> Result<Outcome, GateError> {
    let lang = cx.scope().lang;
    let profile = Profile::load(input.profile.as_ref())?;
    let books = SnapshotPair::read(&input.before, &input.after, &profile, cx)?;
    let SnapshotPair { before, after, .. } = &books;
    books.needs_invoices(Side::After)?;

    let file = input.manifest.as_ref().map(File::manifest).transpose()?;
    let steps = match &file {
        Some(file) => Some(manifest::read(file, &profile, &after.zone)?),
        None => {
            books.needs_invoices(Side::Before)?;
            None
        }
    };
    let changes = changes::between(before, after);
    let mut audit = steps
        .as_ref()
        .map(|steps| Audit::new(steps, before, after, &changes, lang));

    let mut report = Report::new(cx);
    for change in &changes {
        let journaled = audit.as_ref().is_some_and(|audit| audit.explains(change));
        let rule = match (change.impact, change.subject, &change.kind) {
            (Impact::Incident, Subject::File, _) => &ORIGINAL_LOST,
            (Impact::Incident, _, ChangeKind::Removed) => &VANISHED,
            (Impact::Incident, ..) => &CHANGED,
            (Impact::Sensitive, ..) if !journaled => &MASTER_DATA,
            _ if journaled || audit.is_none() => continue,
            (Impact::Ordinary | Impact::Sensitive, ..) => &UNJOURNALED,
            (Impact::Detail, ..) => &DETAIL,
        };
        let ending = if journaled {
            say!(lang, ", as journaled", ", selon le journal")
        } else {
            say!(lang, ", in no journal", ", hors de tout journal")
        };
        report.push(rule, change.fault(before, after, &ending, lang));
    }
    if let (Some(audit), Some(file)) = (&mut audit, &file) {
        report_discrepancies(audit, [&MISSING, &MISMATCH, &UNPREDICTABLE], &mut report);
        report.place_in_manifest(file);
    }
    Ok(books.conclude(report, [&NOT_CHECKED, &PARTIAL_SNAPSHOT], changes.len(), cx))
}

const RULES: &[Rule] = &[
    CHANGED,
    VANISHED,
    ORIGINAL_LOST,
    MASTER_DATA,
    UNJOURNALED,
    MISMATCH,
    MISSING,
    UNPREDICTABLE,
    DETAIL,
    NOT_CHECKED,
    PARTIAL_SNAPSHOT,
];

const CHANGED: Rule = Rule::error(
    "append-only/changed",
    "A validated record changed",
    "This is an incident: find who changed it, and restore it.",
)
.french(
    "Une pièce validée a changé",
    "C'est un incident : trouvez qui l'a modifiée, et rétablissez-la.",
)
.details(
    "A key that the profile lists neither as `harmless` nor as `free` changed, or an invoice was \
     reopened, abandoned, or closed with no payment or no number.",
);

const VANISHED: Rule = Rule::error(
    "append-only/vanished",
    "A validated record vanished",
    "This is an incident: restore it from a backup.",
)
.french(
    "Une pièce validée a disparu",
    "C'est un incident : restaurez-la depuis une sauvegarde.",
)
.details("A validated invoice, a payment or a bank line is no longer in the books.");

const ORIGINAL_LOST: Rule = Rule::error(
    "append-only/original-lost",
    "An original was deleted or replaced",
    "This is an incident: restore the file from a backup.",
)
.french(
    "Un original a été supprimé ou remplacé",
    "C'est un incident : restaurez le fichier depuis une sauvegarde.",
)
.details(
    "An invoice no longer holds an uploaded file's content, or a validated one lost its \
     generated PDF.",
);

const MASTER_DATA: Rule = Rule::error(
    "append-only/master-data",
    "Bank details, a third party's identity or a setting changed",
    "Confirm it with whoever it concerns. Then give the manifest that made it, or acknowledge it.",
)
.french(
    "Des coordonnées bancaires, l'identité d'un tiers ou un réglage ont changé",
    "Confirmez-le auprès de l'intéressé. Fournissez ensuite le manifeste qui l'a fait, ou acquittez-le.",
)
.details(
    "These decide where money goes and how it is taxed, so only a journal explains a change. A \
     part of the snapshot that the profile does not know counts too, until it is listed as `harmless`.",
);

const UNJOURNALED: Rule = Rule::error(
    "append-only/unjournaled",
    "A write is in no journal",
    "Look for a write sent twice, or another writer.",
)
.french(
    "Une écriture ne figure dans aucun journal",
    "Cherchez une écriture envoyée deux fois, ou un autre auteur.",
)
.details("With a manifest: none of its operations accounts for a new record or a changed field.");

const MISMATCH: Rule = super::mismatch("append-only/mismatch");
const MISSING: Rule = super::missing("append-only/missing");
const UNPREDICTABLE: Rule = super::unpredictable("append-only/unpredictable");
const DETAIL: Rule = super::detail("append-only/detail");
const NOT_CHECKED: Rule = super::not_checked("append-only/not-checked");
const PARTIAL_SNAPSHOT: Rule = gate_dolibarr::warning::rule("append-only/partial-snapshot");
