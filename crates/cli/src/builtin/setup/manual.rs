//! What is generated from the command line's grammar.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use clap_complete::Shell;
use serde_json::json;

use crate::{App, args::Format, grammar, output};

#[derive(Debug, clap::Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

#[derive(Debug, clap::Args)]
pub struct Pages {
    /// The folder, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub async fn completions(Completions { shell }: Completions, app: &App) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut grammar::whole(&app.host), "gate", &mut script);
    if app.output.format == Format::Json {
        return app.output.show(&String::from_utf8(script)?, Vec::new);
    }
    output::print(|out| out.write_all(&script))?;
    Ok(())
}

pub async fn pages(Pages { folder }: Pages, app: &App) -> Result<()> {
    let cannot_write = || format!("cannot write in {}", folder.display());
    fs::create_dir_all(&folder).with_context(cannot_write)?;
    clap_mangen::generate_to(grammar::whole(&app.host), &folder).with_context(cannot_write)?;
    app.output.show(&json!({"folder": folder}), || {
        vec![format!("Wrote the man pages in {}", folder.display())]
    })
}
