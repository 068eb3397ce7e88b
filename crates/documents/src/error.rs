use gate_values::text::NotText;

/// Why a document cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DocumentError {
    /// It is of another kind.
    #[error("it is {0}, which cannot be read here; save it as a PDF")]
    Unsupported(String),
    /// It is a PDF, and the crate was built without its `pdf` feature. This is not
    /// [`Unsupported`](Self::Unsupported), since a caller may skip an attachment of that kind.
    #[error("it is a PDF, and this build has no PDF reader; enable the cargo feature `pdf`")]
    PdfNotEnabled,
    /// Its end is missing.
    #[error("it is cut short; get the file again")]
    Truncated,
    /// It needs a password.
    #[error("it is encrypted; save a copy without the password")]
    Encrypted,
    /// It is text, and not valid in its encoding. The message names the line.
    #[error(transparent)]
    Encoding(NotText),
    /// It is malformed.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// It is too large in some way.
    #[error("it is over a limit: {0}")]
    Limit(&'static str),
}

impl From<NotText> for DocumentError {
    fn from(error: NotText) -> Self {
        match error {
            NotText::OtherKind(kind) => Self::Unsupported(kind.to_string()),
            invalid => Self::Encoding(invalid),
        }
    }
}
