//! Rules in the log. Each is filed under what it could match, so that a decision reads a few among thousands.

use std::{collections::BTreeSet, path::Path};

use gate_core::{Change, Context, Digest, EventError, GateError, log::Query};

use crate::{
    Effect, Grant, GrantScope, GrantsEvent, Terms,
    event::{DESK, LEDGER, RULES},
    places,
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
    /// All deny and ask rules, for a call that cannot be read.
    AgainstAny,
}

impl Drawer {
    pub(crate) fn prefixes(words: &[String]) -> impl Iterator<Item = Self> {
        (1..=words.len().min(FILED_WORDS)).filter_map(|count| Some(Self::Prefix(words.get(..count)?.to_vec())))
    }

    fn of(terms: &Terms) -> Vec<Self> {
        let is_against = terms.effect != Effect::Allow;
        let own = match (terms.command.first(), &terms.path) {
            (Some(program), _) if is_against => Self::Against(crate::shell::base_name(program).to_owned()),
            (Some(_), _) => Self::Prefix(terms.command.iter().take(FILED_WORDS).cloned().collect()),
            (None, Some(glob)) => Self::Folder(places::literal_start(glob).to_owned()),
            (None, None) => Self::WholeTool,
        };
        [own].into_iter().chain(is_against.then_some(Self::AgainstAny)).collect()
    }

    fn key(&self, tool: &str, project: Option<&Path>) -> String {
        let drawer = match self {
            Self::WholeTool => "tool".to_owned(),
            Self::Prefix(words) => format!("prefix\0{}", words.join("\0")),
            Self::Folder(folder) => format!("folder\0{folder}"),
            Self::Against(program) => format!("against\0{program}"),
            Self::AgainstAny => "against".to_owned(),
        };
        Digest::of(format!("{tool}\0{}\0{drawer}", project.unwrap_or(Path::new("")).display())).short(20)
    }
}

fn keys(terms: &Terms) -> Vec<String> {
    Drawer::of(terms).iter().map(|drawer| drawer.key(&terms.tool_name, terms.project_id.as_deref())).collect()
}

/// Adds a rule's creation or revocation to the streams where it lives.
pub(crate) fn write<T>(change: Change<T>, grant: &Grant, event: &GrantsEvent) -> Result<Change<T>, EventError> {
    let keys = [keys(&grant.terms), vec![grant.id.clone(), RULES.to_owned()]].concat();
    let streams = grant.terms.session_id.as_deref().map_or(vec![LEDGER], |session| vec![session, DESK]);
    streams.into_iter().try_fold(change, |change, stream| change.event(stream, event, keys.clone()))
}

/// The rules in force that these keys find, oldest first.
pub(crate) async fn in_force(
    cx: &Context,
    stream: &str,
    keys: impl IntoIterator<Item = String>,
) -> Result<Vec<Grant>, GateError> {
    let (mut grants, mut revoked) = (Vec::new(), BTreeSet::new());
    for stored in cx.read(keys.into_iter().fold(Query::stream(stream), Query::key)).await? {
        match stored.event.to_typed()? {
            GrantsEvent::ApprovalGrantCreatedEvent { grant_id, terms } => grants.push(Grant { id: grant_id, terms }),
            GrantsEvent::ApprovalGrantExpiredEvent { grant_id, .. } => revoked.extend([grant_id]),
            _ => {}
        }
    }
    grants.retain(|grant| !revoked.contains(&grant.id) && grant.terms.expires_at.is_none_or(|end| cx.now() < end));
    Ok(grants)
}

/// The rules in force that could be the same as this one.
pub(crate) async fn alike(cx: &Context, terms: &Terms) -> Result<Vec<Grant>, GateError> {
    in_force(cx, terms.session_id.as_deref().unwrap_or(LEDGER), keys(terms).into_iter().take(1)).await
}

/// The rules in these drawers: a project's, or with none, the global ones and those of the session and stage.
pub(crate) async fn applicable(
    cx: &Context,
    tool: &str,
    drawers: &BTreeSet<(Option<&Path>, Drawer)>,
) -> Result<Vec<Grant>, GateError> {
    let key = |(project, drawer): &(Option<&Path>, Drawer)| drawer.key(tool, *project);
    let mut grants = in_force(cx, LEDGER, Vec::from_iter(drawers.iter().map(key))).await?;
    if let Some(session) = &cx.scope().session {
        let keys = Vec::from_iter(drawers.iter().filter(|(project, _)| project.is_none()).map(key));
        grants.extend(in_force(cx, session, keys).await?);
    }
    grants.retain(|grant| {
        grant.terms.tool_name == tool
            && (grant.terms.scope != GrantScope::Stage || grant.terms.stage_id == cx.scope().stage)
    });
    Ok(grants)
}
