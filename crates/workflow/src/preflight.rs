//! What can be known to fail before anything runs, given the inputs and settings of this run.

use std::{collections::BTreeSet, env, path::Path};

use gate_core::did_you_mean;

use crate::{
    Runner, WorkflowError, load,
    produce::placeholders,
    runner::Artifacts,
    workflow::{Mistakes, Placed, Stage, Work},
};

impl Runner<'_> {
    /// `others` names the artifacts that exist beside the inputs, before the first of `stages`.
    pub(crate) async fn preflight<'s>(
        &self,
        stages: &[&'s Stage],
        inputs: &'s Artifacts,
        others: impl IntoIterator<Item = &'s str>,
    ) -> Result<(), WorkflowError> {
        let mut given: BTreeSet<&str> = inputs.keys().map(String::as_str).chain(others).collect();
        let mut mistakes = Mistakes::default();
        // All that the commands so far say, in their words or their scripts: a file that they name may yet be written.
        let mut foreseen = String::new();
        for stage in stages {
            if let Some(command) = self.command_of(stage) {
                self.find_program(command, &foreseen, &mut mistakes);
                let script =
                    |word| load::read_text(&self.workflow.folder.join(word)).unwrap_or_default();
                foreseen.extend(
                    command
                        .value
                        .iter()
                        .map(|word| format!("{word}\n{}\n", script(word))),
                );
            } else if let Work::Prompt { template, .. } = &stage.work {
                mistakes.or(template.line, self.find_model());
            }
            if let Work::Prompt { template, .. } = &stage.work {
                find_placeholders(template, &given, &mut mistakes);
            }
            foreseen.extend(stage.writes.iter().map(|file| format!("{file}\n")));
            given.extend(stage.produces.as_deref());
            self.find_gate_inputs(stage, &given, &foreseen, &mut mistakes);
        }
        self.compile_schemas(stages, inputs, &mut mistakes).await;
        mistakes.finish(&self.workflow.path)
    }

    fn find_model(&self) -> Result<(), String> {
        let chat = self
            .chat
            .as_ref()
            .ok_or("the stage needs a model: set `chat.url`, or give it a `scripted` command")?;
        chat.validate().map_err(|error| error.to_string())
    }

    fn find_gate_inputs(
        &self,
        stage: &Stage,
        given: &BTreeSet<&str>,
        foreseen: &str,
        mistakes: &mut Mistakes,
    ) {
        let exists = |name: &str| {
            given.contains(name)
                || self.workflow.folder.join(name).exists()
                || is_foreseen(name, foreseen, stage)
        };
        for entry in &stage.gates {
            let check = self.check(entry, &Artifacts::new());
            mistakes.or(
                entry.line,
                check.and_then(|check| check.validate(self.engine.registry())),
            );
            for (_, Placed { value: name, line }) in
                entry.inputs.iter().filter(|(_, name)| !exists(&name.value))
            {
                let fault = "is no input, no artifact so far, and no file that exists or that a stage `writes`";
                mistakes.add(
                    *line,
                    format!(
                        "`{name}` {fault}; {}",
                        did_you_mean(name, given.iter().copied())
                    ),
                );
            }
        }
    }

    fn find_program(&self, command: &Placed<Vec<String>>, foreseen: &str, mistakes: &mut Mistakes) {
        let Some(program) = command.value.first() else {
            return;
        };
        let is_found = match program.contains(['/', '\\']) {
            true => {
                self.workflow.folder.join(program).is_file()
                    || foreseen.contains(program.trim_start_matches("./"))
            }
            // Windows adds extensions of its own.
            false => {
                cfg!(windows)
                    || env::split_paths(&env::var_os("PATH").unwrap_or_default())
                        .any(|folder| folder.join(program).is_file())
            }
        };
        if !is_found {
            mistakes.add(
                command.line,
                format!("the program `{program}` was not found"),
            );
        }
    }
}

fn find_placeholders(template: &Placed<String>, given: &BTreeSet<&str>, mistakes: &mut Mistakes) {
    for (_, name) in placeholders(&template.value)
        .filter(|(_, name)| !given.contains(name) && !name.ends_with('?'))
    {
        let hint = did_you_mean(name, given.iter().copied());
        mistakes.add(
            template.line,
            format!("the prompt asks for `{name}`, which is no input or earlier artifact; {hint}"),
        );
    }
}

fn is_foreseen(name: &str, foreseen: &str, stage: &Stage) -> bool {
    let file_name = Path::new(name)
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or(name);
    // A bare word is more likely a misspelt artifact, and any script might hold it.
    if name.contains(['.', '/']) {
        foreseen.contains(file_name)
    } else {
        stage.writes.iter().any(|file| file == name) || foreseen.lines().any(|word| word == name)
    }
}
