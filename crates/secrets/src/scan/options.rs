//! Passwords that a command takes with no telling name: `mysql -pX`, `curl -u ada:X`,
//! `echo X | sudo -S`.

use std::ops::Range;

use super::{Word, cursor::Cursor};
use crate::{
    lists::{LAST_OPERANDS, OPTIONS, PasswordOption},
    names,
    value::is_like_password,
};

/// Options that take `user:password`, besides `-u`.
const USER_OPTIONS: [&str; 5] = ["-U", "--user", "--proxy-user", "--auth", "--creds"];
/// With one of these, a command reads a password on its standard input.
const READERS_OF_A_PASSWORD: [&str; 5] = [
    "--password-stdin",
    "--with-token",
    "--passphrase-fd",
    "sudo -S",
    "chpasswd",
];

/// The options that would give a password in the command that is being read.
#[derive(Default)]
pub(super) struct ExpectedOptions(Vec<&'static PasswordOption>);

impl ExpectedOptions {
    /// Takes each word in turn, with what came between it and the last.
    pub(super) fn password(&mut self, gap: &str, word: Word<'_>) -> Option<Range<usize>> {
        let starts_a_command = gap.contains([';', '|', '&', '\n']) && !gap.contains("\\\n");
        if starts_a_command {
            self.0.clear();
        }
        if !is_option(word) {
            self.add_those_of(word.text.trim_end_matches(".exe"));
            return None;
        }

        let index = self
            .0
            .iter()
            .position(|option| word.text.starts_with(option.name))?;
        // In `sshpass -p X ssh -p 22`, only the first is a password.
        let option = self.0.remove(index);
        value_of(option, word)
    }

    fn add_those_of(&mut self, program: &str) {
        for option in OPTIONS.iter() {
            if option.programs.contains(&program)
                && self.0.iter().all(|known| known.name != option.name)
            {
                self.0.push(option);
            }
        }
    }
}

/// The `X` of `-pX`, `-p=X` or `-p X`. `-p 8080:80` gives ports, and no password.
fn value_of(option: &PasswordOption, word: Word<'_>) -> Option<Range<usize>> {
    let after_name = word.after.back(word.text.len() - option.name.len());
    let start = match after_name.after_space() {
        Some(_) if option.must_touch => return None,
        Some(next) => next,
        None => after_name.skip_optional(&["="]),
    };
    let value = start.value()?;

    let is_port = value
        .text
        .split_once(':')
        .is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    (!is_port && !value.text.starts_with('-')).then(|| value.place())
}

fn is_option(word: Word<'_>) -> bool {
    word.text.starts_with('-') && word.before.ends_with([' ', '\t', '\n', '"', '\''])
}

/// The password of `-u ada:X`, or of openssl's `pass:X`.
pub(super) fn credentials(word: Word<'_>) -> Option<Range<usize>> {
    if word.text == "pass" && word.before.ends_with([' ', '"', '\'']) {
        let start = word.after.skip(&[":"])?;
        return start.value().map(|value| value.place());
    }

    let pair = after_user_option(word)?.value()?;
    // Samba writes `-U ada%X`.
    let is_divider = |c| c == ':' || c == '%' && word.text == "-U";
    let (user, password) = pair.text.split_once(is_divider)?;

    // `docker run -u 1000:1000` and `-u www:www` name a group, and `date -u +%H:%M` a format.
    let is_group = user == password || user.parse::<u32>().is_ok();
    let is_format = user.starts_with(['+', '%']);
    let is_url = password.starts_with("//");
    if is_group || is_format || is_url {
        return None;
    }

    if !password.is_empty() {
        Some(pair.start + user.len() + 1..pair.place().end)
    } else if crate::is_random(user) {
        // Stripe and others take the key as the user.
        Some(pair.start..pair.start + user.len())
    } else {
        // As in `-u ada:"X"`.
        pair.after.value().map(|value| value.place())
    }
}

/// Where the user's name begins, in `--user=ada`, `-u ada`, `-uada` or `curl -fsSu ada`.
fn after_user_option(word: Word<'_>) -> Option<Cursor<'_>> {
    if !is_option(word) {
        return None;
    }
    let ends_in_u = word.text.ends_with('u')
        && !word.text.starts_with("--")
        && word.after.after_space().is_some();
    if ends_in_u || USER_OPTIONS.contains(&word.text) {
        return Some(word.after.skip(&["="]).unwrap_or(word.after.skip_spaces()));
    }
    let touching = word.text.strip_prefix("-u")?;
    Some(word.after.back(touching.len()))
}

/// The `X` of `htpasswd -b users ada X`.
pub(super) fn last_operand(word: Word<'_>) -> Option<Range<usize>> {
    const MOST_ARGUMENTS: usize = 8;

    word.start().skip(LAST_OPERANDS.entries())?;
    let mut last = None;
    let mut cursor = word.after;
    for _ in 0..MOST_ARGUMENTS {
        let Some(argument) = cursor.after_space().and_then(Cursor::value) else {
            break;
        };
        cursor = argument.after;
        if !argument.text.starts_with('-') {
            last = Some(argument);
        }
    }
    last.filter(|value| is_like_password(value.text))
        .map(|value| value.place())
}

/// The `X` of `wandb login X` or `ngrok config add-authtoken X`, if it is long and looks generated.
pub(super) fn after_login(word: Word<'_>) -> Option<Range<usize>> {
    const ENDINGS: [&str; 5] = ["login", "signin", "auth", "authenticate", "token"];
    const SHORTEST: usize = 20;

    // In `git checkout fix/auth HASH`, the word is part of a name.
    let is_subcommand = word.before.ends_with(' ') && !is_option(word);
    if !is_subcommand || !ENDINGS.iter().any(|ending| word.text.ends_with(ending)) {
        return None;
    }
    let value = word.after.after_space()?.value()?;
    let is_opaque = value.text.len() >= SHORTEST && !value.text.contains(['.', '@', ':', '=']);
    (is_opaque && crate::is_random(value.text)).then(|| value.place())
}

/// The `X` of Python's `auth=("ada", "X")`, `HTTPBasicAuth("ada", "X")` and
/// `smtp.login("ada", "X")`.
pub(super) fn after_user(word: Word<'_>) -> Option<Range<usize>> {
    let start = word.after.skip(&["(", "=("])?;
    if !["auth", "login"]
        .iter()
        .any(|name| names::ends_with(word.text, name))
    {
        return None;
    }
    let user = start.value()?;
    let password = user.after.skip(&[","])?.skip_spaces().value()?;
    (user.is_quoted && password.is_quoted).then(|| password.place())
}

/// What `echo` hands to a command that reads a password: the `X` of
/// `echo X | docker login --password-stdin`.
pub(super) fn piped(word: Word<'_>) -> Option<Range<usize>> {
    if !["echo", "printf"].contains(&word.text) {
        return None;
    }
    let start = word.after.after_space()?;
    let value = start
        .skip_optional(&["-n ", "%s ", "'%s' ", "\"%s\" "])
        .value()?;

    let after_pipe = value.after.skip_spaces().skip(&["|"])?;
    let next_command = after_pipe.ahead().split(['|', ';', '&', '\n']).next()?;
    READERS_OF_A_PASSWORD
        .iter()
        .any(|sign| next_command.contains(sign))
        .then(|| value.place())
}

/// The same in a here-string, as in `--with-token <<< X`, or on the first line of a here-document.
pub(super) fn redirected(word: Word<'_>) -> Option<Range<usize>> {
    if !READERS_OF_A_PASSWORD.contains(&word.text) {
        return None;
    }
    let (arguments, _) = word.after.ahead().split_once("<<")?;
    let is_another_command = arguments.contains(['\n', ';', '|', '&']);
    if is_another_command {
        return None;
    }

    let operator = word.after.skip(&[arguments])?;
    let start = match operator.skip(&["<<<"]) {
        Some(text) => text,
        None => operator.skip_while(|c| c != '\n').skip(&["\n"])?,
    };
    start.skip_spaces().value().map(|value| value.place())
}
