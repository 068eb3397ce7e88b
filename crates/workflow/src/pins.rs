//! Which of the user's files must still hold the bytes that the run has checked.
//!
//! A command may open any of them by its own path, where no copy can stand in.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use gate_core::{Artifact, Digest, GateError};

use crate::{Workflow, history::History, workflow::Stage};

/// No real folder of artifacts is deeper, and a link may lead in a circle.
const DEEPEST_FOLDER: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct Pins(BTreeMap<PathBuf, Pin>);

#[derive(Debug, Clone, Copy)]
struct Pin {
    digest: Digest,
    /// A person has approved these bytes.
    is_approved: bool,
    /// Since then, a stage that `writes` the file has started.
    is_released: bool,
}

impl Pins {
    /// `inputs` gives each path at which an input is known, with the input's name.
    pub(crate) fn of(workflow: &Workflow, history: &History, inputs: &[(String, PathBuf)]) -> Self {
        let mut pins = Self::default();
        for (name, path) in inputs {
            if let Some(input) = history.inputs.get(name) {
                pins.0.insert(path.clone(), Pin::new(input.digest, false));
            }
        }

        for (stage, completed) in workflow.stages.iter().zip(&history.finished) {
            pins.release(workflow, stage);
            for (name, digest) in &completed.files {
                pins.pin(
                    workflow.folder.join(name),
                    Pin::new(*digest, stage.approves(name)),
                );
            }
            for (name, path) in inputs {
                if stage.approves(name)
                    && let Some(pin) = pins.0.get_mut(path)
                {
                    pin.is_approved = true;
                }
            }
        }

        if let Some(stage) = workflow.stages.get(history.finished.len())
            && history.current.latest.is_some()
        {
            pins.release(workflow, stage);
        }
        pins
    }

    /// Only another approval replaces what a person has approved.
    fn pin(&mut self, path: PathBuf, pin: Pin) {
        let was_approved = self.0.get(&path).is_some_and(|old| old.is_approved);
        if pin.is_approved || !was_approved {
            self.0.insert(path, pin);
        }
    }

    /// Lets the files that a stage `writes` change.
    fn release(&mut self, workflow: &Workflow, stage: &Stage) {
        for name in &stage.writes {
            if let Some(pin) = self.0.get_mut(&workflow.folder.join(name)) {
                pin.is_released = true;
            }
        }
    }

    pub(crate) fn is_released(&self, path: &Path) -> bool {
        self.0.get(path).is_some_and(|pin| pin.is_released)
    }

    /// No command runs beside a file that has changed. An approved one may be moved away, but never
    /// rewritten.
    pub(crate) fn verify_before_command(&self) -> Result<(), GateError> {
        for (path, pin) in &self.0 {
            if !pin.is_released || (pin.is_approved && path.exists()) {
                pin.verify_file(path)?;
            }
        }
        Ok(())
    }

    /// An input keeps its first bytes, so no command gets it once a person has approved others in
    /// its file.
    pub(crate) fn verify_input(
        &self,
        name: &str,
        path: &Path,
        first: Digest,
    ) -> Result<(), GateError> {
        if let Some(pin) = self.0.get(path)
            && pin.is_approved
            && pin.digest != first
        {
            return Err(GateError::Input(format!(
                "the input `{name}` holds what {} held before it was changed and approved; have \
                 the stage that changes it produce an artifact, and approve that",
                path.display()
            )));
        }
        Ok(())
    }

    /// A file that changed while the command ran may have been read either way. One that has gone
    /// was not.
    pub(crate) fn verify_after_command(&self) -> Result<(), GateError> {
        for (path, pin) in &self.0 {
            if !pin.is_released && path.exists() {
                pin.verify_file(path)?;
            }
        }
        Ok(())
    }

    /// A gate that names a file must find in it what earlier gates found.
    pub(crate) fn verify_for_gate(&self, path: &Path, found: Digest) -> Result<(), GateError> {
        match self.0.get(path) {
            Some(pin) if !pin.is_released => pin.verify(path, Some(found)),
            _ => Ok(()),
        }
    }
}

impl Pin {
    fn new(digest: Digest, is_approved: bool) -> Self {
        Self {
            digest,
            is_approved,
            is_released: false,
        }
    }

    /// A file that cannot be read counts as changed.
    fn verify_file(&self, path: &Path) -> Result<(), GateError> {
        self.verify(path, digest_of(&Artifact::from_path(path)).ok())
    }

    fn verify(&self, path: &Path, found: Option<Digest>) -> Result<(), GateError> {
        if found == Some(self.digest) {
            return Ok(());
        }
        let path = path.display();
        Err(GateError::Input(if self.is_approved {
            format!("{path} has changed since it was approved; put it back, or start a new run")
        } else {
            format!(
                "{path} has changed since the run read it; put it back, or start a new run. A \
                 stage that is meant to change it must list it in `writes`"
            )
        }))
    }
}

/// The digest of a file's content, or of the names and contents in a folder.
pub(crate) fn digest_of(artifact: &Artifact) -> Result<Digest, GateError> {
    digest_within(artifact, DEEPEST_FOLDER)
}

fn digest_within(artifact: &Artifact, depth: usize) -> Result<Digest, GateError> {
    if !artifact.path().is_some_and(Path::is_dir) {
        return artifact.digest();
    }
    let Some(depth) = depth.checked_sub(1) else {
        return Err(GateError::Limit(format!(
            "{} lies more than {DEEPEST_FOLDER} folders deep",
            artifact.name()
        )));
    };
    let mut digest = Digest::of("folder");
    for entry in artifact.files()? {
        digest = digest.chain(entry.file_name().unwrap_or_default());
        digest = digest.chain(digest_within(&entry, depth)?.to_string());
    }
    Ok(digest)
}
