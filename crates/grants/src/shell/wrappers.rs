//! Finds the commands that other programs may run. It errs towards finding too many, so no grant
//! relies on it.

use super::{Command, Script, Word, base_name, join, parse};
use crate::{
    patterns::Patterns,
    programs::{Language, OptionRole, Programs, Runs},
};

const MOST_LAYERS: u8 = 3;
/// How many of a wrapper's operands are tried as the command.
const MOST_OPERANDS: usize = 24;
/// How many strings are parsed for one line.
const MOST_STRINGS: usize = 200;
/// Stands for what `xargs` reads.
const INPUT: &str = "${input}";

pub(crate) struct Unwrapper<'a> {
    programs: &'a Programs<'a>,
    strings_left: usize,
}

/// A wrapper's arguments, from one place on where its command may start.
struct Tail<'w> {
    words: &'w [Word],
    /// See [`Command::is_speculative`].
    is_speculative: bool,
}

impl<'a> Unwrapper<'a> {
    /// One serves a whole line.
    pub(crate) fn new(programs: &'a Programs) -> Self {
        Self {
            programs,
            strings_left: MOST_STRINGS,
        }
    }

    /// All that one command of a script may run in turn.
    pub(crate) fn run_by(&mut self, command: &Command, script: &Script) -> Script {
        let mut found = Script::default();
        self.add_run_by(command, script, MOST_LAYERS, &mut found);
        found
    }

    fn add_run_by(&mut self, command: &Command, script: &Script, layers: u8, found: &mut Script) {
        let words = &command.words;
        let arguments = match self.wrapped(words) {
            Some(arguments) => with_input(words, arguments),
            None => Vec::new(),
        };
        let tails = self.tails(words, &arguments);

        if let Some(first) = tails.first()
            && let Some(program) = first
                .words
                .iter()
                .find(|word| !self.belongs_to_wrapper(word))
            && !program.is_literal
        {
            let why = format!("`{}` is not known before it runs", program.text);
            found.unread.push(why);
        }

        let mut lines = Vec::new();
        let mut runs_input = false;
        for words in tails
            .iter()
            .map(|tail| tail.words)
            .chain([words.as_slice()])
        {
            lines.extend(self.lines_run_by(words));
            runs_input |= self.is_shell_on_input(words);
        }
        if runs_input {
            let why = "a shell runs whatever it reads";
            found.unread.push(why.to_owned());
            lines.extend(printed_by(script));
        }

        for tail in tails {
            found.commands.push(Command {
                words: tail.words.to_vec(),
                folders: command.folders.clone(),
                is_speculative: tail.is_speculative,
                ..Command::default()
            });
        }
        for line in lines {
            if layers == 0 || self.strings_left == 0 {
                let why = "shells are too many or nested too deeply to be read";
                found.unread.push(why.to_owned());
                return;
            }
            self.strings_left -= 1;
            self.add_line(&line, &command.folders, layers - 1, found);
        }
    }

    /// Adds all that a line runs, when it is handed to a shell in one of `folders`.
    fn add_line(&mut self, line: &str, folders: &Patterns, layers: u8, found: &mut Script) {
        let inner = parse(line);
        for run in &inner.commands {
            let run = Command {
                folders: run.folders.seen_from(folders),
                ..run.clone()
            };
            self.add_run_by(&run, &inner, layers, found);
            found.commands.push(run);
        }
        for mut redirection in inner.redirections {
            redirection.folders = redirection.folders.seen_from(folders);
            found.redirections.push(redirection);
        }
        found.unread.extend(inner.unread);
    }

    fn runs(&self, program: &str) -> Option<Runs> {
        self.programs.find(program)?.runs
    }

    fn is_wrapper(&self, program: &str) -> bool {
        self.runs(program).is_some_and(|runs| runs != Runs::Script)
    }

    /// In `nice -n 5 env A=b make`, every word before `make`.
    fn belongs_to_wrapper(&self, word: &Word) -> bool {
        !is_operand(word)
            || word.text.starts_with(|c: char| c.is_ascii_digit())
            || self.is_wrapper(&word.text)
    }

