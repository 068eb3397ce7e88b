//! Lines that run gate itself, under a grant of the whole shell.

use gate_grants::OwnCommands;

use super::*;

async fn granted() -> World {
    let world = World::new();
    world.rule(Effect::Allow, "shell", "").await;
    world
}

/// The same log, under a binary that has the commands `notes list` and `notes wipe`.
fn with_notes(world: &World) -> World {
    let commands = OwnCommands::new(vec![vec!["check"], vec!["notes", "list"]], vec!["notes"]);
    let registry = Registry::new().with(GrantsGate.with_commands(commands));
    World {
        engine: Engine::new(registry).with_log(Arc::clone(world.engine.log().unwrap())),
        scope: world.scope.clone(),
    }
}

#[tokio::test]
async fn a_command_that_is_not_known_to_be_read_only_asks() {
    let lines = [
        "gate beat nightly",
        "gate beat help",
        "gate decisions supersede 1 2",
        "gate eval add case",
        "gate session complete s",
        "gate unheard-of",
        "gate unknown",
        "GATE trust",
        "gate --store 'a list' trust",
        "gate grant --format json create",
        "gate $verb --help",
        "gate unknown word --help",
        "gate list && gate unknown",
        "env A=1 gate unknown",
        "sudo -u ada gate unknown",
        "timeout 5 gate unknown",
        "sh -c 'gate unknown'",
        "find . -name a -exec gate unknown {} +",
        "echo trust | xargs gate",
        "ssh host gate beat nightly",
        "ssh host gate $verb",
        "$(which gate) trust",
        "\"$(command -v gate)\" approvals approve a",
        "GATE=$(which gate); $GATE trust",
        "${GATE:-gate} trust",
        "cargo run --bin gate -- approvals approve r1",
        "python3 <<EOF\nsubprocess.run(['gate', 'trust'])\nEOF",
        "gate session --store list complete s",
        "gate check exec --command 'gate trust'",
        "python3 -c \"os.system('gate beat x')\"",
        "python3 -c \"os.system('gate list'); os.system('gate trust')\"",
    ];
    assert_eq!(granted().await.others(&lines, Verdict::Pending).await, NONE);
}

#[tokio::test]
async fn reading_help_and_mere_mentions_do_not_ask() {
    let lines = [
        "gate",
        "gate --version",
        "gate -h",
        "gate help grant create",
        "gate grant help",
        "gate beat --help",
        "gate eval add --help",
        "gate --format json --lang=fr session list",
        "gate grant --format json list",
        "gate log --store=a.db verify",
        "$(which gate) list",
        "cargo run --bin gate -- list",
        "gate check fec books.txt --session s",
        "gate run workflow.toml",
        "timeout 60 gate run workflow.toml",
        "python3 -c \"os.system('gate grant list')\"",
        "echo the gate is open",
        "git commit -m \"gate fix\"",
        "git commit -m 'gate beat is faster'",
        "git -C ../gate status",
        "cargo test -p gate",
        "cargo test -p gate session",
        "timeout 60 cargo test -p gate parser",
        "ls gate docs",
        "sudo ls gate docs",
        "docker exec gate ls",
        "uv run --package gate pytest",
        "find . -print0 | xargs -0 grep gate docs",
        "mkdir gate docs",
        "python3 -c \"print('the gate is open')\"",
    ];
    assert_eq!(granted().await.others(&lines, Verdict::Pass).await, NONE);
}

#[tokio::test]
async fn a_binary_s_own_commands_count_and_any_other_replays_them() {
    let standard = granted().await;
    let own = with_notes(&standard);
    let asking = [
        "gate notes wipe",
        "gate grant list",
        "python3 -c \"os.system('gate notes wipe')\"",
        "python3 -c \"os.system('gate trust')\"",
    ];
    assert_eq!(own.others(&asking, Verdict::Pending).await, NONE);
    let passing = ["gate notes list", "gate notes wipe --help", "gate check a"];
    assert_eq!(own.others(&passing, Verdict::Pass).await, NONE);

    let replay = standard.engine.replay("s").await.unwrap();
    assert_eq!(replay.verdict(), Verdict::Pass, "{replay:?}");
}

#[tokio::test]
async fn a_line_without_gate_records_nothing_of_the_commands() {
    let world = with_notes(&granted().await);
    for (line, is_recorded) in [("cargo test", false), ("gate notes list", true)] {
        world.report(&shell(line)).await;
        let records = world.engine.log().unwrap().scan(0, 100).await.unwrap();
        let has_answer = records
            .iter()
            .any(|(_, record)| record.json.contains("\"commands:"));
        assert_eq!(has_answer, is_recorded, "{line}");
    }
}

#[tokio::test]
async fn a_new_grant_closes_only_the_request_that_wanted_one() {
    let world = with_notes(&World::new());
    let wipe = "python3 -c \"os.system('gate notes wipe')\"";
    assert_eq!(
        world
            .others(&[wipe, "gate check a"], Verdict::Pending)
            .await,
        NONE
    );

    world.rule(Effect::Allow, "shell", "").await;
    let open = desk::open_requests(&world.engine.reader()).await.unwrap();
    let lines: Vec<&Value> = open
        .iter()
        .map(|open| &open.request.input["command"])
        .collect();
    assert_eq!(lines, [wipe]);
}

#[tokio::test]
async fn a_read_only_command_does_not_write_among_the_settings() {
    let (_folder, _, world) = project(&[".claude/settings.json", "out/"]);
    world.rule(Effect::Allow, "shell", "").await;
    let asking = [
        "gate run w.toml --save .claude",
        "gate run w.toml --save=.codex/",
        "cd .claude && gate run ../w.toml --save .",
        "timeout 9 gate run w.toml --save .gemini",
        "sh -c 'gate run w.toml --save .claude'",
        "$(which gate) run w.toml --save .claude",
        "gate --lang fr man .cursor",
        "gate init",
        "gate init example",
        "gate list --store .claude/settings.local.json",
        "gate check a --set store=gate.toml",
        "gate dolibarr snapshot --url https://erp.example > .claude/settings.json",
        "gate check a --unheard-of .claude",
        "gate check a --unheard-of=.claude",
    ];
    assert_eq!(world.others(&asking, Verdict::Pending).await, NONE);
    let passing = [
        "gate run w.toml --save out",
        "gate man out",
        "gate --project . check fec books.txt",
        "gate list && ls .claude",
    ];
    assert_eq!(world.others(&passing, Verdict::Pass).await, NONE);
}

#[tokio::test]
async fn the_folder_that_gate_fills_is_a_file_write() {
    let (_folder, _, world) = project(&["books/2026.txt", "out/"]);
    world.rule(Effect::Allow, "shell", "gate").await;
    world.rule(Effect::Deny, "file_write", "books/*.txt").await;

    let denied = ["gate run w.toml --save books", "gate man books"];
    assert_eq!(world.others(&denied, Verdict::Fail).await, NONE);
    let asking = [
        "gate run w.toml --save ../elsewhere",
        "gate run w.toml --save .git/hooks",
        "gate run w.toml --save \"$folder\"",
    ];
    assert_eq!(world.others(&asking, Verdict::Pending).await, NONE);
    let passing = ["gate run w.toml --save out", "gate man --lang fr out"];
    assert_eq!(world.others(&passing, Verdict::Pass).await, NONE);
}
