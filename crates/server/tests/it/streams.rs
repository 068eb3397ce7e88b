use futures_util::StreamExt;

use super::*;

const LEDGER: &str = "/sessions/__grant_ledger__/events";

async fn grant(api: &Api, tool: usize) {
    api.done(
        "POST /grants",
        json!({"scope": "GLOBAL", "tool": format!("tool{tool}"), "tier": "T3"}),
    )
    .await;
}

#[tokio::test]
async fn events_come_in_pages() {
    let api = Api::new();
    for tool in 1..=5 {
        grant(&api, tool).await;
    }
    for (query, expected) in [
        ("", json!([1, 2, 3, 4, 5])),
        ("after=1&limit=2", json!([2, 3])),
        ("last=2", json!([4, 5])),
        ("after=5", json!([])),
    ] {
        let page = api.get(&format!("{LEDGER}?{query}")).await;
        assert_eq!(
            Value::from_iter(
                page.as_array()
                    .unwrap()
                    .iter()
                    .map(|event| event["seq"].clone())
            ),
            expected
        );
    }
    let full = api
        .open(request(OPERATOR, &format!("GET {LEDGER}?limit=2")), "")
        .await;
    assert_eq!(full.headers()["Link"], "<?after=2&limit=2>; rel=\"next\"");
}

#[tokio::test]
async fn a_live_stream_resumes_after_the_last_id_and_goes_on() {
    let api = Api::new();
    grant(&api, 1).await;
    grant(&api, 2).await;
    let follow = request(OPERATOR, &format!("GET {LEDGER}"))
        .header("Accept", "text/event-stream")
        .header("Last-Event-ID", "1");
    let mut live = api.open(follow, "").await.into_body().into_data_stream();
    grant(&api, 3).await;
    for seq in 2..=3 {
        let event = String::from_utf8(live.next().await.unwrap().unwrap().into()).unwrap();
        assert!(
            event.starts_with(&format!("id: {seq}\ndata: {{"))
                && event.contains(&format!("tool{seq}")),
            "{event}"
        );
    }
}
