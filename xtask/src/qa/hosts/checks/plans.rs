//! The hook for plans sends back a plan that forgets a criterion, and leaves a whole one to the
//! agent's user.

use std::{fs, net::TcpListener, thread, time::Instant};

use anyhow::{Context, Result};
use serde_json::json;

use super::check;
use crate::{
    json::items,
    qa::hosts::{
        Scratch,
        agents::{Call, ClaudeCode, ToolUse},
        home::Home,
        http::Server,
        session::{POLL, Session, TIMEOUT},
    },
};

const AGENT: ClaudeCode = ClaudeCode::Plan;

const BRIEF: &str = "## Acceptance criteria\n\n- AC-1: A basket is kept for a week\n\
                     - AC-2: A guest's basket is never mailed\n";
const DECISION: &str = "# Baskets in PostgreSQL\n\n## Status\n\nAccepted\n\n## Decision\n\n\
                        We keep every basket in PostgreSQL.\n";
const HALF_PLAN: &str = "# Baskets\n\n1. Keep baskets in Redis (AC-1)\n";
const WHOLE_PLAN: &str = "# Baskets\n\n1. Keep baskets in Redis (AC-1)\n2. Skip guests (AC-2)\n";

pub fn run(scratch: &Scratch) {
    check(
        &AGENT,
        "a plan that forgets a criterion, then a whole one",
        "sent back with the criterion: true, and the decision: true; its user is asked: true, and \
         told of the check: true; approved unasked: false; once approved, the decision is shown \
         again: true",
        || sent_back_then_asked(scratch),
    );
    check(
        &AGENT,
        "a whole plan, while the embedder never answers",
        "its user is asked: true, and told that decisions were not searched: true; approved \
         unasked: false",
        || stalled_embedder(scratch),
    );
}

fn sent_back_then_asked(scratch: &Scratch) -> Result<String> {
    let home = &project(scratch)?;
    let mut session = Session::new(home);

    propose(&mut session, HALF_PLAN)?;
    let told = session.result()?;
    let has_criterion = told.contains("A guest's basket is never mailed");
    let has_decision = told.contains("We keep every basket in PostgreSQL");
    let mentions = |session: &mut Session| -> Result<usize> {
        Ok(session
            .transcript()?
            .matches("every basket in PostgreSQL")
            .count())
    };
    let mentions_before = mentions(&mut session)?;

    propose(&mut session, WHOLE_PLAN)?;
    let is_asked = await_screen(home, "proceed?")?;
    let is_approved = session.has_result();

    session.press_enter()?;
    session.result()?;
    // The agent shows a hook's message only once its question is answered.
    let is_told = await_screen(home, "covers")?;
    let is_shown_again = mentions(&mut session)? > mentions_before;

    Ok(format!(
        "sent back with the criterion: {has_criterion}, and the decision: {has_decision}; its user \
         is asked: {is_asked}, and told of the check: {is_told}; approved unasked: {is_approved}; \
         once approved, the decision is shown again: {is_shown_again}"
    ))
}

fn stalled_embedder(scratch: &Scratch) -> Result<String> {
    let home = &project(scratch)?;
    let silent = TcpListener::bind("127.0.0.1:0")?;
    set_embedder(home, &format!("http://{}", silent.local_addr()?))?;

    let mut session = Session::new(home);
    propose(&mut session, WHOLE_PLAN)?;
    let is_asked = await_screen(home, "proceed?")?;
    let is_approved = session.has_result();

    session.press_enter()?;
    let is_told = await_screen(home, "searched")?;
    Ok(format!(
        "its user is asked: {is_asked}, and told that decisions were not searched: {is_told}; \
         approved unasked: {is_approved}"
    ))
}

/// With a brief, one earlier decision, and the hook.
fn project(scratch: &Scratch) -> Result<Home<'_>> {
    let home = Home::new(scratch, &AGENT)?;
    home.write("brief.md", BRIEF)?;
    home.write("gate.toml", "[plan]\nbrief = \"brief.md\"\n")?;
    home.write("adr/0001-baskets.md", DECISION)?;
    set_embedder(&home, &start_embedder()?)?;
    home.gate("decisions import adr")?;
    home.install_hook("--plans")?;
    Ok(home)
}

fn set_embedder(home: &Home, url: &str) -> Result<()> {
    let settings = format!("[router.embedder]\nbackend = \"llamacpp\"\nurl = \"{url}\"\n");
    home.write("~/.config/gate/gate.toml", settings)
}

/// Returns its URL.
fn start_embedder() -> Result<String> {
    let server = Server::start()?;
    let url = server.url.clone();
    thread::spawn(move || {
        while let Some(request) = server.next(TIMEOUT) {
            let mut data = Vec::new();
            for (index, text) in items(&request.body, "/input").enumerate() {
                let embedding = word_counts(text.as_str().unwrap_or_default());
                data.push(json!({"index": index, "embedding": embedding}));
            }
            request.respond_json(&json!({"data": data})).ok();
        }
    });
    Ok(url)
}

/// Enough of an embedding for texts with no word in common to differ.
fn word_counts(text: &str) -> Vec<u32> {
    let mut counts = vec![0; 512];
    for word in text.split_whitespace() {
        let place = word.bytes().map(usize::from).sum::<usize>() % counts.len();
        if let Some(count) = counts.get_mut(place) {
            *count += 1;
        }
    }
    counts
}

/// As the model does: writes the plan in the file that the agent names, then asks to leave plan
/// mode.
fn propose(session: &mut Session, plan: &str) -> Result<()> {
    let transcript = session.transcript()?;
    let file = transcript
        .split([' ', '\\', '"', '`'])
        .map(|word| word.trim_end_matches('.'))
        .find(|word| word.contains("/plans/") && word.ends_with(".md"))
        .context("the agent named no file for the plan")?;

    let native = |name, input| Call::Native(ToolUse::new(name, input));
    session.call(&native(
        "Write",
        json!({"file_path": file, "content": plan}),
    ))?;
    session.call(&native(
        "ToolSearch",
        json!({"query": "select:ExitPlanMode"}),
    ))?;
    session.send(&native("ExitPlanMode", json!({})))
}

fn await_screen(home: &Home, word: &str) -> Result<bool> {
    let deadline = Instant::now() + TIMEOUT;
    while Instant::now() < deadline {
        if String::from_utf8_lossy(&fs::read(home.agent_log())?).contains(word) {
            return Ok(true);
        }
        thread::sleep(POLL);
    }
    Ok(false)
}
