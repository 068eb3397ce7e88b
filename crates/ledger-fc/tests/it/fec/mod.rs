mod forms;
mod habits;
mod parts;
mod properties;
mod rules;
mod unbalanced;
mod xml;

use gate_core::{Artifact, Context, Gate, GateError, Outcome, Severity};
use gate_ledger_fc::{FecGate, FecInput};
use serde_json::{Value, json};

const NAME: &str = "123456782FEC20251231.txt";

/// Line 1 is the header; entries begin on lines 2, 4, 7 and 9.
const SOUND: &str = "\
JournalCode|JournalLib|EcritureNum|EcritureDate|CompteNum|CompteLib|CompAuxNum|CompAuxLib|PieceRef|PieceDate|EcritureLib|Debit|Credit|EcritureLet|DateLet|ValidDate|Montantdevise|Idevise
AN|Reports|1|20250101|512|Banque|||A|20250101|Solde|1000,00|0,00|||20250105||
AN|Reports|1|20250101|101|Capital|||A|20250101|Solde|0,00|1000,00|||20250105||
VT|Ventes|2|20250214|411|Clients|C1|Hôtel|V1|20250213|Table à 1 €|120,00|0,00|A|20250320|20250228||
VT|Ventes|2|20250214|701|Meubles|||V1|20250213|Table|0,00|100,00|||20250228||
VT|Ventes|2|20250214|445|TVA|||V1|20250213|Table|0,00|20,00|||20250228||
BQ|Banque|3|20250320|512|Banque|||R1|20250320|Reçu|120,00|0,00|||20250331||
BQ|Banque|3|20250320|411|Clients|C1|Hôtel|R1|20250320|Reçu|0,00|120,00|A|20250320|20250331||
BQ|Banque|4|20250420|627|Frais|||R2|20250420|Frais|5,50|0,00|||20250430||
BQ|Banque|4|20250420|512|Banque|||R2|20250420|Frais|0,00|5,50|||20250430||
";

/// The sound file, with one replacement on each of some lines.
fn edit(lines: &[usize], from: &str, to: &str) -> String {
    let edited = |(line, number): (&str, usize)| {
        assert!(
            line.contains(from) || !lines.contains(&number),
            "line {number} has no {from}"
        );
        if lines.contains(&number) {
            line.replacen(from, to, 1)
        } else {
            line.to_owned()
        }
    };
    SOUND.split_inclusive('\n').zip(1..).map(edited).collect()
}

fn run(files: Vec<Artifact>, settings: Value, cx: &Context) -> Result<Outcome, GateError> {
    let config = serde_json::from_value(settings).unwrap();
    tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap()
        .block_on(FecGate.check(FecInput::new(files), &config, cx))
}

fn check_as(name: &str, content: impl Into<Vec<u8>>, settings: Value) -> Outcome {
    run(
        vec![Artifact::from_bytes(name, content)],
        settings,
        &Context::new(),
    )
    .unwrap()
}

fn check(content: impl Into<Vec<u8>>) -> Outcome {
    check_as(NAME, content, json!({}))
}

/// The errors and warnings, as `rule:line`.
fn raised(outcome: &Outcome) -> String {
    let weighty = outcome
        .findings
        .iter()
        .filter(|finding| finding.severity > Severity::Info);
    let listed = weighty.map(|finding| {
        format!(
            "{}:{}",
            finding.rule.trim_start_matches("fec/"),
            finding.location.line.unwrap_or(0)
        )
    });
    listed.collect::<Vec<_>>().join(" ")
}

fn tcd_accepts(outcome: &Outcome) -> bool {
    outcome.summary["tcd"] == "conforme"
}

#[track_caller]
fn assert_sound_totals(outcome: &Outcome) {
    let figures = ["dataLines", "totalDebit", "totalCredit", "totalsComplete"]
        .map(|key| outcome.summary[key].clone());
    assert_eq!(
        figures,
        [json!(9), json!("1245.50"), json!("1245.50"), json!(true)],
        "{}",
        raised(outcome)
    );
}
