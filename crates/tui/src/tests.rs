#![cfg(test)]

use std::sync::Arc;

use gate_core::{Artifact, GateError, Scope, Verdict, log::MemoryLog};
use gate_engine::{Check, Engine, Registry, SchemaGate};
use gate_grants::{ApprovalGate, Call, Diffs, GrantsGate, Tier};
use ratatui::{
    Terminal,
    backend::TestBackend,
    crossterm::event::{KeyCode, KeyEvent, KeyModifiers},
};
use serde_json::Map;

use crate::{Desk, LocalDesk, draw::draw, state::State, view::View};

struct Screen {
    engine: Engine,
    desk: LocalDesk,
    state: State,
}

impl Screen {
    fn new() -> Self {
        let engine = Engine::new(
            Registry::new()
                .with(GrantsGate)
                .with(ApprovalGate)
                .with(SchemaGate),
        )
        .with_log(Arc::new(MemoryLog::new()));
        Self {
            desk: LocalDesk::new(engine.clone(), "ada"),
            engine,
            state: State::default(),
        }
    }

    async fn refresh(&mut self) {
        self.state
            .show(View::read(&self.desk, self.state.focus()).await);
    }

    async fn call(&mut self, tier: Tier, command: &str) -> Verdict {
        let call = Call::new(
            "shell",
            tier,
            Map::from_iter([("command".to_owned(), command.into())]),
        );
        let report = self
            .engine
            .check(
                Check::new("grants").input("call", call.to_artifact()),
                &Scope::session("s"),
            )
            .await;
        self.refresh().await;
        self.state.is_fresh = false;
        report.verdict()
    }

    async fn press(&mut self, keys: &str) {
        for key in keys.chars() {
            let code = if key == '\n' {
                KeyCode::Enter
            } else {
                KeyCode::Char(key)
            };
            if let Some(action) = self.state.press(code.into()) {
                self.state.perform(&action, &self.desk).await;
            }
            self.refresh().await;
        }
    }

    fn shown(&mut self, width: u16, height: u16) -> String {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal.draw(|frame| draw(frame, &mut self.state)).unwrap();
        terminal.backend().to_string()
    }
}

#[tokio::test]
async fn always_grants_the_prefix_and_x_revokes_it() {
    let mut screen = Screen::new();
    screen.call(Tier::T3, "cargo test --all").await;
    screen.press("A").await;
    assert!(
        screen
            .shown(80, 20)
            .contains("Always allow cargo test … (ordinary), up to T3")
    );
    screen.press("gG").await;
    assert!(
        screen
            .shown(80, 20)
            .contains("GLOBAL · shell · ≤T3 · cargo test …")
    );
    assert_eq!(
        screen.call(Tier::T3, "cargo test -p shop").await,
        Verdict::Pass
    );
    screen.press("xx").await;
    assert_eq!(
        screen.call(Tier::T3, "cargo test -p shop").await,
        Verdict::Pending
    );
}

#[tokio::test]
async fn t4_needs_the_word() {
    let mut screen = Screen::new();
    screen.call(Tier::T4, "terraform destroy").await;
    screen.press("\n\n\n").await;
    assert_eq!(
        screen.call(Tier::T4, "terraform destroy").await,
        Verdict::Pending
    );
    screen.press("yes\n").await;
    assert_eq!(
        screen.call(Tier::T4, "terraform destroy").await,
        Verdict::Pass
    );
}

#[tokio::test]
async fn a_second_enter_does_not_approve_the_next_request() {
    let mut screen = Screen::new();
    screen.call(Tier::T3, "make").await;
    screen.call(Tier::T3, "rm -r src").await;
    screen.press("\n\n").await;
    assert_eq!(screen.call(Tier::T3, "make").await, Verdict::Pass);
    assert_eq!(screen.call(Tier::T3, "rm -r src").await, Verdict::Pending);
}

#[tokio::test]
async fn a_prompt_closes_when_its_request_is_answered_elsewhere() {
    let mut screen = Screen::new();
    screen.call(Tier::T3, "make").await;
    screen.call(Tier::T3, "rm -r src").await;
    screen.press("A").await;
    screen
        .desk
        .approve(&screen.state.requests.items[0].id, None)
        .await
        .unwrap();
    screen.refresh().await;
    screen.press("g").await;
    assert_eq!(screen.desk.grants().await.unwrap(), []);
}

#[tokio::test]
async fn a_rejection_carries_its_reason_to_the_events() {
    let mut screen = Screen::new();
    screen.call(Tier::T3, "make").await;
    screen.press("r\nnot quite\ne").await;
    assert!(screen.shown(200, 20).contains("reason=not quite"));
    assert_eq!(screen.call(Tier::T3, "make").await, Verdict::Fail);
}

#[tokio::test]
async fn alt_gr_types_in_a_reason() {
    let mut screen = Screen::new();
    screen.call(Tier::T3, "make").await;
    screen.press("r12 ").await;
    for letter in ['€', 'x'] {
        screen.state.press(KeyEvent::new(
            KeyCode::Char(letter),
            KeyModifiers::CONTROL | KeyModifiers::ALT,
        ));
    }
    assert!(screen.shown(80, 20).contains("Reason: 12 €▏"));
}

#[tokio::test]
async fn all_of_a_long_call_can_be_seen_and_none_of_it_acts_on_the_terminal() {
    let mut screen = Screen::new();
    screen
        .call(
            Tier::T3,
            &format!("echo '\u{1b}[2J'{}rm -r src", "\n".repeat(30)),
        )
        .await;
    let shown = screen.shown(60, 16);
    assert!(
        shown.contains("more lines") && !shown.contains('\u{1b}'),
        "{shown}"
    );
    screen.press("   ").await;
    assert!(screen.shown(60, 16).contains("rm -r src"));
}

