//! Whether a deny or ask rule on a command applies.

use super::{Hit, ParsedCall, parsed_call::Run};
use crate::{
    Terms,
    shell::{Word, base_name, literal_start},
};

pub(super) fn hit(parsed: &ParsedCall, rule: &Terms) -> Hit {
    let mut strongest = Hit::maybe_if(parsed.is_partly_unread());
    for run in &parsed.runs {
        strongest = strongest.max(hit_command(&run.words, rule));
        strongest = strongest.max(hit_mention(run, rule));
    }
    strongest
}

/// Where names ignore case, `GIT` runs git.
fn is_same_program(one: &str, other: &str) -> bool {
    base_name(one).eq_ignore_ascii_case(base_name(other))
}

/// Any program may be a wrapper, so a rule on `git push` may apply to `tool git push`. A rule's one
/// word alone, as `rm` in `docker rm`, is no sign of that.
fn hit_mention(run: &Run, rule: &Terms) -> Hit {
    let [rule_program, wanted @ ..] = rule.program_and_arguments() else {
        return Hit::No;
    };
    let is_rule_command = |words: &[String]| {
        words
            .split_first()
            .is_some_and(|(program, rest)| is_same_program(program, rule_program) && rest == wanted)
    };
    let is_mentioned = !wanted.is_empty()
        && run
            .mentions
            .windows(wanted.len() + 1)
            .skip(1)
            .any(is_rule_command);
    Hit::maybe_if(is_mentioned)
}

fn hit_command(words: &[Word], rule: &Terms) -> Hit {
    let [program, arguments @ ..] = words else {
        return Hit::No;
    };
    let [rule_program, wanted @ ..] = rule.program_and_arguments() else {
        return Hit::No;
    };
    if !is_same_program(&program.text, rule_program) {
        return Hit::No;
    }

    let has_further_words = arguments.len() != wanted.len();
    if literal_start(arguments).starts_with(wanted) && !(rule.exact && has_further_words) {
        return Hit::Yes;
    }
    hit_rearranged(arguments, wanted, rule.exact)
}

/// `git -C sub push` and `git $verb` may be what a rule on `git push` means, and
/// `git push origin --force` what one on `git push --force` does.
fn hit_rearranged(arguments: &[Word], wanted: &[String], is_exact: bool) -> Hit {
    let (options, operands): (Vec<&String>, Vec<&String>) =
        wanted.iter().partition(|word| word.starts_with('-'));

    let mut awaited = operands.into_iter().peekable();
    let mut follows_option = false;
    for word in arguments {
        let Some(next) = awaited.peek() else { break };
        if !word.is_literal {
            return Hit::Maybe;
        }
        let is_option = word.text.starts_with('-');
        if **next == word.text {
            awaited.next();
        } else if !is_option && !follows_option {
            break;
        }
        follows_option = is_option && !word.text.contains('=');
    }

    let has_operands = awaited.next().is_none();
    let has_options = options
        .iter()
        .all(|option| may_have_option(arguments, option));
    Hit::maybe_if(has_operands && has_options && !is_exact)
}

/// `-rf` may be given as `-fr`, as `-r -f`, or in `$flags`.
fn may_have_option(arguments: &[Word], option: &str) -> bool {
    let is_short = |text: &str| text.starts_with('-') && !text.starts_with("--");
    let has_letter = |letter: char| {
        arguments
            .iter()
            .any(|word| is_short(&word.text) && word.text.contains(letter))
    };
    let may_be_whole = |word: &Word| !word.is_literal || word.text.starts_with(option);
    arguments.iter().any(may_be_whole) || (is_short(option) && option.chars().all(has_letter))
}
