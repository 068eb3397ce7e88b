/// Why a server gave no usable answer. No message holds a key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LlmError {
    /// The settings cannot be used.
    #[error("{0}")]
    Setting(String),
    /// The server could not be reached, or did not answer in time.
    #[error("no answer from {url}: {cause}")]
    Unreachable {
        /// What was asked for.
        url: String,
        /// What went wrong.
        cause: String,
    },
    /// A file did not come, or not whole.
    #[error("cannot download {url}: {cause}")]
    Download {
        /// What was asked for.
        url: String,
        /// What went wrong.
        cause: String,
    },
    /// The server refused.
    #[error("{url} answered {status}: {message}")]
    Refused {
        /// What was asked for.
        url: String,
        /// The HTTP status.
        status: u16,
        /// The server's reason.
        message: String,
    },
    /// The model refused, said nothing, or was interrupted.
    #[error("the reply of {url} is no whole answer: {why}")]
    Incomplete {
        /// What was asked for.
        url: String,
        /// What shows it.
        why: String,
    },
    /// The server dropped part of the input, and answered as if it had not.
    #[error(
        "{url} read only {tokens_read} tokens of a longer prompt; shorten the prompt, or raise the \
         server's context length (OLLAMA_CONTEXT_LENGTH for Ollama)"
    )]
    InputCut {
        /// What was asked for.
        url: String,
        /// By the server's own count.
        tokens_read: u64,
    },
    /// The answer is not that of an OpenAI-compatible server.
    #[error("the answer of {url} has no {expected}; is it an OpenAI-compatible server?")]
    Malformed {
        /// What was asked for.
        url: String,
        /// What was looked for.
        expected: &'static str,
    },
}

/// What servers say of an input that is too long, as in "input is too large to process".
const TOO_LONG: [&str; 7] = [
    "too large",
    "too long",
    "context size",
    "context length",
    "context window",
    "tokens",
    "batch size",
];

impl LlmError {
    /// Whether the server cut or refused the input for its length. Each words that in its own way.
    pub fn is_too_long(&self) -> bool {
        match self {
            Self::InputCut { .. } | Self::Refused { status: 413, .. } => true,
            Self::Refused {
                status: 400 | 422 | 500,
                message,
                ..
            } => TOO_LONG.iter().any(|words| message.contains(words)),
            _ => false,
        }
    }
}
