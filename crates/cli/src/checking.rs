//! The steps around one check, which `gate check` and an embedding program share.

use anyhow::Result;
use gate_core::{Mode, Report, Scope};
use gate_engine::Engine;

use crate::{App, RemoteChecker, output};

impl App {
    /// Who makes this gate's checks, if the settings send them elsewhere.
    pub(crate) fn remote_checker(&self, gate: &str) -> Result<Option<Box<dyn RemoteChecker>>> {
        for plugin in self.plugins() {
            if let Some(remote) = plugin.remote_checker(gate, self)? {
                return Ok(Some(remote));
            }
        }
        Ok(None)
    }

    /// The engine for a check in this process. The store is created only if the check writes.
    pub(crate) async fn checking_engine(&self, gate: &str, scope: &Scope) -> Result<Engine> {
        let about = self.registry.get(gate)?.about();
        if scope.session.is_none() && !about.is_stateful() {
            return Ok(self.engine_for_acknowledgements().await);
        }

        let engine = if scope.session.is_none() && !about.is_always_recorded() {
            self.reading_engine().await
        } else {
            self.writing_engine().await
        };
        match engine {
            Ok(engine) => Ok(engine),
            // With no log the check ends in an error, which such a gate only shows.
            Err(error) if about.is_display_only() => {
                output::warn(&format!("{error:#}"));
                Ok(self.engine())
            }
            Err(error) => Err(error),
        }
    }

    /// Without its acknowledgements a check is only stricter, so an unusable store does not stop
    /// it.
    async fn engine_for_acknowledgements(&self) -> Engine {
        match self.existing_engine().await {
            Ok(Some(engine)) => engine,
            Ok(None) => self.engine(),
            Err(error) => {
                output::warn(&format!("acknowledgements do not apply: {error:#}"));
                self.engine()
            }
        }
    }

    /// Tidies up after a wait that was interrupted, and warns of a verdict that nobody will see.
    pub(crate) async fn conclude_check(
        &self,
        report: &Report,
        scope: &Scope,
        is_interrupted: bool,
    ) -> Result<()> {
        if is_interrupted {
            for plugin in self.plugins() {
                plugin.abandon_check(report, scope, self).await?;
            }
        }
        if report.mode == Mode::Shadow && report.session.is_none() {
            output::warn(
                "this verdict is neither shown nor recorded; shadow mode needs a `--session` and \
                 a working store",
            );
        }
        Ok(())
    }
}
