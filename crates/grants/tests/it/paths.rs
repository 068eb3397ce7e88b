use std::os::unix::fs::symlink;

use super::*;

fn write(path: &str) -> Value {
    json!({"tool": "file_write", "tier": "T3", "input": {"path": path}})
}

#[tokio::test]
async fn a_path_is_judged_by_where_it_really_is() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("app");
    fs::create_dir_all(root.join("src/deep")).unwrap();
    for (target, link) in [
        ("../..", "src/up"),
        ("../../nowhere/new", "src/dangling"),
        ("loop", "src/loop"),
        ("src/deep", "inner"),
        (".env", "src/settings"),
    ] {
        symlink(target, root.join(link)).unwrap();
    }
    let world = World::in_project(&root);
    world.rule(Effect::Allow, "file_write", "src/").await;
    world.rule(Effect::Deny, "file_write", "**/.env").await;
    for (path, verdict) in [
        ("./src/new/a.rs", Verdict::Pass),
        ("inner/a.rs", Verdict::Pass),
        ("inner/../a.rs", Verdict::Pass),
        ("src/../a.rs", Verdict::Pending),
        ("src2/a.rs", Verdict::Pending),
        ("src/up/a.rs", Verdict::Pending),
        ("src/dangling", Verdict::Pending),
        ("src/loop", Verdict::Pending),
        ("src/gate.toml", Verdict::Pending),
        ("", Verdict::Pending),
        ("src/settings", Verdict::Fail),
        (".env/x", Verdict::Fail),
    ] {
        assert_eq!(world.verdict(&write(path)).await, verdict, "{path}");
    }
    let patch =
        json!({"tool": "file_write", "tier": "T3", "input": {"paths": ["src/a.rs", "README.md"]}});
    assert_eq!(world.verdict(&patch).await, Verdict::Pending);

    fs::remove_dir_all(&root).unwrap();
    assert_eq!(
        world.engine.replay("s").await.unwrap().verdict(),
        Verdict::Pass
    );
}

#[tokio::test]
async fn a_folder_s_grant_reaches_its_sub_folders_and_no_other_repository() {
    let folder = tempfile::tempdir().unwrap();
    for inside in ["app/sub", "app/vendor/.git", "app-2"] {
        fs::create_dir_all(folder.path().join(inside)).unwrap();
    }
    fs::write(folder.path().join("app/vendor/.git/HEAD"), "").unwrap();
    let mut world = World::in_project(&folder.path().join("app"));
    world
        .make(Terms::new(GrantScope::Project, &world.scope, "file_write", Tier::T3).unwrap())
        .await;
    for (project, verdict) in [
        ("app/sub", Verdict::Pass),
        ("app/vendor", Verdict::Pending),
        ("app-2", Verdict::Pending),
    ] {
        world.scope.project = Some(dunce::canonicalize(folder.path().join(project)).unwrap());
        assert_eq!(world.verdict(&write("a")).await, verdict, "{project}");
    }
}

#[tokio::test]
async fn a_deny_rule_follows_the_path_s_project_and_a_grant_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let top = dunce::canonicalize(folder.path()).unwrap();
    for inside in [
        "app/.git/worktrees/w",
        "app/vendor/lib/.git",
        "tree",
        "other/.git",
    ] {
        fs::create_dir_all(top.join(inside)).unwrap();
    }
    for repository in ["app", "app/vendor/lib", "other"] {
        fs::write(top.join(repository).join(".git/HEAD"), "").unwrap();
    }
    fs::write(top.join("tree/.git"), "gitdir: ../app/.git/worktrees/w\n").unwrap();
    fs::write(top.join("app/.git/worktrees/w/commondir"), "../..\n").unwrap();
    let at = |path: &str| write(top.join(path).to_str().unwrap());
    let mut world = World::in_project(&top.join("app"));
    let whole = Terms::new(GrantScope::Project, &world.scope, "file_write", Tier::T3).unwrap();
    for glob in ["secrets/**", top.join("app/keys/**").to_str().unwrap()] {
        let mut deny = whole.clone().path(glob).unwrap();
        deny.effect = Effect::Deny;
        world.make(deny).await;
    }
    world.make(whole).await;
    world.rule(Effect::Deny, "file_write", ".env").await;
    for (project, checkout) in [
        ("app", "app"),
        ("app", "tree"),
        ("app/vendor/lib", "app/vendor/lib"),
        ("", ""),
    ] {
        (world.scope.project, world.scope.checkout) =
            (Some(top.join(project)), Some(top.join(checkout)));
        for path in [
            "app/secrets/k",
            "tree/secrets/k",
            "tree/keys/k",
            "other/.env",
        ] {
            assert_eq!(
                world.verdict(&at(path)).await,
                Verdict::Fail,
                "{path} from {checkout}"
            );
        }
        let elsewhere = if project == "app" {
            Verdict::Pass
        } else {
            Verdict::Pending
        };
        assert_eq!(
            world.verdict(&at("app/a")).await,
            elsewhere,
            "from {checkout}"
        );
        assert_eq!(
            world.verdict(&at("other/secrets/k")).await,
            Verdict::Pending,
            "from {checkout}"
        );
    }
}

#[tokio::test]
async fn a_suggested_path_is_not_taken_for_an_option() {
    let report = World::new().report(&write("-x/a")).await;
    assert!(
        report
            .outcome
            .feedback
            .unwrap()
            .ends_with(" '--path=-x/**'")
    );
}

#[tokio::test]
async fn a_folder_in_other_letters_is_the_same_folder_where_the_disk_says_so() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("src/secret")).unwrap();
    let world = World::in_project(folder.path());
    world.rule(Effect::Allow, "file_write", "src/").await;
    world.rule(Effect::Deny, "file_write", "src/secret/").await;
    let expected = if folder.path().join("src/SECRET").exists() {
        Verdict::Fail
    } else {
        Verdict::Pass
    };
    assert_eq!(world.verdict(&write("src/SECRET/key")).await, expected);
}
