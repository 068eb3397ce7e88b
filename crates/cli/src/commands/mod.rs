mod ack;
mod approvals;
mod arm;
mod atom;
mod beat;
mod catalogue;
pub mod check;
mod decisions;
pub mod digest;
pub mod doctor;
mod dolibarr;
mod drill;
mod eval;
mod events;
mod fiscal;
mod grant;
pub mod hook;
mod init;
mod inspect;
mod log;
mod manual;
mod matching;
mod mcp;
pub mod pack;
mod replay;
mod review;
mod run;
mod serve;
mod session;
mod token;
mod trust;
mod tui;
pub mod verify;

use anyhow::Result;
use clap::Subcommand;
use clap_complete::Shell;
use gate_agent_hooks::Agent;
use gate_core::Verdict;

use crate::app::App;

// A hook starts a process for each call, so only the command that is named has its flags built. A doc comment
// on a struct of flags would then replace its command's summary, so those have plain comments.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Write a small example that runs as it is
    Init(init::Args),
    /// Run one gate on some artifacts
    Check(check::Args),
    /// Run a workflow: stages in order, each behind its gates
    Run(run::Args),
    /// Measure whether a stage can live with the brief-echo gate, before arming it
    Arm(arm::Args),
    /// Name the gates
    List,
    /// Document a gate or a rule
    Explain {
        /// Such as `fec` or `fec/number-gap`
        #[arg(value_name = "GATE|RULE")]
        subject: String,
    },
    /// Show an invoice, a mail or a bank statement as the gates read it
    Inspect {
        /// The file, or `-` for standard input
        file: std::path::PathBuf,
    },
    /// Explain a finding, so that it stops failing
    Ack(ack::Args),
    /// Import, search and supersede the project's decisions
    #[command(subcommand)]
    Decisions(decisions::Command),
    /// Make, list and revoke the rules for tool calls
    #[command(subcommand)]
    Grant(grant::Command),
    /// List and answer the requests that wait for a person
    #[command(subcommand)]
    Approvals(approvals::Command),
    /// Answer requests and manage grants, live in the terminal
    Tui(tui::Args),
    /// Check a coding agent's tool calls, or install the hook that does
    #[command(subcommand)]
    Hook(hook::Command),
    /// Check the tool calls made to an MCP server, as a proxy on standard input and output
    Mcp(mcp::Args),
    /// Offer every gate over HTTP, with a web page for approvals
    Serve(serve::Args),
    /// Make, list and revoke the named tokens of a server
    Token(token::Args),
    /// Read a Dolibarr's books, or turn its supplier invoices into claims
    #[command(subcommand)]
    Dolibarr(dolibarr::Command),
    /// List or close the divergences that the parity gate has found
    #[command(subcommand)]
    Investigation(fiscal::Investigate),
    /// Record an expert's sign-off of a type of declaration
    Signoff(fiscal::SignOff),
    /// Match lines of the bank with lines of the books, for the reconcile gate
    Match(matching::Args),
    /// Run an atom's golden set and injection suite, or add a case to them
    Eval(eval::Args),
    /// Show an atom's autonomy, record its items, audit it and promote it
    Atom(atom::Args),
    /// Have another session try to refute a promotion, a milestone or a POC's exit
    Verify(verify::Args),
    /// Report that a standing loop is alive
    Beat(beat::Args),
    /// Say "all green", or what is not
    Digest(digest::Args),
    /// Run a drill and record its result, or list what is due
    Drill(drill::Args),
    /// Show the week's rates, costs and trends, and draw a digest to spot-check
    Review(review::Args),
    /// Write or verify a month's audit pack
    Pack(pack::Args),
    /// Print the events of a session or another stream
    Events(events::Args),
    /// Run a session's checks again, offline, and compare the decisions
    Replay {
        /// The session's id
        session: String,
    },
    /// Verify, export or import the log, or take a checkpoint of it
    #[command(subcommand)]
    Log(log::Command),
    /// List or complete sessions
    #[command(subcommand)]
    Session(session::Command),
    /// Accept the project's gate.toml as it is now, with the settings that loosen a check
    Trust(trust::Args),
    /// Check the settings, the store, the model, the embedder, OCR and hooks, and say how to mend each
    Doctor,
    /// Write the man pages
    Man {
        /// The folder, such as ~/.local/share/man/man1
        #[arg(value_name = "DIR")]
        folder: std::path::PathBuf,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: Shell,
    },
}

