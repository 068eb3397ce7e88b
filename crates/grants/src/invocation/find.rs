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

pub(super) fn read(
    mut invocation: Invocation,
    program: &Program,
    arguments: &[Word],
    context: Context,
) -> Invocation {
    let is_leading = |word: &&Word| {
        ["-H", "-L", "-P", "-E"]
            .iter()
            .any(|option| word.is(option))
    };
    let is_root = |word: &&Word| !word.text.starts_with('-') && !word.is("(") && !word.is("!");
    let leading = arguments.iter().take_while(is_leading).count();
    let mut roots = Vec::from_iter(arguments.iter().skip(leading).take_while(is_root).cloned());
    let expression = arguments.get(leading + roots.len()..).unwrap_or_default();
    if roots.is_empty() {
        roots.push(Word::literal("."));
    }
    let filter = Filter {
        follows_links: arguments
            .iter()
            .any(|word| program.roles_of(&word.text).contains(&OptionRole::Follow)),
        skips_links: pairs(expression).any(|(test, kind)| test.is("-type") && kind.is("f"))
            && !has_logic(expression),
        ..names_filter(expression, program)
    };
    let found = Vec::from_iter(roots.iter().map(|root| Access {
        below: Some(filter.clone()),
        ..Access::to(Action::List, root)
    }));
    roots.iter().for_each(|root| invocation.note_glob(root));
    invocation.accesses.extend(found.clone());
    invocation.prints_names = true;

    let mut words = expression.iter();
    while let Some(word) = words.next() {
        let roles = program.roles_of(&word.text);
        if roles.contains(&OptionRole::Reformats) {
            invocation.prints_names = false;
        }
        if ["-exec", "-execdir", "-ok", "-okdir"]
            .iter()
            .any(|action| word.is(action))
        {
            let command = Vec::from_iter(
                words
                    .by_ref()
                    .take_while(|word| !word.is(";") && !word.is("+"))
                    .cloned(),
            );
            invocation.run_on(&found, &command, "{}", context);
            invocation.prints_names = false;
            if !word.is("-exec") {
                invocation.doubt(format!("`{}` runs a command elsewhere", word.text));
            }
        } else if word.is("-delete") {
            invocation.doubt("`-delete` removes files".to_owned());
            invocation.accesses.extend(found.iter().map(|root| Access {
                action: Action::Write,
                ..root.clone()
            }));
        } else if roles.is_empty() || !word.is_literal {
            invocation.doubt(format!("`{}` is not a test that gate knows", word.text));
            invocation.accesses.extend(Access::guesses(word));
        } else if roles.iter().any(|role| role.values() > 0)
            && let Some(value) = words.next()
        {
            invocation.note_glob(value);
            if value.may_split {
                invocation.doubt(format!(
                    "`{}` is not known before it runs, and may be an action",
                    value.text
                ));
            }
            if roles.contains(&OptionRole::List) {
                invocation.accesses.push(Access::to(Action::List, value));
            }
        }
    }
    invocation
}

/// `-name '*.rs' -type f` finds only such names. After an action, beside an `-o` or under a `!`, a name proves nothing.
fn names_filter(expression: &[Word], program: &Program) -> Filter {
    let is_name = |word: &Word| program.roles_of(&word.text).contains(&OptionRole::Include);
    let is_action = |word: &Word| {
        ["-exec", "-ok", "-delete", "-print"]
            .iter()
            .any(|name| word.text.starts_with(name))
    };
    let mut filter = Filter::default();
    if expression
        .iter()
        .any(|word| word.is("-o") || word.is("-or") || word.is(","))
    {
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
        is_negated = word.is("!") || word.is("-not");
    }
    filter
}

fn pairs(expression: &[Word]) -> impl Iterator<Item = (&Word, &Word)> {
    expression.iter().zip(expression.iter().skip(1))
}

/// Whether `-type f` may be other than a condition on every file.
fn has_logic(expression: &[Word]) -> bool {
    let is_negation = |word: &Word| word.is("!") || word.is("-not");
    pairs(expression).any(|(word, next)| {
        word.is("-o")
            || word.is("-or")
            || word.is(",")
            || is_negation(word) && (next.is("-type") || next.is("("))
    })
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
        let inner = Self::read(&Vec::from_iter(command.iter().map(fill)), context.deeper());
        if inner.form != Form::Reading {
            let program = inner.name.join(" ");
            self.doubt(
                inner
                    .why_dangerous
                    .unwrap_or_else(|| format!("it runs `{program}` on the files that it finds")),
            );
        }
        self.globs.extend(inner.globs);
        self.may_run_input |= inner.may_run_input;
        for access in inner.accesses {
            if access.text != found_files().text || files.is_empty() {
                self.accesses.push(access);
                continue;
            }
            for file in files {
                // A recursive program takes all that is in a folder whose name matched.
                let below = if access.below.is_some() {
                    Some(Filter::default())
                } else {
                    file.below.clone()
                };
                // A program that is given a link's name opens what it leads to.
                let below = below.map(|filter| Filter {
                    opens_links: file.action == Action::List && !filter.skips_links,
                    ..filter
                });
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
    }
}
