//! Finds the commands that other programs would run. Only deny rules, ask rules and self-protection look at them.

use super::{
    Script, Word, base_name, parse,
    programs::{self, SHELLS, is_among},
};

const MOST_LAYERS: u8 = 3;
/// How many of a wrapper's operands are tried as the command.
const MOST_OPERANDS: usize = 24;
/// How many strings are parsed for one line.
const MOST_STRINGS: usize = 200;
/// Stands for what `xargs` reads.
const INPUT: &str = "${input}";
/// They give their arguments to a shell as one line.
const JOINERS: &str = "watch ssh parallel watchexec";
/// Any of their arguments may be a line for a shell.
const STRING_RUNNERS: &str = "trap su sg script tmux screen hyperfine concurrently nodemon entr nix-shell runuser";
/// Programs, with the short and the long option that take a line.
const CODE_OPTIONS: [(&str, char, &str); 3] =
    [("env", 'S', "--split-string"), ("flock", 'c', "--command"), ("npx npm pnpm", 'c', "--call")];

/// The script, with every command that its wrappers may run.
pub(crate) fn unwrap(script: &Script) -> Script {
    let (mut all, mut strings_left) = (script.clone(), MOST_STRINGS);
    add_wrapped(script, MOST_LAYERS, &mut strings_left, &mut all);
    all
}

fn add_wrapped(script: &Script, layers: u8, strings_left: &mut usize, all: &mut Script) {
    let (mut lines, mut runs_input) = (Vec::new(), false);
    for words in &script.commands {
        let arguments = programs::wrapped(words).map(|arguments| with_input(words, arguments)).unwrap_or_default();
        let tails = tails(words, &arguments);
        let is_own = |word: &&Word| {
            !is_operand(word) || word.text.starts_with(|c: char| c.is_ascii_digit()) || programs::is_wrapper(&word.text)
        };
        let program = tails.first().and_then(|tail| tail.iter().find(|word| !is_own(word)));
        let unknown = program.filter(|program| !program.is_literal);
        all.unread.extend(unknown.map(|program| format!("`{}` is not known before it runs", program.text)));
        for command in tails.iter().copied().chain([words.as_slice()]) {
            lines.extend(lines_run_by(command));
            runs_input |= is_shell_on_input(command);
        }
        all.commands.extend(tails.into_iter().map(<[Word]>::to_vec));
    }
    if runs_input {
        all.unread.push("a shell runs whatever it reads".to_owned());
        let echoed = script.commands.iter().filter_map(|words| words.split_first());
        let echoed = echoed.filter(|(program, _)| is_among("echo printf", &program.text));
        lines.extend(echoed.map(|(_, arguments)| join(arguments)).chain(script.inputs.iter().cloned()));
    }
    for line in lines {
        if layers == 0 || *strings_left == 0 {
            return all.unread.push("shells are too many or nested too deeply to be read".to_owned());
        }
        *strings_left -= 1;
        let inner = parse(&line);
        all.commands.extend(inner.commands.iter().cloned());
        add_wrapped(&inner, layers - 1, strings_left, all);
        all.unread.extend(inner.unread);
        all.targets.extend(inner.targets);
    }
}

fn is_operand(word: &Word) -> bool {
    !word.text.starts_with('-') && !word.text.contains('=')
}

fn join(words: &[Word]) -> String {
    Vec::from_iter(words.iter().map(|word| word.text.as_str())).join(" ")
}

/// Each place where the wrapped command may start.
fn tails<'a>(words: &[Word], arguments: &'a [Word]) -> Vec<&'a [Word]> {
    let is_find = words.first().is_some_and(|program| base_name(&program.text) == "find");
    let may_start = |at: &usize| match at.checked_sub(1).and_then(|before| arguments.get(before)) {
        before if is_find => before.is_some_and(|word| word.text.starts_with("-exec") || word.text.starts_with("-ok")),
        _ => arguments.get(*at).is_some_and(is_operand),
    };
    (0..arguments.len()).filter(may_start).take(MOST_OPERANDS).filter_map(|at| arguments.get(at..)).collect()
}

