//! The files that a command names, also inside a line that it hands to a shell.

use std::{collections::BTreeSet, path::Path};

/// By their paths from the atom's folder. A file with an absolute path is the machine's own.
pub(super) fn named_files(words: &[String], folder: &Path) -> BTreeSet<String> {
    let (mut found, mut base, mut previous) = (BTreeSet::new(), String::new(), String::new());
    let is_file = |name: &String| Path::new(name).is_relative() && folder.join(name).is_file();
    for word in words {
        let whole = [
            Some(word.as_str()),
            word.split_once('=').map(|(_, value)| value),
        ];
        found.extend(
            whole
                .into_iter()
                .flatten()
                .map(str::to_owned)
                .filter(is_file),
        );
        for piece in pieces(word) {
            let name = ["$PWD/", "${PWD}/"]
                .iter()
                .find_map(|start| piece.strip_prefix(start))
                .unwrap_or(&piece);
            let module = || format!("{base}{}", name.replace('.', "/"));
            match previous.as_str() {
                // It is written, not read.
                ">" => {}
                "cd" => base = format!("{base}{}/", name.trim_end_matches('/')),
                "-m" if folder.join(module()).join("__main__.py").is_file() => {
                    drop(found.insert(module()))
                }
                "-m" => found.extend(
                    [module() + ".py", format!("{base}{name}")]
                        .into_iter()
                        .filter(is_file),
                ),
                _ => found.extend(Some(format!("{base}{name}")).filter(is_file)),
            }
            previous = piece;
        }
    }
    found
}

/// The words of a line of shell, roughly, with each `>` as one.
fn pieces(line: &str) -> Vec<String> {
    let (mut pieces, mut piece, mut quote) = (Vec::new(), String::new(), None);
    for c in line.chars() {
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, _) if c.is_whitespace() || ";&|<>()`=".contains(c) => {
                pieces.push(std::mem::take(&mut piece));
                pieces.extend((c == '>').then(|| c.to_string()));
            }
            _ => piece.push(c),
        }
    }
    pieces.push(piece);
    pieces.retain(|piece| !piece.is_empty());
    // What was in quotes may be a line of its own.
    let inner = |piece: &String| {
        if piece != line && piece.contains([' ', '(']) {
            self::pieces(piece)
        } else {
            Vec::new()
        }
    };
    pieces
        .iter()
        .flat_map(|piece| [piece.clone()].into_iter().chain(inner(piece)))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn a_line_of_shell_names_files_too() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("sub")).unwrap();
        for name in [
            "run.py",
            "my job.py",
            "log.txt",
            "sub/run.py",
            "sub/__main__.py",
        ] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        for (line, file) in [
            ("python3 run.py", "run.py"),
            ("cat|python3 'my job.py' 2>>log.txt", "my job.py"),
            ("exec python3 \"$PWD/run.py\"; true", "run.py"),
            ("echo \"$(python3 run.py)\"", "run.py"),
            ("cd sub && python3 run.py", "sub/run.py"),
            ("python3 -m run", "run.py"),
            ("python3 -m sub", "sub"),
        ] {
            let found = super::named_files(&["sh", "-c", line].map(str::to_owned), folder.path());
            assert_eq!(Vec::from_iter(found), [file], "{line}");
        }
    }
}
