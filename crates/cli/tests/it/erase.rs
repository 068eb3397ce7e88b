//! `gate log erase`: what goes is in no file, and no state comes back.

use gate_core::Digest;
use serde_json::json;

use super::*;

const PRIVATE: &str = "medlar-orchard";

struct Store(Sandbox);

impl Store {
    fn new() -> Self {
        Self(Sandbox::new())
    }

    fn on(&self, day: &str, line: &str) -> Value {
        let mut gate = self.0.command(line);
        gate.env("GATE_STORE", "store/gate.db")
            .env("USER", "alice")
            .env("GATE_NOW", format!("2026-{day}T09:00:00Z"));
        gate.env("PATH", std::env::var_os("PATH").unwrap());
        json(gate)
    }

    fn gate(&self, line: &str) -> Value {
        self.on("03-01", line)
    }

    fn call(&self, session: &str, command: &str) -> Value {
        self.0.write(
            "call.json",
            json!({"tool": "shell", "tier": "T3", "input": {"command": command}}).to_string(),
        );
        self.gate(&format!(
            "check grants --call call.json --session {session}"
        ))
    }

    fn holds(&self, text: &str) -> bool {
        let mut files = fs::read_dir(self.0.path("store"))
            .unwrap()
            .map(|file| fs::read(file.unwrap().path()).unwrap());
        files.any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    }

    /// Erases, and checks all that must still hold afterwards.
    fn erase(&self, target: &str) -> Value {
        assert!(self.holds(PRIVATE));
        let head = self.gate("log head");
        let done = self.gate(&format!("log erase {target} --reason asked"));
        assert_eq!(done["verdict"], "pass", "{done}");
        assert!(!self.holds(PRIVATE));
        let verify = format!("log verify --head {}", head.as_str().unwrap());
        let copy = format!("copy-{}.db", head.as_str().unwrap());
        for line in [
            verify.as_str(),
            "log export all.jsonl",
            &format!("log import all.jsonl --store {copy}"),
            &format!("{verify} --store {copy}"),
        ] {
            let answer = self.gate(line);
            assert_eq!(answer["verdict"], "pass", "{line}: {answer}");
        }
        for line in [
            "session list",
            "approvals list",
            "grant list",
            "digest --dry-run",
            "pack 2026-03 --out pack",
        ] {
            let answer = self.gate(line);
            assert!(answer.get("error").is_none(), "{line}: {answer}");
        }
        assert_eq!(self.gate("pack verify pack")["verdict"], "pass");
        fs::remove_dir_all(self.0.path("pack")).unwrap();
        let erasures = self.gate("events __erasures__");
        assert_eq!(
            [&erasures[0]["actor"], &erasures[0]["reason"]],
            ["user:alice", "asked"]
        );
        done
    }
}

#[test]
fn an_artifact_goes_with_the_findings_that_quote_it_and_can_be_stored_again() {
    for padding in [0, 2 << 20] {
        let store = Store::new();
        let plan = format!("{{\"note\": \"{PRIVATE}\"}}\n{}", " ".repeat(padding));
        store.0.write("plan.json", &plan);
        store.gate(&format!("{FAILING} --session one"));
        store.gate(&format!("{FAILING} --session two"));
        store.gate("check schema --schema schema.json --artifact schema.json --session two");
        let done = store.erase(&format!("--artifact {}", Digest::of(&plan)));
        assert_eq!([&done["events"], &done["artifacts"]], [2, 1]);
        assert_eq!(store.gate("events one")[0]["verdict"], "fail");
        let checks = store.gate("replay two")["checks"].take();
        assert_eq!(
            [&checks[0]["status"], &checks[1]["status"]],
            ["notReplayable", "same"]
        );

        store.gate(&format!("{FAILING} --session three"));
        assert_eq!(
            [
                &store.gate("replay three")["verdict"],
                &store.gate("log verify")["verdict"]
            ],
            ["pass"; 2]
        );
    }
}

#[test]
fn a_session_goes_with_its_copies_and_its_rules_and_answers_stand() {
    let store = Store::new();
    let create = |scope: &str, command: &str| {
        store.gate(&format!(
            "grant create --scope {scope} --tool shell --tier T3 --command {command}"
        ))["id"]
            .take()
    };
    create("session --session s", "pwd");
    for (scope, command) in [("session --session s", "frob"), ("global", "twiddle")] {
        store.gate(&format!(
            "grant revoke {}",
            create(scope, command).as_str().unwrap()
        ));
    }
    let [spent, open] = ["deploy", "destroy"].map(|verb| format!("{verb} {PRIVATE}"));
    let request = store.call("s", &spent)["summary"]["requestId"].take();
    store.gate(&format!("approvals approve {}", request.as_str().unwrap()));
    assert_eq!(store.call("s", &spent)["verdict"], "pass");
    store.call("s", &open);
    store.call("other", "ship");

    store.erase("--session s");
    assert_eq!(store.gate("approvals list").as_array().unwrap().len(), 1);
    assert_eq!(store.gate("replay other")["verdict"], "pass");
    assert_eq!(store.gate("grant list").as_array().unwrap().len(), 1);
    for command in ["frob", "twiddle", &spent, &open] {
        assert_eq!(store.call("s", command)["verdict"], "pending", "{command}");
    }
    assert_eq!(store.gate("approvals list").as_array().unwrap().len(), 5);
}

