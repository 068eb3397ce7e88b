//! Checks each element against the grammar.

use gate_core::{GateError, Lang, Text, say};
use quick_xml::events::BytesStart;

use super::{
    Stop,
    grammar::{self, Element},
    order::{Open, Place},
    scope::Scope,
    values::{self, Violation},
    well_formed,
};
use crate::fec::{
    cell::{Day, shown},
    check::{Part, Year},
    faults::{Fault, Line},
    field::Field::{self, ValidDate},
    rules::Kind,
};

const DEEPEST: usize = 64;
/// TCD looks no further for the schema's name.
const TCD_SCHEMA_WINDOW: usize = 300;

pub(super) struct Walker<'a> {
    part: &'a Part<'a>,
    year: &'a mut Year,
    closing: Option<Day>,
    stack: Vec<Open>,
    has_root: bool,
    text: String,
    scope: Scope,
    /// The first line with a decimal comma, and how many there are.
    commas: Option<(Line, u64)>,
    is_misencoded: bool,
}

impl<'a> Walker<'a> {
    pub(super) fn new(part: &'a Part<'a>, year: &'a mut Year) -> Self {
        Self {
            part,
            year,
            closing: part.closing,
            stack: Vec::new(),
            has_root: false,
            text: String::new(),
            scope: Scope::new(),
            commas: None,
            is_misencoded: false,
        }
    }

    pub(super) fn advance(&mut self, lines: usize) -> Result<(), GateError> {
        self.year.advance(lines).map(drop)
    }

    pub(super) fn text_length(&self) -> usize {
        self.text.len()
    }

    pub(super) fn open(&mut self, tag: &BytesStart<'_>) -> Result<(), Stop> {
        let name = tag.name().0;
        let line = self.year.lines;
        let (element, is_declared) = match self.stack.len() {
            0 => (self.root(tag)?, true),
            DEEPEST.. => {
                return Err(Stop::Malformed(format!(
                    "elements are nested more than {DEEPEST} deep"
                )));
            }
            _ => self.child(name),
        };
        self.scope.enter(element, line);
        self.text.clear();
        self.stack.push(Open::new(element, line, is_declared));
        if is_declared && element != Element::Comptabilite {
            self.check_attributes(tag, element, line);
        }
        Ok(())
    }

    fn root(&mut self, tag: &BytesStart<'_>) -> Result<Element, Stop> {
        let name = shown(tag.name().0.as_bytes());
        let line = self.year.lines;
        if std::mem::replace(&mut self.has_root, true) {
            return Err(Stop::Malformed(format!(
                "<{name}> follows the root element"
            )));
        }
        if !Element::Comptabilite.is_named(&name) {
            self.refuse(line, None, |lang| {
                say!(
                    lang,
                    "the root is <{name}>, not <comptabilite>",
                    "la racine est <{name}>, et non <comptabilite>"
                )
            });
            return Err(Stop::NotAFec);
        }
        let regime =
            well_formed::schema_location(tag).and_then(|location| grammar::regime_of(&location));
        let window = self
            .part
            .head
            .get(..TCD_SCHEMA_WINDOW)
            .unwrap_or(&self.part.head);
        if regime.is_none() {
            self.refuse(line, None, |lang| {
                say!(
                    lang,
                    "xsi:noNamespaceSchemaLocation names none of the four official schemas, or a \
                     namespace is wrong",
                    "xsi:noNamespaceSchemaLocation ne désigne aucun des quatre schémas officiels, \
                     ou un espace de noms est faux"
                )
            });
        } else if memchr::memmem::find(window, b".xsd").is_none() {
            self.year.faults.reject(Kind::TcdOnlyRejection, |lang| {
                let message = say!(
                    lang,
                    "the schema is named after the first {TCD_SCHEMA_WINDOW} bytes, where Test \
                     Compta Demat does not look",
                    "le schéma est désigné après les {TCD_SCHEMA_WINDOW} premiers octets, où Test \
                     Compta Demat ne le cherche pas"
                );
                Fault::new(message).at(line, None).identified_by("schema")
            });
        }
        self.year.regime = regime.unwrap_or(self.year.regime);
        if regime.is_some() {
            self.check_attributes(tag, Element::Comptabilite, line);
        }
        Ok(Element::Comptabilite)
    }

