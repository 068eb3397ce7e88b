use crate::{FAILING, Sandbox, json};

#[test]
fn each_layer_overrides_the_one_below() {
    let sandbox = Sandbox::new();
    let mode = |variable: &str, flags: &str| {
        let mut gate = sandbox.command(&format!("{FAILING} {flags}"));
        gate.env("GATE_GATES__SCHEMA__MODE", variable);
        json(gate)["mode"].take()
    };
    assert_eq!(mode("", ""), "enforce");
    sandbox.write("config/gate/gate.toml", "[gates.schema]\nmode = 'off'");
    assert_eq!(mode("", ""), "off");
    sandbox.write(
        "gate.toml",
        "\u{feff}[gates.schema]\r\nmode = 'Advisory'\r\n",
    );
    assert_eq!(mode("", ""), "advisory");
    assert_eq!(mode("shadow", ""), "shadow");
    assert_eq!(mode("shadow", "--mode enforce"), "enforce");
}

#[test]
fn a_project_file_loosens_only_while_its_digest_is_trusted() {
    for loosening in [
        "mode = 'advisory'",
        "severity.violation = 'warning'",
        "severity.'schema/violation' = 'warning'",
    ] {
        let sandbox = Sandbox::new();
        let verdict = || sandbox.json(FAILING)["verdict"].take();
        sandbox.write("gate.toml", format!("[gates.schema]\n{loosening}"));
        assert_eq!(verdict(), "fail");
        assert!(
            String::from_utf8(sandbox.run(FAILING).stderr)
                .unwrap()
                .contains("gate.toml:2: ignored `gates.schema.")
        );
        sandbox.run("trust");
        assert_eq!(verdict(), "flag");
        sandbox.write("gate.toml", format!("[gates.schema]\n{loosening} # edited"));
        assert_eq!(verdict(), "fail");
        sandbox.run("trust");
        sandbox.run("trust --revoke");
        assert_eq!(verdict(), "fail");
    }
}

#[test]
fn an_untrusted_file_cannot_choose_the_store_and_a_trusted_one_names_it_from_its_own_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("gate.toml", "store = 'own.db'");
    sandbox.write(".git/HEAD", "");
    sandbox.write("src/empty", "");
    let record = || {
        sandbox
            .command("check fec empty --session s")
            .current_dir(sandbox.path("src"))
            .output()
            .unwrap()
    };
    record();
    assert!(sandbox.path("data/gate/gate.db").exists() && !sandbox.path("own.db").exists());
    sandbox.run("trust");
    record();
    assert!(sandbox.path("own.db").exists());
}

#[test]
fn a_mistake_names_its_place_and_its_likely_cure() {
    let sandbox = Sandbox::new();
    for (text, words) in [
        (
            "\nstor = 'x'",
            "gate.toml:2: unknown key `stor`; did you mean `store`",
        ),
        ("[fec]\nregime = 'BIC'", "under [gates.fec]"),
        ("[gates.fek]\nmode = 'off'", "did you mean `fec`"),
        (
            "[gates.fec]\n\nmode = 'of'",
            "gate.toml:3: `gates.fec.mode`",
        ),
        (
            "[gates.fec.severity]\nnumber-gaps = 'info'",
            "did you mean `fec/number-gap`",
        ),
        ("[gates.fec]\nregime = BIC", "gate.toml:2:"),
    ] {
        sandbox.write("gate.toml", text);
        let error = sandbox.json("list")["error"].take();
        assert!(error.as_str().unwrap().contains(words), "{error}");
    }
    sandbox.write("gate.toml", "[gates.fec]\nopening = 2025-01-01");
    let with_variable = |name: &str| {
        let mut gate = sandbox.command("list");
        gate.env(name, "x");
        json(gate)
    };
    assert!(
        with_variable("GATE_STOER")["error"]
            .as_str()
            .unwrap()
            .contains("GATE_STOER: unknown key")
    );
    assert!(with_variable("GATE_TOKEN").is_array());
}

#[test]
fn a_variable_is_refused_only_if_it_is_plainly_meant_for_a_setting() {
    let sandbox = Sandbox::new();
    let mut list = sandbox.command("list");
    for foreign in [
        "API_KEY",
        "API__KEY",
        "PORT",
        "SERVER_PORT",
        "SERVER__PORT",
        "LOG_LEVEL",
        "STATE",
        "SCORE",
        "LAN",
        "VERIFY",
        "VERIFY_SSL",
        "SCHEMA_VERSION",
        "",
    ] {
        list.env(format!("GATE_{foreign}"), "x");
    }
    let listed = json(list);
    assert!(listed.is_array(), "{listed}");

    for (misspelt, hint) in [
        ("GATE_STOR", "GATE_STORE?"),
        ("GATE_SERRVER", "GATE_SERVER?"),
        ("GATE_SESION", "GATE_SESSION?"),
        ("GATE_CHAT_URL", "GATE_CHAT__URL?"),
        ("GATE_CHAT__ULR", "`url`"),
        ("GATE_CHTA__URL", "`chat`"),
        ("GATE_GATE__FEC__MODE", "`gates`"),
        ("GATE_GATES__FEC__MOED", "`mode`"),
        (
            "GATE_GATES_BRIEF_ECHO_MODE",
            "GATE_GATES__BRIEF_ECHO__MODE?",
        ),
        ("GATE_FEC_MODE", "GATE_GATES__FEC__MODE?"),
        ("GATE_FEC__MODE", "[gates.fec]"),
    ] {
        let mut list = sandbox.command("list");
        list.env(misspelt, "enforce");
        let error = json(list)["error"].to_string();
        assert!(
            error.contains(misspelt) && error.contains(hint),
            "{misspelt}: {error}"
        );
    }
}

#[test]
fn a_harmless_setting_does_not_override_the_user_s_own() {
    let sandbox = Sandbox::new();
    let regime = || sandbox.json("check fec plan.json")["summary"]["regime"].take();
    sandbox.write("gate.toml", "gates.fec.regime = 'COM'");
    assert_eq!(regime(), "COM");
    sandbox.write("config/gate/gate.toml", "gates.fec.regime = 'BNCT'");
    assert_eq!(regime(), "BNCT");
}
