//! A session belongs to the actor that began it, and so does a request.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use gate_core::{
    GateError, Scope,
    log::{Query, StoredEvent},
};
use gate_engine::Engine;
use gate_events::{approvals, tokens::Role};
use gate_grants::desk::Watch;
use serde::Deserialize;

use super::Caller;
use crate::answer::Problem;

/// Past this many, the owners are forgotten and read again.
const MOST_REMEMBERED: usize = 50_000;
const PAGE: usize = 4;

/// The owners that have been read. An owner never changes.
#[derive(Default)]
pub(crate) struct Owners(Mutex<HashMap<String, String>>);

enum Owner {
    Actor(String),
    /// No work has been done in the session, whose stream ends here.
    Nobody {
        head: u64,
    },
    /// The session began in format 1, which does not say by whom.
    Unrecorded {
        began_on_server: bool,
    },
}

/// Why a caller may use a session.
pub(super) enum Ownership {
    Own,
    /// It is nobody's yet. The claim holds if its stream still ends here.
    Unclaimed {
        head: u64,
    },
}

impl Owners {
    async fn of(&self, engine: &Engine, session: &str) -> Result<Owner, GateError> {
        if let Some(actor) = self.remembered().get(session) {
            return Ok(Owner::Actor(actor.clone()));
        }
        let owner = read(engine, session).await?;
        if let Owner::Actor(actor) = &owner {
            let mut remembered = self.remembered();
            if remembered.len() >= MOST_REMEMBERED {
                remembered.clear();
            }
            remembered.insert(session.to_owned(), actor.clone());
        }
        Ok(owner)
    }

    fn remembered(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn read(engine: &Engine, session: &str) -> Result<Owner, GateError> {
    let mut head = 0;
    loop {
        let query = Query::stream(session).after(head).limit(PAGE);
        let page = engine.log()?.events(&query).await?;
        let is_last = page.len() < PAGE;
        for stored in page {
            // A person may make a session's rules before its agent starts.
            if is_rule(&stored) {
                head = stored.seq;
                continue;
            }
            return Ok(match &stored.actor {
                Some(actor) => Owner::Actor(actor.clone()),
                None => Owner::Unrecorded {
                    began_on_server: is_check_on_server(&stored),
                },
            });
        }
        if is_last {
            return Ok(Owner::Nobody { head });
        }
    }
}

fn is_rule(stored: &StoredEvent) -> bool {
    [approvals::GRANT_CREATED, approvals::GRANT_EXPIRED].contains(&stored.event.kind.as_str())
}

fn is_check_on_server(stored: &StoredEvent) -> bool {
    let scope = stored.event.fields.get("scope").map(Scope::deserialize);
    matches!(scope, Some(Ok(scope)) if scope.remote)
}

impl Caller {
    /// Refuses another's session.
    pub(super) async fn enter(&self, session: &str) -> Result<Ownership, Problem> {
        let engine = &self.state.engine;
        let is_own = match self.state.owners.of(engine, session).await? {
            Owner::Nobody { head } => return Ok(Ownership::Unclaimed { head }),
            Owner::Actor(actor) => actor == self.identity.actor,
            // The agents' shared token goes on with the work that it may have had in hand.
            Owner::Unrecorded { began_on_server } => {
                let is_shared = self.identity.role == Role::Agent && self.identity.name.is_none();
                is_shared && began_on_server && !engine.session(session).await?.completed
            }
        };
        if is_own {
            return Ok(Ownership::Own);
        }
        Err(Problem::forbidden(format!(
            "the session `{session}` was begun by another caller; use a new session"
        )))
    }

    /// Whether this caller made the request.
    pub(crate) async fn has_made(&self, request: &Watch) -> bool {
        match request.requester() {
            Some(actor) => actor == self.identity.actor,
            None => self.enter(request.session()).await.is_ok(),
        }
    }
}
