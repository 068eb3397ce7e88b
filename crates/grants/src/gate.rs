//! The gate that decides tool calls.

use std::{collections::BTreeMap, path::PathBuf};

use gate_core::{
    About, Artifact, Change, Context, Gate, GateError, Outcome, Rule, Verdict, async_trait,
};
use gate_events::summaries::Requested;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Map;

use crate::{
    Call, Diff, Diffs, GrantsEvent, OwnCommands, Program, Surroundings, Tier,
    assess::{Assessment, Assessor},
    authorizer::{Evaluation, ParsedCall},
    desk,
    event::Filed,
    history::History,
    lapse,
    paths::ResolvedPaths,
    programs::Programs,
    redact::{self, Unmasked},
    reply::Reply,
};

pub(crate) const DENIED: Rule = Rule::error(
    "grants/denied",
    "A deny rule matches the call",
    "Do not try it in another form; ask the user how to go on.",
)
.french(
    "Une règle interdit cet appel",
    "Ne le tentez pas sous une autre forme ; demandez à l'utilisateur comment poursuivre.",
)
.details("A deny rule wins over every grant and approval, at any tier.");
pub(crate) const REJECTED: Rule = Rule::error(
    "grants/rejected",
    "A person rejected the call",
    "Follow the reason given.",
)
.french("Une personne a rejeté l'appel", "Suivez le motif donné.")
.details("The call fails once; made again, it asks again.");
pub(crate) const UNCOVERED: Rule = Rule::info(
    "grants/uncovered",
    "A part of the call needs a person",
    "Approve the call, or make a grant.",
)
.french(
    "Une partie de l'appel demande l'accord d'une personne",
    "Approuvez l'appel, ou créez une autorisation.",
)
.details(
    "No grant covers it, it cannot be read before it runs, a rule may apply, or it touches gate's \
     own state.",
);

const QUICK_BYTES: u64 = 1 << 10;

/// Checks that a tool call is covered by a grant, or has a person's approval.
#[derive(Debug, Clone, Copy, Default)]
pub struct GrantsGate;

impl GrantsGate {
    /// The same gate, for a `gate` binary that has other commands than the standard ones.
    pub fn with_commands(self, commands: OwnCommands) -> GrantsGateWithCommands {
        GrantsGateWithCommands(commands)
    }
}

/// A [`GrantsGate`] that knows the commands of the binary that it protects.
#[derive(Debug, Clone)]
pub struct GrantsGateWithCommands(OwnCommands);

/// The input of [`GrantsGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GrantsInput {
    /// The call, as JSON: {"tool": "shell", "tier": "T3", "input": {"command": "git status"}}.
    pub call: Artifact,
}

/// The settings of [`GrantsGate`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct GrantsConfig {
    /// Whether a call that may change gate's own grants, store or settings always asks.
    pub self_protection: bool,
    /// More files and folders to protect in that way. The command adds its store and its settings
    /// folder.
    pub protected: Vec<PathBuf>,
    /// The folder in which an edit's diff waits while its request is open. The command sets it,
    /// beside its store.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diffs: Option<PathBuf>,
    /// What becomes of a hook's call that no rule speaks of: `ask`, or `agent` to leave it to the
    /// agent's own rules.
    pub ungranted: Ungranted,
    /// How long a request waits for a person, and then their approval for the call, such as `2h`.
    pub lapse: String,
    /// What is known of further programs, by name. An entry replaces a built-in one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub programs: BTreeMap<String, Program>,
    /// Further variables that a granted command may be given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub harmless_variables: Vec<String>,
    /// Whether an uncovered call is left to the agent's own prompt, with no request opened. Hooks
    /// set it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub defer: bool,
    /// The hook that asks. Hooks set it.
    pub hook: Option<String>,
    /// Whether that hook may share an approval that another has just used for the same call. Hooks
    /// set it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shares_approval: bool,
    /// What the caller's file system says of the call's paths, when the gate runs on a server.
    /// Hooks set it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub surroundings: Option<Surroundings>,
}

/// What becomes of a hook's call that no rule speaks of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ungranted {
    /// It needs a person.
    Ask,
    /// The agent's own rules and sandbox decide.
    Agent,
}

impl Default for GrantsConfig {
    fn default() -> Self {
        Self {
            self_protection: true,
            protected: Vec::new(),
            diffs: None,
            ungranted: Ungranted::Ask,
            lapse: lapse::FOR_CALLS.to_owned(),
            programs: BTreeMap::new(),
            harmless_variables: Vec::new(),
            defer: false,
            hook: None,
            shares_approval: false,
            surroundings: None,
        }
    }
}

#[async_trait]
impl Gate for GrantsGate {
    type Config = GrantsConfig;
    type Input = GrantsInput;
    type Event = GrantsEvent;

    const ABOUT: About = About::new(
        "grants",
        5,
        "Is this tool call covered by a grant?",
        &[DENIED, REJECTED, UNCOVERED],
    )
    .details(include_str!("about.md"))
    .strict()
    .asks_people()
    .request_settings(&[
        "ungranted",
        "defer",
        "hook",
        "shares_approval",
        "surroundings",
    ])
    .quick_up_to(QUICK_BYTES);

    async fn check(
        &self,
        input: GrantsInput,
        config: &GrantsConfig,
        cx: &Context,
    ) -> Result<Outcome<GrantsEvent>, GateError> {
        check_call(&input.call, config, None, cx).await
    }

    async fn conclude(&self, session: &str, cx: &Context) -> Result<Change, GateError> {
        desk::settle::at_end_of(cx, session).await
    }

