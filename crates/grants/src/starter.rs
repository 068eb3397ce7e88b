use gate_core::{GateError, Scope};

use crate::{
    Call, Form, Grant, GrantScope, GrantsConfig, Terms, Tier, desk::Desk, programs::Programs,
};

/// The note on each grant of the starter set.
const STARTER_NOTE: &str = "starter set";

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
    let readers = Programs::new(config).readers();
    Ok(readers.into_iter().map(grant).collect())
}

/// Revokes the grants of the starter set, wherever they hold, and returns them.
pub async fn revoke_starter_set(desk: &dyn Desk) -> Result<Vec<Grant>, GateError> {
    let mut grants = desk.grants().await?;
    grants.retain(|grant| grant.terms.note.as_deref() == Some(STARTER_NOTE));
    let ids: Vec<String> = grants.into_iter().map(|grant| grant.id).collect();
    desk.revoke(&ids).await
}
