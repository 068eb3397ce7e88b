//! GET, and no other method.

use std::time::Duration;

use gate_http::{
    Address, AddressError, Key,
    ureq::{self, Agent},
};
use serde_json::Value;

use crate::DolibarrError;

const API: &str = "/api/index.php";
const MOST_BYTES: u64 = 1 << 30;
const MOST_RETRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const TIMEOUT: Duration = Duration::from_secs(300);

pub(super) struct Api {
    pub base: String,
    pub key: Key,
    agent: Agent,
    /// Whether the key crosses a network in clear.
    pub is_exposed: bool,
}

pub(super) enum Reply {
    Found(Value),
    /// 404, which is also how some lists say that they are empty.
    Nothing,
    /// 501: the route's module is switched off.
    Disabled,
}

impl Api {
    /// `url` may be Dolibarr's root, or its API's.
    pub fn new(url: &str, key: &str) -> Result<Self, DolibarrError> {
        let refuse = |why: &str| DolibarrError::Setting(why.to_owned());
        let address = Address::parse(url).map_err(|error| match error {
            AddressError::HoldsSecret => {
                refuse("the URL may hold no password or query; the key comes from the environment")
            }
            _ => refuse("the URL must be like https://erp.example.com"),
        })?;
        let key = Key::new(key);
        if !key.is_usable() {
            return Err(refuse(
                "the API key is empty, or holds a space or a character that no key has",
            ));
        }
        let root = root_of(address.as_str());
        Ok(Self {
            base: format!("{root}{API}"),
            key,
            agent: address.agent(),
            is_exposed: address.is_exposed(),
        })
    }

    pub fn get(&self, path: &str) -> Result<Reply, DolibarrError> {
        let reply = self.send_with_retries(path)?;
        self.interpret(path, reply)
    }

    /// `None` if the key's user may not read this.
    pub fn get_if_allowed(&self, path: &str) -> Result<Option<Reply>, DolibarrError> {
        let reply = self.send_with_retries(path)?;
        match reply.status {
            // Older versions refuse with 401.
            401 | 403 => Ok(None),
            // This is the answer for a constant that is not set, and for a route of a later
            // version.
            400 | 405 => Ok(Some(Reply::Nothing)),
            _ => self.interpret(path, reply).map(Some),
        }
    }

    /// Retries while the server says that it is busy.
    fn send_with_retries(&self, path: &str) -> Result<gate_http::Reply, DolibarrError> {
        let mut retries = 0;
        loop {
            let reply = self
                .send(path)
                .map_err(|cause| self.fault(path, &cause.to_string()))?;
            if !matches!(reply.status, 429 | 502..=504) || retries == MOST_RETRIES {
                return Ok(reply);
            }

            let pause = reply
                .retry_after
                .unwrap_or(FIRST_PAUSE * 2_u32.pow(retries));
            std::thread::sleep(pause.min(LONGEST_PAUSE));
            retries += 1;
        }
    }

    fn interpret(&self, path: &str, reply: gate_http::Reply) -> Result<Reply, DolibarrError> {
        // Taking a key such as `1` out of a reply would corrupt the books.
        let text = if self.key.is_short() {
            reply.text
        } else {
            self.key.redact(&reply.text)
        };
        let json = serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')).ok();

        match (reply.status, json) {
            (200, Some(json)) => Ok(Reply::Found(json)),
            (200, None) => Err(self.fault(
                path,
                "the reply is not JSON; is this Dolibarr, with its API module on?",
            )),
            (404, _) => Ok(Reply::Nothing),
            (501, _) => Ok(Reply::Disabled),
            (status, json) => Err(self.fault(path, &self.refusal(status, json.as_ref()))),
        }
    }

    fn refusal(&self, status: u16, json: Option<&Value>) -> String {
        let mut problem = format!("the server answered {status}");
        if let Some(message) = json.and_then(|json| json.pointer("/error/message")?.as_str()) {
            problem += &format!(" ({:.300})", self.key.redact(message));
        }
        problem += match status {
            300..=399 => {
                "; a redirect is not followed, since the key would go with it: give the final URL"
            }
            401 => "; check the API key, and its user's rights",
            403 => "; give the key's user the right to read this",
            _ => "",
        };
        problem
    }

    fn send(&self, path: &str) -> Result<gate_http::Reply, ureq::Error> {
        let request = self
            .agent
            .get(format!("{}{path}", self.base))
            .config()
            .timeout_global(Some(TIMEOUT))
            .build();
        let response = request
            .header("DOLAPIKEY", self.key.reveal())
            .header("Accept", "application/json")
            .call()?;
        gate_http::Reply::read(response, MOST_BYTES)
    }

    pub fn fault(&self, path: &str, problem: &str) -> DolibarrError {
        DolibarrError::Server {
            url: format!("{}{path}", self.base),
            problem: problem.to_owned(),
        }
    }
}

/// `https://erp.example.com/api/index.php/explorer` gives `https://erp.example.com`.
fn root_of(mut url: &str) -> &str {
    for suffix in ["/explorer", "/index.php", "/api"] {
        // In `http://api`, that is the host.
        if let Some(rest) = url.strip_suffix(suffix)
            && !rest.ends_with('/')
        {
            url = rest;
        }
    }
    url
}
