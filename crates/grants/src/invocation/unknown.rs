//! Arguments of which nothing is known. All that may choose what the program does becomes part of
//! its name.

use super::Invocation;
use crate::{access::Access, patterns, shell::Word, word_lists::plain_ending};

impl Invocation {
    /// `tool db migrate --fast prod.yml` is named in full, `tool check a.py b.py` is `tool check`,
    /// and `tool test shop -v` is `tool test`.
    pub(super) fn add_unknown(&mut self, arguments: &[Word]) {
        let mut named = 0;
        let mut follows_option = false;
        let mut runs_tests = self.name.last().is_some_and(|last| is_about_tests(last));
        for (at, word) in arguments.iter().enumerate() {
            if !runs_tests && (follows_option || !is_plain_file(word)) {
                named = at + 1;
                runs_tests = !follows_option && word.is_literal && is_test_command(&word.text);
            }
            follows_option =
                word.text.starts_with('-') && !word.text.contains('=') && !word.is("--");
            self.note_glob(word);
            self.accesses.extend(Access::guesses(word));
        }
        for word in arguments.iter().take(named) {
            self.add_to_name(word);
        }
        self.is_listed = runs_tests;
    }
}

pub(super) fn is_test_command(word: &str) -> bool {
    word == "test" || word.starts_with("test:")
}

/// A sub-command such as `test:unit`, or a script such as `./run_tests.sh`. Its arguments choose
/// which tests run.
fn is_about_tests(word: &str) -> bool {
    let file = word.rsplit('/').next().unwrap_or(word);
    let stem = file.split('.').next().unwrap_or_default();
    is_test_command(word) || stem == "test" || stem.ends_with("tests")
}

/// `a.py` is, while `prod.yml` and `--out=a.py` are not.
fn is_plain_file(word: &Word) -> bool {
    let is_plain = |pattern: &String| {
        let path = patterns::unescape(pattern);
        plain_ending(&path).is_some()
            && !path.starts_with(['-', '+'])
            && !path.contains(|c: char| c.is_whitespace() || ":=@;()'\"".contains(c))
    };
    !word.patterns.has_unknown && word.patterns.known.iter().all(is_plain)
}
