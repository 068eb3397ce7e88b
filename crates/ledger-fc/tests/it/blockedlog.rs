use gate_core::{Artifact, Context, Gate, GateError, Lang, Outcome, Scope, Verdict};
use gate_ledger_fc::blockedlog::{BlockedLogGate, BlockedLogInput};
use hmac::{Hmac, KeyInit, Mac};
use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const SALT: &str = "20250102030405";
const KEY: &str = "BLOCKEDLOGHMACinvented";
const START: &str = "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff";

/// Validations: ref, total and time. In Paris, the second falls in the hour that comes twice.
const SOUND: [(&str, &str, &str); 3] = [
    ("FA1", "120", "2025-10-02T08:00:00Z"),
    ("FA2", "60.5", "2025-10-26T01:30:00Z"),
    ("AV1", "-12", "2025-10-29T09:00:00Z"),
];

/// A log's lines, without the last. The first `v1_rows` are signed as V1.
fn lines(is_v2: bool, v1_rows: usize, rows: &[(&str, &str, &str)]) -> Vec<String> {
    let paris = TimeZone::get("Europe/Paris").unwrap();
    let mut lines = vec![match is_v2 {
        true => {
            format!(
                "BEGIN - date=2025-11-03T08:00:00Z - entity=2{};NOTE - previoushash={START}",
                ";title".repeat(17)
            )
        }
        false => "title;".repeat(14),
    }];
    let mut previous = START.to_owned();
    for (index, (name, total, time)) in rows.iter().enumerate() {
        let logged: Timestamp = time.parse().unwrap();
        let dated = paris
            .to_timestamp(paris.to_datetime(logged).date().into())
            .unwrap();
        let zone = if is_v2 { TimeZone::UTC } else { paris.clone() };
        let [at, on] =
            [logged, dated].map(|time| zone.to_datetime(time).strftime("%F %T").to_string());
        let logged = logged.as_second();
        let dated = dated.as_second();
        let id = index + 1;
        let fields = format!("{logged}|BILL_VALIDATE|{total}|{name}|{dated}|Zoé");
        let note = if index == 0 {
            format!("PreviousFingerprint: {previous}")
        } else {
            String::new()
        };
        let format = if index < v1_rows { "V1" } else { "V2" };
        previous = hex::encode(if index < v1_rows {
            Sha256::digest(format!("{SALT}{previous}{fields}|{{}}"))
        } else {
            let text =
                format!("{previous}2|{logged}|BILL_VALIDATE||||{total}|{name}|{dated}|Zoé|||{{}}");
            Hmac::<Sha256>::new_from_slice(KEY.as_bytes())
                .unwrap()
                .chain_update(text)
                .finalize()
                .into_bytes()
        });
        lines.push(match is_v2 {
            true => format!(";{id};{at};BILL_VALIDATE;;;;{total};{name};{on};Zoé;;;{{}};24;{format};{previous};Valid;"),
            false => format!("{id};{at};Zoé;BILL_VALIDATE;facture;{total};{id};{on};{name};{previous};Valid;{note};22;{{}};{fields}\""),
        });
    }
    lines
}

fn sealed(lines: &[String]) -> String {
    let body = lines.join("\n") + "\n";
    format!("{body}END - sha256={}", hex::encode(Sha256::digest(&body)))
}

fn both() -> [Vec<String>; 2] {
    [lines(false, 3, &SOUND), lines(true, 0, &SOUND)]
}

fn run(
    gate: &BlockedLogGate,
    export: &str,
    books: Option<Value>,
    settings: Value,
    cx: &Context,
) -> Result<Outcome, GateError> {
    let books = books.map(|books| Artifact::from_bytes("books.json", books.to_string()));
    let input = BlockedLogInput::new(Artifact::from_bytes("log.csv", export), books);
    let config = serde_json::from_value(settings).unwrap();
    tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap()
        .block_on(gate.check(input, &config, cx))
}

fn gate() -> BlockedLogGate {
    BlockedLogGate::with_secrets(SALT, KEY)
}