#[test]
fn all_before_a_date_goes_but_for_grants_failures_and_what_is_still_used() {
    let store = Store::new();
    store.on(
        "01-10",
        "grant create --scope global --tool shell --tier T3 --command frob",
    );
    store.0.write("plan.json", format!("\"{PRIVATE}\""));
    store.on("01-10", &format!("{FAILING} --session s"));
    store
        .0
        .write("books.txt", format!("JournalCode|{PRIVATE}\n"));
    assert_eq!(
        store.on("01-10", "check fec books.txt --session s")["verdict"],
        "fail"
    );
    store.0.write("plan.json", "[]");
    store.on("02-01", &format!("{FAILING} --session later"));
    let problems = || {
        let listed = store.gate("digest --dry-run")["problems"].take();
        Vec::from_iter(
            listed
                .as_array()
                .unwrap()
                .iter()
                .map(|problem| problem["kind"].clone()),
        )
    };
    let before = problems();

    let done = store.erase("--before 2026-02-01");
    assert_eq!([&done["artifacts"], &done["artifactsInUse"]], [2, 1]);
    assert!(!before.is_empty() && problems() == before);
    assert_eq!(store.gate("replay later")["verdict"], "pass");
    assert_eq!(store.call("s", "frob")["verdict"], "pass");
    assert_eq!(
        store.gate("log erase --before 2026-02-01 --reason again")["events"],
        0
    );
}

#[test]
fn a_decision_goes_from_the_memory_and_from_the_checks_that_quote_it() {
    let store = Store::new();
    store.0.write(
        "design.json",
        json!({"approach": format!("Keep the {PRIVATE} ledger in SQLite")}).to_string(),
    );
    store.gate("check contradiction --design design.json --session first");
    store.gate("session complete first");
    store.0.write(
        "design.json",
        json!({"approach": "Do not keep the orchard ledger in SQLite"}).to_string(),
    );
    let check = "check contradiction --design design.json --set threshold=0.01 --session second";
    assert_eq!(store.gate(check)["verdict"], "flag");
    store.erase("--session first");
    assert_eq!(store.gate(check)["verdict"], "pass");
}

#[cfg(unix)]
#[test]
fn a_finished_stage_does_not_run_again() {
    let output = format!("[\"{PRIVATE}\"]");
    for target in [
        "--session s".to_owned(),
        format!("--artifact {}", Digest::of(&output)),
    ] {
        let store = Store::new();
        store.0.write("output.json", &output);
        let stage = "name = 'pay'\nproduces = 'paid'\nrun = ['sh', '-c', 'echo ran >>runs; cat output.json']";
        let gates =
            "gates = [{ use = 'schema', inputs = { schema = 'schema.json', artifact = 'paid' } }]";
        store
            .0
            .write("flow.toml", format!("[[stage]]\n{stage}\n{gates}\n"));
        assert_eq!(store.gate("run flow.toml --session s")["verdict"], "pass");
        store.erase(&target);
        store.gate("run flow.toml --session s --resume");
        assert_eq!(fs::read_to_string(store.0.path("runs")).unwrap(), "ran\n");
    }
}

#[test]
fn it_needs_one_target_that_exists_and_a_reason() {
    let store = Store::new();
    store.gate(&format!("{FAILING} --session s"));
    for (flags, words) in [
        ("--reason why".to_owned(), "--artifact"),
        ("--session s".to_owned(), "--reason"),
        ("--session s --reason=".to_owned(), "needs a reason"),
        (
            "--session s --before 2026-01-01 --reason why".to_owned(),
            "cannot be used with",
        ),
        ("--session nobody --reason why".to_owned(), "no session"),
        (
            "--session __grant_ledger__ --reason why".to_owned(),
            "shared streams",
        ),
        ("--before soon --reason why".to_owned(), "2026-01-31"),
        (
            format!("--artifact {} --reason why", Digest::ZERO),
            "no artifact",
        ),
    ] {
        let answer = store.gate(&format!("log erase {flags}"));
        assert!(
            answer["error"]
                .as_str()
                .is_some_and(|error| error.contains(words)),
            "{flags}: {answer}"
        );
    }
    assert_eq!(store.gate("events __erasures__"), json!([]));
}

#[cfg(unix)]
#[test]
fn an_approved_write_that_failed_is_neither_repeated_nor_forgotten() {
    let store = Store::new();
    store.0.write("plan.json", format!("\"{PRIVATE}\""));
    let ask = "name = 'ask'\ngates = [{ use = 'approval', inputs = { artifact = 'plan.json' } }]";
    let pay =
        "name = 'pay'\nproduces = 'paid'\nrun = ['sh', '-c', 'echo ran >>runs; cat plan.json']";
    let gates =
        "gates = [{ use = 'schema', inputs = { schema = 'schema.json', artifact = 'paid' } }]";
    store.0.write(
        "flow.toml",
        format!("[[stage]]\n{ask}\n[[stage]]\n{pay}\n{gates}\n"),
    );
    store.gate("run flow.toml --session s");
    store.gate(&format!(
        "approvals approve {}",
        store.gate("approvals list")[0]["id"].as_str().unwrap()
    ));
    assert_ne!(
        store.gate("run flow.toml --session s --resume")["verdict"],
        "pass"
    );
    let is_reported = || {
        store.gate("digest --dry-run")["problems"]
            .to_string()
            .contains("pay")
    };
    assert!(is_reported());

    store.erase("--session s");
    assert!(is_reported());
    for line in [
        "run flow.toml --session s --resume",
        "run flow.toml --session s",
    ] {
        assert_ne!(store.gate(line)["verdict"], "pass", "{line}");
    }
    assert_eq!(fs::read_to_string(store.0.path("runs")).unwrap(), "ran\n");
}
