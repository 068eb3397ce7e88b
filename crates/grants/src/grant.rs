//! Rules: the grants, and the deny and ask rules that narrow them.

use std::{fmt, path::PathBuf, str::FromStr, time::Duration};

use gate_core::{GateError, Scope, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Call, Form, Tier, authorizer::web, canonical_tool, condition, paths::globs, shell};

/// Where a grant holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum GrantScope {
    /// One stage of one session.
    #[serde(alias = "stage")]
    Stage,
    /// One session.
    #[serde(alias = "session")]
    Session,
    /// Every session of one project.
    #[serde(alias = "project")]
    Project,
    /// Everywhere.
    #[serde(alias = "global")]
    Global,
}

/// What a rule does to the calls that it matches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effect {
    /// They pass, up to its tier.
    Allow,
    /// They need a person, whatever else is granted.
    Ask,
    /// They fail, at any tier.
    Deny,
}

/// A rule that has been made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Grant {
    /// What revokes it, and names it in a decision.
    pub id: String,
    /// What it says.
    #[serde(flatten)]
    pub terms: Terms,
}

/// What a rule says.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Terms {
    /// Where it holds.
    pub scope: GrantScope,
    /// The one tool that it is about.
    pub tool_name: String,
    /// The tiers that it allows.
    pub permitted_tiers: Vec<Tier>,
    /// What it does.
    pub effect: Effect,
    /// The project's canonical root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project_id: Option<PathBuf>,
    /// The only session in which it holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    /// The only stage of that session in which it holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage_id: Option<String>,
    /// The words that a command must begin with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    /// Whether the command may have no further word.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub exact: bool,
    /// Options with which the command is not covered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<String>,
    /// The most that the command may do. With it, `command` is matched against its name, without
    /// options between.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub form: Option<Form>,
    /// The globs of the paths that the command may reach besides its project's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<String>,
    /// Whether the command may leave the agent's sandbox.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unsandboxed: bool,
    /// The host that a URL must have. `*.example.org` stands for its sub-domains.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    /// The condition that the call's `input` must meet, in CEL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    /// The glob that a path must match: absolute, or relative to the project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// When it lapses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub expires_at: Option<Timestamp>,
    /// Who made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub granted_by: Option<String>,
    /// Why, or where it came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

fn refuse<T>(why: impl Into<String>) -> Result<T, GateError> {
    Err(GateError::Input(why.into()))
}

/// The project, session or stage that a grant of this scope cannot do without.
fn required<T: Clone>(
    value: &Option<T>,
    what: &str,
    scope: GrantScope,
) -> Result<Option<T>, GateError> {
    if value.is_none() {
        return refuse(format!("a {scope} grant needs a {what}"));
    }
    Ok(value.clone())
}

fn is_reserved_session(place: &Scope) -> bool {
    let id = place.session.as_ref();
    id.is_some_and(|id| id.starts_with("__") || id.trim().is_empty())
}

impl Terms {
    /// Allows a whole tool up to a tier. The scope takes its project, session or stage from
    /// `place`.
    pub fn new(
        scope: GrantScope,
        place: &Scope,
        tool: &str,
        tier: Tier,
    ) -> Result<Self, GateError> {
        if tool.trim().is_empty() || tool.contains(['*', '\0']) {
            return refuse(format!(
                "a grant is bound to one tool, named in full, which `{tool}` is not"
            ));
        }
        if is_reserved_session(place) {
            return refuse(
                "a session's id may not be blank, or begin with `__` as a shared stream's does",
            );
        }

        let mut terms = Self {
            scope,
            tool_name: tool.to_owned(),
            permitted_tiers: tier.and_below(),
            effect: Effect::Allow,
            project_id: None,
            session_id: None,
            stage_id: None,
            command: Vec::new(),
            exact: false,
            except: Vec::new(),
            form: None,
            folders: Vec::new(),
            unsandboxed: false,
            domain: None,
            when: None,
            path: None,
            expires_at: None,
            granted_by: None,
            note: None,
        };
        match scope {
            GrantScope::Global => {}
            GrantScope::Project => terms.project_id = required(&place.project, "project", scope)?,
            GrantScope::Session => terms.session_id = required(&place.session, "session", scope)?,
            GrantScope::Stage => {
                terms.session_id = required(&place.session, "session", scope)?;
                terms.stage_id = required(&place.stage, "stage", scope)?;
            }
        }
        Ok(terms)
    }

