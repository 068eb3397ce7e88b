use std::time::Duration;

use futures_util::future::join_all;
use gate_core::log::Query;

use super::*;

impl World {
    async fn open_id(&self) -> String {
        desk::open_requests(&self.engine.reader())
            .await
            .unwrap()
            .remove(0)
            .id
    }

    async fn approve(
        &self,
        grant: Option<GrantScope>,
    ) -> Result<desk::Answered, gate_core::GateError> {
        let id = self.open_id().await;
        self.engine
            .commit(|cx| desk::approve(cx, &id, grant, "ada"))
            .await
    }

    async fn revoke(&self, id: &str) {
        let ids = [id.to_owned()];
        self.engine
            .commit(|cx| desk::revoke(cx, &ids, "ada"))
            .await
            .unwrap();
    }
}

#[tokio::test]
async fn one_approval_clears_that_exact_call_once_among_sixteen() {
    let world = World::new();
    let call = shell("make deploy");
    join_all((0..16).map(|_| world.verdict(&call))).await;
    assert_eq!(
        desk::open_requests(&world.engine.reader())
            .await
            .unwrap()
            .len(),
        1
    );
    world.approve(None).await.unwrap();
    assert_eq!(
        world.verdict(&shell("make deploy now")).await,
        Verdict::Pending
    );
    let reports = join_all((0..16).map(|_| world.report(&call))).await;
    let passed: Vec<_> = reports
        .iter()
        .filter(|report| report.verdict() != Verdict::Pending)
        .map(|report| &report.outcome.summary["reason"])
        .collect();
    assert_eq!(passed, ["approver:ada"]);
    assert_eq!(
        world.engine.replay("s").await.unwrap().verdict(),
        Verdict::Pass
    );
}

#[tokio::test]
async fn no_approval_commits_after_a_revoke() {
    let world = World::new();
    let call = shell("make");
    for _ in 0..25 {
        let id = world.rule(Effect::Allow, "shell", "make").await;
        // Each check has read the ledger and waits on its thread when the revoke lands.
        let revoke = async {
            tokio::task::yield_now().await;
            std::thread::sleep(Duration::from_millis(3));
            world.revoke(&id).await;
        };
        tokio::join!(join_all((0..4).map(|_| world.verdict(&call))), revoke);
        let log = world
            .engine
            .log()
            .unwrap()
            .scan(0, usize::MAX)
            .await
            .unwrap();
        let mut after = log
            .iter()
            .map(|(_, record)| &record.json)
            .skip_while(|json| !(json.contains("ApprovalGrantExpiredEvent") && json.contains(&id)))
            .peekable();
        assert!(after.peek().is_some() && after.all(|json| !json.contains("AUTO_APPROVED")));
    }
}

#[tokio::test]
async fn a_revoked_grant_leaves_no_approval_behind_and_a_deny_rule_beats_one() {
    let world = World::new();
    let call = shell("make deploy");
    world.report(&call).await;
    let made = world.approve(Some(GrantScope::Session)).await.unwrap();
    assert_eq!(made.grants[0].terms.command, ["make", "deploy"]);
    world.revoke(&made.grants[0].id).await;
    assert_eq!(world.verdict(&call).await, Verdict::Pending);
    world.approve(None).await.unwrap();
    world.rule(Effect::Deny, "shell", "make").await;
    assert_eq!(world.verdict(&call).await, Verdict::Fail);
}

