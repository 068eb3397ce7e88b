//! The files that a command names, also inside a line that it hands to a shell.

use std::{collections::BTreeSet, path::Path};

/// The files that a command reads, by their paths from the atom's folder.
///
/// `["sh", "-c", "cd sub && python3 run.py > log.txt"]` gives `sub/run.py`. A file with an absolute
/// path is the machine's own, and is left out.
pub(super) fn named_files(words: &[String], folder: &Path) -> BTreeSet<String> {
    let mut search = Search {
        folder,
        current: String::new(),
        found: BTreeSet::new(),
    };
    let mut previous = String::new();
    for word in words {
        search.add_if_file(word.clone());
        // As in `--config=app.toml`.
        if let Some((_, value)) = word.split_once('=') {
            search.add_if_file(value.to_owned());
        }
        for token in shell_tokens(word) {
            search.read_token(&previous, &token);
            previous = token;
        }
    }
    search.found
}

struct Search<'a> {
    folder: &'a Path,
    /// Where the `cd` commands so far have led, such as `sub/`.
    current: String,
    found: BTreeSet<String>,
}

impl Search<'_> {
    fn read_token(&mut self, previous: &str, token: &str) {
        let name = token
            .strip_prefix("$PWD/")
            .or_else(|| token.strip_prefix("${PWD}/"))
            .unwrap_or(token);
        match previous {
            // The file is written, not read.
            ">" => {}
            "cd" => self.current += &format!("{}/", name.trim_end_matches('/')),
            "-m" => self.add_python_module(name),
            _ => self.add_if_file(format!("{}{name}", self.current)),
        }
    }

    /// `-m tools.run` is the package `tools/run`, or the file `tools/run.py`.
    fn add_python_module(&mut self, name: &str) {
        let module = format!("{}{}", self.current, name.replace('.', "/"));
        if self.folder.join(&module).join("__main__.py").is_file() {
            self.found.insert(module);
        } else {
            self.add_if_file(module + ".py");
            self.add_if_file(format!("{}{name}", self.current));
        }
    }

    fn add_if_file(&mut self, path: String) {
        if Path::new(&path).is_relative() && self.folder.join(&path).is_file() {
            self.found.insert(path);
        }
    }
}

/// The words of a line of shell, roughly. What was in quotes may be a line of its own, so its words
/// follow it: `sh -c 'cat a'` gives `sh`, `-c`, `cat a`, `cat` and `a`.
fn shell_tokens(line: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    for word in split_words(line) {
        tokens.push(word.clone());
        if word != line && word.contains([' ', '(']) {
            tokens.extend(shell_tokens(&word));
        }
    }
    tokens
}

/// Splits at spaces and operators outside quotes. Of the operators, only `>` is kept.
fn split_words(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut quote = None;
    for c in line.chars() {
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, _) if c.is_whitespace() || ";&|<>()`=".contains(c) => {
                words.push(std::mem::take(&mut word));
                if c == '>' {
                    words.push(">".to_owned());
                }
            }
            _ => word.push(c),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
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
