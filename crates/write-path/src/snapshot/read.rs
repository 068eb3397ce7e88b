//! Reads a snapshot one record at a time, since a tree of the whole file would take ten times its
//! size.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use gate_core::{Context, GateError, Lang};
use gate_values::json::{SyntaxError, child};
use jiff::tz::TimeZone;
use serde_json::{Map, Value, value::RawValue};

use super::{Key, Numbers, Record, Snapshot, Table, unknown_zone};
use crate::{
    cell::{Cells, Unreadable, objects, scalar},
    file::File,
    profile::{Layout, Profile},
    unknown, wording,
};

impl<'p> Snapshot<'p> {
    pub fn read(file: &File, profile: &'p Profile, cx: &Context) -> Result<Self, GateError> {
        let sections = Sections::parse(file)?;
        if profile.hashed
            && let Some(stated) = sections.text("hash")
        {
            gate_dolibarr::verify_hash(&file.text, &stated).map_err(|error| file.refused(error))?;
        }
        let zone = match profile
            .timezone
            .as_deref()
            .and_then(|key| sections.text(key))
        {
            Some(name) => TimeZone::get(&name)
                .map_err(|_| file.refused(format!("`{name}` is not a zone like Europe/Paris")))?,
            None => unknown_zone(),
        };
        let warnings = match &profile.warnings {
            Some(key) => sections.texts(key),
            None => Vec::new(),
        };

        let mut reader = Reader {
            file,
            profile,
            cx,
            zone,
            sections,
            absent: Vec::new(),
        };
        let invoices = reader.invoices()?;
        let mut numbers = Numbers::new();
        for invoice in &invoices.rows {
            let number = invoice.cells.text("number").to_owned();
            numbers.entry(number).or_default().push(invoice.key.clone());
        }

        let parties = reader.table_by_id(&profile.party, &["id"])?;
        let bank = reader.table_by_id(&profile.bank, &["id", "amount"])?;
        let payments = reader.table_by_invoice(&profile.payment, &["amount"], &numbers)?;
        let mut files = reader.table_by_invoice(&profile.file, &["name"], &numbers)?;
        // A file is its name, its invoice and its content, whatever else is noted of it.
        for file in &mut files.rows {
            file.cells.unknown.clear();
        }
        // A snapshot need not have the sections that are read from here on.
        let absent = std::mem::take(&mut reader.absent);

        let credits = reader.table_by_id(&profile.credit, &["id", "total"])?;
        let mut credit_sources = HashMap::<_, Vec<_>>::new();
        for (row, credit) in credits.rows.iter().enumerate() {
            let source = credit.cells.text("source_invoice").to_owned();
            credit_sources.entry(source).or_default().push(row);
        }

        Ok(Self {
            accounts: reader.table_by_id(&profile.account, &["id"])?,
            party_accounts: reader.table_by_id(&profile.party_account, &["id"])?,
            bank_links: reader.table_by_owner(&profile.bank_link, "line")?,
            salaries: reader.table_by_id(&profile.salary, &["id", "amount"])?,
            salary_payments: reader.table_by_owner(&profile.salary_payment, "salary")?,
            rates: reader.table_by_id(&profile.currency, &["id", "rate"])?,
            listed: reader.listed()?,
            sections: reader.other_sections()?,
            zone: reader.zone,
            omitted: reader.absent,
            absent,
            parties,
            bank,
            payments,
            files,
            profile,
            invoices,
            warnings,
            numbers,
            credits,
            credit_sources,
        })
    }
}

/// The file's top-level values, unparsed.
struct Sections<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Sections<'a> {
    fn parse(file: &'a File) -> Result<Self, GateError> {
        match serde_json::from_str(&file.text) {
            Ok(sections) => Ok(Self(sections)),
            Err(error) if error.is_data() => Err(file.refused("a snapshot is a JSON object")),
            Err(error) => Err(file.refused(SyntaxError::new(&file.text, &error))),
        }
    }

    fn raw(&self, key: &str) -> Option<&'a str> {
        self.0.get(key).map(|raw| raw.get())
    }

    fn value(&self, key: &str) -> Option<Value> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    fn text(&self, key: &str) -> Option<String> {
        scalar(&self.value(key)?).filter(|text| !text.is_empty())
    }

    /// The items of a list, or a lone value, as text.
    fn texts(&self, key: &str) -> Vec<String> {
        let items = match self.value(key) {
            Some(Value::Array(items)) => items,
            Some(lone) => vec![lone],
            None => Vec::new(),
        };
        items
            .iter()
            .map(|item| scalar(item).unwrap_or_else(|| item.to_string()))
            .filter(|text| !text.is_empty())
            .collect()
    }
}

