//! Which value of each property holds for one element.

use std::{cmp::Reverse, collections::BTreeMap, rc::Rc};

use scraper::ElementRef;
use selectors::matching::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode,
    SelectorCaches, matches_selector,
};

use super::{
    Part, Stylesheet, Token, keyword,
    matching::Metered,
    presentation, properties,
    stylesheet::{Declaration, Layer, Rule},
    syntax, value,
};
use crate::budget::Budget;

/// Of variables whose values name other variables.
const MOST_DEPTH: usize = 16;
/// Of one variable's value, in tokens.
const MOST_VARIABLE_SIZE: usize = 300;
/// In steps of the budget.
const TOKEN_COST: usize = 10;

/// The winning value of each property that is declared for an element.
#[derive(Default)]
pub(in crate::html) struct Values<'a> {
    properties: BTreeMap<String, Vec<Token>>,
    /// `None` for one that is declared and has no value.
    variables: BTreeMap<Rc<str>, Option<Vec<Token>>>,
    parent: Option<&'a Values<'a>>,
}

impl Values<'_> {
    pub(in crate::html) fn get(&self, name: &str) -> Option<&[Token]> {
        self.properties.get(name).map(Vec::as_slice)
    }

    pub(in crate::html) fn iter(&self) -> impl Iterator<Item = (&str, &[Token])> {
        let properties = self.properties.iter();
        properties.map(|(name, value)| (name.as_str(), value.as_slice()))
    }

    fn variable(&self, name: &str) -> Option<&[Token]> {
        let mut ancestors = std::iter::successors(Some(self), |own| own.parent);
        ancestors
            .find_map(|own| own.variables.get(name))?
            .as_deref()
    }

    /// An inherited property that has no value here keeps its parent's.
    fn set(&mut self, name: &str, value: &[Token]) {
        let word = |word: &str| vec![Token::Word(word.to_owned())];
        let value = match (keyword(value), name) {
            (Some("initial"), "color") => word("black"),
            (Some("initial"), "font-size") => word("medium"),
            (Some("initial"), "visibility") => word("visible"),
            (Some("initial" | "unset"), _) => Vec::new(),
            (Some("inherit"), "color" | "font-size" | "line-height") => Vec::new(),
            (Some("inherit"), _) => {
                let inherited = self.parent.and_then(|parent| parent.get(name));
                inherited.unwrap_or_default().to_vec()
            }
            _ => value.to_vec(),
        };
        if value.is_empty() {
            self.properties.remove(name);
        } else {
            self.properties.insert(name.to_owned(), value);
        }
    }
}

/// All that may be declared for an element and its parts.
pub(in crate::html) struct Declared<'a> {
    /// Weakest first within a layer.
    rules: Vec<&'a Rule>,
    attributes: Vec<Declaration>,
    inline: Vec<Declaration>,
}

impl Declared<'_> {
    pub(in crate::html) fn styles(&self, part: Part) -> bool {
        self.rules.iter().any(|rule| rule.selector.part == part)
    }

    pub(in crate::html) fn has_guess(&self, part: Part) -> bool {
        let mut guesses = self.rules.iter().filter(|rule| rule.is_guess);
        guesses.any(|rule| rule.selector.part == part)
    }

    fn weakest_first(&self, part: Part, with_guesses: bool) -> Vec<&Declaration> {
        let mut blocks = Vec::new();
        for rule in &self.rules {
            if rule.selector.part == part && (with_guesses || !rule.is_guess) {
                blocks.push((rule.layer, &*rule.declarations));
            }
        }
        if part == Part::Element {
            blocks.push((Layer::Attributes, &self.attributes));
            blocks.push((Layer::Inline, &self.inline));
        }

        blocks.sort_by_key(|(layer, _)| *layer);
        let all = blocks.iter().flat_map(|(_, own)| *own);
        let mut ordered = Vec::from_iter(all.filter(|own| !own.is_important));

        blocks.sort_by_key(|(layer, _)| (*layer == Layer::Inline, Reverse(*layer)));
        let all = blocks.iter().flat_map(|(_, own)| *own);
        ordered.extend(all.filter(|own| own.is_important));
        ordered
    }
}

pub(in crate::html) struct Cascade<'a> {
    sheet: &'a Stylesheet,
    budget: &'a Budget,
    caches: SelectorCaches,
}

impl<'a> Cascade<'a> {
    pub(in crate::html) fn new(sheet: &'a Stylesheet, budget: &'a Budget) -> Self {
        Self {
            sheet,
            budget,
            caches: SelectorCaches::default(),
        }
    }

    pub(in crate::html) fn declared(&mut self, element: ElementRef) -> Declared<'a> {
        let budget = self.budget;
        let mode = if self.sheet.has_quirks {
            QuirksMode::Quirks
        } else {
            QuirksMode::NoQuirks
        };
        let mut context = MatchingContext::new(
            MatchingMode::Normal,
            None,
            &mut self.caches,
            mode,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );

