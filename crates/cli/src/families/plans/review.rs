//! An agent's plan, set against the brief that the project names and against earlier decisions.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use gate_brief_echo::{BriefEchoGate, feature};
use gate_contradiction::{ContradictionConfig, ContradictionGate, Related, decisions};
use gate_core::{Artifact, Gate, Mode, Report, Scope, Severity, Verdict, shortened};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    App, PlanReview,
    settings::{Schema, Settings, Table},
};

const TABLE: &str = "plan";
const MOST_DECISIONS: usize = 3;
const MOST_WARNINGS: usize = 10;
/// In characters.
const LONGEST_DECISION: usize = 400;
/// A person is waiting for the plan.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(8);

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PlanSettings {
    /// A file, or a feature's folder.
    brief: Option<PathBuf>,
}

pub fn declare(schema: &mut Schema) {
    schema.table(Table::of::<PlanSettings>(TABLE).tightened_when(names_first_brief));
    schema.path("plan.brief");
}

/// A brief can only send plans back, so naming one needs no trust. Replacing the user's does.
fn names_first_brief(key: &[&str], _: &Value, below: &Settings) -> bool {
    let below = below.table::<PlanSettings>(TABLE);
    key == ["brief"] && below.is_ok_and(|below| below.brief.is_none())
}

pub async fn review(plan: &str, scope: &Scope, app: &App) -> Result<PlanReview> {
    let mut review = PlanReview::default();

    match app.settings.table::<PlanSettings>(TABLE)?.brief {
        Some(path) => {
            let brief = open_brief(&path, &app.project.checkout)?;
            let name = brief.name().to_owned();
            let check = app.settings.check(BriefEchoGate::ABOUT.name)?;
            let check = check
                .input("brief", brief)
                .input("plan", Artifact::from_bytes("plan.md", plan));
            let report = app.writing_engine().await?.check(check, scope).await;
            add_report(&report, &name, &mut review)?;
        }
        None => {
            let notice = "gate has not checked this plan: gate.toml has no `brief` under `[plan]`.";
            review.for_user.push(notice.to_owned());
        }
    }

    let search = tokio::time::timeout(SEARCH_TIMEOUT, nearest_decisions(plan, app)).await;
    match search.context("the model took too long").flatten() {
        Ok(nearest) => add_decisions(&nearest, &mut review),
        Err(error) => {
            let notice = format!("Earlier decisions were not searched: {error:#}");
            review.for_user.push(notice);
        }
    }
    Ok(review)
}

/// The brief's words go to the agent, and a project that is not trusted may name it. So it must be
/// one of the project's own files, wherever links lead.
fn open_brief(path: &Path, checkout: &Path) -> Result<Artifact> {
    let real = |path: &Path| {
        let real = dunce::canonicalize(path)
            .with_context(|| format!("cannot read the brief {}", path.display()))?;
        ensure!(
            real.starts_with(checkout),
            "the brief {} is outside the project",
            path.display()
        );
        Ok(real)
    };

    let files = feature::brief_files(&real(path)?)?;
    for file in &files {
        ensure!(real(file)?.is_file(), "{} is no file", file.display());
    }
    let brief = feature::brief(&files)?;
    let name = Path::new(brief.name());
    let name = name.strip_prefix(checkout).unwrap_or(name).display();
    let name = name.to_string();
    Ok(brief.named(name))
}

fn add_report(report: &Report, brief: &str, review: &mut PlanReview) -> Result<()> {
    if matches!(report.mode, Mode::Shadow | Mode::Off) {
        return Ok(());
    }
    let outcome = &report.outcome;
    let findings = outcome.findings.iter();
    let findings = findings.filter(|finding| finding.severity > Severity::Info);
    let messages = Vec::from_iter(findings.map(|finding| finding.message.as_str()));

    match report.verdict() {
        Verdict::Pass => {
            let notice = format!("gate: this plan covers the criteria of {brief}.");
            review.for_user.push(notice);
        }
        Verdict::Flag => {
            let notice = format!("gate: against {brief}, this plan has warnings.");
            review.for_user.push(notice);
            let shown = messages.iter().take(MOST_WARNINGS);
            review
                .for_user
                .extend(shown.map(|text| format!("- {text}")));
            if messages.len() > MOST_WARNINGS {
                let more = format!("- and {} more", messages.len() - MOST_WARNINGS);
                review.for_user.push(more);
            }
        }
        Verdict::Fail if outcome.retryable => {
            let feedback = outcome.feedback.clone();
            review.is_sent_back = true;
            review.for_agent.push(format!(
                "gate checked your plan against {brief}. Mend the plan, and call ExitPlanMode \
                 again.\n{}",
                feedback.unwrap_or_else(|| messages.join("\n"))
            ));
        }
        _ => bail!("{}", report.error.clone().unwrap_or(messages.join("; "))),
    }
    Ok(())
}

async fn nearest_decisions(plan: &str, app: &App) -> Result<Vec<Related>> {
    let config: ContradictionConfig = app.settings.config(ContradictionGate::ABOUT.name)?;
    let engine = app.reading_engine().await?;
    let scope = app.scope(None, None);

    let reader = engine.reader().with_scope(scope.clone());
    if !config.enabled || plan.trim().is_empty() || decisions::list(&reader).await?.is_empty() {
        return Ok(Vec::new());
    }
    ensure!(
        !config.embedder.needs_download(),
        "the model is not on this machine; `gate decisions embed` fetches it"
    );

    let gate = ContradictionGate::new();
    let search = |cx: gate_core::Context| {
        gate.search(cx.with_scope(scope.clone()), plan, MOST_DECISIONS, &config)
    };
    Ok(engine.commit(search).await?)
}

fn add_decisions(nearest: &[Related], review: &mut PlanReview) {
    if nearest.is_empty() {
        return;
    }

    let mut for_agent = String::from(
        "These earlier decisions of the project are the nearest to your plan, and may not bear on \
         it. If the plan reverses one, tell your user.",
    );
    let mut origins = Vec::new();
    for Related { decision, .. } in nearest {
        let origin = decision.origin();
        let text = shortened(&decision.text, LONGEST_DECISION).replace('\n', " ");
        for_agent.push_str(&format!("\n- {origin}: {text}"));
        origins.push(origin);
    }
    review.for_agent.push(for_agent);

    let notice = format!("Nearest earlier decisions: {}", origins.join(", "));
    review.for_user.push(notice);
}
