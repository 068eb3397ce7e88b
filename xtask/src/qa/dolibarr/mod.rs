//! An invented firm's first months in Dolibarr, kept by `gate dolibarr apply`.
//!
//! With a URL, the plan runs on that instance. Without one, it runs on the recording of such a run.

mod instance;
mod proxy;
mod recording;
mod twins;

use std::{
    env,
    process::{Command, Stdio},
    sync::mpsc,
    time::Duration,
};

use anyhow::{Context, Result, ensure};

use super::{Qa, approve_first, reply::Reply};
use crate::{
    json::{items, text},
    workspace,
};
pub use instance::Instance;
use proxy::{Fault, Proxy};

const PRODUCT: &str = r#"{"ref": "CONSEIL", "label": "Conseil", "type": 1, "tva_tx": 20, "status": 1, "status_buy": 1}"#;

const APRIL: &str = r#"[{"op": "bank_fee",
    "input": {"account_id": 1, "date": "2026-04-15", "amount": "6.25", "label": "Commission"}}]"#;

/// Worked out from march.json, without the gate.
const MARCH_CA3: &str = r#"{
    "A1": 1580, "A3": 700, "E1": 800,
    "08": {"base": 2100, "tax": 420}, "09": {"base": 180, "tax": 10},
    "16": 430, "20": 208, "23": 208, "TD": 222, "28": 222, "32": 222
}"#;

const FEC: &str = "999123458FEC20261231.txt";

/// The plan's scratch folder, and its way to the books.
struct Firm<'a> {
    qa: &'a Qa,
    proxy: Proxy,
}

pub(super) fn plan(qa: &Qa) -> Result<()> {
    run(qa, None, false)
}

pub(super) fn run(qa: &Qa, instance: Option<Instance>, records: bool) -> Result<()> {
    let firm = Firm {
        qa,
        proxy: Proxy::start(instance)?,
    };
    qa.example("month_end")?;
    qa.write("opening.json", include_str!("opening.json"))?;
    qa.write("march.json", include_str!("march.json"))?;
    qa.write("april.json", APRIL)?;
    firm.proxy.state().answer("POST", "/products", PRODUCT);

    firm.open_books();
    firm.keep_march()?;
    twins::wrong_manifests(&firm)?;
    twins::wrong_books(&firm);
    firm.keep_april();
    firm.tie_out()?;

    let state = firm.proxy.state();
    qa.check("Requests that got no answer", "none", || {
        Ok(state
            .unanswered
            .first()
            .map_or("none", String::as_str)
            .to_owned())
    });
    if records {
        ensure!(qa.failed.get() == 0, "a run that failed is not recorded");
        state.recording.save()?;
    }
    Ok(())
}

