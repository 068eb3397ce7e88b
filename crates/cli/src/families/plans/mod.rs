//! Plans and designs: did the planner carry its brief, and does a design reverse a decision?

mod criteria;
mod decisions;
mod probe;
mod review;

use std::path::Path;

use anyhow::Result;
use gate_brief_echo::{BriefEchoGate, feature};
use gate_contradiction::ContradictionGate;
use gate_core::{Artifact, Gate, Scope, async_trait};

use crate::{App, Command, Diagnosis, Gates, InputFinder, PlanReview, Plugin, settings::Schema};

pub(super) struct Plans;

#[async_trait(?Send)]
impl Plugin for Plans {
    fn title(&self) -> &'static str {
        "Plans"
    }

    fn gates(&self, gates: &mut Gates) {
        gates.add(BriefEchoGate);
        gates.add(ContradictionGate::new());
    }

    fn commands(&self) -> Vec<Command> {
        vec![
            Command::new(
                "criteria",
                "Show the criteria that are read in a brief, with their ids and lines",
                criteria::run,
            )
            .read_only(),
            Command::new(
                "decisions",
                "Import, search and supersede the project's decisions",
                decisions::run,
            )
            .read_only_in(&["list", "search"]),
        ]
    }

    fn settings(&self, schema: &mut Schema) {
        schema.alias("project.enabled", "gates.contradiction.enabled");
        schema.alias("router.embedder", "gates.contradiction.embedder");
        schema.alias("router.l3.backend", "gates.contradiction.memory");
        schema.path("gates.contradiction.embedder.folder");
        review::declare(schema);
    }

    async fn probes(&self, app: &App) -> Vec<Diagnosis> {
        vec![probe::embedder(app).await]
    }

    fn input_finder(&self, gate: &str) -> Option<InputFinder> {
        (gate == BriefEchoGate::ABOUT.name).then_some(InputFinder {
            help: "A feature's folder, or a story that holds its own tasks, in place of --brief \
                   and --plan",
            find: find_in_feature,
        })
    }

    async fn review_plan(&self, plan: &str, scope: &Scope, app: &App) -> Result<PlanReview> {
        review::review(plan, scope, app).await
    }
}

fn find_in_feature(input: &str, path: &Path) -> Result<Artifact> {
    Ok(match input {
        "brief" => feature::brief(&feature::brief_files(path)?)?,
        _ => feature::plan(path)?,
    })
}
