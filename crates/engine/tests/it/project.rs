use std::{fs, path::Path};

use gate_engine::Project;

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn sub_folders_and_worktrees_have_one_root_and_an_impostor_has_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let top = dunce::canonicalize(folder.path()).unwrap();
    write(&top.join("app/src/main.rs"), "");
    write(&top.join("app/.git/HEAD"), "ref: refs/heads/main\n");
    write(&top.join("app/.git/worktrees/fix/commondir"), "../..\n");
    write(
        &top.join("app/.git/worktrees/fix/gitdir"),
        &format!("{}\n", top.join("fix/.git").display()),
    );
    for claimant in ["fix", "impostor"] {
        write(
            &top.join(claimant).join(".git"),
            "gitdir: ../app/.git/worktrees/fix\n",
        );
    }
    let root = |name: &str| Project::of(&top.join(name)).unwrap().root;
    assert_eq!(
        ["app", "app/src", "fix"].map(root),
        ["app"; 3].map(|name| top.join(name))
    );
    assert_eq!(root("impostor"), top.join("impostor"));
    assert!(
        Project::of(&top.join("absent"))
            .unwrap_err()
            .to_string()
            .contains("absent")
    );
}

#[test]
fn a_git_entry_that_holds_nothing_neither_joins_folders_nor_splits_a_repository() {
    let folder = tempfile::tempdir().unwrap();
    let top = dunce::canonicalize(folder.path()).unwrap();
    for empty in [".git", "loose", "app/sub/.git"] {
        fs::create_dir_all(top.join(empty)).unwrap();
    }
    write(&top.join("app/.git/HEAD"), "ref: refs/heads/main\n");
    write(&top.join("app/blank/.git"), "");
    write(&top.join("app/stale/.git"), "gitdir: ../gone\n");

    let root = |name: &str| Project::of(&top.join(name)).unwrap().root;
    assert_eq!(root("loose"), top.join("loose"));
    for inside in ["app/sub", "app/blank", "app/stale"] {
        assert_eq!(root(inside), top.join("app"), "{inside}");
    }
}
