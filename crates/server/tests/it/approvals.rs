use super::*;

#[tokio::test]
async fn an_approval_wakes_the_call_that_waits_and_is_spent_by_it() {
    let api = Api::new();
    let mut body = shell("make");
    body["wait"] = json!("1m");
    let approve = async {
        api.done(
            &format!("POST /approvals/{}", api.open_request().await),
            json!({"decision": "approve", "by": "ops"}),
        )
        .await
    };
    let (report, _) = tokio::join!(api.call(body), approve);
    assert_eq!(
        [&report["verdict"], &report["summary"]["reason"]],
        ["pass", "approver:ops"]
    );
    assert_eq!(api.call(shell("make")).await["verdict"], "pending");
}

#[tokio::test]
async fn a_watch_ends_with_an_answer_or_a_new_rule() {
    let api = Api::new();
    api.call(shell("make")).await;
    let id = api.open_request().await;
    let watch = async || {
        api.ask(AGENT, &format!("GET /approvals/{id}?wait=1m"), Value::Null)
            .await
            .1
    };
    let grant = api.done(
        "POST /grants",
        json!({"scope": "session", "session": "s", "tool": "other", "tier": "t2"}),
    );
    assert_eq!(tokio::join!(biased; watch(), grant).0["open"], true);

    let line = format!("POST /approvals/{id}");
    assert_refused(
        api.ask(OPERATOR, &line, json!({"decision": "reject"}))
            .await,
        422,
        "needs a reason",
    );
    let reject = api.done(&line, json!({"decision": "reject", "reason": "not now"}));
    assert_eq!(tokio::join!(biased; watch(), reject).0["open"], false);
    assert!(
        api.call(shell("make")).await["feedback"]
            .as_str()
            .unwrap()
            .contains("not now")
    );
}

#[tokio::test]
async fn the_same_key_writes_once_and_gets_the_first_answer() {
    let api = Api::new();
    let keyed = async |token, line: &str, key, body: Value| {
        api.send(
            request(token, line).header("Idempotency-Key", key),
            body.to_string(),
        )
        .await
    };
    let call = async |command| keyed(AGENT, "POST /gates/grants/check", "k", shell(command)).await;
    assert_eq!(call("make").await.1["verdict"], "pending");

    let line = format!("POST /approvals/{}", api.open_request().await);
    let approve = async || keyed(OPERATOR, &line, "k", json!({"decision": "approve"})).await;
    let (first, twin) = tokio::join!(approve(), approve());
    assert_eq!((first.0, &first), (200, &twin));

    let (first, twin) = tokio::join!(call("make"), call("make"));
    let events = api.get("/sessions/s/events").await;
    assert_eq!(
        (&first.1["verdict"], &first, &first),
        (&json!("pass"), &twin, &call("make").await)
    );
    assert_eq!(api.get("/sessions/s/events").await, events);
    assert_refused(call("make install").await, 422, "another request");
}

#[tokio::test]
async fn a_late_retry_does_not_complete_a_session_that_was_opened_again() {
    let api = Api::new();
    let complete = async |id| {
        api.send(
            request(OPERATOR, &format!("POST /sessions/{id}/complete"))
                .header("Idempotency-Key", "k"),
            "",
        )
        .await
    };
    api.call(shell("make")).await;
    let first = complete("s").await;
    assert_eq!(first.1, api.get("/sessions").await[0]);
    api.call(shell("make install")).await;
    assert_eq!(
        (
            complete("s").await,
            &api.get("/sessions").await[0]["completed"]
        ),
        (first, &json!(false))
    );
    assert_refused(complete("other").await, 422, "another request");
}

#[tokio::test]
async fn past_the_limit_an_agent_is_refused_at_once_and_the_operator_is_not() {
    let mut limits = Limits::default();
    (limits.requests, limits.waits) = (1, 0);
    let api = Api(server().limits(limits).into_router());
    let mut waiting = shell("make");
    waiting["wait"] = json!("1m");
    assert_eq!(api.call(waiting).await["verdict"], "pending");
    let watch = format!("GET /approvals/{}?wait=1m", api.open_request().await);
    assert_refused(api.ask(AGENT, &watch, Value::Null).await, 429, "waiting");

    let stalled = Body::from_stream(futures_util::stream::pending::<std::io::Result<Vec<u8>>>());
    let others = async {
        let large = " ".repeat(1 << 20);
        assert_refused(
            api.send(request(AGENT, "POST /gates/grants/check"), large.clone())
                .await,
            429,
            "large",
        );
        assert_eq!(
            api.send(request(OPERATOR, "POST /gates/grants/check"), large)
                .await
                .0,
            400
        );
        assert_eq!(api.call(shell("make")).await["verdict"], "pending");
    };
    tokio::select! {
        biased;
        _ = api.open(request(AGENT, "POST /gates/grants/check"), stalled) => unreachable!(),
        () = others => {}
    }
}

#[tokio::test]
async fn a_caller_that_hangs_up_leaves_no_request() {
    let api = Api::new();
    let mut body = shell("make");
    body["wait"] = json!("1m");
    let id = tokio::select! {
        report = api.call(body) => panic!("it did not wait: {report}"),
        id = api.open_request() => id,
    };
    assert_eq!(
        api.get(&format!("/approvals/{id}?wait=1m")).await["open"],
        false
    );
}
