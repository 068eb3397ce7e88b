use std::{sync::Arc, time::Duration};

use gate_client::{Client, RemoteDesk};
use gate_core::{Artifact, Digest, Scope, Timestamp, Verdict, log::MemoryLog};
use gate_engine::{Check, Engine, Registry};
use gate_grants::{
    ApprovalGate, Authorization, Effect, GrantScope, GrantsGate, Terms, Tier, desk::OpenRequest,
};
use gate_server::{Server, Tokens};
use gate_tui::{Desk, LocalDesk};
use serde_json::json;
use tokio::{io::AsyncReadExt, net::TcpStream};

use crate::{listen, shell};

const OPERATOR: &str = "the-token-of-an-operator";
const AGENT: &str = "the-token-of-an-agent";

fn engine() -> Engine {
    let engine = Engine::new(Registry::new().with(GrantsGate).with(ApprovalGate));
    engine
        .with_log(Arc::new(MemoryLog::new()))
        .with_clock(|| Timestamp::UNIX_EPOCH)
}

async fn serve() -> (String, Client, RemoteDesk) {
    let (listener, url) = listen().await;
    let tokens = Tokens::new(OPERATOR).unwrap().with_agent(AGENT).unwrap();
    tokio::spawn(Server::new(engine(), tokens).serve(listener, std::future::pending()));
    let [agent, operator] = [AGENT, OPERATOR].map(|token| Client::new(&url, token).unwrap());
    (url, agent, RemoteDesk::new(operator, "ada & co"))
}

async fn first_request(desk: &RemoteDesk) -> OpenRequest {
    loop {
        if let Some(open) = desk.requests().await.unwrap().pop() {
            return open;
        }
    }
}

fn command(prefix: &str) -> Terms {
    Terms::new(GrantScope::Global, &Scope::default(), "shell", Tier::T3)
        .unwrap()
        .command(prefix)
        .unwrap()
}

#[tokio::test]
async fn an_answer_ends_a_wait() {
    let (_, agent, desk) = serve().await;
    let approve = async {
        desk.approve(&first_request(&desk).await.id, None)
            .await
            .unwrap()
    };
    assert_eq!(
        tokio::join!(shell(&agent, "make", true), approve).0,
        Authorization::Allow("approver:ada & co".into())
    );
    let reject = async {
        desk.reject(&first_request(&desk).await.id, "not now")
            .await
            .unwrap()
    };
    assert!(
        matches!(tokio::join!(shell(&agent, "make", true), reject).0, Authorization::Deny(why) if why.contains("not now"))
    );
    assert_eq!(desk.sessions().await.unwrap(), ["s"]);
    assert_eq!(desk.events("s", 2).await.unwrap().len(), 2);
}

#[tokio::test]
async fn an_approval_whose_answer_is_lost_is_spent_once_and_still_heard() {
    let (url, agent, desk) = serve().await;
    shell(&agent, "make", false).await;
    desk.approve(&first_request(&desk).await.id, None)
        .await
        .unwrap();

    let (relay, relay_url) = listen().await;
    tokio::spawn(async move {
        for loses_answer in [true, false] {
            let (mut client, _) = relay.accept().await.unwrap();
            let mut server = TcpStream::connect(url.trim_start_matches("http://"))
                .await
                .unwrap();
            if loses_answer {
                let (mut answer, mut request) = server.split();
                tokio::select! { _ = tokio::io::copy(&mut client, &mut request) => {}, _ = answer.read_u8() => {} }
            } else {
                tokio::io::copy_bidirectional(&mut client, &mut server)
                    .await
                    .ok();
            }
        }
    });
    assert!(matches!(
        shell(&Client::new(&relay_url, AGENT).unwrap(), "make", false).await,
        Authorization::Allow(_)
    ));
    assert!(matches!(
        shell(&agent, "make", false).await,
        Authorization::Pending { .. }
    ));
}

#[tokio::test]
async fn a_file_too_large_for_json_arrives_whole_or_is_refused_with_the_cause() {
    let (url, agent, desk) = serve().await;
    let folder = tempfile::tempdir().unwrap();
    let bytes = b"\xff\r\n--".repeat(2 << 20);
    std::fs::write(folder.path().join("reçu.bin"), &bytes).unwrap();
    let check = Check::new("approval").input(
        "artifact",
        Artifact::from_path(folder.path().join("reçu.bin")),
    );
    let check = check.set("atom", "invoices");
    let scope = Scope::session("s");
    let refused = agent.check_until(check.clone(), &scope, async {}).await;
    assert!(
        refused.error.as_ref().unwrap().contains("403: `atom`"),
        "{refused:?}"
    );

    let report = Client::new(&url, OPERATOR)
        .unwrap()
        .check_until(check.clone(), &scope, async {})
        .await;
    assert_eq!(report.verdict(), Verdict::Pending, "{report:?}");
    let request = first_request(&desk).await.request;
    let expected =
        json!([{"name": "reçu.bin", "bytes": bytes.len(), "sha256": Digest::of(&bytes)}]);
    assert_eq!(
        (&request.input["artifacts"], request.atom.as_deref()),
        (&expected, Some("invoices"))
    );

    let refused = Client::new(&url, "a-stale-token")
        .unwrap()
        .check_until(check, &scope, async {})
        .await;
    assert!(
        refused.error.as_ref().unwrap().contains("401"),
        "{refused:?}"
    );
}

#[tokio::test]
async fn rules_are_those_that_a_local_desk_makes() {
    let (_, _, remote) = serve().await;
    let mut place = Scope::session("a b/c");
    (place.project, place.stage) = (Some("/shop".into()), Some("plan".to_owned()));
    let mut wanted =
        gate_grants::starter_set(GrantScope::Project, &place, &Default::default()).unwrap();
    wanted.extend(
        [
            r#"echo "it's" '$x *' '' a=b '~' '{a,b}' '!' é 'a\b'"#,
            "'if' x",
            "'A=b' c",
            "git push",
        ]
        .map(command),
    );
    wanted.last_mut().unwrap().effect = Effect::Deny;
    wanted.push(
        Terms::new(GrantScope::Stage, &place, "file_write", Tier::T2)
            .unwrap()
            .path("src/")
            .unwrap(),
    );

    let local = LocalDesk::new(engine(), "ada & co");
    let mut made = Vec::new();
    for desk in [&local as &dyn Desk, &remote] {
        let rules = desk
            .grant(wanted.clone(), Some(Duration::from_millis(1500)))
            .await
            .unwrap();
        let (ids, terms): (Vec<_>, Vec<_>) =
            rules.into_iter().map(|rule| (rule.id, rule.terms)).unzip();
        made.push(terms);
        assert!(
            desk.revoke(&[ids[0].clone(), "absent".to_owned()])
                .await
                .is_err()
        );
        assert_eq!(desk.revoke(&ids).await.unwrap().len(), wanted.len());
        assert_eq!(desk.grants().await.unwrap(), []);
    }
    assert_eq!(made[0], made[1]);
}

#[tokio::test]
async fn an_agent_is_told_from_an_operator_and_can_grant_nothing() {
    let (url, agent, _) = serve().await;
    assert!(!agent.can_approve().await);
    assert!(
        Client::new(&url, "operator-0123")
            .unwrap()
            .can_approve()
            .await
    );
    let refused = RemoteDesk::new(agent, "agent")
        .grant(vec![command("make")], None)
        .await
        .unwrap_err();
    assert!(
        refused
            .to_string()
            .contains("403: this needs an operator's token"),
        "{refused}"
    );
}
