use std::{fs, os::unix::fs::symlink};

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
    let patch = json!({"tool": "file_write", "tier": "T3", "input": {"paths": ["src/a.rs", "README.md"]}});
    assert_eq!(world.verdict(&patch).await, Verdict::Pending);

    fs::remove_dir_all(&root).unwrap();
    assert_eq!(world.engine.replay("s").await.unwrap().verdict(), Verdict::Pass);
}

#[tokio::test]
async fn a_folder_s_grant_reaches_its_sub_folders_and_no_other_repository() {
    let folder = tempfile::tempdir().unwrap();
    for inside in ["app/sub", "app/vendor/.git", "app-2"] {
        fs::create_dir_all(folder.path().join(inside)).unwrap();
    }
    let mut world = World::in_project(&folder.path().join("app"));
    world.make(Terms::new(GrantScope::Project, &world.scope, "file_write", Tier::T3).unwrap()).await;
    for (project, verdict) in
        [("app/sub", Verdict::Pass), ("app/vendor", Verdict::Pending), ("app-2", Verdict::Pending)]
    {
        world.scope.project = Some(folder.path().join(project).canonicalize().unwrap());
        assert_eq!(world.verdict(&write("a")).await, verdict, "{project}");
    }
}