impl Command {
    /// The workflow that the command names, if any.
    pub fn source(&self) -> Option<&run::Source> {
        match self {
            Self::Run(run::Args { source, .. }) | Self::Arm(arm::Args { source, .. }) => {
                Some(source)
            }
            Self::Drill(drill) => drill.source(),
            _ => None,
        }
    }

    /// The agent that the command answers, if it is a hook.
    pub fn hook(&self) -> Option<(Agent, hook::Options)> {
        if let Self::Hook(command) = self {
            command.answering()
        } else {
            None
        }
    }

    /// Whether `server` takes the store's place for it.
    pub fn can_use_server(&self) -> bool {
        match self {
            Self::Check(check) => crate::authority::SERVED_GATES.contains(&check.gate.as_str()),
            other => matches!(
                other,
                Self::Grant(_)
                    | Self::Approvals(_)
                    | Self::Hook(_)
                    | Self::Mcp(_)
                    | Self::Tui(_)
                    | Self::Doctor
            ),
        }
    }

    /// What a report of this command is about, if it makes reports.
    pub fn gate(&self) -> Option<&str> {
        match self {
            Self::Check(check) => Some(&check.gate),
            Self::Run(_) => Some("workflow"),
            Self::Drill(drill) => drill.source().map(|_| "workflow"),
            _ => None,
        }
    }
}

/// The verdict gives the exit status.
pub async fn run(command: Command, app: &App) -> Result<Verdict> {
    let done = match command {
        Command::Check(args) => return check::run(args, app).await,
        Command::Run(args) => return run::run(args, app).await,
        Command::Arm(args) => return arm::run(args, app).await,
        Command::Replay { session } => return replay::run(&session, app).await,
        Command::Log(command) => return log::run(command, app).await,
        Command::Mcp(args) => return mcp::run(args, app).await,
        Command::Eval(args) => return eval::run(args, app).await,
        Command::Atom(args) => return atom::run(args, app).await,
        Command::Verify(args) => return verify::run(args, app).await,
        Command::Beat(args) => return beat::run(args, app).await,
        Command::Digest(args) => return digest::run(args, app).await,
        Command::Drill(args) => return drill::run(args, app).await,
        Command::Review(args) => return review::run(args, app).await,
        Command::Pack(args) => return pack::run(args, app).await,
        Command::Doctor => return doctor::run(app).await,
        Command::Init(args) => init::run(&args, app),
        Command::Man { folder } => manual::pages(&folder, app),
        Command::Decisions(command) => decisions::run(command, app).await,
        Command::Dolibarr(command) => dolibarr::run(command, app).await,
        Command::Investigation(command) => fiscal::investigate(command, app).await,
        Command::Signoff(args) => fiscal::sign_off(args, app).await,
        Command::Match(args) => matching::run(args, app).await,
        Command::Grant(command) => grant::run(command, app).await,
        Command::Approvals(command) => approvals::run(command, app).await,
        Command::Tui(args) => tui::run(args, app).await,
        Command::Hook(command) => hook::run(command, app),
        Command::Serve(args) => serve::run(args, app).await,
        Command::Token(args) => token::run(args, app).await,
        Command::List => catalogue::list(app),
        Command::Explain { subject } => catalogue::explain(&subject, app),
        Command::Inspect { file } => inspect::run(file, app).await,
        Command::Ack(args) => ack::run(args, app).await,
        Command::Events(args) => events::run(args, app).await,
        Command::Session(command) => session::run(command, app).await,
        Command::Trust(args) => trust::run(&args, app),
        Command::Completions { shell } => manual::completions(shell, app),
    };
    done.map(|()| Verdict::Pass)
}
