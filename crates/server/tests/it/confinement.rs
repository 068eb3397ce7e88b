//! What an agent's token cannot do.

use gate_core::{
    About, Context, Event, Gate, GateError, NoConfig, Outcome, Scope, async_trait, log::Batch,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::*;

const CHECK: &str = "POST /gates/grants/check";

/// A duty that always passes, and tells every session its score.
struct Audit;

#[derive(Deserialize, JsonSchema)]
struct NoInput {}

#[async_trait]
impl Gate for Audit {
    type Config = NoConfig;
    type Input = NoInput;
    type Event = Event;

    const ABOUT: About = About::new("audit", 1, "Is all well?", &[]).duty();

    async fn check(
        &self,
        _: NoInput,
        _: &NoConfig,
        cx: &Context,
    ) -> Result<Outcome<Event>, GateError> {
        Ok(Outcome::from(cx.findings()).event(Event::from_typed(&json!({"type": "ScoreEvent"}))?))
    }

    fn shared_stream(_: &Event) -> Option<&'static str> {
        Some("__scores__")
    }
}

/// A server, and the tokens of two agents.
async fn two_agents() -> (Api, String, String) {
    let engine = engine();
    let one = new_token(&engine, "one", Role::Agent).await;
    let other = new_token(&engine, "other", Role::Agent).await;
    (Api(server_on(engine).into_router()), one, other)
}

#[tokio::test]
async fn its_check_counts_for_no_duty_and_no_score() {
    let engine = Engine::new(Registry::new().with(Audit)).with_log(Arc::new(MemoryLog::new()));
    let streams = async || engine.log().unwrap().streams().await.unwrap();
    let approver = new_token(&engine, "alice", Role::Approver).await;
    let api = Api(server_on(engine.clone()).into_router());
    for (token, session) in [(AGENT, "a"), (approver.as_str(), "b")] {
        assert_eq!(
            api.ask(
                token,
                "POST /gates/audit/check",
                json!({"session": session})
            )
            .await
            .1["verdict"],
            "pass"
        );
    }
    assert_eq!(streams().await, ["__tokens__", "a", "b"]);
    api.done("POST /gates/audit/check", json!({"session": "c"}))
        .await;
    assert_eq!(
        streams().await,
        ["__duties__", "__scores__", "__tokens__", "a", "b", "c"]
    );
}

#[tokio::test]
async fn it_cannot_choose_what_counts_towards_a_streak() {
    let api = Api::new();
    for key in ["atom", "item"] {
        let body = json!({"inputs": {"artifact": "a draft"}, "settings": {key: "extract"}, "session": "s"});
        assert_refused(
            api.ask(AGENT, "POST /gates/approval/check", body.clone())
                .await,
            403,
            key,
        );
        assert_eq!(
            api.done("POST /gates/approval/check", body).await["verdict"],
            "pending"
        );
    }
}

#[tokio::test]
async fn it_cannot_use_the_session_or_the_request_of_another() {
    let (api, one, other) = two_agents().await;
    // A rule that is made beforehand does not make the session the operator's.
    let rule = json!({"scope": "session", "session": "s", "tool": "shell", "tier": "T3", "command": "make"});
    api.done("POST /grants", rule).await;
    assert_eq!(
        api.ask(&one, CHECK, shell("make")).await.1["verdict"],
        "pass"
    );
    api.ask(&one, CHECK, shell("deploy")).await;
    let id = api.open_request().await;

    let events = api.get("/sessions/s/events").await;
    for token in [other.as_str(), AGENT] {
        assert_refused(
            api.ask(token, CHECK, shell("make")).await,
            403,
            "another caller",
        );
        for method in ["GET", "DELETE"] {
            let line = format!("{method} /approvals/{id}");
            assert_refused(
                api.ask(token, &line, Value::Null).await,
                403,
                "another caller",
            );
        }
    }
    assert_eq!(api.get("/sessions/s/events").await, events);
    assert_eq!(
        api.ask(&one, &format!("DELETE /approvals/{id}"), Value::Null)
            .await
            .1["outcome"],
        "WITHDRAWN"
    );
}

#[tokio::test]
async fn it_cannot_reopen_the_operators_session() {
    let api = Api::new();
    api.done(CHECK, shell("make")).await;
    api.done("POST /sessions/s/complete", Value::Null).await;
    assert_refused(
        api.ask(AGENT, CHECK, shell("make")).await,
        403,
        "another caller",
    );
    assert_eq!(api.get("/sessions").await[0]["completed"], true);
}

#[tokio::test]
async fn of_two_agents_that_begin_a_session_at_once_one_is_refused() {
    let (api, one, other) = two_agents().await;
    // A call of this size is checked on a thread, so both find the session empty.
    let call = shell(&format!("echo {}", "x".repeat(2000)));
    let (first, second) = tokio::join!(
        api.ask(&one, CHECK, call.clone()),
        api.ask(&other, CHECK, call)
    );
    let mut statuses = [first.0, second.0];
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 403]);
}

#[tokio::test]
async fn with_no_session_each_agent_has_its_own() {
    let (api, one, other) = two_agents().await;
    let mut call = shell("make");
    call["session"] = Value::Null;
    assert_eq!(
        api.ask(&one, CHECK, call.clone()).await.1["session"],
        "no-session:agent:one"
    );
    api.done(
        &format!("POST /approvals/{}", api.open_request().await),
        json!({"decision": "approve"}),
    )
    .await;
    assert_eq!(
        api.ask(&other, CHECK, call.clone()).await.1["verdict"],
        "pending"
    );
    assert_eq!(
        api.ask(&one, CHECK, call.clone()).await.1["verdict"],
        "pass"
    );
    for session in ["no-session", "no-session:agent:third"] {
        call["session"] = json!(session);
        assert_refused(api.ask(&one, CHECK, call.clone()).await, 403, "is kept for");
    }
}

#[tokio::test]
async fn a_session_with_no_actor_stays_open_to_the_shared_token_if_it_began_on_a_server() {
    let engine = engine();
    let named = new_token(&engine, "one", Role::Agent).await;
    for (session, scope) in [("s", Scope::remote(None)), ("local", Scope::default())] {
        let event = Event::from_typed(&json!({"type": "EarlierEvent", "scope": scope})).unwrap();
        engine
            .log()
            .unwrap()
            .append(Batch::new(session, engine.now()).event(session, event))
            .await
            .unwrap();
    }
    let api = Api(server_on(engine).into_router());
    let mut local = shell("make");
    local["session"] = json!("local");
    assert_eq!(api.ask(AGENT, CHECK, local).await.0, 403);
    assert_eq!(api.ask(&named, CHECK, shell("make")).await.0, 403);
    assert_eq!(api.ask(AGENT, CHECK, shell("make")).await.0, 200);
    api.done("POST /sessions/s/complete", Value::Null).await;
    assert_eq!(api.ask(AGENT, CHECK, shell("make")).await.0, 403);
}
