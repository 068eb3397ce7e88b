//! Takes a snapshot from a running server.

mod http;
mod optional;
mod pages;
mod secrets;

use std::collections::HashSet;

use jiff::tz::TimeZone;
use serde_json::{Map, Value, json};

use self::{
    http::{Api, Reply},
    optional::Optional,
    pages::Paging,
};
use crate::{DolibarrError, Snapshot, snapshot::hash};

const KEY_VARIABLE: &str = "DOLIBARR_API_KEY";
const RIGHT: &str = "right 262 (\"Extend access to all third parties\")";

/// What three parts of the API call one kind of invoice.
struct InvoiceNames {
    route: &'static str,
    module: &'static str,
    table: &'static str,
}

const CUSTOMER: InvoiceNames = InvoiceNames {
    route: "invoices",
    module: "invoice",
    table: "facture",
};
const SUPPLIER: InvoiceNames = InvoiceNames {
    route: "supplierinvoices",
    module: "supplier_invoice",
    table: "facture_fourn",
};

/// What is fetched invoice by invoice.
#[derive(Default)]
struct Attached {
    /// By invoice, since their rows do not name it.
    payments: Map<String, Value>,
    documents: Vec<Value>,
    /// The paths of payments that gave 404.
    unanswered: Vec<String>,
}

/// A blocking client that only reads.
pub struct Client {
    api: Api,
    timezone: Option<String>,
    allow_empty: bool,
}

/// How far a snapshot has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being read: a key of the snapshot, such as `invoices` or `payments`.
    pub part: &'static str,
    /// How many items of that part are done.
    pub done: usize,
    /// Of how many, if that is known.
    pub total: Option<usize>,
}

/// A snapshot, fresh from the server.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Capture {
    /// What to save: the server's objects, without their secrets, and the warnings that bear on
    /// them.
    pub json: Value,
    /// `sha256:` and the digest of that JSON without its `hash`, written compactly with sorted
    /// keys.
    pub hash: String,
    /// The same books, as [`Snapshot::read`] gives them.
    pub snapshot: Snapshot,
    /// What a person should know before trusting it.
    pub warnings: Vec<String>,
}

impl Client {
    /// A client for Dolibarr's root URL, or its API's, with the key in `DOLIBARR_API_KEY`.
    pub fn from_environment(url: &str) -> Result<Self, DolibarrError> {
        let missing = || format!("set {KEY_VARIABLE} to the API key from a Dolibarr user's card");
        let key = std::env::var(KEY_VARIABLE)
            .ok()
            .filter(|key| !key.trim().is_empty());
        Self::new(url, &key.ok_or_else(|| DolibarrError::Setting(missing()))?)
    }

    /// A client with a key from elsewhere.
    pub fn new(url: &str, key: &str) -> Result<Self, DolibarrError> {
        Ok(Self {
            api: Api::new(url, key)?,
            timezone: None,
            allow_empty: false,
        })
    }

    /// Names the server's zone, which one in production mode does not tell.
    pub fn timezone(self, name: &str) -> Result<Self, DolibarrError> {
        TimeZone::get(name).map_err(|_| {
            DolibarrError::Setting(format!("`{name}` is not a zone like Europe/Paris"))
        })?;
        Ok(Self {
            timezone: Some(name.to_owned()),
            ..self
        })
    }

    /// Accepts books with no invoice. They are refused otherwise, since a key that lacks a right
    /// shows the same.
    pub fn allow_empty(self, allow_empty: bool) -> Self {
        Self {
            allow_empty,
            ..self
        }
    }

    /// Such as `https://erp.example.com/api/index.php`.
    pub fn api_url(&self) -> &str {
        &self.api.base
    }

    /// The API key.
    pub fn key(&self) -> &gate_http::Key {
        &self.api.key
    }

    /// Reads one route, such as `/invoices/7`. A 404 gives `None`.
    pub fn get(&self, path: &str) -> Result<Option<Value>, DolibarrError> {
        match self.api.get(path)? {
            Reply::Found(json) => Ok(Some(json)),
            Reply::Nothing => Ok(None),
            Reply::Disabled => Err(self.module_off(path)),
        }
    }

