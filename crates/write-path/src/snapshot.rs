//! The books at one moment, cut down to the fields that the profile names.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use gate_core::{Context, GateError, Lang};
use gate_values::json::{SyntaxError, child};
use jiff::tz::{self, TimeZone};
use serde_json::{Map, Value, value::RawValue};

use crate::{
    cell::{Cells, Unreadable, code, objects, scalar},
    file::File,
    profile::{Layout, Profile},
    wording,
};

/// An invoice's ledger and id. Other records have no ledger.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key<'p> {
    pub ledger: &'p str,
    pub id: String,
}

impl<'p> Key<'p> {
    pub fn new(ledger: &'p str, id: &str) -> Self {
        Self {
            ledger,
            id: code(id).to_owned(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Record<'p> {
    /// Its own key; for a payment or a file, that of its invoice.
    pub key: Key<'p>,
    pub cells: Cells<'p>,
    pub lines: Vec<Cells<'p>>,
    pub pointer: String,
    pub span: Range<usize>,
}

/// Records in the snapshot's order, found by key.
#[derive(Debug, Default)]
pub(crate) struct Table<'p> {
    pub rows: Vec<Record<'p>>,
    index: HashMap<Key<'p>, Vec<usize>>,
}

impl<'p> Table<'p> {
    fn push(&mut self, record: Record<'p>) {
        self.index
            .entry(record.key.clone())
            .or_default()
            .push(self.rows.len());
        self.rows.push(record);
    }

    pub fn all<'a>(&'a self, key: &Key<'p>) -> impl Iterator<Item = &'a Record<'p>> + use<'a, 'p> {
        self.index
            .get(key)
            .into_iter()
            .flatten()
            .filter_map(|row| self.rows.get(*row))
    }

    pub fn get(&self, key: &Key<'p>) -> Option<&Record<'p>> {
        self.all(key).next()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Draft,
    Open,
    Closed,
    Abandoned,
}

#[derive(Debug)]
pub(crate) struct Snapshot<'p> {
    pub profile: &'p Profile,
    pub zone: TimeZone,
    pub invoices: Table<'p>,
    pub parties: Table<'p>,
    pub payments: Table<'p>,
    pub bank: Table<'p>,
    pub files: Table<'p>,
    /// The profile's sections that the file lacks.
    pub absent: Vec<&'p str>,
    /// Why it may not be the whole books, as noted when it was taken.
    pub warnings: Vec<String>,
    numbers: HashMap<String, Vec<Key<'p>>>,
}

/// With no zone, a local midnight is taken for the nearest day.
pub(crate) fn unknown_zone() -> TimeZone {
    TimeZone::fixed(tz::offset(12))
}

impl<'p> Snapshot<'p> {
    pub fn read(file: &File, profile: &'p Profile, cx: &Context) -> Result<Self, GateError> {
        // Records are parsed one at a time: a tree of the whole file would take ten times its size.
        let sections: HashMap<String, &RawValue> =
            serde_json::from_str(&file.text).map_err(|error| {
                let syntax =
                    (!error.is_data()).then(|| SyntaxError::new(&file.text, &error).to_string());
                file.refused(syntax.as_deref().unwrap_or("a snapshot is a JSON object"))
            })?;
        let value = |key: &str| serde_json::from_str::<Value>(sections.get(key)?.get()).ok();
        let text = |key: &str| scalar(&value(key)?).filter(|text| !text.is_empty());
        if let Some(stated) = text("hash").filter(|_| profile.hashed) {
            gate_dolibarr::verify_hash(&file.text, &stated).map_err(|error| file.refused(error))?;
        }
        let zone = match profile.timezone.as_deref().and_then(text) {
            Some(name) => TimeZone::get(&name)
                .map_err(|_| file.refused(format!("`{name}` is not a zone like Europe/Paris")))?,
            None => unknown_zone(),
        };
        let warnings = match profile.warnings.as_deref().and_then(value) {
            Some(Value::Array(warnings)) => warnings,
            lone => Vec::from_iter(lone),
        };
        let warnings = warnings
            .iter()
            .map(|warning| scalar(warning).unwrap_or_else(|| warning.to_string()));
        let warnings = warnings.filter(|warning| !warning.is_empty()).collect();
        let mut reader = Reader {
            file,
            profile,
            cx,
            zone: &zone,
            sections,
            absent: Vec::new(),
        };

        let mut invoices = Table::default();
        for ledger in profile.ledgers.keys() {
            let rows = reader.section(
                Some(ledger),
                &profile.invoice,
                &["id", "number", "status", "total"],
            )?;
            reader.index(rows, ledger, &mut invoices)?;
        }
        if reader.absent.len() == profile.ledgers.len() {
            return Err(file.refused(format!(
                "it has no `{}`, so it is not a snapshot",
                reader.absent.join("` or `")
            )));
        }
        let mut numbers = HashMap::<_, Vec<_>>::new();
        for invoice in &invoices.rows {
            numbers
                .entry(invoice.cells.text("number").to_owned())
                .or_default()
                .push(invoice.key.clone());
        }

        let [mut parties, mut payments, mut bank, mut files] = [(); 4].map(|()| Table::default());
        let rows = reader.section(profile.party.at.as_ref(), &profile.party, &["id"])?;
        reader.index(rows, "", &mut parties)?;
        let rows = reader.section(profile.bank.at.as_ref(), &profile.bank, &["id", "amount"])?;
        reader.index(rows, "", &mut bank)?;
        for (layout, needed, table) in [
            (&profile.payment, "amount", &mut payments),
            (&profile.file, "name", &mut files),
        ] {
            for mut row in reader.section(layout.at.as_ref(), layout, &[needed])? {
                row.key = owner(&row, profile, &numbers);
                table.push(row);
            }
        }
        let absent = reader.absent;
        Ok(Self {
            profile,
            zone,
            invoices,
            parties,
            payments,
            bank,
            files,
            absent,
            warnings,
            numbers,
        })
    }

    pub fn has(&self, layout: &Layout) -> bool {
        layout
            .at
            .as_deref()
            .is_some_and(|at| !self.absent.contains(&at))
    }

    pub fn numbered(&self, ledger: &str, number: &str) -> Option<&Key<'p>> {
        self.numbers
            .get(number)?
            .iter()
            .find(|key| key.ledger == ledger)
    }

    /// An invoice's number, or else its ledger and id.
    pub fn name(&self, key: &Key<'p>) -> String {
        match self
            .invoices
            .get(key)
            .map(|invoice| invoice.cells.text("number"))
        {
            Some(number) if !number.is_empty() => number.to_owned(),
            _ => format!("{}/{}", key.ledger, key.id),
        }
    }

    pub fn records(&self) -> impl Iterator<Item = &Record<'p>> {
        [
            &self.invoices,
            &self.parties,
            &self.payments,
            &self.bank,
            &self.files,
        ]
        .into_iter()
        .flat_map(|table| &table.rows)
    }
}

