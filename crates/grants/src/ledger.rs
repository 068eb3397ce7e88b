//! Rules in the log. Each is indexed by what it could match, so that a decision reads a few among
//! thousands.

use std::{collections::BTreeSet, path::Path};

use gate_core::{Change, Context, Digest, EventError, GateError, Scope, log::Query};

use crate::{
    Effect, Grant, GrantsEvent, Terms, canonical_tool,
    event::{APPROVALS, LEDGER, RULES},
    paths::globs,
    redact::rules::has_fingerprint,
    shell::base_name,
};

/// A longer prefix is indexed by this many of its words.
const INDEXED_WORDS: usize = 6;

/// What a rule is indexed by, within its tool and project.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum IndexKey {
    WholeTool,
    /// The first words of a command.
    Prefix(Vec<String>),
    /// The part of a glob before its first wildcard.
    Folder(String),
    /// Deny and ask rules about one program.
    Against(String),
    /// All deny and ask rules: for a command that cannot be read, and for paths, which globs and
    /// links can reach.
    AgainstAny,
}

/// One key of one tool: in a project, or with none, among the global rules and those of the session
/// and stage.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lookup<'a> {
    pub(crate) tool: &'a str,
    pub(crate) project: Option<&'a Path>,
    pub(crate) key: IndexKey,
}

impl Lookup<'_> {
    /// A store may hold rules that were indexed by a tool's name as it was typed.
    pub(crate) fn keys(&self) -> impl Iterator<Item = String> {
        let names = BTreeSet::from([self.tool.to_owned(), canonical_tool(self.tool)]);
        names
            .into_iter()
            .map(|tool| self.key.digest(&tool, self.project))
    }
}

impl IndexKey {
    /// `git push` gives the prefixes `git` and `git push`.
    pub(crate) fn prefixes(words: &[String]) -> impl Iterator<Item = Self> {
        (1..=words.len().min(INDEXED_WORDS))
            .filter_map(|count| Some(Self::Prefix(words.get(..count)?.to_vec())))
    }

    /// A rule's most specific key comes first.
    fn of(terms: &Terms) -> Vec<Self> {
        let is_against = terms.effect != Effect::Allow;
        let own = match (terms.program_and_arguments().first(), &terms.path) {
            (Some(program), _) if is_against => Self::Against(base_name(program).to_owned()),
            (Some(_), _) => Self::of_command(&terms.command),
            (None, Some(glob)) => Self::Folder(globs::literal_start(glob).to_owned()),
            (None, None) => Self::WholeTool,
        };
        if is_against {
            vec![own, Self::AgainstAny]
        } else {
            vec![own]
        }
    }

    /// The key ends before a word with a fingerprint, since no call has that word.
    fn of_command(command: &[String]) -> Self {
        let words: Vec<String> = command
            .iter()
            .take(INDEXED_WORDS)
            .take_while(|word| !has_fingerprint(word))
            .cloned()
            .collect();
        if words.is_empty() {
            Self::WholeTool
        } else {
            Self::Prefix(words)
        }
    }

    /// The lookup key in the log. Stores keep it for ever.
    fn digest(&self, tool: &str, project: Option<&Path>) -> String {
        let key = match self {
            Self::WholeTool => "tool".to_owned(),
            Self::Prefix(words) => format!("prefix\0{}", words.join("\0")),
            Self::Folder(folder) => format!("folder\0{folder}"),
            Self::Against(program) => format!("against\0{program}"),
            Self::AgainstAny => "against".to_owned(),
        };
        let project = project.unwrap_or(Path::new("")).display();
        Digest::of(format!("{tool}\0{project}\0{key}")).short(20)
    }
}

pub(crate) fn keys(terms: &Terms) -> Vec<String> {
    let tool = canonical_tool(&terms.tool_name);
    IndexKey::of(terms)
        .iter()
        .map(|key| key.digest(&tool, terms.project_id.as_deref()))
        .collect()
}

/// Adds a rule's creation or revocation to the streams where it lives.
pub(crate) fn write<T>(
    change: Change<T>,
    grant: &Grant,
    event: &GrantsEvent,
) -> Result<Change<T>, EventError> {
    let mut keys = keys(&grant.terms);
    keys.extend([grant.id.clone(), RULES.to_owned()]);
    match &grant.terms.session_id {
        Some(session) => change
            .event(session, event, keys.clone())?
            .event(APPROVALS, event, keys),
        None => change.event(LEDGER, event, keys),
    }
}

/// The rules in force that these keys find, oldest first.
pub(crate) async fn in_force(
    cx: &Context,
    stream: &str,
    keys: impl IntoIterator<Item = String>,
) -> Result<Vec<Grant>, GateError> {
    let mut query = Query::stream(stream);
    for key in keys {
        query = query.key(key);
    }

    let mut grants = Vec::new();
    let mut revoked = BTreeSet::new();
    for stored in cx.read(query).await? {
        match stored.event.to_typed()? {
            GrantsEvent::ApprovalGrantCreatedEvent { grant_id, terms } => grants.push(Grant {
                id: grant_id,
                terms,
            }),
            GrantsEvent::ApprovalGrantExpiredEvent { grant_id, .. } => {
                revoked.insert(grant_id);
            }
            _ => {}
        }
    }
    grants.retain(|grant| {
        !revoked.contains(&grant.id) && grant.terms.expires_at.is_none_or(|end| cx.now() < end)
    });
    Ok(grants)
}

/// The rules in force that could be the same as this one.
pub(crate) async fn alike(cx: &Context, terms: &Terms) -> Result<Vec<Grant>, GateError> {
    let stream = terms.session_id.as_deref().unwrap_or(LEDGER);
    let own_key = keys(terms).into_iter().take(1);
    in_force(cx, stream, own_key).await
}

/// The rules in force that these lookups find.
pub(crate) async fn applicable(
    cx: &Context,
    lookups: &BTreeSet<Lookup<'_>>,
) -> Result<Vec<Grant>, GateError> {
    let keys: Vec<String> = lookups.iter().flat_map(Lookup::keys).collect();
    let mut grants = in_force(cx, LEDGER, keys).await?;
    if let Some(session) = &cx.scope().session {
        let keys: Vec<String> = lookups
            .iter()
            .filter(|lookup| lookup.project.is_none())
            .flat_map(Lookup::keys)
            .collect();
        grants.extend(in_force(cx, session, keys).await?);
    }
    grants.retain(|grant| grant.terms.holds_in(cx.scope()));
    Ok(grants)
}

/// The same for another session. Its rules are read from their shared copy, since its own stream
/// may be busy.
pub(crate) async fn applicable_elsewhere(
    cx: &Context,
    lookups: &BTreeSet<Lookup<'_>>,
    scope: &Scope,
) -> Result<Vec<Grant>, GateError> {
    let keys = Vec::from_iter(lookups.iter().flat_map(Lookup::keys));
    let mut grants = in_force(cx, LEDGER, keys.clone()).await?;
    grants.extend(in_force(cx, APPROVALS, keys).await?);
    grants.retain(|grant| grant.terms.holds_in(scope));
    Ok(grants)
}