#[tokio::test]
async fn a_waiting_call_gets_its_answer() {
    let world = World::new();
    let call = shell("make deploy");
    let reject = async {
        while desk::open_requests(&world.engine.reader())
            .await
            .unwrap()
            .is_empty()
        {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        let id = world.open_id().await;
        world
            .engine
            .commit(|cx| desk::reject(cx, &id, "not on a Friday", "ada"))
            .await
            .unwrap();
    };
    let (report, ()) = tokio::join!(
        world
            .engine
            .check_until(check(&call), &world.scope, std::future::pending()),
        reject
    );
    assert!(
        report.verdict() == Verdict::Fail
            && report.outcome.feedback.unwrap().contains("not on a Friday")
    );
    assert_eq!(world.verdict(&call).await, Verdict::Pending);
}

#[tokio::test]
async fn stage_grants_and_expiry_hold_only_there_and_then() {
    let mut world = World::new();
    let call = shell("make");
    world.scope.stage = Some("build".to_owned());
    let mut terms = Terms::new(GrantScope::Stage, &world.scope, "shell", Tier::T3).unwrap();
    let end = world.engine.now() + Duration::from_secs(3600);
    terms.expires_at = Some(end);
    world.make(terms).await;
    assert_eq!(world.verdict(&call).await, Verdict::Pass);
    assert_eq!(
        world
            .engine
            .clone()
            .with_clock(move || end)
            .check(check(&call), &world.scope)
            .await
            .verdict(),
        Verdict::Pending
    );
    world.scope.stage = Some("ship".to_owned());
    assert_eq!(world.verdict(&call).await, Verdict::Pending);
}

#[tokio::test]
async fn file_contents_are_never_stored_and_still_tell_two_calls_apart() {
    let world = World::new();
    let write = |text: &str| {
        json!({
            "tool": "mcp:fs/write",
            "tier": "T3",
            "input": {"path": "a", "content": text, "auth": {"api_key": text}},
        })
    };
    world.report(&write("hunter2")).await;
    world.approve(None).await.unwrap();
    assert_eq!(
        [
            world.verdict(&write("hunter3")).await,
            world.verdict(&write("hunter2")).await
        ],
        [Verdict::Pending, Verdict::Pass]
    );
    let log = world.engine.log().unwrap();
    for stored in log.events(&Query::stream("s")).await.unwrap() {
        let digest = serde_json::from_value(json!(stored)["artifacts"][0]["digest"].clone());
        let blob = if let Ok(digest) = digest {
            log.blob(digest).await.unwrap().unwrap()
        } else {
            Vec::new()
        };
        assert!(
            !format!("{} {}", json!(stored), String::from_utf8_lossy(&blob)).contains("hunter")
        );
    }
    assert_eq!(
        world.engine.replay("s").await.unwrap().verdict(),
        Verdict::Pass
    );
}

#[tokio::test]
async fn artifacts_need_a_person_and_again_when_they_change() {
    let world = World::new();
    let verdict = async |text: &str| {
        world
            .engine
            .check(
                Check::new("approval").input("artifact", Artifact::from_bytes("a", text)),
                &world.scope,
            )
            .await
            .verdict()
    };
    world.rule(Effect::Allow, "approval", "").await;
    assert_eq!(verdict("one").await, Verdict::Pending);
    assert!(world.approve(Some(GrantScope::Global)).await.is_err());
    world.approve(None).await.unwrap();
    assert_eq!(
        [
            verdict("one").await,
            verdict("one").await,
            verdict("two").await
        ],
        [Verdict::Pass, Verdict::Pass, Verdict::Pending]
    );
}

#[tokio::test]
async fn files_of_one_name_may_not_trade_their_contents() {
    let world = World::new();
    let verdict = async |files: [(&str, &str); 2]| {
        let with =
            |check: Check, (name, text)| check.input("artifact", Artifact::from_bytes(name, text));
        world
            .engine
            .check(
                files.into_iter().fold(Check::new("approval"), with),
                &world.scope,
            )
            .await
            .verdict()
    };
    assert_eq!(
        verdict([("test/app.env", "one"), ("live/app.env", "two")]).await,
        Verdict::Pending
    );
    world.approve(None).await.unwrap();
    assert_eq!(
        verdict([("live/app.env", "two"), ("test/app.env", "one")]).await,
        Verdict::Pass
    );
    assert_eq!(
        verdict([("test/app.env", "two"), ("live/app.env", "one")]).await,
        Verdict::Pending
    );
}

#[tokio::test]
async fn a_grant_that_is_named_twice_is_revoked_once() {
    let world = World::new();
    let ids = vec![world.rule(Effect::Allow, "shell", "make").await; 2];
    assert_eq!(
        world
            .engine
            .commit(|cx| desk::revoke(cx, &ids, "ops"))
            .await
            .unwrap()
            .len(),
        1
    );
}

#[tokio::test]
async fn what_was_asked_most_is_proposed_until_it_is_granted() {
    let world = World::new();
    for line in ["make a", "cargo test x", "cargo test y"] {
        world
            .engine
            .check(check(&shell(line)).set("defer", true), &world.scope)
            .await;
    }
    let lines = async || {
        Vec::from_iter(
            desk::proposals(&world.engine.reader(), 9)
                .await
                .unwrap()
                .into_iter()
                .map(|one| (one.asked, one.command_line)),
        )
    };
    assert_eq!(
        lines().await[0],
        (
            2,
            "gate grant create --scope global --tool shell --tier T3 --command 'cargo test' --form ordinary".to_owned()
        )
    );
    world.rule(Effect::Allow, "shell", "cargo").await;
    assert_eq!(
        (
            lines().await.len(),
            desk::open_requests(&world.engine.reader())
                .await
                .unwrap()
                .len()
        ),
        (1, 0)
    );
}

#[tokio::test]
async fn only_file_contents_and_secrets_are_withheld() {
    let query = "select 1; ".repeat(500);
    for (tool, kept, withheld) in [
        (
            "file_write",
            json!({"path": "a", "replace_all": true, "count": 2}),
            json!({"new_string": "x", "code": "x"}),
        ),
        (
            "mcp:db/run",
            json!({"data": "DROP TABLE users", "query": query, "content": "hi"}),
            json!({"token": "x"}),
        ),
        (
            "mcp:fs/write_file",
            json!({"path": "a", "append": false}),
            json!({"data": "x"}),
        ),
    ] {
        let world = World::new();
        let kept = kept.as_object().unwrap();
        let withheld = withheld.as_object().unwrap();
        let input = serde_json::Map::from_iter(kept.clone().into_iter().chain(withheld.clone()));
        world
            .report(&json!({"tool": tool, "tier": "T3", "input": input}))
            .await;
        let stored = desk::open_requests(&world.engine.reader())
            .await
            .unwrap()
            .remove(0)
            .request
            .input;
        assert!(
            kept.iter().all(|(key, value)| stored[key] == *value),
            "{tool}"
        );
        assert!(
            withheld
                .keys()
                .all(|key| !stored[key].to_string().contains("\"x\"")),
            "{tool}"
        );
    }
}

#[tokio::test]
async fn an_artifact_is_described_by_name_size_and_digest() {
    let world = World::new();
    world
        .engine
        .check(
            Check::new("approval").input("artifact", Artifact::from_bytes("a", "one")),
            &world.scope,
        )
        .await;
    let request = desk::open_requests(&world.engine.reader())
        .await
        .unwrap()
        .remove(0)
        .request;
    assert!(
        request.describe()[0]
            .1
            .starts_with("a · 3 bytes · sha256 7692c3ad"),
        "{:?}",
        request.describe()
    );
}

#[tokio::test]
async fn an_answer_counts_for_the_atom_that_did_the_work() {
    let world = World::new();
    let ask = async |text: &str, item: Value| {
        let check = Check::new("approval").input("artifact", Artifact::from_bytes("a", text));
        world
            .engine
            .check(check.set("atom", "extract").set("item", item), &world.scope)
            .await;
        world.open_id().await
    };
    let id = ask("one", json!(42)).await;
    world
        .engine
        .commit(|cx| desk::approve(cx, &id, None, "ops"))
        .await
        .unwrap();
    let id = ask("two", json!("FA-2")).await;
    world
        .engine
        .commit(|cx| desk::reject(cx, &id, "wrong total", "ops"))
        .await
        .unwrap();
    let id = ask("three", Value::Null).await;
    world
        .engine
        .commit(|cx| desk::withdraw(cx, &id))
        .await
        .unwrap();

    let evidence = world
        .engine
        .reader()
        .read(Query::stream("__atoms__").key("atom:extract"))
        .await
        .unwrap();
    let said = evidence
        .iter()
        .map(|stored| ["item", "action", "reason", "manual"].map(|key| &stored.event.fields[key]));
    assert_eq!(
        json!(Vec::from_iter(said)),
        json!([
            ["42", "approved", null, false],
            ["FA-2", "rejected", "wrong total", false]
        ])
    );
}

fn at(world: &World, hours: i64) -> World {
    let now = gate_core::Timestamp::from_second(hours * 3600).unwrap();
    World {
        engine: world.engine.clone().with_clock(move || now),
        scope: world.scope.clone(),
    }
}

async fn open_ids(world: &World) -> Vec<String> {
    desk::open_requests(&world.engine.reader())
        .await
        .unwrap()
        .into_iter()
        .map(|open| open.id)
        .collect()
}

#[tokio::test]
async fn a_request_and_an_unused_approval_lapse() {
    let world = World::new();
    let call = shell("make deploy");
    at(&world, 0).report(&call).await;
    let first = open_ids(&at(&world, 23)).await.remove(0);
    assert_eq!(open_ids(&at(&world, 24)).await, NONE);
    assert!(
        at(&world, 24)
            .engine
            .commit(|cx| desk::approve(cx, &first, None, "me"))
            .await
            .is_err()
    );

    for (asked, used, verdict) in [(30, 73, Verdict::Pass), (100, 144, Verdict::Pending)] {
        at(&world, asked).report(&call).await;
        let answering = at(&world, asked + 20);
        let id = open_ids(&answering).await.remove(0);
        answering
            .engine
            .commit(|cx| desk::approve(cx, &id, None, "me"))
            .await
            .unwrap();
        assert_eq!(at(&world, used).verdict(&call).await, verdict);
    }
    assert_eq!(
        world.engine.replay("s").await.unwrap().verdict(),
        Verdict::Pass
    );
}

#[tokio::test]
async fn a_new_rule_closes_the_requests_that_it_decides() {
    let world = World::new();
    for line in [
        "make a",
        "make b && git push",
        "make c && ls",
        "make gate.toml",
    ] {
        world.report(&shell(line)).await;
    }
    let asked = open_ids(&world).await;
    world
        .make(
            Terms::new(
                GrantScope::Session,
                &Scope::session("other"),
                "shell",
                Tier::T3,
            )
            .unwrap(),
        )
        .await;
    assert_eq!(open_ids(&world).await, asked);
    world.rule(Effect::Allow, "shell", "make").await;
    assert_eq!(open_ids(&world).await, asked[1..]);
    world.rule(Effect::Deny, "shell", "git push").await;
    assert_eq!(open_ids(&world).await, asked[2..]);
    world.engine.complete("s").await.unwrap();
    assert_eq!(open_ids(&world).await, NONE);
}

#[tokio::test]
async fn a_call_that_was_rejected_does_not_then_run() {
    let world = World::new();
    let call = shell("make");
    world.report(&call).await;
    let id = open_ids(&world).await.remove(0);
    world
        .engine
        .commit(|cx| desk::reject(cx, &id, "not now", "me"))
        .await
        .unwrap();
    world.rule(Effect::Allow, "shell", "make").await;
    assert_eq!(
        [world.verdict(&call).await, world.verdict(&call).await],
        [Verdict::Fail, Verdict::Pass]
    );

    world.report(&shell("ls")).await;
    world
        .engine
        .check(check(&shell("ls")).set("defer", true), &world.scope)
        .await;
    assert_eq!(open_ids(&world).await, NONE);
}
