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

use scraper::ElementRef;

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
    document.may_look_different =
        stylesheet.has_link || page.root_element().descendent_elements().any(runs_script);
    Ok(document)
}

/// Whether it runs code before any click. A `<script>` of JSON only holds data.
fn runs_script(element: ElementRef) -> bool {
    let element = element.value();
    if element.name() == "script" {
        let kind = element.attr("type").unwrap_or_default();
        return !kind.trim().to_ascii_lowercase().ends_with("json");
    }
    element
        .attrs()
        .any(|(name, _)| name.starts_with("on") && name != "onclick")
}
