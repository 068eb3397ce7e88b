//! Claude Code's permission rules as grants. A rule is carried over exactly, or left out and
//! listed.

use std::fmt::Display;

use gate_core::{GateError, Scope};
use gate_grants::{Call, Effect, GrantScope, Terms, Tier};
use gate_values::{json::Document, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Tools that are a lesser part of one of ours.
const PARTS: [(&str, &str); 6] = [
    ("PowerShell", Call::SHELL),
    ("Monitor", Call::SHELL),
    ("Grep", Call::FILE_READ),
    ("Glob", Call::FILE_READ),
    ("LS", Call::FILE_READ),
    ("NotebookRead", Call::FILE_READ),
];

/// What a settings file's rules come to.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Import {
    /// The rules that can be carried over.
    pub terms: Vec<Terms>,
    /// The others.
    pub skipped: Vec<Skipped>,
}

/// A rule that was not carried over.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// The rule, as it is written.
    pub rule: String,
    /// The list that it is in.
    pub effect: Effect,
    /// Why no rule of gate says the same.
    pub reason: String,
}

/// Reads `permissions.deny`, `ask` and `allow` in a settings file. An allow rule is left out if a
/// rule that narrowed it had to be.
pub fn import_claude_code(
    settings: &[u8],
    scope: GrantScope,
    place: &Scope,
) -> Result<Import, GateError> {
    let unreadable = |cause: &dyn Display| GateError::Input(cause.to_string());
    let text = text::decode(settings).map_err(|error| unreadable(&error))?;
    let document = Document::parse(&text).map_err(|error| unreadable(&error))?;
    // The last of two lists would win, and the deny rules of the first would be lost.
    if !document.repeated_keys().is_empty() {
        return refuse(format!(
            "{} is given twice",
            document.repeated_keys().join(", ")
        ));
    }
    let Some(Value::Object(permissions)) = document.value().get("permissions") else {
        return refuse("the file has no `permissions`");
    };
    // A scope that lacks its project or session is one error, and not a reason to skip each rule.
    Terms::new(scope, place, Call::SHELL, Tier::T3)?;

    let mut import = Import::default();
    for (list, effect) in [
        ("deny", Effect::Deny),
        ("ask", Effect::Ask),
        ("allow", Effect::Allow),
    ] {
        let Some(listed) = permissions.get(list) else {
            continue;
        };
        let Ok(rules) = Vec::<String>::deserialize(listed) else {
            return refuse(format!("`permissions.{list}` must be a list of rules"));
        };
        for rule in rules {
            import.add(rule, effect, scope, place);
        }
    }
    Ok(import)
}

impl Import {
    fn add(&mut self, rule: String, effect: Effect, scope: GrantScope, place: &Scope) {
        let converted = match self.skipped_limit_of(&rule) {
            Some(limit) if effect == Effect::Allow => {
                refuse(format!("it would be wider without `{limit}`"))
            }
            _ => convert(&rule, effect, scope, place),
        };
        match converted {
            Ok(mut terms) => {
                terms.effect = effect;
                terms.note = Some(format!("Claude Code's {rule}"));
                self.terms.push(terms);
            }
            Err(reason) => self.skipped.push(Skipped {
                rule,
                effect,
                reason: reason.to_string(),
            }),
        }
    }

    /// A deny or ask rule that was left out, and that narrows this one.
    fn skipped_limit_of(&self, rule: &str) -> Option<&str> {
        self.skipped
            .iter()
            .filter(|skipped| skipped.effect != Effect::Allow)
            .map(|skipped| skipped.rule.as_str())
            .find(|limit| overlaps(limit, rule))
    }
}

fn refuse<T>(why: impl Into<String>) -> Result<T, GateError> {
    Err(GateError::Input(why.into()))
}

/// Our tool, if the rule is about a lesser part of it: `Grep(a)` gives `file_read`.
fn whole_of(rule: &str) -> Option<&'static str> {
    let tool = rule.trim().split('(').next()?;
    PARTS
        .iter()
        .find(|(part, _)| *part == tool)
        .map(|(_, whole)| *whole)
}

