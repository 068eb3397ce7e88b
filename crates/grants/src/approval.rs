//! The gate that puts artifacts before a person.

use std::collections::BTreeSet;

use gate_core::{
    About, Artifact, Context, Digest, Gate, GateError, Outcome, Rule, Scope, async_trait,
    log::Query, say,
};
use gate_events::{
    approvals::{APPROVAL_GATE, ShownArtifact, ShownArtifacts},
    summaries::{Requested, SummaryPart},
    workflows::StageCompleted,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Basis, Decision, GrantsEvent, Request, authorization::Decided, event::Filed, history::History,
    lapse,
};

const REJECTED: Rule = Rule::error(
    "approval/rejected",
    "A person rejected these artifacts",
    "Change them as the reason says.",
)
.french(
    "Une personne a rejeté ces fichiers",
    "Modifiez-les selon le motif donné.",
)
.details("The same artifacts stay rejected for the session.");

/// Is pending until a person approves these exact artifacts.
#[derive(Debug, Clone, Copy, Default)]
pub struct ApprovalGate;

/// The input of [`ApprovalGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ApprovalInput {
    /// What the person must approve.
    pub artifact: Vec<Artifact>,
}

/// The settings of [`ApprovalGate`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct ApprovalConfig {
    /// The atom that made the artifacts. The person's answer then counts for or against its
    /// autonomy.
    #[serde(deserialize_with = "gate_values::name::optional")]
    pub atom: Option<String>,
    /// The item's id, such as an invoice's number. Without it, the same artifacts are the same
    /// item.
    #[serde(deserialize_with = "gate_values::name::optional")]
    pub item: Option<String>,
    /// How long a request waits for a person, and then their approval for its run. The default is
    /// `7d`.
    pub lapse: Option<String>,
}

#[async_trait]
impl Gate for ApprovalGate {
    type Config = ApprovalConfig;
    type Input = ApprovalInput;
    type Event = GrantsEvent;

    const ABOUT: About = About::new(
        APPROVAL_GATE,
        3,
        "Has a person approved these exact artifacts?",
        &[REJECTED],
    )
    .details(
        "The verdict is `pending` until a person answers, with `gate approvals` or `gate tui`. \
             The answer holds for these contents, in this session and stage. A changed artifact \
             asks again, and no grant clears it. In a workflow it covers one run: once the stage \
             has passed, another run asks again. A request, and an approval that is not used, \
             lapse after 7 days.",
    )
    .strict()
    .asks_people()
    .request_settings(&["atom", "item"]);

    async fn check(
        &self,
        input: ApprovalInput,
        config: &ApprovalConfig,
        cx: &Context,
    ) -> Result<Outcome<GrantsEvent>, GateError> {
        let scope = cx.scope();
        let session = scope.session.as_deref().ok_or_else(|| {
            GateError::Input("the approval gate needs a session; give `session`".to_owned())
        })?;
        let mut artifacts = cx.blocking(move |_| describe(&input.artifact)).await?;
        let key = sort_and_digest(scope.stage.as_deref(), &mut artifacts);

        let mut history = History::of(cx, session, &key).await?;
        history
            .last
            .take_if(|asked| is_other_question(&asked.request, scope, config));
        if let Some((asked, answer)) = history.answer()
            && answer.decision == Decision::Approved
            && is_spent(cx, session, &asked.id).await?
        {
            history.last = None;
        }

        let mut findings = cx.findings();
        if let Some((asked, answer)) = history.answer() {
            if let Some(rejection) = answer.rejection(&REJECTED) {
                findings.push(rejection);
            }
            let basis = Basis::approver(&answer.approver);
            let outcome = Outcome::from(findings).highlight(
                say!(scope.lang, "Decided by", "Décidé par"),
                basis.in_words(scope.lang),
            );
            let decided = Decided {
                outcome: None,
                reason: basis,
            };
            return Ok(Requested::new(&asked.id).add_to(decided.add_to(outcome)));
        }

        let request = request(artifacts, key, session, scope, config)?;
        let id = history.request_id();
        let feedback = say!(
            scope.lang,
            "a person must answer request {id}, with `gate approvals approve {id}` or in `gate tui`",
            "une personne doit répondre à la demande {id}, avec `gate approvals approve \
             {id}` ou dans `gate tui`"
        );
        let mut outcome = Outcome::from(findings).pending().feedback(feedback);
        if history.open_id().is_none() {
            outcome.events.extend(request.open(id, None));
        }
        Ok(Requested::new(id).add_to(outcome))
    }

