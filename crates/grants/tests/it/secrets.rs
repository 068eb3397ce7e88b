use gate_core::{About, Context, Gate, GateError, Outcome, async_trait};
use gate_grants::{GrantsConfig, GrantsEvent, GrantsInput};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::*;

impl World {
    /// Every record, with its lookup keys, and every artifact.
    async fn stored(&self) -> String {
        let log = self.engine.log().unwrap();
        let mut all = String::new();
        for (_, record) in log.scan(0, 10_000).await.unwrap() {
            let event: Value = serde_json::from_str(&record.json).unwrap();
            for artifact in event["artifacts"].as_array().into_iter().flatten() {
                let digest = artifact["digest"].as_str().unwrap().parse().unwrap();
                all += &String::from_utf8(log.blob(digest).await.unwrap().unwrap()).unwrap();
            }
            all += &record.json;
        }
        all
    }

    async fn shown(&self, line: &str) -> String {
        let id = self.report(&shell(line)).await.outcome.summary["requestId"].clone();
        let open = desk::open_requests(&self.engine.reader()).await.unwrap();
        let request = open.into_iter().find(|open| open.id == id).unwrap().request;
        request.input["command"].as_str().unwrap().to_owned()
    }

    async fn assert_replays(&self) {
        let replay = self.engine.replay("s").await.unwrap();
        assert_eq!(replay.verdict(), Verdict::Pass, "{replay:?}");
    }
}

#[tokio::test]
async fn no_secret_of_a_call_is_stored_whatever_its_verdict() {
    let mut calls = [
        "curl -H \"Authorization: Bearer planted41Kq9zLw7\" https://a.example",
        "curl -u ada:planted 'https://a.example/?token=planted2'",
        "sudo mysql -pplanted",
        "timeout 5 deploy --token planted",
        "sshpass -p planted ssh host",
        "env TOKEN=planted make",
        "unzip -P planted a.zip; zip -P planted b.zip b",
        "PGPASSWORD='planted twice' psql",
        "export TOKEN=planted; curl -H \"X: $TOKEN\" a.example",
        "bash -c 'deploy --password planted'",
        "git clone https://ada:planted@git.example/a.git",
        "cat > .env <<EOF\nDB_PASSWORD=planted\nEOF",
    ]
    .map(shell)
    .to_vec();
    let described = json!({
        "command": "deploy --token planted7Tern4Gull9",
        "description": "with planted7Tern4Gull9",
    });
    calls.extend([
        json!({
            "tool": "mcp:db/copy",
            "tier": "T3",
            "input": {"source": "postgres://ada:planted@db/shop"},
        }),
        json!({"tool": "shell", "tier": "T3", "input": described}),
        json!({
            "tool": "web_fetch",
            "tier": "T3",
            "input": {"url": "https://ada:planted@a.example/?api_key=planted"},
        }),
        json!({
            "tool": "mcp:a/b",
            "tier": "T3",
            "input": {"a": [{"b": {"pwd": "planted", "dsn": "x://a:planted@b"}}]},
        }),
    ]);
    for (effect, verdict) in [
        (Effect::Ask, Verdict::Pending),
        (Effect::Allow, Verdict::Pass),
        (Effect::Deny, Verdict::Fail),
    ] {
        for call in &calls {
            let (_folder, _, world) = project(&[]);
            world.rule(effect, call["tool"].as_str().unwrap(), "").await;
            assert_eq!(world.verdict(call).await, verdict, "{call}");
            assert!(
                !world.stored().await.contains("planted"),
                "{}",
                world.stored().await
            );
            world.assert_replays().await;
        }
    }
}

#[tokio::test]
async fn an_approval_is_of_one_secret() {
    let world = World::new();
    let report = world.report(&shell("mysql -pfirst")).await;
    let id = report.outcome.summary["requestId"].as_str().unwrap();
    world
        .engine
        .commit(|cx| desk::approve(cx, id, None, "me"))
        .await
        .unwrap();
    assert_eq!(
        world
            .others(&["mysql -psecond", "mysql -p[***]"], Verdict::Pending)
            .await,
        NONE
    );
    assert_eq!(world.verdict(&shell("mysql -pfirst")).await, Verdict::Pass);
    assert_eq!(
        world.verdict(&shell("mysql -pfirst")).await,
        Verdict::Pending
    );
    world.assert_replays().await;
}