/// Our name for the rule's tool, and what is in its brackets: `Bash(git:*)` gives `shell` and
/// `git:*`.
fn split(rule: &str) -> (String, Option<&str>) {
    let rule = rule.trim();
    let (tool, detail) = rule
        .strip_suffix(')')
        .and_then(|rule| rule.split_once('('))
        .unwrap_or((rule, "*"));

    let tool = match whole_of(rule).unwrap_or(tool) {
        "Bash" => Call::SHELL.to_owned(),
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => Call::FILE_WRITE.to_owned(),
        "Read" => Call::FILE_READ.to_owned(),
        "WebFetch" => Call::WEB_FETCH.to_owned(),
        "WebSearch" => "web_search".to_owned(),
        other => match other.strip_prefix("mcp__") {
            Some(name) => format!("mcp:{}", name.replacen("__", "/", 1)),
            None => other.to_owned(),
        },
    };
    let detail = detail.trim();
    (tool, (detail != "*").then_some(detail))
}

/// Whether two rules may match one call, as `Bash(docker * --privileged)` and `Bash(docker *)` do.
fn overlaps(limit: &str, allowed: &str) -> bool {
    let (limit_tool, limit_detail) = split(limit);
    let (allowed_tool, allowed_detail) = split(allowed);
    // No prefix covers PowerShell, so only a grant of the whole shell could pass its limits.
    if limit.trim().starts_with("PowerShell") && allowed_detail.is_some() {
        return false;
    }
    if !allowed_tool.starts_with(before_wildcard(&limit_tool)) {
        return false;
    }
    if limit_tool != Call::SHELL {
        return true;
    }

    let limit = before_wildcard(limit_detail.unwrap_or_default());
    let allowed = before_wildcard(allowed_detail.unwrap_or_default());
    limit.starts_with(allowed) || allowed.starts_with(limit)
}

/// `git push:*` gives `git push`.
fn before_wildcard(text: &str) -> &str {
    let start = text.split('*').next().unwrap_or_default();
    start.trim_end_matches([':', ' '])
}

fn convert(
    rule: &str,
    effect: Effect,
    scope: GrantScope,
    place: &Scope,
) -> Result<Terms, GateError> {
    let (tool, detail) = split(rule);
    let is_whole_server = tool.starts_with("mcp:") && !tool.contains('/');
    if tool.contains('*') || is_whole_server {
        return refuse("a grant is bound to one tool");
    }
    if effect == Effect::Allow && tool == Call::FILE_WRITE && !rule.trim().starts_with("Edit") {
        return refuse("`file_write` is every way to change a file, which only `Edit` stands for");
    }
    if whole_of(rule).is_some() && (effect == Effect::Allow || detail.is_none()) {
        return refuse(format!(
            "it is only a part of `{tool}`, and the rule would hold for all of that"
        ));
    }

    let terms = Terms::new(scope, place, &tool, Tier::T3)?;
    let Some(detail) = detail else {
        return Ok(terms);
    };
    match tool.as_str() {
        Call::SHELL => with_command(terms, detail),
        Call::FILE_WRITE | Call::FILE_READ => with_path(terms, detail, effect),
        Call::WEB_FETCH if let Some(domain) = detail.strip_prefix("domain:") => {
            terms.domain(domain)
        }
        _ => refuse("only commands, paths and domains can narrow a grant"),
    }
}

/// `git:*` and `git *` are prefixes, and `git status` is exact.
fn with_command(terms: Terms, pattern: &str) -> Result<Terms, GateError> {
    let prefix = pattern.strip_suffix(":*").or(pattern.strip_suffix(" *"));
    let command = prefix.unwrap_or(pattern);
    if command.contains('*') {
        return refuse("a prefix has no wildcard inside it or against a word");
    }
    let mut terms = terms.command(command)?;
    terms.exact = prefix.is_none();
    Ok(terms)
}

/// To Claude Code, `//a` is absolute, and `/a` starts from the project of the settings file.
fn with_path(terms: Terms, pattern: &str, effect: Effect) -> Result<Terms, GateError> {
    if let Some(absolute) = pattern.strip_prefix("//") {
        return terms.path(&format!("/{absolute}"));
    }
    if let Some(in_project) = pattern.strip_prefix('/') {
        if effect == Effect::Allow && terms.scope != GrantScope::Project {
            return refuse("its path starts from the settings file's own project");
        }
        return terms.path(in_project);
    }

    // As in a .gitignore, a bare name is denied at any depth.
    let is_bare_name = !pattern.trim_end_matches('/').contains('/');
    if is_bare_name && effect != Effect::Allow {
        return terms.path(&format!("**/{pattern}"));
    }
    terms.path(pattern)
}
