use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::App;

const SETTINGS: &str = "gate.toml";
const FILES: [(&str, &str); 5] = [
    (
        "workflow.toml",
        include_str!("../../../starter/workflow.toml"),
    ),
    ("invoice.txt", include_str!("../../../starter/invoice.txt")),
    ("claims.json", include_str!("../../../starter/claims.json")),
    (
        "misread.json",
        include_str!("../../../starter/misread.json"),
    ),
    (SETTINGS, include_str!("../../../starter/gate.toml")),
];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where to write it; the folder is made if need be
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

pub async fn run(Args { folder }: Args, app: &App) -> Result<()> {
    let is_taken = |name: &str| folder.join(name).symlink_metadata().is_ok();
    let differs = |(name, text): &&(&str, &str)| {
        fs::read(folder.join(name)).map_or(true, |found| found != text.as_bytes())
    };
    // The example runs under any settings, so a project's own are kept.
    let wanted = Vec::from_iter(
        FILES
            .iter()
            .filter(differs)
            .filter(|(name, _)| *name != SETTINGS || !is_taken(name)),
    );
    let taken = Vec::from_iter(
        wanted
            .iter()
            .map(|(name, _)| *name)
            .filter(|name| is_taken(name)),
    );
    ensure!(
        taken.is_empty(),
        "{} already has {}, so nothing was written; name another folder, as in `gate init example`",
        folder.display(),
        taken.join(", ")
    );
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    for (name, text) in &wanted {
        fs::write(folder.join(name), text)
            .with_context(|| format!("cannot write {}", folder.join(name).display()))?;
    }
    let written = Vec::from_iter(wanted.iter().map(|(name, _)| *name));
    app.output
        .show(&json!({"folder": folder, "written": written}), || {
            let place = folder.display().to_string();
            let enter = shlex::try_quote(&place)
                .ok()
                .filter(|_| place != ".")
                .map(|place| format!("  cd {place}"));
            let done = match written.as_slice() {
                [] => "The example is there already. Try:".to_owned(),
                written => format!("Wrote {}. Try:", written.join(", ")),
            };
            let tries = [
                "  gate run workflow.toml --input claims=misread.json   # stops at a misread total",
                "  gate run workflow.toml                               # waits for your approval",
            ];
            [done]
                .into_iter()
                .chain(enter)
                .chain(tries.map(str::to_owned))
                .collect()
        })
}
