use super::*;

#[tokio::test]
async fn every_route_asks_for_the_token_that_the_document_says() {
    let engine = engine();
    let approver = new_token(&engine, "alice", Role::Approver).await;
    let api = Api(server_on(engine).into_router());
    let mut for_agents = Vec::new();
    let mut for_operators_only = Vec::new();
    for (path, methods) in api.get("/openapi.json").await["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let line = format!("{} {}", method.to_uppercase(), path.replace(['{', '}'], ""));
            let status = async |token| api.open(request(token, &line), "").await.status().as_u16();
            let security = operation["security"].as_array().unwrap();
            let is_open = security.is_empty();
            let admits = |role: &str| security.iter().any(|scheme| scheme.get(role).is_some());
            assert_eq!(
                status("a-wrong-token-all-the-same").await == 401,
                !is_open,
                "{line}"
            );
            assert_eq!(
                status(AGENT).await == 403,
                !is_open && !admits("agent"),
                "{line}"
            );
            assert_eq!(
                status(&approver).await == 403,
                !is_open && !admits("approver"),
                "{line}"
            );
            assert!(![401, 403].contains(&status(OPERATOR).await), "{line}");
            if admits("agent") && !path.ends_with("/check") {
                for_agents.push(line);
            } else if !is_open && !admits("approver") {
                for_operators_only.push(line);
            }
        }
    }
    assert_eq!(
        for_agents,
        [
            "DELETE /approvals/id",
            "GET /approvals/id",
            "GET /gates",
            "GET /metrics",
            "GET /openapi.json",
            "GET /whoami"
        ]
    );
    assert_eq!(
        for_operators_only,
        [
            "POST /grants",
            "DELETE /grants/id",
            "POST /sessions/id/complete"
        ]
    );
}

#[tokio::test]
async fn another_host_or_origin_is_refused() {
    let api = Api(server()
        .allow_host("gate.example")
        .allow_host("proxy.example:8443")
        .into_router());
    for (host, origin, expected) in [
        ("127.0.0.1:9", None, 200),
        ("[::1]:9", Some("http://[::1]:9"), 200),
        ("GATE.example", Some("https://gate.example"), 200),
        ("127.0.0.1:9", Some("https://gate.example"), 200),
        ("127.0.0.1:9", Some("https://gate.example:8443"), 403),
        ("127.0.0.1:9", Some("https://proxy.example:8443"), 200),
        ("rebound.example:9", Some("http://rebound.example:9"), 403),
        ("localhost.rebound.example", None, 403),
        ("rebound.example@localhost", None, 403),
        ("localhost:9", Some("http://localhost:10"), 403),
        ("localhost:9", Some("null"), 403),
    ] {
        let request = Request::get("/healthz").header("Host", host);
        let request = origin
            .into_iter()
            .fold(request, |request, origin| request.header("Origin", origin));
        assert_eq!(api.send(request, "").await.0, expected, "{host} {origin:?}");
    }
}

#[tokio::test]
async fn every_refusal_is_json() {
    let api = Api::new();
    for (line, status, words) in [
        ("GET /nothing", 404, "no such route"),
        ("PUT /grants", 405, "no such method"),
        ("POST /gates/brief-eco/check", 404, "brief-echo"),
        ("DELETE /grants/absent", 404, "no grant"),
        ("GET /sessions/s/events?after=x", 400, "after"),
        ("GET /sessions/s/events?limit=0", 422, "limit"),
        ("GET /sessions/%FF/events", 400, "UTF-8"),
        ("GET /artifacts/short", 400, "digest"),
    ] {
        assert_refused(api.ask(OPERATOR, line, Value::Null).await, status, words);
    }
}

#[test]
fn a_weak_token_is_refused_and_the_agents_is_not_the_operators() {
    assert!(Tokens::new("short").is_err() && Tokens::new("long enough but with spaces").is_err());
    assert!(Tokens::new(OPERATOR).unwrap().with_agent(OPERATOR).is_err());
    assert_ne!(Tokens::generate().unwrap(), Tokens::generate().unwrap());
    assert!(Tokens::new(&Tokens::derive_agent(OPERATOR)).is_err());
    assert!(!Tokens::derive_agent(OPERATOR).contains(OPERATOR));
}

#[tokio::test]
async fn metrics_count_verdicts_under_labels_that_no_request_chooses() {
    let api = Api::new();
    api.call(shell("ls")).await;
    api.ask(OPERATOR, "GET /made-up", Value::Null).await;
    let text = to_bytes(
        api.open(request(AGENT, "GET /metrics"), "")
            .await
            .into_body(),
        usize::MAX,
    )
    .await
    .unwrap();
    let text = String::from_utf8_lossy(&text);
    assert!(
        text.contains("gate_checks_total{gate=\"grants\",verdict=\"pending\"} 1"),
        "{text}"
    );
    assert!(
        text.contains("route=\"other\",status=\"404\"") && !text.contains("made-up"),
        "{text}"
    );
}
