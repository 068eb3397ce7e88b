//! The parts that a snapshot can do without. Each needs a right or a module of its own, and is left
//! out whole if it cannot be read.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::{
    Progress,
    http::{Api, Reply},
    pages::{self, Paging},
};
use crate::{DolibarrError, Snapshot};

/// Asked for by name, since Dolibarr's constants include passwords and BlockedLog's salt.
const SETTINGS: &[&str] = &[
    "ACCOUNTING_ACCOUNT_CUSTOMER",
    "ACCOUNTING_ACCOUNT_SUPPLIER",
    "ACCOUNTING_ACCOUNT_SUSPENSE",
    "ACCOUNTING_ACCOUNT_TRANSFER_CASH",
    "ACCOUNTING_DATE_START_BINDING",
    "MAIN_INFO_VAT_RETURN",
    "MAIN_MONNAIE",
    "SOCIETE_FISCAL_MONTH_START",
    "TAX_MODE",
    "TAX_MODE_BUY_PRODUCT",
    "TAX_MODE_BUY_SERVICE",
    "TAX_MODE_SELL_PRODUCT",
    "TAX_MODE_SELL_SERVICE",
];

const COMPANY_KEYS: &[&str] = &[
    "address",
    "country_code",
    "idprof1",
    "idprof2",
    "name",
    "town",
    "tva_assuj",
    "tva_intra",
    "zip",
];

const PRODUCT_KEYS: &[&str] = &[
    "accountancy_code_buy",
    "accountancy_code_sell",
    "id",
    "label",
    "ref",
    "tva_tx",
    "type",
];

/// A user's card also holds a key, a birth date and a wage.
const USER_KEYS: &[&str] = &["employee", "firstname", "id", "lastname", "login"];

pub(super) struct Optional<'a> {
    api: &'a Api,
    /// By the snapshot's key.
    pub parts: Map<String, Value>,
    /// The parts that the key's user may not read.
    pub refused: Vec<&'static str>,
}

impl<'a> Optional<'a> {
    pub fn read(
        api: &'a Api,
        books: &Snapshot,
        progress: &mut impl FnMut(Progress),
    ) -> Result<Self, DolibarrError> {
        let mut optional = Self {
            api,
            parts: Map::new(),
            refused: Vec::new(),
        };
        optional.setup()?;

        optional.list("currencies", "/multicurrencies", currency)?;
        optional.list("paymentmodes", "/setup/dictionary/payment_types", |row| {
            only(&["code", "id"], &row).into()
        })?;
        optional.list("products", "/products", |row| {
            only(PRODUCT_KEYS, &row).into()
        })?;
        optional.list("salaries", "/salaries", |row| row)?;
        if optional.parts.contains_key("salaries") {
            optional.list("salarypayments", "/salaries/payments", |row| row)?;
            optional.list("users", "/users", |row| only(USER_KEYS, &row).into())?;
        }

        let parties = Vec::from_iter(books.third_parties.iter().map(|party| party.id.as_str()));
        optional.by_party("thirdpartyaccounts", "bankaccounts", &parties, progress)?;
        optional.by_party(
            "discounts",
            "fixedamountdiscounts",
            &customers(books),
            progress,
        )?;
        optional.bank_links(books, progress)?;
        Ok(optional)
    }

    /// The firm, its modules and its settings, which only an administrator may read by default.
    fn setup(&mut self) -> Result<(), DolibarrError> {
        let mut settings = Map::new();
        for name in SETTINGS {
            match self.get("settings", &format!("/setup/conf/{name}"))? {
                Some(Reply::Found(value)) if value.is_string() => {
                    settings.insert((*name).to_owned(), value);
                }
                Some(_) => {}
                None => break,
            }
        }

        if let Some(Reply::Found(company)) = self.get("company", "/setup/company")?
            && company.is_object()
        {
            let mut company = only(COMPANY_KEYS, &company);
            if let Some(currency) = settings.get("MAIN_MONNAIE") {
                company.insert("currency_code".to_owned(), currency.clone());
            }
            self.keep("company", company);
        }
        if let Some(Reply::Found(Value::Array(modules))) = self.get("modules", "/setup/modules")? {
            self.keep("modules", modules);
        }
        if !settings.is_empty() {
            self.keep("settings", settings);
        }
        Ok(())
    }

