//! Whether a script of sed, awk or jq only turns its input into output. What is not recognised does
//! not.

use std::{iter::Peekable, str::Chars};

use crate::programs::Language;

type Text<'a> = Peekable<Chars<'a>>;

pub(super) fn only_prints(language: Language, script: &str) -> bool {
    match language {
        Language::Sed => sed(&mut script.chars().peekable()).is_some(),
        Language::Awk => awk(script),
        Language::Jq => jq(script),
        Language::Find | Language::Xargs => false,
    }
}

/// `.include` is a key. `include` reads a file, and `env` shows the environment.
fn jq(script: &str) -> bool {
    let is_name = |c: char| c.is_ascii_alphabetic() || c == '_';
    let mut words = script
        .split(|c: char| !is_name(c) && c != '.')
        .filter_map(|path| path.split('.').next());
    !words.any(|word| ["import", "include", "modulemeta", "env", "ENV"].contains(&word))
}

/// `NR > 1 { print $2 }` passes, and `{ print > "a" }` does not. awk redirects only within a
/// `print` or a `getline`.
fn awk(script: &str) -> bool {
    // Where a regex, a comment or an escape could hold a quote, strings cannot be told from code.
    let code = if script.contains(['/', '#', '\\']) {
        script.to_owned()
    } else {
        script.split('"').step_by(2).collect()
    };
    let from_print = code.split_once("print").map_or("", |(_, rest)| rest);
    let may_redirect = from_print
        .replace(">=", "")
        .replace("||", "")
        .contains(['>', '|']);
    let is_directive = |rest: &str| {
        rest.trim_start()
            .starts_with(|c: char| c.is_alphabetic() || c == '_')
    };
    let reaches_out = ["system", "getline", "ARGV", "ENVIRON", "SYMTAB", "\\\n"]
        .iter()
        .any(|word| script.contains(word));
    !may_redirect && !reaches_out && !script.split('@').skip(1).any(is_directive)
}

/// `1,40p` and `/a/s/b/c/g` pass. `w`, `r` and `e` do not, as commands or as flags.
fn sed(text: &mut Text) -> Option<()> {
    loop {
        skip(text, |c| c.is_whitespace() || c == ';');
        address(text)?;
        let Some(command) = text.next() else {
            return Some(());
        };
        match command {
            '{' => continue,
            '}' | '=' | 'd' | 'D' | 'g' | 'G' | 'h' | 'H' | 'n' | 'N' | 'p' | 'P' | 'x' | 'z' => {}
            'l' | 'q' | 'Q' => skip(text, |c| c.is_ascii_digit() || c == ' '),
            ':' | 'b' | 't' | 'T' => {
                skip(text, |c| c.is_ascii_alphanumeric() || c == '_' || c == ' ')
            }
            'a' | 'c' | 'i' => added_text(text),
            's' => {
                let delimiter = text.next().filter(|c| !"\\\n[".contains(*c))?;
                regex(text, delimiter)?;
                replacement(text, delimiter)?;
                skip(text, |c| c.is_ascii_digit() || "gpiImM".contains(c));
            }
            _ => return None,
        }
        skip(text, |c| c == ' ' || c == '\t');
        if text.peek().is_some_and(|c| !";}\n".contains(*c)) && !"aci".contains(command) {
            return None;
        }
    }
}

fn skip(text: &mut Text, is_skipped: impl Fn(char) -> bool) {
    while text.next_if(|c| is_skipped(*c)).is_some() {}
}

/// Skips the lines that a command applies to, such as `1,5`, `$!` or `/a/,/b/`.
fn address(text: &mut Text) -> Option<()> {
    loop {
        skip(text, |c| c.is_ascii_digit() || "$,+~! \t".contains(c));
        if text.next_if_eq(&'/').is_none() {
            return Some(());
        }
        regex(text, '/')?;
        text.next_if_eq(&'I');
    }
}

/// Implementations disagree on a delimiter within brackets, so that is not accepted.
fn regex(text: &mut Text, delimiter: char) -> Option<()> {
    loop {
        match text.next()? {
            '\n' => return None,
            '\\' => {
                text.next()?;
            }
            '[' => brackets(text, delimiter)?,
            c if c == delimiter => return Some(()),
            _ => {}
        }
    }
}

/// Skips the rest of a class such as `[^a[:digit:]]`.
fn brackets(text: &mut Text, delimiter: char) -> Option<()> {
    text.next_if_eq(&'^');
    text.next_if_eq(&']');
    let mut is_in_class = false;
    loop {
        match text.next()? {
            c if c == delimiter || c == '\n' => return None,
            '[' if text.peek().is_some_and(|c| ":.=".contains(*c)) => is_in_class = true,
            ']' if is_in_class => is_in_class = false,
            ']' => return Some(()),
            _ => {}
        }
    }
}

fn replacement(text: &mut Text, delimiter: char) -> Option<()> {
    loop {
        match text.next()? {
            '\n' => return None,
            '\\' => {
                text.next()?;
            }
            c if c == delimiter => return Some(()),
            _ => {}
        }
    }
}

/// To the end of the line, unless a backslash carries it on.
fn added_text(text: &mut Text) {
    while let Some(c) = text.next().filter(|c| *c != '\n') {
        if c == '\\' {
            text.next();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sed_that_reads_writes_or_runs_is_told_from_sed_that_prints() {
        for script in [
            "1,40p",
            "$!d",
            "/a\\/b/,/c/{p;q}",
            "s|a|w b|g;2q5",
            ":a;N;$!ba;s/\\n/ /g",
            "3a\\\nw x",
            "",
        ] {
            assert!(only_prints(Language::Sed, script), "{script}");
        }
        for script in [
            "1e id",
            "w a",
            "p;r a",
            "s/a/b/e",
            "s/a/b/gw c",
            "s/[/]/g/w x/",
            "a x\nw y",
            ":a w x\nW y",
            "s/a",
        ] {
            assert!(!only_prints(Language::Sed, script), "{script}");
        }
    }

    #[test]
    fn awk_may_compare_and_may_not_redirect() {
        for script in [
            "{print $1}",
            "NR>1 && /a|b/ {n++} END {print n}",
            "{print ($1>=2 || $2)}",
        ] {
            assert!(only_prints(Language::Awk, script), "{script}");
        }
        for script in [
            "{print > \"a\"}",
            "{printf \"}\" | \"sh\"}",
            "BEGIN{system(\"id\")}",
            "{getline x < \"a\"}",
        ] {
            assert!(!only_prints(Language::Awk, script), "{script}");
        }
    }
}