/// `xargs` adds what it reads to the arguments, or puts it in place of a marker.
fn with_input(words: &[Word], arguments: &[Word]) -> Vec<Word> {
    if !words.iter().any(|word| is_among("xargs parallel", &word.text)) {
        return arguments.to_vec();
    }
    let named = arguments.iter().enumerate().find_map(|(at, word)| match word.text.as_str() {
        "-I" => Some((at + 1, arguments.get(at + 1)?.text.as_str())),
        "-i" | "--replace" => Some((at, "{}")),
        text => Some((at, text.strip_prefix("-I").or(text.strip_prefix("--replace="))?)),
    });
    let fill = |(at, word): (usize, &Word)| match named {
        Some((option, marker)) if at > option && !marker.is_empty() && word.text.contains(marker) => {
            Word::unknown(&word.text.replace(marker, INPUT))
        }
        _ => word.clone(),
    };
    arguments.iter().enumerate().map(fill).chain([Word::unknown(INPUT)]).collect()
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
        if is_short && word.text.ends_with(['o', 'O']) || ["--rcfile", "--init-file"].contains(&word.text.as_str()) {
            words.next();
        }
    }
    None
}

fn is_shell_on_input(words: &[Word]) -> bool {
    let Some((program, arguments)) = words.split_first() else { return false };
    let has = |letter| arguments.iter().take_while(|word| !is_operand(word)).any(|word| has_short_option(word, letter));
    let is_stream = |file: &Word| file.start.starts_with("/dev/") || file.start.starts_with("/proc/");
    match shell_operand(arguments) {
        Some(file) if is_among("source .", &program.text) => is_stream(file),
        _ if !is_among(SHELLS, &program.text) || has('c') => false,
        Some(file) => has('s') || is_stream(file),
        None => !arguments.iter().any(|word| ["--version", "--help"].contains(&word.text.as_str())),
    }
}

/// The strings that a command hands to a shell.
fn lines_run_by(words: &[Word]) -> Vec<String> {
    let Some((Word { text: program, .. }, arguments)) = words.split_first() else { return Vec::new() };
    let is_line = |word: &Word| word.text.contains(|c: char| c.is_whitespace() || ";|&".contains(c));
    match () {
        () if program == "eval" => vec![join(arguments)],
        () if is_among(SHELLS, program) => {
            let from_option = arguments.iter().position(|word| has_short_option(word, 'c'));
            Vec::from_iter(from_option.and_then(|at| Some(shell_operand(arguments.get(at..)?)?.text.clone())))
        }
        () if is_among(JOINERS, program) => {
            Vec::from_iter(arguments.iter().position(is_line).and_then(|at| arguments.get(at..)).map(join))
        }
        () if is_among(STRING_RUNNERS, program) => {
            arguments.iter().filter(|word| is_line(word)).map(|word| word.text.clone()).collect()
        }
        () => Vec::from_iter(line_after_option(program, arguments)),
    }
}

fn line_after_option(program: &str, arguments: &[Word]) -> Option<String> {
    let (_, short, long) = CODE_OPTIONS.into_iter().find(|(names, ..)| is_among(names, program))?;
    let at = arguments.iter().position(|word| has_short_option(word, short) || word.text.starts_with(long))?;
    let (before, from_option) = arguments.split_at_checked(at)?;
    // After a second operand, the option is the wrapped program's own.
    if before.iter().filter(|word| is_operand(word) && word.text.parse::<f64>().is_err()).count() > 1 {
        return None;
    }
    let line = join(from_option);
    let code = line.strip_prefix(long).or_else(|| Some(line.split_once(short)?.1))?;
    Some(code.trim_start_matches('=').to_owned())
}
