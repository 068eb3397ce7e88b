/// Why a hook or the proxy cannot do its work.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HookError {
    /// No agent has this name.
    #[error("unknown agent `{0}`; use claude-code, codex, gemini or cursor")]
    Agent(String),
    /// The agent sent something that is not a tool call.
    #[error("the hook's input is unusable: {0}")]
    Payload(String),
    /// The project that the agent works in is not known.
    #[error("{0}")]
    Project(String),
    /// The agent's settings cannot be edited without harm.
    #[error("{0}")]
    Settings(String),
    /// An MCP server cannot be used as it was given, or has failed.
    #[error("{0}")]
    Server(String),
    /// A pipe of the proxy broke.
    #[error("the connection to the {side} failed: {cause}")]
    Pipe {
        /// `client` or `server`.
        side: &'static str,
        /// What the system said.
        cause: std::io::Error,
    },
}
