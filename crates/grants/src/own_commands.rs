//! Which lines run a command of gate itself that may change its state.

use std::borrow::Cow;

use gate_values::WordList;

use crate::{
    authorizer::ParsedCall,
    shell::{Word, base_name},
};

static READ_ONLY: WordList = WordList::new(include_str!("../data/read-only-commands.txt"));
static CHANGING: WordList = WordList::new(include_str!("../data/changing-commands.txt"));

/// How many words may name a command.
const LONGEST_COMMAND: usize = 8;

/// Each takes a value, and may stand after a command's name too.
pub(crate) const GLOBAL_OPTIONS: [&str; 5] =
    ["--format", "--lang", "--project", "--server", "--store"];

/// More than gate accepts. It bounds the work on a line that has the word `gate` many times.
const MOST_GLOBAL_OPTIONS: usize = 16;

/// The commands of a `gate` binary, from which self-protection learns what must ask.
///
/// A line that runs `gate` asks unless its command is read-only, or only prints help or the
/// version. Elsewhere, as in the string of `python -c`, the word `gate` may be mere text, so there
/// it asks only before a command that is known to change state.
#[derive(Debug, Clone)]
pub struct OwnCommands {
    read_only: Vec<Vec<&'static str>>,
    changing: Vec<&'static str>,
}

impl OwnCommands {
    /// `read_only` holds whole commands and subcommands, such as `["list"]` and
    /// `["grant", "list"]`. `changing` names the commands that change state in any of their
    /// subcommands, such as `"grant"`.
    pub fn new(read_only: Vec<Vec<&'static str>>, changing: Vec<&'static str>) -> Self {
        Self {
            read_only,
            changing,
        }
    }

    /// The commands of the standard binary, for a program that supplies none.
    pub(crate) fn standard() -> Self {
        let read_only = READ_ONLY.iter().map(|path| path.split(' ').collect());
        Self::new(read_only.collect(), CHANGING.entries().to_vec())
    }

    pub(crate) fn is_changed_by(&self, uses: &[GateUse]) -> bool {
        uses.iter().any(|usage| {
            let command = &usage.command();
            let is_suspect = match usage.kind {
                UseKind::Run => true,
                UseKind::PossibleRun => self.is_changing(command) || is_unreadable(command),
                UseKind::Mention => self.is_changing(command),
            };
            is_suspect && !self.is_read_only(command) && !self.is_help(command)
        })
    }

    fn is_read_only(&self, command: &[&str]) -> bool {
        self.read_only.iter().any(|path| command.starts_with(path))
    }

    /// The standard names count too, since the line may reach another `gate` than this one.
    fn is_changing(&self, command: &[&str]) -> bool {
        command
            .first()
            .is_some_and(|name| self.changing.contains(name) || CHANGING.contains(name))
    }

    /// A bare `gate`, `gate help log`, `gate grant help` and `gate eval add --help` only print.
    /// `gate beat help` reports a loop named `help`.
    fn is_help(&self, command: &[&str]) -> bool {
        let is_plain_name = self.is_changing(command) || !is_unreadable(command);
        match command {
            [] | ["help", ..] => true,
            [first, ..] if is_help_option(first) => true,
            [_, second, ..] if is_help_option(second) => is_plain_name,
            [name, "help", ..] => self.has_subcommands(name),
            // A third party's command may pass its last words on to another program.
            [name, action, third, ..] if is_help_option(third) => {
                (CHANGING.contains(name) || self.has_subcommands(name)) && !is_unreadable(&[action])
            }
            _ => false,
        }
    }

    fn has_subcommands(&self, name: &str) -> bool {
        self.read_only
            .iter()
            .any(|path| matches!(path.as_slice(), [parent, _, ..] if *parent == name))
    }
}

/// One place where a line has the word `gate`, with the words after it.
pub(crate) struct GateUse<'a> {
    kind: UseKind,
    arguments: Cow<'a, [String]>,
}

