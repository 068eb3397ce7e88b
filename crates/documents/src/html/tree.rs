//! A page's elements and texts, each with its style.

use std::{borrow::Cow, collections::HashSet};

use gate_values::WordList;
use scraper::{ElementRef, Html};

use super::{
    boxes::{self, Display},
    css::{Cascade, Declared, Part, Stylesheet, Token, Values, keyword},
    parse::{MOST_DEPTH, TOO_LARGE},
    style::{Style, UNKNOWN},
};
use crate::{DocumentError, budget::Budget};

/// Of a letter, as a share of the font's size.
pub(super) const LETTER_WIDTH: f32 = 0.48;
/// In steps of the budget, for each part or letter that a style adds to the page.
const PART_COST: usize = 500;
const LETTER_COST: usize = 50;

static UNRENDERED: WordList = WordList::new(include_str!("../../data/html-unrendered.txt"));

pub(super) struct Element<'a> {
    /// Empty for a `::before` or an `::after`.
    pub tag: &'a str,
    /// Its place among the page's elements and texts.
    pub order: usize,
    pub style: Style,
    pub colspan: f32,
    pub children: Vec<Node<'a>>,
    /// About how wide its text is on one line, in pixels.
    pub text_width: f32,
}

pub(super) enum Node<'a> {
    Element(Box<Element<'a>>),
    Text(Text<'a>),
}

pub(super) struct Text<'a> {
    pub content: Cow<'a, str>,
    pub order: usize,
    /// Why its style hides it.
    pub hidden: Option<&'static str>,
}

impl<'a> Element<'a> {
    pub(super) fn elements(&self) -> impl Iterator<Item = &Element<'a>> {
        self.children.iter().filter_map(|child| match child {
            Node::Element(element) => Some(&**element),
            Node::Text(_) => None,
        })
    }

    /// How many children stand in a row, if they are cells: those of a `<tr>`, or of a flex box or
    /// a grid that has no text of its own.
    pub(super) fn columns(&self) -> Option<usize> {
        let Display::Columns(columns) = self.style.own.display else {
            return None;
        };
        let is_text =
            |child: &Node| matches!(child, Node::Text(text) if !text.content.trim().is_empty());
        (!self.children.iter().any(is_text)).then_some(columns)
    }

    /// Whether it takes room among its siblings.
    pub(super) fn is_in_flow(&self) -> bool {
        self.style.own.display != Display::None && !self.style.own.is_out_of_flow()
    }

    fn push(&mut self, child: Node<'a>) {
        self.text_width += match &child {
            Node::Element(element) if element.is_in_flow() => element.text_width,
            Node::Element(_) => 0.0,
            Node::Text(text) => {
                let words = text.content.split_whitespace();
                let letters: usize = words.map(|word| word.chars().count() + 1).sum();
                letters as f32 * LETTER_WIDTH * self.style.font_size
            }
        };
        self.children.push(child);
    }
}

pub(super) fn build<'a>(
    page: &'a Html,
    sheet: &Stylesheet,
    budget: &Budget,
) -> Result<Element<'a>, DocumentError> {
    let mut builder = Builder {
        cascade: Cascade::new(sheet, budget),
        budget,
        count: 0,
    };
    let mut style = Style::initial();
    if sheet.has_unread_part {
        style.hide(UNKNOWN);
    }
    builder.element(page.root_element(), &style, &Values::default(), 0)
}

struct Builder<'s> {
    cascade: Cascade<'s>,
    budget: &'s Budget,
    count: usize,
}

