use serde_json::{Value, json};

/// The progress that the client has been told of for one call.
///
/// It must rise with each notification, and the server will count from zero. So ours are
/// thousandths.
#[derive(Debug)]
pub(super) struct Progress {
    token: Value,
    thousandths: u32,
}

impl Progress {
    pub(super) fn new(token: Value) -> Self {
        Self {
            token,
            thousandths: 0,
        }
    }

    pub(super) fn has_begun(&self) -> bool {
        self.thousandths > 0
    }

    /// A notification that the call still waits.
    pub(super) fn waiting(&mut self) -> Vec<u8> {
        self.thousandths += 1;
        let message = "gate: waiting for approval; see `gate approvals list`";
        let params =
            json!({"progressToken": self.token, "progress": self.value(), "message": message});
        json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": params})
            .to_string()
            .into_bytes()
    }

    /// Raises a notification of the server's that is for this call and not above ours. Says whether
    /// it did.
    pub(super) fn raise(&mut self, notification: &mut Value) -> bool {
        if notification.pointer("/params/progressToken") == Some(&self.token)
            && let Some(progress) = notification.pointer_mut("/params/progress")
            && progress
                .as_f64()
                .is_some_and(|progress| progress <= self.value())
        {
            self.thousandths += 1;
            *progress = self.value().into();
            return true;
        }
        false
    }

    fn value(&self) -> f64 {
        f64::from(self.thousandths) / 1000.0
    }
}
