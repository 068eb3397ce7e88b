use gate_core::{GateError, Scope};

use crate::{Call, Form, GrantScope, GrantsConfig, Terms, Tier, programs::Programs};

/// The note on each grant of the starter set.
pub const STARTER_NOTE: &str = "starter set";

/// A grant for each program that can be used only to read, which covers it in that form alone.
pub fn starter_set(
    scope: GrantScope,
    place: &Scope,
    config: &GrantsConfig,
) -> Result<Vec<Terms>, GateError> {
    let shell = Terms::new(scope, place, Call::SHELL, Tier::T3)?;
    let grant = |program: &str| Terms {
        command: vec![program.to_owned()],
        form: Some(Form::Reading),
        note: Some(STARTER_NOTE.to_owned()),
        ..shell.clone()
    };
    Ok(Programs::new(config)
        .readers()
        .into_iter()
        .map(grant)
        .collect())
}