struct Reader<'a, 'p> {
    file: &'a File,
    profile: &'p Profile,
    cx: &'a Context,
    zone: TimeZone,
    sections: Sections<'a>,
    absent: Vec<&'p str>,
}

impl<'p> Reader<'_, 'p> {
    fn invoices(&mut self) -> Result<Table<'p>, GateError> {
        let profile = self.profile;
        let mut invoices = Table::default();
        for ledger in profile.ledgers.keys() {
            let required = ["id", "number", "status", "total"];
            let rows = self.section(Some(ledger), &profile.invoice, &required)?;
            self.add_by_id(rows, ledger, &mut invoices)?;
        }

        if self.absent.len() == profile.ledgers.len() {
            let ledgers = self.absent.join("` or `");
            return Err(self
                .file
                .refused(format!("it has no `{ledgers}`, so it is not a snapshot")));
        }
        Ok(invoices)
    }

    fn listed(&mut self) -> Result<Table<'p>, GateError> {
        let mut table = Table::default();
        for (name, layout) in &self.profile.lists {
            let rows = self.section(layout.at.as_ref(), layout, &["id"])?;
            self.add_by_id(rows, name, &mut table)?;
        }
        Ok(table)
    }

    /// The profile's `settings`, and the keys that it does not know.
    fn other_sections(&mut self) -> Result<Table<'p>, GateError> {
        let profile = self.profile;
        for key in &profile.settings {
            if self.sections.raw(key).is_none_or(|raw| raw == "null") {
                self.absent.push(key);
            }
        }

        let mut table = Table::default();
        for (key, raw) in &self.sections.0 {
            if profile.knows_section(key) {
                continue;
            }
            let pointer = child("", key);
            let value = serde_json::from_str(raw.get())
                .map_err(|error| self.file.refused(format!("{pointer}: {error}")))?;
            let cells = Cells {
                unknown: unknown::leaves(&value),
                ..Cells::default()
            };
            table.push(Record {
                key: Key::new("", key),
                cells,
                lines: Vec::new(),
                pointer,
                span: self.span(raw.get()),
            });
        }
        Ok(table)
    }

    /// `raw` is a slice of the file's text.
    fn span(&self, raw: &str) -> Range<usize> {
        let start = raw
            .as_ptr()
            .addr()
            .saturating_sub(self.file.text.as_ptr().addr());
        start..start + raw.len()
    }

    fn table_by_id(
        &mut self,
        layout: &'p Layout,
        required: &[&str],
    ) -> Result<Table<'p>, GateError> {
        let rows = self.section(layout.at.as_ref(), layout, required)?;
        let mut table = Table::default();
        self.add_by_id(rows, "", &mut table)?;
        Ok(table)
    }

    fn table_by_invoice(
        &mut self,
        layout: &'p Layout,
        required: &[&str],
        numbers: &Numbers<'p>,
    ) -> Result<Table<'p>, GateError> {
        let mut table = Table::default();
        for mut row in self.section(layout.at.as_ref(), layout, required)? {
            row.key = owner(&row, self.profile, numbers);
            table.push(row);
        }
        Ok(table)
    }

    /// Records under the id that their field `owner` holds, or else under their group.
    fn table_by_owner(&mut self, layout: &'p Layout, owner: &str) -> Result<Table<'p>, GateError> {
        let mut table = Table::default();
        for mut row in self.section(layout.at.as_ref(), layout, &[])? {
            if row.cells.is_set(owner) {
                row.key = Key::new("", row.cells.text(owner));
            }
            table.push(row);
        }
        Ok(table)
    }

    fn add_by_id(
        &self,
        rows: Vec<Record<'p>>,
        ledger: &'p str,
        table: &mut Table<'p>,
    ) -> Result<(), GateError> {
        for mut row in rows {
            row.key = Key::new(ledger, row.cells.text("id"));
            if let Some(first) = table.get(&row.key) {
                let why = format!("{} and {} have the same id", first.pointer, row.pointer);
                return Err(self.file.refused(why));
            }
            table.push(row);
        }
        Ok(())
    }

    /// Reads a list, or an object of lists. Each record's key holds the name of its group.
    fn section(
        &mut self,
        at: Option<&'p String>,
        layout: &'p Layout,
        required: &[&str],
    ) -> Result<Vec<Record<'p>>, GateError> {
        let Some(at) = at else { return Ok(Vec::new()) };
        let Some(raw) = self.sections.raw(at).filter(|raw| *raw != "null") else {
            self.absent.push(at);
            return Ok(Vec::new());
        };

        let pointer = child("", at);
        let is_list = raw.starts_with('[');
        let groups: Result<BTreeMap<String, Vec<&RawValue>>, _> = if is_list {
            serde_json::from_str(raw).map(|rows| BTreeMap::from([(String::new(), rows)]))
        } else {
            serde_json::from_str(raw)
        };
        let groups = groups.map_err(|_| {
            self.file
                .refused(format!("{pointer} is not a list of records"))
        })?;

        let mut records = Vec::new();
        for (group, rows) in groups {
            let list = if is_list {
                pointer.clone()
            } else {
                child(&pointer, &group)
            };
            for (index, row) in rows.iter().enumerate() {
                let mut record =
                    self.record(row.get(), format!("{list}/{index}"), layout, required)?;
                record.key.id.clone_from(&group);
                self.cx
                    .checkpoint(record.span.end as u64, self.file.text.len() as u64)?;
                records.push(record);
            }
        }
        Ok(records)
    }

    fn record(
        &self,
        raw: &str,
        pointer: String,
        layout: &'p Layout,
        required: &[&str],
    ) -> Result<Record<'p>, GateError> {
        let object: Map<String, Value> = serde_json::from_str(raw)
            .map_err(|_| self.file.refused(format!("{pointer} is not a record")))?;
        let is_invoice = std::ptr::eq(layout, &self.profile.invoice);
        let lines_at = self.profile.line.at.as_deref().filter(|_| is_invoice);
        let cells = Cells::stored(&object, layout, lines_at, &self.zone)
            .map_err(|value| self.unreadable(&pointer, &value))?;

        let missing = required
            .iter()
            .find(|name| !cells.by_name.contains_key(**name));
        if let Some(field) = missing.and_then(|name| layout.fields.get(*name)) {
            let keys = field.keys.join("` or `");
            return Err(self.file.refused(format!("{pointer} has no `{keys}`")));
        }

        let lines = match lines_at {
            Some(at) => self.lines(&object, at, &pointer)?,
            None => Vec::new(),
        };
        Ok(Record {
            key: Key::default(),
            cells,
            lines,
            pointer,
            span: self.span(raw),
        })
    }

    fn lines(
        &self,
        invoice: &Map<String, Value>,
        at: &str,
        pointer: &str,
    ) -> Result<Vec<Cells<'p>>, GateError> {
        let objects = objects(invoice, at).map_err(|value| self.unreadable(pointer, &value))?;
        let read = |(index, line)| {
            Cells::stored(line, &self.profile.line, None, &self.zone).map_err(|value| {
                self.unreadable(&format!("{}/{index}", child(pointer, at)), &value)
            })
        };
        objects.into_iter().enumerate().map(read).collect()
    }

    fn unreadable(&self, pointer: &str, value: &Unreadable) -> GateError {
        let why = wording::unreadable(value, Lang::En);
        self.file.refused(format!("{pointer}: {why}"))
    }
}