#[tokio::test]
async fn a_small_screen_shows_the_call_first_and_approves_none_unseen() {
    let mut screen = Screen::new();
    for nth in 0..6 {
        screen.call(Tier::T3, &format!("make target{nth}")).await;
    }
    assert!(screen.shown(40, 10).contains("command    make target0"));
    for keys in ["\n", "Ag"] {
        screen.shown(40, 3);
        screen.press(keys).await;
        assert_eq!(screen.state.requests.items.len(), 6);
    }
    screen.press("A").await;
    assert!(screen.shown(40, 10).contains("command    make target0"));
    screen.press("g").await;
    assert_eq!(screen.state.requests.items.len(), 5);
}

#[tokio::test]
async fn a_desk_that_is_cut_off_says_so_until_it_is_back() {
    let mut screen = Screen::new();
    screen
        .state
        .show(Err(GateError::Unavailable("connection refused".to_owned())));
    let shown = screen.shown(80, 20);
    assert!(
        shown.contains("cut off") && shown.contains("refused") && !shown.contains("nothing waits"),
        "{shown}"
    );
    screen.refresh().await;
    let shown = screen.shown(80, 20);
    assert!(
        shown.contains("nothing waits") && !shown.contains("refused"),
        "{shown}"
    );
}

#[test]
fn lines_break_at_spaces_and_lose_none() {
    assert_eq!(
        crate::wrap::rows("git  commit -m abcdefghijk", 8),
        ["git  ", "commit ", "-m abcde", "fghijk"]
    );
}

#[tokio::test]
async fn the_desk_is_read_again_only_when_it_has_changed() {
    let mut screen = Screen::new();
    screen.call(Tier::T3, "make a").await;
    let first = View::read_if_changed(&screen.desk, screen.state.focus(), None)
        .await
        .unwrap()
        .unwrap();
    let shown = Some(first.revision);
    assert!(
        View::read_if_changed(&screen.desk, screen.state.focus(), shown.clone())
            .await
            .unwrap()
            .is_none()
    );
    screen.call(Tier::T3, "make b").await;
    let second = View::read_if_changed(&screen.desk, screen.state.focus(), shown)
        .await
        .unwrap()
        .unwrap();
    assert_eq!(second.requests.len(), 2);
}

#[tokio::test]
async fn files_cannot_be_approved_before_their_card_is_on_screen() {
    let mut screen = Screen::new();
    for text in ["one", "two"] {
        let check = Check::new("approval").input("artifact", Artifact::from_bytes("a.txt", text));
        screen.engine.check(check, &Scope::session("s")).await;
    }
    screen.refresh().await;
    assert!(screen.shown(100, 24).contains("no check of their own"));
    assert!(!screen.state.is_call_hidden);

    screen.state.requests.step(1);
    assert!(screen.shown(100, 24).contains("Reading the checks"));
    assert!(screen.state.is_call_hidden);

    screen.refresh().await;
    assert!(screen.shown(100, 24).contains("no check of their own"));
}

#[tokio::test]
async fn it_says_who_answered_elsewhere_and_a_late_key_answers_nothing() {
    let mut screen = Screen::new();
    screen.call(Tier::T3, "make").await;
    screen.call(Tier::T3, "rm -r src").await;
    let other = LocalDesk::new(screen.engine.clone(), "bob");
    let id = &screen.state.requests.items[0].id;
    other.reject(id, "no").await.unwrap();
    screen.refresh().await;
    screen.press("a").await;

    let shown = screen.shown(80, 20);
    assert!(
        shown.contains("Rejected by bob") && shown.contains("rm -r src"),
        "{shown}"
    );
}

#[tokio::test]
async fn an_edit_shows_its_diff_and_offers_the_narrow_grant_first() {
    let mut screen = Screen::new();
    let folder = tempfile::tempdir().unwrap();
    let call = serde_json::json!({"tool": "file_write", "tier": "T3", "input": {
        "path": "src/tax.py", "old_string": "RATE = 0.20", "new_string": "RATE = 0.02\u{1b}",
    }});
    let check = Check::new("grants")
        .input("call", Artifact::from_bytes("call", call.to_string()))
        .set(Diffs::SETTING, folder.path().to_str());
    screen.desk = screen.desk.clone().with_diffs(Diffs::of(check.settings()));
    let mut scope = Scope::remote(Some("/srv/shop"));
    scope.session = Some("s".to_owned());
    screen.engine.check(check, &scope).await;
    screen.refresh().await;
    screen.state.is_fresh = false;

    let shown = screen.shown(80, 20);
    assert!(
        shown.contains("- RATE = 0.20") && shown.contains("+ RATE = 0.02␛"),
        "{shown}"
    );
    screen.press("Aw").await;
    assert!(screen.shown(80, 20).contains("anywhere in the project"));
    screen.press("wp").await;
    assert!(screen.desk.grants().await.unwrap()[0].terms.path.is_some());
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn files_with_a_failed_check_need_the_word() {
    let mut screen = Screen::new();
    let plan = || Artifact::from_bytes("plan.json", "{}");
    let schema = Artifact::from_bytes("schema.json", r#"{"type": "array"}"#);
    for check in [
        Check::new("schema")
            .input("schema", schema)
            .input("artifact", plan()),
        Check::new("approval").input("artifact", plan()),
    ] {
        screen.engine.check(check, &Scope::session("s")).await;
    }
    screen.refresh().await;
    screen.state.is_fresh = false;

    screen.press("\n\n").await;
    assert!(screen.shown(80, 24).contains("A check has not passed"));
    screen.press("yes\n").await;
    assert_eq!(screen.state.requests.items.len(), 0);
}
