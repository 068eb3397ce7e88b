use gate_core::{Event, log::Batch};

use super::*;

async fn granted(api: &Api, commands: &[&str]) {
    let grant = json!({"scope": "global", "tool": "shell", "tier": "T3", "command": "make"});
    api.done("POST /grants", grant).await;
    for command in commands {
        assert_eq!(api.call(shell(command)).await["verdict"], "pass");
    }
}

#[tokio::test]
async fn a_search_of_a_long_log_comes_in_pages_and_skips_nothing() {
    let engine = engine();
    let api = Api(server_on(engine.clone()).into_router());
    granted(&api, &["make a", "make b", "make c"]).await;
    let note = Event::from_typed(&json!({"type": "NoteEvent"})).unwrap();
    let mut notes = Batch::new("notes", engine.now());
    notes.events = vec![("other".to_owned(), note); 10_000];
    engine.log().unwrap().append(notes).await.unwrap();

    let mut pages = Vec::new();
    let mut path = "/calls?limit=2".to_owned();
    loop {
        let found = api.get(&path).await;
        let entries = found["entries"].as_array().unwrap().iter();
        pages.push(Value::from_iter(entries.map(|one| one["subject"].clone())));
        match found["next"].as_u64() {
            Some(next) => path = format!("/calls?limit=2&before={next}"),
            None => break,
        }
    }
    assert_eq!(json!(pages), json!([[], ["make c", "make b"], ["make a"]]));
}

#[tokio::test]
async fn a_decision_at_the_edge_of_a_range_has_its_call() {
    let api = Api::new();
    granted(&api, &["make a", "make b"]).await;
    assert_eq!(api.get("/sessions/s/calls?limit=1").await, json!([]));
    let entries = api.get("/sessions/s/calls?after=1&limit=2").await;
    assert_eq!(entries.as_array().unwrap().len(), 1);
    assert_eq!(entries[0]["seq"], 2);
    assert_eq!(entries[0]["subject"], "make a");
}
