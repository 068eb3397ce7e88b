use std::collections::BTreeSet;

use gate_core::{About, Artifact, Context, Digest, Finding, Gate, GateError, Outcome, Rule, async_trait};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{Decision, GrantsEvent, Request, Tier, history::History};

const REJECTED: Rule =
    Rule::error("approval/rejected", "A person rejected these artifacts", "Change them as the reason says.")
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
}

#[async_trait]
impl Gate for ApprovalGate {
    type Config = ApprovalConfig;
    type Input = ApprovalInput;
    type Event = GrantsEvent;

    const ABOUT: About = About::new("approval", 2, "Has a person approved these exact artifacts?", &[REJECTED])
        .details(
            "The verdict is `pending` until a person answers, with `gate approvals` or `gate tui`. The answer holds for \
             these contents, in this session and stage. A changed artifact asks again, and no grant clears it.",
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
        let session = scope
            .session
            .as_deref()
            .ok_or_else(|| GateError::Input("the approval gate needs a session; give `session`".to_owned()))?;
        let describe = |artifact: &Artifact| Ok((artifact.digest()?, artifact.name().to_owned(), artifact.size()?));
        let mut artifacts =
            cx.blocking(move |_| input.artifact.iter().map(describe).collect::<Result<Vec<_>, GateError>>()).await?;
        if artifacts.is_empty() {
            return Err(GateError::Input("there is no artifact to approve".to_owned()));
        }
        let key = key(scope.stage.as_deref(), &mut artifacts);
        let history = History::of(cx, session, &key).await?;

        if let Some((id, answer)) = history.last.as_ref().and_then(|asked| Some((&asked.id, asked.answer.as_ref()?))) {
            if answer.decision != Decision::Approved {
                findings.push(Finding::new(&REJECTED, format!("rejected by {}: {}", answer.approver, answer.reason)));
            }
            let reason = format!("approver:{}", answer.approver);
            return Ok(Outcome::from(findings)
                .summary("requestId", id.as_str())
                .summary("reason", reason.as_str())
                .highlight("Decided by", reason));
        }
        let listed: Value = artifacts
            .iter()
            .map(|(digest, name, size)| json!({"name": name, "bytes": size, "sha256": digest}))
            .collect();
        let item = config.atom.as_ref().map(|_| config.item.clone().unwrap_or_else(|| key.clone()));
        let request = Request {
            key,
            session_id: session.to_owned(),
            stage_id: scope.stage.clone(),
            project_id: scope.project.clone(),
            tool_name: Self::ABOUT.name.to_owned(),
            tier: Tier::T3,
            input: Map::from_iter([("artifacts".to_owned(), listed)]),
            cwd: None,
            uncovered: artifacts.iter().map(|(_, name, _)| format!("{name} needs a person's approval")).collect(),
            suggestions: Vec::new(),
            grantable: false,
            atom: config.atom.clone(),
            item,
        };
        let id = history.open_id().unwrap_or(&history.next_id);
        let feedback =
            format!("a person must answer request {id}, with `gate approvals approve {id}` or in `gate tui`");
        let outcome = Outcome::from(findings).pending().feedback(feedback).summary("requestId", id);
        Ok(history.open_id().map_or_else(|| request.open(id), |_| Vec::new()).into_iter().fold(outcome, Outcome::event))
    }

    fn lookup_keys(event: &GrantsEvent) -> Vec<String> {
        event.keys()
    }

    fn shared_stream(event: &GrantsEvent) -> Option<&'static str> {
        event.shared_stream()
    }
}

/// Sorts the artifacts, and gives the digest by which they are known.
fn key(stage: Option<&str>, artifacts: &mut [(Digest, String, u64)]) -> String {
    // Names count, or two files could trade contents unseen. Folders count only where the names do not tell them apart.
    let file_name = |path: &str| path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    let are_distinct =
        BTreeSet::from_iter(artifacts.iter().map(|(_, path, _)| file_name(path))).len() == artifacts.len();
    let name = |path: &str| if are_distinct { file_name(path) } else { path.to_owned() };
    artifacts.sort_by_key(|(digest, path, _)| (name(path), *digest));
    let contents =
        Vec::from_iter(artifacts.iter().map(|(digest, path, _)| (digest, (artifacts.len() > 1).then(|| name(path)))));
    Digest::of(json!(["approval", stage, contents]).to_string()).short(32)
}
