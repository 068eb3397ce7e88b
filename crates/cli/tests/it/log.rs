//! What `gate log verify` finds with no checkpoint, where checkpoints are kept, and stores that
//! cannot be written.

use super::*;

#[test]
fn a_missing_artifact_is_damage_whatever_its_size() {
    for padding in [0, 2 << 20] {
        let sandbox = Sandbox::new();
        sandbox.write("plan.json", format!("[{}]", " ".repeat(padding)));
        sandbox.run(&format!("{FAILING} --session s --store gate.db"));
        assert_eq!(
            sandbox.json("log verify --store gate.db")["verdict"],
            "pass"
        );
        let schema = fs::read(sandbox.path("schema.json")).unwrap();
        let db = rusqlite::Connection::open(sandbox.path("gate.db")).unwrap();
        db.execute("DELETE FROM blobs WHERE bytes <> ?", [schema])
            .unwrap();
        let found = sandbox.json("log verify --store gate.db");
        let plan = gate_core::Digest::of(fs::read(sandbox.path("plan.json")).unwrap());
        assert!(
            found["problems"][0]
                .as_str()
                .unwrap()
                .contains(&format!("the artifact {plan} of")),
            "{found}"
        );
    }
}

#[test]
fn the_digest_and_a_pack_each_carry_a_checkpoint() {
    let sandbox = Sandbox::new();
    let gate = |line: &str| {
        let mut gate = sandbox.command(line);
        gate.env("GATE_NOW", "2026-03-01T09:00:00Z");
        json(gate)
    };
    gate(&format!("{FAILING} --session s"));
    let head = gate("log head");
    assert_eq!(gate("pack 2026-03 --out pack")["checkpoint"], head);
    let head = gate("log head");
    let digest = gate("digest");
    assert!(
        digest["checkpoint"] == head
            && digest["text"]
                .as_str()
                .unwrap()
                .contains(head.as_str().unwrap())
    );
}

#[cfg(unix)]
#[test]
fn a_read_only_store_of_either_format_is_verified_exported_and_replayed() {
    use std::os::unix::{
        fs::{MetadataExt, PermissionsExt},
        process::CommandExt,
    };
    const NOBODY: u32 = 65534;
    let sandbox = Sandbox::new();
    let set_mode = |name: &str, mode| {
        fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(mode)).unwrap()
    };
    set_mode("", 0o755);
    // Another user may be unable to reach the build folder.
    fs::hard_link(env!("CARGO_BIN_EXE_gate"), sandbox.path("gate"))
        .or_else(|_| fs::copy(env!("CARGO_BIN_EXE_gate"), sandbox.path("gate")).map(drop))
        .unwrap();
    let original = fs::read(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/fixtures/format-1/gate.db"
    ))
    .unwrap();
    for (folder, is_migrated, has_wal) in [
        ("old", false, false),
        ("new", true, false),
        ("live", true, true),
    ] {
        let store = format!("{folder}/gate.db");
        sandbox.write(&store, &original);
        if is_migrated {
            // An open connection keeps the last commits in the WAL, as in a copy of a store that is
            // in use.
            sandbox.write("open.db", &original);
            let open = rusqlite::Connection::open(sandbox.path("open.db")).unwrap();
            open.execute_batch("SELECT count(*) FROM events").unwrap();
            let open = has_wal.then_some(open);
            sandbox.run(&format!("{FAILING} --session s --store open.db"));
            sandbox.write(&store, fs::read(sandbox.path("open.db")).unwrap());
            if open.is_some() {
                sandbox.write(
                    &format!("{store}-wal"),
                    fs::read(sandbox.path("open.db-wal")).unwrap(),
                );
                set_mode(&format!("{store}-wal"), 0o444);
            }
        }
        set_mode(&store, 0o444);
        set_mode(folder, 0o555);
        let run = |line: &str| {
            let mut gate = Command::new(sandbox.path("gate"));
            gate.args(line.split(' '))
                .args(["--store", &store])
                .current_dir(sandbox.path(""))
                .env_clear();
            gate.env("HOME", sandbox.path("home"));
            // Permissions do not bind root.
            if sandbox.path("").metadata().unwrap().uid() == 0 {
                gate.uid(NOBODY).gid(NOBODY);
            }
            gate.output().unwrap()
        };
        for line in [
            "log verify",
            "log head",
            "log export",
            if is_migrated {
                "replay s"
            } else {
                "replay books"
            },
        ] {
            let output = run(line);
            assert!(output.status.success(), "{folder}: {line}: {output:?}");
        }
        assert!(
            String::from_utf8_lossy(&run("session complete books").stderr).contains("read-only")
        );
        assert_eq!(
            fs::read_dir(sandbox.path(folder)).unwrap().count(),
            1 + usize::from(has_wal)
        );
        set_mode(folder, 0o755);
    }
}
