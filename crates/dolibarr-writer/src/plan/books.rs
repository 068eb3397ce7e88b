//! What the plan asks of the snapshot.

use std::collections::{HashMap, HashSet};

use gate_dolibarr::{BankAccount, Capture, Invoice, Snapshot};
use gate_values::Amount;
use jiff::{
    Timestamp, civil,
    tz::{self, TimeZone},
};
use serde_json::Value;

use super::{Planned, SUPPLIERS, refuse};
use crate::evidence::{amount, is_id, rows, text};

/// The modes of a new installation, for a key that may not read the dictionary.
const DEFAULT_MODES: [(&str, &str); 5] = [
    ("2", "VIR"),
    ("3", "PRE"),
    ("4", "LIQ"),
    ("6", "CB"),
    ("7", "CHQ"),
];

pub(crate) struct Books {
    pub(super) snapshot: Snapshot,
    json: Value,
    /// The ids of each list that was read.
    ids: HashMap<String, HashSet<String>>,
    zone: TimeZone,
    /// Such as `https://erp.example.com`.
    pub(super) root: String,
    pub(super) today: civil::Date,
}

impl Books {
    pub fn new(capture: Capture, api_url: &str, now: Timestamp) -> Self {
        let mut ids = HashMap::new();
        for (name, part) in capture.json.as_object().into_iter().flatten() {
            if let Value::Array(rows) = part {
                let of_rows = rows.iter().map(|row| text(row, "id"));
                ids.insert(name.clone(), of_rows.collect());
            }
        }

        let name = capture.snapshot.timezone.as_deref();
        let zone = name.and_then(|name| TimeZone::get(name).ok());
        let today = zone
            .clone()
            .unwrap_or(TimeZone::UTC)
            .to_datetime(now)
            .date();
        Self {
            snapshot: capture.snapshot,
            json: capture.json,
            ids,
            // Midnight in UTC-10 falls on the same day from there to UTC+13.
            zone: zone.unwrap_or(TimeZone::fixed(tz::offset(-10))),
            root: api_url.trim_end_matches("/api/index.php").to_owned(),
            today,
        }
    }

    pub(super) fn rows(&self, list: &str) -> &[Value] {
        rows(self.json.get(list))
    }

    pub(super) fn has_read(&self, list: &str) -> bool {
        self.ids.contains_key(list)
    }

    pub(super) fn lacks(&self, list: &str, id: &str) -> bool {
        self.ids.get(list).is_some_and(|ids| !ids.contains(id))
    }

    pub(super) fn invoices(&self, ledger: &str) -> &[Invoice] {
        if ledger == SUPPLIERS {
            &self.snapshot.supplier_invoices
        } else {
            &self.snapshot.invoices
        }
    }

    pub(super) fn invoice(&self, ledger: &str, id: &str) -> Option<&Invoice> {
        self.invoices(ledger).iter().find(|found| found.id == id)
    }

    pub(super) fn account(&self, id: &str) -> Planned<&BankAccount> {
        let accounts = &self.snapshot.bank_accounts;
        match accounts.iter().find(|account| account.id == id) {
            Some(account) => Ok(account),
            None if id.is_empty() => refuse("it names no bank account; give `account_id`"),
            None => refuse(format!("the books have no bank account `{id:.40}`")),
        }
    }

    pub(super) fn currency(&self) -> Option<&str> {
        self.snapshot.firm.as_ref()?.currency.as_deref()
    }

    /// Units of this currency for one of the firm's, if Dolibarr is set up for it.
    pub(super) fn rate(&self, code: &str) -> Option<Amount> {
        let mut currencies = self.rows("currencies").iter();
        let currency = currencies.find(|row| text(row, "code") == code)?;
        Some(amount(currency, "rate"))
    }

    /// True unless the module is known to be off.
    pub(super) fn may_have_module(&self, name: &str) -> bool {
        let modules = self.snapshot.modules.as_ref();
        modules.is_none_or(|modules| modules.iter().any(|module| module == name))
    }

    /// The id and the code of a mode of payment, from either.
    pub(super) fn mode(&self, mode: &str) -> Planned<(String, String)> {
        let mut modes = Vec::new();
        for row in self.rows("paymentmodes") {
            modes.push((text(row, "id"), text(row, "code")));
        }
        if modes.is_empty() {
            modes.extend(DEFAULT_MODES.map(|(id, code)| (id.to_owned(), code.to_owned())));
        }

        let is_it = |(id, code): &&(String, String)| {
            is_id(id) && (id == mode || code.eq_ignore_ascii_case(mode))
        };
        if let Some(found) = modes.iter().find(is_it) {
            return Ok(found.clone());
        }
        let codes = Vec::from_iter(modes.iter().map(|(_, code)| code.as_str()));
        refuse(format!("its `mode` must be one of {}", codes.join(", ")))
    }

    /// Midnight of an ISO day on the server, in Unix seconds.
    pub(super) fn midnight(&self, day: &str) -> Planned<String> {
        let date = day.parse::<civil::Date>();
        match date.and_then(|date| date.to_zoned_datetime(self.zone.clone())) {
            Ok(midnight) => Ok(midnight.timestamp().as_second().to_string()),
            Err(_) => refuse(format!("`{day:.40}` is not a date")),
        }
    }
}