impl Record<'_> {
    pub fn phase(&self, profile: &Profile) -> Phase {
        let values = &profile.values;
        let phases = [
            (&values.draft, Phase::Draft),
            (&values.open, Phase::Open),
            (&values.closed, Phase::Closed),
        ];
        phases
            .iter()
            .find(|(codes, _)| self.cells.is("status", codes))
            .map_or(Phase::Abandoned, |(_, phase)| *phase)
    }

    /// Whether the invoice was ever validated. One that went back to draft keeps its number.
    pub fn is_sealed(&self, profile: &Profile) -> bool {
        let number = self.cells.text("number");
        let numbered = profile.provisional.is_some()
            && !number.is_empty()
            && profile.provisional_id(number).is_none();
        numbered || self.phase(profile) != Phase::Draft
    }

    pub fn is_generated(&self, profile: &Profile) -> bool {
        self.cells.is("origin", &profile.values.generated)
    }

    pub fn is_applied_credit(&self, profile: &Profile) -> bool {
        ["type", "mode"]
            .iter()
            .any(|name| self.cells.is(name, &profile.values.applied_credit))
    }
}

/// The invoice of a payment or a file: by its own fields, by the group that it is listed in, or by its folder.
fn owner<'p>(
    row: &Record<'p>,
    profile: &'p Profile,
    numbers: &HashMap<String, Vec<Key<'p>>>,
) -> Key<'p> {
    let only = profile.only_ledger();
    let (id, folder) = (row.cells.text("invoice"), row.cells.text("folder"));
    let named = profile
        .ledger(row.cells.text("ledger"))
        .or(only)
        .filter(|_| !id.is_empty());
    let grouped = || match row.key.id.split_once('/') {
        Some((ledger, id)) => Some(Key::new(profile.ledger(ledger)?, id)),
        None => only
            .filter(|_| !row.key.id.is_empty())
            .map(|ledger| Key::new(ledger, &row.key.id)),
    };
    let filed = || {
        numbers
            .get(folder)
            .filter(|_| !folder.is_empty())?
            .first()
            .cloned()
    };
    let stray = || Key {
        ledger: "",
        id: format!("{}{folder}", row.key.id),
    };
    named
        .map(|ledger| Key::new(ledger, id))
        .or_else(grouped)
        .or_else(filed)
        .unwrap_or_else(stray)
}

