use gate_values::fold;

use super::{Span, letters};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Digits,
    Letters,
    /// Any one other character.
    Mark(char),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token {
    pub class: Class,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub(super) fn span(&self) -> Span {
        self.start..self.end
    }

    pub(super) fn len(&self) -> usize {
        self.end - self.start
    }
}

/// `eur12,50` gives `eur`, `12`, `,` and `50`.
pub(super) fn split(text: &[char]) -> Vec<Token> {
    let mut tokens = Vec::<Token>::with_capacity(text.len() / 2);
    let mut last_touches_figures = false;
    for (index, &letter) in text.iter().enumerate() {
        let class = if letter.is_ascii_digit() {
            Class::Digits
        } else if letter.is_alphabetic() || fold::is_accent(letter) {
            Class::Letters
        } else {
            Class::Mark(letter)
        };

        // `总额usd` is two words.
        let touches_figures = !letter.is_ascii() && letters::touches_figures(letter);
        let may_go_on = !matches!(class, Class::Mark(_)) && touches_figures == last_touches_figures;
        last_touches_figures = touches_figures;

        match tokens.last_mut() {
            Some(last) if last.class == class && may_go_on => last.end += 1,
            _ => tokens.push(Token {
                class,
                start: index,
                end: index + 1,
            }),
        }
    }
    tokens
}
