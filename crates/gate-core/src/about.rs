use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Severity, Text};

/// What a gate declares about itself. [`Descriptor`](crate::Descriptor) adds what its types say.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct About {
    /// The name on the command line, and the prefix of every rule id.
    pub name: &'static str,
    /// Raised whenever the same input may get another answer. A check replays only on the version that recorded it.
    pub version: u32,
    /// The question that the gate answers, in one line.
    pub summary: &'static str,
    /// A longer description, in Markdown.
    pub details: &'static str,
    /// Every rule that the gate can raise.
    pub rules: &'static [Rule],
    /// Whether it also raises rules that it cannot list, such as those of another program.
    pub open_rules: bool,
    /// The input that is given without a flag.
    pub positional: Option<&'static str>,
    /// The inputs for which a folder stands for its files.
    pub folders: &'static [&'static str],
    /// Whether nothing may soften the verdict: no mode but `enforce`, no changed severity, no acknowledgement.
    pub strict: bool,
    /// Whether the gate never halts anything, even by an error: `enforce` then acts as `advisory`.
    pub display_only: bool,
    /// Whether the gate reads the log, and so needs one even when the check is not recorded.
    pub stateful: bool,
    /// Whether a check is recorded even when its caller names no session, since later checks rely on its events.
    pub always_recorded: bool,
    /// Whether the gate opens requests for people to answer, so that its checks can be waited on.
    pub asks_people: bool,
    /// Whether the check is one that must be made regularly. Each recorded verdict then counts for the duty of its name.
    pub duty: bool,
    /// The settings that cannot weaken the check, and that a file written by the gated agent may therefore choose.
    pub harmless_settings: &'static [&'static str],
    /// The settings that a request to a server may give. None names a path, a program or a URL, or earns trust.
    pub request_settings: &'static [&'static str],
    /// Up to this many bytes of input in memory, the gate is over in moments and never blocks. It then needs no thread.
    #[serde(skip)]
    pub quick_bytes: u64,
    /// How a workflow stage's metadata turns the gate on.
    pub arming: Option<Arming>,
}

/// The stage-metadata keys of a gate that compares what a stage produced with an earlier artifact.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Arming {
    /// The key that turns the gate on when it is `true`.
    pub switch: &'static str,
    /// The input that takes the stage's own artifact.
    pub produced: &'static str,
    /// The key that names the earlier artifact.
    pub source_key: &'static str,
    /// The input that takes the earlier artifact, and that artifact's default name.
    pub source: &'static str,
}

impl Arming {
    /// See the fields.
    pub const fn new(
        switch: &'static str,
        produced: &'static str,
        source_key: &'static str,
        source: &'static str,
    ) -> Self {
        Self {
            switch,
            produced,
            source_key,
            source,
        }
    }
}

impl About {
    /// A stateless gate that accepts every mode.
    pub const fn new(
        name: &'static str,
        version: u32,
        summary: &'static str,
        rules: &'static [Rule],
    ) -> Self {
        Self {
            name,
            version,
            summary,
            details: "",
            rules,
            open_rules: false,
            positional: None,
            folders: &[],
            strict: false,
            display_only: false,
            stateful: false,
            always_recorded: false,
            asks_people: false,
            duty: false,
            harmless_settings: &[],
            request_settings: &[],
            quick_bytes: 0,
            arming: None,
        }
    }

    /// Sets the longer description.
    pub const fn details(self, details: &'static str) -> Self {
        Self { details, ..self }
    }

    /// Declares that the gate also raises rules that it cannot list.
    pub const fn open_rules(self) -> Self {
        Self {
            open_rules: true,
            ..self
        }
    }

    /// Names the input that is given without a flag.
    pub const fn positional(self, input: &'static str) -> Self {
        Self {
            positional: Some(input),
            ..self
        }
    }

