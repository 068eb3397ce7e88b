//! What is generated from the command line's grammar.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use clap_complete::Shell;

use crate::{
    app::App,
    args::{Cli, Format},
    output,
};

pub fn completions(shell: Shell, app: &App) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut Cli::grammar(&app.registry, |_| true),
        "gate",
        &mut script,
    );
    let script = String::from_utf8(script)?;
    match app.output.format {
        Format::Json => app.output.show(&script, Vec::new),
        _ => output::print(|out| out.write_all(script.as_bytes())).map(drop),
    }
}

pub fn pages(folder: &Path, app: &App) -> Result<()> {
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::grammar(&app.registry, |_| true), folder))
        .with_context(|| format!("cannot write in {}", folder.display()))?;
    app.output.show(&serde_json::json!({"folder": folder}), || {
        vec![format!("Wrote the man pages in {}", folder.display())]
    })
}