    /// The words after a wrapper, or after a sub-command such as `uv run`.
    fn wrapped<'w>(&self, words: &'w [Word]) -> Option<&'w [Word]> {
        let (program, arguments) = words.split_first()?;
        let subcommand = |word: &Word| {
            let name = format!("{} {}", base_name(&program.text), word.text);
            self.programs.get(&name)
        };

        if self.is_wrapper(&program.text) {
            // `command -v git` runs nothing.
            let is_other_use = arguments
                .first()
                .and_then(subcommand)
                .is_some_and(|known| known.runs.is_none());
            return (!is_other_use).then_some(arguments);
        }

        let at = arguments
            .iter()
            .position(|word| subcommand(word).is_some_and(|known| known.runs.is_some()))?;
        arguments.get(at + 1..)
    }

    /// Each place where the wrapped command may start: `sudo -u ada make all` gives `ada make all`,
    /// `make all` and, speculatively, `all`.
    fn tails<'w>(&self, words: &[Word], arguments: &'w [Word]) -> Vec<Tail<'w>> {
        let is_find = words
            .first()
            .and_then(|program| self.programs.find(&program.text))
            .is_some_and(|program| program.language == Some(Language::Find));

        let mut tails = Vec::new();
        let mut before = "";
        let mut has_seen_program = false;
        for (at, word) in arguments.iter().enumerate() {
            let may_start = if is_find {
                before.starts_with("-exec") || before.starts_with("-ok")
            } else {
                is_operand(word)
            };
            if may_start {
                // In `docker exec box ls`, the command more likely starts at the next word.
                let precedes_program = arguments
                    .get(at + 1)
                    .is_some_and(|next| self.programs.find(&next.text).is_some());
                tails.push(Tail {
                    words: arguments.get(at..).unwrap_or_default(),
                    is_speculative: !is_find && (has_seen_program || precedes_program),
                });
            }
            if tails.len() == MOST_OPERANDS {
                break;
            }
            has_seen_program = has_seen_program || self.is_likely_program(word, before);
            before = &word.text;
        }
        tails
    }

    /// In `sudo -u ada make`, `make` is and `ada` is not. After an option, only a program that the
    /// data describes is taken for one.
    fn is_likely_program(&self, word: &Word, before: &str) -> bool {
        let may_be_value = before.starts_with('-') && before != "--" && !before.contains('=');
        !self.belongs_to_wrapper(word)
            && (!may_be_value || self.programs.find(&word.text).is_some())
    }

    /// `bash`, `sh -s a` and `source /dev/stdin` run what they read. `bash a.sh` and `sh -c a` do
    /// not.
    fn is_shell_on_input(&self, words: &[Word]) -> bool {
        let Some((program, arguments)) = words.split_first() else {
            return false;
        };
        let options = || arguments.iter().take_while(|word| !is_operand(word));
        let has = |letter| options().any(|word| has_short_option(word, letter));
        let is_stream =
            |file: &Word| file.start.starts_with("/dev/") || file.start.starts_with("/proc/");
        match shell_operand(arguments) {
            Some(file) if program.is("source") || program.is(".") => is_stream(file),
            _ if self.runs(&program.text) != Some(Runs::Script) || has('c') => false,
            Some(file) => has('s') || is_stream(file),
            None => !arguments
                .iter()
                .any(|word| word.is("--version") || word.is("--help")),
        }
    }

    /// The strings that a command hands to a shell: `sh -c 'a; b'` gives `a; b`.
    fn lines_run_by(&self, words: &[Word]) -> Vec<String> {
        let Some((program, arguments)) = words.split_first() else {
            return Vec::new();
        };
        if program.is("eval") {
            return vec![join(arguments)];
        }
        let Some(known) = self.programs.find(&program.text) else {
            return Vec::new();
        };

        match known.runs {
            Some(Runs::Script) => Vec::from_iter(line_of_shell(arguments)),
            Some(Runs::Line) => Vec::from_iter(trailing_line(arguments)),
            Some(Runs::Lines) => arguments
                .iter()
                .filter(|word| is_line(word))
                .map(|word| word.text.clone())
                .collect(),
            Some(Runs::Command) | None => known
                .options_with(OptionRole::Line)
                .filter_map(|option| line_after_option(option, arguments))
                .collect(),
        }
    }
}

