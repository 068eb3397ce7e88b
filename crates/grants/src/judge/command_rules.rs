//! Whether a deny or ask rule on a command applies.

use super::{Hit, Subject, subject::Run};
use crate::{
    Terms,
    shell::{Word, base_name, literal_start},
};

pub(super) fn hit(subject: &Subject, rule: &Terms) -> Hit {
    let unread = if subject.is_partly_unread() {
        Hit::Maybe
    } else {
        Hit::No
    };
    subject
        .runs
        .iter()
        .map(|run| hit_command(&run.words, rule).max(hit_mention(run, rule)))
        .fold(unread, Ord::max)
}

/// Where names ignore case, `GIT` runs git.
fn is_same_program(one: &str, other: &str) -> bool {
    base_name(one).eq_ignore_ascii_case(base_name(other))
}

/// Any program may be a wrapper. One word alone, as in `docker rm`, is no sign of that.
fn hit_mention(run: &Run, rule: &Terms) -> Hit {
    let [ruled, wanted @ ..] = rule.program_and_arguments() else {
        return Hit::No;
    };
    let is_ruled = |words: &[String]| {
        words
            .split_first()
            .is_some_and(|(program, rest)| is_same_program(program, ruled) && rest == wanted)
    };
    let is_mentioned =
        !wanted.is_empty() && run.mentions.windows(wanted.len() + 1).skip(1).any(is_ruled);
    if is_mentioned { Hit::Maybe } else { Hit::No }
}

fn hit_command(words: &[Word], rule: &Terms) -> Hit {
    let ([program, arguments @ ..], [ruled, wanted @ ..]) = (words, rule.program_and_arguments())
    else {
        return Hit::No;
    };
    if !is_same_program(&program.text, ruled) {
        return Hit::No;
    }
    let known = literal_start(arguments);
    if known.starts_with(wanted) && (!rule.exact || arguments.len() == wanted.len()) {
        return Hit::Yes;
    }
    // `git -C sub push`, `git push origin --force`, `rm -fr` and `git $verb` may be what the rule means.
    let (options, operands): (Vec<&String>, Vec<&String>) =
        wanted.iter().partition(|word| word.starts_with('-'));
    let is_short = |option: &str| option.starts_with('-') && !option.starts_with("--");
    let has_option = |option: &&String| {
        let has_letter = |letter: char| {
            arguments
                .iter()
                .any(|word| is_short(&word.text) && word.text.contains(letter))
        };
        arguments
            .iter()
            .any(|word| !word.is_literal || word.text.starts_with(option.as_str()))
            || is_short(option) && option.chars().all(has_letter)
    };
    let (mut awaited, mut follows_option) = (operands.into_iter().peekable(), false);
    for word in arguments {
        match awaited.peek() {
            Some(_) if !word.is_literal => return Hit::Maybe,
            Some(next) if **next == word.text => drop(awaited.next()),
            Some(_) if word.text.starts_with('-') || follows_option => {}
            _ => break,
        }
        follows_option = word.text.starts_with('-') && !word.text.contains('=');
    }
    if awaited.next().is_none() && options.iter().all(has_option) && !rule.exact {
        Hit::Maybe
    } else {
        Hit::No
    }
}
