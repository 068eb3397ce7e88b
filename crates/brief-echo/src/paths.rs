//! The files that a brief names, and whether an echoed path is one of them.

use std::path::Path;

use foldhash::HashSet;

/// Libraries whose names look like files.
const PRODUCTS: &str = "node next nuxt vue react angular ember backbone express nest solid svelte alpine chart day moment three d3 p5 \
    pdf video highlight anime pixi babylon knockout meteor electron socket asp ado vb";
const PRODUCT_ENDINGS: &str = "js io net";
const MOST_EXPANSIONS: usize = 256;
const LONGEST_PATH: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grounding {
    Absent,
    /// A glob or a folder of the brief covers it.
    Covered,
    Named,
}

/// All in lower case, with `/` between steps.
#[derive(Default)]
pub(crate) struct Mentions {
    /// Each path, and each run of its steps from its start or to its end.
    named: HashSet<String>,
    /// The paths as the brief has them.
    whole: HashSet<String>,
    globs: Vec<String>,
}

impl Mentions {
    pub(crate) fn of(prose: &str) -> Self {
        let mut mentions = Self::default();
        for line in prose.lines() {
            // Jira sets code in double braces. Within a word, they are a template's.
            let jira = line.match_indices("{{").filter(|(at, _)| {
                !line
                    .get(..*at)
                    .is_some_and(|before| before.ends_with(['/', '$', '{']))
            });
            for (at, _) in jira {
                let inside = line
                    .get(at + 2..line.floor_char_boundary(at + LONGEST_PATH))
                    .and_then(|rest| rest.split_once("}}"));
                inside
                    .into_iter()
                    .for_each(|(code, _)| mentions.add_code(code));
            }
            for (rank, piece) in line.split('`').enumerate() {
                if rank % 2 == 1 {
                    mentions.add_code(piece)
                } else {
                    mentions.add_words(piece, false)
                }
            }
        }
        mentions
    }

    fn add_code(&mut self, code: &str) {
        self.add(code, true);
        if !is_plain(code) {
            self.add_words(code, true);
        }
    }

    fn add_words(&mut self, text: &str, is_code: bool) {
        text.split_whitespace()
            .filter(|token| token.len() <= LONGEST_PATH && (is_code || !is_short_word(token)))
            .for_each(|token| self.add_token(token, is_code));
    }

    /// Brackets and stars may be the sentence's or the path's own, so both readings are kept.
    fn add_token(&mut self, token: &str, is_code: bool) {
        let word = token.trim_end_matches(['.', ',', ';']);
        if word.chars().all(char::is_alphabetic) || is_plain(word) {
            return self.add(word, is_code);
        }
        if let Some((before, url)) = token.split_once("://") {
            // A link into a repository names a file of it; any other URL names none.
            let in_repository = url
                .split_once("/blob/")
                .and_then(|(_, rest)| rest.split_once('/'));
            in_repository
                .into_iter()
                .for_each(|(_, path)| self.add_token(path, true));
            return before
                .rsplit_once(['(', '<', '['])
                .into_iter()
                .for_each(|(text, _)| self.add_token(text, is_code));
        }
        let is_outside = |c: char| "\"'“”‘’«»<>|,;:!?…—–".contains(c);
        let bare = token
            .trim_start_matches(|c| is_outside(c) || c == '(')
            .trim_end_matches(|c| is_outside(c) || c == ')' || c == '.');
        self.add(bare, is_code);
        self.add(&bare.replace("\\_", "_").replace("\\*", "*"), is_code);
        for piece in token
            .split(|c| is_outside(c) && c != ':' || "()[]=".contains(c))
            .filter(|_| !token.contains('{'))
        {
            let piece = piece.trim_end_matches(['.', ':']);
            self.add(
                piece.trim_matches('*').trim_end_matches(['.', ':']),
                is_code,
            );
            piece
                .strip_prefix('_')
                .and_then(|inner| inner.strip_suffix('_'))
                .into_iter()
                .for_each(|inner| self.add(inner, is_code));
        }
    }

    fn add(&mut self, written: &str, is_code: bool) {
        if written.len() > LONGEST_PATH
            || !is_code && !written.contains(['.', '/', '\\']) && !is_bare_file(written)
        {
            return;
        }
        for path in expand(&normalise(written))
            .into_iter()
            .filter(|path| is_code || looks_like_path(path))
        {
            let path = path.to_lowercase();
            if !path.contains(char::is_alphanumeric) {
                continue;
            }
            if path.contains(['*', '?']) || path.ends_with('/') {
                self.globs.push(if path.ends_with('/') {
                    format!("{path}**")
                } else {
                    path.clone()
                });
            }
            let path = path.trim_end_matches('/');
            for (at, _) in path.match_indices('/') {
                let (folder, rest) = path.split_at(at);
                self.named
                    .extend([folder, rest.trim_start_matches('/')].map(str::to_owned));
            }
            self.named.insert(path.to_owned());
            self.whole.insert(path.to_owned());
        }
    }