    fn lookup_keys(event: &GrantsEvent) -> Vec<String> {
        event.keys()
    }

    fn shared_stream(event: &GrantsEvent) -> Option<&'static str> {
        event.shared_stream()
    }
}

/// Reads each artifact for its digest.
fn describe(artifacts: &[Artifact]) -> Result<Vec<ShownArtifact>, GateError> {
    if artifacts.is_empty() {
        return Err(GateError::Input(
            "there is no artifact to approve".to_owned(),
        ));
    }
    let mut shown = Vec::new();
    for artifact in artifacts {
        shown.push(ShownArtifact {
            sha256: artifact.digest()?,
            name: artifact.name().to_owned(),
            bytes: artifact.size()?,
        });
    }
    Ok(shown)
}

/// Whoever asked about these bytes for another project, or without this atom, did not ask this.
fn is_other_question(asked: &Request, scope: &Scope, config: &ApprovalConfig) -> bool {
    let is_other_project =
        asked.project_id.is_some() && scope.project.is_some() && asked.project_id != scope.project;
    let is_other_atom = config.atom.is_some() && asked.atom != config.atom;
    is_other_project || is_other_atom
}

fn request(
    artifacts: Vec<ShownArtifact>,
    key: String,
    session: &str,
    scope: &Scope,
    config: &ApprovalConfig,
) -> Result<Request, GateError> {
    let uncovered = artifacts
        .iter()
        .map(|artifact| format!("{} needs a person's approval", artifact.name))
        .collect();
    let input = ShownArtifacts { artifacts }.to_input();
    let lapse = config.lapse.as_deref().unwrap_or(lapse::FOR_ARTIFACTS);

    let mut request = Request::for_person(APPROVAL_GATE, key, session, scope, input);
    request.uncovered = uncovered;
    request.lapse_seconds = Some(lapse::seconds(lapse)?);
    if let Some(atom) = &config.atom {
        request.atom = Some(atom.clone());
        request.item = Some(config.item.as_ref().unwrap_or(&request.key).clone());
    }
    Ok(request)
}

/// Whether a workflow's run has gone past this stage since the request was made.
async fn is_spent(cx: &Context, session: &str, request: &str) -> Result<bool, GateError> {
    let Some(stage) = &cx.scope().stage else {
        return Ok(false);
    };
    let asked = cx
        .read(Query::stream(session).key(request).limit(1))
        .await?;
    let asked_at = asked.first().map_or(0, |stored| stored.seq);
    let completed = Query::stream(session)
        .key(StageCompleted::TYPE)
        .after(asked_at);
    for stored in cx.read(completed).await? {
        if stored.event.into_typed::<StageCompleted>()?.stage == *stage {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Sorts the artifacts, and gives the digest by which they are known.
///
/// Among several, names count, or two files could trade contents unseen. Folders count only where
/// the names do not tell them apart, as with `a/x.csv` and `b/x.csv`.
fn sort_and_digest(stage: Option<&str>, artifacts: &mut [ShownArtifact]) -> String {
    let file_names: BTreeSet<&str> = artifacts.iter().map(file_name).collect();
    let are_distinct = file_names.len() == artifacts.len();
    let name = |artifact: &ShownArtifact| {
        if are_distinct {
            file_name(artifact).to_owned()
        } else {
            artifact.name.clone()
        }
    };
    artifacts.sort_by_key(|artifact| (name(artifact), artifact.sha256));

    let are_several = artifacts.len() > 1;
    let contents: Vec<(Digest, Option<String>)> = artifacts
        .iter()
        .map(|artifact| (artifact.sha256, are_several.then(|| name(artifact))))
        .collect();
    Digest::of(json!([APPROVAL_GATE, stage, contents]).to_string()).short(32)
}

fn file_name(artifact: &ShownArtifact) -> &str {
    artifact.name.rsplit(['/', '\\']).next().unwrap_or_default()
}