    fn list(
        &mut self,
        part: &'static str,
        route: &str,
        reduce: fn(Value) -> Value,
    ) -> Result<(), DolibarrError> {
        // A 404 may be an empty list or an unknown route, so it proves nothing.
        let Some(Reply::Found(_)) = self.get(part, &format!("{route}?limit=1"))? else {
            return Ok(());
        };
        if let Some(rows) = pages::all(self.api, route, Paging::Always, |_| {})? {
            self.keep(part, Vec::from_iter(rows.into_iter().map(reduce)));
        }
        Ok(())
    }

    /// One flat list, whose rows name their third party as `socid`.
    fn by_party(
        &mut self,
        part: &'static str,
        route: &str,
        parties: &[&str],
        progress: &mut impl FnMut(Progress),
    ) -> Result<(), DolibarrError> {
        let mut all = Vec::new();
        for (done, party) in parties.iter().enumerate() {
            let path = format!("/thirdparties/{party}/{route}");
            let Some(mut rows) = self.rows(part, &path)? else {
                return Ok(());
            };
            for row in rows.iter_mut().filter_map(Value::as_object_mut) {
                row.insert("socid".to_owned(), (*party).into());
            }
            all.extend(rows);
            progress(Progress {
                part,
                done: done + 1,
                total: Some(parties.len()),
            });
        }
        self.keep(part, all);
        Ok(())
    }

    /// The links of each line that pays no invoice, which alone tell what it is.
    fn bank_links(
        &mut self,
        books: &Snapshot,
        progress: &mut impl FnMut(Progress),
    ) -> Result<(), DolibarrError> {
        let part = "banklinks";
        let paying = super::paying_lines(books);
        let mut links = Map::new();
        for account in &books.bank_accounts {
            for line in &account.lines {
                if line.is_opening || paying.contains(&line.id) {
                    continue;
                }

                // Every line has a list, so a 404 is a version without the route.
                let path = format!("/bankaccounts/{}/lines/{}/links", account.id, line.id);
                let Some(Reply::Found(rows @ Value::Array(_))) = self.get(part, &path)? else {
                    return Ok(());
                };
                links.insert(line.id.clone(), rows);
                progress(Progress {
                    part,
                    done: links.len(),
                    total: None,
                });
            }
        }
        self.keep(part, links);
        Ok(())
    }

    fn rows(
        &mut self,
        part: &'static str,
        path: &str,
    ) -> Result<Option<Vec<Value>>, DolibarrError> {
        match self.get(part, path)? {
            Some(reply) => pages::rows(self.api, path, reply),
            None => Ok(None),
        }
    }

    fn get(&mut self, part: &'static str, path: &str) -> Result<Option<Reply>, DolibarrError> {
        let reply = self.api.get_if_allowed(path)?;
        if reply.is_none() {
            self.refused.push(part);
        }
        Ok(reply)
    }

    fn keep(&mut self, part: &str, value: impl Into<Value>) {
        self.parts.insert(part.to_owned(), value.into());
    }
}

/// The ids of the third parties that have been billed.
fn customers(books: &Snapshot) -> Vec<&str> {
    let billed: HashSet<_> = books
        .invoices
        .iter()
        .filter_map(|invoice| invoice.third_party.as_deref())
        .collect();
    let ids = books.third_parties.iter().map(|party| party.id.as_str());
    ids.filter(|id| billed.contains(id)).collect()
}

fn currency(row: Value) -> Value {
    let mut currency = only(&["code", "id"], &row);
    let rate = row.pointer("/rate/rate").cloned().unwrap_or_default();
    currency.insert("rate".to_owned(), rate);
    currency.into()
}

fn only(keys: &[&str], row: &Value) -> Map<String, Value> {
    keys.iter()
        .filter_map(|&key| Some((key.to_owned(), row.get(key)?.clone())))
        .collect()
}
