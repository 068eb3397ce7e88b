//! The text in layers that are switched off, which the interpreter skips.

use std::collections::HashSet;

use hayro::{
    hayro_interpret::InterpreterCache,
    hayro_syntax::{Pdf, object::Dict, page::Page},
};

use super::{
    drawing::{Drawing, Letter},
    fonts::Fonts,
    visibility::Sight,
};

pub(super) const SWITCHED_OFF: Sight = Sight::Hidden("it is in a layer that is switched off");

/// A file that switches nothing off.
const NO_LAYERS: &[u8] = b"%PDF-1.7\n1 0 obj\n<</Type/Catalog/Pages 2 0 R>>\nendobj\n\
    2 0 obj\n<</Type/Pages/Kids[3 0 R]/Count 1>>\nendobj\n\
    3 0 obj\n<</Type/Page/Parent 2 0 R>>\nendobj\ntrailer\n<</Root 1 0 R>>\n%%EOF\n";

/// The letters that the page has with all its layers on, and that `shown` lacks.
pub(super) fn switched_off(page: &Page, shown: &Drawing) -> Vec<Letter> {
    let catalog = page.xref().get::<Dict>(page.xref().root_id());
    if !catalog.is_some_and(|catalog| catalog.contains_key("OCProperties")) {
        return Vec::new();
    }
    let Ok(no_layers) = Pdf::new(NO_LAYERS.to_vec()) else {
        return Vec::new();
    };

    let place = |letter: &Letter| [letter.origin.x, letter.origin.y].map(f64::to_bits);
    let shown: HashSet<_> = shown.letters.iter().map(place).collect();
    let mut fonts = Fonts::default();
    let all = super::interpret(page, no_layers.xref(), &InterpreterCache::new(), &mut fonts);
    let mut letters = all.finish().letters;
    letters.retain(|letter| !shown.contains(&place(letter)));
    letters
}
