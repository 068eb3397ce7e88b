//! Checks each element against the grammar, and posts each `ligne` with the values that are above it.

use gate_core::{GateError, Lang, say};
use quick_xml::events::BytesStart;

use super::{
    Stop,
    grammar::{self, AMOUNT_RANK, Element},
    values::{self, Departure},
    well_formed,
};
use crate::fec::{
    Regime,
    cell::{self, Day, shown},
    faults::{Fault, Line},
    field::{
        FIELDS,
        Field::{self, *},
        Fields, PerField,
    },
    posting::{Inspector, Posting, Terms, Trust},
    reading::{Part, Year},
    rules::Kind,
    wording,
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
    /// The flat spelling of each value in scope, and its line.
    values: PerField<(Vec<u8>, Line)>,
    given: Fields,
    /// The values whose faults are reported: against the schema, or with an earlier `ligne`.
    reported: Fields,
    entry_line: Line,
    /// The first line with a decimal comma, and how many there are.
    commas: Option<(Line, u64)>,
    omits_client: bool,
    is_misencoded: bool,
}

struct Open {
    element: Element,
    line: Line,
    rank: u8,
    /// By place in the element's children.
    counts: [u32; 13],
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
            values: PerField([const { (Vec::new(), 0) }; FIELDS]),
            given: Fields::default(),
            reported: Fields::default(),
            entry_line: 0,
            commas: None,
            omits_client: false,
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
        let (name, line) = (tag.name().0, self.year.lines);
        let element = match self.stack.len() {
            0 => self.root(tag)?,
            DEEPEST.. => return Err(Stop::Malformed(format!("elements are nested more than {DEEPEST} deep"))),
            _ => self.child(name),
        };
        for child in element.children() {
            if let Element::Value(field) = child.element {
                self.values[field].0.clear();
                self.values[field].1 = line;
                self.given = self.given - Fields::of(&[field]);
                self.reported = self.reported - Fields::of(&[field]);
            }
        }
        if element == Element::Ecriture {
            self.entry_line = line;
        }
        self.text.clear();
        self.stack.push(Open { element, line, rank: 0, counts: [0; _] });
        Ok(())
    }

    fn root(&mut self, tag: &BytesStart<'_>) -> Result<Element, Stop> {
        let (name, line) = (shown(tag.name().0.as_bytes()), self.year.lines);
        if std::mem::replace(&mut self.has_root, true) {
            return Err(Stop::Malformed(format!("<{name}> follows the root element")));
        }
        if !Element::Comptabilite.is_named(&name) {
            self.refuse(line, None, |lang| {
                say!(lang, "the root is <{name}>, not <comptabilite>", "la racine est <{name}>, et non <comptabilite>")
            });
            return Err(Stop::NotAFec);
        }
        let regime = well_formed::schema_location(tag).and_then(|location| grammar::regime_of(&location));
        let window = self.part.head.get(..TCD_SCHEMA_WINDOW).unwrap_or(&self.part.head);
        match regime {
            None => self.refuse(line, None, |lang| {
                say!(lang, "xsi:noNamespaceSchemaLocation names none of the four official schemas, or a namespace is wrong", "xsi:noNamespaceSchemaLocation ne désigne aucun des quatre schémas officiels, ou un espace de noms est faux")
            }),
            Some(_) if memchr::memmem::find(window, b".xsd").is_none() => self.year.faults.reject(Kind::TcdOnlyRejection, |lang| {
                let message = say!(
                    lang,
                    "the schema is named after the first {TCD_SCHEMA_WINDOW} bytes, where Test Compta Demat does not look",
                    "le schéma est désigné après les {TCD_SCHEMA_WINDOW} premiers octets, où Test Compta Demat ne le cherche pas"
                );
                Fault::new(message).at(line, None).about("schema")
            }),
            Some(_) => {}
        }
        self.year.regime = regime.unwrap_or(self.year.regime);
        Ok(Element::Comptabilite)
    }

    fn child(&mut self, name: &str) -> Element {
        let (regime, line) = (self.year.regime, self.year.lines);
        let Some(parent) = self.stack.last_mut().filter(|parent| parent.element != Element::Ignored) else {
            return Element::Ignored;
        };
        let is_free = parent.element == Element::Ligne && parent.rank == AMOUNT_RANK;
        let known =
            parent.element.children().iter().zip(&mut parent.counts).find(|(child, _)| child.element.is_named(name));
        let (element, is_in_place) = match known {
            Some((child, count)) if *count < child.element.occurs(regime).1 => {
                *count += 1;
                parent.rank = parent.rank.max(child.rank);
                (child.element, child.rank == parent.rank)
            }
            _ => (Element::Ignored, false),
        };
        if !is_in_place && !is_free {
            let (name, parent) = (shown(name.as_bytes()), parent.element.name());
            self.refuse(line, None, |lang| match element {
                Element::Ignored => say!(
                    lang,
                    "the {regime} schema allows no <{name}> here, in <{parent}>",
                    "le schéma {regime} n'admet pas <{name}> ici, dans <{parent}>"
                ),
                _ => say!(
                    lang,
                    "<{name}> must come earlier in <{parent}>",
                    "<{name}> doit venir plus tôt dans <{parent}>"
                ),
            });
        }
        element
    }

    pub(super) fn text(&mut self, text: &str) -> Result<(), Stop> {
        self.check_characters(text);
        match self.stack.last().map(|open| open.element) {
            Some(Element::Value(_) | Element::DateCloture) => self.text.push_str(text),
            Some(Element::Ignored) => {}
            _ if text.trim_ascii().is_empty() => {}
            None => return Err(Stop::Malformed("there is text outside the root element".to_owned())),
            Some(parent) => {
                let (parent, line) = (parent.name(), self.year.lines);
                self.refuse(line, None, |lang| {
                    say!(lang, "<{parent}> holds loose text", "<{parent}> contient du texte hors de tout élément")
                });
            }
        }
        Ok(())
    }

    fn check_characters(&mut self, text: &str) {
        let line = self.year.lines;
        if let Some(code) = well_formed::forbidden(text).map(u32::from) {
            self.refuse(line, None, |lang| {
                say!(lang, "XML cannot hold the character U+{code:04X}", "XML n'admet pas le caractère U+{code:04X}")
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
        let open = self.stack.pop().ok_or_else(|| Stop::Malformed("a closing tag has no opening one".to_owned()))?;
        for (child, count) in open.element.children().iter().zip(open.counts) {
            let fewest = child.element.occurs(self.year.regime).0;
            if count < fewest && self.awaits_validation(child.element) {
                self.year.faults.tcd.reject(Kind::XmlSchema);
            } else if count < fewest {
                let (parent, child) = (open.element.name(), child.element.name());
                self.refuse(open.line, None, |lang| {
                    say!(
                        lang,
                        "<{parent}> needs {fewest} <{child}>, and has {count}",
                        "<{parent}> exige {fewest} <{child}>, et en a {count}"
                    )
                });
            }
        }
        match open.element {
            Element::Value(field) => self.value(field, open.line),
            Element::Ligne => self.post(open.line),
            Element::DateCloture => {
                let (closing, departure) = values::date(self.text.trim());
                if let (Some(named), Some(stated)) = (self.closing, closing)
                    && named != stated
                {
                    self.year.faults.raise(Kind::FileName, |lang| {
                        Fault::new(say!(
                            lang,
                            "the name closes the year on {named}, and DateCloture on {stated}",
                            "le nom clôt l'exercice le {named}, et DateCloture le {stated}"
                        ))
                        .at(open.line, None)
                        .about(stated.to_string())
                    });
                }
                self.closing = closing.or(self.closing);
                departure.into_iter().for_each(|departure| self.depart(departure, open.element, open.line));
            }
            _ => {}
        }
        Ok(())
    }

    fn awaits_validation(&self, element: Element) -> bool {
        self.part.config.provisional && element == Element::Value(ValidDate)
    }

    fn value(&mut self, field: Field, line: Line) {
        self.given.add_if(field, true);
        self.values[field].1 = line;
        if self.text.trim().is_empty() && self.awaits_validation(Element::Value(field)) {
            self.year.faults.tcd.reject(Kind::XmlSchema);
        } else if let Some(departure) = values::respell(field, self.text.trim(), &mut self.values[field].0) {
            self.reported.add_if(field, true);
            self.depart(departure, Element::Value(field), line);
        }
    }

    fn depart(&mut self, departure: Departure, element: Element, line: Line) {
        let (english, french) = match departure {
            Departure::DecimalComma => return self.commas.get_or_insert((line, 0)).1 += 1,
            Departure::NotAnAmount => ("a decimal number", "un nombre décimal"),
            Departure::NotADate => ("a date written YYYY-MM-DD", "une date écrite AAAA-MM-JJ"),
            Departure::NotAnAccount => {
                ("three digits, then letters or digits", "trois chiffres suivis de lettres ou de chiffres")
            }
        };
        let (name, value) = (element.name(), shown(self.text.trim().as_bytes()));
        self.refuse(line, Field::named(name), |lang| {
            say!(lang, "{name} `{value}` is not {english}", "{name} « {value} » n'est pas {french}")
        });
    }

    fn post(&mut self, line: Line) {
        let (regime, given) = (self.year.regime, self.given);
        let by_sens = given.has(Montant) || given.has(Sens);
        let has_amount =
            if by_sens { given.has(Montant) && given.has(Sens) } else { given.has(Debit) || given.has(Credit) };
        if !has_amount {
            self.refuse(line, None, |lang| {
                say!(
                    lang,
                    "<ligne> needs Debit, or Credit, or Montant with Sens",
                    "<ligne> exige Debit, ou Credit, ou Montant avec Sens"
                )
            });
        }
        let omits_client = regime == Regime::Bnct && !given.has(NatOp) && !given.has(IdClient);
        if omits_client && !std::mem::replace(&mut self.omits_client, true) {
            self.year.faults.reject(Kind::TcdOnlyRejection, |lang| {
                let message = say!(
                    lang,
                    "NatOp and IdClient are left out, which the schema allows and Test Compta Demat does not",
                    "NatOp et IdClient sont omis, ce que le schéma permet mais que Test Compta Demat refuse"
                );
                Fault::new(message).at(self.entry_line, None).about("client")
            });
        }
        let terms =
            Terms::new(self.part.config, regime, Fields::of(&Vec::from_iter(regime.columns(by_sens))), self.closing);
        let cells = PerField(self.values.0.each_ref().map(|(value, _)| cell::trim(value, false)));
        let mut inspector = Inspector::new(terms);
        let posting = inspector.inspect(&cells);
        for field in (given - self.reported).iter().filter(|field| cells[*field].contains(&b'|')) {
            inspector.tcd.reject(Kind::TcdOnlyRejection);
            inspector.mark_if(true, Kind::TcdOnlyRejection, field);
        }
        let Year { books, faults, .. } = self.year;
        faults.tcd.extend(inspector.tcd);
        for (mark, field) in inspector.marks.iter().filter_map(|mark| Some((*mark, mark.field?))) {
            // The grammar reports an element that is missing.
            let is_missing =
                mark.kind == Kind::FieldEmpty && !given.has(field) || mark.kind == Kind::LineZeroAmount && !has_amount;
            if !self.reported.has(field) && !is_missing {
                faults.raise(mark.kind, |lang| {
                    wording::of_mark(mark, &cells, &terms, lang).at(self.values[field].1, field)
                });
            }
        }
        // Entries come by journal, not in order of validation; and a matching code covers a whole entry, not one account.
        let trust = if has_amount { posting.trust } else { Trust::Entry };
        books.post(&Posting { validated: None, letter: &[], trust, ..posting }, line, self.entry_line, faults);
        self.reported = Fields::of(&Field::ALL);
    }

    pub(super) fn finish(&mut self) -> Result<(), Stop> {
        if let Some((line, count)) = self.commas {
            self.year.faults.reject(Kind::XmlSchema, |lang| {
                let message = say!(
                    lang,
                    "amounts have a decimal comma, where XML takes a point",
                    "des montants ont une virgule décimale, là où XML veut un point"
                );
                Fault::new(message).at(line, None).about("comma").times(count)
            });
        }
        match self.stack.iter().rfind(|open| open.element != Element::Ignored) {
            Some(open) => Err(Stop::Malformed(format!("the file ends inside <{}>", open.element.name()))),
            None => Ok(()),
        }
    }

    fn refuse(&mut self, line: Line, field: Option<Field>, message: impl Fn(Lang) -> String) {
        let (journal, number) = (&self.values[JournalCode].0, &self.values[EcritureNum].0);
        let element = self.stack.last().map_or("", |open| open.element.name());
        self.year.faults.reject(Kind::XmlSchema, |lang| {
            Fault::new(message(lang))
                .at(line, field)
                .about(journal)
                .about(number)
                .about(element)
                .about(message(Lang::En))
        });
    }
}
