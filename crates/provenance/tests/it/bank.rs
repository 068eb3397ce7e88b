use gate_core::{Scope, Verdict};
use serde_json::{Value, json};

use crate::{anchored, block_on, check, engine, rules, run};

const STATEMENT: &str = "Date;Libellé;Débit;Crédit\n13/01/2026;VIR ATELIER F-7;120,00;\n14/01/2026;VIR BOUTIQUE F-8;;75,50\n";

fn payment(group: &str, amount: &str, date: &str, reference: &str) -> Vec<Value> {
    let field =
        |(kind, value)| json!({"name": format!("{group}.{kind}"), "kind": kind, "value": value});
    Vec::from([("amount", amount), ("date", date), ("reference", reference)].map(field))
}

#[test]
fn a_claim_anchors_within_one_transaction() {
    let found = |fields: Vec<Value>| anchored(&run(check(&json!(fields), STATEMENT)));
    assert_eq!(
        found(
            [
                payment("a", "-120", "2026-01-13", "F-7"),
                payment("b", "75.5", "2026-01-14", "F-8")
            ]
            .concat()
        ),
        [true; 6]
    );
    assert_eq!(
        found(payment("a", "-120", "2026-01-14", "F-7")),
        [true, false, true]
    );
    assert_eq!(
        found(payment("a", "120", "2026-01-13", "F-8")),
        [false, true, false]
    );
}

#[test]
fn a_balance_is_in_the_currency_of_its_account() {
    let statement = ":20:1\n:25:NL91ABNA0417164300\n:28C:1\n:60F:C260112EUR500,00\n:61:260113D120,00NTRFF-7\n:62F:C260113EUR380,00\n";
    let claims = ["380", "380 EUR", "380 USD"]
        .map(|value| json!({"name": "balance", "kind": "amount", "value": value}));
    assert_eq!(
        anchored(&run(check(&json!(claims), statement))),
        [true, true, false]
    );
}

#[test]
fn a_saved_statement_is_not_fresh() {
    let saved = check(&json!(payment("a", "-120", "2026-01-13", "F-7")), STATEMENT);
    let report = run(saved.clone());
    assert_eq!(
        (report.verdict(), rules(&report)),
        (Verdict::Flag, vec!["not-fresh"])
    );
    assert_eq!(
        run(saved.set("require_fresh", true)).verdict(),
        Verdict::Fail
    );
}

#[cfg(unix)]
#[test]
fn the_feed_outranks_a_saved_copy_and_is_replayed_from_the_record() {
    let with_feed = |amount| {
        check(
            &json!(payment("a", amount, "2026-01-13", "F-7")),
            &STATEMENT.replace("120,00", "999,00"),
        )
        .set("feed", json!(["printf", STATEMENT]))
    };
    let engine = engine();
    assert_eq!(
        block_on(engine.check(
            with_feed("-120").set("require_fresh", true),
            &Scope::session("s")
        ))
        .verdict(),
        Verdict::Pass
    );
    assert_eq!(
        block_on(engine.replay("s")).unwrap().verdict(),
        Verdict::Pass
    );
    assert_eq!(run(with_feed("-999")).verdict(), Verdict::Fail);
    assert_eq!(
        run(with_feed("-120").set("feed", json!(["false"]))).verdict(),
        Verdict::Error
    );
}
