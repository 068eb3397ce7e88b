use gate_engine::Check;

use super::*;

const PROVENANCE: &str = "POST /gates/provenance/check";
const CLAIMS: &str = r#"{"fields": [{"name": "total", "kind": "amount", "value": "12.50"}]}"#;
const MULTIPART: &str = "multipart/form-data; boundary=cut";

fn form(parts: &[(&str, &str)]) -> String {
    let part = |(head, content): &(&str, &str)| {
        format!("--cut\r\nContent-Disposition: form-data; name={head}\r\n\r\n{content}\r\n")
    };
    parts
        .iter()
        .map(part)
        .chain(["--cut--\r\n".to_owned()])
        .collect()
}

#[tokio::test]
async fn an_input_is_a_text_a_named_file_or_an_upload() {
    let api = Api::new();
    let sources =
        json!(["nothing here", {"name": "/etc/invoice.txt", "base64": "VG90YWw6IDEyLjUwIEVVUg=="}]);
    let report = api
        .done(
            PROVENANCE,
            json!({"inputs": {"claims": CLAIMS, "source": sources}}),
        )
        .await;
    assert_eq!(
        (&report["verdict"], &report["artifacts"]),
        (&json!("pass"), &json!(["-", "-", "invoice.txt"]))
    );

    let body = form(&[
        ("claims", CLAIMS),
        ("source; filename=\"..\\\\a.txt\"", "Total: 12.50 EUR"),
        ("session", "s"),
    ]);
    let (_, report) = api
        .send(
            request(AGENT, PROVENANCE).header("Content-Type", MULTIPART),
            body,
        )
        .await;
    assert_eq!(
        [
            &report["verdict"],
            &report["artifacts"][1],
            &report["session"]
        ],
        ["pass", "a.txt", "s"],
        "{report}"
    );
    assert!(api.get("/sessions/s/checks/1").await["report"]["tables"][0]["rows"].is_array());
}

#[tokio::test]
async fn an_upload_larger_than_memory_allows_arrives_whole() {
    let api = Api::new();
    let content = "0123456789".repeat(1 << 20);
    let body = form(&[("artifact; filename=big", &content)]).into_bytes();
    let chunks = Vec::from_iter(
        body.chunks(50_000)
            .map(|chunk| Ok::<_, std::io::Error>(chunk.to_vec())),
    );
    let upload = request(AGENT, "POST /gates/approval/check").header("Content-Type", MULTIPART);
    assert_eq!(
        api.send(
            upload,
            Body::from_stream(futures_util::stream::iter(chunks))
        )
        .await
        .1["verdict"],
        "pending"
    );
    let listed = &api.get("/approvals").await[0]["input"]["artifacts"][0];
    assert_eq!(listed["sha256"], json!(gate_core::Digest::of(&content)));
}

#[tokio::test]
async fn a_body_past_its_limit_is_refused_however_long_it_goes_on() {
    let mut limits = Limits::default();
    limits.upload_bytes = 64 << 20;
    let api = Api(server().limits(limits).into_router());
    let endless = |start: &str| {
        let chunks = std::iter::once(start.as_bytes().to_vec())
            .chain(std::iter::repeat(vec![b' '; 1 << 16]));
        Body::from_stream(futures_util::stream::iter(
            chunks.map(Ok::<_, std::io::Error>),
        ))
    };
    let upload = || request(AGENT, PROVENANCE).header("Content-Type", MULTIPART);
    let part = |name: &str| format!("--cut\r\nContent-Disposition: form-data; name={name}\r\n\r\n");
    assert_refused(
        api.send(request(AGENT, PROVENANCE), endless("")).await,
        413,
        "8388608 bytes",
    );
    assert_refused(
        api.send(
            upload().header("Content-Length", "99999999999"),
            endless(""),
        )
        .await,
        413,
        "67108864 bytes",
    );
    assert_refused(
        api.send(upload(), endless(&part("source"))).await,
        413,
        "67108864 bytes",
    );
    assert_refused(
        api.send(upload(), endless(&part("session"))).await,
        413,
        "`session`",
    );
    assert_refused(
        api.send(upload(), endless("no boundary")).await,
        400,
        "boundary",
    );
}

#[tokio::test]
async fn a_faulty_request_is_told_its_fault() {
    let api = Api::new();
    assert_refused(
        api.send(request(AGENT, PROVENANCE), "{").await,
        400,
        "not JSON",
    );
    for (body, words) in [
        (json!({"inputs": {"source": ""}}), "`claims` is missing"),
        (json!({"inputs": {"claim": ""}}), "`claims`"),
        (
            json!({"inputs": {"claims": {"fields": []}}}),
            "given as a string",
        ),
        (
            json!({"inputs": {"claims": {"path": "/etc/passwd"}}}),
            "inputs.claims",
        ),
        (json!({"inputs": {"claims": 0}}), "a text"),
        (
            json!({"inputs": {"claims": "", "source": ""}, "settings": {"require_fresh": 3}}),
            "require_fresh",
        ),
        (json!({"session": "__grant_ledger__"}), "shared streams"),
        (json!({"wait": "2h"}), "at most 1h"),
        (json!({"mode": "off"}), "unknown field"),
    ] {
        assert_refused(api.ask(AGENT, PROVENANCE, body).await, 422, words);
    }
}

#[tokio::test]
async fn no_token_can_name_a_program_or_undo_a_setting_of_the_server() {
    let api = Api(server()
        .configure(Check::new("provenance").set("require_fresh", true))
        .unwrap()
        .into_router());
    for (gate, settings) in [
        ("exec", json!({"command": ["true"]})),
        ("exec", json!({"folder": "/"})),
        ("provenance", json!({"feed": ["true"]})),
        ("provenance", json!({"ocr_languages": "../x"})),
        ("provenance", json!({"require_fresh": false})),
        ("grants", json!({"self_protection": false})),
    ] {
        let refused = api
            .ask(
                OPERATOR,
                &format!("POST /gates/{gate}/check"),
                json!({"settings": settings}),
            )
            .await;
        assert_refused(refused, 403, "the server's own settings");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_path_in_a_call_or_a_grant_is_never_looked_up() {
    let api = Api::new();
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("link");
    std::os::unix::fs::symlink("/where-it-leads", &link).unwrap();
    let write = |path: String| {
        let call = json!({"tool": "file_write", "tier": "T3", "input": {"path": path}});
        json!({"inputs": {"call": call.to_string()}, "project": folder.path(), "session": "s"})
    };
    let rule =
        json!({"scope": "global", "tool": "file_write", "tier": "T3", "path": link.join("*.rs")});
    assert_eq!(
        api.done("POST /grants", rule).await["path"],
        json!(link.join("*.rs"))
    );
    for (path, verdict) in [
        ("link/a.rs", "pass"),
        ("link/../a.rs", "pending"),
        ("link/a.c", "pending"),
        ("~/a.rs", "pending"),
    ] {
        assert_eq!(
            api.call(write(path.to_owned())).await["verdict"],
            verdict,
            "{path}"
        );
    }
    assert!(
        !api.get("/sessions/s/events")
            .await
            .to_string()
            .contains("where-it-leads")
    );
}
