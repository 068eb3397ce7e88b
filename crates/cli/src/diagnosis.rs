use std::time::Duration;

use serde::Serialize;

/// What `gate doctor` has found of one thing, and how to mend it.
#[derive(Debug, Serialize)]
pub struct Diagnosis {
    check: &'static str,
    status: Status,
    found: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    mend: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Absent,
    Broken,
}

impl Diagnosis {
    /// How long a probe should wait for another program or a server.
    pub const TIMEOUT: Duration = Duration::from_secs(20);

    /// It works. `check` is one word, such as `store`.
    pub fn ok(check: &'static str, found: impl Into<String>) -> Self {
        Self {
            check,
            status: Status::Ok,
            found: found.into(),
            mend: None,
        }
    }

    /// It is not set up, and only some uses need it.
    pub fn absent(check: &'static str, found: impl Into<String>, mend: impl Into<String>) -> Self {
        Self {
            check,
            status: Status::Absent,
            found: found.into(),
            mend: Some(mend.into()),
        }
    }

    /// It is set up and does not work, which fails `gate doctor`.
    pub fn broken(check: &'static str, found: impl Into<String>, mend: impl Into<String>) -> Self {
        Self {
            status: Status::Broken,
            ..Self::absent(check, found, mend)
        }
    }

    pub(crate) fn is_broken(&self) -> bool {
        self.status == Status::Broken
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        let status = match self.status {
            Status::Ok => "ok",
            Status::Absent => "absent",
            Status::Broken => "broken",
        };
        let found = self.found.replace('\n', " ");
        let mut lines = vec![format!("{status:<7}{:<9} {found}", self.check)];
        if let Some(mend) = &self.mend {
            lines.push(format!("{:17}-> {mend}", ""));
        }
        lines
    }
}