    /// Narrows it to the shell commands that begin with these words.
    pub fn command(self, prefix: &str) -> Result<Self, GateError> {
        if self.tool_name != Call::SHELL {
            return refuse("only a grant of the tool `shell` takes a command");
        }
        let Some(command) = shell::literal_words(prefix) else {
            return refuse(format!(
                "`{prefix}` is not the start of one plain command; a prefix takes no wildcard, \
                 variable or operator"
            ));
        };
        Ok(Self { command, ..self })
    }

    /// Narrows it to the paths that match a glob. This reads the file system, to resolve an
    /// absolute glob's links.
    pub fn path(self, glob: &str) -> Result<Self, GateError> {
        self.narrowed(globs::on_this_machine(glob.trim()))
    }

    /// Like [`path`](Self::path), for another machine: the glob is taken as it is written.
    pub fn remote_path(self, glob: &str) -> Result<Self, GateError> {
        self.narrowed(globs::as_written(glob.trim()))
    }

    /// Lets the command reach a further folder, or what a glob matches. This reads the file system,
    /// to resolve links.
    pub fn folder(mut self, folder: &str) -> Result<Self, GateError> {
        let glob = globs::of_folder(folder.trim());
        self.folders.push(globs::on_this_machine(&glob)?);
        Ok(self)
    }

    /// Like [`folder`](Self::folder), for another machine: the glob is taken as it is written.
    pub fn remote_folder(mut self, glob: &str) -> Result<Self, GateError> {
        self.folders.push(globs::as_written(glob.trim())?);
        Ok(self)
    }

    /// Narrows it to the URLs of a host, such as `docs.rs`, or of its sub-domains, as in
    /// `*.github.com`.
    pub fn domain(self, domain: &str) -> Result<Self, GateError> {
        let domain = domain.trim().to_ascii_lowercase();
        let name = domain.strip_prefix("*.").unwrap_or(&domain);
        if self.tool_name != Call::WEB_FETCH {
            return refuse("only a rule of the tool `web_fetch` takes a domain");
        }
        if web::host(&format!("https://{name}")).as_deref() != Some(name) {
            return refuse(format!(
                "`{domain}` is not a domain; write it in ASCII, with no scheme, port or path"
            ));
        }
        Ok(Self {
            domain: Some(domain),
            ..self
        })
    }

    /// Narrows it to the calls whose `input` meets a condition in CEL, such as
    /// `input.amount <= 50`. One that holds a secret is refused, since it is stored as it is.
    pub fn when(self, condition: &str) -> Result<Self, GateError> {
        condition::validate(condition.trim())?;
        Ok(Self {
            when: Some(condition.trim().to_owned()),
            ..self
        })
    }

    /// Refuses fields that do not go together, since one of them would be ignored, and a condition
    /// that must not be stored.
    pub(crate) fn validate(&self) -> Result<(), GateError> {
        let widens = self.form.is_some() || !self.folders.is_empty() || self.unsandboxed;
        let needs_command = self.exact
            || !self.except.is_empty()
            || self.form.is_some()
            || !self.folders.is_empty();
        if needs_command && self.command.is_empty() {
            return refuse("`exact`, `except`, `form` and `folder` need a `command`");
        }
        if widens && self.effect != Effect::Allow {
            return refuse("a deny or ask rule takes no `form`, `folder` or `unsandboxed`");
        }
        if self.unsandboxed && self.tool_name != Call::SHELL {
            return refuse("only a grant of the tool `shell` takes `unsandboxed`");
        }
        if self.form.is_some() && (self.exact || !self.except.is_empty()) {
            return refuse("a grant with a `form` takes no `exact` or `except`");
        }
        if self.domain.is_some() && self.path.is_some() {
            return refuse("a rule takes a domain or a path, not both");
        }
        if let Some(condition) = &self.when {
            condition::refuse_secret(condition)?;
        }
        Ok(())
    }

