//! Reads rules and declarations, as cssparser finds them.

use std::rc::Rc;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState,
    QualifiedRuleParser, RuleBodyItemParser, RuleBodyParser, StyleSheetParser,
};

use super::{
    Token, media, properties,
    selector::{self, Rewritten},
    stylesheet::{Declaration, Layer, Rule, Stylesheet},
    value,
};
use crate::budget::Budget;

const MOST_DEPTH: usize = 20;
/// In steps of the budget, which so allows 100,000 selectors.
const SELECTOR_COST: usize = 1000;

/// Where in a sheet the reader is.
#[derive(Clone)]
pub(super) struct Scope {
    pub layer: Layer,
    /// Whether it is under a condition that may or may not hold.
    pub is_guess: bool,
    /// Of the innermost style rule.
    selectors: Option<Rc<[Rewritten]>>,
    depth: usize,
}

impl Scope {
    pub(super) fn new(layer: Layer) -> Self {
        Self {
            layer,
            is_guess: false,
            selectors: None,
            depth: 0,
        }
    }
}

pub(super) fn read_sheet(css: &str, scope: Scope, sheet: &mut Stylesheet, budget: &Budget) {
    Reader::new(scope, sheet, budget).rules(&mut Parser::new(css));
}

/// Those of a `style` attribute.
pub(super) fn read_declarations(css: &str) -> Vec<Declaration> {
    let mut input = Parser::new(css);
    let mut parser = Attribute;
    let declarations = RuleBodyParser::new(&mut input, &mut parser);
    declarations.filter_map(|own| own.ok().flatten()).collect()
}

/// `None` for one that cannot hide text.
fn declaration(name: &str, input: &mut Parser) -> Result<Option<Declaration>, ParseError<()>> {
    let mut value = value::tokens(input);
    let is_variable = name.starts_with("--");
    // `a:hover { }` is a nested rule.
    if !is_variable && value.contains(&Token::Block) {
        return Err(ParseError::unexpected_token());
    }

    let is_important = matches!(value.as_slice(), [.., Token::Sign('!'), Token::Word(word)] if word == "important");
    if is_important {
        value.truncate(value.len() - 2);
    }

    let mut name = name.to_owned();
    if !is_variable {
        name.make_ascii_lowercase();
        if value.is_empty() || properties::is_harmless(&name) {
            return Ok(None);
        }
    }
    Ok(Some(Declaration {
        name: name.into(),
        value,
        is_important,
    }))
}

struct Attribute;

impl<'i> DeclarationParser<'i> for Attribute {
    type Declaration = Option<Declaration>;
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
        _: &ParserState,
    ) -> Result<Self::Declaration, ParseError<()>> {
        declaration(&name, input)
    }
}

impl AtRuleParser<'_> for Attribute {
    type Prelude = ();
    type AtRule = Option<Declaration>;
    type Error = ();
}

impl QualifiedRuleParser<'_> for Attribute {
    type Prelude = ();
    type QualifiedRule = Option<Declaration>;
    type Error = ();
}

impl RuleBodyItemParser<'_, Option<Declaration>, ()> for Attribute {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        false
    }
}

/// Reads one block, and adds its rules to the sheet.
struct Reader<'a> {
    scope: Scope,
    sheet: &'a mut Stylesheet,
    budget: &'a Budget,
    /// Since the last nested rule.
    declarations: Vec<Declaration>,
}

impl<'a> Reader<'a> {
    fn new(scope: Scope, sheet: &'a mut Stylesheet, budget: &'a Budget) -> Self {
        Self {
            scope,
            sheet,
            budget,
            declarations: Vec::new(),
        }
    }

    /// A browser skips what is malformed, and so does this.
    fn rules(&mut self, input: &mut Parser) {
        if self.scope.selectors.is_some() {
            RuleBodyParser::new(input, self).for_each(drop);
            self.add_rule();
        } else {
            StyleSheetParser::new(input, self).for_each(drop);
        }
    }

    fn nested(&mut self, mut scope: Scope, input: &mut Parser) {
        self.add_rule();
        scope.depth += 1;
        if scope.depth > MOST_DEPTH {
            self.sheet.is_too_deep = true;
        } else {
            Reader::new(scope, self.sheet, self.budget).rules(input);
        }
    }

