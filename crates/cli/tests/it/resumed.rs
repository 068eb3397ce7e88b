//! A run that paused for a person reports all that an unbroken one does.

use std::{env, path::Path};

use serde_json::Value;

use super::Sandbox;

const WORKFLOW: &str = r#"
[[stage]]
name = "draft"
run = ["sh", "-c", "test -e tried && echo [] || { touch tried; echo {}; }"]
produces = "draft"
retries = 1
gates = [
    { use = "schema", inputs = { schema = "schema.json", artifact = "draft" } },
    { use = "schema", mode = "off", inputs = { schema = "schema.json", artifact = "draft" } },
]

[[stage]]
name = "books"
gates = [{ use = "fec", mode = "advisory", inputs = { file = "123456782FEC20251231.txt" } }]

[[stage]]
name = "approval"
gates = [{ use = "approval", inputs = { artifact = "draft" } }]
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let name = "123456782FEC20251231.txt";
    let faulty = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/fec/faulty");
    sandbox.write(name, std::fs::read(faulty.join(name)).unwrap());
    sandbox.write("w.toml", WORKFLOW);
    sandbox
}

fn run(sandbox: &Sandbox, options: &str) -> String {
    let mut gate = sandbox.command(&format!("run w.toml --session s {options}"));
    gate.env("PATH", env::var_os("PATH").unwrap());
    String::from_utf8(gate.output().unwrap().stdout).unwrap()
}

#[test]
fn earlier_stages_are_reported_whole_and_in_the_readers_language() {
    let sandbox = sandbox();
    let first: Value = serde_json::from_str(&run(&sandbox, "--format json")).unwrap();
    assert_eq!(first["stages"][0]["attempts"], 2, "{first}");
    let request = &first["stages"][2]["reports"][0]["summary"]["requestId"];
    sandbox.run(&format!("approvals approve {}", request.as_str().unwrap()));

    let mut resumed: Value =
        serde_json::from_str(&run(&sandbox, "--resume --format json")).unwrap();
    assert_eq!(resumed["verdict"], "flag");
    for rank in 0..2 {
        let stage = resumed["stages"][rank].as_object_mut().unwrap();
        assert_eq!(stage.remove("earlier"), Some(true.into()));
        assert_eq!(resumed["stages"][rank], first["stages"][rank]);
    }

    assert!(run(&sandbox, "--resume").contains("Bois et placages  "));
    let page = run(&sandbox, "--resume --format html --lang fr");
    for words in ["Balance générale", "les débits dépassent les crédits"] {
        assert!(page.contains(words), "{words}");
    }
    assert!(!page.contains(r#"lang="en""#));
}
