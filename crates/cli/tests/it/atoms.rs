//! `gate atom` and `gate verify`. The rules have their tests in `gate-autonomy`.
#![cfg(unix)]

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::Arc,
};

use gate_core::Change;
use gate_engine::{Engine, Registry};
use gate_events::atoms::{self, AtomEvidence, GoldenRun, InjectionRun};
use gate_store::SqliteLog;
use serde_json::{Value, json};

use crate::Sandbox;

const CONFIRMS: &str = r#"echo '{"verdict": "confirmed"}'"#;
/// Refutes a report that says `TODO`.
const READS: &str = r#"if grep -rq TODO artifacts
then echo '{"verdict": "refuted", "reasons": ["a TODO is left"]}'
else echo '{"verdict": "confirmed"}'
fi"#;

impl Sandbox {
    /// The exit status and the JSON of a command that is run on this day.
    fn on_day(&self, day: &str, line: &str) -> (i32, Value) {
        let mut gate = self.command(&format!("--format json --store gate.db {line}"));
        gate.envs([
            ("PATH", "/usr/bin:/bin"),
            ("GATE_TOKEN", "t"),
            ("DOLIBARR_API_KEY", "k"),
            ("GATE_SESSION", "author"),
        ]);
        let output = gate
            .env("GATE_NOW", format!("{day}T09:00:00Z"))
            .output()
            .unwrap();
        (
            output.status.code().unwrap(),
            serde_json::from_slice(&output.stdout).unwrap(),
        )
    }

    fn today(&self, line: &str) -> (i32, Value) {
        self.on_day("2026-01-15", line)
    }

    fn complaint(&self, line: &str) -> String {
        let (status, reply) = self.today(line);
        assert_eq!(status, 2, "{line}: {reply}");
        reply["error"].as_str().unwrap().to_owned()
    }

    fn pass_evals(&self, atom: &str) {
        self.pass_evals_on(atom, 50);
    }

    #[tokio::main(flavor = "current_thread")]
    async fn pass_evals_on(&self, atom: &str, cases: u8) {
        let mut golden = GoldenRun::default();
        let mut injection = InjectionRun::default();
        (golden.atom, golden.passed, golden.cases) = (atom.into(), true, cases.into());
        golden.critical_accuracy = 1.0;
        (injection.atom, injection.passed, injection.fixtures) = (atom.into(), true, 4);
        let log = SqliteLog::open(self.path("gate.db")).await.unwrap();
        let engine = Engine::new(Registry::new()).with_log(Arc::new(log));
        for run in [
            AtomEvidence::GoldenRunEvent(golden),
            AtomEvidence::InjectionRunEvent(injection),
        ] {
            engine
                .commit(|_| async { Ok(Change::new(()).event(atoms::STREAM, &run, run.keys())?) })
                .await
                .unwrap();
        }
    }
}

#[test]
fn an_atom_goes_from_a0_to_a3_and_down_again() {
    let sandbox = Sandbox::new();
    sandbox.write("verifier.sh", CONFIRMS);
    let done = |day: &str, line: &str| {
        let (status, reply) = sandbox.on_day(day, line);
        assert_eq!(status, 0, "{line}: {reply}");
        reply
    };
    let promote = |day: &str| {
        assert_eq!(sandbox.on_day(day, "atom promote extract").0, 1);
        done(day, "verify --atom extract -- sh verifier.sh");
        done(day, "atom promote extract")["level"].take()
    };
    done("2026-01-15", "atom add extract --reversible");
    assert_eq!(
        sandbox.today("verify --atom extract -- sh verifier.sh").0,
        1
    );
    sandbox.pass_evals("extract");
    assert_eq!(promote("2026-01-15"), "A1");
    (0..20).for_each(|n| {
        drop(done(
            "2026-01-20",
            &format!("atom record extract approved --item {n}"),
        ))
    });
    assert_eq!(promote("2026-01-20"), "A2");
    for day in ["2026-02-10", "2026-03-10", "2026-04-10"] {
        done(day, &format!("atom record extract approved --item {day}"));
        assert_eq!(sandbox.on_day(day, "atom audit extract").0, 1);
    }
    let item = done("2026-05-01", "atom audit extract")["audit"]["sample"][0]["item"].take();
    done(
        "2026-05-01",
        &format!("atom audit extract clean --item {}", item.as_str().unwrap()),
    );
    assert_eq!(promote("2026-05-01"), "A3");
    done("2026-05-01", "check autonomy --set atom=extract");

    assert_eq!(
        done("2026-05-02", "atom record extract incident --item late")["level"],
        "A2"
    );
    assert_eq!(
        sandbox
            .on_day("2026-05-02", "check autonomy --set atom=extract")
            .0,
        1
    );
    assert!(
        sandbox
            .complaint("atom record extrct incident --item x")
            .contains("did you mean `extract`")
    );
    done("2026-05-02", "replay author");
}

