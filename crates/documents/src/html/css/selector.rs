//! Selectors, for a page that nobody has touched yet.
//!
//! The matcher knows no states and no pseudo-elements, so a selector is first written without them:
//! `a:link::after` becomes `a:is(a[href]):is(*)`, for the part `After`.

use cssparser::{ParseError, Parser, Token};
use scraper::selector::Simple;
use selectors::parser::{ParseRelative, SelectorList};

/// Has the weight of a pseudo-class, and matches nothing.
const NEVER: &str = ":nth-child(0)";
/// Has no weight, and matches anything.
const ALWAYS: &str = ":is(*)";
/// Of one selector, with those that it is nested in.
pub(super) const MOST_BYTES: usize = 2000;

/// What a selector styles.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(in crate::html) enum Part {
    #[default]
    Element,
    Before,
    After,
}

pub(super) struct Selector {
    pub matcher: selectors::parser::Selector<Simple>,
    pub part: Part,
}

/// One selector of a list, in terms that the matcher knows.
#[derive(Default)]
pub(super) struct Rewritten {
    pub text: String,
    part: Part,
    /// Whether something unknown was taken to match.
    pub is_guess: bool,
}

impl Rewritten {
    pub(super) fn parse(&self) -> Option<Selector> {
        let mut input = Parser::new(&self.text);
        let list = SelectorList::parse(&scraper::selector::Parser, &mut input, ParseRelative::No);
        Some(Selector {
            matcher: list.ok()?.slice().first()?.clone(),
            part: self.part,
        })
    }
}

/// `parent` has the selectors of the rule that this one is nested in.
pub(super) fn rewrite_list(input: &mut Parser, parent: Option<&str>) -> Vec<Rewritten> {
    input.parse_comma_separated_ignoring_errors(|input| {
        let mut rewriter = Rewriter {
            parent: parent.unwrap_or(":root"),
            names_parent: false,
            result: Rewritten::default(),
        };
        rewriter.rewrite(input);

        if let Some(parent) = parent.filter(|_| !rewriter.names_parent) {
            let text = &mut rewriter.result.text;
            text.insert_str(0, &format!(":is({parent}) "));
        }
        Ok::<_, ParseError<()>>(rewriter.result)
    })
}

struct Rewriter<'a> {
    parent: &'a str,
    names_parent: bool,
    result: Rewritten,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, input: &mut Parser) {
        loop {
            let start = input.position();
            let Ok(token) = input.next_including_whitespace() else {
                return;
            };
            match token {
                Token::Delim('&') => {
                    self.names_parent = true;
                    self.push(&[":is(", self.parent, ")"]);
                }
                Token::Colon => self.pseudo(input),
                Token::SquareBracketBlock => {
                    block_text(input);
                    self.push(&[input.slice_from(start)]);
                }
                _ => self.push(&[input.slice_from(start)]),
            }
        }
    }

    fn push(&mut self, pieces: &[&str]) {
        if self.result.text.len() <= MOST_BYTES {
            self.result.text.extend(pieces.iter().copied());
        }
    }

    fn guess(&mut self) {
        self.result.is_guess = true;
        self.push(&[ALWAYS]);
    }

    fn pseudo(&mut self, input: &mut Parser) {
        let is_element = input.try_parse(Parser::expect_colon).is_ok();
        match input.next_including_whitespace().cloned() {
            Ok(Token::Ident(name)) => self.plain(&name.to_ascii_lowercase(), is_element),
            Ok(Token::Function(name)) if !is_element => {
                self.function(&name.to_ascii_lowercase(), input);
            }
            _ => {
                self.result.is_guess = true;
                self.push(&[NEVER]);
            }
        }
    }

    fn plain(&mut self, name: &str, is_element: bool) {
        match name {
            "before" | "after" => {
                let is_before = name == "before";
                self.result.part = if is_before { Part::Before } else { Part::After };
                self.push(&[ALWAYS]);
            }
            "first-line" | "first-letter" | "details-content" => self.guess(),
            "backdrop" | "file-selector-button" | "marker" | "placeholder" | "selection" => {
                self.push(&[NEVER]);
            }
            // A browser drops the whole rule for a name that it does not know.
            _ if is_element || name.starts_with("-moz-") || name.starts_with("-ms-") => {
                self.result.is_guess |= !name.starts_with("-webkit-");
                self.push(&[NEVER]);
            }
            "root" | "empty" | "first-child" | "last-child" | "only-child" | "first-of-type"
            | "last-of-type" | "only-of-type" => self.push(&[":", name]),
            "hover" | "active" | "focus" | "focus-visible" | "focus-within" | "visited"
            | "target" | "host" => self.push(&[NEVER]),
            "link" | "any-link" => self.push(&[":is(a[href])"]),
            "checked" | "disabled" | "required" | "open" => self.push(&["[", name, "]"]),
            _ => self.guess(),
        }
    }

    fn function(&mut self, name: &str, input: &mut Parser) {
        if matches!(name, "is" | "where" | "not" | "has") {
            let start = self.result.text.len();
            let was_guess = std::mem::take(&mut self.result.is_guess);
            self.push(&[":", name, "("]);
            let inner = input.parse_nested_block(|inner| {
                self.rewrite(inner);
                Ok::<_, ParseError<()>>(())
            });
            self.push(&[")"]);

            if inner.is_err() || self.result.is_guess && name == "not" {
                self.result.text.truncate(start);
                self.guess();
            }
            self.result.is_guess |= was_guess;
            return;
        }

        let arguments = block_text(input);
        if name.starts_with("nth-") && !arguments.to_ascii_lowercase().contains("of") {
            self.push(&[":", name, "(", arguments, ")"]);
        } else {
            self.guess();
        }
    }
}

/// Skips the block that has just opened.
fn block_text<'i>(input: &mut Parser<'i>) -> &'i str {
    let text = input.parse_nested_block(|inner| {
        let start = inner.position();
        while inner.next().is_ok() {}
        Ok::<_, ParseError<()>>(inner.slice_from(start))
    });
    text.unwrap_or_default()
}
