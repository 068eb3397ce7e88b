//! Real processes write, are killed and run out of room. Whatever they were told is committed must
//! be there.

use std::{
    collections::BTreeSet,
    env,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, Command, Stdio},
    time::Duration,
};

use gate_core::log::{Log, LogError, Query, verify};
use gate_store::SqliteLog;

use crate::{note, scratch};

/// The child process. Each batch writes to two streams, so that half a batch would show.
#[tokio::test]
#[ignore = "started by the other tests of this module"]
async fn writer() {
    let [Ok(path), Ok(name), Ok(count)] =
        ["WRITER_STORE", "WRITER_NAME", "WRITER_COUNT"].map(env::var)
    else {
        return;
    };
    let log = SqliteLog::open(path).await.unwrap();
    let mut written = 0_u32;
    while written < count.parse().unwrap() {
        let text = format!("{name}-{written}");
        let mut batch = note("left", &text).expect("left", log.head("left").await.unwrap());
        batch.events.extend(note("right", &text).events);
        match log.append(batch.blob(text.repeat(200).into())).await {
            Ok(_) => std::io::stdout()
                .write_all(format!("\nacknowledged {text}\n").as_bytes())
                .unwrap(),
            Err(LogError::Conflict { .. }) => continue,
            Err(error) => return writeln!(std::io::stdout(), "\nrefused {error}").unwrap(),
        }
        written += 1;
    }
}

fn start(store: &Path, name: &str, count: u32, shell_prelude: &str) -> Child {
    Command::new("sh")
        .args([
            "-c",
            &format!("{shell_prelude}\nexec \"$0\" --exact --ignored durability::writer"),
        ])
        .arg(env::current_exe().unwrap())
        .envs([
            ("WRITER_STORE", store.to_str().unwrap()),
            ("WRITER_NAME", name),
            ("WRITER_COUNT", &count.to_string()),
        ])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

fn acknowledged(lines: impl IntoIterator<Item = impl AsRef<str>>) -> impl Iterator<Item = String> {
    lines.into_iter().filter_map(|line| {
        line.as_ref()
            .strip_prefix("acknowledged ")
            .map(str::to_owned)
    })
}

fn output(child: Child) -> String {
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

/// Checks the chains and that no batch is partial, and returns what is stored.
async fn stored(path: &Path) -> BTreeSet<String> {
    let log = SqliteLog::open(path).await.unwrap();
    assert_eq!(verify(&log, None).await.unwrap().problems, [""; 0]);
    let texts = async |stream| -> Vec<String> {
        let events = log.events(&Query::stream(stream)).await.unwrap();
        events
            .iter()
            .map(|stored| stored.event.fields["text"].as_str().unwrap().to_owned())
            .collect()
    };
    let left = texts("left").await;
    assert_eq!(left, texts("right").await);
    left.into_iter().collect()
}

#[tokio::test]
async fn two_hundred_kills_lose_no_acknowledged_event() {
    let (_folder, path) = scratch();
    let mut promised = BTreeSet::new();
    let mut rng = fastrand::Rng::with_seed(9);
    for round in 0..200 {
        let mut child = start(&path, &format!("k{round}"), u32::MAX, "");
        let mut acknowledgements = acknowledged(
            BufReader::new(child.stdout.take().unwrap())
                .lines()
                .map(Result::unwrap),
        );
        promised.insert(
            acknowledgements
                .next()
                .expect("the store opens after a kill"),
        );
        std::thread::sleep(Duration::from_micros(rng.u64(..4000)));
        child.kill().unwrap();
        child.wait().unwrap();
        promised.extend(acknowledgements);
    }
    assert!(promised.is_subset(&stored(&path).await));
}

#[tokio::test]
async fn sixteen_writers_create_one_store_and_lose_nothing() {
    let (_folder, path) = scratch();
    let children: Vec<Child> = (0..16)
        .map(|writer| start(&path, &format!("w{writer}"), 25, ""))
        .collect();
    let printed: String = children.into_iter().map(output).collect();
    let promised: BTreeSet<String> = acknowledged(printed.lines()).collect();
    assert_eq!(promised.len(), 16 * 25, "{printed}");
    assert_eq!(promised, stored(&path).await);
}

/// A limit on file size makes writes fail part-way as a full disk does, and needs no privilege.
#[tokio::test]
async fn a_full_disk_refuses_the_append_and_loses_nothing() {
    for blocks in [150, 333, 700, 1501] {
        let (_folder, path) = scratch();
        let printed = output(start(
            &path,
            "full",
            u32::MAX,
            &format!("trap '' XFSZ; ulimit -f {blocks}"),
        ));
        assert!(
            printed.contains("refused cannot use the store"),
            "{printed}"
        );
        let promised: BTreeSet<String> = acknowledged(printed.lines()).collect();
        assert!(!promised.is_empty());
        assert_eq!(promised, stored(&path).await);
        assert_eq!(
            acknowledged(output(start(&path, "later", 3, "")).lines()).count(),
            3
        );
    }
}
