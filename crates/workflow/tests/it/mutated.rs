//! Damaged workflow files. They are loaded, and never run.

use gate_brief_echo::BriefEchoGate;
use gate_engine::{ExecGate, Registry, SchemaGate};
use gate_testing::accepted;
use gate_workflow::Workflow;

const WORKFLOW: &str = r#"[[stage]]
name = "first"
produces = "plan"
run = ["sh", "-c", "echo é"]
timeout = "30s"
retries = 2

[[stage]]
name = "second"
produces = "patch"
prompt = "prompt.md"
scripted = ["true"]
gates = [{ use = "exec", mode = "shadow", inputs = { artifact = "plan" }, settings = { command = ["true"] } }]
"#;

pub fn seeds() -> Vec<Vec<u8>> {
    vec![WORKFLOW.into()]
}

pub fn read(bytes: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("flow.toml");
    std::fs::write(&path, bytes)
        .and(std::fs::write(folder.path().join("prompt.md"), "Do it."))
        .unwrap();
    let loaded = Workflow::load(
        &path,
        &Registry::new()
            .with(BriefEchoGate)
            .with(ExecGate)
            .with(SchemaGate),
    );
    if let Err(error) = &loaded {
        assert!(error.to_string().contains("flow.toml"), "{error}");
    }
    accepted(loaded).is_some()
}

#[test]
fn every_mistake_names_the_file() {
    gate_testing::mutate(&seeds(), 400, read);
}
