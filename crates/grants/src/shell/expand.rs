//! Reads a word, and visits the commands that its expansions would run.

use brush_parser::{
    ParserOptions,
    word::{self, Parameter, ParameterExpr, TildeExpr, WordPiece, WordPieceWithSource},
};

use super::{Word, walk::Walker};
use crate::patterns::{Patterns, TOP};

impl Walker {
    pub(super) fn word(&mut self, written: &str) -> Word {
        let pieces = word::parse(written, &ParserOptions::default()).ok();
        let mut word = self.pieces(written, pieces, false);
        if !word.is_literal {
            word.patterns = word.patterns.with_braces_expanded();
        }
        word
    }

    pub(super) fn here_document(&mut self, body: &str) {
        let pieces = word::parse_heredoc(body, &ParserOptions::default()).ok();
        self.cut_out(|walker| {
            walker.pieces(body, pieces, true);
        });
    }

    fn pieces(
        &mut self,
        written: &str,
        pieces: Option<Vec<WordPieceWithSource>>,
        is_quoted: bool,
    ) -> Word {
        let Some(pieces) = pieces else {
            self.note_unread(format!("`{written}` could not be parsed"));
            return Word::unknown("");
        };
        let mut word = Word::literal("");
        for WordPieceWithSource {
            piece,
            start_index,
            end_index,
        } in pieces
        {
            let source = written.get(start_index..end_index).unwrap_or_default();
            let mut next = self.piece(piece, source, written, is_quoted);
            // The home or current folder is known only where a path starts.
            let names_folder = !next.is_literal && next.start == "/" && next.text.starts_with('$');
            if names_folder && !word.text.is_empty() && !word.text.ends_with('=') {
                next.patterns = Patterns::unknown();
            }
            word.push(&next);
        }
        word
    }

    fn piece(&mut self, piece: WordPiece, source: &str, written: &str, is_quoted: bool) -> Word {
        let unknown = || Word {
            may_split: !is_quoted,
            ..Word::unknown(source)
        };
        match piece {
            WordPiece::Text(text) => {
                // The parser leaves an expansion that it does not understand as plain text.
                if ["`", "$(", "${", "$["]
                    .iter()
                    .any(|opener| text.contains(opener))
                {
                    self.note_unread(format!("`{text}` could not be parsed"));
                }
                if is_quoted {
                    Word::literal(&text)
                } else {
                    unquoted(&text, written)
                }
            }
            WordPiece::SingleQuotedText(text) => Word::literal(&text),
            WordPiece::EscapeSequence(escape) => {
                let escaped: String = escape.chars().skip(1).filter(|c| *c != '\n').collect();
                Word::literal(&escaped)
            }
            WordPiece::TildeExpansion(tilde) => {
                let patterns = match tilde {
                    TildeExpr::Home => Patterns::one("~"),
                    _ => Patterns::unknown(),
                };
                Word {
                    patterns,
                    ..Word::literal(source)
                }
            }
            WordPiece::AnsiCQuotedText(text) if text.contains('\\') => Word::unknown(&text),
            WordPiece::AnsiCQuotedText(text) => Word::literal(&text),
            WordPiece::DoubleQuotedSequence(inner)
            | WordPiece::GettextDoubleQuotedSequence(inner) => {
                let mut inner = self.pieces(written, Some(inner), true);
                inner.may_split =
                    source.contains("$@") || source.contains("${@") || source.contains("[@]");
                inner
            }
            WordPiece::CommandSubstitution(text) => {
                self.in_subshell(|walker| walker.program(&text));
                self.output_of(&text, source).unwrap_or_else(unknown)
            }
            WordPiece::BackquotedCommandSubstitution(text) => {
                if source.contains('\\') {
                    self.note_unread("an escape inside backticks changes what runs");
                }
                self.cut_out(|walker| walker.in_subshell(|walker| walker.program(&text)));
                unknown()
            }
            WordPiece::ParameterExpansion(expression) => {
                self.parameter(&expression, source);
                self.value(&expression, source, is_quoted)
                    .unwrap_or_else(unknown)
            }
            WordPiece::ArithmeticExpression(sum) => {
                let is_plain = |c: char| c.is_ascii_digit() || " +-*/%()".contains(c);
                if !sum.value.chars().all(is_plain) {
                    self.arithmetic();
                }
                Word::unknown(source)
            }
        }
    }