fn check(export: &str, head: &Value) -> Outcome {
    run(
        &gate(),
        export,
        None,
        json!({"timezone": "Europe/Paris", "head": head}),
        &Context::new(),
    )
    .unwrap()
}

fn raised(outcome: &Outcome) -> String {
    let place = |finding: &gate_core::Finding| {
        format!(
            "{} {}",
            finding.rule.trim_start_matches("blockedlog/"),
            finding.location
        )
    };
    Vec::from_iter(outcome.findings.iter().map(place)).join(", ")
}

#[test]
fn an_edit_a_removal_and_a_cut_each_show_once() {
    for log in both() {
        let sound = check(&sealed(&log), &json!(START));
        assert_eq!(
            (sound.verdict, &sound.summary["verified"]),
            (Verdict::Pass, &json!(3))
        );
        let with = |lines: &[String]| raised(&check(&sealed(lines), &sound.summary["head"]));
        let edited = |from, to| Vec::from_iter(log.iter().map(|line| line.replacen(from, to, 1)));
        assert_eq!(with(&edited(";60.5;", ";6.5;")), "signature log.csv:3");
        assert_eq!(
            with(&edited(";2025-10-26 0", ";2025-10-26 1")),
            "signature log.csv:3"
        );
        assert_eq!(
            with(&[&log[..2], &log[3..]].concat()),
            "signature log.csv:3"
        );
        assert_eq!(with(&log[..3]), "truncated log.csv:3");
        assert_eq!(
            check(&sealed(&log[..3]), &Value::Null).verdict,
            Verdict::Pass
        );
        assert_eq!(
            raised(&check(&log[..3].join("\n"), &Value::Null)),
            "checksum log.csv:3"
        );
    }
}

#[test]
fn a_log_may_be_upgraded_and_never_downgraded() {
    assert_eq!(
        check(&sealed(&lines(true, 2, &SOUND)), &Value::Null).verdict,
        Verdict::Pass
    );
    let mut log = lines(true, 0, &SOUND);
    log[3] = log[3].replace(";V2;", ";V1;");
    assert_eq!(
        raised(&check(&sealed(&log), &Value::Null)),
        "signature log.csv:4"
    );
}

#[test]
fn a_missing_or_wrong_secret_or_zone_is_not_tampering() {
    let ([v1, v2], mixed) = (both(), lines(true, 2, &SOUND));
    for (log, salt, key, zone, said) in [
        (&v1, "", KEY, Some("Europe/Paris"), "set DOLIBARR_SALT"),
        (
            &v1,
            "wrong",
            KEY,
            Some("Europe/Paris"),
            "check that DOLIBARR_SALT",
        ),
        (&v1, SALT, KEY, None, "UTC+02:00"),
        (&v1, SALT, KEY, Some("UTC"), "not the server's zone"),
        // It agrees with Paris in winter.
        (
            &v1,
            SALT,
            KEY,
            Some("Africa/Lagos"),
            "not the server's zone",
        ),
        (&v2, SALT, "", None, "set DOLIBARR_HMAC_KEY"),
        (&mixed, SALT, "wrong", None, "check that DOLIBARR_HMAC_KEY"),
        (&mixed, "", KEY, None, "set DOLIBARR_SALT"),
        (&v1[..1].to_vec(), SALT, KEY, None, "nothing to check"),
    ] {
        let gate = BlockedLogGate::with_secrets(salt, key);
        let error = run(
            &gate,
            &sealed(log),
            None,
            json!({"timezone": zone}),
            &Context::new(),
        )
        .unwrap_err()
        .to_string();
        assert!(error.contains(said) && !error.contains("wrong"), "{error}");
    }
    let settings = json!({"skip_signatures": true});
    let skipped = run(
        &BlockedLogGate::with_secrets("", ""),
        &sealed(&v2),
        None,
        settings,
        &Context::new(),
    )
    .unwrap();
    assert_eq!(
        (skipped.verdict, &skipped.summary["verified"]),
        (Verdict::Flag, &json!(0))
    );
}

