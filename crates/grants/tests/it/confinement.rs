//! A grant holds in its project. No command here is ever run.

use std::os::unix::fs::symlink;

use super::*;

fn write(path: impl AsRef<Path>) -> Value {
    json!({"tool": "file_write", "tier": "T3", "input": {"path": path.as_ref()}})
}

#[tokio::test]
async fn the_starter_set_reads_in_the_project_and_never_writes() {
    let (_folder, root, world) = project(&["src/a.rs", "odd/--pre=sh", "../other/key"]);
    symlink("../../other/key", root.join("odd/link.md")).unwrap();
    symlink("../other", root.join("out")).unwrap();
    world.starter().await;
    world.rule(Effect::Allow, "file_write", "").await;
    let reading = [
        "cd src && ls -la | grep x | wc -l && cat ../README.md",
        "cd src || exit 1; cat ../a",
        "git -C src --no-pager log -5 --format=%h -- a.rs; git diff --stat HEAD; git branch -a --list 'a*'",
        "sed -n '1,40p' src/a.rs | nl -ba | sort -rn -k2 | uniq -c | awk '{print $1}' | jq -r --arg a /etc .a",
        "find . -name '*.rs' -type f -not -path './target/*' -exec grep -l /usr {} +",
        "cd \"$(git rev-parse --show-toplevel)\" && git diff $(git merge-base HEAD main) && grep -R x src",
        "jq .include a; awk '{print $1 \" -> \" $2}' a; echo $HOME",
        "git ls-files src | grep -v test | head -20 | xargs wc -l",
        "for f in src/*.rs; do echo $f; sed -n 1p \"$f\"; done",
        "[ -f a ] && [[ -d $PWD/src ]] && CI=1 timeout 5 rg x *.md 2>/dev/null",
        "/usr/bin/grep x a",
        "diff <(cat a) <(cat b)",
        "set -euo pipefail; export NO_COLOR=1; ls | while read name; do echo \"$name\"; done",
    ];
    assert_eq!(world.others(&reading, Verdict::Pass).await, NONE);
    let outside = [
        "cat ../other/key",
        "cat out/key",
        "cat o*/key",
        "cat src/../../other/key",
        "cat .*/other/key",
        "cat ~/.profile",
        "cat $HOME/.profile",
        "cat ~root/.profile",
        "cat {a,/etc/passwd}",
        "cat $(echo /etc/passwd)",
        "cat < /etc/passwd",
        "echo /etc/*",
        "for f in /etc/*; do echo $f; done",
        "cd && ls",
        "cd -; ls",
        "cd src; cat ../../other/key",
        "git -C ../other log",
        "git diff --no-index /etc/passwd a",
        "grep -f/etc/passwd a",
        "grep $pattern a",
        "jq --rawfile a /etc/passwd -n .",
        "find /etc -name passwd",
        "echo /etc/passwd | xargs cat",
        "find . -printf /etc/passwd | xargs cat",
        "timeout 5 cat /etc/passwd",
        "echo x > ../a",
        "grep -R x odd",
        "diff -rN odd src",
        "find odd -name '*.md' | xargs cat",
        "echo $API_TOKEN",
        "cat <<< \"${https_proxy:-}\"",
        "jq -n env",
    ];
    assert_eq!(world.others(&outside, Verdict::Pending).await, NONE);
    let not_reading = [
        "git diff --output=x",
        "git log --outp x",
        "git -c core.pager=x log",
        "git branch new",
        "git branch -D old",
        "git remote add a b",
        "git stash",
        "rg --pre sh x",
        "cd odd && rg x *",
        "sed -i d a",
        "sed -n '1e id' a",
        "sort -o a b",
        "uniq a b",
        "awk '{system(\"id\")}'",
        "find . -delete",
        "find . -fprint a",
        "find . -exec rm {} +",
        "ls | xargs rm",
        "timeout 5 make",
        "env",
        "env PATH=. ls",
        "PATH=. ls",
        "path=.; ls",
        "export PATH=.",
        "printf -v PATH .",
        "./cat a",
    ];
    assert_eq!(world.others(&not_reading, Verdict::Pending).await, NONE);
}

#[tokio::test]
async fn a_command_reaches_the_folders_that_its_grant_names() {
    let (_folder, root, world) = project(&["../lib/a", "../other/a"]);
    let lib = root.with_file_name("lib");
    world
        .make(
            world
                .terms("shell")
                .command("make")
                .unwrap()
                .folder(lib.to_str().unwrap())
                .unwrap(),
        )
        .await;
    world.rule(Effect::Allow, "shell", "cp").await;
    assert_eq!(
        world
            .others(
                &["make -C ../lib", "make ROUTE=/no-such/x $goal", "cp a b"],
                Verdict::Pass
            )
            .await,
        NONE
    );
    let beyond = [
        "make -C ../other",
        "make OUT=../other/a",
        "make -I/usr",
        "cp a ../lib",
        "cp a .git/hooks/pre-push",
        "make -C \"../$x\"",
    ];
    assert_eq!(world.others(&beyond, Verdict::Pending).await, NONE);

    let mut elsewhere = shell("make");
    elsewhere["cwd"] = json!("../other");
    assert_eq!(world.verdict(&elsewhere).await, Verdict::Pending);
}

