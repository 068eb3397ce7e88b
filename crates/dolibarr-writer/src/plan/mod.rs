//! From a step to the requests that do it rightly. Nothing here writes, and what it reads of the
//! server comes through one function.

mod bank;
mod books;
mod credits;
mod fields;
mod files;
mod invoices;
mod lines;
mod parties;
mod payments;
mod salaries;

use std::collections::HashMap;

use gate_dolibarr::DolibarrError;
use gate_write_path::grammar::{Action, Key, Profile, Step};
use serde_json::{Map, Value};

use crate::evidence::{Evidence, is_id};
pub(crate) use books::Books;

type Body = Map<String, Value>;
type Planned<T> = Result<T, PlanError>;

/// A GET of the API, which gives `None` for a 404.
type Get<'a> = &'a dyn Fn(&str) -> Result<Option<Value>, DolibarrError>;

const CUSTOMERS: &str = "invoices";
const SUPPLIERS: &str = "supplierinvoices";
const CREDIT_NOTE: &str = "2";

/// One request. Its path and body hold an alias for each id that is not known yet.
#[derive(Debug)]
pub(crate) struct Write {
    pub method: &'static str,
    pub path: String,
    pub body: Body,
    pub evidence: Evidence,
    /// Why it would go wrong on the books as they are. This does not matter once they hold it.
    pub obstacle: Option<String>,
    /// What a person must still do or know.
    pub note: Option<String>,
}

impl Write {
    fn new(method: &'static str, path: String, body: Body, evidence: Evidence) -> Self {
        Self {
            method,
            path,
            body,
            evidence,
            obstacle: None,
            note: None,
        }
    }

    fn post(path: String, body: Body, evidence: Evidence) -> Self {
        Self::new("POST", path, body, evidence)
    }

    /// An edit, which has taken effect once the record holds each value of `body`.
    fn put(path: String, body: Body, record: Evidence) -> Self {
        let mut evidence = record;
        for (key, value) in &body {
            evidence = evidence.with(key, value.as_str().unwrap_or_default());
        }
        Self::new("PUT", path, body, evidence)
    }

    pub fn is_resolved(&self) -> bool {
        is_resolved(&self.path) && is_resolved(&self.evidence.path)
    }
}

#[derive(Debug)]
pub(crate) enum PlanError {
    /// The cause, and what would settle it.
    Refused(String),
    Read(DolibarrError),
}

fn refuse<T>(cause: impl Into<String>) -> Planned<T> {
    Err(PlanError::Refused(cause.into()))
}

pub(crate) struct Planner<'a, 'p> {
    pub steps: &'a [Step<'p>],
    profile: &'p Profile,
    books: &'a Books,
    get: Get<'a>,
    /// The step that defines each alias.
    creations: HashMap<&'a str, &'a Action<'p>>,
    /// The id of each alias whose record exists.
    ids: HashMap<&'a str, String>,
}

impl<'a, 'p> Planner<'a, 'p> {
    pub fn new(
        steps: &'a [Step<'p>],
        profile: &'p Profile,
        books: &'a Books,
        get: Get<'a>,
    ) -> Self {
        let creations = steps
            .iter()
            .filter_map(|step| Some((alias_of(step)?, step.action.as_ref().ok()?)))
            .collect();
        Self {
            steps,
            profile,
            books,
            get,
            creations,
            ids: HashMap::new(),
        }
    }

    /// Notes the id of the record that a step has created.
    pub fn bind(&mut self, step: &Step<'p>, id: String) {
        if let Some(alias) = self.steps.get(step.index).and_then(alias_of) {
            self.ids.insert(alias, id);
        }
    }

    pub fn created_by(&self, step: &Step<'p>) -> Option<String> {
        self.ids.get(alias_of(step)?).cloned()
    }

    /// A step's writes, in order. Those that are in the books keep their place.
    pub fn writes(&self, step: &Step<'p>) -> Planned<Vec<Write>> {
        let action = match &step.action {
            Ok(action) => action,
            Err(error) => return refuse(error.to_string()),
        };
        if let Some(key) = step.unread.first() {
            return refuse(format!(
                "`{key}` is unknown, so it cannot be checked; remove it"
            ));
        }

        let write = match action {
            Action::Nothing => return Ok(Vec::new()),
            Action::Create {
                key,
                cells,
                lines,
                validate,
            } => return self.create_invoice(step, key, cells, lines, *validate),
            Action::OnInvoice(key, action) => return self.on_invoice(step, key, action),
            Action::BankEntry { key, line, link } => {
                return self.bank_entry(step, key, line, link.as_ref());
            }

            Action::CreateParty(_, cells) => self.create_party(step, cells),
            Action::EditParty(key, cells) => self.edit_party(step, key, cells),
            Action::CreatePartyAccount(_, cells) => self.create_party_account(step, cells),
            Action::EditPartyAccount(key, cells) => self.edit_party_account(step, key, cells),
            Action::Pay {
                shares,
                payment,
                bank,
            } => self.pay(step, shares, payment, bank),
            Action::LinkBankLine(key, link) => self.link(key, link),
            Action::Transfer { from, to } => self.transfer(step, from, to),
            Action::CreateSalary(_, cells) => self.create_salary(step, cells),
            Action::PaySalary {
                salary,
                amount,
                payment,
                bank,
            } => self.pay_salary(step, salary, amount.as_ref(), payment, bank),
            Action::Upload {
                ledger,
                number,
                name,
                md5,
            } => self.upload(step, ledger, number, name, md5.as_deref()),
            Action::Detach(_) | Action::Rewrite(_) => refuse(NEVER_SENT),
        };
        Ok(vec![write?])
    }

    /// The id behind an alias, or the alias until its record exists. Any other id must be in the
    /// snapshot's list.
    fn id(&self, list: &str, id: &str) -> Planned<String> {
        if self.creations.contains_key(id) {
            return Ok(self.ids.get(id).map_or(id, String::as_str).to_owned());
        }
        if !is_id(id) || self.books.lacks(list, id) {
            return refuse(format!("the books have no `{id:.40}` among their {list}"));
        }
        Ok(id.to_owned())
    }

    /// Such as `/invoices/7`.
    fn invoice_path(&self, key: &Key<'p>) -> Planned<String> {
        Ok(format!("/{}/{}", key.ledger, self.id(key.ledger, &key.id)?))
    }

    /// `None` if there is no such record, or none yet.
    fn read(&self, path: &str) -> Planned<Option<Value>> {
        if !is_resolved(path) {
            return Ok(None);
        }
        (self.get)(path).map_err(PlanError::Read)
    }

    /// What the steps before this one do.
    fn before(&self, step: &Step<'p>) -> impl Iterator<Item = &'a Action<'p>> + use<'a, 'p> {
        let earlier = self.steps.iter().take(step.index);
        earlier.filter_map(|step| step.action.as_ref().ok())
    }
}

const NEVER_SENT: &str = "this would undo or rewrite what is booked, and is never sent";

fn alias_of<'a>(step: &'a Step<'_>) -> Option<&'a str> {
    match step.action.as_ref().ok()? {
        Action::CreateParty(key, _)
        | Action::CreatePartyAccount(key, _)
        | Action::CreateSalary(key, _)
        | Action::Create { key, .. }
        | Action::BankEntry { key, .. } => Some(&key.id),
        _ => None,
    }
}

fn is_resolved(path: &str) -> bool {
    !path.contains('@')
}