/// The invoice of a payment or a file: by its own fields, else by the group that it is listed in
/// (`invoices/7`), else by its folder (`FA2601-0001`).
fn owner<'p>(row: &Record<'p>, profile: &'p Profile, numbers: &Numbers<'p>) -> Key<'p> {
    let id = row.cells.text("invoice");
    let ledger = profile.ledger(row.cells.text("ledger"));
    if !id.is_empty()
        && let Some(ledger) = ledger.or(profile.only_ledger())
    {
        return Key::new(ledger, id);
    }

    let group = row.key.id.as_str();
    if let Some(key) = group_key(group, profile) {
        return key;
    }

    let folder = row.cells.text("folder");
    if !folder.is_empty()
        && let Some(key) = numbers.get(folder).and_then(|keys| keys.first())
    {
        return key.clone();
    }

    // It belongs to no known invoice, and must still pair with itself in the other snapshot.
    Key {
        ledger: "",
        id: format!("{group}{folder}"),
    }
}

fn group_key<'p>(group: &str, profile: &'p Profile) -> Option<Key<'p>> {
    match group.split_once('/') {
        Some((ledger, id)) => Some(Key::new(profile.ledger(ledger)?, id)),
        None if group.is_empty() => None,
        None => Some(Key::new(profile.only_ledger()?, group)),
    }
}
