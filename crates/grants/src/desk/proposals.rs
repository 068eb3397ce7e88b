use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use gate_core::{Context, GateError, Scope, log::Query};
use serde::Serialize;

use crate::{
    Decision, Effect, GrantsEvent, Suggestion, Tier,
    event::{ASKED, DESK, REQUESTS},
    ledger::{self, Drawer, Lookup},
    places::globs,
};

/// A grant that would have spared some questions.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Proposal {
    /// How many.
    pub asked: u64,
    /// The tool.
    pub tool_name: String,
    /// What it would be narrowed to.
    #[serde(flatten)]
    pub suggestion: Suggestion,
    /// The command that makes it.
    pub command_line: String,
}

/// The grants that would have spared the most questions, leaving out those that are in force or were rejected.
pub async fn proposals(cx: &Context, most: usize) -> Result<Vec<Proposal>, GateError> {
    let events = cx
        .read(Query::stream(DESK).key(ASKED).key(REQUESTS))
        .await?;
    let events = events
        .iter()
        .map(|stored| stored.event.to_typed())
        .collect::<Result<Vec<GrantsEvent>, _>>()?;
    let rejected: BTreeSet<&String> = events
        .iter()
        .filter_map(|event| match event {
            GrantsEvent::ApprovalDecisionResolvedEvent {
                outcome: Decision::Rejected,
                key,
                ..
            } => key.as_ref(),
            _ => None,
        })
        .collect();
    let mut counts = BTreeMap::<(&str, Tier, &Suggestion), (u64, Option<&PathBuf>)>::new();
    for event in &events {
        let (GrantsEvent::ApprovalRequestedEvent { request, .. }
        | GrantsEvent::ApprovalDeferredEvent(request)) = event
        else {
            continue;
        };
        for suggestion in request
            .suggestions
            .iter()
            .filter(|_| !rejected.contains(&request.key))
        {
            let (count, project) = counts
                .entry((&request.tool_name, request.tier, suggestion))
                .or_insert((0, request.project_id.as_ref()));
            // What is asked in several projects is proposed for all.
            (*count, *project) = (
                *count + 1,
                project.filter(|first| Some(*first) == request.project_id.as_ref()),
            );
        }
    }
    let mut ranked = Vec::from_iter(counts);
    ranked.sort_by_key(|(_, (count, _))| Reverse(*count));
    let mut proposals = Vec::new();
    for ((tool, tier, suggestion), (asked, project)) in ranked {
        if proposals.len() < most && !is_settled(cx, tool, tier, suggestion, project).await? {
            let command_line = suggestion.command_line(tool, tier, project.map(PathBuf::as_path));
            proposals.push(Proposal {
                asked,
                tool_name: suggestion.tool.as_deref().unwrap_or(tool).to_owned(),
                suggestion: suggestion.clone(),
                command_line,
            });
        }
    }
    Ok(proposals)
}

async fn is_settled(
    cx: &Context,
    tool: &str,
    tier: Tier,
    suggestion: &Suggestion,
    project: Option<&PathBuf>,
) -> Result<bool, GateError> {
    let tool = suggestion.tool.as_deref().unwrap_or(tool);
    let against = suggestion
        .command
        .first()
        .map(|program| Drawer::Against(program.clone()));
    let folder = suggestion
        .path
        .as_ref()
        .map(|glob| Drawer::Folder(globs::literal_start(glob).to_owned()));
    let mut lookups = BTreeSet::new();
    for drawer in Drawer::prefixes(&suggestion.command)
        .chain(against)
        .chain(folder)
        .chain([Drawer::WholeTool])
    {
        for project in [None, project.map(PathBuf::as_path)] {
            lookups.insert(Lookup {
                tool,
                project,
                drawer: drawer.clone(),
            });
        }
    }
    let rules = ledger::applicable(&cx.clone().with_scope(Scope::default()), &lookups).await?;
    Ok(rules
        .iter()
        .map(|rule| &rule.terms)
        .any(|terms| match terms.effect {
            Effect::Allow => suggestion.is_within(terms) && terms.permitted_tiers.contains(&tier),
            _ => Suggestion {
                folders: Vec::new(),
                unsandboxed: false,
                ..suggestion.clone()
            }
            .is_within(terms),
        }))
}