/// What a script may feed to a shell: `echo a b | sh` gives `a b`.
fn printed_by(script: &Script) -> Vec<String> {
    let mut printed = Vec::new();
    for command in &script.commands {
        if let Some((program, arguments)) = command.words.split_first()
            && ["echo", "printf"].contains(&base_name(&program.text))
        {
            printed.push(join(arguments));
        }
    }
    printed.extend(script.inputs.iter().cloned());
    printed
}

/// Whether a word holds more than a program's name, as `'a b'` and `'a;b'` do.
fn is_line(word: &Word) -> bool {
    word.text
        .contains(|c: char| c.is_whitespace() || ";|&".contains(c))
}

/// `-e -c 'a b' name` gives `a b`.
fn line_of_shell(arguments: &[Word]) -> Option<String> {
    let option = arguments
        .iter()
        .position(|word| has_short_option(word, 'c'))?;
    let line = shell_operand(arguments.get(option..)?)?;
    Some(line.text.clone())
}

/// `host 'a b' c` gives `a b c`.
fn trailing_line(arguments: &[Word]) -> Option<String> {
    let start = arguments.iter().position(is_line)?;
    arguments.get(start..).map(join)
}

fn is_operand(word: &Word) -> bool {
    !word.text.starts_with('-') && !word.text.contains('=')
}

/// The arguments with what `xargs` reads: it adds that to the end, or puts it in place of a marker.
fn with_input(words: &[Word], arguments: &[Word]) -> Vec<Word> {
    let mut filled = arguments.to_vec();
    let reads_arguments = |word: &Word| ["xargs", "parallel"].contains(&base_name(&word.text));
    if !words.iter().any(reads_arguments) {
        return filled;
    }

    if let Some((option, marker)) = marker(arguments)
        && !marker.is_empty()
    {
        for word in filled.iter_mut().skip(option + 1) {
            if word.text.contains(marker) {
                *word = Word::unknown(&word.text.replace(marker, INPUT));
            }
        }
    }
    filled.push(Word::unknown(INPUT));
    filled
}

/// The marker of `xargs`, and the index of the word that gives it: `-I %` gives 1 and `%`.
fn marker(arguments: &[Word]) -> Option<(usize, &str)> {
    for (at, word) in arguments.iter().enumerate() {
        let text = word.text.as_str();
        if text == "-I" {
            return Some((at + 1, &arguments.get(at + 1)?.text));
        }
        if text == "-i" || text == "--replace" {
            return Some((at, "{}"));
        }
        if let Some(marker) = text.strip_prefix("-I").or(text.strip_prefix("--replace=")) {
            return Some((at, marker));
        }
    }
    None
}

fn has_short_option(word: &Word, letter: char) -> bool {
    word.text.starts_with('-') && !word.text.starts_with("--") && word.text.contains(letter)
}

/// A shell's first operand: its line after `-c`, or else its script.
fn shell_operand(arguments: &[Word]) -> Option<&Word> {
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        if !word.text.starts_with(['-', '+']) {
            return Some(word);
        }
        let is_short = !word.text.starts_with("--");
        let takes_value = (is_short && word.text.ends_with(['o', 'O']))
            || ["--rcfile", "--init-file"].contains(&word.text.as_str());
        if takes_value {
            words.next();
        }
    }
    None
}

/// With the option `-c`, the arguments `ada -c 'a b'` give ` a b`.
fn line_after_option(option: &str, arguments: &[Word]) -> Option<String> {
    let letter = option
        .strip_prefix('-')
        .and_then(|name| name.parse::<char>().ok());
    let is_option = |word: &Word| match letter {
        Some(letter) => has_short_option(word, letter),
        None => word.text.starts_with(option),
    };
    let at = arguments.iter().position(is_option)?;
    let (before, from_option) = arguments.split_at_checked(at)?;

    // After a second operand, the option is the wrapped program's own.
    let operands = before
        .iter()
        .filter(|word| is_operand(word) && word.text.parse::<f64>().is_err());
    if operands.count() > 1 {
        return None;
    }
    let line = join(from_option);
    let code = match letter {
        Some(letter) => line.split_once(letter)?.1,
        None => line.strip_prefix(option)?,
    };
    Some(code.trim_start_matches('=').to_owned())
}
