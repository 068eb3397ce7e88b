//! Each library's public items, from rustdoc's JSON.

use std::{
    collections::{BTreeMap, HashSet},
    env,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use anyhow::{Context, Result};

use super::{Surface, listing};
use crate::{
    json::text,
    workspace::{self, output},
};

/// Holds the real rustdoc's name, when this program is run in its place.
const AS_RUSTDOC: &str = "XTASK_AS_RUSTDOC";

/// Listed on one line for each type.
const USUAL_TRAITS: &[&str] = &[
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "Deserialize<'de>",
    "Display",
    "Eq",
    "Error",
    "Hash",
    "JsonSchema",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Send",
    "Serialize",
    "Sync",
];
const IGNORED_TRAITS: &[&str] = &[
    "Freeze",
    "RefUnwindSafe",
    "StructuralPartialEq",
    "Unpin",
    "UnsafeUnpin",
    "UnwindSafe",
];

/// JSON is unstable, so rustdoc needs `RUSTC_BOOTSTRAP`. Given to cargo, that would run every
/// dependency's build script again. So cargo is told that this program is rustdoc.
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
    let folder = write_json()?;
    let mut surface = Surface::new();
    for library in workspace::libraries()? {
        let name = library.name();
        let lines = items(&name, &folder.join(format!("{name}.json"))).with_context(|| {
            format!("cannot read {name}'s JSON; does `public-api` know this Rust?")
        })?;
        surface.insert(format!("{}.txt", library.package), lines);
    }
    Ok(surface)
}

/// Has rustdoc describe every library. Returns the folder that it wrote to.
fn write_json() -> Result<PathBuf> {
    let rustdoc = env::var_os("RUSTDOC").unwrap_or("rustdoc".into());
    let mut doc = workspace::cargo(&["doc", "--workspace", "--exclude", "xtask"]);
    doc.args(["--exclude", "own_binary"]);
    doc.args(["--lib", "--all-features", "--no-deps", "--locked"])
        .env("RUSTDOCFLAGS", "-Z unstable-options --output-format json")
        .env(AS_RUSTDOC, rustdoc)
        .env("RUSTDOC", env::current_exe()?);
    output(&mut doc)?;

    let target = text(&workspace::metadata()?, "/target_directory");
    Ok(Path::new(&target).join("doc"))
}

fn items(library: &str, json: &Path) -> Result<Vec<String>> {
    let api = public_api::Builder::from_rustdoc_json(json)
        .omit_blanket_impls(true)
        .build()?;
    let trait_impls: HashSet<_> = api
        .items()
        .filter(|item| implemented(&item.to_string()).is_some())
        .map(|item| item.id())
        .collect();

    let mut lines = Vec::new();
    let mut usual_traits = BTreeMap::<String, Vec<String>>::new();
    for item in api.items() {
        let line = shorten(&item.to_string(), library);
        let is_in_trait_impl = item.parent_id().is_some_and(|id| trait_impls.contains(&id));
        match implemented(&line) {
            Some((name, _)) if IGNORED_TRAITS.contains(&name) => {}
            Some((name, owner)) if USUAL_TRAITS.contains(&name) => {
                let traits = usual_traits.entry(owner.to_owned()).or_default();
                traits.push(name.replace("<'de>", ""));
            }
            _ if line.starts_with("impl") && line.contains(" !") => {}
            // A method's line says whose it is, and a trait says what its methods are.
            None if line.starts_with("impl") => {}
            None if is_in_trait_impl && line.contains("fn ") => {}
            _ => lines.push(line),
        }
    }
    lines.dedup();

    for (owner, traits) in usual_traits {
        lines.push(listing(&format!("{owner} is"), traits));
    }
    Ok(lines)
}

/// `impl<T> serde::Serialize for a::B<T> where T: Copy` gives `Serialize` and `a::B<T>`.
fn implemented(line: &str) -> Option<(&str, &str)> {
    let (path, rest) = line.strip_prefix("impl")?.split_once(" for ")?;
    let name = path.rsplit([':', ' ']).next()?;
    let owner = rest.split(" where ").next()?;
    Some((name, owner))
}

/// Leaves out the modules of other crates: rustdoc gives private ones, which may move.
fn shorten(line: &str, library: &str) -> String {
    let ends_path = |c: char| !c.is_alphanumeric() && !"_:".contains(c);
    let paths = line.split_inclusive(ends_path);
    paths.map(|path| shorten_path(path, library)).collect()
}

/// `core::option::Option` gives `Option`, and `other::private::F` gives `other::F`.
fn shorten_path(path: &str, library: &str) -> String {
    let segments: Vec<&str> = path.split("::").collect();
    match segments[..] {
        ["alloc" | "core" | "std", .., name] => name.to_owned(),
        [owner, .., name] if owner != library && owner.starts_with(char::is_lowercase) => {
            format!("{owner}::{name}")
        }
        _ => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_paths_of_other_crates_are_shortened() {
        let line = "pub fn a::b::C::d(Self::E, other::private::F) \
                    -> core::option::Option<alloc::string::String>";
        assert_eq!(
            shorten(line, "a"),
            "pub fn a::b::C::d(Self::E, other::F) -> Option<String>"
        );
    }
}
