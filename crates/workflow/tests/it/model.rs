use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::mpsc::{self, Receiver},
};

use gate_core::{Artifact, Scope, Verdict};
use gate_llm::Chat;
use gate_workflow::{Runner, Tally, WorkflowError};
use serde_json::json;

use crate::Folder;

/// A model that echoes faithfully, with each status and finish reason in turn.
fn serve(replies: &'static [(u16, &str)]) -> Chat {
    serve_and_tell(replies).0
}

/// Also gives the body of each request.
fn serve_and_tell(replies: &'static [(u16, &str)]) -> (Chat, Receiver<String>) {
    let (tell, requests) = mpsc::channel();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let chat = Chat::new(format!("http://{}", listener.local_addr().unwrap()));
    std::thread::spawn(move || {
        for (status, reason) in replies {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let head = stream
                .by_ref()
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty());
            let length = head
                .filter_map(|line| line.strip_prefix("content-length: ")?.parse::<u64>().ok())
                .sum();
            let mut request = String::new();
            stream
                .by_ref()
                .take(length)
                .read_to_string(&mut request)
                .unwrap();
            tell.send(request).ok();
            let echo =
                json!({"brief_echo": {"acceptance_criteria": ["Save the cart"]}}).to_string();
            let body =
                json!({"choices": [{"message": {"content": echo}, "finish_reason": reason}]});
            write!(
                stream.get_mut(),
                "HTTP/1.1 {status} X\r\nConnection: close\r\n\r\n{body}"
            )
            .unwrap();
        }
    });
    (chat, requests)
}

async fn arm(replies: &'static [(u16, &str)], runs: u32) -> Result<Tally, WorkflowError> {
    let folder = Folder::new("");
    folder.write("p.md", "{{brief}}");
    folder.write(
        "w.toml",
        "[[stage]]\nname = 'planner'\nproduces = 'plan'\nprompt = 'p.md'",
    );
    let workflow = folder.load()?;
    let brief = Artifact::from_bytes("b", "- [ ] Save the cart");
    Runner::new(&workflow, &folder.1, Scope::session("s"))
        .chat(serve(replies))
        .arm("planner", &[brief], runs)
        .await
}

#[tokio::test]
async fn the_schema_that_a_model_gets_lists_the_briefs_criteria() {
    let list = json!({"type": "array", "items": {"type": "string"}});
    let schema =
        json!({"properties": {"brief_echo": {"properties": {"acceptance_criteria": list}}}});
    let folder = Folder::new("");
    folder.write("p.md", "{{brief}}");
    folder.write("s.json", &schema.to_string());
    folder.write(
        "w.toml",
        "[[stage]]\nname = 'planner'\nproduces = 'plan'\nprompt = 'p.md'\nschema = 's.json'",
    );
    let workflow = folder.load().unwrap();

    let (chat, requests) = serve_and_tell(&[(200, "stop")]);
    let brief = Artifact::from_bytes("b", "- [ ] Save the cart");
    let runner = Runner::new(&workflow, &folder.1, Scope::session("s")).chat(chat);
    runner.arm("planner", &[brief], 1).await.unwrap();

    let request: String = requests.recv().unwrap().split_whitespace().collect();
    assert!(request.contains(r#""enum":["Savethecart"]"#), "{request}");
}

#[tokio::test]
async fn a_reply_that_was_cut_short_is_a_miss_even_with_a_whole_echo() {
    let tally = arm(&[(200, "stop"), (200, "length")], 2).await.unwrap();
    assert_eq!(
        (
            tally.verdict,
            tally.parseable,
            tally.matching,
            tally.cut_short
        ),
        (Verdict::Fail, 1, 1, 1)
    );
    assert!(tally.misses[0].reasons[0].contains("cut short"));
}

#[tokio::test]
async fn a_server_error_keeps_the_tally_and_forbids_a_pass() {
    let tally = arm(&[(200, "stop"), (404, ""), (200, "stop")], 3)
        .await
        .unwrap();
    assert_eq!(
        (
            tally.verdict,
            tally.runs,
            tally.parseable,
            tally.errors.len()
        ),
        (Verdict::Error, 2, 2, 1)
    );
    assert!(tally.errors[0].starts_with("b #2: ") && tally.errors[0].contains("answered 404"));

    let tally = arm(&[(200, "stop"), (404, ""), (404, ""), (404, "")], 5)
        .await
        .unwrap();
    assert_eq!(tally.errors[3], "b #5: not run, after 3 errors in a row");
    assert!(
        arm(&[(404, "")], 1)
            .await
            .unwrap_err()
            .to_string()
            .contains("answered 404")
    );
}

#[tokio::test]
async fn a_key_that_a_command_prints_is_not_recorded() {
    let folder =
        Folder::new("[[stage]]\nname = 'a'\nproduces = 'a'\nrun = ['printenv', 'CARGO_PKG_NAME']");
    let workflow = folder.load().unwrap();
    let mut chat = serve(&[]);
    chat.api_key_env = "CARGO_PKG_NAME".to_owned();
    let run = Runner::new(&workflow, &folder.1, Scope::session("s"))
        .chat(chat)
        .run()
        .await
        .unwrap();
    assert_eq!(run.artifacts["a"], "[key]\n");
}