#[tokio::test]
async fn only_a_grant_that_says_so_lets_a_command_leave_the_sandbox() {
    let (_folder, _, world) = project(&[]);
    world.rule(Effect::Allow, "shell", "").await;
    world.rule(Effect::Allow, "shell", "make").await;
    let mut call = shell("make report");
    call["unsandboxed"] = json!(true);
    world.accept(&call, GrantScope::Project).await;
    assert_eq!(
        [world.verdict(&call).await, world.verdict(&call).await],
        [Verdict::Pass; 2]
    );
    call["input"]["command"] = json!("make deploy");
    assert_eq!(world.verdict(&call).await, Verdict::Pending);
}

#[tokio::test]
async fn answering_an_edit_opens_the_project_and_no_more() {
    for scope in [GrantScope::Session, GrantScope::Project, GrantScope::Global] {
        let (_folder, root, world) = project(&[".git/worktrees/w/", "../tree/", "../claimed/"]);
        let tree = root.with_file_name("tree");
        for worktree in [&tree, &root.with_file_name("claimed")] {
            fs::write(worktree.join(".git"), "gitdir: ../app/.git/worktrees/w\n").unwrap();
        }
        fs::write(root.join(".git/worktrees/w/commondir"), "../..\n").unwrap();
        fs::write(
            root.join(".git/worktrees/w/gitdir"),
            tree.join(".git").to_str().unwrap(),
        )
        .unwrap();

        world.accept(&write("src/a.rs"), scope).await;
        for path in ["README.md", "docs/new/a.md", ".gitignore", "../tree/a"] {
            assert_eq!(
                world.verdict(&write(path)).await,
                Verdict::Pass,
                "{path} in {scope}"
            );
        }
        for path in [
            "~/.bashrc",
            "../a",
            "../claimed/a",
            ".git/hooks/pre-push",
            ".GIT/config",
            "a/.claude/b.md",
            ".mcp.json",
        ] {
            assert_eq!(
                world.verdict(&write(path)).await,
                Verdict::Pending,
                "{path} in {scope}"
            );
        }
        world.accept(&write(".git/hooks/pre-push"), scope).await;
        assert_eq!(
            world.verdict(&write(".git/hooks/pre-push")).await,
            Verdict::Pass
        );
        assert_eq!(
            world.verdict(&write(".git/hooks/pre-commit")).await,
            Verdict::Pending
        );
    }
}

#[tokio::test]
async fn a_redirection_is_a_file_write() {
    let (_folder, _, world) = project(&[]);
    world.rule(Effect::Allow, "shell", "cargo test").await;
    let report = world.report(&shell("cargo test > logs/a.txt")).await;
    assert!(
        report
            .outcome
            .feedback
            .unwrap()
            .ends_with("--tool file_write --tier T3 --path 'logs/**'")
    );
    world
        .accept(&shell("cargo test > logs/a.txt"), GrantScope::Project)
        .await;
    assert_eq!(
        world
            .others(
                &["cargo test &>> logs/b.txt", "RUST_LOG=debug cargo test"],
                Verdict::Pass
            )
            .await,
        NONE
    );
    assert_eq!(
        world
            .others(
                &["cargo test > src/a.rs", "RUSTC=x cargo test"],
                Verdict::Pending
            )
            .await,
        NONE
    );
}

#[tokio::test]
async fn the_user_can_describe_a_program_and_a_variable() {
    let (_folder, _, world) = project(&[".env"]);
    world.rule(Effect::Allow, "shell", "view").await;
    world.rule(Effect::Deny, "file_read", ".env").await;
    let programs = json!({"show, view": {"form": "reading", "operands": ["text", "read"]}});
    for (line, verdict) in [
        ("THEME=a view .env a", Verdict::Pass),
        ("view a .env", Verdict::Fail),
    ] {
        let check = check(&shell(line))
            .set("programs", programs.clone())
            .set("harmless_variables", json!(["THEME"]));
        assert_eq!(
            world.engine.check(check, &world.scope).await.verdict(),
            verdict,
            "{line}"
        );
    }
}

#[tokio::test]
async fn an_ungranted_call_can_be_left_to_the_agent_and_a_doubtful_one_cannot() {
    let (_folder, _, world) = project(&[]);
    world.rule(Effect::Deny, "shell", "git push").await;
    for (line, is_left) in [
        ("make", true),
        ("git $verb", false),
        ("gate trust", false),
        ("git push", false),
    ] {
        let check = check(&shell(line))
            .set("ungranted", "agent")
            .set("hook", "PreToolUse");
        let report = world.engine.check(check, &world.scope).await;
        assert_ne!(report.verdict(), Verdict::Pass);
        assert_eq!(
            report.outcome.summary.contains_key("leftToAgent"),
            is_left,
            "{line}"
        );
    }
}

#[tokio::test]
async fn an_agent_that_starts_in_the_home_folder_gets_none_of_its_settings() {
    let mut world = World::new();
    world.scope = Scope::remote(Some("/home/a"));
    world.scope.session = Some("s".to_owned());
    world.starter().await;
    let disk = json!({"projects": ["/home/a"], "base": "/home/a", "home": "/home/a"});
    for (line, verdict) in [
        ("cat notes/a.md", Verdict::Pass),
        ("cat .aws/credentials", Verdict::Pending),
    ] {
        let check = check(&shell(line)).set("surroundings", disk.clone());
        assert_eq!(
            world.engine.check(check, &world.scope).await.verdict(),
            verdict,
            "{line}"
        );
    }
}
