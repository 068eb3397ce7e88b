//! No command here is ever run.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const NONE: [&str; 0] = [];

#[tokio::test]
async fn every_command_that_would_run_must_be_covered() {
    let world = World::new();
    for prefix in ["echo", "cat", "git log", "test"] {
        world.rule(Effect::Allow, "shell", prefix).await;
    }
    let covered = [
        "git log -1 | cat && echo ok || echo no; echo &",
        "'git' \"log\" \\\n --oneline 2>&1 >/dev/null # ; rm x",
        "for f in *.rs; do cat \"$f\"; done < list",
        "if test -f a; then echo $(cat a); elif test -d a; then echo; else echo; fi",
        "case $1 in a) echo a;; *) echo ${2:-b} $((1 + 2));; esac",
        "cat <<'E'\n$(rm x)\nE",
        "echo '$(rm x)' \"\\$(rm x)\" a=b",
        "cat <(git log) <<< $HOME",
    ];
    assert_eq!(world.others(&covered, Verdict::Pass).await, NONE);
    let uncovered = [
        "",
        "git",
        "git logs",
        "git $verb",
        "git {log,push}",
        "git lo*",
        "$cmd",
        "echo a; rm x",
        "echo `rm x`",
        "echo \"a $(echo $(rm x))\"",
        "echo ${a:-$(rm x)}",
        "echo \"${a:-'$(rm x)'}\"",
        "echo ${a:=b}",
        "echo ${a@P}",
        "echo ${a[$(rm x)]}",
        "echo $((a))",
        "echo $[a]",
        "echo ${!a}",
        "echo `echo \\`rm x\\``",
        "cat <<E\n$(rm x)\nE",
        "cat <<E\n'$(rm x)'\nE",
        "cat <<< $(rm x)",
        "cat > >(rm x)",
        "echo > x",
        "echo 2>> x",
        "echo >| x",
        "cat <> x",
        "echo >& x",
        "cat < /dev/tcp/h/1",
        "(echo) > x",
        "A=1 echo",
        "A=$(rm x)",
        "for PATH in .; do cat; done",
        "for a in $(rm x); do echo; done",
        "case $(rm x) in a) ;; esac",
        "while rm x; do echo; done",
        "echo() { cat; }",
        "[[ -v a ]]",
        "((a))",
        "env echo",
        "coproc rm x",
        "time rm x",
        "echo 'open",
        "echo a\r",
        "echo @($(rm x))",
        &"(".repeat(5000),
        &"if ".repeat(1900),
        &"$(".repeat(12),
    ];
    assert_eq!(world.others(&uncovered, Verdict::Pending).await, NONE);
}

#[tokio::test]
async fn a_deny_rule_sees_through_wrappers_and_asks_when_in_doubt() {
    let world = World::new();
    world.rule(Effect::Allow, "shell", "").await;
    for prefix in ["git push --force", "rm -rf"] {
        world.rule(Effect::Deny, "shell", prefix).await;
    }
    let denied = [
        "A=1 /usr/bin/git push --force",
        "ls; sudo -u x timeout 5 rm -rf y",
        "bash -lc 'ls && rm -rf y'",
        "eval rm -rf y",
        "echo $(r'm' -rf y) > z",
        "f() { rm -rf y; }",
    ];
    assert_eq!(world.others(&denied, Verdict::Fail).await, NONE);
    let doubtful = [
        "git -C sub push --force",
        "git push origin --force",
        "rm -fr y",
        "rm -r -f y",
        "git $verb",
        "$cmd",
        "rm -rf y; 'open",
        "sh -c \"$x\"",
    ];
    assert_eq!(world.others(&doubtful, Verdict::Pending).await, NONE);
    assert_eq!(
        world
            .others(
                &["git push origin", "rm -r y", "git log --grep push --force", "echo rm -rf > notes"],
                Verdict::Pass
            )
            .await,
        NONE
    );
}

#[tokio::test]
async fn touching_gate_s_own_state_asks_whatever_is_granted() {
    let world = World::new();
    world.rule(Effect::Allow, "shell", "").await;
    let own = [
        "gate grant create --scope global",
        "./target/gate --store x approvals approve r1",
        "env gate trust",
        "sh -c 'gate ack x'",
        "gate $verb",
        "python3 -c 'run([\"gate\", \"trust\"])'",
        "echo x >> gate.toml",
        "sed -i d sub/gate.toml",
        "rm -r ~/.claude",
    ];
    assert_eq!(world.others(&own, Verdict::Pending).await, NONE);
    assert_eq!(
        world
            .others(
                &["gate grant list", "gate check fec x", "cat gate.toml", "cargo test -p gate", "rm *.o"],
                Verdict::Pass
            )
            .await,
        NONE
    );
    let store = check(&shell("sqlite3 /data/own.db-wal")).set("protected", json!(["/data/own.db"]));
    assert_eq!(world.engine.check(store.clone(), &world.scope).await.verdict(), Verdict::Pending);
    assert_eq!(world.engine.check(store.set("self_protection", false), &world.scope).await.verdict(), Verdict::Pass);
}

#[tokio::test]
async fn the_starter_set_reads_and_never_writes() {
    let world = World::new();
    for terms in gate_grants::starter_set(GrantScope::Global, &world.scope).unwrap() {
        world.make(terms).await;
    }
    assert_eq!(world.others(&["cd src && ls -la | grep x | wc -l", "git diff --stat HEAD"], Verdict::Pass).await, NONE);
    assert_eq!(
        world
            .others(
                &["git diff --output=x", "git log --outp x", "git show $x", "rg --pre sh x", "cat a > b"],
                Verdict::Pending
            )
            .await,
        NONE
    );
}

#[tokio::test]
async fn a_suggestion_is_a_prefix_and_never_a_whole_interpreter() {
    for (line, prefixes) in [
        ("cargo test -q && npm run lint -- x", json!([["cargo", "test"], ["npm", "run", "lint"]])),
        ("python3 -m pytest a | head -3", json!([["head"], ["python3", "-m", "pytest"]])),
        ("rm -rf build", json!([["rm", "-rf", "build"]])),
        ("bash; python3 $x; git $y", json!([])),
    ] {
        let world = World::new();
        world.report(&shell(line)).await;
        let open = desk::open_requests(&world.engine.reader()).await.unwrap().remove(0);
        assert_eq!(json!(Vec::from_iter(open.request.suggestions.iter().map(|one| &one.command))), prefixes);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_request_called_grantable_passes_with_its_suggestions(
        pieces in prop::collection::vec(prop::sample::select(&["make ", "a ", "-x ", "'b c' ", "; ", "| ", "$(", ") ", "\"", "$v ", "> ", "\\", "é ", "\n"][..]), 1..8),
    ) {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let (world, call) = (World::new(), shell(&pieces.concat()));
            assert_eq!(world.verdict(&call).await, Verdict::Pending);
            let open = desk::open_requests(&world.engine.reader()).await.unwrap().remove(0);
            if open.request.grantable {
                world.engine.commit(|cx| desk::approve(cx, &open.id, Some(GrantScope::Global), "me")).await.unwrap();
                assert_eq!([world.verdict(&call).await, world.verdict(&call).await], [Verdict::Pass; 2]);
            }
        });
    }
}
