//! The reference is what the binary says of itself.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::workspace;

const NOTICE: &str = "<!-- Written by `cargo xtask docs` from the gate's descriptor. -->";

pub fn run(check: bool) -> Result<()> {
    let (binary, home) = (workspace::binary()?, tempfile::tempdir()?);
    let gate = |arguments: &[&str]| {
        workspace::output(workspace::gate(&binary, home.path()).args(arguments))
    };
    let mut index = format!(
        "{NOTICE}\n# Gates\n\n`gate explain GATE` prints the same pages.\n\n| Gate | Question |\n|---|---|\n"
    );
    let mut pages = Vec::new();
    for descriptor in serde_json::from_str::<Vec<Value>>(&gate(&["list", "--format", "json"])?)? {
        let text = |key| {
            descriptor
                .get(key)
                .and_then(Value::as_str)
                .with_context(|| format!("a gate has no {key}"))
        };
        let name = text("name")?;
        index += &format!("| [{name}]({name}.md) | {} |\n", text("summary")?);
        pages.push((
            format!("{name}.md"),
            format!("{NOTICE}\n{}", gate(&["explain", name])?),
        ));
    }
    pages.push(("README.md".to_owned(), index));

    let folder = workspace::root().join("docs/gates");
    if !check {
        fs::remove_dir_all(&folder).ok();
        fs::create_dir_all(&folder)?;
        pages
            .iter()
            .try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    }
    let is_current = |(name, text): &(String, String)| {
        fs::read_to_string(folder.join(name)).is_ok_and(|found| found == *text)
    };
    ensure!(
        pages.iter().all(is_current) && fs::read_dir(&folder)?.count() == pages.len(),
        "docs/gates is stale; run `cargo xtask docs`"
    );
    println!("docs/gates is current ({} pages)", pages.len());
    Ok(())
}
