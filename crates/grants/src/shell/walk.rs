//! Visits all that bash would run. Every match here is exhaustive, so that new syntax cannot slip by.

use std::io::Read;

use brush_parser::{
    Parser, ParserOptions,
    ast::{
        self, CommandPrefixOrSuffixItem as Item, CompoundCommand, IoFileRedirectKind, IoFileRedirectTarget, IoRedirect,
    },
    word::{self, ParameterExpr, WordPiece, WordPieceWithSource},
};

use super::{Script, Word};

pub(super) fn script(line: &str) -> Script {
    let mut script = Script::default();
    script.program(line);
    script
}

impl Script {
    fn program(&mut self, text: &str) {
        // The tokenizer loops for ever if the text ends on the line that opens a here-document with an empty delimiter.
        let end = if text.contains("<<") { "\n" } else { "" };
        if !end.is_empty() && text.ends_with('\\') {
            return self.unread.push("the command ends in a backslash".to_owned());
        }
        match Parser::new(text.as_bytes().chain(end.as_bytes()), &ParserOptions::default()).parse_program() {
            Ok(program) => program.complete_commands.iter().for_each(|list| self.list(list)),
            Err(error) => self.unread.push(format!("the command is not valid shell: {error}")),
        }
    }

    fn list(&mut self, list: &ast::CompoundList) {
        for ast::CompoundListItem(chain, _) in &list.0 {
            let others = chain.additional.iter().map(|(ast::AndOr::And(pipeline) | ast::AndOr::Or(pipeline))| pipeline);
            [&chain.first]
                .into_iter()
                .chain(others)
                .flat_map(|pipeline| &pipeline.seq)
                .for_each(|command| self.command(command));
        }
    }

