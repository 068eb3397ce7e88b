//! Takes a snapshot from a running server.

mod http;
mod pages;

use std::collections::HashSet;

use jiff::tz::TimeZone;
use serde_json::{Map, Value, json};

use self::{
    http::{Api, Reply},
    pages::Paging,
};
use crate::{DolibarrError, Snapshot, snapshot::hash};

const KEY_VARIABLE: &str = "DOLIBARR_API_KEY";
const RIGHT: &str = "right 262 (\"Extend access to all third parties\")";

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
    /// What to save: the server's objects, unchanged, and the warnings that bear on them.
    pub json: Value,
    /// `sha256:` and the digest of that JSON without its `hash`, written compactly with sorted keys.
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

    /// Accepts books with no invoice. They are refused otherwise, since a key that lacks a right shows the same.
    pub fn allow_empty(self, allow_empty: bool) -> Self {
        Self {
            allow_empty,
            ..self
        }
    }

    /// Reads the books: each list, two requests an invoice, and one an account.
    pub fn snapshot(&self, mut progress: impl FnMut(Progress)) -> Result<Capture, DolibarrError> {
        let (version, timezone) = self.status()?;
        let mut warnings = Vec::new();
        let mut list = |part: &'static str| {
            let tell = |done| {
                progress(Progress {
                    part,
                    done,
                    total: None,
                })
            };
            let rows = pages::all(&self.api, &format!("/{part}"), Paging::Always, tell)?;
            warnings.extend(
                rows.is_none()
                    .then(|| format!("the module of /{part} is off, so the snapshot has none")),
            );
            Ok::<_, DolibarrError>(rows.unwrap_or_default())
        };
        let (parties, invoices, bills) = (
            list("thirdparties")?,
            list("invoices")?,
            list("supplierinvoices")?,
        );
        if invoices.is_empty() && bills.is_empty() && !self.allow_empty {
            return Err(DolibarrError::Incomplete(format!(
                "the server shows no invoice, which is also its answer on full books to a key without {RIGHT}; \
                 give the key's user that right"
            )));
        }
        let accounts = list("bankaccounts")?;
        let mut unanswered = Vec::new();
        let (payments, documents) =
            self.attached(&invoices, &bills, &mut unanswered, &mut progress)?;
        let lines = self.bank_lines(&accounts, &mut progress)?;

        let mut json = Value::from_iter([
            ("format", json!(1)),
            ("version", version.into()),
            ("timezone", timezone.into()),
            ("thirdparties", parties.into()),
            ("invoices", invoices.into()),
            ("supplierinvoices", bills.into()),
            ("documents", documents.into()),
            ("payments", payments.into()),
            ("bankaccounts", accounts.into()),
            ("banklines", lines.into()),
        ]);
        let mut snapshot = Snapshot::read(json.to_string().as_bytes())?;
        warnings.extend(doubts(&snapshot, &unanswered));
        snapshot.warnings.clone_from(&warnings);
        if let Some(parts) = json.as_object_mut().filter(|_| !warnings.is_empty()) {
            parts.insert("warnings".to_owned(), warnings.clone().into());
        }
        json.sort_all_objects();
        let hash = hash::of(&json.to_string())?;
        if let Some(parts) = json.as_object_mut() {
            parts.insert("hash".to_owned(), hash.clone().into());
        }
        warnings.extend(
            self.api
                .is_exposed
                .then(|| "the key crossed the network in clear; use https".to_owned()),
        );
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
        let version = status.get("dolibarr_version").ok_or_else(absent)?;
        let told = status
            .get("timestamp_php_tz")
            .and_then(Value::as_str)
            .map(str::to_owned);
        Ok((
            version
                .as_str()
                .map_or_else(|| version.to_string(), str::to_owned),
            told.or(self.timezone.clone()),
        ))
    }

    /// Payments by invoice, since their rows do not name it, and files. `unanswered` gets the paths that gave 404.
    fn attached(
        &self,
        invoices: &[Value],
        bills: &[Value],
        unanswered: &mut Vec<String>,
        progress: &mut impl FnMut(Progress),
    ) -> Result<(Map<String, Value>, Vec<Value>), DolibarrError> {
        let (mut payments, mut documents) = (Map::new(), Vec::new());
        let total = Some(invoices.len() + bills.len());
        for (route, module, table, rows) in [
            ("invoices", "invoice", "facture", invoices),
            (
                "supplierinvoices",
                "supplier_invoice",
                "facture_fourn",
                bills,
            ),
        ] {
            for row in rows {
                let id = self.id(route, row)?;
                let path = format!("/{route}/{id}/payments");
                let reply = self.api.get(&path)?;
                unanswered.extend(matches!(reply, Reply::Nothing).then(|| path.clone()));
                payments.insert(
                    format!("{route}/{id}"),
                    self.served(&path, pages::rows(&self.api, &path, reply)?)?
                        .into(),
                );
                let path = format!("/documents?modulepart={module}&id={id}");
                for mut file in self.served(
                    &path,
                    pages::all(&self.api, &path, Paging::Perhaps, |_| {})?,
                )? {
                    // A file that Dolibarr has not indexed does not name its invoice.
                    if let Some(file) = file
                        .as_object_mut()
                        .filter(|file| file.get("src_object_id").is_none_or(Value::is_null))
                    {
                        file.insert("src_object_type".to_owned(), table.into());
                        file.insert("src_object_id".to_owned(), id.clone().into());
                    }
                    documents.push(file);
                }
                progress(Progress {
                    part: "payments",
                    done: payments.len(),
                    total,
                });
            }
        }
        Ok((payments, documents))
    }

    fn bank_lines(
        &self,
        accounts: &[Value],
        progress: &mut impl FnMut(Progress),
    ) -> Result<Map<String, Value>, DolibarrError> {
        let mut lines = Map::new();
        for account in accounts {
            let id = self.id("bankaccounts", account)?;
            let path = format!("/bankaccounts/{id}/lines");
            lines.insert(
                id,
                self.served(
                    &path,
                    pages::all(&self.api, &path, Paging::Perhaps, |_| {})?,
                )?
                .into(),
            );
            progress(Progress {
                part: "banklines",
                done: lines.len(),
                total: Some(accounts.len()),
            });
        }
        Ok(lines)
    }

    fn id(&self, route: &str, row: &Value) -> Result<String, DolibarrError> {
        pages::id(row).ok_or_else(|| {
            self.api
                .fault(&format!("/{route}"), "a row has no numeric `id`")
        })
    }

    fn served(&self, path: &str, rows: Option<Vec<Value>>) -> Result<Vec<Value>, DolibarrError> {
        rows.ok_or_else(|| {
            self.api.fault(
                path,
                "the server answered 501; switch this route's module on",
            )
        })
    }
}

