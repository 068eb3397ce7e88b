//! Finds the commands that other programs may run. It errs towards finding too many, so no grant relies on it.

use super::{Command, Script, Word, base_name, join, parse};
use crate::programs::{Language, OptionRole, Programs, Runs};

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
        let arguments = self
            .wrapped(words)
            .map(|arguments| with_input(words, arguments))
            .unwrap_or_default();
        let tails = self.tails(words, &arguments);
        let program = tails
            .first()
            .and_then(|tail| tail.iter().find(|word| !self.is_wrapper_s_own(word)));
        if let Some(program) = program.filter(|program| !program.is_literal) {
            found
                .unread
                .push(format!("`{}` is not known before it runs", program.text));
        }
        let mut lines = Vec::new();
        let mut runs_input = false;
        for words in tails.iter().copied().chain([words.as_slice()]) {
            lines.extend(self.lines_run_by(words));
            runs_input |= self.is_shell_on_input(words);
        }
        if runs_input {
            found
                .unread
                .push("a shell runs whatever it reads".to_owned());
            lines.extend(printed_by(script));
        }
        for tail in tails {
            found.commands.push(Command {
                words: tail.to_vec(),
                folders: command.folders.clone(),
                ..Command::default()
            });
        }
        for line in lines {
            if layers == 0 || self.strings_left == 0 {
                return found
                    .unread
                    .push("shells are too many or nested too deeply to be read".to_owned());
            }
            self.strings_left -= 1;
            let inner = parse(&line);
            for run in &inner.commands {
                let run = Command {
                    folders: run.folders.seen_from(&command.folders),
                    ..run.clone()
                };
                self.add_run_by(&run, &inner, layers - 1, found);
                found.commands.push(run);
            }
            for mut redirection in inner.redirections {
                redirection.folders = redirection.folders.seen_from(&command.folders);
                found.redirections.push(redirection);
            }
            found.unread.extend(inner.unread);
        }
    }

    fn runs(&self, program: &str) -> Option<Runs> {
        self.programs.find(program)?.runs
    }

    fn is_wrapper(&self, program: &str) -> bool {
        self.runs(program).is_some_and(|runs| runs != Runs::Script)
    }

    fn is_wrapper_s_own(&self, word: &Word) -> bool {
        !is_operand(word)
            || word.text.starts_with(|c: char| c.is_ascii_digit())
            || self.is_wrapper(&word.text)
    }

    /// The words after a wrapper, or after a sub-command such as `uv run`.
    fn wrapped<'w>(&self, words: &'w [Word]) -> Option<&'w [Word]> {
        let (program, arguments) = words.split_first()?;
        let subcommand = |word: &Word| {
            self.programs
                .get(&format!("{} {}", base_name(&program.text), word.text))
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

    /// Each place where the wrapped command may start.
    fn tails<'w>(&self, words: &[Word], arguments: &'w [Word]) -> Vec<&'w [Word]> {
        let program = words
            .first()
            .and_then(|program| self.programs.find(&program.text));
        let is_find = program.is_some_and(|program| program.language == Some(Language::Find));
        let may_start =
            |at: &usize| match at.checked_sub(1).and_then(|before| arguments.get(before)) {
                before if is_find => before.is_some_and(|word| {
                    word.text.starts_with("-exec") || word.text.starts_with("-ok")
                }),
                _ => arguments.get(*at).is_some_and(is_operand),
            };
        (0..arguments.len())
            .filter(may_start)
            .take(MOST_OPERANDS)
            .filter_map(|at| arguments.get(at..))
            .collect()
    }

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

    /// The strings that a command hands to a shell.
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
        let is_line = |word: &Word| {
            word.text
                .contains(|c: char| c.is_whitespace() || ";|&".contains(c))
        };
        match known.runs {
            Some(Runs::Script) => {
                let from_option = arguments
                    .iter()
                    .position(|word| has_short_option(word, 'c'));
                Vec::from_iter(
                    from_option
                        .and_then(|at| Some(shell_operand(arguments.get(at..)?)?.text.clone())),
                )
            }
            Some(Runs::Line) => Vec::from_iter(
                arguments
                    .iter()
                    .position(is_line)
                    .and_then(|at| arguments.get(at..))
                    .map(join),
            ),
            Some(Runs::Lines) => arguments
                .iter()
                .filter(|word| is_line(word))
                .map(|word| word.text.clone())
                .collect(),
            Some(Runs::Command) | None => {
                let options = known.options_with(OptionRole::Line);
                options
                    .filter_map(|option| line_after_option(option, arguments))
                    .collect()
            }
        }
    }
}

/// What a script may feed to a shell.
fn printed_by(script: &Script) -> Vec<String> {
    let commands = script
        .commands
        .iter()
        .filter_map(|command| command.words.split_first());
    let printers =
        commands.filter(|(program, _)| ["echo", "printf"].contains(&base_name(&program.text)));
    printers
        .map(|(_, arguments)| join(arguments))
        .chain(script.inputs.iter().cloned())
        .collect()
}

fn is_operand(word: &Word) -> bool {
    !word.text.starts_with('-') && !word.text.contains('=')
}

/// `xargs` adds what it reads to the arguments, or puts it in place of a marker.
fn with_input(words: &[Word], arguments: &[Word]) -> Vec<Word> {
    if !words
        .iter()
        .any(|word| ["xargs", "parallel"].contains(&base_name(&word.text)))
    {
        return arguments.to_vec();
    }
    let named = arguments
        .iter()
        .enumerate()
        .find_map(|(at, word)| match word.text.as_str() {
            "-I" => Some((at + 1, arguments.get(at + 1)?.text.as_str())),
            "-i" | "--replace" => Some((at, "{}")),
            text => Some((
                at,
                text.strip_prefix("-I")
                    .or(text.strip_prefix("--replace="))?,
            )),
        });
    let fill = |(at, word): (usize, &Word)| match named {
        Some((option, marker))
            if at > option && !marker.is_empty() && word.text.contains(marker) =>
        {
            Word::unknown(&word.text.replace(marker, INPUT))
        }
        _ => word.clone(),
    };
    arguments
        .iter()
        .enumerate()
        .map(fill)
        .chain([Word::unknown(INPUT)])
        .collect()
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
        if is_short && word.text.ends_with(['o', 'O'])
            || ["--rcfile", "--init-file"].contains(&word.text.as_str())
        {
            words.next();
        }
    }
    None
}

fn line_after_option(option: &str, arguments: &[Word]) -> Option<String> {
    let letter = option
        .strip_prefix('-')
        .and_then(|name| name.parse::<char>().ok());
    let is_option = |word: &Word| match letter {
        Some(letter) => has_short_option(word, letter),
        None => word.text.starts_with(option),
    };
    let (before, from_option) =
        arguments.split_at_checked(arguments.iter().position(is_option)?)?;
    // After a second operand, the option is the wrapped program's own.
    if before
        .iter()
        .filter(|word| is_operand(word) && word.text.parse::<f64>().is_err())
        .count()
        > 1
    {
        return None;
    }
    let line = join(from_option);
    let code = match letter {
        Some(letter) => line.split_once(letter)?.1,
        None => line.strip_prefix(option)?,
    };
    Some(code.trim_start_matches('=').to_owned())
}
