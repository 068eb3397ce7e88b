//! What an edit would change, for the person who is asked about it. None of this reaches the log.

mod edits;
mod folder;
mod lines;
mod mask;

use gate_core::{Lang, say};
use gate_secrets::MASK;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Call;
pub use folder::Diffs;

const MOST_LINES: usize = 2000;
const MOST_SHOWN_BYTES: usize = 128 << 10;

/// The lines that an edit removes and adds, with their secrets masked.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diff {
    /// Their texts are the agent's own, and may hold anything.
    pub lines: Vec<DiffLine>,
    /// The call's arguments that the lines stand for.
    pub arguments: Vec<String>,
    /// How many further lines are left out, wholly or in part.
    pub lines_cut: usize,
    /// Whether the lines take the place of a text that is not shown.
    pub replaces_unseen: bool,
}

/// One line of a [`Diff`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DiffLine {
    /// What becomes of it.
    pub kind: LineKind,
    /// It has its line ending only where that differs from the other lines'.
    pub text: String,
}

/// What an edit does to a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LineKind {
    /// It is no line of the file: it says where the next ones are.
    Heading,
    /// It stays.
    Kept,
    /// It goes.
    Removed,
    /// It is new.
    Added,
}

impl LineKind {
    /// What a line of this kind begins with, as text.
    pub fn sign(self) -> char {
        match self {
            Self::Heading => '@',
            Self::Kept => ' ',
            Self::Removed => '-',
            Self::Added => '+',
        }
    }
}

impl DiffLine {
    fn new(kind: LineKind, text: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
        }
    }
}

impl Diff {
    /// `sent` is the call as the agent made it, and `stored` as the log has it. `None` if no edit
    /// was kept out of the log.
    pub(crate) fn of(sent: &Call, stored: &Call) -> Option<Self> {
        let mut diff = edits::read(sent, stored);
        if diff.arguments.is_empty() {
            return None;
        }
        diff.cut();
        Some(diff)
    }

    fn cut(&mut self) {
        let total = self.lines.len();
        let mut room = MOST_SHOWN_BYTES;
        let mut whole = 0;
        self.lines.truncate(MOST_LINES);
        for line in &mut self.lines {
            if line.text.len() > room {
                let end = (0..=room).rfind(|at| line.text.is_char_boundary(*at));
                line.text.truncate(end.unwrap_or(0));
                line.text.push('…');
                break;
            }
            room -= line.text.len();
            whole += 1;
        }
        self.lines.truncate(whole + 1);
        self.lines_cut += total - whole;
    }

    /// What the lines do not show.
    pub(crate) fn cautions(&self, lang: Lang) -> Vec<String> {
        let mut cautions = Vec::new();
        let cut = self.lines_cut;
        if cut > 0 {
            cautions.push(say!(
                lang,
                "This diff is cut. Lines that you would approve unseen: {cut}.",
                "Cette comparaison est tronquée. Lignes que vous approuveriez sans les voir : \
                 {cut}."
            ));
        } else if self.lines.is_empty() && !self.replaces_unseen {
            cautions.push(say!(lang, "No line changes.", "Aucune ligne ne change."));
        }
        if self.replaces_unseen {
            cautions.push(say!(
                lang,
                "Whatever text is there now would be replaced, and is not shown.",
                "Le texte actuel, s'il y en a un, serait remplacé et n'est pas affiché."
            ));
        }
        let hides_change =
            |line: &DiffLine| line.kind != LineKind::Kept && line.text.contains(MASK);
        if self.lines.iter().any(hides_change) {
            cautions.push(say!(
                lang,
                "{MASK} hides a secret, which may differ from line to line.",
                "{MASK} cache un secret, qui peut différer d'une ligne à l'autre."
            ));
        }
        cautions
    }
}
