//! The text of a cell, whose parts may each have a font of their own.

use roxmltree::Node;

use super::styles::{Font, Styles};
use crate::xml::{self, child};

#[derive(Clone)]
pub(super) struct Run {
    pub text: String,
    /// `None` is the cell's.
    pub font: Option<Font>,
}

/// Phonetic guides are left out.
pub(super) fn runs(item: Node, styles: &Styles) -> Vec<Run> {
    let run = |parent: Node| {
        Some(Run {
            text: unescaped(&xml::own_text(child(parent, "t")?)),
            font: child(parent, "rPr").map(|font| styles.font(font)),
        })
    };
    let parents = std::iter::once(item).chain(xml::children(item, "r"));
    parents.filter_map(run).collect()
}

/// `a_x000D_b` has a carriage return.
fn unescaped(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("_x") {
        plain.push_str(before);
        match escape(after) {
            Some((letter, following)) => {
                plain.push(letter);
                rest = following;
            }
            None => {
                plain.push_str("_x");
                rest = after;
            }
        }
    }
    plain + rest
}

fn escape(after_mark: &str) -> Option<(char, &str)> {
    let (hex, rest) = after_mark.split_at_checked(4)?;
    let letter = char::from_u32(u32::from_str_radix(hex, 16).ok()?)?;
    Some((letter, rest.strip_prefix('_')?))
}
