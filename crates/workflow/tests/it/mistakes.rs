use crate::Folder;

const FIRST: &str = "[[stage]]\nname = 'first'\nproduces = 'plan'\nrun = ['touch', 'ran', 'later.json']\n[[stage]]\n";

#[tokio::test]
async fn a_mistake_in_a_later_stage_is_named_at_its_line_before_anything_runs() {
    for (stage, words) in [
        (
            "name = 'first'\nrun = ['true']",
            "6: two stages are named `first`",
        ),
        ("run = ['true']", "5: `name` is missing"),
        (
            "name = 'b'\nrun = 'make all'",
            "7: `run` must list a program",
        ),
        (
            "name = 'b'\nrun = ['no-such-program']",
            "7: the program `no-such-program` was not found",
        ),
        (
            "name = 'b'\nrun = ['true']\nretrys = 2",
            "8: unknown key `retrys`; did you mean `retries`",
        ),
        (
            "name = 'b'\nrun = ['true']\nretries = -1",
            "8: `retries`: invalid value",
        ),
        (
            "name = 'b'\nrun = ['true']\ntimeout = 30",
            "8: `30` is not a duration",
        ),
        (
            "name = 'b'\nrun = ['true']\nproduces = 'plan'",
            "8: two artifacts are named `plan`",
        ),
        (
            "name = 'b'\nproduces = 'x'\nprompt = 'absent.md'",
            "8: cannot read",
        ),
        (
            "name = 'b'\nproduces = 'x'\nprompt = 'p.md'",
            "8: the stage needs a model",
        ),
        (
            "name = 'b'\nproduces = 'x'\nprompt = 'p.md'\nscripted = ['true']",
            "8: the prompt asks for `plna`",
        ),
        (
            "name = 'b'\ngates = [{ use = 'shema' }]",
            "7: unknown gate `shema`; did you mean `schema`",
        ),
        (
            "name = 'b'\ngates = [{ use = 'schema', inputs = { artifact = 'plan' } }]",
            "7: `schema` needs the input `schema`",
        ),
        (
            "name = 'b'\ngates = [{ use = 'exec', inputs = { artifact = 'plna' } }]",
            "7: `plna` is no input",
        ),
        (
            "name = 'b'\ngates = [{ use = 'exec', inputs = { artifact = 'absent.json' } }]",
            "7: `absent.json` is no input",
        ),
        (
            "name = 'b'\ngates = [{ use = 'exec', settings = { comand = [] } }]",
            "7: `exec` has no setting `comand`",
        ),
        (
            "name = 'b'\ngates = [{ use = 'exec', mode = 'loud' }]",
            "7: `mode`: unknown variant",
        ),
        (
            "name = 'b'\nproduces = 'x'\nrun = ['true']\nmetadata = { brief_echo = 'true' }",
            "9: unknown metadata `brief_echo`; did you mean `briefEcho`",
        ),
        (
            "name = 'b'\nproduces = 'x'\nrun = ['true']\nmetadata = { briefEcho = 'yes' }",
            "9: `briefEcho` must be",
        ),
        (
            "name = 'b'\nproduces = 'x'\nrun = ['true']\nmetadata = { briefEcho = true }",
            "9: `brief` is no input",
        ),
    ] {
        let folder = Folder::new(&format!("{FIRST}{stage}"));
        folder.write("p.md", "Review {{ plna }}");
        let error = folder.run().await.unwrap_err().to_string();
        assert!(
            error.contains(&format!("w.toml:{words}")) && !folder.0.path().join("ran").exists(),
            "{stage}\n{error}"
        );
    }
}

#[tokio::test]
async fn a_gate_may_read_a_file_that_an_earlier_command_names() {
    let folder = Folder::new(&format!(
        "{FIRST}name = 'b'\ngates = [{{ use = 'schema', inputs = {{ schema = 'any.json', artifact = 'later.json' }} }}]"
    ));
    folder.write("any.json", "{}");
    assert_eq!(
        folder.run().await.unwrap().stages[1].reports[0]
            .outcome
            .findings[0]
            .rule,
        "schema/not-json"
    );
}

#[tokio::test]
async fn a_schema_that_cannot_be_used_is_named_before_anything_runs_unless_a_stage_writes_it() {
    let gated = "name = 'b'\ngates = [{ use = 'schema', inputs = { schema = 's.json', artifact = 'plan' } }]";
    let prompted =
        "name = 'b'\nschema = 's.json'\nproduces = 'x'\nprompt = 'w.toml'\nscripted = ['true']";
    for schema in ["{", r#"{"type": "objet"}"#, r##"{"$ref": "#/absent"}"##] {
        for stage in [gated, prompted] {
            let folder = Folder::new(&format!("{FIRST}{stage}"));
            folder.write("s.json", schema);
            let error = folder.run().await.unwrap_err().to_string();
            assert!(
                error.contains("w.toml:7: the schema") && !folder.0.path().join("ran").exists(),
                "{error}"
            );
        }
    }
    let folder = Folder::new(&format!(
        "{FIRST}{gated}\nwrites = ['s.json']\nrun = ['sh', '-c', 'echo true > s.json']"
    ));
    folder.write("s.json", "{");
    assert!(folder.run().await.is_ok());
}
