//! Names that people type, and that commands repeat.

use std::borrow::Cow;

use gate_core::GateError;

const LONGEST: usize = 500;

/// The name without the space around it. `what` begins the error.
pub(crate) fn checked(what: &str, name: &str) -> Result<String, GateError> {
    let fault = match name.trim() {
        "" => "is empty".to_owned(),
        name if name.len() > LONGEST => format!("is longer than {LONGEST} bytes"),
        name if name.contains(char::is_control) => "holds a control character".to_owned(),
        name => return Ok(name.to_owned()),
    };
    Err(GateError::Input(format!("{what} {fault}")))
}

/// As one word of a command that is suggested.
pub(crate) fn quoted(name: &str) -> Cow<'_, str> {
    shlex::try_quote(name).unwrap_or(Cow::Borrowed("NAME"))
}