#[test]
fn a_replay_needs_no_secret_and_ids_hold_in_french() {
    let export = sealed(&lines(
        true,
        0,
        &[SOUND[0], SOUND[1], ("FA1", "1200", SOUND[2].2)],
    ))
    .replace(";60.5;", ";6;");
    let cx = Context::new();
    let first = run(&gate(), &export, None, json!({}), &cx).unwrap();
    assert_eq!(
        raised(&first),
        "signature log.csv:3, revalidated log.csv:4, checksum log.csv:5"
    );
    assert!(!format!("{:?}{:?}", cx.trace(), gate()).contains(KEY));

    let mut scope = Scope::default();
    scope.lang = Lang::Fr;
    let cx = Context::new().with_scope(scope).replaying(cx.trace());
    let again = run(
        &BlockedLogGate::with_secrets("", ""),
        &export,
        None,
        json!({}),
        &cx,
    )
    .unwrap();
    assert!(
        first
            .findings
            .iter()
            .map(|finding| &finding.id)
            .eq(again.findings.iter().map(|finding| &finding.id))
    );
    assert_eq!(
        again.findings[1].message,
        "FA1 a été validée pour 120,00 à la ligne 1, puis pour 1\u{a0}200,00 à la ligne 3"
    );
}

#[test]
fn invoices_and_rows_are_compared_both_ways() {
    let invoice = |name, total, day| json!({"id": 1, "ref": name, "status": 1, "total_ttc": total, "date": day, "date_validation": day});
    let sound = [
        invoice("FA1", "120", "2025-10-02"),
        invoice("FA2", "60.50", "2025-10-26"),
        invoice("AV1", "-12", "2025-10-29"),
    ];
    for log in both() {
        let with = |kept: usize, more| {
            let invoices = [&sound[..kept], &[more]].concat();
            let books = json!({"timezone": "Europe/Paris", "invoices": invoices});
            raised(
                &run(
                    &gate(),
                    &sealed(&log),
                    Some(books),
                    json!({}),
                    &Context::new(),
                )
                .unwrap(),
            )
        };
        assert_eq!(with(3, invoice("FA0", "5", "2025-09-30")), "");
        assert_eq!(with(3, invoice("FA3", "5", "2025-11-01")), "");
        assert_eq!(
            with(3, invoice("FA3", "5", "2025-10-31")),
            "unlogged books.json (/invoices/3/ref)"
        );
        assert_eq!(
            with(2, invoice("AV1", "-12.01", "2025-10-29")),
            "other-amount books.json (/invoices/2/total_ttc)"
        );
        assert_eq!(
            with(2, invoice("AV1", "-12", "2025-10-28")),
            "other-date books.json (/invoices/2/date)"
        );
        assert_eq!(
            with(2, json!({"id": 3, "ref": "AV1", "status": 0})),
            "vanished log.csv:4"
        );
        assert!(
            run(
                &gate(),
                &sealed(&log),
                Some(json!([])),
                json!({}),
                &Context::new()
            )
            .is_err()
        );
    }
}

#[test]
fn a_wrong_zone_changes_no_date_of_a_v2_log() {
    let books =
        json!([{"id": 1, "ref": "FA1", "status": 1, "total_ttc": "120", "date": "2025-10-02"}]);
    let export = sealed(&lines(true, 0, &SOUND[..1]));
    let outcome = run(
        &gate(),
        &export,
        Some(books),
        json!({"timezone": "UTC"}),
        &Context::new(),
    )
    .unwrap();
    assert_eq!(
        (outcome.verdict, &outcome.summary["invoicesCompared"]),
        (Verdict::Pass, &json!(1))
    );
}

#[test]
fn a_warning_of_the_snapshot_flags_the_check() {
    let invoice = json!({"id": 1, "ref": "FA1", "status": 1, "total_ttc": 120});
    let books = json!({"invoices": [invoice], "warnings": ["a module is off"]});
    let outcome = run(
        &gate(),
        &sealed(&lines(true, 0, &SOUND[..1])),
        Some(books),
        json!({}),
        &Context::new(),
    );
    assert_eq!(raised(&outcome.unwrap()), "partial-snapshot books.json");
}