    /// Reads the books: each list, two requests an invoice or a third party, and one for each bank
    /// line that pays no invoice.
    pub fn snapshot(&self, mut progress: impl FnMut(Progress)) -> Result<Capture, DolibarrError> {
        let (version, timezone) = self.status()?;

        let mut warnings = Vec::new();
        let mut list = |part| self.list(part, &mut warnings, &mut progress);
        let parties = list("thirdparties")?;
        let invoices = list("invoices")?;
        let bills = list("supplierinvoices")?;
        if invoices.is_empty() && bills.is_empty() && !self.allow_empty {
            return Err(DolibarrError::Incomplete(format!(
                "the server shows no invoice, which is also its answer on full books to a key \
                 without {RIGHT}; give the key's user that right"
            )));
        }
        let accounts = list("bankaccounts")?;
        for party in &parties {
            self.id("thirdparties", party)?;
        }
        let attached = self.attached(&invoices, &bills, &mut progress)?;
        let lines = self.bank_lines(&accounts, &mut progress)?;

        let mut json = Value::from_iter([
            ("format", json!(1)),
            ("version", version.into()),
            ("timezone", timezone.into()),
            ("thirdparties", parties.into()),
            ("invoices", invoices.into()),
            ("supplierinvoices", bills.into()),
            ("documents", attached.documents.into()),
            ("payments", attached.payments.into()),
            ("bankaccounts", accounts.into()),
            ("banklines", lines.into()),
        ]);
        let books = Snapshot::read(json.to_string().as_bytes())?;
        let optional = Optional::read(&self.api, &books, &mut progress)?;
        drop(books);
        if let Some(parts) = json.as_object_mut() {
            parts.extend(optional.parts);
        }
        secrets::remove(&mut json);

        let mut snapshot = Snapshot::read(json.to_string().as_bytes())?;
        warnings.extend(signs_of_missing_data(&snapshot, &attached.unanswered));
        snapshot.warnings.clone_from(&warnings);
        let hash = add_warnings_and_hash(&mut json, &warnings)?;

        // These are not saved. A gate says by itself what it could not check without a part.
        if !optional.refused.is_empty() {
            let parts = optional.refused.join(", ");
            warnings.push(format!(
                "the key's user may not read these, so the snapshot lacks them: {parts}"
            ));
        }
        if self.api.is_exposed {
            warnings.push("the key crossed the network in clear; use https".to_owned());
        }
        Ok(Capture {
            json,
            hash,
            snapshot,
            warnings,
        })
    }

    /// The version and the zone.
    fn status(&self) -> Result<(String, Option<String>), DolibarrError> {
        let absent = || {
            self.api.fault(
                "/status",
                "there is no Dolibarr API here; check the URL, and the API module",
            )
        };
        let Reply::Found(status) = self.api.get("/status")? else {
            return Err(absent());
        };
        let status = status.get("success").unwrap_or(&status);

        let version = match status.get("dolibarr_version").ok_or_else(absent)? {
            Value::String(version) => version.clone(),
            other => other.to_string(),
        };
        let server_zone = status.get("timestamp_php_tz").and_then(Value::as_str);
        let zone = server_zone.or(self.timezone.as_deref());
        Ok((version, zone.map(str::to_owned)))
    }

    /// Every row of a top-level list, which is empty if its module is off.
    fn list(
        &self,
        part: &'static str,
        warnings: &mut Vec<String>,
        progress: &mut impl FnMut(Progress),
    ) -> Result<Vec<Value>, DolibarrError> {
        let on_page = |done| {
            progress(Progress {
                part,
                done,
                total: None,
            })
        };
        let rows = pages::all(&self.api, &format!("/{part}"), Paging::Always, on_page)?;
        if rows.is_none() {
            warnings.push(format!(
                "the module of /{part} is off, so the snapshot has none"
            ));
        }
        Ok(rows.unwrap_or_default())
    }

    fn attached(
        &self,
        invoices: &[Value],
        bills: &[Value],
        progress: &mut impl FnMut(Progress),
    ) -> Result<Attached, DolibarrError> {
        let mut attached = Attached::default();
        let total = Some(invoices.len() + bills.len());
        for (names, rows) in [(&CUSTOMER, invoices), (&SUPPLIER, bills)] {
            for row in rows {
                let id = self.id(names.route, row)?;
                self.add_payments(&format!("{}/{id}", names.route), &mut attached)?;
                attached.documents.extend(self.documents(names, &id)?);
                progress(Progress {
                    part: "payments",
                    done: attached.payments.len(),
                    total,
                });
            }
        }
        Ok(attached)
    }