    /// What the element is, and whether the schema declares it at this place.
    fn child(&mut self, name: &str) -> (Element, bool) {
        let regime = self.year.regime;
        let line = self.year.lines;
        let Some(parent) = self.stack.last_mut() else {
            return (Element::Ignored, false);
        };
        let (element, place) = parent.admit(name, regime);
        let parent = parent.element.name();
        if let Place::Wrong(misplacement) = place {
            let name = shown(name.as_bytes());
            self.refuse(line, element.field(), |lang| {
                misplacement.message(&name, parent, regime, lang)
            });
        }
        (element, element != Element::Ignored && place != Place::Free)
    }

    fn check_attributes(&mut self, tag: &BytesStart<'_>, element: Element, line: Line) {
        let Some(attribute) = well_formed::undeclared_attribute(tag) else {
            return;
        };
        let name = element.name();
        self.refuse(line, element.field(), |lang| {
            say!(
                lang,
                "the schema allows no attribute `{attribute}` on <{name}>",
                "le schéma n'admet pas l'attribut « {attribute} » sur <{name}>"
            )
        });
    }

    pub(super) fn text(&mut self, text: &str) -> Result<(), Stop> {
        self.check_characters(text);
        match self.stack.last().map(|open| open.element) {
            Some(Element::Value(_) | Element::DateCloture) => self.text.push_str(text),
            Some(Element::Ignored) => {}
            _ if text.trim_ascii().is_empty() => {}
            None => {
                return Err(Stop::Malformed(
                    "there is text outside the root element".to_owned(),
                ));
            }
            Some(parent) => {
                let parent = parent.name();
                let line = self.year.lines;
                self.refuse(line, None, |lang| {
                    say!(
                        lang,
                        "<{parent}> holds loose text",
                        "<{parent}> contient du texte hors de tout élément"
                    )
                });
            }
        }
        Ok(())
    }

    fn check_characters(&mut self, text: &str) {
        let line = self.year.lines;
        if let Some(code) = well_formed::forbidden(text).map(u32::from) {
            self.refuse(line, None, |lang| {
                say!(
                    lang,
                    "XML cannot hold the character U+{code:04X}",
                    "XML n'admet pas le caractère U+{code:04X}"
                )
            });
        }
        if !self.is_misencoded && text.contains(char::REPLACEMENT_CHARACTER) {
            self.is_misencoded = true;
            self.year.faults.reject(Kind::Encoding, |lang| {
                let message = say!(
                    lang,
                    "the text is not in the encoding that `<?xml` declares, UTF-8 by default",
                    "le texte n'est pas dans le codage que déclare « <?xml », UTF-8 par défaut"
                );
                Fault::new(message).at(line, None)
            });
        }
    }

    pub(super) fn close(&mut self) -> Result<(), Stop> {
        let open = self
            .stack
            .pop()
            .ok_or_else(|| Stop::Malformed("a closing tag has no opening one".to_owned()))?;
        for (child, count) in open.element.children().iter().zip(open.counts) {
            let fewest = *child.element.occurs(self.year.regime).start();
            if count < fewest && self.awaits_validation(child.element) {
                self.year.faults.tcd.reject(Kind::XmlSchema);
            } else if count < fewest {
                let parent = open.element.name();
                let field = child.element.field();
                let child = child.element.name();
                self.refuse(open.line, field, |lang| {
                    say!(
                        lang,
                        "<{parent}> needs {fewest} <{child}>, and has {count}",
                        "<{parent}> exige {fewest} <{child}>, et en a {count}"
                    )
                });
            }
        }

        match open.element {
            Element::Value(field) => self.value(field, open.line, open.is_declared),
            Element::Ligne => self.post(open.line),
            Element::DateCloture => self.closing_date(open.line),
            _ => {}
        }
        Ok(())
    }