    /// The output of the few commands that agents substitute all the time: `$(pwd)` is the current
    /// folder, and `$(git rev-parse HEAD)` is one revision.
    fn output_of(&self, command: &str, source: &str) -> Option<Word> {
        let revision = || Word {
            start: "ref".to_owned(),
            patterns: Patterns::one("ref"),
            ..Word::unknown(source)
        };
        let is_name = |word: &str| {
            word.chars()
                .all(|c| c.is_ascii_alphanumeric() || "/_-.".contains(c))
        };
        match Vec::from_iter(command.split_whitespace()).as_slice() {
            ["pwd"] => Some(folder(source, ".")),
            ["git", "rev-parse", "--show-toplevel"] if self.folders == Patterns::here() => {
                Some(folder(source, TOP))
            }
            ["git", "branch", "--show-current"]
            | ["git", "rev-parse", "HEAD"]
            | ["git", "rev-parse", "--abbrev-ref" | "--short", "HEAD"] => Some(revision()),
            ["git", "merge-base", one, other] if is_name(one) && is_name(other) => Some(revision()),
            _ => None,
        }
    }

    fn value(&self, expression: &ParameterExpr, source: &str, is_quoted: bool) -> Option<Word> {
        let ParameterExpr::Parameter {
            parameter: Parameter::Named(name),
            indirect: false,
        } = expression
        else {
            return None;
        };
        match name.as_str() {
            "HOME" => Some(folder(source, "~")),
            "PWD" => Some(folder(source, ".")),
            name => self.variables.expand(name, source, is_quoted),
        }
    }

    /// Accepts the forms that only read a variable, such as `${a:-b}`. Others, such as `${a:=b}`
    /// and `${a[i]}`, can assign or evaluate, and leave the line unread.
    fn parameter(&mut self, expression: &ParameterExpr, source: &str) {
        use ParameterExpr::*;
        let (parameter, operand) = match expression {
            ParameterExpr::Parameter {
                parameter,
                indirect: false,
            }
            | ParameterLength {
                parameter,
                indirect: false,
            } => (Some(parameter), None),
            UseDefaultValues {
                parameter,
                indirect: false,
                default_value: operand,
                ..
            }
            | UseAlternativeValue {
                parameter,
                indirect: false,
                alternative_value: operand,
                ..
            }
            | RemoveSmallestSuffixPattern {
                parameter,
                indirect: false,
                pattern: operand,
            }
            | RemoveLargestSuffixPattern {
                parameter,
                indirect: false,
                pattern: operand,
            }
            | RemoveSmallestPrefixPattern {
                parameter,
                indirect: false,
                pattern: operand,
            }
            | RemoveLargestPrefixPattern {
                parameter,
                indirect: false,
                pattern: operand,
            } => (Some(parameter), operand.as_deref()),
            _ => (None, None),
        };
        // Inside double quotes, an operand's single quotes protect nothing; outside, it may
        // substitute a process.
        let is_doubtful = operand.is_some_and(|operand| {
            (operand.contains('\'') && operand.contains(['$', '`']))
                || operand.contains("<(")
                || operand.contains(">(")
        });
        let only_reads = parameter
            .is_some_and(|parameter| !matches!(parameter, word::Parameter::NamedWithIndex { .. }));
        if is_doubtful || !only_reads {
            self.note_unread(format!("`{source}` can assign or evaluate"));
        }
        if let Some(
            word::Parameter::Named(name) | word::Parameter::NamedWithAllIndices { name, .. },
        ) = parameter
        {
            self.script.variables.push(name.clone());
        }
        if let Some(operand) = operand {
            self.cut_out(|walker| {
                walker.word(operand);
            });
        }
    }

    /// Visits text that bash cuts out before it looks for here-documents, so that their bodies
    /// could end it.
    fn cut_out(&mut self, visit: impl FnOnce(&mut Self)) {
        let quoted_bodies = self.script.quoted_bodies.len();
        visit(self);
        self.script.quoted_bodies.truncate(quoted_bodies);
    }
}

fn folder(source: &str, pattern: &str) -> Word {
    Word {
        start: "/".to_owned(),
        patterns: Patterns::one(pattern),
        ..Word::unknown(source)
    }
}

/// Text in which wildcards and braces count: `*.rs` expands, and `[` alone does not. They may close
/// in another piece of the word, which is `written`.
fn unquoted(text: &str, written: &str) -> Word {
    let expands = text.contains(['*', '?', '('])
        || (text.contains('[') && written.contains(']'))
        || (text.contains('{') && (written.contains(',') || written.contains("..")));
    let patterns = match text {
        // An extended glob.
        _ if text.contains('(') => Patterns::unknown(),
        _ if expands => Patterns::one(text),
        _ => Patterns::one(text.replace('[', r"\[")),
    };
    if !expands {
        return Word {
            patterns,
            ..Word::literal(text)
        };
    }
    Word {
        start: before_pattern(text).to_owned(),
        patterns,
        ..Word::unknown(text)
    }
}

/// The text before the first wildcard, brace or extended glob: `src/a*` and `src/a@(b)` both give
/// `src/a`.
fn before_pattern(text: &str) -> &str {
    let start = text
        .split(['*', '?', '[', '{', '('])
        .next()
        .unwrap_or_default();
    if text.contains('(') {
        start.trim_end_matches(['@', '+', '!'])
    } else {
        start
    }
}