    /// `invoice` is such as `invoices/7`.
    fn add_payments(&self, invoice: &str, attached: &mut Attached) -> Result<(), DolibarrError> {
        let path = format!("/{invoice}/payments");
        let reply = self.api.get(&path)?;
        if matches!(reply, Reply::Nothing) {
            attached.unanswered.push(path.clone());
        }
        let rows = pages::rows(&self.api, &path, reply)?.ok_or_else(|| self.module_off(&path))?;
        attached.payments.insert(invoice.to_owned(), rows.into());
        Ok(())
    }

    fn documents(&self, names: &InvoiceNames, id: &str) -> Result<Vec<Value>, DolibarrError> {
        let mut files =
            self.inner_list(&format!("/documents?modulepart={}&id={id}", names.module))?;
        for file in files.iter_mut().filter_map(Value::as_object_mut) {
            // A file that Dolibarr has not indexed does not name its invoice.
            if file.get("src_object_id").is_none_or(Value::is_null) {
                file.insert("src_object_type".to_owned(), names.table.into());
                file.insert("src_object_id".to_owned(), id.into());
            }
        }
        Ok(files)
    }

    fn bank_lines(
        &self,
        accounts: &[Value],
        progress: &mut impl FnMut(Progress),
    ) -> Result<Map<String, Value>, DolibarrError> {
        let mut lines = Map::new();
        for account in accounts {
            let id = self.id("bankaccounts", account)?;
            let rows = self.inner_list(&format!("/bankaccounts/{id}/lines"))?;
            for line in &rows {
                self.id("bankaccounts", line)?;
            }
            lines.insert(id, rows.into());
            progress(Progress {
                part: "banklines",
                done: lines.len(),
                total: Some(accounts.len()),
            });
        }
        Ok(lines)
    }

    /// Every row of a list that belongs to one invoice or account.
    fn inner_list(&self, path: &str) -> Result<Vec<Value>, DolibarrError> {
        pages::all(&self.api, path, Paging::Perhaps, |_| {})?.ok_or_else(|| self.module_off(path))
    }

    fn id(&self, route: &str, row: &Value) -> Result<String, DolibarrError> {
        pages::id(row).ok_or_else(|| {
            self.api
                .fault(&format!("/{route}"), "a row has no numeric `id`")
        })
    }

    fn module_off(&self, path: &str) -> DolibarrError {
        self.api.fault(
            path,
            "the server answered 501; switch this route's module on",
        )
    }
}

/// Completes a snapshot's JSON, and gives its hash.
fn add_warnings_and_hash(json: &mut Value, warnings: &[String]) -> Result<String, DolibarrError> {
    if let Some(parts) = json.as_object_mut()
        && !warnings.is_empty()
    {
        parts.insert("warnings".to_owned(), warnings.into());
    }

    json.sort_all_objects();
    let hash = hash::of(&json.to_string())?;
    if let Some(parts) = json.as_object_mut() {
        parts.insert("hash".to_owned(), hash.clone().into());
    }
    Ok(hash)
}

fn signs_of_missing_data(snapshot: &Snapshot, unanswered: &[String]) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(path) = unanswered.first() {
        let count = unanswered.len();
        warnings.push(format!(
            "invoices whose payments may be missing: {count}; the server answered 404, first to \
             {path}"
        ));
    }

    let orphans = count_orphan_lines(snapshot);
    if orphans > 0 {
        let cause = if unanswered.is_empty() {
            format!("the key's user may lack {RIGHT}")
        } else {
            "their payments may be among those".to_owned()
        };
        warnings.push(format!(
            "bank lines that pay no visible invoice: {orphans}; {cause}"
        ));
    }

    if snapshot.timezone.is_none() {
        let warning = "the server does not tell its zone, so each date is read as the nearest \
                       midnight; give `--timezone`";
        warnings.push(warning.to_owned());
    }
    warnings
}

/// How many bank lines are labelled as `(CustomerInvoicePayment)` is, and belong to no payment.
fn count_orphan_lines(snapshot: &Snapshot) -> usize {
    let linked = paying_lines(snapshot);
    snapshot
        .bank_accounts
        .iter()
        .flat_map(|account| &account.lines)
        .filter(|line| line.label.ends_with("InvoicePayment)") && !linked.contains(&line.id))
        .count()
}

/// The ids of the bank lines that invoices' payments name.
fn paying_lines(snapshot: &Snapshot) -> HashSet<&String> {
    snapshot
        .all_invoices()
        .flat_map(|invoice| &invoice.payments)
        .filter_map(|payment| payment.bank_line.as_ref())
        .collect()
}