#[derive(Clone, Copy)]
enum UseKind {
    /// It is the program: `gate beat a`, `env gate beat a`, `sh -c 'gate beat a'`.
    Run,
    /// It is a later operand of a wrapper: `ssh host gate beat a`, but also `sudo ls gate docs`.
    PossibleRun,
    /// It is among the arguments of a program that may run them:
    /// `python -c "os.system('gate beat a')"`.
    Mention,
}

impl<'a> GateUse<'a> {
    /// Each use that has a word after it. Most calls have none.
    pub(crate) fn all_in(parsed: &'a ParsedCall) -> Vec<Self> {
        let mut uses = Vec::new();
        for run in &parsed.runs {
            if let Some((program, arguments)) = run.words.split_first() {
                uses.extend(Self::of_program(program, arguments, run.is_speculative));
            }
            uses.extend(Self::mentioned_in(&run.mentions));
        }
        uses.extend(Self::mentioned_in(&parsed.input_mentions));
        uses.retain(|usage| !usage.arguments.is_empty());
        uses
    }

    /// The first words, without the global options: `--store a grant --lang=fr list` gives
    /// `grant list`. So does the `-- grant list` of `cargo run --bin gate`.
    fn command(&self) -> Vec<&str> {
        let mut command = Vec::new();
        let mut skipped = 0;
        let mut words = self.arguments.iter().map(String::as_str);
        while command.len() < LONGEST_COMMAND
            && let Some(word) = words.next()
        {
            let name = word.split('=').next().unwrap_or(word);
            // Before the command, every option is a global one.
            let is_leading = command.is_empty() && word.starts_with('-') && !is_help_option(word);
            if skipped == MOST_GLOBAL_OPTIONS || !(is_leading || GLOBAL_OPTIONS.contains(&name)) {
                command.push(word);
                continue;
            }
            skipped += 1;
            if word != "--" && !word.contains('=') {
                words.next();
            }
        }
        command
    }

    fn of_program(program: &Word, arguments: &[Word], is_speculative: bool) -> Option<Self> {
        let name = base_name(&program.text);
        // Where names ignore case, `GATE` runs gate.
        let kind = if !is_speculative && name.eq_ignore_ascii_case("gate") {
            UseKind::Run
        } else if name == "gate" || may_expand_to_gate(program) {
            UseKind::PossibleRun
        } else {
            return None;
        };
        let arguments = arguments.iter().map(|word| word.text.clone()).collect();
        Some(Self { kind, arguments })
    }

    fn mentioned_in(pieces: &'a [String]) -> Vec<Self> {
        let mut uses = Vec::new();
        let mut rest = pieces;
        while let Some(at) = rest.iter().position(|piece| base_name(piece) == "gate") {
            let (before, from_gate) = rest.split_at(at);
            rest = from_gate.get(1..).unwrap_or_default();
            if !names_tested_package(before) {
                uses.push(Self {
                    kind: UseKind::Mention,
                    arguments: rest.into(),
                });
            }
        }
        uses
    }
}

/// `$(which gate)`, `$GATE` and `${GATE:-gate}` may.
fn may_expand_to_gate(program: &Word) -> bool {
    let mut pieces = program.text.split(|c: char| !c.is_ascii_alphanumeric());
    !program.is_literal && pieces.any(|piece| piece.eq_ignore_ascii_case("gate"))
}

/// Whether the word after these is a package to test, as `gate` is in `cargo test -p gate session`.
fn names_tested_package(before: &[String]) -> bool {
    matches!(
        before,
        [.., program, verb, option]
            if program == "cargo" && verb == "test" && (option == "-p" || option == "--package")
    )
}

fn is_help_option(word: &str) -> bool {
    matches!(word, "--help" | "-h" | "--version" | "-V")
}

/// Whether the command's name is no plain word, and so may become any, as `$verb` may.
fn is_unreadable(command: &[&str]) -> bool {
    command
        .first()
        .is_some_and(|name| !name.chars().all(|c| c.is_ascii_lowercase()))
}