    fn command(&mut self, command: &ast::Command) {
        let (compound, redirects) = match command {
            ast::Command::Simple(simple) => return self.simple(simple),
            ast::Command::ExtendedTest(test, redirects) => {
                self.effects.push("no prefix covers `[[ ]]`".to_owned());
                self.test(&test.expr);
                return redirects.iter().flat_map(|list| &list.0).for_each(|redirect| self.redirect(redirect));
            }
            ast::Command::Compound(compound, redirects) => (compound, redirects),
            ast::Command::Function(function) => {
                self.effects.push(format!("it defines the function `{}`", function.fname.value));
                (&function.body.0, &function.body.1)
            }
        };
        self.compound(compound);
        redirects.iter().flat_map(|list| &list.0).for_each(|redirect| self.redirect(redirect));
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.list(&subshell.list),
            CompoundCommand::WhileClause(looped) | CompoundCommand::UntilClause(looped) => {
                [&looped.0, &looped.1.list].into_iter().for_each(|list| self.list(list))
            }
            CompoundCommand::ForClause(looped) => {
                // PATH and its kind change what the body's commands are; zsh ties `path` to it.
                if looped.variable_name.contains(char::is_uppercase) || looped.variable_name == "path" {
                    self.effects.push(format!("it sets the variable `{}`", looped.variable_name));
                }
                looped.values.iter().flatten().for_each(|value| drop(self.word(&value.value)));
                self.list(&looped.body.list);
            }
            CompoundCommand::IfClause(branch) => {
                let others =
                    branch.elses.iter().flatten().flat_map(|other| other.condition.iter().chain([&other.body]));
                [&branch.condition, &branch.then].into_iter().chain(others).for_each(|list| self.list(list));
            }
            CompoundCommand::CaseClause(choice) => {
                choice
                    .cases
                    .iter()
                    .flat_map(|case| &case.patterns)
                    .chain([&choice.value])
                    .for_each(|word| drop(self.word(&word.value)));
                choice.cases.iter().flat_map(|case| &case.cmd).for_each(|list| self.list(list));
            }
            CompoundCommand::Coprocess(coprocess) => self.command(&coprocess.body),
            CompoundCommand::ArithmeticForClause(looped) => {
                self.arithmetic();
                self.list(&looped.body.list);
            }
            CompoundCommand::Arithmetic(_) => self.arithmetic(),
        }
    }

    fn test(&mut self, test: &ast::ExtendedTestExpr) {
        use ast::{BinaryPredicate::*, ExtendedTestExpr::*, UnaryPredicate::*};
        match test {
            And(left, right) | Or(left, right) => [left, right].into_iter().for_each(|side| self.test(side)),
            Not(inner) | Parenthesized(inner) => self.test(inner),
            UnaryTest(predicate, operand) => {
                let name = self.word(&operand.value);
                if matches!(predicate, ShellVariableIsSetAndAssigned | ShellVariableIsSetAndNameRef)
                    && (!name.is_literal || name.text.contains('['))
                {
                    self.arithmetic();
                }
            }
            BinaryTest(predicate, left, right) => {
                let is_number = |word: &Word| {
                    ["$?", "$#"].contains(&word.text.as_str()) || word.text.bytes().all(|byte| byte.is_ascii_digit())
                };
                let are_numbers = [left, right].map(|side| self.word(&side.value)).iter().all(is_number);
                let is_arithmetic = matches!(
                    predicate,
                    ArithmeticEqualTo
                        | ArithmeticNotEqualTo
                        | ArithmeticLessThan
                        | ArithmeticLessThanOrEqualTo
                        | ArithmeticGreaterThan
                        | ArithmeticGreaterThanOrEqualTo
                );
                if is_arithmetic && !are_numbers {
                    self.arithmetic();
                }
            }
        }
    }

    /// Visits text that bash cuts out before it looks for here-documents, so that their bodies could end it.
    fn cut_out(&mut self, visit: impl FnOnce(&mut Self)) {
        let sealed = self.sealed.len();
        visit(self);
        self.sealed.truncate(sealed);
    }

    /// Bash runs what a variable holds in an array index.
    fn arithmetic(&mut self) {
        self.unread.push("arithmetic can run commands".to_owned());
    }

    fn simple(&mut self, command: &ast::SimpleCommand) {
        let mut words = Vec::new();
        command.prefix.iter().flat_map(|prefix| &prefix.0).for_each(|item| self.item(item, &mut words));
        words.extend(command.word_or_name.as_ref().map(|name| self.word(&name.value)));
        command.suffix.iter().flat_map(|suffix| &suffix.0).for_each(|item| self.item(item, &mut words));
        if let Some(program) = words.first() {
            self.unread
                .extend((!program.is_literal).then(|| format!("`{}` is not known before it runs", program.text)));
            self.commands.push(words);
        }
    }

    fn item(&mut self, item: &Item, words: &mut Vec<Word>) {
        match item {
            Item::IoRedirect(redirect) => self.redirect(redirect),
            Item::AssignmentWord(_, word) if words.is_empty() => {
                let assigned = self.word(&word.value).text;
                let name = assigned.split('=').next().unwrap_or_default();
                if name.contains('[') {
                    self.arithmetic()
                } else {
                    self.effects.push(format!("it sets the variable `{name}`"))
                }
            }
            Item::Word(word) | Item::AssignmentWord(_, word) => words.push(self.word(&word.value)),
            Item::ProcessSubstitution(_, subshell) => {
                self.list(&subshell.list);
                words.push(Word { start: "/dev/fd/".to_owned(), ..Word::unknown("<(…)") });
            }
        }
    }

    fn redirect(&mut self, redirect: &IoRedirect) {
        match redirect {
            IoRedirect::HereString(_, word) => {
                let input = self.word(&word.value).text;
                self.inputs.push(input);
            }
            IoRedirect::HereDocument(_, document) if document.requires_expansion => {
                let body = &document.doc.value;
                let pieces = word::parse_heredoc(body, &ParserOptions::default()).ok();
                self.cut_out(|script| drop(script.pieces(body, pieces, true)));
                self.inputs.push(body.clone());
            }
            IoRedirect::HereDocument(_, document) => {
                self.sealed.push((document.doc.value.clone(), document.remove_tabs));
                self.inputs.push(document.doc.value.clone());
            }
            IoRedirect::File(_, _, IoFileRedirectTarget::Fd(_)) => {}
            IoRedirect::File(_, _, IoFileRedirectTarget::ProcessSubstitution(_, subshell)) => self.list(&subshell.list),
            IoRedirect::OutputAndError(target, _) => self.open(&target.value, false),
            IoRedirect::File(_, _, IoFileRedirectTarget::Duplicate(target))
                if target.value.trim_end_matches('-').bytes().all(|byte| byte.is_ascii_digit()) => {}
            IoRedirect::File(
                _,
                kind,
                IoFileRedirectTarget::Filename(target) | IoFileRedirectTarget::Duplicate(target),
            ) => {
                self.open(&target.value, matches!(kind, IoFileRedirectKind::Read));
            }
        }
    }

    fn open(&mut self, target: &str, is_read: bool) {
        let target = self.word(target);
        match (is_read, target.is_literal, target.text.as_str()) {
            (_, true, "/dev/null") => {}
            // Bash opens a socket for /dev/tcp/HOST/PORT.
            (true, true, name) if !name.starts_with("/dev/tcp") && !name.starts_with("/dev/udp") => {}
            (true, _, name) => self.effects.push(format!("it opens `{name}`")),
            (false, _, name) => {
                self.effects.push(format!("it writes to `{name}`"));
                self.targets.push(target);
            }
        }
    }

    fn word(&mut self, written: &str) -> Word {
        self.pieces(written, word::parse(written, &ParserOptions::default()).ok(), false)
    }

    fn pieces(&mut self, written: &str, pieces: Option<Vec<WordPieceWithSource>>, is_quoted: bool) -> Word {
        let mut word = Word { is_literal: pieces.is_some(), ..Word::unknown("") };
        if pieces.is_none() {
            self.unread.push(format!("`{written}` could not be parsed"));
        }
        for WordPieceWithSource { piece, start_index, end_index } in pieces.into_iter().flatten() {
            let source = written.get(start_index..end_index).unwrap_or_default();
            let mut start = String::new();
            let may_split = match &piece {
                WordPiece::DoubleQuotedSequence(_) | WordPiece::GettextDoubleQuotedSequence(_) => {
                    source.contains("$@") || source.contains("${@") || source.contains("[@]")
                }
                WordPiece::ParameterExpansion(_)
                | WordPiece::CommandSubstitution(_)
                | WordPiece::BackquotedCommandSubstitution(_) => !is_quoted,
                _ => false,
            };
            let (text, is_literal) = match piece {
                WordPiece::Text(text) => {
                    if text.contains('`') || text.contains("$(") || text.contains("${") || text.contains("$[") {
                        self.unread.push(format!("`{text}` could not be parsed"));
                    }
                    let expands = text.contains(['*', '?', '('])
                        || text.contains('[') && written.contains(']')
                        || text.contains('{') && (written.contains(',') || written.contains(".."));
                    start = before_pattern(&text).to_owned();
                    (text, is_quoted || !expands)
                }
                WordPiece::SingleQuotedText(text) => (text, true),
                WordPiece::EscapeSequence(escape) => (escape.chars().skip(1).filter(|c| *c != '\n').collect(), true),
                WordPiece::TildeExpansion(_) => (source.to_owned(), true),
                WordPiece::AnsiCQuotedText(text) => (text.clone(), !text.contains('\\')),
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    let inner = self.pieces(written, Some(inner), true);
                    start = inner.start;
                    (inner.text, inner.is_literal)
                }
                WordPiece::CommandSubstitution(text) => self.expansion(source, |script| script.program(&text)),
                WordPiece::BackquotedCommandSubstitution(text) => self.expansion(source, |script| {
                    script.unread.extend(
                        source.contains('\\').then(|| "an escape inside backticks changes what runs".to_owned()),
                    );
                    script.cut_out(|script| script.program(&text));
                }),
                WordPiece::ParameterExpansion(expression) => {
                    self.expansion(source, |script| script.parameter(&expression, source))
                }
                WordPiece::ArithmeticExpression(sum)
                    if sum.value.chars().all(|c| c.is_ascii_digit() || " +-*/%()".contains(c)) =>
                {
                    (source.to_owned(), false)
                }
                WordPiece::ArithmeticExpression(_) => self.expansion(source, Self::arithmetic),
            };
            if may_split {
                word.start.clear();
            } else if word.is_literal {
                word.start += if is_literal { &text } else { &start };
            }
            word.text += &text;
            word.is_literal &= is_literal;
        }
        word
    }

    fn expansion(&mut self, source: &str, visit: impl FnOnce(&mut Self)) -> (String, bool) {
        visit(self);
        (source.to_owned(), false)
    }

    /// Only the forms that read a variable. Others can assign, index or evaluate.
    fn parameter(&mut self, expression: &ParameterExpr, source: &str) {
        use ParameterExpr::*;
        let (parameter, operand) = match expression {
            ParameterExpr::Parameter { parameter, indirect: false }
            | ParameterLength { parameter, indirect: false } => (Some(parameter), None),
            UseDefaultValues { parameter, indirect: false, default_value: operand, .. }
            | UseAlternativeValue { parameter, indirect: false, alternative_value: operand, .. }
            | RemoveSmallestSuffixPattern { parameter, indirect: false, pattern: operand }
            | RemoveLargestSuffixPattern { parameter, indirect: false, pattern: operand }
            | RemoveSmallestPrefixPattern { parameter, indirect: false, pattern: operand }
            | RemoveLargestPrefixPattern { parameter, indirect: false, pattern: operand } => {
                (Some(parameter), operand.as_deref())
            }
            _ => (None, None),
        };
        // Inside double quotes, an operand's single quotes protect nothing; outside, it may substitute a process.
        let is_doubtful = operand.is_some_and(|operand| {
            operand.contains('\'') && operand.contains(['$', '`']) || operand.contains("<(") || operand.contains(">(")
        });
        if is_doubtful || parameter.is_none_or(|parameter| matches!(parameter, word::Parameter::NamedWithIndex { .. }))
        {
            self.unread.push(format!("`{source}` can assign or evaluate"));
        }
        operand.into_iter().for_each(|operand| self.cut_out(|script| drop(script.word(operand))));
    }
}

/// The text before its first wildcard, brace or `@(…)`.
fn before_pattern(text: &str) -> &str {
    let start = text.split(['*', '?', '[', '{', '(']).next().unwrap_or_default();
    if text.contains('(') { start.trim_end_matches(['@', '+', '!']) } else { start }
}