struct Reader<'a, 'p> {
    file: &'a File,
    profile: &'p Profile,
    cx: &'a Context,
    zone: &'a TimeZone,
    sections: HashMap<String, &'a RawValue>,
    absent: Vec<&'p str>,
}

impl<'p> Reader<'_, 'p> {
    /// Reads a list, or an object of lists. Each record's key holds the name of its group.
    fn section(
        &mut self,
        at: Option<&'p String>,
        layout: &'p Layout,
        needed: &[&str],
    ) -> Result<Vec<Record<'p>>, GateError> {
        let Some(at) = at else { return Ok(Vec::new()) };
        let Some(raw) = self
            .sections
            .get(at)
            .map(|raw| raw.get())
            .filter(|raw| *raw != "null")
        else {
            self.absent.push(at);
            return Ok(Vec::new());
        };
        let pointer = child("", at);
        let groups = if raw.starts_with('[') {
            serde_json::from_str(raw).map(|rows| BTreeMap::from([(String::new(), rows)]))
        } else {
            serde_json::from_str::<BTreeMap<String, Vec<&RawValue>>>(raw)
        };
        let mut records = Vec::new();
        for (group, rows) in groups.map_err(|_| {
            self.file
                .refused(format!("{pointer} is not a list of records"))
        })? {
            let pointer = if raw.starts_with('[') {
                pointer.clone()
            } else {
                child(&pointer, &group)
            };
            for (index, row) in rows.iter().enumerate() {
                let record =
                    self.record(row.get(), format!("{pointer}/{index}"), layout, needed)?;
                self.cx
                    .checkpoint(record.span.end as u64, self.file.text.len() as u64)?;
                records.push(Record {
                    key: Key {
                        ledger: "",
                        id: group.clone(),
                    },
                    ..record
                });
            }
        }
        Ok(records)
    }

    fn record(
        &self,
        raw: &str,
        pointer: String,
        layout: &'p Layout,
        needed: &[&str],
    ) -> Result<Record<'p>, GateError> {
        let refused = |why: String| self.file.refused(format!("{pointer} {why}"));
        let unreadable = |at: &str, value: Unreadable| {
            self.file
                .refused(format!("{at}: {}", wording::unreadable(&value, Lang::En)))
        };
        let object: Map<String, Value> =
            serde_json::from_str(raw).map_err(|_| refused("is not a record".to_owned()))?;
        let cells = Cells::stored(&object, layout, self.zone)
            .map_err(|value| unreadable(&pointer, value))?;
        if let Some(field) = needed
            .iter()
            .find(|name| !cells.0.contains_key(**name))
            .and_then(|n| layout.fields.get(*n))
        {
            return Err(refused(format!("has no `{}`", field.keys.join("` or `"))));
        }
        let mut lines = Vec::new();
        if let Some(at) = self
            .profile
            .line
            .at
            .as_ref()
            .filter(|_| std::ptr::eq(layout, &self.profile.invoice))
        {
            for (index, line) in objects(&object, at)
                .map_err(|value| unreadable(&pointer, value))?
                .iter()
                .enumerate()
            {
                let cells = Cells::stored(line, &self.profile.line, self.zone);
                lines.push(cells.map_err(|value| {
                    unreadable(&format!("{}/{index}", child(&pointer, at)), value)
                })?);
            }
        }
        let start = raw
            .as_ptr()
            .addr()
            .saturating_sub(self.file.text.as_ptr().addr());
        Ok(Record {
            key: Key::default(),
            cells,
            lines,
            pointer,
            span: start..start + raw.len(),
        })
    }

    fn index(
        &self,
        rows: Vec<Record<'p>>,
        ledger: &'p str,
        table: &mut Table<'p>,
    ) -> Result<(), GateError> {
        for mut row in rows {
            row.key = Key::new(ledger, row.cells.text("id"));
            if let Some(first) = table.get(&row.key) {
                return Err(self.file.refused(format!(
                    "{} and {} have the same id",
                    first.pointer, row.pointer
                )));
            }
            table.push(row);
        }
        Ok(())
    }
}
