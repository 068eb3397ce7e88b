use super::*;

#[test]
fn the_example_fails_waits_and_passes_with_no_other_program() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("init")["written"].as_array().unwrap().len(), 5);
    let misread = sandbox.json("run workflow.toml --input claims=misread.json");
    assert_eq!(
        misread["stages"][0]["reports"][0]["findings"][0]["rule"],
        "provenance/unanchored"
    );
    assert_eq!(
        sandbox.json("run workflow.toml --session first")["verdict"],
        "pending"
    );
    sandbox.run(&format!(
        "approvals approve {}",
        sandbox.json("approvals list")[0]["id"].as_str().unwrap()
    ));
    let resumed = sandbox.run("run workflow.toml --session first --resume");
    assert!(
        resumed.status.success() && !String::from_utf8_lossy(&resumed.stderr).contains("warning")
    );
}

#[test]
fn init_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("gate.toml", "lang = 'fr'");
    sandbox.write("mine/claims.json", "mine");
    assert_eq!(sandbox.json("init")["written"].as_array().unwrap().len(), 4);
    assert_eq!(sandbox.json("init")["written"], serde_json::json!([]));
    assert!(
        sandbox.json("init mine")["error"]
            .as_str()
            .unwrap()
            .contains("already has claims.json")
    );
    assert_eq!(fs::read_dir(sandbox.path("mine")).unwrap().count(), 1);
}

/// Each check that is not ok, as `CHECK STATUS`. Every one of them must say how to mend it.
fn complaints(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let report = sandbox.json(&format!("doctor {flags}"));
    let checks = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|check| check["status"] != "ok" && check["check"] != "ocr");
    let complaints = Vec::from_iter(checks.map(|check| {
        assert!(check["mend"].is_string(), "{check}");
        format!(
            "{} {}",
            check["check"].as_str().unwrap(),
            check["status"].as_str().unwrap()
        )
    }));
    assert_eq!(
        report["verdict"] == "fail",
        complaints
            .iter()
            .any(|complaint| complaint.ends_with("broken"))
    );
    complaints
}

#[test]
fn the_doctor_tells_what_is_absent_from_what_is_broken() {
    let sandbox = Sandbox::new();
    assert_eq!(
        complaints(&sandbox, ""),
        ["model absent", "embedder absent", "hooks absent"]
    );
    assert!(!sandbox.path("data").exists());
    sandbox.run("hook install cursor");
    assert_eq!(
        complaints(&sandbox, ""),
        ["model absent", "embedder absent"]
    );

    sandbox.write("gate.toml", "store = 'elsewhere.db'");
    sandbox.write(
        "config/gate/gate.toml",
        "chat.url = 'nowhere'\n[gates.contradiction.embedder]\nfolder = 'absent'",
    );
    sandbox.write(
        "home/.cursor/hooks.json",
        r#"{"hooks": {"preToolUse": [{"command": "/gone/gate hook cursor"}]}}"#,
    );
    let broken =
        ["settings", "store", "model", "embedder", "hooks"].map(|check| format!("{check} broken"));
    assert_eq!(complaints(&sandbox, "--store plan.json/gate.db"), broken);

    sandbox.write("gate.toml", "stor = 1");
    assert_eq!(complaints(&sandbox, ""), ["settings broken"]);
}

#[test]
#[cfg(unix)]
fn what_editors_and_systems_leave_among_the_briefs_is_no_brief() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "w.toml",
        "[[stage]]\nname = 'plan'\nproduces = 'plan'\nrun = ['/bin/echo', 'no echo']",
    );
    for name in [
        "a.md",
        "a.md~",
        "Thumbs.db",
        "~$a.md",
        ".DS_Store",
        "old/b.md",
    ] {
        sandbox.write(&format!("briefs/{name}"), "Change `src/upload.rs`.");
    }
    assert_eq!(
        sandbox.json("arm w.toml --stage plan --briefs briefs --runs 1")["runs"],
        1
    );
}

#[test]
fn the_command_that_resumes_a_run_can_be_copied() {
    let sandbox = Sandbox::new();
    sandbox.run("init");
    let said = String::from_utf8(
        sandbox
            .run("run workflow.toml --session a;b --store other.db")
            .stdout,
    )
    .unwrap();
    assert!(
        said.contains("`gate run workflow.toml --session 'a;b' --resume --store other.db`"),
        "{said}"
    );
}

#[test]
fn a_mistake_is_told_in_a_user_s_words() {
    let sandbox = Sandbox::new();
    sandbox.write("deep.json", "[".repeat(200));
    for (line, words) in [
        (
            format!("{FAILING} --set max_findings=\"5\""),
            "expected a whole number",
        ),
        (
            format!("{FAILING} --set mode=enforced"),
            "did you mean `enforce`?",
        ),
        (
            format!("{FAILING} --session s --store plan.json/a/gate.db"),
            "plan.json is a file, where a folder is needed",
        ),
        (
            "check schema --schema deep.json --artifact plan.json".to_owned(),
            "more than 127 levels",
        ),
    ] {
        let error = sandbox.json(&line)["error"].to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn the_doctor_knows_which_languages_ocr_is_set_to_read() {
    let sandbox = Sandbox::new();
    let mut doctor = sandbox.command("doctor");
    doctor
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GATE_GATES__PROVENANCE__OCR_LANGUAGES", "eng+xyz");
    let report = json(doctor);
    let ocr = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .find(|check| check["check"] == "ocr")
        .unwrap();
    assert_ne!(ocr["status"], "ok", "{ocr}");
}
