//! Grants before a function of an embedding program.

use std::env;

use anyhow::Context;
use gate_core::{Gate, Inputs, Report};
use gate_grants::{Call, GrantsGate};

use crate::{
    App,
    embedded::{Embedded, IsCancelled, Request},
};

impl Embedded {
    /// Has the `grants` gate decide a call that this process is about to make, in its current
    /// folder. The user's `[tiers]` may raise the call's tier, and never lower it.
    pub fn authorize(
        &self,
        call: &Call,
        request: &Request,
        is_cancelled: IsCancelled<'_>,
    ) -> Report {
        let inputs = |app: &App| {
            let mut call = call.clone();
            let configured = super::tiers(&app.settings)?.of(&call.tool, call.tier);
            call.tier = call.tier.max(configured);
            call.cwd = Some(env::current_dir().context("cannot find the current folder")?);
            Ok(Inputs::new().with("call", call.to_artifact()))
        };
        self.check_with(GrantsGate::ABOUT.name, &inputs, request, is_cancelled)
    }
}
