//! A web page, as the text that a browser would show.

mod cascade;
mod flow;
mod style;
mod stylesheet;

use gate_values::WordList;
use scraper::Html;

use crate::{Document, DocumentError, Format, Page, layout};
use stylesheet::Stylesheet;

const MOST_DEPTH: usize = 200;
const MOST_TAGS: usize = 200_000;

static CONTAINERS: WordList = WordList::new(include_str!("../../data/html-containers.txt"));

pub(crate) fn read(markup: &str) -> Result<Document, DocumentError> {
    if markup.matches('<').count() > MOST_TAGS || rough_depth(markup) > 10 * MOST_DEPTH {
        return Err(DocumentError::Limit(
            "HTML may have 200,000 tags, nested 200 deep",
        ));
    }

    let page = Html::parse_document(markup);
    let stylesheet = Stylesheet::of(&page)?;
    let (words, hidden) = flow::lay_out(page.root_element(), &stylesheet)?;

    let mut document = Document::new(Format::Html, vec![Page::of_lines(layout::lines(words))]);
    document.hidden = hidden;
    Ok(document)
}

/// About how deep it is, found without the parser, whose time grows with the square of the depth.
/// `<div><div></div><p><p>` gives 2.
fn rough_depth(markup: &str) -> usize {
    let mut open = 0_usize;
    let mut deepest = 0;
    for tag in markup.split('<').skip(1) {
        match tag.strip_prefix('/') {
            Some(closing) if is_container(closing) => open = open.saturating_sub(1),
            None if is_container(tag) => open += 1,
            _ => {}
        }
        deepest = deepest.max(open);
    }
    deepest
}

/// `tag` begins with the element's name.
fn is_container(tag: &str) -> bool {
    let name = tag.split(|c: char| !c.is_ascii_alphanumeric()).next();
    name.is_some_and(|name| CONTAINERS.contains_ignore_case(name))
}
