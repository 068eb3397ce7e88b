//! The prefix to suggest for a command. It names the program that really runs, or there is none.

use crate::shell::{
    Word, literal_start,
    programs::{is_among, is_interpreter, is_runner, is_wrapper, only_reads, takes_command},
};

/// Programs whose arguments decide all that they do, so that a suggestion keeps them.
const OPEN_ENDED: &str = "rm mv cp dd chmod chown kill curl wget";
/// A further argument can make them run anything.
const UNBOUNDED: &str = "find eval trap watch parallel su sg script tmux screen";
/// A host, image, file or environment comes before their command.
const TARGETED: &str = "ssh flock chroot docker docker-compose podman kubectl direnv rustup";
/// Sub-commands that take one more word to say what they do.
const DISPATCHERS: [&str; 10] = ["run", "exec", "x", "dlx", "compose", "container", "tool", "xtask", "pr", "issue"];
/// Options known to take no value, so that the next word is not theirs.
const BARE_OPTIONS: &str = "-- -y --yes --rm -i -t -it -d -q --quiet --silent --frozen --locked --offline -0";
const BARE_INTERPRETER_OPTIONS: [&str; 4] = ["-u", "-B", "-O", "-x"];
/// Python modules that run the code which they are given.
const RUNNING_MODULES: &str = "runpy pdb timeit cProfile profile trace code asyncio coverage IPython uv poetry pipx";
const MOST_LAYERS: u8 = 4;

pub(super) fn suggest(words: &[Word]) -> Option<Vec<String>> {
    let mut known = literal_start(words);
    let names = Vec::from_iter(known.iter().map(String::as_str));
    let kept = length(&names, known.len() == words.len(), MOST_LAYERS)?;
    known.truncate(kept);
    known.last().is_some_and(|last| last == "." || !is_interpreter(last)).then_some(known)
}

/// How many of the known words to keep. `is_whole` says that no unknown word follows them.
fn length(known: &[&str], is_whole: bool, layers: u8) -> Option<usize> {
    let (program, arguments) = known.split_first()?;
    let all = is_whole.then_some(known.len());
    let through_command = |from: usize| {
        let mut at = next_operand(known, from)?;
        if is_among(TARGETED, program) {
            at = next_operand(known, at + 1)?;
        }
        Some(at + length(known.get(at..)?, is_whole, layers.checked_sub(1)?)?)
    };
    match arguments {
        _ if only_reads(program) => Some(1),
        ["--version" | "--help"] => all,
        _ if is_among(UNBOUNDED, program) => None,
        _ if is_interpreter(program) => {
            let at = 1 + arguments.iter().position(|word| !BARE_INTERPRETER_OPTIONS.contains(word))?;
            match known.get(at..)? {
                ["-m", module, ..] if program.contains("python") && !is_among(RUNNING_MODULES, module) => Some(at + 2),
                [script, ..] if !script.starts_with(['-', '+']) && !script.starts_with("/dev/") => all,
                _ => None,
            }
        }
        _ if is_among("npx pnpx bunx uvx", program) => through_command(1),
        _ if is_wrapper(program) => through_command(1).and(all),
        [] if is_among(OPEN_ENDED, program) => None,
        _ if is_among(OPEN_ENDED, program) => all,
        _ if is_runner(program) || is_among("git", program) => {
            let mut at = subcommand(known, 1)?;
            while let Some(word) = known.get(at).filter(|word| DISPATCHERS.contains(word)) {
                match *word {
                    word if takes_command(program, word) => return through_command(at + 1),
                    "run" if is_among("cargo", program) => break,
                    "run" | "xtask" => return Some(subcommand(known, at + 1)? + 1),
                    _ => at = subcommand(known, at + 1)?,
                }
            }
            if known.get(at).is_some_and(|word| is_subcommand(word)) { Some(at + 1) } else { all }
        }
        [second, ..] if DISPATCHERS.contains(second) => {
            let at = next_operand(known, 2)?;
            let runs_more = known.get(at).is_some_and(|word| is_interpreter(word) || is_wrapper(word));
            if runs_more { through_command(at) } else { Some(at + 1) }
        }
        [second, ..] if is_subcommand(second) => Some(2),
        [.., last] if !is_whole && last.starts_with('-') => None,
        [] => all,
        _ => Some(known.len()),
    }
}

fn is_subcommand(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
}

fn is_bare(option: &str) -> bool {
    is_among(BARE_OPTIONS, option) || option.contains('=') || option.starts_with("--no-")
}

/// The first word that is no option and could be no option's value.
fn subcommand(known: &[&str], mut at: usize) -> Option<usize> {
    loop {
        match known.get(at)? {
            word if !word.starts_with(['-', '+']) => return Some(at),
            word => at += if is_bare(word) || word.starts_with('+') { 1 } else { 2 },
        }
    }
}

/// Skips a wrapper's own words. After an option that we do not know, the program cannot be told from a value.
fn next_operand(known: &[&str], from: usize) -> Option<usize> {
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    for (at, word) in known.iter().enumerate().skip(from) {
        let has_number =
            word.ends_with(|c: char| c.is_ascii_digit()) || known.get(at + 1).is_some_and(|next| is_number(next));
        match word.starts_with('-') {
            _ if is_bare(word) || is_number(word) => {}
            true if has_number => {}
            true => return None,
            false => return Some(at),
        }
    }
    None
}
