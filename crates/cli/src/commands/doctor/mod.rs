//! `gate doctor`: what works on this machine, and how to mend what does not. It changes nothing.

mod hooks;
mod probes;

use anyhow::Result;
use gate_core::Verdict;
use serde::Serialize;
use serde_json::json;

use crate::{app::App, output::Output};

#[derive(Debug, Serialize)]
struct Diagnosis {
    check: &'static str,
    status: Status,
    found: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    mend: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// Not set up, and only some uses need it.
    Absent,
    Broken,
}

impl Diagnosis {
    fn ok(check: &'static str, found: impl Into<String>) -> Self {
        Self {
            check,
            status: Status::Ok,
            found: found.into(),
            mend: None,
        }
    }

    fn absent(check: &'static str, found: impl Into<String>, mend: impl Into<String>) -> Self {
        Self {
            check,
            status: Status::Absent,
            found: found.into(),
            mend: Some(mend.into()),
        }
    }

    fn broken(check: &'static str, found: impl Into<String>, mend: impl Into<String>) -> Self {
        Self {
            status: Status::Broken,
            ..Self::absent(check, found, mend)
        }
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        let status = json!(self.status);
        let head = format!(
            "{:<7}{:<10}{}",
            status.as_str().unwrap_or_default(),
            self.check,
            self.found.replace('\n', " ")
        );
        [head]
            .into_iter()
            .chain(self.mend.as_ref().map(|mend| format!("{:17}-> {mend}", "")))
    }
}

pub async fn run(app: &App) -> Result<Verdict> {
    let (store, server, model, embedder, ocr) = tokio::join!(
        probes::store(app),
        probes::server(app),
        probes::model(app),
        probes::embedder(app),
        probes::ocr(app)
    );
    let found = [probes::settings(app), store]
        .into_iter()
        .chain(server)
        .chain([model, embedder, ocr]);
    show(&Vec::from_iter(found.chain(hooks::probe(app))), app.output)
}

/// All else depends on the settings, so it is not looked at.
pub fn unreadable_settings(error: &anyhow::Error, output: Output) -> Result<Verdict> {
    show(
        &[Diagnosis::broken(
            "settings",
            format!("{error:#}"),
            "mend that, and run `gate doctor` again",
        )],
        output,
    )
}

fn show(checks: &[Diagnosis], output: Output) -> Result<Verdict> {
    let verdict = if checks.iter().any(|check| check.status == Status::Broken) {
        Verdict::Fail
    } else {
        Verdict::Pass
    };
    output.show(&json!({"verdict": verdict, "checks": checks}), || {
        checks.iter().flat_map(Diagnosis::lines).collect()
    })?;
    Ok(verdict)
}
