//! No command here is ever run.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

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
async fn a_line_that_would_take_the_parser_hours_asks_unread() {
    let world = World::new();
    world.rule(Effect::Allow, "shell", "echo").await;
    let costly = [
        format!("echo {}1{}", "${a[".repeat(6), "]}".repeat(6)),
        format!("echo <<E\n{}\nE", "$(} ".repeat(40)),
        format!("echo <<E\n{}\nE", "$( ')' ".repeat(40)),
        format!("echo <<E\n{}\nE", "$[".repeat(40)),
        "a[".repeat(40),
        "case a in a) echo esac; ".repeat(40),
        "coproc ".repeat(30_000),
    ];
    for line in &costly {
        let report = format!("{:?}", world.report(&shell(line)).await);
        assert!(report.contains("too deeply nested to be read"), "{line}");
    }
    assert_eq!(
        world
            .others(&costly.each_ref().map(String::as_str), Verdict::Pending)
            .await,
        NONE
    );
    let ordinary =
        r#"echo "$(echo "$(echo "${a:-$(echo b)}" "(it's)")")" a[1] $((2 * (1 + 2))); "#.repeat(40);
    assert_eq!(world.others(&[&ordinary], Verdict::Pass).await, NONE);
}

#[tokio::test]
async fn an_empty_delimiter_on_the_last_line_gets_an_answer() {
    let world = World::new();
    world.rule(Effect::Allow, "shell", "cat").await;
    let lines = [
        "cat <<'' ; rm x ",
        "cat <<\"\";{ ",
        "cat $(<< ; ",
        "cat `rm <<'' `",
        "cat <<'' \\",
        "[[ <<''((if ! ",
    ];
    assert_eq!(world.others(&lines, Verdict::Pending).await, NONE);
    for line in lines {
        assert!(
            !format!("{:?}", world.report(&shell(line)).await).contains("took too long"),
            "{line}"
        );
    }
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
                &[
                    "git push origin",
                    "rm -r y",
                    "git log --grep push --force",
                    "echo rm -rf > notes"
                ],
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
        "gate token create me --role operator",
        "gate token revoke alice",
        "gate atom promote extract",
        "python3 -c 'run([\"gate\", \"trust\"])'",
        "echo x >> gate.toml",
        "sed -i d sub/gate.toml",
        "rm -r ~/.claude",
    ];
    assert_eq!(world.others(&own, Verdict::Pending).await, NONE);
    assert_eq!(
        world
            .others(
                &[
                    "gate grant list",
                    "gate token list",
                    "gate atom show extract",
                    "gate check fec x",
                    "cat gate.toml",
                    "cargo test -p gate",
                    "rm *.o"
                ],
                Verdict::Pass
            )
            .await,
        NONE
    );
    let store = check(&shell("sqlite3 /data/own.db-wal")).set("protected", json!(["/data/own.db"]));
    assert_eq!(
        world
            .engine
            .check(store.clone(), &world.scope)
            .await
            .verdict(),
        Verdict::Pending
    );
    assert_eq!(
        world
            .engine
            .check(store.set("self_protection", false), &world.scope)
            .await
            .verdict(),
        Verdict::Pass
    );
}

