//! The paths that a brief names, in code or in its sentences.

use foldhash::HashSet;

use super::syntax::{
    LONGEST_PATH, expand_braces, is_bare_file, is_plain, looks_like_path, normalise,
};

/// Where a word stands. In code any word is a path; in prose only one that looks like it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    Code,
    Prose,
}

/// All in lower case, with `/` between steps.
#[derive(Default)]
pub(crate) struct Mentions {
    /// The paths as the brief has them.
    pub(super) whole: HashSet<String>,
    /// Each path, and each run of its steps from its start or to its end.
    pub(super) parts: HashSet<String>,
    pub(super) globs: Vec<String>,
}

impl Mentions {
    pub(crate) fn of(prose: &str) -> Self {
        let mut mentions = Self::default();
        for line in prose.lines() {
            for code in jira_code(line) {
                mentions.add_code(code);
            }
            for (index, piece) in line.split('`').enumerate() {
                if index % 2 == 1 {
                    mentions.add_code(piece);
                } else {
                    mentions.add_words(piece, Setting::Prose);
                }
            }
        }
        mentions
    }

    /// `my file.txt` may be one path, and `cat a.txt` holds one.
    fn add_code(&mut self, code: &str) {
        self.add(code, Setting::Code);
        if !is_plain(code) {
            self.add_words(code, Setting::Code);
        }
    }

    fn add_words(&mut self, text: &str, setting: Setting) {
        for word in text.split_whitespace() {
            if word.len() <= LONGEST_PATH && (setting == Setting::Code || !is_short_word(word)) {
                self.add_word(word, setting);
            }
        }
    }

    fn add_word(&mut self, written: &str, setting: Setting) {
        let word = written.trim_end_matches(['.', ',', ';']);
        if word.chars().all(char::is_alphabetic) || is_plain(word) {
            self.add(word, setting);
        } else if let Some((before, url)) = written.split_once("://") {
            self.add_link(before, url, setting);
        } else {
            self.add_punctuated(written, setting);
        }
    }

    /// `[a.rs](https://host/repo/blob/main/src/b.rs)` names `a.rs` and `src/b.rs`. A URL that does
    /// not lead into a repository names no file.
    fn add_link(&mut self, before: &str, url: &str, setting: Setting) {
        if let Some((_, in_repository)) = url.split_once("/blob/")
            && let Some((_branch, path)) = in_repository.split_once('/')
        {
            self.add_word(path, Setting::Code);
        }
        if let Some((text, _scheme)) = before.rsplit_once(['(', '<', '[']) {
            self.add_word(text, setting);
        }
    }

    /// Brackets and stars may be the sentence's, as in `**a.rs**`, or the path's own, as in
    /// `app/[id]/*.ts`. Both readings are kept.
    fn add_punctuated(&mut self, word: &str, setting: Setting) {
        let bare = word
            .trim_start_matches(|c| is_punctuation(c) || c == '(')
            .trim_end_matches(|c| is_punctuation(c) || c == ')' || c == '.');
        self.add(bare, setting);
        self.add(&bare.replace("\\_", "_").replace("\\*", "*"), setting);

        // The commas of `a/{b,c}.rs` part nothing.
        if word.contains('{') {
            return;
        }
        for piece in word.split(|c| is_punctuation(c) && c != ':' || "()[]=".contains(c)) {
            let piece = piece.trim_end_matches(['.', ':']);
            let unstarred = piece.trim_matches('*').trim_end_matches(['.', ':']);
            self.add(unstarred, setting);

            if let Some(rest) = piece.strip_prefix('_')
                && let Some(in_italics) = rest.strip_suffix('_')
            {
                self.add(in_italics, setting);
            }
        }
    }

    fn add(&mut self, written: &str, setting: Setting) {
        let is_code = setting == Setting::Code;
        let may_be_path = is_code || written.contains(['.', '/', '\\']) || is_bare_file(written);
        if !may_be_path || written.len() > LONGEST_PATH {
            return;
        }

        for path in expand_braces(&normalise(written)) {
            if (is_code || looks_like_path(&path)) && path.contains(char::is_alphanumeric) {
                self.insert(&path.to_lowercase());
            }
        }
    }

    fn insert(&mut self, path: &str) {
        if path.ends_with('/') {
            self.globs.push(format!("{path}**"));
        } else if path.contains(['*', '?']) {
            self.globs.push(path.to_owned());
        }

        let path = path.trim_end_matches('/');
        for (slash, _) in path.match_indices('/') {
            let (folder, rest) = path.split_at(slash);
            self.parts.insert(folder.to_owned());
            self.parts.insert(rest.trim_start_matches('/').to_owned());
        }
        self.parts.insert(path.to_owned());
        self.whole.insert(path.to_owned());
    }
}

/// Jira sets code in double braces: `{{a.rs}}`. Those of `src/{{name}}.rs` are a template's.
fn jira_code(line: &str) -> impl Iterator<Item = &str> {
    line.match_indices("{{").filter_map(|(start, _)| {
        let (before, _) = line.split_at(start);
        if before.ends_with(['/', '$', '{']) {
            return None;
        }
        let rest = line.get(start + 2..line.floor_char_boundary(start + LONGEST_PATH))?;
        rest.split_once("}}").map(|(code, _)| code)
    })
}

fn is_punctuation(letter: char) -> bool {
    "\"'“”‘’«»<>|,;:!?…—–".contains(letter)
}

/// Most of a brief is such words, and they are passed over. No bare file's name is this short.
fn is_short_word(word: &str) -> bool {
    word.len() < "notice".len() && word.bytes().all(|byte| byte.is_ascii_lowercase())
}
