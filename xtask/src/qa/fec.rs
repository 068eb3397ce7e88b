//! `examples/fec`: as it is, as a spreadsheet saves it, in parts, and recorded.

use anyhow::Result;

use super::{Qa, Reply};
use crate::fec::{self, NAME};

fn figures(reply: &Reply) -> String {
    format!(
        "{}; debit {}; TCD {}",
        reply.findings(),
        reply.at("/summary/totalDebit"),
        reply.at("/summary/tcd")
    )
}

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.example("fec")?;
    let sound = qa.read(&format!("sound/{NAME}"))?;
    let check = |options: &str| qa.gate(&format!("check fec faulty/{NAME} {options}"));

    qa.check(
        "Check the sound example",
        "exit 0, pass; debit 39254.40; TCD conforme",
        || Ok(figures(&qa.gate(&format!("check fec sound/{NAME}"))?)),
    );
    qa.check(
        "Check the faulty example, which the tax office's tool accepts",
        "exit 1, fail; fec/file-unbalanced; fec/entry-unbalanced at line 10; \
         fec/number-gap at line 20; debit 39434.40; TCD conforme",
        || Ok(figures(&check("--session audit")?)),
    );
    qa.check(
        "Check it in French",
        "dans l'écriture HA 4, les débits dépassent les crédits de 180,00",
        || Ok(check("--lang fr")?.at("/findings/1/message")),
    );
    qa.check(
        "Acknowledge the gap, and lower the file's balance to a warning",
        "error, warning, info",
        || {
            let gap = check("")?.at("/findings/2/id");
            qa.gate(&format!("ack {gap} --reason cancelled-draft"))?;
            let reply = check("--session audit --set severity.file-unbalanced=warning")?;
            Ok([1, 0, 2]
                .map(|rank| reply.at(&format!("/findings/{rank}/severity")))
                .join(", "))
        },
    );
    qa.check(
        "Replay both recorded checks",
        "exit 0, pass; same, same",
        || Ok(qa.gate("replay audit")?.verdict_and("/checks/*/status")),
    );
    qa.check(
        "Check the sound example as a spreadsheet saves it: a title, semicolons, decimal points",
        "exit 1, fail; fec/title-row at line 1; fec/separator at line 2; \
         fec/amount-decimal-point at line 3; debit 39254.40; TCD non_conforme",
        || {
            let rows = sound.replace(',', ".").replace('\t', ";");
            qa.write(NAME, format!("Grand livre 2025\r\n{rows}"))?;
            Ok(figures(&qa.gate(&format!("check fec {NAME}"))?))
        },
    );
    qa.check(
        "Check a PDF under a FEC's name",
        "exit 1, fail; the file is a PDF document, not a FEC",
        || {
            qa.write(NAME, "%PDF-1.7\n")?;
            let reply = qa.gate(&format!("check fec {NAME}"))?;
            Ok(reply.verdict_and("/findings/*/message"))
        },
    );
    qa.check(
        "Split the year in the middle of an entry, and give the parts backwards",
        "exit 0, pass; debit 39254.40; TCD conforme",
        || {
            let lines: Vec<&str> = sound.split_inclusive('\n').collect();
            let (first, second) = lines.split_at(10);
            qa.write("123456782FEC20251231_1.txt", first.concat())?;
            let header = first.first().copied().unwrap_or_default();
            qa.write(
                "123456782FEC20251231_2.txt",
                [header, &second.concat()].concat(),
            )?;
            Ok(figures(&qa.gate(
                "check fec 123456782FEC20251231_2.txt 123456782FEC20251231_1.txt",
            )?))
        },
    );
    qa.check(
        "Record a file of several megabytes, replay, change the file, replay",
        "exit 0, pass; exit 0, pass; exit 0, pass",
        || {
            fec::write(50_000, None, &qa.path("large"))?;
            let checked = qa
                .gate(&format!("check fec large/{NAME} --session large"))?
                .verdict();
            let replayed = qa.gate("replay large")?.verdict();

            fec::write(50_001, None, &qa.path("large"))?;
            let again = qa.gate("replay large")?.verdict();
            Ok(format!("{checked}; {replayed}; {again}"))
        },
    );
    Ok(())
}
