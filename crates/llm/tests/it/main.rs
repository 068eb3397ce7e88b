//! The client, against a loopback server that answers as the real ones do.
#![cfg(test)]

mod hub;
mod providers;

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    thread::{self, JoinHandle},
    time::Duration,
};

use gate_llm::{Chat, LlmError, Message, Reply};
use serde_json::{Value, json};

/// Each request's head and body.
type Requests = JoinHandle<Vec<(String, Value)>>;

/// Gives each answer in turn, and asks for no pause between tries.
fn serve(answers: Vec<(u16, Value)>) -> (String, Requests) {
    let as_sent = |(status, body): (u16, Value)| response(status, "", &body.to_string());
    serve_raw(answers.into_iter().map(as_sent).collect())
}

fn response(status: u16, headers: &str, body: &str) -> String {
    format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\nretry-after-ms: 0\r\n{headers}\
         Content-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

/// Sends each text in turn. After one that ends with a NUL, it stays silent until the client
/// leaves.
fn serve_raw(responses: Vec<String>) -> (String, Requests) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let answer = move |response: String| {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let head: Vec<String> = stream
            .by_ref()
            .lines()
            .map(Result::unwrap)
            .take_while(|line| !line.is_empty())
            .collect();
        let length = head
            .iter()
            .find_map(|line| line.strip_prefix("content-length: "))
            .map_or(0, |length| length.parse().unwrap());
        let request = serde_json::from_reader(stream.by_ref().take(length)).unwrap_or_default();

        write!(stream.get_mut(), "{}", response.trim_end_matches('\0')).unwrap();
        if response.ends_with('\0') {
            stream.read_to_end(&mut Vec::new()).ok();
        }
        (head.join("\n"), request)
    };
    (
        url,
        thread::spawn(move || responses.into_iter().map(answer).collect()),
    )
}

fn said(text: &str, reason: &str) -> (u16, Value) {
    (
        200,
        json!({"choices": [{"message": {"content": text}, "finish_reason": reason}]}),
    )
}

fn refusal(status: u16, message: &str) -> (u16, Value) {
    (
        status,
        json!({"error": {"code": status, "message": message}}),
    )
}

fn ask(chat: &Chat) -> Result<Reply, LlmError> {
    chat.complete(
        &[Message::user("hi")],
        Some(&json!({"type": "object"})),
        Duration::from_secs(20),
    )
}

#[test]
fn a_loading_or_busy_server_is_waited_for() {
    let (url, server) = serve(vec![
        refusal(503, "Loading model"),
        refusal(429, "slow down"),
        said("{}", "stop"),
    ]);
    let reply = ask(&Chat::new(url)).unwrap();
    assert_eq!((reply.text.as_str(), reply.is_cut_short), ("{}", false));
    let (head, body) = server.join().unwrap().remove(2);
    assert!(head.starts_with("POST /v1/chat/completions "));
    assert_eq!(
        body["response_format"]["json_schema"]["schema"],
        json!({"type": "object"})
    );
}

#[test]
fn a_reply_that_was_cut_short_says_so() {
    let (url, server) = serve(vec![said("```json", "length")]);
    let mut chat = Chat::new(format!("{url}/v1/"));
    chat.constrained = false;
    assert!(ask(&chat).unwrap().is_cut_short);
    assert_eq!(
        server.join().unwrap()[0].1,
        json!({"messages": [{"role": "user", "content": "hi"}]})
    );
}

#[test]
fn a_500_is_tried_only_a_few_times_and_no_error_holds_the_key() {
    let (url, server) = serve(vec![refusal(500, "bad key gate-llm"); 4]);
    let mut chat = Chat::new(url);
    chat.api_key_env = "CARGO_PKG_NAME".to_owned();
    assert!(
        ask(&chat)
            .unwrap_err()
            .to_string()
            .ends_with("answered 500: bad key [key]")
    );
    assert!(
        server.join().unwrap()[0]
            .0
            .contains("authorization: Bearer gate-llm")
    );
}

#[test]
fn a_url_that_could_hold_a_secret_or_another_kind_of_server_is_refused() {
    for url in [
        "localhost:8080",
        "http://me:secret@127.0.0.1",
        "http://127.0.0.1/v1?key=secret",
        "http://127.0.0.1/v1?api-version=1&key=secret",
        "http://127.0.0.1/v1?key=secret?api-version=1",
    ] {
        assert!(
            !Chat::new(url)
                .validate()
                .unwrap_err()
                .to_string()
                .contains("secret")
        );
    }
    assert!(matches!(
        ask(&Chat::new(serve(vec![(200, json!({"ok": true}))]).0)),
        Err(LlmError::Malformed { .. })
    ));
}

#[test]
fn no_reply_holds_the_key() {
    let mut chat = Chat::new(serve(vec![said("You sent Bearer gate-llm", "stop")]).0);
    chat.api_key_env = "CARGO_PKG_NAME".to_owned();
    assert_eq!(ask(&chat).unwrap().text, "You sent Bearer [key]");
}

#[test]
fn a_refusal_says_what_to_mend() {
    for (status, variable, ending) in [
        (
            401,
            "NO_SUCH_VARIABLE",
            "401: no; no key was sent, since NO_SUCH_VARIABLE is not set",
        ),
        (
            401,
            "CARGO_PKG_NAME",
            "401: no; check the key in CARGO_PKG_NAME",
        ),
        (
            308,
            "CARGO_PKG_NAME",
            "308: no; a redirect is not followed, so give the final `url`",
        ),
    ] {
        let mut chat = Chat::new(serve(vec![refusal(status, "no")]).0);
        chat.api_key_env = variable.to_owned();
        let error = ask(&chat).unwrap_err().to_string();
        assert!(error.ends_with(ending), "{error}");
    }
}