    fn redact(artifact: Artifact) -> Result<Artifact, GateError> {
        let mut call = Call::read(&artifact)?;
        redact::call(&mut call);
        Ok(call.to_artifact().named(artifact.name()))
    }

    fn lookup_keys(event: &GrantsEvent) -> Vec<String> {
        event.keys()
    }

    fn shared_stream(event: &GrantsEvent) -> Option<&'static str> {
        event.shared_stream()
    }
}

#[async_trait]
impl Gate for GrantsGateWithCommands {
    type Config = GrantsConfig;
    type Input = GrantsInput;
    type Event = GrantsEvent;

    const ABOUT: About = GrantsGate::ABOUT;

    async fn check(
        &self,
        input: GrantsInput,
        config: &GrantsConfig,
        cx: &Context,
    ) -> Result<Outcome<GrantsEvent>, GateError> {
        check_call(&input.call, config, Some(&self.0), cx).await
    }

    async fn conclude(&self, session: &str, cx: &Context) -> Result<Change, GateError> {
        GrantsGate.conclude(session, cx).await
    }

    fn redact(artifact: Artifact) -> Result<Artifact, GateError> {
        GrantsGate::redact(artifact)
    }

    fn lookup_keys(event: &GrantsEvent) -> Vec<String> {
        GrantsGate::lookup_keys(event)
    }

    fn shared_stream(event: &GrantsEvent) -> Option<&'static str> {
        GrantsGate::shared_stream(event)
    }
}

async fn check_call(
    artifact: &Artifact,
    config: &GrantsConfig,
    own_commands: Option<&OwnCommands>,
    cx: &Context,
) -> Result<Outcome<GrantsEvent>, GateError> {
    let session = cx.scope().session.as_deref().ok_or_else(|| {
        GateError::Input("the grants gate needs a session; give `session`".to_owned())
    })?;

    // The rules see the call as it was sent. All that is stored comes from the masked one.
    let call = Call::read(artifact)?;
    let unmasked = Unmasked::of(&call, cx)?;
    let as_sent = unmasked.as_ref().map_or(&call, |unmasked| &unmasked.call);
    let parsed = ParsedCall::of(as_sent, &Programs::new(config));
    let resolved = resolve_paths(&parsed, config, cx).await?;

    let assessor = Assessor {
        parsed: &parsed,
        resolved: &resolved,
        config,
        own_commands,
        cx,
    };
    let Assessment { key, evaluation } = if redact::is_masked(&call) {
        assessor.assess_masked(unmasked.as_ref()).await?
    } else {
        assessor.assess().await?
    };

    let reply = Reply {
        call: &call,
        resolved: &resolved,
        session,
        history: History::of(cx, session, &key).await?,
        key,
        lapse_seconds: lapse::seconds(&config.lapse)?,
        config,
        cx,
    };
    let outcome = reply.to(evaluation);
    if outcome.verdict == Verdict::Pending
        && let Some(id) = Requested::id_in(&outcome)
    {
        keep_diff(&id, &call, &assessor).await?;
    }
    Ok(outcome)
}

/// Leaves the diff of an edit where the person who is asked will find it. A replay has no contents,
/// and writes nothing.
async fn keep_diff(id: &str, stored: &Call, assessor: &Assessor<'_>) -> Result<(), GateError> {
    let cx = assessor.cx;
    let (Some(folder), Some(artifact)) = (&assessor.config.diffs, cx.unredacted("call")) else {
        return Ok(());
    };
    let diffs = Diffs::at(folder);
    if !stored.input.values().any(redact::is_withheld) || diffs.has(id) {
        return Ok(());
    }

    let mut sent = Call::read(artifact)?;
    // An agent can list the requests, so an edit must not be its way to read a file.
    if sent.existing.is_some() && !may_read(stored, assessor).await? {
        sent.existing = None;
    }
    let id = id.to_owned();
    let stored = stored.clone();
    cx.blocking(move |_| {
        // With no diff, the request says that its contents cannot be shown.
        if let Some(diff) = Diff::of(&sent, &stored)
            && let Err(error) = diffs.keep(&id, &diff)
        {
            tracing::warn!("cannot keep the diff of request {id}: {error}");
        }
        Ok(())
    })
    .await
}

/// Whether the rules would let the agent read the files that it asks to change.
async fn may_read(edit: &Call, assessor: &Assessor<'_>) -> Result<bool, GateError> {
    let input = Map::from_iter([("paths".to_owned(), edit.paths().into())]);
    let read = Call::new(Call::FILE_READ, Tier::T1, input);
    let parsed = ParsedCall::of(&read, &Programs::new(assessor.config));
    let of_read = Assessor {
        parsed: &parsed,
        ..*assessor
    };
    let evaluation = of_read.assess().await?.evaluation;
    Ok(matches!(evaluation, Evaluation::Covered(_)))
}

/// Asks this machine's disk. For a call on another machine, it takes the caller's word.
async fn resolve_paths(
    parsed: &ParsedCall<'_>,
    config: &GrantsConfig,
    cx: &Context,
) -> Result<ResolvedPaths, GateError> {
    let scope = cx.scope();
    if scope.remote {
        return Ok(match &config.surroundings {
            Some(Surroundings(resolved)) => resolved.clone(),
            None => ResolvedPaths::as_written(scope),
        });
    }

    let look_up = async { Ok(ResolvedPaths::look_up(scope, parsed, config).without_scope(scope)) };
    let recorded = cx.ask("paths", "", look_up).await?;
    Ok(recorded.with_scope(scope))
}
