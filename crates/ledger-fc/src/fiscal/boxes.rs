//! A declaration as amounts by box.

use std::collections::BTreeMap;

use gate_core::{Artifact, Digest, GateError, Lang, Location};
use gate_values::{Amount, DecimalMark, FileKind, WordList, json, table, text};
use serde_json::{Map, Value};

use super::{
    form::{Form, Kind},
    sheet,
};

const MOST_BYTES: u64 = 16 << 20;

pub(super) static BASE_WORDS: WordList =
    WordList::new(include_str!("../../data/box-base-words.txt"));
static FILLERS: WordList = WordList::new(include_str!("../../data/box-fillers.txt"));

/// The boxes that hold an amount. A blank one is left out.
pub(crate) struct Boxes {
    pub place: Location,
    pub filled: BTreeMap<String, BoxAmount>,
}

pub(crate) struct BoxAmount {
    pub exact: Amount,
    pub euros: Amount,
    is_written_as_base: bool,
    pub place: Location,
}

/// A box as a file has it.
pub(super) struct RawBox {
    pub name: String,
    pub text: String,
    pub mark: Option<DecimalMark>,
    pub place: Location,
}

impl Boxes {
    /// With a form, a line that holds only a base has one name, in whichever column it is written.
    pub fn read(artifact: &Artifact, form: Option<&Form>) -> Result<Self, GateError> {
        let bytes = artifact.read(MOST_BYTES)?;
        let place = artifact.location();
        let written =
            raw_boxes(&bytes, &place).map_err(|why| GateError::Input(format!("{place}: {why}")))?;
        let usual_mark = usual_mark(&written);

        let mut filled = BTreeMap::<String, BoxAmount>::new();
        for RawBox {
            name,
            text,
            mark,
            place,
        } in written
        {
            if matches!(text.trim(), "" | "-" | "–" | "—" | "- €") {
                continue;
            }
            let is_written_as_base = box_name(&name, None).ends_with(" base");
            let name = box_name(&name, form);
            let exact = Amount::read(&text, mark.or(usual_mark)).map_err(|error| {
                GateError::Input(format!("{place}: box {name} holds `{text}`, and {error}"))
            })?;
            if let Some(first) = filled.get(&name)
                && first.exact != exact
            {
                // `A1;4200;0` has its base in one column, and a zero for a blank in the other.
                let is_padded =
                    holds_only_a_base(&name, form) && (exact.is_zero() || first.exact.is_zero());
                if !is_padded {
                    return Err(GateError::Input(format!(
                        "{place}: box {name} is given twice, with two amounts"
                    )));
                }
                if !exact.is_zero() {
                    filled.remove(&name);
                }
            }
            filled.entry(name).or_insert(BoxAmount {
                euros: to_euro(&exact),
                exact,
                is_written_as_base,
                place,
            });
        }

        if filled.is_empty() {
            return Err(GateError::Input(format!(
                "{place} holds no box with an amount; for a nil return, write 0"
            )));
        }
        Ok(Self { place, filled })
    }

    /// Leaves out a spreadsheet's last row: a `Total` that adds up its column, if `is_spare` says
    /// that no box has its name.
    pub fn drop_column_sums(&mut self, is_spare: impl Fn(&str) -> bool) {
        for name in ["TOTAL", "TOTAL base", "TOTAUX", "TOTAUX base"] {
            let column = self.filled.iter().filter(|(key, filled)| {
                *key != name && filled.is_written_as_base == name.ends_with(" base")
            });
            let sum: Amount = column.map(|(_, filled)| &filled.exact).sum();
            let adds_up = self
                .filled
                .get(name)
                .is_some_and(|total| total.exact == sum);
            if adds_up && is_spare(name) {
                self.filled.remove(name);
            }
        }
    }

    pub fn euros(&self, name: &str) -> Option<&Amount> {
        self.filled.get(name).map(|filled| &filled.euros)
    }

    /// Where a box is written, or the file if it is blank.
    pub fn place_of(&self, name: &str) -> Location {
        let filled = self.filled.get(name);
        filled.map_or(&self.place, |filled| &filled.place).clone()
    }

    /// The same for a declaration in any form or order, and another for next month's.
    pub fn digest(&self) -> Digest {
        let mut digest = Digest::ZERO;
        for (name, BoxAmount { euros, .. }) in &self.filled {
            if !euros.is_zero() {
                digest = digest.chain(format!("{name}={euros}"));
            }
        }
        digest
    }
}

/// The legal rounding: to the nearest euro, and 0.50 counts for one (CGI art. 1724).
pub(crate) fn to_euro(amount: &Amount) -> Amount {
    amount.round_half_up(0)
}

/// An amount without the decimals of a whole euro.
pub(crate) fn plain(amount: &Amount) -> String {
    let text = amount.to_string();
    text.strip_suffix(".00").unwrap_or(&text).to_owned()
}

