//! Does this manifest stay within the ledger's grammar?

use gate_core::{
    About, Artifact, Context, Gate, GateError, NoConfig, NoEvent, Outcome, Rule, async_trait, say,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::details;
use crate::{
    file::File,
    lint::lint,
    manifest,
    profile::Profile,
    report::Report,
    snapshot::{Snapshot, unknown_zone},
};

/// Rejects the writes that a production ledger must never receive, before any is sent.
#[derive(Debug, Clone, Copy, Default)]
pub struct ManifestGate;

/// The input of [`ManifestGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ManifestInput {
    /// The writes: a JSON array of `{method, path, body}` or of `{op, ref, input}`.
    pub manifest: Artifact,
    /// The books that it will be sent to, which say what is validated.
    pub snapshot: Option<Artifact>,
    /// The ERP's grammar and fields, in TOML. By default, Dolibarr's.
    pub profile: Option<Artifact>,
}

impl ManifestInput {
    /// The inputs that the gate cannot do without.
    pub fn new(manifest: Artifact) -> Self {
        Self {
            manifest,
            snapshot: None,
            profile: None,
        }
    }
}

#[async_trait]
impl Gate for ManifestGate {
    type Config = NoConfig;
    type Input = ManifestInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "manifest",
        3,
        "Does this manifest stay within the ledger's grammar?",
        RULES,
    )
    .details(details!("manifest.md"));

    async fn check(
        &self,
        input: ManifestInput,
        _: &NoConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        cx.blocking(move |cx| check(&input, cx)).await
    }
}

fn check(input: &ManifestInput, cx: &Context) -> Result<Outcome, GateError> {
    let profile = Profile::load(input.profile.as_ref())?;
    let lang = cx.scope().lang;
    let read = |artifact| Snapshot::read(&File::snapshot(artifact)?, &profile, cx);
    let snapshot = input.snapshot.as_ref().map(read).transpose()?;
    let zone = snapshot
        .as_ref()
        .map_or_else(unknown_zone, |snapshot| snapshot.zone.clone());

    let file = File::manifest(&input.manifest)?;
    let steps = manifest::read(&file, &profile, &zone)?;
    if steps.is_empty() {
        return Err(file.refused("it holds no operation, so there is nothing to check"));
    }

    let mut report = Report::new(cx);
    for (rule, fault) in lint(&steps, snapshot.as_ref(), &profile, lang) {
        report.push(rule, fault);
    }
    report.place_in_manifest(&file);
    let outcome = report
        .finish()
        .retryable()
        .summary("operations", steps.len());
    Ok(outcome.highlight(
        say!(lang, "Operations", "Opérations"),
        lang.number(steps.len()),
    ))
}

const RULES: &[Rule] = &[
    MUTATES_VALIDATED,
    MANUAL_REF,
    DETACHES_ORIGINAL,
    SKIPS_LOG,
    UNKNOWN_OPERATION,
    PAYS_DRAFT,
    MALFORMED,
    UNVERIFIED,
];

pub(crate) const MUTATES_VALIDATED: Rule = Rule::error(
    "manifest/mutates-validated",
    "A validated document is changed",
    "Issue a credit note, and a new invoice.",
)
.french(
    "Une pièce validée est modifiée",
    "Émettez un avoir, puis une nouvelle facture.",
)
.details(
    "Back to draft; an edit of a validated invoice's lines or accounting fields; its deletion; a \
     rewrite of a payment.",
);

pub(crate) const MANUAL_REF: Rule = Rule::error(
    "manifest/manual-ref",
    "A number is chosen by hand",
    "Leave the number to the ERP.",
)
.french("Un numéro est choisi à la main", "Laissez l'ERP numéroter.")
.details(
    "A forced number, or a number in an invoice's body. The `ref` beside an `op` is an \
             alias, and is allowed.",
);

pub(crate) const DETACHES_ORIGINAL: Rule = Rule::error(
    "manifest/detaches-original",
    "An original is deleted or overwritten",
    "Upload the new file under another name.",
)
.french(
    "Un original est supprimé ou écrasé",
    "Déposez le nouveau fichier sous un autre nom.",
)
.details(
    "A file's deletion, an upload that may overwrite, or the deletion of an invoice that holds \
     an upload.",
);

pub(crate) const SKIPS_LOG: Rule = Rule::error(
    "manifest/skips-log",
    "A write would leave no row in the ERP's log",
    "Validate in the ordinary way.",
)
.french(
    "Une écriture échapperait au journal de l'ERP",
    "Validez de la façon ordinaire.",
)
.details("Triggers are turned off, or a draft's status is set by an edit.");

pub(crate) const UNKNOWN_OPERATION: Rule = Rule::error(
    "manifest/unknown-operation",
    "An operation is outside the grammar",
    "Use an operation that the profile lists.",
)
.french(
    "Une opération est hors de la grammaire",
    "Employez une opération que le profil admet.",
)
.details("No operation of the profile has this method and path, or this `op`.");

pub(crate) const PAYS_DRAFT: Rule = Rule::error(
    "manifest/pays-draft",
    "A draft is paid",
    "Validate the invoice first.",
)
.french("Un brouillon est réglé", "Validez d'abord la facture.")
.details("Dolibarr accepts this, and closes an invoice that has no number.");

pub(crate) const MALFORMED: Rule = Rule::error(
    "manifest/malformed",
    "An operation cannot be read",
    "Mend the value or the alias.",
)
.french(
    "Une opération est illisible",
    "Corrigez la valeur ou l'alias.",
)
.details(
    "An argument is missing, an amount or a date is unreadable, or an alias is undefined \
             or defined twice.",
);

pub(crate) const UNVERIFIED: Rule = Rule::warning(
    "manifest/unverified",
    "An operation may be forbidden",
    "Give a fresh snapshot, or add the field to the profile.",
)
.french(
    "Une opération est peut-être interdite",
    "Fournissez un instantané récent, ou ajoutez le champ au profil.",
)
.details(
    "The invoice's state is unknown, or an edit of a validated invoice sets a key that the \
     profile lacks.",
);
