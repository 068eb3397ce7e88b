//! The rules of a page's own `<style>` elements that bear on what is seen.

use std::collections::HashMap;

use gate_values::WordList;
use scraper::{ElementRef, Html, Selector};

use crate::DocumentError;

/// Every rule is tried on every node. Past this many rules, the product of the two is limited.
const FREE_RULES: usize = 500;
const MOST_TRIES: usize = 50_000_000;

static PROPERTIES: WordList = WordList::new(include_str!("../../data/css-properties.txt"));
static CONDITIONS: WordList = WordList::new(include_str!("../../data/css-conditions.txt"));

pub(super) struct Stylesheet {
    /// Weakest first.
    rules: Vec<Rule>,
    /// Each `--name`, with its first value in any rule.
    variables: HashMap<String, String>,
}

struct Rule {
    selector: Selector,
    /// The selector's ids, then its classes, attributes and pseudo-classes.
    specificity: (usize, usize),
    /// In lower case.
    declarations: String,
}

impl Stylesheet {
    pub(super) fn of(page: &Html) -> Result<Self, DocumentError> {
        let css: String = page
            .root_element()
            .descendent_elements()
            .filter(|element| element.value().name() == "style")
            .flat_map(|style| style.text())
            .collect();
        let css = without_comments(&css);

        let mut rules = rules(&css);
        rules.sort_by_key(|rule| rule.specificity);

        let counted_rules = rules.len().saturating_sub(FREE_RULES);
        if counted_rules.saturating_mul(page.tree.values().len()) >= MOST_TRIES {
            return Err(DocumentError::Limit(
                "the page has too many style rules for its size",
            ));
        }

        Ok(Self {
            rules,
            variables: variables(&css),
        })
    }

    /// The declarations of each rule that matches, weakest first.
    pub(super) fn matching(&self, element: ElementRef) -> impl Iterator<Item = &str> {
        self.rules
            .iter()
            .filter(move |rule| rule.selector.matches(&element))
            .map(|rule| rule.declarations.as_str())
    }

    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }
}

fn without_comments(css: &str) -> String {
    let mut kept = String::new();
    for (index, part) in css.split("/*").enumerate() {
        match part.split_once("*/") {
            Some((_, after)) => kept.push_str(after),
            None if index == 0 => kept.push_str(part),
            None => {}
        }
    }
    kept
}

/// `@media print { .a { display: none } } .b, #c { color: #fff }` gives a rule for `.b` and one for
/// `#c`. What holds on paper or on a narrow screen is not what the approver sees.
fn rules(css: &str) -> Vec<Rule> {
    let mut rules = Vec::new();
    // How many at-rules are open, from the outermost conditional one inwards.
    let mut skipped_depth = 0_usize;

    for block in css.split('}') {
        let opened = Vec::from_iter(block.split('{'));
        let [at_rules @ .., selectors, declarations] = opened.as_slice() else {
            skipped_depth = skipped_depth.saturating_sub(1);
            continue;
        };
        for at_rule in at_rules {
            if skipped_depth > 0 || mentions(at_rule, &CONDITIONS) {
                skipped_depth += 1;
            }
        }

        let declarations = declarations.to_lowercase();
        if skipped_depth > 0 || !mentions(&declarations, &PROPERTIES) {
            continue;
        }

        // A statement such as `@import "a.css";` may come first.
        let selectors = selectors.rsplit(';').next().unwrap_or_default();
        for written in selectors.split(',') {
            if let Ok(selector) = Selector::parse(written) {
                let ids = written.matches('#').count();
                let classes = written.matches(['.', '[', ':']).count();
                rules.push(Rule {
                    selector,
                    specificity: (ids, classes),
                    declarations: declarations.clone(),
                });
            }
        }
    }
    rules
}

fn mentions(css: &str, words: &WordList) -> bool {
    words.iter().any(|word| css.contains(word))
}

fn variables(css: &str) -> HashMap<String, String> {
    let mut variables = HashMap::new();
    for declaration in css.split([';', '{', '}']) {
        if let Some((name, value)) = declaration.trim().split_once(':')
            && name.starts_with("--")
        {
            variables
                .entry(name.trim().to_lowercase())
                .or_insert_with(|| value.trim().to_lowercase());
        }
    }
    variables
}
