//! What is known of programs: which only read, and which run code or other programs. Names have spaces between them.

use super::{Word, base_name};

pub(super) const SHELLS: &str = "sh bash zsh dash ksh ash csh tcsh fish";
const INTERPRETERS: &str = "python pypy ipython node nodejs tsx ts-node ruby perl php lua luajit Rscript julia pwsh \
    powershell osascript eval source .";
/// The command is among their arguments.
const WRAPPERS: &str = "env sudo doas pkexec timeout time nice ionice chrt taskset nohup setsid stdbuf unbuffer xargs \
    command builtin exec watch find flock npx pnpx bunx uvx busybox strace ltrace valgrind chroot unshare nsenter \
    setpriv runuser chronic caffeinate xvfb-run systemd-run fakeroot firejail bwrap proxychains torsocks parallel \
    watchexec entr dotenv cross-env ssh";
/// Their `run` takes a script of the project, and their `exec` any command.
const SCRIPT_RUNNERS: &str = "npm pnpm yarn bun deno cargo go composer";
/// Their `run` and `exec` take any command.
const COMMAND_RUNNERS: &str = "uv poetry pipenv pdm hatch rye pixi conda mamba micromamba pipx bundle mise asdf direnv \
    pyenv rbenv rustup volta nix stack cabal opam docker docker-compose podman kubectl";
/// They change nothing, whatever their arguments.
pub(crate) const READERS: [&str; 15] = [
    "basename", "cat", "cd", "df", "dirname", "du", "echo", "grep", "head", "ls", "pwd", "stat", "tail", "wc", "which",
];

/// Only by its bare name: `./cat` may be anything.
pub(crate) fn only_reads(program: &str) -> bool {
    READERS.contains(&program)
}

pub(crate) fn is_among(names: &str, program: &str) -> bool {
    names.split(' ').any(|name| name == base_name(program))
}

pub(crate) fn is_wrapper(program: &str) -> bool {
    is_among(WRAPPERS, program)
}

/// `python3.12` is one too.
pub(crate) fn is_interpreter(program: &str) -> bool {
    let unversioned = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    is_among(SHELLS, program) || is_among(INTERPRETERS, program) || is_among(INTERPRETERS, unversioned)
}

/// Whether one of its sub-commands runs other code.
pub(crate) fn is_runner(program: &str) -> bool {
    is_among(SCRIPT_RUNNERS, program) || is_among(COMMAND_RUNNERS, program)
}

pub(crate) fn takes_command(program: &str, subcommand: &str) -> bool {
    match subcommand {
        "exec" | "x" | "dlx" => is_runner(program),
        "run" => is_among(COMMAND_RUNNERS, program),
        _ => false,
    }
}

/// The words after a wrapper, or after a sub-command such as `uv run`.
pub(super) fn wrapped(words: &[Word]) -> Option<&[Word]> {
    let (program, arguments) = words.split_first()?;
    if program.text == "command" && arguments.first().is_some_and(|option| option.text.eq_ignore_ascii_case("-v")) {
        return None;
    }
    if is_wrapper(&program.text) {
        return Some(arguments);
    }
    arguments.get(arguments.iter().position(|word| takes_command(&program.text, &word.text))? + 1..)
}