impl Builder<'_> {
    fn element<'a>(
        &mut self,
        source: ElementRef<'a>,
        inherited: &Style,
        parent: &Values,
        depth: usize,
    ) -> Result<Element<'a>, DocumentError> {
        if depth > MOST_DEPTH {
            return Err(TOO_LARGE);
        }
        let tag = source.value().name();
        let declared = self.cascade.declared(source);
        let (mut element, values) = self.styled(tag, &declared, Part::Element, inherited, parent);
        self.budget.check()?;

        let colspan = source.attr("colspan").unwrap_or_default().trim();
        element.colspan = colspan.parse::<u8>().map_or(1.0, f32::from);
        if UNRENDERED.contains(tag) {
            if !boxes::is_picture_tag(tag) {
                element.style.own.display = Display::None;
            }
            return Ok(element);
        }

        let mut content_style = element.style.clone();
        if tag == "details" && source.attr("open").is_none() {
            content_style.hide("it is folded away");
        } else if matches!(tag, "audio" | "canvas" | "video") {
            content_style.hide(super::style::NOT_DISPLAYED);
        }
        if self.has_stacked_cells(source, &values) {
            content_style.hide(UNKNOWN);
        }

        self.add_part(&mut element, source, &declared, Part::Before, &values);
        let mut has_summary = false;
        for child in source.children() {
            if let Some(child) = ElementRef::wrap(child) {
                let is_summary = !has_summary && child.value().name() == "summary";
                has_summary |= is_summary;
                let style = if is_summary {
                    &element.style
                } else {
                    &content_style
                };
                let child = self.element(child, style, &values, depth + 1)?;
                element.push(Node::Element(Box::new(child)));
            } else if let Some(text) = child.value().as_text() {
                element.push(self.text(Cow::Borrowed(text), &content_style));
            }
        }
        self.add_part(&mut element, source, &declared, Part::After, &values);
        Ok(element)
    }

    /// An element with no children yet.
    fn styled<'a, 'p>(
        &mut self,
        tag: &'a str,
        declared: &Declared,
        part: Part,
        inherited: &Style,
        parent: &'p Values<'p>,
    ) -> (Element<'a>, Values<'p>) {
        let mut values = self.cascade.values(declared, part, false, parent);
        let mut style = inherited.for_child(tag, &values);

        if declared.has_guess(part) {
            let guessed_values = self.cascade.values(declared, part, true, parent);
            let guessed = inherited.for_child(tag, &guessed_values);
            if style.why_hidden().is_none() || part != Part::Element {
                match guessed.why_hidden() {
                    Some(reason) => style.hide(reason),
                    // Where it would put the element is judged too.
                    None => (style, values) = (guessed, guessed_values),
                }
            }
        }

        self.count += 1;
        let element = Element {
            tag,
            order: self.count,
            style,
            colspan: 1.0,
            children: Vec::new(),
            text_width: 0.0,
        };
        (element, values)
    }

    fn text<'a>(&mut self, content: Cow<'a, str>, style: &Style) -> Node<'a> {
        self.count += 1;
        Node::Text(Text {
            content,
            order: self.count,
            hidden: style.why_hidden(),
        })
    }

    /// Adds a `::before` or an `::after`, which may print a sign or draw a line through the text.
    fn add_part(
        &mut self,
        element: &mut Element,
        source: ElementRef,
        declared: &Declared,
        part: Part,
        parent: &Values,
    ) {
        if !declared.styles(part) {
            return;
        }
        let (mut added, values) = self.styled("", declared, part, &element.style, parent);
        let Some(content) = values.get("content") else {
            return;
        };
        if matches!(keyword(content), Some("none" | "normal")) {
            return;
        }

        let mut text = String::new();
        for token in content {
            let piece = match token {
                Token::Text(piece) => piece,
                Token::Function(name, arguments) if name == "attr" => {
                    let value = keyword(arguments).and_then(|name| source.attr(name));
                    value.unwrap_or_default()
                }
                // A counter's digits are not known, and must not be read as absent.
                Token::Function(..) => "\u{fffd}",
                Token::Sign('/') => break,
                _ => "",
            };
            if self.budget.spend(LETTER_COST * piece.len()) {
                text.push_str(piece);
            }
        }
        if self.budget.spend(PART_COST) {
            added.push(self.text(Cow::Owned(text), &added.style));
            element.push(Node::Element(Box::new(added)));
        }
    }

    /// Whether two children of a grid are put in the same cell, where one covers the other.
    fn has_stacked_cells(&mut self, grid: ElementRef, values: &Values) -> bool {
        let display = values.get("display").and_then(keyword);
        if !matches!(display, Some("grid" | "inline-grid")) {
            return false;
        }

        let mut places = HashSet::new();
        grid.child_elements().any(|child| {
            let declared = self.cascade.declared(child);
            let own = self.cascade.values(&declared, Part::Element, true, values);
            let row = own.get("grid-row").unwrap_or_default();
            let column = own.get("grid-column").unwrap_or_default();

            let is_chosen = !matches!(
                row.first().map(Token::word),
                None | Some(Some("auto" | "span"))
            );
            let is_whole = row.len() > 1 || !column.is_empty() || keyword(row).is_some();
            is_chosen && is_whole && !places.insert(format!("{row:?} {column:?}"))
        })
    }
}
