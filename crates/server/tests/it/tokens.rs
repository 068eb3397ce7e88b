use futures_util::StreamExt;
use gate_core::log::Query;
use gate_server::SingleSignOn;

use super::*;

async fn revoke(engine: &Engine, name: &str) {
    engine.commit(|cx| named::revoke(cx, name)).await.unwrap();
}

#[tokio::test]
async fn a_token_holds_on_every_server_until_it_is_revoked() {
    let engine = engine();
    let apis = [
        Api(server_on(engine.clone()).into_router()),
        Api(server_on(engine.clone()).into_router()),
    ];
    let token = new_token(&engine, "ci", Role::Agent).await;
    for api in &apis {
        let (_, caller) = api.ask(&token, "GET /whoami", Value::Null).await;
        assert_eq!(
            caller,
            json!({"role": "agent", "name": "ci", "actor": "agent:ci"})
        );
        let promoted = token.replace("agent", "operator");
        assert_refused(
            api.ask(&promoted, "GET /whoami", Value::Null).await,
            401,
            "wrong",
        );
    }
    revoke(&engine, "CI").await;
    let successor = new_token(&engine, "ci", Role::Agent).await;
    for api in &apis {
        assert_refused(
            api.ask(&token, "GET /whoami", Value::Null).await,
            401,
            "revoked",
        );
        assert_eq!(api.ask(&successor, "GET /whoami", Value::Null).await.0, 200);
    }
    let stored = engine
        .log()
        .unwrap()
        .read(&Query::stream("__tokens__"))
        .await
        .unwrap();
    let secret = token.rsplit('_').next().unwrap();
    assert!(stored.iter().all(|record| !record.json.contains(secret)));
    assert!(Tokens::new(&token).is_err());
}

#[tokio::test]
async fn a_name_is_plain_and_has_one_token() {
    let engine = engine();
    new_token(&engine, "alice@example.org", Role::Approver).await;
    for name in [
        "Alice@example.org",
        "",
        "-x",
        "a b",
        "a/b",
        "a:b",
        "a\u{202e}b",
        &"a".repeat(65),
    ] {
        assert!(
            engine
                .commit(|cx| named::create(cx, name, Role::Agent))
                .await
                .is_err(),
            "{name}"
        );
    }
    assert!(engine.commit(|cx| named::revoke(cx, "bob")).await.is_err());
    assert_eq!(named::in_force(&engine.reader()).await.unwrap().len(), 1);
}

#[tokio::test]
async fn an_answer_is_recorded_under_the_tokens_name() {
    let engine = engine();
    let alice = new_token(&engine, "alice", Role::Approver).await;
    let api = Api(server_on(engine).into_router());
    api.call(shell("make")).await;
    let line = format!("POST /approvals/{}", api.open_request().await);
    assert_refused(
        api.ask(
            &alice,
            &line,
            json!({"decision": "approve", "grant": "global"}),
        )
        .await,
        403,
        "global",
    );
    assert_eq!(
        api.ask(&alice, &line, json!({"decision": "approve", "by": "bob"}))
            .await
            .0,
        200
    );
    assert_eq!(
        api.call(shell("make")).await["summary"]["reason"],
        "approver:alice"
    );

    let events = api.get("/sessions/s/events").await;
    let mut actors = Vec::from_iter(
        events
            .as_array()
            .unwrap()
            .iter()
            .map(|event| event["actor"].as_str().unwrap()),
    );
    actors.dedup();
    assert_eq!(actors, ["agent", "approver:alice", "agent"]);
}

#[tokio::test]
async fn an_approver_cannot_answer_their_own_request() {
    let engine = engine();
    let alice = new_token(&engine, "alice", Role::Approver).await;
    let api = Api(server_on(engine).into_router());
    api.ask(&alice, "POST /gates/grants/check", shell("make"))
        .await;
    let line = format!("POST /approvals/{}", api.open_request().await);
    assert_refused(
        api.ask(&alice, &line, json!({"decision": "approve"})).await,
        403,
        "their own",
    );
}

#[tokio::test]
async fn a_revocation_ends_a_held_call_before_it_can_spend_an_approval() {
    let engine = engine();
    let token = new_token(&engine, "ci", Role::Agent).await;
    let api = Api(server_on(engine.clone()).into_router());
    let mut body = shell("make");
    body["wait"] = json!("1h");
    let revoke_then_approve = async {
        let id = api.open_request().await;
        revoke(&engine, "ci").await;
        api.done(
            &format!("POST /approvals/{id}"),
            json!({"decision": "approve"}),
        )
        .await
    };
    let (held, _) = tokio::join!(
        api.ask(&token, "POST /gates/grants/check", body),
        revoke_then_approve
    );
    assert_refused(held, 401, "revoked");
    assert!(
        !api.get("/sessions/s/events")
            .await
            .to_string()
            .contains("ApprovalUsedEvent")
    );
}

#[tokio::test]
async fn a_revocation_ends_a_watch_and_a_live_stream() {
    let engine = engine();
    let agent = new_token(&engine, "ci", Role::Agent).await;
    let approver = new_token(&engine, "alice", Role::Approver).await;
    let api = Api(server_on(engine.clone()).into_router());
    let follow = request(&approver, "GET /sessions/s/events").header("Accept", "text/event-stream");
    let mut live = api.open(follow, "").await.into_body().into_data_stream();
    revoke(&engine, "alice").await;
    api.ask(&agent, "POST /gates/grants/check", shell("make"))
        .await;
    assert!(live.next().await.is_none());

    let watch = format!("GET /approvals/{}?wait=1h", api.open_request().await);
    let (watched, ()) =
        tokio::join!(biased; api.ask(&agent, &watch, Value::Null), revoke(&engine, "ci"));
    assert_refused(watched, 401, "revoked");
}

#[tokio::test]
async fn the_sign_on_header_is_believed_only_with_the_proxys_token() {
    let engine = engine();
    let proxy = new_token(&engine, "sso", Role::Approver).await;
    let bob = new_token(&engine, "bob", Role::Approver).await;
    let api = Api(server_on(engine)
        .single_sign_on(SingleSignOn::new("X-User", "sso").unwrap())
        .into_router());
    for (token, people, expected) in [
        (
            proxy.as_str(),
            &["alice@example.org"][..],
            json!("approver:alice@example.org/sso"),
        ),
        (&proxy, &[], Value::Null),
        (&proxy, &[" "], Value::Null),
        (&proxy, &["alice", "carol"], Value::Null),
        (&proxy, &["alice, carol"], Value::Null),
        (&bob, &["alice"], json!("approver:bob")),
        (AGENT, &["alice"], json!("agent")),
        ("", &["alice"], Value::Null),
    ] {
        let mut asked = request(token, "GET /whoami");
        for person in people {
            asked = asked.header("X-User", *person);
        }
        let (status, caller) = api.send(asked, "").await;
        assert_eq!(caller["actor"], expected, "{people:?}");
        assert_eq!(status == 401, expected.is_null());
    }
}
