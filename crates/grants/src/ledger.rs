//! Rules in the log. Each is filed under what it could match, so that a decision reads a few among thousands.

use std::{collections::BTreeSet, path::Path};

use gate_core::{Change, Context, Digest, EventError, GateError, Scope, log::Query};

use crate::{
    Effect, Grant, GrantsEvent, Terms, canonical_tool,
    event::{DESK, LEDGER, RULES},
    places::globs,
    redact::rules::is_sealed,
};

/// A longer prefix is filed under this many of its words.
const FILED_WORDS: usize = 6;

/// What a rule is filed under, within its tool and place.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Drawer {
    WholeTool,
    Prefix(Vec<String>),
    /// The part of a glob before its first wildcard.
    Folder(String),
    /// Deny and ask rules about one program.
    Against(String),
    /// All deny and ask rules: for a command that cannot be read, and for paths, which globs and links can reach.
    AgainstAny,
}

/// A drawer of one tool: a project's, or with none, the global one and those of the session and stage.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lookup<'a> {
    pub(crate) tool: &'a str,
    pub(crate) project: Option<&'a Path>,
    pub(crate) drawer: Drawer,
}

impl Lookup<'_> {
    /// A store may hold rules that were filed under a tool's name as it was typed.
    pub(crate) fn keys(&self) -> impl Iterator<Item = String> {
        let names = BTreeSet::from([self.tool.to_owned(), canonical_tool(self.tool)]);
        names
            .into_iter()
            .map(|tool| self.drawer.key(&tool, self.project))
    }
}

impl Drawer {
    pub(crate) fn prefixes(words: &[String]) -> impl Iterator<Item = Self> {
        (1..=words.len().min(FILED_WORDS))
            .filter_map(|count| Some(Self::Prefix(words.get(..count)?.to_vec())))
    }

    fn of(terms: &Terms) -> Vec<Self> {
        let is_against = terms.effect != Effect::Allow;
        let own = match (terms.program_and_arguments().first(), &terms.path) {
            (Some(program), _) if is_against => {
                Self::Against(crate::shell::base_name(program).to_owned())
            }
            (Some(_), _) => {
                // No call has the sealed form of a word.
                let words = terms
                    .command
                    .iter()
                    .take(FILED_WORDS)
                    .take_while(|word| !is_sealed(word));
                let words = Vec::from_iter(words.cloned());
                if words.is_empty() {
                    Self::WholeTool
                } else {
                    Self::Prefix(words)
                }
            }
            (None, Some(glob)) => Self::Folder(globs::literal_start(glob).to_owned()),
            (None, None) => Self::WholeTool,
        };
        [own]
            .into_iter()
            .chain(is_against.then_some(Self::AgainstAny))
            .collect()
    }

    fn key(&self, tool: &str, project: Option<&Path>) -> String {
        let drawer = match self {
            Self::WholeTool => "tool".to_owned(),
            Self::Prefix(words) => format!("prefix\0{}", words.join("\0")),
            Self::Folder(folder) => format!("folder\0{folder}"),
            Self::Against(program) => format!("against\0{program}"),
            Self::AgainstAny => "against".to_owned(),
        };
        Digest::of(format!(
            "{tool}\0{}\0{drawer}",
            project.unwrap_or(Path::new("")).display()
        ))
        .short(20)
    }
}

pub(crate) fn keys(terms: &Terms) -> Vec<String> {
    let tool = canonical_tool(&terms.tool_name);
    Drawer::of(terms)
        .iter()
        .map(|drawer| drawer.key(&tool, terms.project_id.as_deref()))
        .collect()
}

/// Adds a rule's creation or revocation to the streams where it lives.
pub(crate) fn write<T>(
    change: Change<T>,
    grant: &Grant,
    event: &GrantsEvent,
) -> Result<Change<T>, EventError> {
    let keys = [keys(&grant.terms), vec![grant.id.clone(), RULES.to_owned()]].concat();
    let streams = grant
        .terms
        .session_id
        .as_deref()
        .map_or(vec![LEDGER], |session| vec![session, DESK]);
    streams.into_iter().try_fold(change, |change, stream| {
        change.event(stream, event, keys.clone())
    })
}

/// The rules in force that these keys find, oldest first.
pub(crate) async fn in_force(
    cx: &Context,
    stream: &str,
    keys: impl IntoIterator<Item = String>,
) -> Result<Vec<Grant>, GateError> {
    let (mut grants, mut revoked) = (Vec::new(), BTreeSet::new());
    for stored in cx
        .read(keys.into_iter().fold(Query::stream(stream), Query::key))
        .await?
    {
        match stored.event.to_typed()? {
            GrantsEvent::ApprovalGrantCreatedEvent { grant_id, terms } => grants.push(Grant {
                id: grant_id,
                terms,
            }),
            GrantsEvent::ApprovalGrantExpiredEvent { grant_id, .. } => revoked.extend([grant_id]),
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
    in_force(
        cx,
        terms.session_id.as_deref().unwrap_or(LEDGER),
        keys(terms).into_iter().take(1),
    )
    .await
}

/// The rules in force that these lookups find.
pub(crate) async fn applicable(
    cx: &Context,
    lookups: &BTreeSet<Lookup<'_>>,
) -> Result<Vec<Grant>, GateError> {
    let mut grants = in_force(
        cx,
        LEDGER,
        Vec::from_iter(lookups.iter().flat_map(Lookup::keys)),
    )
    .await?;
    if let Some(session) = &cx.scope().session {
        let keys = Vec::from_iter(
            lookups
                .iter()
                .filter(|lookup| lookup.project.is_none())
                .flat_map(Lookup::keys),
        );
        grants.extend(in_force(cx, session, keys).await?);
    }
    grants.retain(|grant| grant.terms.holds_in(cx.scope()));
    Ok(grants)
}

/// The same for another session. Its rules are read from the desk's copy, since its own stream may be busy.
pub(crate) async fn applicable_elsewhere(
    cx: &Context,
    lookups: &BTreeSet<Lookup<'_>>,
    scope: &Scope,
) -> Result<Vec<Grant>, GateError> {
    let keys = Vec::from_iter(lookups.iter().flat_map(Lookup::keys));
    let mut grants = in_force(cx, LEDGER, keys.clone()).await?;
    grants.extend(in_force(cx, DESK, keys).await?);
    grants.retain(|grant| grant.terms.holds_in(scope));
    Ok(grants)
}
