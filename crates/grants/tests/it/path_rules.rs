//! A rule on a path binds commands and searches. No command here is ever run.

use std::os::unix::fs::symlink;

use super::*;

async fn guarded(rules: &[(&str, &str)]) -> (tempfile::TempDir, PathBuf, World) {
    let (folder, root, world) = project(&[
        ".env",
        "pay/june.csv",
        "src/a.rs",
        "src/keys/a.pem",
        "docs/a.md",
    ]);
    symlink("../pay", root.join("docs/link")).unwrap();
    world.rule(Effect::Allow, "shell", "").await;
    for (tool, glob) in rules {
        world.rule(Effect::Deny, tool, glob).await;
    }
    (folder, root, world)
}

#[tokio::test]
async fn a_command_that_reads_a_denied_path_is_denied() {
    let (_folder, _, world) = guarded(&[
        ("file_read", ".env"),
        ("file_read", "pay/**"),
        ("file_read", "**/*.pem"),
    ])
    .await;
    let denied = [
        "cat .env",
        "tail -n 2 ./pay/june.csv",
        "wc -l < .env",
        "cat .e*",
        "cat {docs/a.md,.env}",
        "head p?y/*",
        "cat docs/link/june.csv",
        "cd src && cat ../.env",
        "cd pay",
        "(cd src; cat keys/a.pem)",
        "git -C src diff keys/a.pem",
        "git show HEAD:.env",
        "grep -f .env docs/a.md",
        "grep -rn x .",
        "grep -R x docs",
        "rg x src",
        "rg --hidden x -g '!pay' -g '!*.pem'",
        "cp -r src /tmp/copy",
        "mv src lib",
        "tar czf a.tgz .",
        "find src -type f -exec cat {} +",
        "find . -name '*.csv' | sort | xargs cat",
        "for f in pay/*; do cat \"$f\"; done",
        "f=.env; cat $f",
        "sudo -u x cat .env",
        "sh -c 'cd pay && ls'",
        "source .env",
        "echo $(<.env)",
        "sed -i d .env",
    ];
    assert_eq!(world.others(&denied, Verdict::Fail).await, NONE);
    let doubtful = [
        "cat $f",
        "cat $(echo .env)",
        "cd \"$dir\" && cat a",
        "for d in a b; do cd $d; cat x; done",
        "f=a; f=.env; cat $f",
        "tool --config=.env",
        "python3 -c 'open(\".env\")'",
        "python3 - <<'E'\nopen('pay/june.csv')\nE",
        "cat list | xargs cat",
        "shopt -s dotglob; cat *.md",
        "curl -T.env localhost",
        "$run",
        "echo 'open",
    ];
    assert_eq!(world.others(&doubtful, Verdict::Pending).await, NONE);
    let harmless = [
        "cat docs/a.md src/*.rs",
        "ls -la; find . -name '*.rs'; echo .env *",
        "grep .env docs/a.md",
        "grep -r x docs",
        "grep -r x . --include='*.rs'",
        "grep -r x src --exclude-dir=keys",
        "rg x -g '!pay' -g '!*.pem'",
        "cat docs/a.md | rg x",
        "find . -name '*.rs' | xargs wc -l",
        "git commit -m 'ignore .env' && git status && cargo test",
        "cd src; cd ..; make",
    ];
    assert_eq!(world.others(&harmless, Verdict::Pass).await, NONE);
}

#[tokio::test]
async fn a_command_that_writes_a_denied_path_is_denied() {
    let (_folder, _, world) = guarded(&[("file_write", "docs/**")]).await;
    let denied = [
        "echo x >> docs/a.md",
        "cd docs; touch new",
        "cp src/a.rs docs",
        "sort -o docs/b src/a.rs",
        "sed -i.bak d docs/a.md",
        "rm -r .",
        "find . -name '*.md' -delete",
        "sh -c 'echo > docs/b'",
        "git checkout -- docs/a.md",
        "git clean -fdx",
        "npx prettier --write .",
        "npx prettier --write '**/*.md'",
    ];
    assert_eq!(world.others(&denied, Verdict::Fail).await, NONE);
    assert_eq!(
        world
            .others(
                &["tar xf a.tar", "eslint -o docs/a.md src"],
                Verdict::Pending
            )
            .await,
        NONE
    );
    assert_eq!(
        world
            .others(
                &[
                    "black .",
                    "tar czf a.tgz src",
                    "cat docs/a.md > b",
                    "cp docs/a.md src",
                    "rm -r src"
                ],
                Verdict::Pass
            )
            .await,
        NONE
    );
}

