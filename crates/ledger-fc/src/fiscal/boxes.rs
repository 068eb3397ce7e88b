//! A declaration as amounts by box.

use std::collections::BTreeMap;

use gate_core::{Artifact, Digest, GateError, Lang, Location};
use gate_values::{Amount, DecimalMark, FileKind, json, table, text};
use serde_json::{Map, Value};

use super::sheet;

const MOST_BYTES: u64 = 16 << 20;

/// The boxes that hold an amount. A blank one is left out.
pub(super) struct Boxes {
    pub place: Location,
    pub filled: BTreeMap<String, Filled>,
}

pub(super) struct Filled {
    pub exact: Amount,
    pub euros: Amount,
    pub place: Location,
}

/// A box as a file has it.
pub(super) struct Written {
    pub name: String,
    pub text: String,
    pub mark: Option<DecimalMark>,
    pub place: Location,
}

impl Boxes {
    pub fn read(artifact: &Artifact) -> Result<Self, GateError> {
        let (bytes, place) = (artifact.read(MOST_BYTES)?, artifact.location());
        let written =
            written(&bytes, &place).map_err(|why| GateError::Input(format!("{place}: {why}")))?;
        let usual_mark = usual_mark(&written);
        let mut filled = BTreeMap::<String, Filled>::new();
        for Written {
            name,
            text,
            mark,
            place,
        } in written
        {
            if matches!(text.trim(), "" | "-" | "–" | "—" | "- €") {
                continue;
            }
            let name = box_name(&name);
            let exact = Amount::read(&text, mark.or(usual_mark)).map_err(|error| {
                GateError::Input(format!("{place}: box {name} holds `{text}`, and {error}"))
            })?;
            if filled.get(&name).is_some_and(|first| first.exact != exact) {
                return Err(GateError::Input(format!(
                    "{place}: box {name} is given twice, with two amounts"
                )));
            }
            filled.entry(name).or_insert(Filled {
                euros: to_euro(&exact),
                exact,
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

    /// Leaves out a spreadsheet's last row: a `Total` that adds up its column, and is no box of the other side.
    pub fn drop_column_sums(&mut self, other: &Self) {
        for name in ["TOTAL", "TOTAL base", "TOTAUX", "TOTAUX base"] {
            let column = self.filled.iter().filter(|(key, _)| {
                *key != name && key.ends_with(" base") == name.ends_with(" base")
            });
            let sum = column.fold(Amount::ZERO, |sum, (_, filled)| sum + &filled.exact);
            if !other.filled.contains_key(name)
                && self
                    .filled
                    .get(name)
                    .is_some_and(|total| total.exact == sum)
            {
                self.filled.remove(name);
            }
        }
    }

    pub fn euros(&self, name: &str) -> Option<&Amount> {
        self.filled.get(name).map(|filled| &filled.euros)
    }

    /// The same for a declaration in any form or order, and another for next month's.
    pub fn digest(&self) -> Digest {
        let declared = self
            .filled
            .iter()
            .filter(|(_, filled)| !filled.euros.is_zero());
        declared.fold(Digest::ZERO, |digest, (name, filled)| {
            digest.chain(format!("{name}={}", filled.euros))
        })
    }
}

/// The legal rounding: to the nearest euro, and 0.50 counts for one (CGI art. 1724).
pub(super) fn to_euro(amount: &Amount) -> Amount {
    amount.round_half_up(0)
}

/// An amount without the decimals of a whole euro.
pub(super) fn plain(amount: &Amount) -> String {
    let text = amount.to_string();
    text.strip_suffix(".00").unwrap_or(&text).to_owned()
}

pub(super) fn shown(amount: &Amount, lang: Lang) -> String {
    lang.number(plain(amount))
}

fn written(bytes: &[u8], place: &Location) -> Result<Vec<Written>, String> {
    if FileKind::of(bytes) == Some(FileKind::Xlsx) {
        return sheet::of_workbook(
            &table::sheets(bytes).map_err(|error| error.to_string())?,
            place,
        );
    }
    let text = text::decode(bytes).map_err(|error| error.to_string())?;
    // Under a comment or in a fence it is still meant as JSON, whose reader names that fault.
    let is_aside = |line: &&str| {
        line.is_empty() || ["//", "#", "```"].iter().any(|mark| line.starts_with(mark))
    };
    if !text
        .lines()
        .map(str::trim)
        .find(|line| !is_aside(line))
        .is_some_and(|line| line.starts_with(['{', '[']))
    {
        return sheet::of_text(&text, place);
    }
    let document = json::Document::parse(&text).map_err(|error| error.to_string())?;
    if let Some(pointer) = document.repeated_keys().first() {
        return Err(format!("{pointer} is given twice"));
    }
    let pointer = if document.value().get("boxes").is_some() {
        "/boxes"
    } else {
        ""
    };
    let object = document.value().pointer(pointer).and_then(Value::as_object);
    let mut found = Vec::new();
    of_object(
        object.ok_or("an object from box to amount is needed")?,
        "",
        &place.clone().pointer(pointer),
        &mut found,
    );
    Ok(found)
}

fn of_object(
    object: &Map<String, Value>,
    prefix: &str,
    place: &Location,
    found: &mut Vec<Written>,
) {
    for (key, value) in object {
        let name = format!("{prefix} {key}");
        let place = place.clone().pointer(json::child(
            place.pointer.as_deref().unwrap_or_default(),
            key,
        ));
        match value {
            Value::Null => {}
            Value::Object(parts) if prefix.is_empty() => of_object(parts, &name, &place, found),
            Value::String(text) => found.push(Written {
                name,
                text: text.clone(),
                mark: None,
                place,
            }),
            other => found.push(Written {
                name,
                text: other.to_string(),
                mark: Some(DecimalMark::Point),
                place,
            }),
        }
    }
}

/// The mark of the amounts that show one or two decimals, if they agree. It settles `1,205`.
fn usual_mark(written: &[Written]) -> Option<DecimalMark> {
    let mut marks = written
        .iter()
        .filter(|cell| cell.mark.is_none())
        .filter_map(|cell| {
            let number = cell.text.trim_end_matches(|c: char| !c.is_ascii_digit());
            let whole = number.trim_end_matches(|c: char| c.is_ascii_digit());
            match (whole.chars().last()?, number.len() - whole.len()) {
                (',', 1 | 2) => Some(DecimalMark::Comma),
                ('.', 1 | 2) => Some(DecimalMark::Point),
                _ => None,
            }
        });
    marks
        .next()
        .filter(|first| marks.all(|mark| mark == *first))
}

/// One spelling for a box: `08` for its amount or tax, and `08 base` for its base.
fn box_name(text: &str) -> String {
    const BASE: [&str; 2] = ["BASE", "HT"];
    const IDLE: [&str; 11] = [
        "CASE", "LIGNE", "BOX", "LINE", "TAX", "TAXE", "TVA", "VAT", "DUE", "MONTANT", "AMOUNT",
    ];
    let upper = text.to_uppercase();
    let words = Vec::from_iter(
        upper
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty()),
    );
    let mut codes = words
        .iter()
        .filter(|word| !BASE.contains(word) && !IDLE.contains(word));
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
    if words.iter().any(|word| BASE.contains(word)) {
        format!("{code} base")
    } else {
        code
    }
}
