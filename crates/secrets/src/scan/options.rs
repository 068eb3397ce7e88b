//! Passwords that a command takes with no telling name: `mysql -pX`, `curl -u ada:X`, `echo X | sudo -S`.

use std::ops::Range;

use super::Word;
use crate::lists::{OPTIONS, PasswordOption};

const USER_OPTIONS: [&str; 5] = ["-U", "--user", "--proxy-user", "--auth", "--creds"];
const READERS_OF_A_PASSWORD: [&str; 5] = [
    "--password-stdin",
    "--with-token",
    "--passphrase-fd",
    "sudo -S",
    "chpasswd",
];

/// The options that would give a password in the command that is being read.
#[derive(Default)]
pub(super) struct Programs(Vec<&'static PasswordOption>);

impl Programs {
    /// Takes each word in turn, with what came between it and the last.
    pub(super) fn password(&mut self, gap: &str, word: Word<'_>) -> Option<Range<usize>> {
        if gap.contains([';', '|', '&', '\n']) && !gap.contains("\\\n") {
            self.0.clear();
        }
        if !is_option(word) {
            let program = word.text.trim_end_matches(".exe");
            for option in OPTIONS
                .iter()
                .filter(|option| option.programs.contains(&program))
            {
                if self.0.iter().all(|known| known.name != option.name) {
                    self.0.push(option);
                }
            }
            return None;
        }
        let index = self
            .0
            .iter()
            .position(|option| word.text.starts_with(option.name))?;
        // In `sshpass -p X ssh -p 22`, only the first is a password.
        let option = self.0.remove(index);
        let touching = word.after.back(word.text.len() - option.name.len());
        let value = match touching.after_space() {
            Some(_) if option.must_touch => return None,
            Some(next) => next.value()?,
            None => touching.skip(&["="]).unwrap_or(touching).value()?,
        };
        let is_port = value
            .text
            .split_once(':')
            .is_some_and(|(port, _)| port.parse::<u16>().is_ok());
        (!is_port && !value.text.starts_with('-')).then(|| value.place())
    }
}

fn is_option(word: Word<'_>) -> bool {
    word.text.starts_with('-') && word.before.ends_with([' ', '\t', '\n', '"', '\''])
}

/// The password of `-u ada:X`, or of openssl's `pass:X`.
pub(super) fn credentials(word: Word<'_>) -> Option<Range<usize>> {
    if word.text == "pass" && word.before.ends_with([' ', '"', '\'']) {
        return Some(word.after.skip(&[":"])?.value()?.place());
    }
    if !is_option(word) {
        return None;
    }
    // As in `curl -fsSu ada:X`.
    let ends_in_u = word.text.ends_with('u')
        && !word.text.starts_with("--")
        && word.after.after_space().is_some();
    let start = if ends_in_u || USER_OPTIONS.contains(&word.text) {
        word.after.skip(&["="]).unwrap_or(word.after.skip_spaces())
    } else {
        word.after.back(word.text.strip_prefix("-u")?.len())
    };
    let pair = start.value()?;
    // Samba writes `-U ada%X`.
    let (user, password) = pair
        .text
        .split_once(|c| c == ':' || c == '%' && word.text == "-U")?;
    // `docker run -u 1000:1000` and `-u www:www` name a group, and `date -u +%H:%M` a format.
    if user == password
        || user.parse::<u32>().is_ok()
        || user.starts_with(['+', '%'])
        || password.starts_with("//")
    {
        return None;
    }
    // Stripe and others take the key as the user.
    if password.is_empty() && crate::is_random(user) {
        return Some(pair.start..pair.start + user.len());
    }
    if password.is_empty() {
        return Some(pair.after.value()?.place());
    }
    Some(pair.start + user.len() + 1..pair.place().end)
}

/// What `echo` hands to a command that reads a password.
pub(super) fn piped(word: Word<'_>) -> Option<Range<usize>> {
    if !["echo", "printf"].contains(&word.text) {
        return None;
    }
    let start = word.after.after_space()?;
    let value = start
        .skip(&["-n ", "%s ", "'%s' ", "\"%s\" "])
        .unwrap_or(start)
        .value()?;
    let reader = value
        .after
        .skip_spaces()
        .skip(&["|"])?
        .ahead()
        .split(['|', ';', '&', '\n'])
        .next()?;
    READERS_OF_A_PASSWORD
        .iter()
        .any(|sign| reader.contains(sign))
        .then(|| value.place())
}

/// The same in a here-string, or on the first line of a here-document.
pub(super) fn redirected(word: Word<'_>) -> Option<Range<usize>> {
    if !READERS_OF_A_PASSWORD.contains(&word.text) {
        return None;
    }
    let (before, _) = word
        .after
        .ahead()
        .split_once("<<")
        .filter(|(before, _)| !before.contains(['\n', ';', '|', '&']))?;
    let operator = word.after.skip(&[before])?;
    let start = match operator.skip(&["<<<"]) {
        Some(text) => text,
        None => operator.take_while(|c| c != '\n').1.skip(&["\n"])?,
    };
    Some(start.skip_spaces().value()?.place())
}
