use std::time::Duration;

use gate_client::Client;
use gate_grants::Authorization;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::{listen, shell};

const TOKEN: &str = "agent-planted/0123456789";

/// Gives each connection the next of these answers, and then stalls.
async fn mock(answers: Vec<String>) -> Client {
    let (listener, url) = listen().await;
    tokio::spawn(async move {
        for answer in answers {
            let (mut stream, _) = listener.accept().await.unwrap();
            assert!(stream.read(&mut [0; 1]).await.unwrap() > 0);
            stream.write_all(answer.as_bytes()).await.unwrap();
            stream.shutdown().await.unwrap();
            stream.read_to_end(&mut Vec::new()).await.ok();
        }
        std::future::pending::<()>().await;
    });
    Client::new(&url, TOKEN).unwrap()
}

fn answer(status: &str, body: impl ToString) -> String {
    let body = body.to_string();
    format!(
        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

fn report(gate: &str, session: &str, verdict: &str) -> String {
    let report = json!({
        "gate": gate,
        "session": session,
        "verdict": verdict,
        "mode": "enforce",
        "retryable": false,
        "findings": [],
        "counts": {},
        "summary": {"reason": "tier:T1", "requestId": "r1"},
        "events": [],
    });
    answer("200 OK", report)
}

async fn assert_denied(client: &Client, words: &str) {
    let Authorization::Deny(reason) = shell(client, "make", true).await else {
        panic!("not denied: {words}")
    };
    assert!(
        reason.contains(words) && reason.contains("127.0.0.1") && !reason.contains("planted"),
        "{words}: {reason}"
    );
}

#[tokio::test]
async fn every_wrong_answer_denies_with_its_cause_and_no_token() {
    let pending = || report("grants", "s", "pending");
    let passing = mock(vec![
        pending(),
        answer("200 OK", r#"{"open": false}"#),
        report("grants", "s", "pass"),
    ])
    .await;
    assert_eq!(
        shell(&passing, "make", true).await,
        Authorization::Allow("tier:T1".into())
    );
    for (answers, words) in [
        (
            vec![answer(
                "401 No",
                json!({"error": format!("{TOKEN} is wrong")}),
            )],
            "401: [key] is wrong",
        ),
        (vec![answer("403 No", "")], "403: Forbidden"),
        (
            vec![answer("429 No", json!({"error": "too many"}))],
            "429: too many",
        ),
        (
            vec![answer("502 No", format!("<p>{TOKEN}"))],
            "502: Bad Gateway",
        ),
        (vec![answer("500 No", json!({"verdict": "pass"}))], "500"),
        (
            vec![
                answer("307 Moved\r\nLocation: /again", ""),
                report("grants", "s", "pass"),
            ],
            "redirect is not followed",
        ),
        (vec![answer("200 OK", "<html>")], "as a gate server does"),
        (
            vec![answer("200 OK", json!(TOKEN))],
            "as a gate server does",
        ),
        (
            vec![answer("200 OK", json!({"verdict": "pass"}))],
            "missing field",
        ),
        (vec![report("schema", "s", "pass")], "of the gate `schema`"),
        (vec![report("grants", "other", "pass")], "another session"),
        (vec!["SSH-2.0\r\n\r\n".to_owned()], "no usable answer"),
        (
            vec![String::new(), String::new(), report("grants", "s", "pass")],
            "unreachable",
        ),
        (vec![pending(), answer("429 No", "")], "429"),
        (
            vec![pending(), answer("200 OK", "{}")],
            "missing field `open`",
        ),
    ] {
        assert_denied(&mock(answers).await, words).await;
    }
}

#[tokio::test]
async fn a_server_that_stalls_or_is_gone_denies() {
    assert_denied(
        &mock(Vec::new()).await.timeout(Duration::from_millis(50)),
        "did not answer within",
    )
    .await;
    let (listener, url) = listen().await;
    drop(listener);
    assert_denied(&Client::new(&url, TOKEN).unwrap(), "unreachable").await;
}

#[test]
fn an_unfit_url_or_token_is_refused_and_not_quoted() {
    for (url, token, words) in [
        ("http://ada:planted@127.0.0.1:1", TOKEN, "no password"),
        ("127.0.0.1:1", TOKEN, "must be like"),
        ("http://127.0.0.1:1", " ", "is missing; set GATE_TOKEN"),
        ("http://127.0.0.1:1", "planted\ntwice", "a character"),
    ] {
        let error = Client::new(url, token).unwrap_err().to_string();
        assert!(
            error.contains(words) && !error.contains("planted"),
            "{error}"
        );
    }
}
