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
const TOO_LONG: [&str; 5] = ["too large", "too long", "context", "tokens", "batch size"];

impl LlmError {
    /// Whether the server refused the input for its length. Each words that in its own way.
    pub fn is_too_long(&self) -> bool {
        let Self::Refused {
            status, message, ..
        } = self
        else {
            return false;
        };
        match status {
            413 => true,
            400 | 422 | 500 => TOO_LONG.iter().any(|words| message.contains(words)),
            _ => false,
        }
    }
}
