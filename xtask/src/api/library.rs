//! Each library's public items, from rustdoc's JSON.

use std::{
    collections::{BTreeMap, HashSet},
    env,
    path::Path,
    process::{Command, ExitCode},
};

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Surface, listing};
use crate::workspace::{self, output};

const AS_RUSTDOC: &str = "XTASK_AS_RUSTDOC";
/// Listed on one line for each type.
const USUAL_TRAITS: &str = "Clone Copy Debug Default Deserialize<'de> Display Eq Error Hash JsonSchema Ord PartialEq \
                            PartialOrd Send Serialize Sync";
const IGNORED_TRAITS: &str =
    "Freeze RefUnwindSafe StructuralPartialEq Unpin UnsafeUnpin UnwindSafe";

/// JSON is unstable, so rustdoc needs `RUSTC_BOOTSTRAP`. Given to cargo, that would run every dependency's build script
/// again. So cargo is told that this program is rustdoc.
pub fn stand_in_for_rustdoc() -> Option<Result<ExitCode>> {
    let mut rustdoc = Command::new(env::var_os(AS_RUSTDOC)?);
    let status = rustdoc
        .args(env::args_os().skip(1))
        .env("RUSTC_BOOTSTRAP", "1")
        .status()
        .context("cannot run rustdoc");
    Some(status.map(|status| ExitCode::from(u8::from(!status.success()))))
}

pub fn surface() -> Result<Surface> {
    let mut doc = workspace::cargo(&[
        "doc",
        "--workspace",
        "--exclude",
        "xtask",
        "--lib",
        "--all-features",
    ]);
    doc.args(["--no-deps", "--locked"])
        .env("RUSTDOCFLAGS", "-Z unstable-options --output-format json");
    output(
        doc.env(
            AS_RUSTDOC,
            env::var_os("RUSTDOC").unwrap_or("rustdoc".into()),
        )
        .env("RUSTDOC", env::current_exe()?),
    )?;

    let metadata = output(&mut workspace::cargo(&[
        "metadata",
        "--no-deps",
        "--format-version",
        "1",
    ]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let built = metadata
        .get("target_directory")
        .and_then(Value::as_str)
        .context("cargo names no build folder")?;
    let is_published = |package: &&Value| package.get("publish").is_none_or(Value::is_null);
    let packages = workspace::items(&metadata, "/packages").filter(is_published);
    let targets = packages.flat_map(|package| workspace::items(package, "/targets"));
    let libraries =
        targets.filter(|target| workspace::items(target, "/kind").any(|kind| kind == "lib"));
    libraries
        .filter_map(|library| library.get("name")?.as_str())
        .map(|name| {
            let lines = items(name, &Path::new(built).join(format!("doc/{name}.json")));
            let lines = lines.with_context(|| {
                format!("cannot read {name}'s JSON; does `public-api` know this Rust?")
            })?;
            Ok((format!("{}.txt", name.replace('_', "-")), lines))
        })
        .collect()
}

fn items(library: &str, json: &Path) -> Result<Vec<String>> {
    let api = public_api::Builder::from_rustdoc_json(json)
        .omit_blanket_impls(true)
        .build()?;
    let is_among = |names: &str, name: &str| names.split(' ').any(|known| known == name);
    let trait_impls = HashSet::<_>::from_iter(
        api.items()
            .filter(|item| implemented(&item.to_string()).is_some())
            .map(|item| item.id()),
    );
    let (mut lines, mut usual) = (Vec::new(), BTreeMap::<String, Vec<String>>::new());
    for item in api.items() {
        let line = shorten(&item.to_string(), library);
        match implemented(&line) {
            Some((name, _)) if is_among(IGNORED_TRAITS, name) => {}
            Some((name, owner)) if is_among(USUAL_TRAITS, name) => {
                usual
                    .entry(owner.to_owned())
                    .or_default()
                    .push(name.replace("<'de>", ""));
            }
            _ if line.starts_with("impl") && line.contains(" !") => {}
            // The trait says what its methods are, and a method's line says whose it is.
            None if line.starts_with("impl") => {}
            None if line.contains("fn ")
                && item.parent_id().is_some_and(|id| trait_impls.contains(&id)) => {}
            _ => lines.push(line),
        }
    }
    lines.dedup();
    lines.extend(
        usual
            .into_iter()
            .map(|(owner, traits)| listing(&format!("{owner} is"), traits)),
    );
    Ok(lines)
}

/// The trait's name and the type, if this is `impl Trait for Type`.
fn implemented(line: &str) -> Option<(&str, &str)> {
    let (name, owner) = line.strip_prefix("impl")?.split_once(" for ")?;
    Some((
        name.rsplit([':', ' ']).next()?,
        owner.split(" where ").next()?,
    ))
}

/// Leaves out the modules of other crates: rustdoc gives private ones, which may move.
fn shorten(line: &str, library: &str) -> String {
    let ends_path = |c: char| !c.is_alphanumeric() && !"_:".contains(c);
    let short = |path: &str| match (path.split_once("::"), path.rsplit_once("::")) {
        (Some(("alloc" | "core" | "std", _)), Some((_, name))) => name.to_owned(),
        (Some((owner, _)), Some((_, name)))
            if owner != library && owner.starts_with(char::is_lowercase) =>
        {
            format!("{owner}::{name}")
        }
        _ => path.to_owned(),
    };
    line.split_inclusive(ends_path).map(short).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_paths_of_other_crates_are_shortened() {
        assert_eq!(
            shorten(
                "pub fn a::b::C::d(Self::E, other::private::F) -> core::option::Option<alloc::string::String>",
                "a"
            ),
            "pub fn a::b::C::d(Self::E, other::F) -> Option<String>"
        );
    }
}