    /// The echoed path, relative to the workspace if it is inside, and how well the brief supports it.
    pub(crate) fn ground(&self, echoed: &str, workspace: Option<&Path>) -> (String, Grounding) {
        // In `scripts\new.ps1`, JSON reads `\n` as a line end.
        let escapes = [
            ('\n', "/n"),
            ('\t', "/t"),
            ('\r', "/r"),
            ('\x08', "/b"),
            ('\x0c', "/f"),
        ];
        let escapes = escapes
            .into_iter()
            .filter(|(control, _)| echoed.contains(*control));
        let echoed = escapes.fold(echoed.trim().to_owned(), |path, (control, meant)| {
            path.replace(control, meant)
        });
        let marks = [" (", " - ", " — ", ": "]
            .into_iter()
            .filter(|_| echoed.contains(' '));
        let annotated = marks
            .filter_map(|mark| echoed.split_once(mark))
            .map(|(path, _)| path);
        let readings = annotated.chain([echoed.as_str()]).map(|written| {
            let path = normalise(written);
            let inside =
                workspace.and_then(|folder| Path::new(&path).strip_prefix(folder).ok()?.to_str());
            let path = inside.unwrap_or(&path).trim_end_matches('/').to_owned();
            let grounding = expand(&path.to_lowercase())
                .iter()
                .map(|one| self.grounding(one))
                .min();
            (path, grounding.unwrap_or(Grounding::Absent))
        });
        readings
            .max_by_key(|(_, grounding)| *grounding)
            .unwrap_or((String::new(), Grounding::Absent))
    }

    fn grounding(&self, path: &str) -> Grounding {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let documents = path
            .rsplit_once('.')
            .filter(|(stem, ending)| is_document(stem) && ["md", "txt", "rst"].contains(ending));
        if self.named.contains(path)
            || self.named.contains(path.trim_start_matches('/'))
            || documents.is_some_and(|(stem, _)| self.whole.contains(stem))
        {
            return Grounding::Named;
        }
        let matches = |glob: &String| {
            path.len() <= LONGEST_PATH
                && fast_glob::glob_match(glob, if glob.contains('/') { path } else { name })
        };
        // The brief may give the folder in one place and the file's name in another, or the folder alone.
        let is_composed =
            self.whole.contains(name) && self.named.contains(folder) || self.whole.contains(folder);
        if is_composed || self.globs.iter().any(matches) {
            Grounding::Covered
        } else {
            Grounding::Absent
        }
    }
}

/// Most of a brief. No bare file's name is this short.
fn is_short_word(token: &str) -> bool {
    token.len() < "notice".len() && token.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// Whether it can be read in one way only, like `src/a_b.rs`.
fn is_plain(text: &str) -> bool {
    let is_step = |step: &str| {
        step.starts_with(char::is_alphanumeric)
            && step.ends_with(char::is_alphanumeric)
            && step
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    };
    text.split('/').all(is_step)
}

/// Without `./`, `:line`, `#anchor` or `::symbol`.
fn normalise(written: &str) -> String {
    if is_plain(written) {
        return written.to_owned();
    }
    let path = written
        .trim()
        .trim_matches(['`', '"', '\''])
        .replace('\\', "/")
        .replace("%20", " ");
    let is_line = |at: &usize| {
        path.get(at + 1..).is_some_and(|rest| {
            rest.trim_start_matches(['L', ':'])
                .starts_with(|c: char| c != '/')
        })
    };
    let end = path
        .match_indices([':', '#'])
        .map(|(at, _)| at)
        .filter(|at| *at > 0)
        .find(is_line);
    let path = path.get(..end.unwrap_or(path.len())).unwrap_or_default();
    path.trim_start_matches('@')
        .trim_start_matches("./")
        .replace("/./", "/")
        .replace("//", "/")
}

/// `a/{b,c}.rs` is two paths.
fn expand(path: &str) -> Vec<String> {
    let (mut pending, mut done) = (vec![path.to_owned()], Vec::new());
    while let Some(path) = pending.pop() {
        let group = path
            .split_once('}')
            .and_then(|(left, after)| Some((left.rsplit_once('{')?, after)));
        match group.filter(|((_, choices), _)| {
            choices.contains(',')
                && path.len() <= LONGEST_PATH
                && pending.len() + done.len() < MOST_EXPANSIONS
        }) {
            Some(((before, choices), after)) => pending.extend(
                choices
                    .split(',')
                    .map(|choice| format!("{before}{}{after}", choice.trim())),
            ),
            None => done.push(path),
        }
    }
    done
}

/// Outside backticks, "e.g.", "Node.js", "v2.3" and "and/or" are no paths.
fn looks_like_path(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    let has_extension = name.rsplit_once('.').is_some_and(|(stem, ending)| {
        let is_one_of = |list: &str, word: &str| {
            list.split(' ')
                .any(|known| known.eq_ignore_ascii_case(word))
        };
        let is_product = word == name
            && stem.starts_with(char::is_uppercase)
            && is_one_of(PRODUCTS, stem)
            && is_one_of(PRODUCT_ENDINGS, ending);
        let is_abbreviation = word == name
            && (["e.g", "i.e", "p.ex", "a.m", "p.m", "n.b", "a.k.a", ".net"]
                .contains(&name.to_lowercase().as_str()));
        (ending.contains(char::is_alphabetic) && ending != "x" || ending == "*")
            && !is_product
            && !is_abbreviation
    });
    let is_folder = word.contains('/')
        && word.contains(char::is_lowercase)
        && !["and/or", "et/ou", "w/", "w/o"].contains(&word);
    !word.starts_with("www.") && (has_extension || is_folder || is_bare_file(word))
}

/// `Makefile`, `README` and their kind.
fn is_bare_file(word: &str) -> bool {
    let is_recipe = word.starts_with(char::is_uppercase)
        && word.ends_with("file")
        && !["Profile"].contains(&word);
    is_recipe || word == "justfile" || word.len() > 4 && is_document(word)
}

fn is_document(stem: &str) -> bool {
    let known = [
        "readme",
        "license",
        "licence",
        "changelog",
        "contributing",
        "codeowners",
        "notice",
        "authors",
        "security",
    ];
    known.iter().any(|known| known.eq_ignore_ascii_case(stem))
}
