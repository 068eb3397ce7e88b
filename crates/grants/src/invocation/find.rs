//! `find ROOT... EXPRESSION`, and the commands that it runs on what it finds.

use super::{Context, Invocation};
use crate::{
    access::{Access, Action, Filter},
    programs::{Form, OptionRole, Program},
    shell::Word,
};

/// Stands for the files that a command is given by `find` or `xargs`.
pub(super) fn found_files() -> Word {
    Word {
        start: "./".to_owned(),
        ..Word::unknown("{}")
    }
}

/// `find src -name '*.rs' -exec cat {} +` lists, and then reads, each `*.rs` below `src`.
pub(super) fn read(
    mut invocation: Invocation,
    program: &Program,
    arguments: &[Word],
    context: Context,
) -> Invocation {
    let (roots, expression) = split_roots(arguments);
    let follows_links = arguments
        .iter()
        .any(|word| program.roles_of(&word.text).contains(&OptionRole::Follow));
    let tests_for_file = pairs(expression).any(|(test, kind)| test.is("-type") && kind.is("f"));
    let filter = Filter {
        follows_links,
        skips_links: tests_for_file && !has_logic(expression),
        ..names_filter(expression, program)
    };

    let mut found = Vec::new();
    for root in &roots {
        invocation.note_glob(root);
        found.push(Access {
            below: Some(filter.clone()),
            ..Access::to(Action::List, root)
        });
    }
    invocation.accesses.extend(found.iter().cloned());
    invocation.prints_names = true;

    read_expression(&mut invocation, program, expression, &found, context);
    invocation
}

/// `-L a b -name x` has the roots `a` and `b`. With none, the root is `.`.
fn split_roots(arguments: &[Word]) -> (Vec<Word>, &[Word]) {
    let is_root = |word: &&Word| !word.text.starts_with('-') && !word.is("(") && !word.is("!");
    let leading = arguments
        .iter()
        .take_while(|word| word.is_any(&["-H", "-L", "-P", "-E"]))
        .count();
    let mut roots: Vec<Word> = arguments
        .iter()
        .skip(leading)
        .take_while(is_root)
        .cloned()
        .collect();
    let expression = arguments.get(leading + roots.len()..).unwrap_or_default();
    if roots.is_empty() {
        roots.push(Word::literal("."));
    }
    (roots, expression)
}

/// Adds what the tests and actions do to the files that are `found`.
fn read_expression(
    invocation: &mut Invocation,
    program: &Program,
    expression: &[Word],
    found: &[Access],
    context: Context,
) {
    let mut words = expression.iter();
    while let Some(word) = words.next() {
        let roles = program.roles_of(&word.text);
        if roles.contains(&OptionRole::Reformats) {
            invocation.prints_names = false;
        }

        if word.is_any(&["-exec", "-execdir", "-ok", "-okdir"]) {
            let command: Vec<Word> = words
                .by_ref()
                .take_while(|word| !word.is_any(&[";", "+"]))
                .cloned()
                .collect();
            invocation.run_on(found, &command, "{}", context);
            invocation.prints_names = false;
            if !word.is("-exec") {
                invocation.mark_dangerous(format!("`{}` runs a command elsewhere", word.text));
            }
        } else if word.is("-delete") {
            invocation.mark_dangerous("`-delete` removes files".to_owned());
            for root in found {
                invocation.accesses.push(Access {
                    action: Action::Write,
                    ..root.clone()
                });
            }
        } else if roles.is_empty() || !word.is_literal {
            invocation.mark_dangerous(format!("`{}` is not a test that gate knows", word.text));
            invocation.accesses.extend(Access::guesses(word));
        } else if roles.iter().any(|role| role.values() > 0)
            && let Some(value) = words.next()
        {
            invocation.note_glob(value);
            if value.may_split {
                invocation.mark_dangerous(format!(
                    "`{}` is not known before it runs, and may be an action",
                    value.text
                ));
            }
            if roles.contains(&OptionRole::List) {
                invocation.accesses.push(Access::to(Action::List, value));
            }
        }
    }
}

/// `-name '*.rs' -type f` finds only such names. After an action, beside an `-o` or under a `!`, a
/// name proves nothing.
fn names_filter(expression: &[Word], program: &Program) -> Filter {
    let is_name = |word: &Word| program.roles_of(&word.text).contains(&OptionRole::Include);
    let is_action = |word: &Word| {
        ["-exec", "-ok", "-delete", "-print"]
            .iter()
            .any(|name| word.text.starts_with(name))
    };
    let mut filter = Filter::default();
    if expression.iter().any(is_alternative) {
        return filter;
    }
    let mut is_negated = false;
    for (word, next) in pairs(expression) {
        if is_action(word) || word.is("(") {
            break;
        }
        if is_name(word) && !is_negated {
            filter.include(next);
        }
        is_negated = is_negation(word);
    }
    filter
}

fn pairs(expression: &[Word]) -> impl Iterator<Item = (&Word, &Word)> {
    expression.iter().zip(expression.iter().skip(1))
}

/// Whether `-type f` may be other than a condition on every file, as in `! -type f` or
/// `-type f -o -name a`.
fn has_logic(expression: &[Word]) -> bool {
    pairs(expression).any(|(word, next)| {
        is_alternative(word) || (is_negation(word) && next.is_any(&["-type", "("]))
    })
}

fn is_alternative(word: &Word) -> bool {
    word.is_any(&["-o", "-or", ","])
}

fn is_negation(word: &Word) -> bool {
    word.is_any(&["!", "-not"])
}

impl Invocation {
    /// Adds a command that gets `files` in place of `marker`.
    pub(super) fn run_on(
        &mut self,
        files: &[Access],
        command: &[Word],
        marker: &str,
        context: Context,
    ) {
        let fill = |word: &Word| match word.text.as_str() {
            text if text == marker => found_files(),
            text if text.contains(marker) => Word::unknown(&format!("{text} (with a file's name)")),
            _ => word.clone(),
        };
        let command: Vec<Word> = command.iter().map(fill).collect();
        let inner = Self::read(&command, context.deeper());

        if inner.form != Form::Reading {
            let program = inner.name.join(" ");
            let why = inner
                .why_dangerous
                .unwrap_or_else(|| format!("it runs `{program}` on the files that it finds"));
            self.mark_dangerous(why);
        }
        self.globs.extend(inner.globs);
        self.may_run_input |= inner.may_run_input;
        for access in inner.accesses {
            if access.text != found_files().text || files.is_empty() {
                self.accesses.push(access);
                continue;
            }
            for file in files {
                self.apply_to_file(&access, file);
            }
        }
    }

    /// Adds what a command's access to its `{}` does to a file that was found.
    fn apply_to_file(&mut self, access: &Access, file: &Access) {
        // A recursive program takes all that is in a folder whose name matched.
        let mut below = match access.below {
            Some(_) => Some(Filter::default()),
            None => file.below.clone(),
        };
        // A program that is given a link's name opens what it leads to.
        if let Some(filter) = &mut below {
            filter.opens_links = file.action == Action::List && !filter.skips_links;
        }

        // Whatever an unknown program does, it may do to each file.
        let actions: &[Action] = if access.action == Action::Any {
            &[Action::Read, Action::Write]
        } else {
            &[access.action]
        };
        for &action in actions {
            self.accesses.push(Access {
                action,
                below: below.clone(),
                ..file.clone()
            });
        }
    }
}