        let metered = Metered { element, budget };
        let mut matched = Vec::new();
        for order in self.sheet.candidates(element) {
            let Some(rule) = self.sheet.rules.get(order) else {
                continue;
            };
            let selector = &rule.selector.matcher;
            if !budget.spend(selector.len() + rule.declarations.len() / 8) {
                break;
            }
            if matches_selector(selector, 0, None, &metered, &mut context) {
                matched.push(((selector.specificity(), order), rule));
            }
        }
        matched.sort_by_key(|(rank, _)| *rank);

        let style = element.attr("style").unwrap_or_default();
        budget.spend(style.len());
        Declared {
            rules: matched.into_iter().map(|(_, rule)| rule).collect(),
            attributes: presentation::declarations(element),
            inline: syntax::read_declarations(style),
        }
    }

    pub(in crate::html) fn values<'p>(
        &self,
        declared: &Declared,
        part: Part,
        with_guesses: bool,
        parent: &'p Values<'p>,
    ) -> Values<'p> {
        let mut variables = Variables {
            unresolved: BTreeMap::new(),
            values: Values {
                parent: Some(parent),
                ..Values::default()
            },
            budget: self.budget,
        };

        let mut others = Vec::new();
        for declaration in declared.weakest_first(part, with_guesses) {
            if !self.budget.spend(TOKEN_COST) {
                break;
            }
            if declaration.name.starts_with("--") {
                variables.unresolved.insert(&declaration.name, declaration);
            } else if self.sheet.has_quirks || !lacks_unit(declaration) {
                others.push(declaration);
            }
        }
        while let Some((name, _)) = variables.unresolved.first_key_value() {
            variables.resolve(name, 0);
        }

        for Declaration { name, value, .. } in others {
            let value = variables.substitute(value, 0).filter(|own| !own.is_empty());
            let value = value.unwrap_or_else(|| vec![Token::Word("unset".to_owned())]);
            properties::expand(name, &value, &mut |name, value| {
                variables.values.set(name, value)
            });
        }
        variables.values
    }
}

/// Replaces each `var()` of one element.
struct Variables<'a, 'p> {
    unresolved: BTreeMap<&'a str, &'a Declaration>,
    values: Values<'p>,
    budget: &'a Budget,
}

impl Variables<'_, '_> {
    fn resolve(&mut self, name: &str, depth: usize) {
        let Some(Declaration { name, value, .. }) = self.unresolved.remove(name) else {
            return;
        };
        // A variable that comes back to itself has no value.
        self.values.variables.insert(Rc::clone(name), None);
        if keyword(value) == Some("initial") {
            return;
        }

        let mut value = self.substitute(value, depth + 1);
        if value.as_deref().map_or(0, value::size) > MOST_VARIABLE_SIZE {
            value = Some(vec![Token::Other]);
        }
        if matches!(
            value.as_deref().and_then(keyword),
            Some("inherit" | "unset")
        ) {
            self.values.variables.remove(name);
        } else {
            self.values.variables.insert(Rc::clone(name), value);
        }
    }

    /// `None` if it names a variable that has no value.
    fn substitute(&mut self, value: &[Token], depth: usize) -> Option<Vec<Token>> {
        if depth > MOST_DEPTH || !self.budget.spend(TOKEN_COST * value::size(value)) {
            return Some(vec![Token::Other]);
        }

        let mut result = Vec::with_capacity(value.len());
        for token in value {
            match token {
                Token::Function(name, arguments) if name == "var" => {
                    let variable = arguments.first()?.word()?;
                    self.resolve(variable, depth);
                    match self.values.variable(variable) {
                        Some(own) if self.budget.spend(4 * TOKEN_COST * value::size(own)) => {
                            result.extend_from_slice(own);
                        }
                        _ => result.extend(self.substitute(arguments.get(2..)?, depth + 1)?),
                    }
                }
                Token::Function(name, arguments) => {
                    let arguments = self.substitute(arguments, depth + 1)?;
                    result.push(Token::Function(name.clone(), arguments));
                }
                _ => result.push(token.clone()),
            }
        }
        Some(result)
    }
}

/// A browser drops `font-size: 12`, unless the page has no doctype.
fn lacks_unit(declaration: &Declaration) -> bool {
    let name = &*declaration.name;
    let is_bare = |token: &Token| matches!(token, Token::Number(number, unit) if unit.is_empty() && *number != 0.0);
    let ends = [
        "size", "width", "height", "top", "right", "bottom", "left", "margin", "indent",
    ];
    name != "line-height"
        && ends.iter().any(|end| name.ends_with(end))
        && declaration.value.iter().any(is_bare)
}