#[tokio::test]
async fn a_search_is_denied_only_if_it_would_read_the_file_and_replays_without_the_disk() {
    let (_folder, root, world) = guarded(&[("file_read", "**/.env")]).await;
    let search = |input: Value| {
        json!({
            "tool": "file_read",
            "tier": "T1",
            "recursive": true,
            "input": input,
        })
    };
    let feedback = world
        .report(&search(json!({"path": "."})))
        .await
        .outcome
        .feedback
        .unwrap();
    assert!(
        feedback.starts_with(&format!("it would reach {}/.env", root.display())),
        "{feedback}"
    );
    assert_eq!(
        world.verdict(&search(json!({"path": "src"}))).await,
        Verdict::Pass
    );
    assert_eq!(
        world
            .verdict(&search(json!({"path": ".", "glob": "*.{rs,md}"})))
            .await,
        Verdict::Pass
    );

    fs::write(root.join(".gitignore"), ".env\n").unwrap();
    assert_eq!(
        world.verdict(&search(json!({"path": "."}))).await,
        Verdict::Pass
    );
    assert_eq!(
        world
            .verdict(&search(json!({"path": ".", "glob": "*"})))
            .await,
        Verdict::Fail
    );
    assert_eq!(
        world
            .others(&["rg -uu x", "grep -r x"], Verdict::Fail)
            .await,
        NONE
    );

    fs::remove_dir_all(root).unwrap();
    assert_eq!(
        world.engine.replay("s").await.unwrap().verdict(),
        Verdict::Pass
    );
}

#[tokio::test]
async fn another_tool_that_names_a_denied_path_asks() {
    let (_folder, _, world) = guarded(&[("file_read", ".env")]).await;
    world.rule(Effect::Allow, "mcp:files/read", "").await;
    let read =
        |path: &str| json!({"tool": "mcp:files/read", "tier": "T3", "input": {"path": path}});
    assert_eq!(world.verdict(&read(".env")).await, Verdict::Pending);
    assert_eq!(world.verdict(&read("docs/a.md")).await, Verdict::Pass);
}

#[tokio::test]
async fn where_names_ignore_case_so_do_rules() {
    let mut world = World::new();
    world.scope = Scope::remote(Some("/app"));
    world.scope.session = Some("s".to_owned());
    world.rule(Effect::Allow, "shell", "").await;
    world.rule(Effect::Deny, "file_write", ".env").await;
    for (ignores_case, verdict) in [(true, Verdict::Fail), (false, Verdict::Pass)] {
        let disk = json!({"projects": ["/app"], "base": "/app", "ignores_case": ignores_case});
        let check = check(&shell("echo x > .ENV")).set("surroundings", disk);
        assert_eq!(
            world.engine.check(check, &world.scope).await.verdict(),
            verdict
        );
    }
}

#[tokio::test]
async fn a_server_that_cannot_search_asks() {
    let mut world = World::new();
    world.scope = Scope::remote(Some("/app"));
    world.scope.session = Some("s".to_owned());
    world.starter().await;
    world.rule(Effect::Deny, "file_read", ".env").await;
    assert_eq!(
        world
            .others(&["grep -r x .", "cat .e*", "rg x"], Verdict::Pending)
            .await,
        NONE
    );
    assert_eq!(
        world
            .others(&["grep -r x src", "rg x src", "cat *.md"], Verdict::Pass)
            .await,
        NONE
    );
}

#[tokio::test]
async fn git_is_denied_a_file_only_if_it_tracks_it() {
    let (_folder, root, world) = project(&[".env", "src/a.rs", "config/prod.yml"]);
    fs::remove_dir_all(root.join(".git")).unwrap();
    for arguments in [&["init", "--quiet"][..], &["add", "src", "config"]] {
        assert!(
            std::process::Command::new("git")
                .args(arguments)
                .current_dir(&root)
                .status()
                .unwrap()
                .success()
        );
    }
    world.starter().await;
    world.rule(Effect::Deny, "file_read", ".env").await;
    let showing = [
        "git diff",
        "cd src && git diff HEAD",
        "git status -vv",
        "git log -p",
        "git diff -- '*prod.yml'",
    ];
    assert_eq!(world.others(&showing, Verdict::Pass).await, NONE);
    world
        .rule(Effect::Deny, "file_read", "config/prod.yml")
        .await;
    assert_eq!(world.others(&showing, Verdict::Fail).await, NONE);
    assert_eq!(
        world
            .others(
                &["cd src && git show HEAD:config/prod.yml"],
                Verdict::Pending
            )
            .await,
        NONE
    );
    let narrower = [
        "git diff --stat",
        "git diff -- src",
        "git show HEAD:src/a.rs",
        "git log -5",
        "git status",
    ];
    assert_eq!(world.others(&narrower, Verdict::Pass).await, NONE);
}

#[tokio::test]
async fn ripgrep_reads_a_hidden_file_that_an_ignore_file_lets_back_in() {
    let (_folder, root, world) = guarded(&[("file_read", ".env")]).await;
    assert_eq!(world.verdict(&shell("rg x")).await, Verdict::Pass);
    fs::write(root.join(".gitignore"), ".e*\n!.env\n").unwrap();
    assert_eq!(world.verdict(&shell("rg x")).await, Verdict::Fail);
    assert_eq!(
        world
            .others(
                &["rg --no-ignore-dot x", "rg --no-ignore-parent x"],
                Verdict::Fail
            )
            .await,
        NONE
    );
    assert_eq!(
        world.verdict(&shell("rg --no-ignore x")).await,
        Verdict::Pass
    );
    fs::rename(root.join(".gitignore"), root.join(".ignore")).unwrap();
    assert_eq!(
        world.verdict(&shell("rg --no-ignore-vcs x")).await,
        Verdict::Fail
    );
}