#[tokio::test]
async fn a_quoted_here_document_is_text_and_hides_no_command() {
    let world = World::new();
    for prefix in ["git commit", "cat", "echo"] {
        world.rule(Effect::Allow, "shell", prefix).await;
    }
    for body in [
        "Fix\n\n1) first",
        "a \" b",
        "a ` b",
        "it's $(rm x) :(",
        "make gate hook faster",
        &"(".repeat(20),
    ] {
        for opener in ["<<'EOF'", "<< \"EOF\"", "<<-'EOF'", "<<\\EOF"] {
            let line = format!("git commit -m \"$(cat {opener}\n{body}\nEOF\n)\"");
            assert_eq!(
                world
                    .others(&[&line, &format!("{line} && {line}")], Verdict::Pass)
                    .await,
                NONE
            );
            assert_eq!(
                world
                    .others(&[&format!("{line}; rm x")], Verdict::Pending)
                    .await,
                NONE
            );
        }
    }
    let hiding = [
        "echo \"$(cat <<'E'\n1)\nE\nrm x\n)\"",
        "echo \"$(cat <<'E'; rm x\n1)\nE\n)\"",
        "echo \"$(cat <<'E'\nE)\"; rm x; echo \"$(cat <<'E'\nE\n)\"",
        "echo '$(cat <<'E'\n'; rm x; echo '\nE\n)'",
        "echo # <<'E'\nrm x\nE",
        "echo \"<<'E'\n$(rm x)\nE\n\"",
        "echo `cat <<'E'\n`; rm x; echo `\nE\n`",
        "cat <<O\n$(cat <<'E'\nO\nrm x\nE\n)\nO",
        "cat \"<<'E'\" <<-E''\n\tE\nrm x\nE",
        "cat <<<'E'\nrm x\nE",
    ];
    assert_eq!(
        world.others(hiding.as_slice(), Verdict::Pending).await,
        NONE
    );
}

#[tokio::test]
async fn a_denied_command_does_not_pass_as_input_or_in_a_string() {
    let world = World::new();
    world.rule(Effect::Allow, "shell", "").await;
    world.rule(Effect::Deny, "shell", "git push").await;
    let denied = [
        "bash <<EOF\ngit push\nEOF",
        "sudo sh -s <<'EOF'\ngit push\nEOF",
        "bash <<< \"git push\"",
        "echo git push | sh",
        "bash -euo pipefail -c 'git push'",
        "watch -n 5 \"git push\"",
        "flock -w 5 f -c \"git push\"",
        "env -S \"git push\"",
        "env --split-string='git push'",
        "uv run git push",
        "npm exec -- git push",
        "trap 'git push' EXIT",
        "find . -exec git push ';'",
        "[[ -n $(git push) ]]",
    ];
    assert_eq!(world.others(&denied, Verdict::Fail).await, NONE);
    let doubtful = [
        "echo push | xargs git",
        "xargs -I % git % origin",
        "xargs env",
        "cat a | bash -",
        "source <(cat a)",
        "timeout 5 $cmd",
        "unheard-of git push",
        "git submodule foreach 'git push'",
        "python3 -c 'os.system(\"git push\")'",
        "[[ $n -gt 1 ]]",
    ];
    assert_eq!(world.others(&doubtful, Verdict::Pending).await, NONE);
    let harmless = [
        "[[ -f x && $a == b* || $? -eq 0 ]] && ls",
        "bash build.sh; bash --version; command -v bash",
        "ls | xargs -0 git add",
        "xargs -I {} cp {} out",
        "uv run python -c 'print(1)'",
        "find . -name sh",
        "timeout 9 git commit -m 'git push less, make gate hook faster'",
        "gh pr create -b 'gate grant create is faster'",
    ];
    assert_eq!(world.others(&harmless, Verdict::Pass).await, NONE);
}

#[tokio::test]
async fn self_protection_follows_folders() {
    let world = World::new();
    world.rule(Effect::Allow, "shell", "").await;
    for (line, verdict) in [
        (
            "cd ~/.claude && sed -i /gate/d settings.json",
            Verdict::Pending,
        ),
        ("cd; cd .claude; echo > settings.json", Verdict::Pending),
        ("cd /data && cd own && rm a.db", Verdict::Pending),
        (
            "sh -c 'pushd /data/own; truncate -s0 *.db'",
            Verdict::Pending,
        ),
        ("cp /tmp/settings.json ~/.claude/", Verdict::Pending),
        ("cp -t /data/own /tmp/a.db", Verdict::Pending),
        ("rsync -a /tmp/x/ ~/.claude", Verdict::Pending),
        ("tar xf a.tar -C /data/own", Verdict::Pending),
        ("rm ~/.claude/*.json", Verdict::Pending),
        ("find /data -name a.db -delete", Verdict::Pending),
        (
            "find ~/.claude -type f -exec sed -i d {} +",
            Verdict::Pending,
        ),
        ("bash <<'E'\ngate trust\nE", Verdict::Pending),
        ("cd ~/.claude && cat settings.json", Verdict::Pass),
        ("cp notes.md ~/.claude/", Verdict::Pass),
        ("cd /data/own && rm b.txt", Verdict::Pass),
        (
            "find /data -name '*.o' -delete; find /data -exec wc {} +",
            Verdict::Pass,
        ),
    ] {
        let check = check(&shell(line)).set("protected", json!(["/data/own/a.db"]));
        assert_eq!(
            world.engine.check(check, &world.scope).await.verdict(),
            verdict,
            "{line}"
        );
    }
}

