//! The source code in an atom's folder, which its command may import without naming it.

use std::{collections::BTreeSet, path::Path};

use gate_core::GateError;
use gate_values::WordList;
use ignore::{DirEntry, WalkBuilder};

static ENDINGS: WordList = WordList::new(include_str!("../../data/source-endings.txt"));

/// Their paths from the folder, with `/` on every platform. What is hidden, installed, or in the
/// folder's own `.gitignore` is left out, since another checkout would lack it.
pub(super) fn source_files(folder: &Path) -> Result<BTreeSet<String>, GateError> {
    let folder = Path::new(".").join(folder);
    let walk = WalkBuilder::new(&folder)
        .standard_filters(false)
        .hidden(true)
        .git_ignore(true)
        .require_git(false)
        .filter_entry(|entry| !is_installed(entry))
        .build();

    let mut found = BTreeSet::new();
    for entry in walk {
        let entry = entry.map_err(|error| GateError::Unavailable(error.to_string()))?;
        let path = entry.path();
        let ending = path.extension().unwrap_or_default().to_string_lossy();
        if ENDINGS.contains_ignore_case(&ending)
            && path.is_file()
            && let Ok(inside) = path.strip_prefix(&folder)
        {
            let parts = Vec::from_iter(inside.iter().map(|part| part.to_string_lossy()));
            found.insert(parts.join("/"));
        }
    }
    Ok(found)
}

/// npm's packages, a virtual environment or a build cache.
fn is_installed(entry: &DirEntry) -> bool {
    let has = |marker| entry.path().join(marker).is_file();
    let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
    is_folder && (entry.file_name() == "node_modules" || has("pyvenv.cfg") || has("CACHEDIR.TAG"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn code_counts_unless_another_checkout_would_lack_it() {
        let folder = tempfile::tempdir().unwrap();
        for name in [
            ".gitignore",
            "local.py",
            "lib.py",
            "log.txt",
            "tools/parse.JS",
            "node_modules/a/index.js",
            "env/pyvenv.cfg",
            "env/site.py",
        ] {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "local.py\n").unwrap();
        }

        let found = super::source_files(folder.path()).unwrap();
        assert_eq!(Vec::from_iter(found), ["lib.py", "tools/parse.JS"]);
    }
}
