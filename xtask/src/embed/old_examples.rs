//! The Rust that the baseline's docs, READMEs and examples show still compiles, with no change but
//! the upgrade steps of CHANGELOG.md.

use anyhow::{Context, Result, ensure};

use super::outside::{self, Outside};
use crate::workspace::{self, BASELINE, git, output};

/// What the examples use besides our crates.
const OTHER_CRATES: &str = r#"
axum = { version = "0.8", default-features = false, features = ["http1", "json", "tokio"] }
schemars = "1"
serde = { version = "1", features = ["derive"] }
serde_json = "1"
tempfile = "3"
tokio = { version = "1", features = ["macros", "net", "rt-multi-thread"] }
"#;

/// The upgrade steps that change an example's code.
const UPGRADES: [(&str, &str); 1] = [(
    "ManifestGate.check(input, &NoConfig {}",
    "ManifestGate.check(input, &Default::default()",
)];

/// One example, as a module that is named after its file so that an error says where it is from.
struct Example {
    module: String,
    code: String,
}

pub fn check() -> Result<()> {
    let examples = examples(&workspace::baseline()?)?;
    ensure!(!examples.is_empty(), "{BASELINE} shows no example");

    let outside = Outside::depending_on(&dependencies(&examples)?)?;
    let mut root = "#![allow(warnings)]\n".to_owned();
    for example in &examples {
        outside.write_source(&format!("{}.rs", example.module), &example.code)?;
        root += &format!("mod {};\n", example.module);
    }
    outside.write_source("lib.rs", &root)?;

    output(&mut outside.cargo(&["check"]))
        .with_context(|| format!("an example of {BASELINE} does not compile"))?;
    println!("the {} examples of {BASELINE} compile", examples.len());
    Ok(())
}

fn examples(commit: &str) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    for path in git(&["ls-tree", "-r", "--name-only", commit])?.lines() {
        let read = || git(&["show", &format!("{commit}:{path}")]);
        let programs = if path.ends_with(".md") {
            rust_blocks(&read()?)
        } else if path.ends_with(".rs") && path.contains("examples/") {
            vec![read()?]
        } else {
            continue;
        };

        let name = path.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        for (number, mut code) in (1..).zip(programs) {
            for (before, after) in UPGRADES {
                code = code.replace(before, after);
            }
            let module = format!("{name}_{number}");
            examples.push(Example { module, code });
        }
    }
    Ok(examples)
}

/// Each of our libraries that an example names, with all its features.
fn dependencies(examples: &[Example]) -> Result<String> {
    let mut lines = vec![OTHER_CRATES.to_owned()];
    for library in workspace::libraries()? {
        let path = format!("{}::", library.name());
        if examples.iter().any(|example| example.code.contains(&path)) {
            let features = format!("features = {:?}", library.features);
            lines.push(outside::dependency(&library.package, &features)?);
        }
    }
    Ok(lines.join("\n"))
}

/// Each Rust block of a page as a function, with the lines that rustdoc hides.
///
/// A block's body is a closure's, so it may end with `Ok::<(), Error>(())` or with nothing.
fn rust_blocks(page: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    let mut lines = page.lines();
    while lines.any(|line| line.starts_with("```rust")) {
        let body: Vec<&str> = lines
            .by_ref()
            .take_while(|line| *line != "```")
            .map(|line| line.strip_prefix("# ").unwrap_or(line))
            .collect();
        let body = body.join("\n");
        blocks.push(format!("fn example() {{ || {{\n{body}\n}}; }}\n"));
    }
    blocks
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_rust_blocks_are_taken_with_their_hidden_lines() {
        let page = "# Title\n```sh\nls\n```\n```rust\n#[a]\n# b\n```\ntext\n```rust\nc\n```\n";
        assert_eq!(
            super::rust_blocks(page),
            [
                "fn example() { || {\n#[a]\nb\n}; }\n",
                "fn example() { || {\nc\n}; }\n"
            ]
        );
    }
}
