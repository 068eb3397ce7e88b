//! `gate criteria`: what a check reads in a brief.

use std::path::PathBuf;

use anyhow::Result;
use gate_brief_echo::{Criterion, feature};
use gate_core::Verdict;
use serde_json::json;

use crate::{
    App,
    inputs::Opener,
    output::{self, columns},
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A file, a feature's folder, or `-` for standard input
    brief: PathBuf,
}

pub async fn run(args: Args, app: &App) -> Result<Verdict> {
    let mut opener = Opener::default();
    let brief = if args.brief.is_dir() {
        feature::brief(&feature::brief_files(&args.brief)?)?
    } else {
        opener.open(args.brief).await?
    };
    let (format, criteria) = gate_brief_echo::criteria(&brief)?;
    let name = brief.name();

    let listed = Vec::from_iter(criteria.iter().map(|criterion| {
        json!({
            "id": criterion.id,
            "text": criterion.text(),
            "line": criterion.line,
            "group": criterion.group,
        })
    }));
    app.output.show(&listed, || {
        let count = match criteria.len() {
            0 => return Vec::new(),
            1 => "1 criterion".to_owned(),
            count => format!("{count} criteria"),
        };
        let head = ["ID", "LINE", "CRITERION"].map(str::to_owned);
        let mut lines = columns(std::iter::once(head).chain(criteria.iter().map(row)));
        lines.push(format!("{count} in {name}, read as {format}."));
        lines
    })?;

    if criteria.is_empty() {
        output::warn(&format!(
            "no criterion was found in {name}, so no plan can be checked against it; list them \
             under a heading `Acceptance criteria`"
        ));
        return Ok(Verdict::Fail);
    }
    Ok(Verdict::Pass)
}

fn row(criterion: &Criterion) -> [String; 3] {
    [
        criterion.id.clone(),
        criterion.line.to_string(),
        criterion.text().to_owned(),
    ]
}