    /// Whether this is its session and stage, if it has any.
    pub(crate) fn holds_in(&self, scope: &Scope) -> bool {
        (self.session_id.is_none() || self.session_id == scope.session)
            && (self.stage_id.is_none() || self.stage_id == scope.stage)
    }

    pub(crate) fn is_about(&self, tool: &str) -> bool {
        self.tool_name == tool || canonical_tool(&self.tool_name) == canonical_tool(tool)
    }

    /// The command, without the variables that are set before it.
    pub(crate) fn program_and_arguments(&self) -> &[String] {
        let program = self
            .command
            .iter()
            .position(|word| !word.contains('='))
            .unwrap_or(0);
        self.command.get(program..).unwrap_or_default()
    }

    /// Has it lapse after this long.
    pub fn lasting(self, lifetime: Duration, now: Timestamp) -> Result<Self, GateError> {
        if lifetime.is_zero() {
            return refuse("a grant must last longer than zero");
        }
        let Ok(end) = now.checked_add(lifetime) else {
            return refuse("the grant's end is too far off");
        };
        Ok(Self {
            expires_at: Some(end),
            ..self
        })
    }

    fn narrowed(self, glob: Result<String, GateError>) -> Result<Self, GateError> {
        if self.tool_name == Call::SHELL {
            return refuse("a grant of the tool `shell` takes a command, not a path");
        }
        Ok(Self {
            path: Some(glob?),
            ..self
        })
    }

    /// Whether two rules do the same.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let with_our_remarks = Self {
            granted_by: self.granted_by.clone(),
            note: self.note.clone(),
            ..other.clone()
        };
        *self == with_our_remarks
    }

    /// What it is narrowed to, or nothing for a whole tool.
    pub fn subject(&self) -> String {
        let mut parts: Vec<String> = self.path.iter().chain(&self.domain).cloned().collect();
        if !self.command.is_empty() {
            parts.push(shell::quote(&self.command));
            if !self.exact {
                parts.push("…".to_owned());
            }
        }
        if let Some(form) = self.form {
            parts.push(format!("({form})"));
        }
        if !self.folders.is_empty() {
            parts.push(format!("in {}", self.folders.join(", ")));
        }
        if self.unsandboxed {
            parts.push("outside the sandbox".to_owned());
        }
        if let Some(condition) = &self.when {
            parts.push(format!("when {condition}"));
        }
        parts.join(" ")
    }

    /// The project, session or stage that it is for, or nothing.
    pub fn place(&self) -> String {
        let project = self
            .project_id
            .as_ref()
            .map(|root| root.display().to_string());
        let parts = [project, self.session_id.clone(), self.stage_id.clone()];
        let given: Vec<String> = parts.into_iter().flatten().collect();
        given.join(" / ")
    }

    /// `≤T3`, `ask` or `deny`.
    pub fn reach(&self) -> String {
        match (self.effect, self.permitted_tiers.iter().max()) {
            (Effect::Allow, Some(tier)) => format!("≤{tier}"),
            (Effect::Ask, _) => "ask".to_owned(),
            _ => "deny".to_owned(),
        }
    }
}

/// `GLOBAL · file_write · ≤T3`, then its subject and place.
impl fmt::Display for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} · {} · {}", self.scope, self.tool_name, self.reach())?;
        for part in [self.subject(), self.place()] {
            if !part.is_empty() {
                write!(f, " · {part}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for GrantScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for GrantScope {
    type Err = GateError;

    fn from_str(text: &str) -> Result<Self, GateError> {
        let known = [Self::Stage, Self::Session, Self::Project, Self::Global]
            .into_iter()
            .find(|scope| scope.to_string().eq_ignore_ascii_case(text));
        known.ok_or_else(|| {
            GateError::Input(format!(
                "`{text}` is not a scope; a scope is global, project, session or stage"
            ))
        })
    }
}
