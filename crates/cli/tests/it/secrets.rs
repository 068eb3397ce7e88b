use super::*;

#[test]
fn a_stage_s_standard_error_is_stored_without_its_secrets() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "pull.sh",
        "echo \"refused $ERP_TOKEN, $2 and https://ada:planted@erp.example\" >&2; exit 1",
    );
    sandbox.write(
        "w.toml",
        "[[stage]]\nname = 'pull'\nrun = ['/bin/sh', 'pull.sh', '--password', 'planted2']\n",
    );
    let mut run = sandbox.command("run w.toml --session s");
    run.env("ERP_TOKEN", "planted words");
    assert_eq!(json(run)["verdict"], "error");
    let events = sandbox.json("events s").to_string();
    assert!(
        events.contains("refused [***], [***] and https://ada:[***]@erp.example"),
        "{events}"
    );
    assert!(!events.contains("planted"), "{events}");
}