/// Signs that the snapshot is not all that it should be.
fn doubts(snapshot: &Snapshot, unanswered: &[String]) -> Vec<String> {
    let payments = snapshot
        .all_invoices()
        .flat_map(|invoice| &invoice.payments);
    let explained: HashSet<_> = payments
        .filter_map(|payment| payment.bank_line.as_ref())
        .collect();
    let lines = snapshot
        .bank_accounts
        .iter()
        .flat_map(|account| &account.lines);
    let orphans = lines
        .filter(|line| line.label.ends_with("InvoicePayment)") && !explained.contains(&line.id))
        .count();
    let missing = unanswered.first().map(|path| {
        format!(
            "invoices whose payments may be missing: {}; the server answered 404, first to {path}",
            unanswered.len()
        )
    });
    let cause = match missing {
        Some(_) => "their payments may be among those".to_owned(),
        None => format!("the key's user may lack {RIGHT}"),
    };
    let hidden = (orphans > 0)
        .then(|| format!("bank lines that pay no visible invoice: {orphans}; {cause}"));
    let zone = "the server does not tell its zone, so each date is read as the nearest midnight; give `--timezone`";
    [
        missing,
        hidden,
        snapshot.timezone.is_none().then(|| zone.to_owned()),
    ]
    .into_iter()
    .flatten()
    .collect()
}
