//! One entry of `data/programs.toml`, whose opening comment is the manual of this format.

use std::{collections::BTreeMap, fmt, str::FromStr};

use gate_core::GateError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much one use of a program can do.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// It changes nothing, and shows only the names and sizes of files.
    Listing,
    /// It changes nothing.
    Reading,
    /// It changes only the files that it names.
    Writing,
    /// It does its usual work, with no option that destroys something or runs another program.
    #[default]
    Ordinary,
    /// Anything else.
    Dangerous,
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Form {
    type Err = GateError;

    fn from_str(text: &str) -> Result<Self, GateError> {
        let known = [Self::Listing, Self::Reading, Self::Writing, Self::Ordinary];
        let form = known
            .into_iter()
            .find(|form| form.to_string().eq_ignore_ascii_case(text.trim()));
        form.ok_or_else(|| {
            GateError::Input(format!(
                "`{text}` is not a form; a form is listing, reading, writing or ordinary"
            ))
        })
    }
}

/// What is known of a program, or of one of its sub-commands.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Program {
    pub(crate) form: Form,
    pub(crate) operands: Option<Vec<OperandRole>>,
    pub(crate) most_operands: Option<usize>,
    /// Names have spaces between them.
    pub(crate) options: BTreeMap<OptionRole, String>,
    pub(crate) strict: bool,
    pub(crate) whole_options: bool,
    pub(crate) dangerous_operands: String,
    pub(crate) subcommands: usize,
    pub(crate) recursive: bool,
    pub(crate) files: String,
    pub(crate) follows_links: bool,
    pub(crate) only_tracked: bool,
    pub(crate) unpacks: bool,
    pub(crate) skips_hidden: bool,
    pub(crate) skips_ignored: bool,
    pub(crate) prefers_input: bool,
    pub(crate) prints: Option<Prints>,
    pub(crate) language: Option<Language>,
    pub(crate) runs: Option<Runs>,
    pub(crate) prose: bool,
}

impl Program {
    pub(crate) fn options_with(&self, role: OptionRole) -> impl Iterator<Item = &str> {
        self.options
            .get(&role)
            .into_iter()
            .flat_map(|names| names.split_whitespace())
    }

    /// Empty for an option that is not listed.
    pub(crate) fn roles_of(&self, option: &str) -> Vec<OptionRole> {
        let lists = self
            .options
            .iter()
            .filter(|(_, names)| names.split_whitespace().any(|name| name == option));
        lists.map(|(role, _)| *role).collect()
    }

    /// Whether some option would make more of it than its form says.
    pub(crate) fn has_risky_options(&self) -> bool {
        use OptionRole::{Code, Dangerous, InPlace, Line, Write};
        self.strict
            || self
                .options
                .keys()
                .any(|role| matches!(role, Code | Dangerous | InPlace | Line | Write))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum OperandRole {
    Text,
    Script,
    Variable,
    Task,
    List,
    Read,
    Write,
    Move,
    Target,
    Revision,
    Any,
    Command,
    Program,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum OptionRole {
    Flag,
    Dangerous,
    Recursive,
    InPlace,
    Hidden,
    Ignored,
    Follow,
    Names,
    Reformats,
    Query,
    Summary,
    Text,
    List,
    Read,
    Write,
    Target,
    Folder,
    Script,
    ScriptFile,
    Include,
    Exclude,
    ExcludeFolder,
    Marker,
    Code,
    Line,
    Module,
    Pair,
    NamedFile,
}

impl OptionRole {
    /// How many words its value has.
    pub(crate) fn values(self) -> usize {
        use OptionRole::*;
        match self {
            Flag | Dangerous | Recursive | InPlace | Hidden | Ignored | Follow | Names
            | Reformats | Query | Summary => 0,
            Pair | NamedFile => 2,
            Text | List | Read | Write | Target | Folder | Script | ScriptFile | Include
            | Exclude | ExcludeFolder | Marker | Code | Line | Module => 1,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Prints {
    Names,
    Lines,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Language {
    Sed,
    Awk,
    Jq,
    Find,
    Xargs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Runs {
    Command,
    Script,
    Line,
    Lines,
}
