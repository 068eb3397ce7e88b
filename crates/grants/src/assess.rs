//! From a call to what the rules make of it. All that is read from the log or the disk on the way
//! goes through the context.

use gate_core::{Context, Digest, GateError};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    GrantsConfig, OwnCommands,
    authorizer::{self, Authorizer, Evaluation, ParsedCall},
    history::History,
    ledger,
    own_commands::GateUse,
    paths::ResolvedPaths,
    redact::{self, Unmasked},
};

/// That of a call with a secret is recorded, since a replay has only the mask. Stores keep this
/// shape for ever.
#[derive(Serialize, Deserialize)]
pub(crate) struct Assessment {
    /// What the call is known by, to its requests.
    pub(crate) key: String,
    #[serde(rename = "judgement")]
    pub(crate) evaluation: Evaluation,
}

/// A call whose paths are resolved, with what is needed to find its rules.
pub(crate) struct Assessor<'a> {
    /// With its secrets, unless this is a replay.
    pub(crate) parsed: &'a ParsedCall<'a>,
    pub(crate) resolved: &'a ResolvedPaths,
    pub(crate) config: &'a GrantsConfig,
    /// `None` stands for those of the standard binary.
    pub(crate) own_commands: Option<&'a OwnCommands>,
    pub(crate) cx: &'a Context,
}

impl Assessor<'_> {
    /// For a call with no secret.
    pub(crate) async fn assess(&self) -> Result<Assessment, GateError> {
        Ok(Assessment {
            key: Digest::of(self.identity()).short(32),
            evaluation: self.evaluate().await?,
        })
    }

    /// For a call with a mask. The result holds no secret.
    pub(crate) async fn assess_masked(
        &self,
        unmasked: Option<&Unmasked>,
    ) -> Result<Assessment, GateError> {
        let assess = async {
            let mut evaluation = self.evaluate().await?;
            if let Some(unmasked) = unmasked {
                unmasked.mask(&mut evaluation);
            }

            let session = self.cx.scope().session.as_deref().unwrap_or_default();
            let mut key = gate_secrets::fingerprint(&format!("{session}\0{}", self.identity()));
            // The key could confirm a guess at the secret, so it is kept only for a call that a
            // person is asked about.
            if !matches!(evaluation, Evaluation::Uncovered(_))
                && History::of(self.cx, session, &key).await?.last.is_none()
            {
                key.clear();
            }
            Ok(Assessment { key, evaluation })
        };
        self.cx.ask("unmasked", "", assess).await
    }

    /// What an approval is of. A link changed after the approval makes it another call.
    fn identity(&self) -> String {
        let call = self.parsed.call;
        let mut targets = Vec::new();
        for text in call.paths() {
            targets.push(self.resolved.resolve(call, text).map(|path| path.real));
        }
        json!([call, self.cx.scope().project, targets]).to_string()
    }

    async fn evaluate(&self) -> Result<Evaluation, GateError> {
        let cx = self.cx;
        let accesses = authorizer::resolve_accesses(self.parsed, self.resolved);
        let mut authorizer = Authorizer::new(self.parsed, self.resolved, &accesses);

        let stored = ledger::applicable(cx, &authorizer.lookups()).await?;
        let rules = redact::rules::restore_secrets(stored, self.parsed);
        authorizer.rules = &rules;

        for search in authorizer.searches() {
            let key = search.key();
            let found = if cx.scope().remote {
                search.guess()
            } else {
                let run = cx.blocking(move |_| Ok(search.run()));
                cx.ask("search", &key, run).await?
            };
            authorizer.found.insert(key, found);
        }

        authorizer.changes_gate = self.config.self_protection && self.changes_gate().await?;
        Ok(authorizer.evaluate(self.config))
    }

    /// The commands are a fact of the binary, and another binary may replay the check. So the
    /// answer is recorded, but only for the few lines that have the word `gate`.
    async fn changes_gate(&self) -> Result<bool, GateError> {
        let uses = GateUse::all_in(self.parsed);
        if uses.is_empty() {
            return Ok(false);
        }

        let answer = match self.own_commands {
            Some(commands) => commands.is_changed_by(&uses),
            None => OwnCommands::standard().is_changed_by(&uses),
        };
        match self.cx.ask("commands", "", async { Ok(answer) }).await {
            // The records of the gate's first three versions lack it.
            Err(GateError::NotRecorded(_)) => Ok(answer),
            recorded => recorded,
        }
    }
}