#[tokio::test]
async fn a_call_that_a_rule_decides_leaves_nothing_to_test_a_guess_against() {
    let mut stored = Vec::new();
    for line in ["mysql -pfirst", "mysql -psecond"] {
        let mut world = World::new();
        world.engine = world
            .engine
            .with_clock(|| "2026-03-01T00:00:00Z".parse().unwrap());
        world.rule(Effect::Allow, "shell", "mysql").await;
        assert_eq!(world.verdict(&shell(line)).await, Verdict::Pass);
        stored.push(world.stored().await);
    }
    assert_eq!(stored[0], stored[1]);
}

#[tokio::test]
async fn a_rule_with_a_secret_matches_that_secret_and_does_not_store_it() {
    let world = World::new();
    world
        .accept(&shell("curl -u ada:planted1 a.example"), GrantScope::Global)
        .await;
    world
        .rule(Effect::Allow, "shell", "TOKEN=planted2 make")
        .await;
    world.rule(Effect::Allow, "shell", "deploy").await;
    let mut deny = world
        .terms("shell")
        .command("deploy --token planted3")
        .unwrap();
    deny.effect = Effect::Deny;
    deny.note = Some("the password is planted4".to_owned());
    world.make(deny).await;

    let granted = [
        "curl -u ada:planted1 a.example",
        "TOKEN=planted2 make all",
        "deploy --token planted5",
    ];
    assert_eq!(world.others(&granted, Verdict::Pass).await, NONE);
    assert_eq!(
        world
            .others(
                &["curl -u ada:planted6 a.example", "TOKEN=planted7 make"],
                Verdict::Pending
            )
            .await,
        NONE
    );
    assert_eq!(
        world
            .others(
                &[
                    "deploy --token planted3",
                    "sudo deploy --token 'planted3' x"
                ],
                Verdict::Fail
            )
            .await,
        NONE
    );
    assert!(
        !world.stored().await.contains("planted"),
        "{}",
        world.stored().await
    );
    assert_eq!(
        world.verdict(&shell("deploy --token plan''ted3")).await,
        Verdict::Fail
    );
    world.assert_replays().await;
}

#[tokio::test]
async fn a_condition_sees_the_secret_and_not_its_mask() {
    let world = World::new();
    world
        .make(
            world
                .terms("pay")
                .when("!input.token.startsWith('live')")
                .unwrap(),
        )
        .await;
    for (token, verdict) in [
        ("test1", Verdict::Pass),
        ("live1", Verdict::Pending),
        ("[***]", Verdict::Pending),
    ] {
        assert_eq!(
            world
                .verdict(&json!({"tool": "pay", "tier": "T3", "input": {"token": token}}))
                .await,
            verdict
        );
    }
}

#[tokio::test]
async fn a_condition_that_holds_a_secret_is_refused_and_not_quoted() {
    let world = World::new();
    for condition in [
        "input.token == 'planted'",
        "'planted' != input.db.password",
        "input.api_key in ['planted1', 'planted2']",
        "input.headers['Authorization'] == 'Bearer planted'",
        "input.login == {'user': 'ada', 'password': 'planted'}",
        "input.token.startsWith('planted41Kq9zLw7x2B')",
        "input.url == 'https://ada:planted@a.example'",
        "input.amount < 5 && input.command.contains('deploy --token planted')",
        "input.urls.all(url, url.endsWith('?access_token=planted'))",
        "input.url == 'https://ada:planted@a.example' &&",
    ] {
        let error = world
            .terms("pay")
            .when(condition)
            .expect_err(condition)
            .to_string();
        assert!(
            error.contains("holds a token") && !error.contains("planted"),
            "{error}"
        );

        let mut terms = world.terms("pay");
        terms.when = Some(condition.to_owned());
        let made = world
            .engine
            .commit(|cx| desk::grant(cx, vec![terms.clone()]))
            .await;
        assert!(made.is_err(), "{condition}");
    }
    assert!(!world.stored().await.contains("planted"));

    for condition in [
        "input.token != ''",
        "has(input.password) == false",
        "input.password == input.confirmation",
        "input.token.startsWith('sk_test_')",
        "input.key == 'README'",
        "input.command.contains('--password')",
    ] {
        assert!(world.terms("pay").when(condition).is_ok(), "{condition}");
    }
}

