//! The rules of a page's own `<style>` elements that bear on what is seen.

use std::{collections::HashMap, rc::Rc};

use cssparser::Parser;
use html5ever::tree_builder::QuirksMode;
use scraper::{ElementRef, Html};
use selectors::parser::Component;

use super::{
    Token, media,
    selector::Selector,
    syntax::{self, Scope},
    value,
};
use crate::{DocumentError, budget::Budget};

const BROWSER: &str = include_str!("../../../data/html-default.css");
const LINKED: &str = include_str!("../../../data/css-linked.css");

#[derive(Clone)]
pub(super) struct Declaration {
    pub name: Rc<str>,
    pub value: Vec<Token>,
    pub is_important: bool,
}

/// Where a declaration comes from, weakest first. `!important` reverses the order of the sheets'.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Layer {
    Browser,
    /// Such as `bgcolor`.
    Attributes,
    /// An `@layer`, by its first mention.
    Named(usize),
    Page,
    Inline,
}

pub(super) struct Rule {
    pub selector: Selector,
    pub layer: Layer,
    /// Whether it cannot be told that it applies. It may then hide text, and never shows any.
    pub is_guess: bool,
    pub declarations: Rc<[Declaration]>,
}

#[derive(Default)]
pub(in crate::html) struct Stylesheet {
    pub(super) rules: Vec<Rule>,
    /// The rules by one id, class or name that their element must have, in lower case. The others
    /// are under the empty name.
    index: HashMap<String, Vec<usize>>,
    layers: HashMap<String, usize>,
    pub(super) has_quirks: bool,
    pub(super) is_too_deep: bool,
    pub has_link: bool,
    /// Whether the page holds a sheet in a form that is not read, such as a `data:` address.
    pub has_unread_part: bool,
}

impl Stylesheet {
    pub(in crate::html) fn of(page: &Html, budget: &Budget) -> Result<Self, DocumentError> {
        let mut sheet = Self {
            has_quirks: page.quirks_mode == QuirksMode::Quirks,
            ..Self::default()
        };
        syntax::read_sheet(BROWSER, Scope::new(Layer::Browser), &mut sheet, budget);

        for element in page.root_element().descendent_elements() {
            let attribute = |name| element.attr(name).unwrap_or_default().to_ascii_lowercase();
            match element.value().name() {
                "style" if matches!(attribute("type").as_str(), "" | "text/css") => {
                    sheet.read(element, budget);
                }
                "link" if attribute("rel").contains("stylesheet") => {
                    sheet.link(&value::url(&attribute("href")));
                }
                "meta" if attribute("name") == "color-scheme" => {
                    let schemes = attribute("content");
                    sheet.has_unread_part |= schemes.contains("dark") && !schemes.contains("light");
                }
                "template" => sheet.has_unread_part |= element.attr("shadowrootmode").is_some(),
                _ => {}
            }
        }
        if sheet.has_link {
            syntax::read_sheet(LINKED, Scope::new(Layer::Browser), &mut sheet, budget);
        }

        budget.check()?;
        if sheet.is_too_deep {
            return Err(DocumentError::Limit(
                "style rules may be nested 20 deep, and a selector may have 2,000 characters",
            ));
        }
        Ok(sheet)
    }

    fn read(&mut self, element: ElementRef, budget: &Budget) {
        let queries = value::tokens(&mut Parser::new(element.attr("media").unwrap_or_default()));
        let holds = media::holds(&queries);
        let is_in_template = element.ancestors().any(|own| own.value().is_fragment());
        if holds != Some(false) && !is_in_template {
            let mut scope = Scope::new(Layer::Page);
            // Of the sheets that have titles, a browser uses one.
            scope.is_guess = holds.is_none() || element.attr("title").is_some();
            syntax::read_sheet(&String::from_iter(element.text()), scope, self, budget);
        }
    }

    pub(super) fn add(&mut self, rule: Rule) {
        let mut key = String::new();
        for component in rule.selector.matcher.iter() {
            match component {
                Component::ID(name) | Component::Class(name) => {
                    key = name.0.to_ascii_lowercase().to_string()
                }
                Component::LocalName(name) if key.is_empty() => key = name.lower_name.0.to_string(),
                _ => {}
            }
        }
        self.index.entry(key).or_default().push(self.rules.len());
        self.rules.push(rule);
    }

    pub(super) fn link(&mut self, address: &Token) {
        self.has_link = true;
        self.has_unread_part |= *address == Token::Url { is_embedded: true };
    }

    /// Each layer with no name is a new one.
    pub(super) fn layer(&mut self, name: String) -> Layer {
        let next = self.layers.len();
        let name = if name.is_empty() {
            format!("#{next}")
        } else {
            name
        };
        Layer::Named(*self.layers.entry(name).or_insert(next))
    }

    /// The places of the rules that may match. One may come twice.
    pub(super) fn candidates(&self, element: ElementRef) -> impl Iterator<Item = usize> {
        let element = element.value();
        let keys = ["", element.name()].into_iter().chain(element.id());
        keys.chain(element.classes())
            .filter_map(|key| self.index.get(&key.to_ascii_lowercase()))
            .flatten()
            .copied()
    }
}
