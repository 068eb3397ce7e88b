//! Did the books only grow, and only by the journaled writes?

use gate_core::{
    About, Artifact, Context, Gate, GateError, NoConfig, NoEvent, Outcome, Rule, async_trait,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Books, details, report_gaps};
use crate::{
    audit::Audit,
    changes::{self, Subject, Weight, What},
    file::File,
    manifest,
    profile::Profile,
    report::{Report, Side},
};

/// Proves that nothing validated changed between two snapshots, and that a journal explains the rest.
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
        2,
        "Did the books only grow, and only by the journaled writes?",
        RULES,
    )
    .details(DETAILS)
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
    let (profile, lang) = (Profile::load(input.profile.as_ref())?, cx.scope().lang);
    let books = Books::read(&input.before, &input.after, &profile, cx)?;
    let (before, after) = (&books.before, &books.after);
    books.needs_invoices(Side::After)?;
    let file = input.manifest.as_ref().map(File::manifest).transpose()?;
    let steps = file
        .as_ref()
        .map(|file| manifest::read(file, &profile, &after.zone))
        .transpose()?;
    if steps.is_none() {
        books.needs_invoices(Side::Before)?;
    }
    let changes = changes::between(before, after);
    let mut audit = steps
        .as_ref()
        .map(|steps| Audit::new(steps, before, after, &changes, lang));
    let mut report = Report::new(cx);
    for change in &changes {
        let journaled = audit.as_ref().is_some_and(|audit| audit.explains(change));
        let rule = match (change.weight, change.subject, &change.what) {
            (Weight::Incident, Subject::File, _) => &ORIGINAL_LOST,
            (Weight::Incident, _, What::Removed) => &VANISHED,
            (Weight::Incident, ..) => &CHANGED,
            _ if journaled || audit.is_none() => continue,
            (Weight::Ordinary, ..) => &UNJOURNALED,
            (Weight::Detail, ..) => &DETAIL,
        };
        let ending = if journaled {
            lang.pick(", as journaled", ", selon le journal")
        } else {
            lang.pick(", in no journal", ", hors de tout journal")
        };
        report.push(rule, change.fault(before, after, ending, lang));
    }
    if let Some((audit, file)) = audit.as_mut().zip(file.as_ref()) {
        report_gaps(audit, [&MISSING, &MISMATCH, &UNPREDICTABLE], &mut report);
        report.place_in_manifest(file);
    }
    Ok(books.conclude(report, [&NOT_CHECKED, &PARTIAL_SNAPSHOT], changes.len(), cx))
}

const DETAILS: &str = details!("Validated invoices, payments, bank lines and uploaded files must stay as they were. Drafts, validation, payments, credit
notes, notes, account bindings and the ERP's own PDFs are ordinary work. With a manifest, the changes must be exactly its
writes, and an incident stays one even if it is journaled.

- A snapshot with no invoice is an error; only with a manifest may `before` be empty.
- The summary has `invoices` and `changes`.
- Not seen: a change that was undone between the two snapshots.");

const RULES: &[Rule] = &[
    CHANGED,
    VANISHED,
    ORIGINAL_LOST,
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
.french("Une pièce validée a changé", "C'est un incident : trouvez qui l'a modifiée, et rétablissez-la.")
.details("An accounting field changed, or an invoice was reopened, abandoned, or closed with no payment or no number.");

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
.french("Un original a été supprimé ou remplacé", "C'est un incident : restaurez le fichier depuis une sauvegarde.")
.details("An invoice no longer holds an uploaded file's content, or a validated one lost its generated PDF.");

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
const PARTIAL_SNAPSHOT: Rule = super::partial_snapshot("append-only/partial-snapshot");