#[tokio::test]
async fn a_grant_s_note_and_a_rejection_s_reason_are_masked() {
    let world = World::new();
    let mut terms = world.terms("pay");
    terms.note = Some("for the job with TOKEN=planted1".to_owned());
    world.make(terms).await;
    let grants = desk::in_force(&world.engine.reader()).await.unwrap();
    assert_eq!(
        grants[0].terms.note.as_deref(),
        Some("for the job with TOKEN=[***]")
    );

    let report = world.report(&shell("make")).await;
    let id = report.outcome.summary["requestId"].as_str().unwrap();
    let reason = "use https://ada:planted2@a.example";
    world
        .engine
        .commit(|cx| desk::reject(cx, id, reason, "me"))
        .await
        .unwrap();
    let feedback = world.report(&shell("make")).await.outcome.feedback.unwrap();
    assert!(
        feedback.contains("use https://ada:[***]@a.example"),
        "{feedback}"
    );
    assert!(!world.stored().await.contains("planted"));
}

#[tokio::test]
async fn a_person_sees_whatever_would_run_or_be_opened() {
    let (_folder, _, world) = project(&[]);
    for line in [
        "TOKEN=$(rm x) make",
        "TOKEN=reboot; $TOKEN",
        "export TOKEN=reboot; eval \"$TOKEN\"",
        "export TOKEN='shutdown now'; echo $TOKEN | sh",
        "ssh host 'TOKEN=reboot; $TOKEN'",
        "ssh host TOKEN='a reboot'",
        "tool \"token=\"one two\"\"",
        "tool \"token=\"&Reboot\"\"",
        "rm -- --password notes",
        "cat --token id_rsa",
        "TOKEN=notes; rm $TOKEN",
        "tool --password .env --token=/etc/key",
    ] {
        assert_eq!(world.shown(line).await, line);
    }
}

/// The gate with no masking at all.
struct Unmasking;

#[async_trait]
impl Gate for Unmasking {
    type Config = GrantsConfig;
    type Input = GrantsInput;
    type Event = GrantsEvent;

    const ABOUT: About = GrantsGate::ABOUT;

    async fn check(
        &self,
        input: GrantsInput,
        config: &GrantsConfig,
        cx: &Context,
    ) -> Result<Outcome<GrantsEvent>, GateError> {
        GrantsGate.check(input, config, cx).await
    }
}

fn lines() -> impl Strategy<Value = String> {
    let frames = [
        "TOKEN=@ make",
        "TOKEN=@; $TOKEN",
        "TOKEN=@; cat $TOKEN",
        "export DB_PASSWORD=@ && make",
        "tool --token @",
        "tool --password=@",
        "cat --token @",
        "sudo --token @ x",
        "mysql -p@",
        "curl -u ada:@ a.example",
        "curl -H \"Authorization: Bearer @\"",
        "sh -c 'tool --token @'",
        "cat <<EOF\npassword: @\nEOF",
        "echo token=@",
    ];
    let values = [
        "hunter2",
        "denied1",
        "k9F3m2X8q1Z7",
        "rm",
        "vault",
        "link",
        ".env",
        "/etc/key",
        "$(rm x)",
        "`rm x`",
        "a;rm x",
        "a&Rm",
        "a>B",
        "a b",
        "*",
        "v*",
        "$HOME",
        "a,vault",
        "a:link",
    ];
    let command = (
        select(frames.to_vec()),
        select(values.to_vec()),
        select(vec!["", "'", "\""]),
    )
        .prop_map(|(frame, value, quote)| frame.replace('@', &format!("{quote}{value}{quote}")));
    prop::collection::vec(command, 1..3).prop_map(|commands| commands.join("\n"))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn masking_changes_no_verdict(line in lines()) {
        let (_folder, root, world) = project(&[".env", "vault"]);
        std::os::unix::fs::symlink("/etc", root.join("link")).unwrap();
        gate_testing::block_on(async {
            for program in ["make", "export", "tool", "cat", "curl", "echo", "mysql -phunter2", "TOKEN=hunter2 make"] {
                world.rule(Effect::Allow, "shell", program).await;
            }
            for (tool, subject) in [("shell", "rm"), ("shell", "tool --token denied1"), ("file_read", ".env"), ("file_read", "vault")] {
                world.rule(Effect::Deny, tool, subject).await;
            }
            let mut ask = world.terms("shell").when("input.command.contains('k9F3')").unwrap();
            ask.effect = Effect::Ask;
            world.make(ask).await;

            let unmasking = Engine::new(Registry::new().with(Unmasking)).with_log(world.engine.log().unwrap().clone());
            let mut elsewhere = world.scope.clone();
            elsewhere.session = Some("unmasked".to_owned());
            let expected = unmasking.check(check(&shell(&line)), &elsewhere).await.verdict();
            assert_ne!(expected, Verdict::Error);
            assert_eq!(world.verdict(&shell(&line)).await, expected, "{line}");
            world.assert_replays().await;
        });
    }
}