#[tokio::test]
async fn a_guard_stops_only_what_may_be_its_option_and_no_suggestion_undoes_it() {
    let world = World::new();
    world.starter().await;
    let safe = [
        "git diff --stat -- *.rs",
        "git log @{u}..HEAD --author=\"$me\"",
        "rg foo src/*.rs",
    ];
    assert_eq!(world.others(&safe, Verdict::Pass).await, NONE);
    for line in [
        "git diff \"$BASE\"",
        "git diff a$b",
        "git diff \"a$@\"",
        "git log --out\"$x\"",
        "rg -e -- $x",
    ] {
        let report = world.report(&shell(line)).await;
        assert_eq!(report.outcome.summary["suggestions"], json!([]), "{line}");
        let feedback = report.outcome.feedback.unwrap();
        assert!(
            ["known before it runs", "may be an option"]
                .iter()
                .any(|why| feedback.contains(why)),
            "{line}"
        );
    }
}

#[tokio::test]
async fn no_prefix_covers_powershell() {
    let world = World::new();
    world.rule(Effect::Allow, "shell", "git status").await;
    let call = json!({
        "tool": "shell",
        "tier": "T3",
        "input": {"command": "git status", "dialect": "powershell"},
    });
    assert_eq!(world.verdict(&call).await, Verdict::Pending);
}

const LINE_PIECES: &[&str] = &[
    "make ", "a ", "-x ", "'b c' ", "; ", "| ", "$(", ") ", "\"", "$v ", "> ", "\\", "é ", "\n",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_request_called_grantable_passes_with_its_suggestions(
        pieces in prop::collection::vec(prop::sample::select(LINE_PIECES), 1..8),
    ) {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let world = World::new();
            let call = shell(&pieces.concat());
            assert_eq!(world.verdict(&call).await, Verdict::Pending);
            let open = desk::open_requests(&world.engine.reader()).await.unwrap().remove(0);
            if open.request.grantable {
                let approve = |cx| desk::approve(cx, &open.id, Some(GrantScope::Global), "me");
                world.engine.commit(approve).await.unwrap();
                assert_eq!(world.verdict(&call).await, Verdict::Pass);
                assert_eq!(world.verdict(&call).await, Verdict::Pass);
            }
        });
    }
}

#[tokio::test]
async fn padding_does_not_hide_a_change_to_gate_s_settings() {
    let world = World::new();
    world.rule(Effect::Allow, "shell", "").await;
    let files = format!(
        "rm {} gate.toml",
        String::from_iter((0..4000).map(|nth| format!("f{nth} ")))
    );
    let folders = String::from_iter((0..40).map(|nth| format!("cd /d{nth}; ")))
        + "cd .claude; rm settings.json";
    assert_eq!(
        world.others(&[&files, &folders], Verdict::Pending).await,
        NONE
    );
}

#[tokio::test]
async fn a_command_may_go_through_every_package_of_a_large_repository() {
    let world = World::new();
    world.rule(Effect::Allow, "shell", "").await;
    let line = String::from_iter(
        (0..60).map(|nth| format!("cd pkg{nth} && rm -rf dist && npm test && cd ..\n")),
    );
    assert_eq!(world.others(&[&line], Verdict::Pass).await, NONE);
}
