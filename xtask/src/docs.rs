//! The reference is what the binary says of itself.

use std::{fs, path::Path};

use anyhow::{Result, ensure};

use crate::{
    json::{items, text},
    workspace::{self, json_output, output},
};

const NOTICE: &str = "<!-- Written by `cargo xtask docs` from the gate's descriptor. -->";
const INDEX_HEAD: &str = "# Gates

`gate explain GATE` prints the same pages.

| Gate | Question |
|---|---|
";

struct Page {
    file: String,
    text: String,
}

impl Page {
    fn new(name: &str, body: &str) -> Self {
        Self {
            file: format!("{name}.md"),
            text: format!("{NOTICE}\n{body}"),
        }
    }

    fn is_current(&self, folder: &Path) -> bool {
        fs::read_to_string(folder.join(&self.file)).is_ok_and(|found| found == self.text)
    }
}

pub fn run(check: bool) -> Result<()> {
    let pages = pages()?;
    let folder = workspace::root().join("docs/gates");
    if !check {
        fs::remove_dir_all(&folder).ok();
        for page in &pages {
            workspace::write(&folder.join(&page.file), &page.text)?;
        }
    }

    let are_current = pages.iter().all(|page| page.is_current(&folder));
    ensure!(
        are_current && fs::read_dir(&folder)?.count() == pages.len(),
        "docs/gates is stale; run `cargo xtask docs`"
    );
    println!("docs/gates is current ({} pages)", pages.len());
    Ok(())
}

/// One page for each gate, and their index.
fn pages() -> Result<Vec<Page>> {
    let binary = workspace::binary()?;
    let home = tempfile::tempdir()?;
    let gate = || workspace::gate(&binary, home.path());
    let descriptors = json_output(gate().args(["list", "--format", "json"]))?;

    let mut pages = Vec::new();
    let mut index = INDEX_HEAD.to_owned();
    for descriptor in items(&descriptors, "") {
        let name = text(descriptor, "/name");
        let summary = text(descriptor, "/summary");
        index += &format!("| [{name}]({name}.md) | {summary} |\n");
        pages.push(Page::new(&name, &output(gate().args(["explain", &name]))?));
    }
    pages.push(Page::new("README", &index));
    Ok(pages)
}
