//! An agent cannot earn its own atom's promotion, even where the server's settings name the atom.

use gate_core::log::Query;
use gate_engine::Check;
use gate_evals::GoldenGate;
use gate_events::atoms::{self, GoldenRun, Item};

use super::*;

fn server_for_an_atom() -> (Api, Engine) {
    let gates = Registry::new().with(ApprovalGate).with(GoldenGate);
    let engine = Engine::new(gates).with_log(Arc::new(MemoryLog::new()));
    let mut server = server_on(engine.clone());
    for gate in ["approval", "golden"] {
        server = server
            .configure(Check::new(gate).set("atom", "extract"))
            .unwrap();
    }
    (Api(server.into_router()), engine)
}

/// The types of the events that the ladder reads.
async fn evidence(engine: &Engine) -> Vec<String> {
    let events = engine.reader().read(Query::stream(atoms::STREAM)).await;
    events
        .unwrap()
        .into_iter()
        .map(|stored| stored.event.kind)
        .collect()
}

#[tokio::test]
async fn an_agent_cannot_approve_an_item_of_its_streak() {
    let (api, engine) = server_for_an_atom();
    let work = json!({"inputs": {"artifact": "a draft"}, "session": "s"});
    let (_, report) = api.ask(AGENT, "POST /gates/approval/check", work).await;
    assert_eq!(report["verdict"], "pending");

    let answer = format!("POST /approvals/{}", api.open_request().await);
    let approve = json!({"decision": "approve"});
    assert_eq!(api.ask(AGENT, &answer, approve.clone()).await.0, 403);
    assert!(evidence(&engine).await.is_empty());

    api.done(&answer, approve).await;
    assert_eq!(evidence(&engine).await, [Item::TYPE]);
}

#[tokio::test]
async fn an_agents_perfect_score_is_no_evidence() {
    const CHECK: &str = "POST /gates/golden/check";
    let (api, engine) = server_for_an_atom();
    let inputs = json!({"expected": r#"{"total": 1}"#, "actual": r#"{"total": 1}"#});

    let (_, report) = api
        .ask(AGENT, CHECK, json!({"inputs": inputs, "session": "a"}))
        .await;
    assert_eq!(report["verdict"], "pass", "{report}");
    assert!(evidence(&engine).await.is_empty());

    api.done(CHECK, json!({"inputs": inputs, "session": "b"}))
        .await;
    assert_eq!(evidence(&engine).await, [GoldenRun::TYPE]);
}

#[tokio::test]
async fn no_route_changes_an_atom() {
    let (api, _) = server_for_an_atom();
    let document = api.get("/openapi.json").await;
    let mut routes = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        if path.starts_with("/atoms") {
            routes.extend(
                methods
                    .as_object()
                    .unwrap()
                    .keys()
                    .map(|method| format!("{method} {path}")),
            );
        }
    }
    assert_eq!(routes, ["get /atoms"]);
}
