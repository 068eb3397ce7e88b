//! A web page, as the text that a browser would show.

mod boxes;
mod css;
mod flow;
mod geometry;
mod paint;
mod parse;
mod scene;
mod style;
mod tree;

use crate::{Document, DocumentError, Format, Page, budget::Budget};
use css::Stylesheet;

/// Of matching selectors, working out values and comparing boxes.
const MOST_STEPS: usize = 100_000_000;

pub(crate) fn read(markup: &str) -> Result<Document, DocumentError> {
    let page = parse::parse(markup)?;
    let budget = Budget::new(MOST_STEPS, "the page has too many styles for its size");
    let stylesheet = Stylesheet::of(&page, &budget)?;
    let root = tree::build(&page, &stylesheet, &budget)?;
    let out_of_sight = geometry::lay_out(&root).out_of_sight(&budget)?;
    let (lines, hidden) = flow::lines(&root, &out_of_sight);

    let mut document = Document::new(Format::Html, vec![Page::of_lines(lines)]);
    document.hidden = hidden;
    Ok(document)
}