pub(crate) fn shown(amount: &Amount, lang: Lang) -> String {
    lang.number(plain(amount))
}

fn raw_boxes(bytes: &[u8], place: &Location) -> Result<Vec<RawBox>, String> {
    if FileKind::of(bytes) == Some(FileKind::Xlsx) {
        let sheets = table::sheets(bytes).map_err(|error| error.to_string())?;
        return sheet::of_workbook(&sheets, place);
    }

    // No format prescribes a charset here, and a guess would change the no-break spaces in amounts.
    let text = text::decode(bytes).map_err(|error| error.to_string())?;
    if is_meant_as_json(&text) {
        of_json(&text, place)
    } else {
        sheet::of_text(&text, place)
    }
}

/// `{"08": 120}` is, even under a comment or in a Markdown fence: the JSON reader names that fault.
fn is_meant_as_json(text: &str) -> bool {
    let is_preamble = |line: &&str| {
        line.is_empty() || ["//", "#", "```"].iter().any(|mark| line.starts_with(mark))
    };
    let first = text.lines().map(str::trim).find(|line| !is_preamble(line));
    first.is_some_and(|line| line.starts_with(['{', '[']))
}

fn of_json(text: &str, place: &Location) -> Result<Vec<RawBox>, String> {
    let document = json::Document::parse(text).map_err(|error| error.to_string())?;
    if let Some(pointer) = document.repeated_keys().first() {
        return Err(format!("{pointer} is given twice"));
    }

    let (pointer, boxes) = match document.value().get("boxes") {
        Some(boxes) => ("/boxes", boxes),
        None => ("", document.value()),
    };
    let object = boxes
        .as_object()
        .ok_or("an object from box to amount is needed")?;
    let mut found = Vec::new();
    of_object(object, "", &place.clone().pointer(pointer), &mut found);
    Ok(found)
}

/// `{"08": {"base": 100, "taxe": 20}}` gives the boxes `08 base` and `08 taxe`.
fn of_object(object: &Map<String, Value>, prefix: &str, place: &Location, found: &mut Vec<RawBox>) {
    for (key, value) in object {
        let name = format!("{prefix} {key}");
        let place = place.clone().pointer(json::child(
            place.pointer.as_deref().unwrap_or_default(),
            key,
        ));
        match value {
            Value::Null => {}
            Value::Object(parts) if prefix.is_empty() => of_object(parts, &name, &place, found),
            Value::String(text) => found.push(RawBox {
                name,
                text: text.clone(),
                mark: None,
                place,
            }),
            other => found.push(RawBox {
                name,
                text: other.to_string(),
                mark: Some(DecimalMark::Point),
                place,
            }),
        }
    }
}

/// The mark of the amounts that show one or two decimals, if they agree. Beside `12,50`, it settles
/// `1,205` as a little over one.
fn usual_mark(boxes: &[RawBox]) -> Option<DecimalMark> {
    let mut marks = boxes
        .iter()
        .filter(|raw| raw.mark.is_none())
        .filter_map(|raw| mark_of(&raw.text));
    marks
        .next()
        .filter(|first| marks.all(|mark| mark == *first))
}

fn mark_of(text: &str) -> Option<DecimalMark> {
    let number = text.trim_end_matches(|c: char| !c.is_ascii_digit());
    let whole = number.trim_end_matches(|c: char| c.is_ascii_digit());
    let decimals = number.len() - whole.len();
    match (whole.chars().last()?, decimals) {
        (',', 1 | 2) => Some(DecimalMark::Comma),
        ('.', 1 | 2) => Some(DecimalMark::Point),
        _ => None,
    }
}

/// One spelling for a box: `Ligne 8, taxe` gives `08`, and `08 (HT)` gives `08 base`.
pub(crate) fn box_name(text: &str, form: Option<&Form>) -> String {
    let upper = text.to_uppercase();
    let words = Vec::from_iter(
        upper
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty()),
    );
    let mut codes = words
        .iter()
        .filter(|word| !BASE_WORDS.contains_ignore_case(word) && !FILLERS.contains(word));
    let (Some(code), None) = (codes.next(), codes.next()) else {
        return words.join(" ");
    };

    // A spreadsheet drops the zero of `08`.
    let is_number = code.bytes().all(|byte| byte.is_ascii_digit());
    let code = if is_number {
        format!("{:0>2}", code.trim_start_matches('0'))
    } else {
        (*code).to_owned()
    };
    let is_base = words
        .iter()
        .any(|word| BASE_WORDS.contains_ignore_case(word));
    if is_base && !holds_only_a_base(&code, form) {
        format!("{code} base")
    } else {
        code
    }
}

fn holds_only_a_base(name: &str, form: Option<&Form>) -> bool {
    let line = form.and_then(|form| form.line(name));
    line.is_some_and(|line| matches!(line.kind, Kind::Base))
}
