//! Nothing passes on nothing, and no input causes a panic.

use gate_core::{Artifact, Context, GateError};
use gate_write_path::{IdempotentGate, IdempotentInput, ManifestGate, ManifestInput};
use serde_json::{Value, json};

use crate::{append_only, books::*, call, delta, file, idempotent, lint, messages, rules, run};

#[test]
fn what_proves_nothing_is_an_error() {
    let empty = json!({"invoices": [], "supplierinvoices": [], "thirdparties": [], "documents": [], "payments": {},
        "banklines": {}});
    let renamed = edited(|books| {
        drop(
            books["invoices"][0]
                .as_object_mut()
                .unwrap()
                .remove("total_ttc"),
        )
    });
    let doubled = edited(|books| books["invoices"][1]["id"] = json!(1));
    for bad in [empty, json!({}), json!([]), renamed, doubled] {
        assert!(
            append_only(&bad, &bad, None).is_err() && idempotent(&bad, &bad).is_err(),
            "{bad}"
        );
        assert!(
            append_only(&bad, &books(), None).is_err()
                && append_only(&books(), &bad, None).is_err()
        );
    }
    assert!(lint(&json!([]), None).is_err() && lint(&json!({}), None).is_err());
    assert!(
        delta(
            &json!([call("GET /status", json!(null))]),
            &books(),
            &books()
        )
        .is_err()
    );
}

#[test]
fn a_missing_section_is_never_silent() {
    let partial = edited(|books| books["documents"] = Value::Null);
    assert_eq!(rules(idempotent(&partial, &partial)), "not-checked");
    assert!(idempotent(&partial, &books()).is_err());
}

#[test]
fn files_are_read_as_saved() {
    let utf16 = Vec::from_iter(
        format!("\u{feff}{}", books())
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    let input = IdempotentInput::new(Artifact::from_bytes("a", utf16), file("b", &books()));
    assert_eq!(rules(run(IdempotentGate, input, &Context::new())), "");
    let twice = r#"[{"method": "DELETE", "method": "GET", "path": "/invoices/1"}]"#;
    assert!(
        run(
            ManifestGate,
            ManifestInput::new(Artifact::from_bytes("m", twice)),
            &Context::new()
        )
        .is_err()
    );
}

#[test]
fn a_snapshot_must_fit_its_hash() {
    let mut hashed = books();
    hashed.sort_all_objects();
    hashed["hash"] = format!("sha256:{}", gate_core::Digest::of(hashed.to_string())).into();
    assert_eq!(rules(append_only(&hashed, &books(), None)), "");
    hashed["invoices"][0]["total_ttc"] = json!("720");
    let read = json!([call("GET /status", json!(null))]);
    for refused in [
        append_only(&hashed, &hashed, None),
        lint(&read, Some(&hashed)),
    ] {
        assert!(
            refused
                .unwrap_err()
                .to_string()
                .contains("changed after it was taken")
        );
    }
}

#[test]
fn a_stored_warning_is_reported_once() {
    let warned = edited(|books| books["warnings"] = json!(["a module is off"]));
    assert_eq!(
        rules(append_only(&warned, &books(), None)),
        "partial-snapshot"
    );
    assert_eq!(
        messages(idempotent(&warned, &warned)),
        ["the snapshot notes: a module is off"]
    );
}

#[test]
fn an_unreadable_value_is_named_with_its_cause() {
    for (key, value, place, cause) in [
        (
            "date",
            json!("03/04/2031"),
            "/invoices/0:",
            "`date` has a day and a month that could be read either way",
        ),
        (
            "date",
            json!("soon"),
            "/invoices/0:",
            "`date` is not a date",
        ),
        (
            "socid",
            json!([1]),
            "/invoices/0:",
            "`socid` must be a single value",
        ),
        (
            "lines",
            json!([7]),
            "/invoices/0:",
            "`lines` must be a list of objects",
        ),
        (
            "lines",
            json!([{"qty": "two"}]),
            "/invoices/0/lines/0:",
            "`qty` is not a number",
        ),
    ] {
        let sent = messages(lint(
            &json!([call("POST /invoices", json!({key: value}))]),
            None,
        ));
        assert!(sent[0].contains(cause), "{sent:?}");
        let stored = edited(|books| books["invoices"][0][key] = value);
        let refusal = idempotent(&stored, &books()).unwrap_err().to_string();
        assert!(refusal.contains(&format!("{place} {cause}")), "{refusal}");
    }
    assert!(
        messages(lint(&json!([{"path": "/invoices"}]), None))[0]
            .contains("either `method` and `path`, or `op`")
    );
}

fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children = match value {
        Value::Object(map) => Vec::from_iter(
            map.iter()
                .map(|(key, value)| (key.replace('/', "~1"), value)),
        ),
        Value::Array(items) => Vec::from_iter(
            items
                .iter()
                .enumerate()
                .map(|(at, value)| (at.to_string(), value)),
        ),
        _ => Vec::new(),
    };
    children
        .iter()
        .flat_map(|(key, value)| pointers(value, &format!("{at}/{key}")))
        .chain([at.to_owned()])
        .collect()
}

#[test]
fn any_value_anywhere_gives_an_answer() {
    let line = json!({"subprice": 1, "qty": 1, "tva_tx": 20});
    let manifest = json!([
        call("POST /invoices", json!({"date": DAY, "lines": [line]})),
        call("POST /invoices/1/payments", json!({}))
    ]);
    let inputs = json!([manifest, paid()]);
    for pointer in pointers(&inputs, "")
        .iter()
        .filter(|pointer| !pointer.is_empty())
    {
        for odd in [
            json!(null),
            json!([[]]),
            json!("é@"),
            json!(1e308),
            json!(i64::MIN),
        ] {
            let mut inputs = inputs.clone();
            *inputs.pointer_mut(pointer).unwrap() = odd;
            assert!(
                !matches!(
                    delta(&inputs[0], &books(), &inputs[1]),
                    Err(GateError::Panicked(_))
                ),
                "{pointer}"
            );
        }
    }
}

#[test]
fn a_file_that_is_not_utf8_is_refused_with_its_line() {
    let manifest = b"[{\"op\": \"thirdparty\",\n\"input\": {\"name\": \"Zo\xe9\"}}]";
    let input = ManifestInput::new(Artifact::from_bytes("m", manifest.to_vec()));
    let error = run(ManifestGate, input, &Context::new()).unwrap_err();
    assert!(error.to_string().contains("m: line 2 is not valid UTF-8"));

    let snapshot = b"{\"invoices\": [],\n\"note\": \"\xa0\"}";
    let input = IdempotentInput::new(
        file("a", &books()),
        Artifact::from_bytes("b", snapshot.to_vec()),
    );
    let error = run(IdempotentGate, input, &Context::new()).unwrap_err();
    assert!(error.to_string().contains("b: line 2 is not valid UTF-8"));
}

#[test]
fn a_text_that_the_erp_escaped_is_no_change() {
    let named = |name: &str| edited(|books| books["thirdparties"][0]["name"] = name.into());
    let escaped = named("Caf&eacute;&nbsp;R&amp;D<br>&amp;lt;1");
    assert_eq!(rules(idempotent(&named("Café R&D &lt;1"), &escaped)), "");
    assert_eq!(
        rules(idempotent(&named("Cafe R&D &lt;1"), &escaped)),
        "changed"
    );
}