    fn add_rule(&mut self) {
        let declarations = std::mem::take(&mut self.declarations);
        let list = self.scope.selectors.as_deref().unwrap_or_default();
        if declarations.is_empty() || !self.budget.spend(SELECTOR_COST * list.len()) {
            return;
        }

        let declarations: Rc<[Declaration]> = declarations.into();
        let selectors = Vec::from_iter(list.iter().filter_map(Rewritten::parse));
        let is_guess = self.scope.is_guess || selectors.len() < list.len();
        for selector in selectors {
            self.sheet.add(Rule {
                selector,
                layer: self.scope.layer,
                is_guess,
                declarations: Rc::clone(&declarations),
            });
        }
    }

    /// `@property --a { initial-value: 0 }` is read as the weakest `:root { --a: 0 }`.
    fn register(&mut self, variable: &str, input: &mut Parser) {
        let mut parser = Attribute;
        for mut own in RuleBodyParser::new(input, &mut parser).flatten().flatten() {
            if &*own.name == "initial-value" {
                own.name = variable.into();
                let mut scope = Scope::new(Layer::Browser);
                let root = selector::rewrite_list(&mut Parser::new(":root"), None);
                scope.selectors = Some(root.into());

                let mut reader = Reader::new(scope, self.sheet, self.budget);
                reader.declarations.push(own);
                reader.add_rule();
            }
        }
    }
}

impl<'i> DeclarationParser<'i> for Reader<'_> {
    type Declaration = ();
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
        _: &ParserState,
    ) -> Result<(), ParseError<()>> {
        self.declarations.extend(declaration(&name, input)?);
        Ok(())
    }
}

impl<'i> QualifiedRuleParser<'i> for Reader<'_> {
    type Prelude = Vec<Rewritten>;
    type QualifiedRule = ();
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> Result<Self::Prelude, ParseError<()>> {
        let Some(outer) = &self.scope.selectors else {
            return Ok(selector::rewrite_list(input, None));
        };
        if !self.budget.spend(outer.len() * SELECTOR_COST) {
            return Err(ParseError::unexpected_token());
        }

        // Each nested selector holds a copy of those around it.
        let parent = Vec::from_iter(outer.iter().map(|own| own.text.as_str())).join(",");
        let start = input.state();
        let copies = value::tokens(input).len();
        input.reset(&start);
        if !self.budget.spend(copies.saturating_mul(parent.len())) {
            return Err(ParseError::unexpected_token());
        }
        Ok(selector::rewrite_list(input, Some(&parent)))
    }

    fn parse_block(
        &mut self,
        selectors: Self::Prelude,
        _: &ParserState,
        input: &mut Parser<'i>,
    ) -> Result<(), ParseError<()>> {
        if (selectors.iter()).any(|own| own.text.len() > selector::MOST_BYTES) {
            self.sheet.is_too_deep = true;
            return Ok(());
        }

        let mut scope = self.scope.clone();
        scope.is_guess |= selectors.iter().any(|own| own.is_guess);
        scope.selectors = Some(selectors.into());
        self.nested(scope, input);
        Ok(())
    }
}

impl<'i> AtRuleParser<'i> for Reader<'_> {
    type Prelude = (String, Vec<Token>);
    type AtRule = ();
    type Error = ();

    fn parse_prelude(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
    ) -> Result<Self::Prelude, ParseError<()>> {
        Ok((name.to_ascii_lowercase(), value::tokens(input)))
    }

    fn rule_without_block(&mut self, prelude: Self::Prelude, _: &ParserState) -> Result<(), ()> {
        let (name, arguments) = prelude;
        match (name.as_str(), arguments.first()) {
            ("import", Some(Token::Text(address))) => self.sheet.link(&value::url(address)),
            ("import", Some(address)) => self.sheet.link(address),
            ("layer", _) => {
                for layer in arguments.split(|token| *token == Token::Sign(',')) {
                    self.sheet.layer(value::written(layer));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn parse_block(
        &mut self,
        (name, arguments): Self::Prelude,
        _: &ParserState,
        input: &mut Parser<'i>,
    ) -> Result<(), ParseError<()>> {
        let mut scope = self.scope.clone();
        match name.as_str() {
            "media" => match media::holds(&arguments) {
                Some(true) => {}
                Some(false) => return Ok(()),
                None => scope.is_guess = true,
            },
            "layer" if scope.layer == Layer::Page => {
                scope.layer = self.sheet.layer(value::written(&arguments));
            }
            "property" => {
                self.register(&value::written(&arguments), input);
                return Ok(());
            }
            "font-face" | "page" | "list" | "counter-style" | "starting-style" => return Ok(()),
            _ if name.ends_with("keyframes") => return Ok(()),
            _ => scope.is_guess = true,
        }
        self.nested(scope, input);
        Ok(())
    }
}

impl RuleBodyItemParser<'_, (), ()> for Reader<'_> {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        true
    }
}
