use std::{
    fs,
    path::{Path, PathBuf},
};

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
    let mut wanted = Vec::new();
    let mut taken = Vec::new();
    for (name, text) in FILES {
        let path = folder.join(name);
        if path.symlink_metadata().is_err() {
            wanted.push((name, text));
            continue;
        }
        let is_same = fs::read(&path).is_ok_and(|found| found == text.as_bytes());
        // The example runs under any settings, so a project's own are kept.
        if !is_same && name != SETTINGS {
            taken.push(name);
        }
    }
    ensure!(
        taken.is_empty(),
        "{} already has {}, so nothing was written; name another folder, as in `gate init example`",
        folder.display(),
        taken.join(", ")
    );

    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut written = Vec::new();
    for (name, text) in wanted {
        let path = folder.join(name);
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        written.push(name);
    }
    let shown = json!({"folder": folder, "written": written});
    app.output.show(&shown, || next_steps(&folder, &written))
}

fn next_steps(folder: &Path, written: &[&str]) -> Vec<String> {
    let mut lines = vec![match written {
        [] => "The example is there already. Try:".to_owned(),
        written => format!("Wrote {}. Try:", written.join(", ")),
    }];
    let folder = folder.display().to_string();
    if folder != "."
        && let Ok(quoted) = shlex::try_quote(&folder)
    {
        lines.push(format!("  cd {quoted}"));
    }
    let commands = [
        "  gate run workflow.toml --input claims=misread.json   # stops at a misread total",
        "  gate run workflow.toml                               # waits for your approval",
    ];
    lines.extend(commands.map(str::to_owned));
    lines
}
