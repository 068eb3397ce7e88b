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
    base: String,
    key: Key,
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
        let root = ["/explorer", "/index.php", "/api"]
            .iter()
            .fold(address.as_str(), |url, end| {
                url.strip_suffix(end)
                    .filter(|rest| !rest.ends_with('/'))
                    .unwrap_or(url)
            });
        Ok(Self {
            base: format!("{root}{API}"),
            key,
            agent: address.agent(),
            is_exposed: address.is_exposed(),
        })
    }

    pub fn get(&self, path: &str) -> Result<Reply, DolibarrError> {
        let mut retries = 0;
        loop {
            let gate_http::Reply {
                status,
                retry_after,
                text,
                ..
            } = self
                .send(path)
                .map_err(|cause| self.fault(path, &cause.to_string()))?;
            // Taking a key such as `1` out of a reply would corrupt the books.
            let text = if self.key.is_short() {
                text
            } else {
                self.key.redact(&text)
            };
            let json = serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}'));
            let advice = match status {
                200 => {
                    let refuse = |_| {
                        self.fault(
                            path,
                            "the reply is not JSON; is this Dolibarr, with its API module on?",
                        )
                    };
                    return json.map(Reply::Found).map_err(refuse);
                }
                404 => return Ok(Reply::Nothing),
                501 => return Ok(Reply::Disabled),
                429 | 502..=504 if retries < MOST_RETRIES => {
                    std::thread::sleep(
                        retry_after
                            .unwrap_or(FIRST_PAUSE * 2_u32.pow(retries))
                            .min(LONGEST_PAUSE),
                    );
                    retries += 1;
                    continue;
                }
                300..=399 => {
                    "; a redirect is not followed, since the key would go with it: give the final URL"
                }
                401 => "; check the API key, and its user's rights",
                403 => "; give the key's user the right to read this",
                _ => "",
            };
            let said = json
                .as_ref()
                .ok()
                .and_then(|json| json.pointer("/error/message")?.as_str());
            let said = said
                .map(|said| format!(" ({:.300})", self.key.redact(said)))
                .unwrap_or_default();
            return Err(self.fault(path, &format!("the server answered {status}{said}{advice}")));
        }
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
