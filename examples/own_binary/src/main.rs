//! The whole of `gate`, with one more gate, command and route.

use std::process::ExitCode;

use gate_cli::{App, Cli, Command, Gates, Plugin, args::NoArgs};
use gate_core::{
    About, Artifact, Context, Finding, Gate, GateError, NoConfig, NoEvent, Outcome, Rule, Source,
    async_trait,
};
use gate_engine::Engine;
use gate_server::{Answer, Role, Route, extract::Authenticated, json};

fn main() -> ExitCode {
    Cli::standard().plugin(Housekeeping).main()
}

struct Housekeeping;

impl Plugin for Housekeeping {
    fn title(&self) -> &'static str {
        "Housekeeping"
    }

    fn gates(&self, gates: &mut Gates) {
        gates.add(Done);
    }

    fn commands(&self) -> Vec<Command> {
        vec![Command::new("unfinished", "Name the open sessions", command).read_only()]
    }

    fn routes(&self) -> Vec<Route> {
        let unfinished = Route::get("/unfinished", route)
            .open_to(Role::Approver)
            .about("list_unfinished", "The open sessions")
            .answers::<Vec<String>>();
        vec![unfinished]
    }
}

async fn command(_: NoArgs, app: &App) -> anyhow::Result<()> {
    let sessions = unfinished(&app.reading_engine().await?).await?;
    app.output.show(&sessions, || sessions.clone())
}

async fn route(Authenticated(caller): Authenticated) -> Answer {
    json(&unfinished(&caller.engine()).await?)
}

async fn unfinished(engine: &Engine) -> Result<Vec<String>, GateError> {
    let sessions = engine.sessions().await?.into_iter();
    let open = sessions.filter(|session| !session.completed);
    Ok(open.map(|session| session.id).collect())
}

const TODO: Rule = Rule::error("done/todo", "Work is left undone", "Do it, or say why not.");

struct Done;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Input {
    /// The code that the agent wrote.
    code: Artifact,
}

#[async_trait]
impl Gate for Done {
    type Config = NoConfig;
    type Input = Input;
    type Event = NoEvent;

    const ABOUT: About = About::new("done", 1, "Is the work finished?", &[TODO]);

    async fn check(&self, input: Input, _: &NoConfig, cx: &Context) -> Result<Outcome, GateError> {
        let name = input.code.name();
        let bytes = input.code.read(1 << 20)?;
        let text = str::from_utf8(&bytes)
            .map_err(|error| GateError::Input(format!("{name} is not UTF-8: {error}")))?;

        let source = Source::new(name, text);
        let mut findings = cx.findings();
        for (at, word) in text.match_indices("TODO") {
            let finding = Finding::new(&TODO, "a TODO is left");
            findings.push(finding.spanning(&source, at..at + word.len()));
        }
        Ok(Outcome::from(findings).retryable())
    }
}