    /// Names the inputs for which a folder stands for its [files](crate::Artifact::files). Each must be a
    /// `Vec<Artifact>` with a default, since a folder may be empty.
    pub const fn folders(self, folders: &'static [&'static str]) -> Self {
        Self { folders, ..self }
    }

    /// Forbids anything that softens the verdict.
    pub const fn strict(self) -> Self {
        Self {
            strict: true,
            ..self
        }
    }

    /// Declares that the gate never halts anything.
    pub const fn display_only(self) -> Self {
        Self {
            display_only: true,
            ..self
        }
    }

    /// Declares that the gate reads the log.
    pub const fn stateful(self) -> Self {
        Self {
            stateful: true,
            ..self
        }
    }

    /// Declares that the gate reads the log, and that every check is recorded in it.
    pub const fn always_recorded(self) -> Self {
        Self {
            always_recorded: true,
            ..self.stateful()
        }
    }

    /// Declares that the gate opens requests for people to answer, and so is always recorded.
    pub const fn asks_people(self) -> Self {
        Self {
            asks_people: true,
            ..self.always_recorded()
        }
    }

    /// Declares that the check must be made regularly.
    pub const fn duty(self) -> Self {
        Self { duty: true, ..self }
    }

    /// Names the settings that cannot weaken the check.
    pub const fn harmless_settings(self, harmless_settings: &'static [&'static str]) -> Self {
        Self {
            harmless_settings,
            ..self
        }
    }

    /// Names the settings that a request to a server may give.
    pub const fn request_settings(self, request_settings: &'static [&'static str]) -> Self {
        Self {
            request_settings,
            ..self
        }
    }

    /// Declares that up to this many bytes of input in memory, the gate is over in moments and never blocks.
    pub const fn quick_up_to(self, quick_bytes: u64) -> Self {
        Self {
            quick_bytes,
            ..self
        }
    }

    /// Lets a stage's metadata turn the gate on.
    pub const fn armed_by(self, arming: Arming) -> Self {
        Self {
            arming: Some(arming),
            ..self
        }
    }

    /// The modes that the gate accepts.
    pub fn modes(&self) -> &'static [Mode] {
        if self.strict {
            &[Mode::Enforce]
        } else {
            &[Mode::Enforce, Mode::Advisory, Mode::Shadow, Mode::Off]
        }
    }

    /// Finds a rule by its id, with or without the gate's prefix.
    pub fn rule(&self, id: &str) -> Option<&'static Rule> {
        self.rules
            .iter()
            .find(|rule| rule.id == id || rule.id.split_once('/') == Some((self.name, id)))
    }
}

/// One thing that a gate looks for.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Rule {
    /// `gate/rule`, in kebab case.
    pub id: &'static str,
    /// The severity, unless a setting changes it.
    pub severity: Severity,
    /// What is wrong, in a few words.
    pub title: Text,
    /// How to mend it.
    pub help: Text,
    /// The exact condition and its source, in Markdown.
    pub details: &'static str,
}

impl Rule {
    /// A rule in English.
    pub const fn new(
        id: &'static str,
        severity: Severity,
        title: &'static str,
        help: &'static str,
    ) -> Self {
        Self {
            id,
            severity,
            title: Text::english(title),
            help: Text::english(help),
            details: "",
        }
    }

    /// A rule that fails the check.
    pub const fn error(id: &'static str, title: &'static str, help: &'static str) -> Self {
        Self::new(id, Severity::Error, title, help)
    }

    /// A rule that flags the check.
    pub const fn warning(id: &'static str, title: &'static str, help: &'static str) -> Self {
        Self::new(id, Severity::Warning, title, help)
    }

    /// A rule that has no effect on the verdict.
    pub const fn info(id: &'static str, title: &'static str, help: &'static str) -> Self {
        Self::new(id, Severity::Info, title, help)
    }

    /// Adds the title and help in French.
    pub const fn french(self, title: &'static str, help: &'static str) -> Self {
        Self {
            title: self.title.french(title),
            help: self.help.french(help),
            ..self
        }
    }

    /// Adds the exact condition and its source.
    pub const fn details(self, details: &'static str) -> Self {
        Self { details, ..self }
    }
}

/// How much a gate's verdict counts, from weakest to strongest. The engine applies it; a gate never sees it.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The gate does not run, and is recorded as skipped.
    Off,
    /// The verdict is recorded and not shown.
    Shadow,
    /// Findings are shown, and nothing halts, not even an error.
    Advisory,
    /// The verdict stands.
    Enforce,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