impl Firm<'_> {
    fn open_books(&self) {
        let qa = self.qa;
        qa.check(
            "Open the books: an IBAN waits for a person, who confirms it",
            "exit 3, pending; manifest/new-iban; 0 writes / exit 0, pass; 13 writes",
            || self.apply_with_iban("opening.json --allow-empty"),
        );
        qa.check(
            "Close February with the example's workflow, whose `vat` notes the drafts",
            "exit 3, pending; 0 writes / exit 0, flag; 3 writes",
            || {
                // These books begin with nothing in the bank.
                let statement = qa.read("statement.csv")?;
                let statement = statement.replace("5 000,00", "0,00");
                qa.write("statement.csv", statement.replace("6 800,00", "1 800,00"))?;

                let run = "run dolibarr.toml --session february";
                let paused = self.counting_writes(run)?;
                approve_first(|line| qa.gate(line))?;
                let resumed = self.counting_writes(&format!("{run} --resume"))?;
                Ok(format!("{paused} / {resumed}"))
            },
        );
    }

    fn keep_march(&self) -> Result<()> {
        let qa = self.qa;
        self.snapshot("before.json")?;
        let start = self.writes();

        qa.check(
            "March, with every kind of write: a changed IBAN waits, then a dry run",
            "exit 3, pending; manifest/new-iban; manifest/repeated-entry; 0 writes / \
             exit 0, flag; manifest/repeated-entry; 0 writes",
            || self.apply_with_iban("march.json --dry-run"),
        );
        qa.check(
            "Kill it once a line is stored, once a bill is paid, and before a VAT link arrives",
            "7 writes, then 24, then 19",
            || {
                let line = self.kill_at("/lines", true)?;
                let bill = self.kill_at("/supplierinvoices/4/payments", true)?;
                let link = self.kill_at("/links", false)?;
                Ok(format!("{line} writes, then {bill}, then {link}"))
            },
        );
        qa.check(
            "The link is not sent again until a person says that it is lost",
            "exit 2; 0 writes; lost: true",
            || {
                let start = self.writes();
                let stopped = self.gate("dolibarr apply --manifest march.json --settle 1s")?;
                let error = stopped.json.to_string();
                let advice = error
                    .split('`')
                    .find(|part| part.starts_with("gate dolibarr lost"));
                let advice = advice.with_context(|| error.clone())?;
                let answer = self.gate(advice.trim_start_matches("gate "))?;
                Ok(format!(
                    "exit {}; {} writes; lost: {}",
                    stopped.code,
                    self.writes() - start,
                    answer.json.get("lost").is_some_and(|lost| lost == true)
                ))
            },
        );
        qa.check(
            "Resume while every reply is lost",
            "exit 0, pass; 4 writes; 54 in all",
            || {
                self.proxy.state().fault = Fault::LoseReplies;
                let resumed = self.apply("march.json --settle 1s");
                self.proxy.state().fault = Fault::None;
                Ok(format!("{}; {} in all", resumed?, self.writes() - start))
            },
        );

        self.snapshot("after.json")?;
        for gate in ["delta", "append-only"] {
            qa.check(&format!("`{gate}` on the month"), "exit 0, pass", || {
                let files = "--manifest march.json --before before.json --after after.json";
                Ok(qa.gate(&format!("check {gate} {files}"))?.findings())
            });
        }
        qa.check(
            "Apply it again, then with a log that knows nothing of it",
            "exit 0, pass; 0 writes / exit 0, pass; 0 writes",
            || {
                let again = self.apply("march.json")?;
                Ok(format!(
                    "{again} / {}",
                    self.apply("march.json --store other.db")?
                ))
            },
        );
        Ok(())
    }

    fn keep_april(&self) {
        self.qa.check(
            "April's equal fee, from two processes at once",
            "exit 0 and 0; 1 writes",
            || {
                let start = self.writes();
                let mut first = self.background("april.json").spawn()?;
                let second = self.background("april.json").status()?;
                let [first, second] = [first.wait()?, second].map(|end| end.code().unwrap_or(-1));
                Ok(format!(
                    "exit {first} and {second}; {} writes",
                    self.writes() - start
                ))
            },
        );
    }

    fn tie_out(&self) -> Result<()> {
        let qa = self.qa;
        self.snapshot("last.json")?;
        qa.check(
            "March's CA3, then one with a sale too many",
            "exit 0, pass / exit 1, fail",
            || {
                let check = "check vat --prepared march-ca3.json --snapshot last.json \
                             --set period=2026-03 --set exempt=NR-1";
                qa.write("march-ca3.json", MARCH_CA3)?;
                let right = qa.gate(check)?.findings();
                qa.write("march-ca3.json", MARCH_CA3.replace("800", "1600"))?;
                Ok(format!("{right} / {}", qa.gate(check)?.verdict()))
            },
        );

        let fec = self.fec()?;
        let rules = |fec: &str| {
            qa.write(FEC, fec)?;
            let reply = qa.gate(&format!("check coherence --fec {FEC} --snapshot last.json"))?;
            Ok(reply.verdict_and("/findings/*/rule"))
        };
        qa.check(
            "Dolibarr's FEC, whose journal leaves the bank's fees in suspense",
            "exit 1, fail; coherence/suspense",
            || rules(&fec),
        );
        qa.check(
            "The same, with an invoice left out",
            "exit 1, fail; coherence/suspense, coherence/missing-invoice",
            || {
                let is_kept = |line: &&str| !(line.starts_with("AC") && line.contains("PB-105"));
                rules(&String::from_iter(
                    fec.split_inclusive('\n').filter(is_kept),
                ))
            },
        );
        Ok(())
    }

    /// `gate`, with the proxy for its Dolibarr, and itself on the path of a workflow's stages.
    fn command(&self, line: &str) -> Command {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let own = self.qa.binary.parent().map(ToOwned::to_owned);
        let folders = own.into_iter().chain(env::split_paths(&inherited));

        let mut gate = self.qa.command(line);
        gate.env("PATH", env::join_paths(folders).unwrap_or_default())
            .env("DOLIBARR_URL", &self.proxy.url)
            .env("DOLIBARR_API_KEY", "the-proxy-has-the-real-key");
        gate
    }

    fn gate(&self, line: &str) -> Result<Reply> {
        Reply::of(self.command(line).args(["--format", "json"]))
    }

    fn background(&self, arguments: &str) -> Command {
        let mut gate = self.command(&format!("dolibarr apply --manifest {arguments}"));
        gate.stdout(Stdio::null()).stderr(Stdio::null());
        gate
    }

    fn writes(&self) -> usize {
        self.proxy.state().writes
    }

    fn snapshot(&self, name: &str) -> Result<()> {
        let snapshot = workspace::output(&mut self.command("dolibarr snapshot"))?;
        self.qa.write(name, snapshot)
    }

    fn fec(&self) -> Result<String> {
        let mut state = self.proxy.state();
        if let Some(instance) = &state.instance {
            state.recording.fec = instance.export_fec(2026)?;
        }
        Ok(state.recording.fec.clone())
    }

    fn apply(&self, arguments: &str) -> Result<String> {
        self.counting_writes(&format!("dolibarr apply --manifest {arguments}"))
    }

    /// Gives the verdict, the linter's rules, any refusal or error, and how many writes reached the
    /// books.
    fn counting_writes(&self, line: &str) -> Result<String> {
        let start = self.writes();
        let reply = self.gate(line)?;

        let mut said = vec![reply.verdict()];
        for finding in items(&reply.json, "/lint/findings") {
            if text(finding, "/severity") != "info" && finding.get("acknowledged").is_none() {
                said.push(text(finding, "/rule"));
            }
        }
        said.extend(items(&reply.json, "/refusals").map(|_| "refused".to_owned()));
        if reply.code == 2 {
            said.push(reply.json.to_string());
        }
        said.push(format!("{} writes", self.writes() - start));
        Ok(said.join("; "))
    }

    /// Applies a manifest, confirms its IBAN as a person would, and applies it again.
    fn apply_with_iban(&self, arguments: &str) -> Result<String> {
        let first = self.apply(arguments)?;
        let reply = self.gate(&format!("dolibarr apply --manifest {arguments}"))?;
        let mut findings = items(&reply.json, "/lint/findings");
        let iban = findings.find(|finding| text(finding, "/rule") == "manifest/new-iban");
        let id = text(iban.with_context(|| first.clone())?, "/id");
        self.qa
            .gate(&format!("ack {id} --reason confirmed-by-phone"))?;
        Ok(format!("{first} / {}", self.apply(arguments)?))
    }

    /// Applies March, and kills the process as it waits for the reply to this request. Gives how
    /// many writes reached the books.
    fn kill_at(&self, request: &'static str, is_delivered: bool) -> Result<usize> {
        let start = self.writes();
        let (held, connections) = mpsc::channel();
        self.proxy.state().fault = Fault::Hold {
            request,
            is_delivered,
            held,
        };

        let mut child = self.background("march.json").spawn()?;
        while child.try_wait()?.is_none() {
            if let Ok(_connection) = connections.recv_timeout(Duration::from_millis(50)) {
                child.kill()?;
                child.wait()?;
                return Ok(self.writes() - start);
            }
        }
        self.proxy.state().fault = Fault::None;
        anyhow::bail!("it ended before it sent {request}")
    }
}
