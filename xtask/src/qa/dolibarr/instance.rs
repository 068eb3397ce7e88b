//! A disposable Dolibarr on this machine: its API, and the pages that export its FEC.

use std::{env, net::IpAddr};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use ureq::{
    Agent,
    http::{Request, Uri},
};

use super::recording::Reply;
use crate::json::{items, text};

/// The ids of the sales and purchases journals of a new installation.
const JOURNALS: [(&str, &str); 2] = [("sells", "1"), ("purchases", "2")];

#[derive(Clone)]
pub struct Instance {
    url: String,
    key: String,
    login: String,
    password: String,
    agent: Agent,
}

impl Instance {
    /// The plan writes invoices that cannot be deleted, so it takes only empty books, on loopback.
    pub fn at(url: &str) -> Result<Self> {
        let uri: Uri = url
            .parse()
            .context("give a URL like http://127.0.0.1:8080")?;
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback =
            host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        ensure!(
            is_loopback && uri.scheme_str() == Some("http"),
            "this plan writes, so it takes only an http URL on loopback"
        );

        let variable = |name| env::var(name).with_context(|| format!("set {name}"));
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None);
        let instance = Self {
            url: url.trim_end_matches('/').to_owned(),
            key: variable("DOLIBARR_API_KEY")?,
            login: variable("DOLIBARR_LOGIN")?,
            password: variable("DOLIBARR_PASSWORD")?,
            agent: config.build().into(),
        };

        let parties = instance.call("GET", "/thirdparties", "")?;
        ensure!(
            parties.status == 404 || parties.body.trim() == "[]",
            "this plan writes, so it takes only a new instance with no third party (it answered {})",
            parties.status
        );
        Ok(instance)
    }

    /// One request to the API. The reply is compact, and names no folder of the server.
    pub fn call(&self, method: &str, path: &str, body: &str) -> Result<Reply> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}/api/index.php{path}", self.url))
            .header("DOLAPIKEY", &self.key)
            .header("Content-Type", "application/json")
            .body(body)?;
        let mut response = self.agent.run(request)?;
        let mut body = response.body_mut().read_to_string()?;

        if let Ok(mut json) = serde_json::from_str::<Value>(&body) {
            if let Some(object) = json.as_object_mut() {
                object.remove("debug");
            }
            for row in json.as_array_mut().into_iter().flatten() {
                for key in ["path", "fullname", "fullpath_orig"] {
                    if let Some(folder) = row.get_mut(key) {
                        *folder = Value::Null;
                    }
                }
            }
            body = json.to_string();
        }
        Ok(Reply {
            status: response.status().as_u16(),
            body,
        })
    }

    /// Binds the year's lines to accounts, journalises them, and exports the FEC.
    pub fn export_fec(&self, year: u16) -> Result<String> {
        let mut browser = Browser::log_in(self)?;
        for side in ["customer", "supplier"] {
            let form = format!("action=validatehistory&year={year}");
            browser.submit(&format!("accountancy/{side}/index.php"), &form)?;
        }

        let range = |prefix: &str| {
            format!(
                "{prefix}startday=1&{prefix}startmonth=1&{prefix}startyear={year}&\
                 {prefix}endday=31&{prefix}endmonth=12&{prefix}endyear={year}"
            )
        };
        let accounts = serde_json::from_str(&self.call("GET", "/bankaccounts", "")?.body)?;
        let banks = items(&accounts, "").map(|row| ("bank", text(row, "/fk_accountancy_journal")));
        let journals = JOURNALS.map(|(kind, id)| (kind, id.to_owned()));
        for (kind, id) in journals.into_iter().chain(banks) {
            let page = format!("accountancy/journal/{kind}journal.php?id_journal={id}");
            let form = format!(
                "action=writebookkeeping&in_bookkeeping=notyet&{}",
                range("date_")
            );
            browser.submit(&page, &form)?;
        }

        let form = "action=export_fileconfirm&confirm=yes&formatexport=1000";
        let form = format!("{form}&{}", range("search_date_"));
        let fec = browser.submit("accountancy/bookkeeping/export.php", &form)?;
        ensure!(fec.starts_with("JournalCode"), "Dolibarr exported no FEC");
        Ok(fec)
    }
}

/// A session on Dolibarr's pages.
struct Browser<'a> {
    instance: &'a Instance,
    cookie: String,
    token: String,
}

impl<'a> Browser<'a> {
    fn log_in(instance: &'a Instance) -> Result<Self> {
        let mut browser = Self {
            instance,
            cookie: String::new(),
            token: String::new(),
        };
        let home = "accountancy/index.php";
        let encoded =
            |text: &str| String::from_iter(text.bytes().map(|byte| format!("%{byte:02X}")));
        let form = format!(
            "actionlogin=login&loginfunction=loginfunction&username={}&password={}",
            encoded(&instance.login),
            encoded(&instance.password)
        );

        browser.open("GET", home, "")?;
        browser.submit(home, &form)?;
        let page = browser.open("GET", home, "")?;
        ensure!(page.contains("logout.php"), "Dolibarr refused the login");
        Ok(browser)
    }

    fn submit(&mut self, page: &str, form: &str) -> Result<String> {
        self.open("POST", page, &format!("token={}&{form}", self.token))
    }

    fn open(&mut self, method: &str, page: &str, form: &str) -> Result<String> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}/{page}", self.instance.url))
            .header("Cookie", &self.cookie)
            .header("Content-Type", "application/x-www-form-urlencoded")
            .body(form)?;
        let mut response = self.instance.agent.run(request)?;

        for header in response.headers().get_all("Set-Cookie") {
            let cookie = header.to_str()?.split(';').next().unwrap_or_default();
            if cookie.starts_with("DOLSESSID") {
                cookie.clone_into(&mut self.cookie);
            }
        }
        let text = response.body_mut().read_to_string()?;
        if let Some((_, rest)) = text.split_once(r#"name="anti-csrf-newtoken" content=""#) {
            self.token = rest.chars().take_while(|&c| c != '"').collect();
        }
        Ok(text)
    }
}
