use std::collections::BTreeSet;

use gate_core::{
    About, Artifact, Context, Digest, Finding, Gate, GateError, Outcome, Rule, Scope, async_trait,
    log::Query,
};
use gate_events::{
    approvals::{ShownArtifact, ShownArtifacts},
    summaries::{Requested, SummaryPart},
    workflows::StageCompleted,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{Decision, GrantsEvent, Request, Tier, event::Filed, history::History, lapse};

const REJECTED: Rule = Rule::error(
    "approval/rejected",
    "A person rejected these artifacts",
    "Change them as the reason says.",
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
    /// The atom that made the artifacts. The person's answer then counts for or against its autonomy.
    #[serde(deserialize_with = "gate_values::name::optional")]
    pub atom: Option<String>,
    /// The item's id, such as an invoice's number. Without it, the same artifacts are the same item.
    #[serde(deserialize_with = "gate_values::name::optional")]
    pub item: Option<String>,
    /// How long a request waits for a person, and then their approval for its run. The default is `7d`.
    pub lapse: Option<String>,
}

#[async_trait]
impl Gate for ApprovalGate {
    type Config = ApprovalConfig;
    type Input = ApprovalInput;
    type Event = GrantsEvent;

    const ABOUT: About = About::new("approval", 3, "Has a person approved these exact artifacts?", &[REJECTED])
        .details(
            "The verdict is `pending` until a person answers, with `gate approvals` or `gate tui`. The answer holds for \
             these contents, in this session and stage. A changed artifact asks again, and no grant clears it. In a \
             workflow it covers one run: once the stage has passed, another run asks again. A request, and an \
             approval that is not used, lapse after 7 days.",
        )
        .strict()
        .asks_people().request_settings(&["atom", "item"]);

    async fn check(
        &self,
        input: ApprovalInput,
        config: &ApprovalConfig,
        cx: &Context,
    ) -> Result<Outcome<GrantsEvent>, GateError> {
        let (scope, mut findings) = (cx.scope(), cx.findings());
        let session = scope.session.as_deref().ok_or_else(|| {
            GateError::Input("the approval gate needs a session; give `session`".to_owned())
        })?;
        let describe = |artifact: &Artifact| {
            Ok((
                artifact.digest()?,
                artifact.name().to_owned(),
                artifact.size()?,
            ))
        };
        let mut artifacts = cx
            .blocking(move |_| {
                input
                    .artifact
                    .iter()
                    .map(describe)
                    .collect::<Result<Vec<_>, GateError>>()
            })
            .await?;
        if artifacts.is_empty() {
            return Err(GateError::Input(
                "there is no artifact to approve".to_owned(),
            ));
        }
        let key = key(scope.stage.as_deref(), &mut artifacts);
        let mut history = History::of(cx, session, &key).await?;
        // Whoever asked about these bytes for another project, or without this atom, did not ask this.
        history.last.take_if(|asked| {
            asked.request.project_id.is_some()
                && scope.project.is_some()
                && asked.request.project_id != scope.project
                || config.atom.is_some() && asked.request.atom != config.atom
        });
        if let Some(asked) = &history.last
            && asked
                .answer
                .as_ref()
                .is_some_and(|answer| answer.decision == Decision::Approved)
            && is_spent(cx, session, &asked.id).await?
        {
            history.last = None;
        }

        if let Some((id, answer)) = history
            .last
            .as_ref()
            .and_then(|asked| Some((&asked.id, asked.answer.as_ref()?)))
        {
            if answer.decision != Decision::Approved {
                findings.push(Finding::new(
                    &REJECTED,
                    format!("rejected by {}: {}", answer.approver, answer.reason),
                ));
            }
            let reason = format!("approver:{}", answer.approver);
            return Ok(Requested::new(id)
                .add_to(Outcome::from(findings))
                .summary("reason", reason.as_str())
                .highlight("Decided by", reason));
        }
        let shown = artifacts.iter().map(|(digest, name, size)| ShownArtifact {
            name: name.clone(),
            bytes: *size,
            sha256: *digest,
        });
        let item = config
            .atom
            .as_ref()
            .map(|_| config.item.clone().unwrap_or_else(|| key.clone()));
        let input = ShownArtifacts {
            artifacts: shown.collect(),
        }
        .to_input();
        let request = Request {
            uncovered: artifacts
                .iter()
                .map(|(_, name, _)| format!("{name} needs a person's approval"))
                .collect(),
            atom: config.atom.clone(),
            item,
            lapse_seconds: Some(lapse::seconds(
                config.lapse.as_deref().unwrap_or(lapse::FOR_ARTIFACTS),
            )?),
            ..Request::for_person(Self::ABOUT.name, key, session, scope, input)
        };
        let id = history.open_id().unwrap_or(&history.next_id);
        let feedback = format!(
            "a person must answer request {id}, with `gate approvals approve {id}` or in `gate tui`"
        );
        let outcome = Requested::new(id)
            .add_to(Outcome::from(findings))
            .pending()
            .feedback(feedback);
        Ok(history
            .open_id()
            .map_or_else(|| request.open(id), |_| Vec::new())
            .into_iter()
            .fold(outcome, Outcome::event))
    }

    fn lookup_keys(event: &GrantsEvent) -> Vec<String> {
        event.keys()
    }

    fn shared_stream(event: &GrantsEvent) -> Option<&'static str> {
        event.shared_stream()
    }
}

impl Request {
    /// A request that is about no tool call, so that no grant can answer it.
    pub(crate) fn for_person(
        gate: &str,
        key: String,
        session: &str,
        scope: &Scope,
        input: Map<String, Value>,
    ) -> Self {
        Self {
            key,
            session_id: session.to_owned(),
            stage_id: scope.stage.clone(),
            project_id: scope.project.clone(),
            tool_name: gate.to_owned(),
            tier: Tier::T3,
            input,
            cwd: None,
            unsandboxed: false,
            recursive: false,
            lapse_seconds: lapse::seconds(lapse::FOR_ARTIFACTS).ok(),
            uncovered: Vec::new(),
            suggestions: Vec::new(),
            grantable: false,
            atom: None,
            item: None,
        }
    }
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
    for stored in cx
        .read(
            Query::stream(session)
                .key(StageCompleted::TYPE)
                .after(asked_at),
        )
        .await?
    {
        if stored.event.into_typed::<StageCompleted>()?.stage == *stage {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Sorts the artifacts, and gives the digest by which they are known.
fn key(stage: Option<&str>, artifacts: &mut [(Digest, String, u64)]) -> String {
    // Names count, or two files could trade contents unseen. Folders count only where the names do not tell them apart.
    let file_name = |path: &str| {
        path.rsplit(['/', '\\'])
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let are_distinct = BTreeSet::from_iter(artifacts.iter().map(|(_, path, _)| file_name(path)))
        .len()
        == artifacts.len();
    let name = |path: &str| {
        if are_distinct {
            file_name(path)
        } else {
            path.to_owned()
        }
    };
    artifacts.sort_by_key(|(digest, path, _)| (name(path), *digest));
    let contents = Vec::from_iter(
        artifacts
            .iter()
            .map(|(digest, path, _)| (digest, (artifacts.len() > 1).then(|| name(path)))),
    );
    Digest::of(json!(["approval", stage, contents]).to_string()).short(32)
}
