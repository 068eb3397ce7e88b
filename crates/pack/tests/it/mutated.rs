//! Damaged months and checksum lists, and damaged text around a secret.

use std::fs;

use gate_core::{
    Digest, Event,
    log::{Batch, Log, MemoryLog},
};
use gate_pack::{Month, Request, Secrets};
use gate_testing::{accepted, block_on};
use serde_json::json;

const SECRET: &str = "planted4secret";
const DESCRIPTION: &str = r#"{"format": 1, "month": "2026-03"}"#;

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [
        "2026-03",
        "March 2026",
        &format!("{}  pack.json\n", Digest::of(DESCRIPTION)),
        "see https://me:pé@erp.example/?DOLAPIKEY=k1&a=b\nAuthorization: Basic dTpw\nmysql --password 'p 1'",
        "<a token=\"t1\"><password><![CDATA[pé]]></password></a>\nuser;secret\nzoé;s1\n\ndb:\n  password: |\n    p1\n",
    ];
    seeds.map(Vec::from).into()
}

pub fn read(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let month = accepted(text.parse::<Month>());
    assert!(month.is_none_or(|month| month.to_string().parse().ok() == Some(month)));
    month.is_some() || sums(bytes) || block_on(masked(&text))
}

fn sums(list: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("pack.json"), DESCRIPTION)
        .and(fs::write(folder.path().join("SHA256SUMS"), list))
        .unwrap();
    let is_sound =
        accepted(gate_pack::verify(folder.path())).is_some_and(|found| found.problems.is_empty());
    assert!(
        !is_sound
            || String::from_utf8_lossy(list)
                .to_lowercase()
                .contains(&Digest::of(DESCRIPTION).to_string())
    );
    is_sound
}

async fn masked(text: &str) -> bool {
    let log = MemoryLog::new();
    let folder = tempfile::tempdir().unwrap();
    let at = "2026-03-02T09:00:00Z".parse().unwrap();
    let event =
        Event::from_typed(&json!({"type": "NoteEvent", "text": format!("{text}{SECRET}{text}")}))
            .unwrap();
    log.append(Batch::new("note", at).event("s", event))
        .await
        .unwrap();
    let mut request = Request::new("2026-03".parse().unwrap(), folder.path().join("pack"), at);
    request.secrets = Secrets::from_variables([("GATE_TOKEN".into(), SECRET.into())]);
    let Some(pack) = accepted(gate_pack::write(&log, &request).await) else {
        return false;
    };
    for line in fs::read_to_string(pack.folder.join("SHA256SUMS"))
        .unwrap()
        .lines()
    {
        let file = fs::read(pack.folder.join(line.split_once("  ").unwrap().1)).unwrap();
        assert!(!String::from_utf8_lossy(&file).contains(SECRET), "{line}");
    }
    true
}

#[test]
fn no_wrong_list_verifies_and_no_text_uncovers_a_secret() {
    gate_testing::mutate(&seeds(), 60, read);
}