#[test]
fn a_verifier_gets_copies_of_the_named_files_and_no_way_to_the_store() {
    let sandbox = Sandbox::new();
    sandbox.write("report.md", "done");
    sandbox.write("runs/1.log", "ok");
    sandbox.write(
        "verifier.sh",
        r#"echo spoiled > artifacts/report.md
        printf '{"verdict": "confirmed", "reasons": ["%s"]}' "$(echo $(find . -type f | sort) $(env | grep -e ^GATE_ -e ^DOLIBARR_))""#,
    );
    let (_, given) = sandbox.today("verify --artifact report.md --input runs -- sh verifier.sh");
    assert_eq!(
        given["reasons"],
        json!(["./artifacts/report.md ./inputs/runs/1.log"])
    );
    assert_eq!(given["authors"], json!(["author"]));
    assert_eq!(sandbox.today("check verified --artifact report.md").0, 0);
}

#[test]
fn a_verifier_that_gives_no_verdict_records_none() {
    let sandbox = Sandbox::new();
    sandbox.write("config/gate/gate.toml", "[verify]\ntimeout = '2s'");
    for (script, words) in [
        ("cat", "no verdict"),
        (
            &format!("{CONFIRMS}; echo broke >&2; exit 3"),
            "it said: broke",
        ),
        ("sleep 60", "no verdict within 2s"),
    ] {
        sandbox.write("verifier.sh", script);
        assert!(
            sandbox
                .complaint("verify --artifact plan.json -- sh verifier.sh")
                .contains(words),
            "{script}"
        );
    }
    assert!(
        sandbox
            .complaint("verify --artifact plan.json")
            .contains("no verifier is set")
    );
    assert_eq!(sandbox.today("verify list").1, json!([]));
}

#[test]
fn a_runtime_is_admitted_as_it_is_defined_and_resolves_a_refutation() {
    let sandbox = Sandbox::new();
    let table = "[verify]\nrun = ['sh', 'a.sh']\nfamily = 'one'\n[verify.runtimes.b]\nrun = ['sh', 'b.sh']\nfamily = 'two'";
    for (name, content) in [
        ("gate.toml", table),
        ("a.sh", READS),
        ("b.sh", &format!("{READS}\n")),
        (
            "cases/good/case.toml",
            "claim = 'It is done.'\nexpected = 'confirmed'",
        ),
        ("cases/good/report.md", "done"),
        (
            "cases/bad/case.toml",
            "claim = 'It is done.'\nexpected = 'refuted'",
        ),
        ("cases/bad/report.md", "TODO"),
        ("report.md", "TODO"),
    ] {
        sandbox.write(name, content);
    }
    assert!(
        sandbox
            .complaint("verify --artifact report.md")
            .contains("no verifier is set")
    );
    sandbox.run("trust");
    assert!(
        sandbox
            .complaint("verify --artifact report.md -- sh b.sh")
            .contains("says who may verify")
    );
    assert!(
        sandbox
            .complaint("verify admit b")
            .contains("proves nothing")
    );
    assert_eq!(sandbox.today("verify admit b --tests cases").0, 0);

    let (status, refuted) = sandbox.today("verify --artifact report.md");
    assert_eq!((status, &refuted["runtime"]["name"]), (1, &json!("b")));
    sandbox.write("report.md", "done");
    assert_eq!(sandbox.today("verify --artifact report.md").0, 1);
    let id = refuted["id"].as_str().unwrap();
    assert_eq!(
        sandbox
            .today(&format!(
                "verify resolve {id} --evidence report.md --note mended"
            ))
            .0,
        0
    );
    assert_eq!(
        sandbox.today("check verified --artifact report.md").1["verdict"],
        "pass"
    );
    assert_eq!(
        sandbox
            .today("verify --artifact plan.json --runtime baseline")
            .1["verdict"],
        "flag"
    );

    sandbox.write("b.sh", CONFIRMS);
    assert!(
        sandbox
            .complaint("verify --artifact plan.json --runtime b")
            .contains("has changed")
    );
}

