use gate_core::GateError;
use gate_grants::calls::{Filter, Found};
use serde_json::{Value, json};

use crate::{
    Client,
    exchange::{Request, encoded},
};

impl Client {
    /// One page of the calls in the server's log. It needs an approver's token.
    pub async fn search(&self, filter: &Filter) -> Result<Found, GateError> {
        let mut pairs = Vec::new();
        for (name, value) in json!(filter).as_object().into_iter().flatten() {
            match value {
                Value::Null => {}
                Value::String(text) => pairs.push(format!("{name}={}", encoded(text))),
                number => pairs.push(format!("{name}={number}")),
            }
        }
        let path = format!("/calls?{}", pairs.join("&"));
        self.send(Request::get(path)).await
    }
}
