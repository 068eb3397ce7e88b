//! The bytes that a run began with: copied when it starts, and found again when it is resumed.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
};

use gate_core::{Artifact, GateError};
use gate_events::workflows::{Input, Repeat};

use super::Running;
use crate::{
    Runner, output,
    runner::Artifacts,
    scratch::Pinned,
    workflow::{Stage, Work},
};

impl Runner<'_> {
    /// The inputs: the file's defaults, then the caller's.
    pub(crate) fn original_inputs(&self) -> Result<Artifacts, GateError> {
        let mut inputs = Artifacts::new();
        for (name, path) in self.workflow.inputs.iter().chain(&self.inputs) {
            let file = Artifact::from_path(absolute(path)?);
            inputs.insert(name.clone(), file.named(path.display().to_string()));
        }
        Ok(inputs)
    }

    /// A command that names an input's default file would read that one, whatever was given and
    /// checked in its place.
    pub(super) fn refuse_bypassed_inputs(&self) -> Result<(), GateError> {
        for (name, given) in &self.inputs {
            let Some(default) = self.workflow.inputs.get(name) else {
                continue;
            };

            let Some(file_name) = default.file_name().and_then(|name| name.to_str()) else {
                continue;
            };
            let stages = &self.workflow.stages;
            if let Some(stage) = stages.iter().find(|stage| names_file(stage, file_name))
                && differs_from_default(given, default)
            {
                return Err(GateError::Input(format!(
                    "the stage `{}` names {file_name}, so it would not read the file given for \
                     `{name}`; have it read the artifact from its standard input",
                    stage.name
                )));
            }
        }
        Ok(())
    }

    pub(super) fn refuse_clashes(&self, inputs: &Artifacts) -> Result<(), GateError> {
        for stage in &self.workflow.stages {
            if let Some(name) = &stage.produces
                && inputs.contains_key(name)
            {
                let stage = &stage.name;
                return Err(GateError::Input(format!(
                    "an input has the name of what the stage `{stage}` produces"
                )));
            }
        }
        Ok(())
    }
}

impl Running<'_> {
    pub(super) async fn pin_inputs(
        &mut self,
        originals: &Artifacts,
    ) -> Result<BTreeMap<String, Input>, GateError> {
        let mut inputs = BTreeMap::new();
        for (name, original) in originals {
            let path = original.path().unwrap_or(name.as_ref()).to_owned();
            if path.is_dir() {
                return Err(
                    original.read_error(io::Error::other("it is a folder, and a file is needed"))
                );
            }
            let pinned = self.scratch.pin(original)?;
            // Any other input must still be in its file when the run is resumed, and may hold what
            // no log should keep.
            if self.runner.workflow.is_written(&path) && !pinned.is_in_place {
                self.runner.engine.store_artifact(&pinned.artifact).await?;
            }
            inputs.insert(
                name.clone(),
                Input {
                    path: path.clone(),
                    digest: pinned.digest,
                },
            );
            self.input_paths.push((name.clone(), path));
            self.artifacts.insert(name.clone(), pinned);
        }
        Ok(inputs)
    }

    pub(super) async fn restore_inputs(&mut self) -> Result<(), GateError> {
        let runner = self.runner;
        for name in runner.workflow.inputs.keys().chain(runner.inputs.keys()) {
            if !self.history.inputs.contains_key(name) && !self.can_stand_in(name) {
                return Err(self.refusal(&format!("it did not begin with an input `{name}`")));
            }
        }

        for (name, input) in self.history.inputs.clone() {
            let recorded = self.relocated(&input.path);
            let shown = runner.inputs.get(&name).unwrap_or(&recorded).clone();
            let path = absolute(&shown)?;
            // A command that opens the file by its own path does not follow `--input` to another.
            if path != recorded && recorded.exists() {
                self.input_paths.push((name.clone(), recorded));
            }
            self.input_paths.push((name.clone(), path.clone()));

            let original = Artifact::from_path(&path).named(shown.display().to_string());
            let mut stored = None;
            if self.pins().is_released(&path) {
                stored = runner
                    .engine
                    .open_artifact(input.digest, original.name())
                    .await?;
            }
            let pinned = self.scratch.pin(&stored.unwrap_or(original))?;
            if pinned.digest != input.digest {
                return Err(self.refusal(&format!(
                    "the input `{name}` is not the one that it began with"
                )));
            }
            self.artifacts.insert(name, pinned);
        }
        Ok(())
    }

    pub(super) async fn restore_outputs(&mut self) -> Result<(), GateError> {
        let history = &self.history;
        for output in history.outputs.iter().chain(&history.current.output) {
            let Some(artifact) = output::open(output, self.runner.engine).await? else {
                return Err(self.refusal(&format!(
                    "the artifact `{}` is no longer in the store",
                    output.artifact
                )));
            };
            let pinned = Pinned::of(artifact)?;
            self.artifacts.insert(output.artifact.clone(), pinned);
        }
        Ok(())
    }

    /// Whether the caller may give this artifact, for the case that its stage took effect and its
    /// output was lost.
    fn can_stand_in(&self, name: &str) -> bool {
        let mut stages = self.runner.workflow.stages.iter();
        stages.any(|stage| {
            stage.produces.as_deref() == Some(name) && stage.repeat() != Repeat::Freely
        })
    }

    /// An input that lay in the workflow's folder moves with that folder, as to another machine.
    fn relocated(&self, path: &Path) -> PathBuf {
        let folder_then = self.history.workflow.as_deref().and_then(Path::parent);
        let within = folder_then.and_then(|folder| path.strip_prefix(folder).ok());
        let moved = within.map(|within| self.runner.workflow.folder.join(within));
        moved
            .filter(|moved| moved.exists())
            .unwrap_or_else(|| path.to_owned())
    }
}

/// Whether a stage's command has this file's name among its words: `cat in/books.json` names
/// `books.json`, and `cat old-books.json` does not.
fn names_file(stage: &Stage, file_name: &str) -> bool {
    let Work::Command(words) = &stage.work else {
        return false;
    };
    let is_separator = |c: char| !c.is_alphanumeric() && !"._-".contains(c);
    let mut parts = words.value.iter().flat_map(|word| word.split(is_separator));
    parts.any(|part| part == file_name)
}

/// A default that cannot be read differs from nothing, since no command can read it either.
fn differs_from_default(given: &Path, default: &Path) -> bool {
    let Ok(default) = Artifact::from_path(default).digest() else {
        return false;
    };
    Artifact::from_path(given).digest().ok() != Some(default)
}

fn absolute(path: &Path) -> Result<PathBuf, GateError> {
    std::path::absolute(path).map_err(|cause| Artifact::from_path(path).read_error(cause))
}
