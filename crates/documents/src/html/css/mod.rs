//! CSS: a page's own sheets, and the value of each property for an element.

mod cascade;
mod length;
mod matching;
mod media;
mod presentation;
mod properties;
mod selector;
mod stylesheet;
mod syntax;
mod value;

pub(super) use cascade::{Cascade, Declared, Values};
pub(super) use length::{Length, WINDOW};
pub(super) use properties::is_understood;
pub(super) use selector::Part;
pub(super) use stylesheet::Stylesheet;
pub(super) use value::{Rgba, Token, colour, keyword};