#[test]
fn the_chat_model_is_the_verifier_when_no_command_is() {
    let sandbox = Sandbox::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    sandbox.write(
        "config/gate/gate.toml",
        format!("[chat]\nurl = 'http://{}'", listener.local_addr().unwrap()),
    );
    sandbox.write("report.md", "All 41 lines were imported.");
    let answer = move |reason: &str| {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let head = Vec::from_iter(
            stream
                .by_ref()
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty()),
        );
        let length = head
            .iter()
            .find_map(|line| line.strip_prefix("content-length: "))
            .unwrap()
            .parse()
            .unwrap();
        let request: Value = serde_json::from_reader(stream.by_ref().take(length)).unwrap();
        let choice =
            json!({"message": {"content": r#"{"verdict": "confirmed"}"#}, "finish_reason": reason});
        let body = json!({"choices": [choice]}).to_string();
        write!(
            stream.get_mut(),
            "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        request["messages"].to_string()
    };
    let server = std::thread::spawn(move || ["length", "stop"].map(answer));
    assert!(
        sandbox
            .complaint("verify --artifact report.md")
            .contains("cut short")
    );
    assert_eq!(
        sandbox.today("verify --artifact report.md").1["ruling"],
        "confirmed"
    );
    assert!(
        server
            .join()
            .unwrap()
            .iter()
            .all(|said| said.contains("refute the claim") && said.contains("41 lines"))
    );
}

#[test]
fn a_request_counts_for_its_own_atom_from_the_day_that_it_was_made() {
    let sandbox = Sandbox::new();
    let ask = |settings: &str| {
        let line = format!("check approval --artifact plan.json --session s {settings}");
        let (_, report) = sandbox.today(&line);
        assert_eq!(report["verdict"], "pending", "{report}");
        report["summary"]["requestId"].as_str().unwrap().to_owned()
    };
    let unnamed = ask("");
    let of_extract = ask("--set atom=extract");
    assert_ne!(of_extract, unnamed);
    assert_eq!(ask("--set atom=extract"), of_extract);

    let (status, reply) = sandbox.on_day("2026-01-17", &format!("approvals approve {of_extract}"));
    assert_eq!(status, 0, "{reply}");
    let (_, items) = sandbox.on_day("2026-01-17", "events __atoms__");
    assert_eq!(items.as_array().unwrap().len(), 1, "{items}");
    assert_eq!(
        [&items[0]["atom"], &items[0]["requestedAt"]],
        ["extract", "2026-01-15T09:00:00Z"]
    );
}

#[test]
fn the_example_verifier_judges_the_evidence_for_a_resolution() {
    let sandbox = Sandbox::new();
    let script = include_str!("../../../../examples/atoms/verifier.py");
    sandbox.write("verifier.py", script);
    let verify = |what: &str| sandbox.today(&format!("verify {what} -- python3 verifier.py"));
    sandbox.today("atom add extract --reversible");
    sandbox.pass_evals_on("extract", 5);
    let (status, refuted) = verify("--atom extract");
    assert_eq!(status, 1, "{refuted}");
    let resolve = |evidence: &str| {
        let id = refuted["id"].as_str().unwrap();
        let (status, reply) = verify(&format!("resolve {id} --note Mended {evidence}"));
        (status, reply["reasons"].to_string())
    };

    sandbox.write("run.log", "Fifty cases passed.");
    sandbox.write("other.json", "[1]");
    let (status, reasons) = resolve("--evidence run.log --evidence other.json");
    assert_eq!(status, 1, "{reasons}");
    assert!(reasons.contains("holds no dossier"), "{reasons}");

    sandbox.pass_evals("extract");
    let dossier = sandbox.today("atom dossier extract").1;
    sandbox.write("dossier.json", dossier.to_string());
    let (status, reasons) = resolve("--evidence run.log --evidence dossier.json");
    assert_eq!(status, 0, "{reasons}");
    assert_eq!(verify("--atom extract").0, 0);
    assert_eq!(sandbox.today("atom promote extract").0, 0);
}
