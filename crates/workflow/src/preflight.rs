//! What can be known to fail before anything runs, given the inputs and settings of this run.

use std::{collections::BTreeSet, env, path::Path};

use gate_core::did_you_mean;

use crate::{
    Runner, WorkflowError, load,
    prompt::placeholders,
    runner::Artifacts,
    workflow::{Located, Mistakes, Stage, Work},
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
        // All that the commands so far say, in their words or their scripts: a file that they name
        // may yet be written.
        let mut mentioned = String::new();
        for stage in stages {
            if let Some(command) = self.command_of(stage) {
                self.find_program(command, &mentioned, &mut mistakes);
                for word in &command.value {
                    let script = load::read_text(&self.workflow.folder.join(word));
                    mentioned += &format!("{word}\n{}\n", script.unwrap_or_default());
                }
            } else if let Work::Prompt { template, .. } = &stage.work {
                mistakes.ok_or_add(template.line, self.find_model());
            }
            if let Work::Prompt { template, .. } = &stage.work {
                find_placeholders(template, &given, &mut mistakes);
            }

            for file in &stage.writes {
                mentioned += &format!("{file}\n");
            }
            given.extend(stage.produces.as_deref());
            self.find_gate_inputs(stage, &given, &mentioned, &mut mistakes);
        }
        self.compile_schemas(stages, inputs, &mut mistakes).await;
        mistakes.finish(&self.workflow.path)
    }

    fn find_model(&self) -> Result<(), String> {
        let Some(chat) = &self.chat else {
            let lack = "the stage needs a model: set `chat.url`, or give it a `scripted` command";
            return Err(lack.to_owned());
        };
        chat.validate().map_err(|error| error.to_string())
    }

    fn find_gate_inputs(
        &self,
        stage: &Stage,
        given: &BTreeSet<&str>,
        mentioned: &str,
        mistakes: &mut Mistakes,
    ) {
        let exists = |name: &str| {
            given.contains(name)
                || self.workflow.folder.join(name).exists()
                || may_be_written(name, mentioned, stage)
        };
        for entry in &stage.gates {
            let check = self.check(entry, &Artifacts::new());
            let validated = check.and_then(|check| check.validate(self.engine.registry()));
            mistakes.ok_or_add(entry.line, validated);

            for (_, Located { value: name, line }) in &entry.inputs {
                if exists(name) {
                    continue;
                }
                let hint = did_you_mean(name, given.iter().copied());
                let message = format!(
                    "`{name}` is no input, no artifact so far, and no file that exists or that a \
                     stage `writes`; {hint}"
                );
                mistakes.add(*line, message);
            }
        }
    }

    fn find_program(
        &self,
        command: &Located<Vec<String>>,
        mentioned: &str,
        mistakes: &mut Mistakes,
    ) {
        let Some(program) = command.value.first() else {
            return;
        };
        let is_found = if program.contains(['/', '\\']) {
            self.workflow.folder.join(program).is_file()
                || mentioned.contains(program.trim_start_matches("./"))
        } else {
            is_on_path(program)
        };
        if !is_found {
            mistakes.add(
                command.line,
                format!("the program `{program}` was not found"),
            );
        }
    }
}

fn is_on_path(program: &str) -> bool {
    // Windows adds extensions of its own.
    if cfg!(windows) {
        return true;
    }
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

fn find_placeholders(template: &Located<String>, given: &BTreeSet<&str>, mistakes: &mut Mistakes) {
    for (_, name) in placeholders(&template.value) {
        if given.contains(name) || name.ends_with('?') {
            continue;
        }
        let hint = did_you_mean(name, given.iter().copied());
        mistakes.add(
            template.line,
            format!("the prompt asks for `{name}`, which is no input or earlier artifact; {hint}"),
        );
    }
}

/// Whether a command so far may write a file that does not exist yet. After `["sh", "-c", "export >
/// out/books.json"]`, `out/books.json` may be written, and `books` may not.
fn may_be_written(name: &str, mentioned: &str, stage: &Stage) -> bool {
    let file_name = Path::new(name)
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or(name);
    // A bare word is more likely a misspelt artifact, and any script might hold it.
    if name.contains(['.', '/']) {
        mentioned.contains(file_name)
    } else {
        stage.writes.iter().any(|file| file == name) || mentioned.lines().any(|word| word == name)
    }
}
