use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::{Artifact, Mode, Rule};

/// What a gate declares about itself. [`Descriptor`](crate::Descriptor) adds what its types say.
///
/// Most gates need only [`About::new`]. The engine and the fronts read the rest, so that they never
/// have to know a gate by its name.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct About {
    // What it is.
    /// The name on the command line, and the prefix of every rule id.
    pub name: &'static str,
    /// Raised whenever the same input may get another answer. A check replays only on the version
    /// that recorded it.
    pub version: u32,
    /// The question that the gate answers, in one line.
    pub summary: &'static str,
    /// A longer description, in Markdown.
    pub details: &'static str,
    /// Every rule that the gate can raise.
    pub rules: &'static [Rule],
    /// Whether it also raises rules that it cannot list, such as those of another program.
    pub open_rules: bool,

    // How its inputs are given.
    /// The input that is given without a flag.
    pub positional: Option<&'static str>,
    /// The inputs for which a folder stands for its files.
    pub folders: &'static [&'static str],

    // How the engine runs it.
    /// Whether a user may soften its verdict.
    #[serde(flatten)]
    pub enforcement: Enforcement,
    /// How much it depends on the log.
    #[serde(flatten)]
    pub log_use: LogUse,
    /// Whether the check is one that must be made regularly. Each recorded verdict then counts for
    /// the duty of its name.
    pub duty: bool,
    /// Up to this many bytes of input in memory, the gate is over in moments and never blocks. It
    /// then needs no thread.
    #[serde(skip)]
    pub quick_bytes: u64,

    // Who may configure it.
    /// The settings that cannot weaken the check, and that a file written by the gated agent may
    /// therefore choose.
    pub harmless_settings: &'static [&'static str],
    /// The settings that a request to a server may give. None names a path, a program or a URL, or
    /// earns trust.
    pub request_settings: &'static [&'static str],
    /// How a workflow stage's metadata turns the gate on.
    pub arming: Option<Arming>,
}

/// Whether a user may soften a gate's verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Enforcement {
    /// The user chooses the [`Mode`], changes severities and acknowledges findings.
    Configurable,
    /// Nothing softens it: no mode but `enforce`, no changed severity, no acknowledgement.
    Strict,
    /// It never halts anything, even by an error: `enforce` acts as `advisory`.
    DisplayOnly,
}

/// How much a gate depends on the log. Each level includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LogUse {
    /// It needs none.
    Stateless,
    /// It reads the log, and so needs one even when the check is not recorded.
    Stateful,
    /// A check is recorded even if its caller names no session, since later checks rely on its
    /// events.
    AlwaysRecorded,
    /// It opens requests for people to answer, so its checks can be waited on.
    AsksPeople,
}

/// A descriptor has one flag for each case, so that a script need not know the cases.
impl Serialize for Enforcement {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([
            ("strict", *self == Self::Strict),
            ("displayOnly", *self == Self::DisplayOnly),
        ])
    }
}

/// A descriptor has one flag for each level, so that a script need not know their order.
impl Serialize for LogUse {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([
            ("stateful", *self >= Self::Stateful),
            ("alwaysRecorded", *self >= Self::AlwaysRecorded),
            ("asksPeople", *self >= Self::AsksPeople),
        ])
    }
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
    /// Narrows the JSON Schema that a model's answer is held to, given the earlier artifact.
    #[serde(skip)]
    pub narrow_schema: Option<fn(&mut Value, &Artifact)>,
}

impl Arming {
    /// For the plan that a stage makes from a brief:
    /// `Arming::new("echo", "plan", "echoSource", "brief")`.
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
            narrow_schema: None,
        }
    }

    /// Lets the gate narrow the JSON Schema that a model's answer is held to.
    pub const fn narrowing_schema(self, narrow: fn(&mut Value, &Artifact)) -> Self {
        Self {
            narrow_schema: Some(narrow),
            ..self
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
            enforcement: Enforcement::Configurable,
            log_use: LogUse::Stateless,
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

    /// Names the inputs for which a folder stands for its [files](crate::Gate::files). Each
    /// must be a `Vec<Artifact>` with a default, since a folder may be empty.
    pub const fn folders(self, folders: &'static [&'static str]) -> Self {
        Self { folders, ..self }
    }

    /// Forbids anything that softens the verdict.
    pub const fn strict(self) -> Self {
        Self {
            enforcement: Enforcement::Strict,
            ..self
        }
    }

    /// Declares that the gate never halts anything.
    pub const fn display_only(self) -> Self {
        Self {
            enforcement: Enforcement::DisplayOnly,
            ..self
        }
    }

    /// Declares that the gate reads the log.
    pub const fn stateful(self) -> Self {
        self.using_log(LogUse::Stateful)
    }

    /// Declares that the gate reads the log, and that every check is recorded in it.
    pub const fn always_recorded(self) -> Self {
        self.using_log(LogUse::AlwaysRecorded)
    }

    /// Declares that the gate opens requests for people to answer, and so is always recorded.
    pub const fn asks_people(self) -> Self {
        self.using_log(LogUse::AsksPeople)
    }

    /// Never lowers the level, so the order of the declarations does not matter.
    const fn using_log(mut self, log_use: LogUse) -> Self {
        if log_use as u8 > self.log_use as u8 {
            self.log_use = log_use;
        }
        self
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

    /// Declares that up to this many bytes of input in memory, the gate is over in moments and
    /// never blocks.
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
}

/// For whoever runs a gate.
impl About {
    /// Whether nothing may soften the verdict.
    pub fn is_strict(&self) -> bool {
        self.enforcement == Enforcement::Strict
    }

    /// Whether the gate never halts anything.
    pub fn is_display_only(&self) -> bool {
        self.enforcement == Enforcement::DisplayOnly
    }

    /// Whether the gate reads the log.
    pub fn is_stateful(&self) -> bool {
        self.log_use >= LogUse::Stateful
    }

    /// Whether a check is recorded even when its caller names no session.
    pub fn is_always_recorded(&self) -> bool {
        self.log_use >= LogUse::AlwaysRecorded
    }

    /// Whether the gate opens requests for people to answer.
    pub fn may_ask_people(&self) -> bool {
        self.log_use >= LogUse::AsksPeople
    }

    /// The modes that the gate accepts.
    pub fn modes(&self) -> &'static [Mode] {
        if self.is_strict() {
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