    fn closing_date(&mut self, line: Line) {
        let (closing, violation) = values::date(self.text.trim_ascii());
        if let (Some(named), Some(stated)) = (self.closing, closing)
            && named != stated
        {
            self.year.faults.raise(Kind::FileName, |lang| {
                let message = say!(
                    lang,
                    "the name closes the year on {named}, and DateCloture on {stated}",
                    "le nom clôt l'exercice le {named}, et DateCloture le {stated}"
                );
                Fault::new(message)
                    .at(line, None)
                    .identified_by(stated.to_string())
            });
        }
        self.closing = closing.or(self.closing);
        self.year.closing = self.closing;
        if let Some(violation) = violation {
            self.report_violation(violation, Element::DateCloture, line);
        }
    }

    fn awaits_validation(&self, element: Element) -> bool {
        self.part.config.provisional && element == Element::Value(ValidDate)
    }

    fn value(&mut self, field: Field, line: Line, is_declared: bool) {
        if !is_declared {
            self.scope.set_free(field, line, &self.text);
        } else if self.text.trim().is_empty() && self.awaits_validation(Element::Value(field)) {
            self.scope.set_blank(field, line);
            self.year.faults.tcd.reject(Kind::XmlSchema);
        } else if let Some(violation) = self.scope.set(field, line, &self.text) {
            self.report_violation(violation, Element::Value(field), line);
        }
    }

    fn report_violation(&mut self, violation: Violation, element: Element, line: Line) {
        let wanted = match violation {
            // Reported once, at the end.
            Violation::DecimalComma => {
                let (_, count) = self.commas.get_or_insert((line, 0));
                *count += 1;
                return;
            }
            Violation::NotAnAmount => Text::new("a decimal number", "un nombre décimal"),
            Violation::NotADate => {
                Text::new("a date written YYYY-MM-DD", "une date écrite AAAA-MM-JJ")
            }
            Violation::NotASens => Text::new("D, C, +1 or -1", "D, C, +1 ou -1"),
            Violation::NotAnAccount => Text::new(
                "three digits, then letters or digits",
                "trois chiffres suivis de lettres ou de chiffres",
            ),
        };
        let name = element.name();
        let value = shown(self.text.as_bytes());
        self.refuse(line, Field::named(name), |lang| {
            let wanted = wanted.get(lang);
            say!(
                lang,
                "{name} `{value}` is not {wanted}",
                "{name} « {value} » n'est pas {wanted}"
            )
        });
    }

    fn post(&mut self, line: Line) {
        if !self.scope.has_amount() {
            self.refuse(line, None, |lang| {
                say!(
                    lang,
                    "<ligne> needs Debit, or Credit, or Montant with Sens",
                    "<ligne> exige Debit, ou Credit, ou Montant avec Sens"
                )
            });
        }
        self.scope.post(line, self.part, self.closing, self.year);
    }

    pub(super) fn finish(&mut self) -> Result<(), Stop> {
        if let Some((line, count)) = self.commas {
            self.year.faults.reject_alone(Kind::XmlSchema, |lang| {
                let message = say!(
                    lang,
                    "amounts have a decimal comma, where XML takes a point",
                    "des montants ont une virgule décimale, là où XML veut un point"
                );
                Fault::new(message)
                    .at(line, None)
                    .identified_by("comma")
                    .times(count)
            });
        }
        match self
            .stack
            .iter()
            .rfind(|open| open.element != Element::Ignored)
        {
            Some(open) => Err(Stop::Malformed(format!(
                "the file ends inside <{}>",
                open.element.name()
            ))),
            None => Ok(()),
        }
    }

    fn refuse(&mut self, line: Line, field: Option<Field>, message: impl Fn(Lang) -> String) {
        let [journal, number] = self.scope.entry();
        let element = self.stack.last().map_or("", |open| open.element.name());
        self.year.faults.tcd.reject(Kind::XmlSchema);
        self.year.faults.raise_in(Kind::XmlSchema, field, |lang| {
            Fault::new(message(lang))
                .at(line, field)
                .identified_by(journal)
                .identified_by(number)
                .identified_by(element)
                .identified_by(message(Lang::En))
        });
    }
}
