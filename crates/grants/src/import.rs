//! Claude Code's permission rules as grants. A rule is carried over exactly, or left out and listed.

use gate_core::{GateError, Scope};
use serde::Serialize;
use serde_json::Value;

use crate::{Call, Effect, GrantScope, Terms, Tier};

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
    /// Why.
    pub reason: String,
}

/// Reads `permissions.deny`, `ask` and `allow`. An allow rule is left out if a rule that narrowed it had to be.
pub fn import_claude_code(
    settings: &Value,
    scope: GrantScope,
    place: &Scope,
) -> Result<Import, GateError> {
    let permissions = settings
        .get("permissions")
        .filter(|rules| rules.is_object())
        .ok_or_else(|| GateError::Input("the file has no `permissions`".to_owned()))?;
    Terms::new(scope, place, Call::SHELL, Tier::T3)?;
    let mut import = Import::default();
    for (list, effect) in [
        ("deny", Effect::Deny),
        ("ask", Effect::Ask),
        ("allow", Effect::Allow),
    ] {
        let rules: Vec<String> = serde_json::from_value(
            permissions
                .get(list)
                .cloned()
                .unwrap_or(Value::Array(Vec::new())),
        )
        .map_err(|_| GateError::Input(format!("`permissions.{list}` must be a list of rules")))?;
        for rule in rules {
            let lost_limit = import.skipped.iter().find(|lost| {
                effect == Effect::Allow
                    && lost.effect != Effect::Allow
                    && overlaps(&lost.rule, &rule)
            });
            let carried = match lost_limit {
                Some(lost) => Err(GateError::Input(format!(
                    "it would be wider without `{}`",
                    lost.rule
                ))),
                None => carry(&rule, effect, scope, place),
            };
            match carried {
                Ok(terms) => import.terms.push(Terms {
                    effect,
                    note: Some(format!("Claude Code's {rule}")),
                    ..terms
                }),
                Err(reason) => import.skipped.push(Skipped {
                    rule,
                    effect,
                    reason: reason.to_string(),
                }),
            }
        }
    }
    Ok(import)
}

/// Our tool, if the rule is about a lesser part of it.
fn whole_of(rule: &str) -> Option<&'static str> {
    let tool = rule.trim().split('(').next()?;
    PARTS
        .iter()
        .find(|(part, _)| *part == tool)
        .map(|(_, whole)| *whole)
}

/// Our name for the rule's tool, and what is in its brackets.
fn split(rule: &str) -> (String, Option<&str>) {
    let (tool, detail) = rule
        .trim()
        .strip_suffix(')')
        .and_then(|rule| rule.split_once('('))
        .unwrap_or((rule.trim(), "*"));
    let tool = match whole_of(rule).unwrap_or(tool) {
        "Bash" => Call::SHELL.to_owned(),
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => Call::FILE_WRITE.to_owned(),
        "Read" => Call::FILE_READ.to_owned(),
        "WebFetch" => "web_fetch".to_owned(),
        "WebSearch" => "web_search".to_owned(),
        other => other
            .strip_prefix("mcp__")
            .map_or(other.to_owned(), |name| {
                format!("mcp:{}", name.replacen("__", "/", 1))
            }),
    };
    (tool, Some(detail.trim()).filter(|detail| *detail != "*"))
}

fn overlaps(limit: &str, allowed: &str) -> bool {
    // No prefix covers PowerShell, so only a grant of the whole shell could pass its limits.
    if limit.trim().starts_with("PowerShell") && split(allowed).1.is_some() {
        return false;
    }
    let start = |text: &str| {
        text.split('*')
            .next()
            .unwrap_or_default()
            .trim_end_matches([':', ' '])
            .to_owned()
    };
    let ((tool, limit), (other, allowed)) = (split(limit), split(allowed));
    let [limit, allowed] = [limit, allowed]
        .map(|detail| start(detail.filter(|_| tool == Call::SHELL).unwrap_or_default()));
    other.starts_with(&start(&tool)) && (limit.starts_with(&allowed) || allowed.starts_with(&limit))
}

fn carry(rule: &str, effect: Effect, scope: GrantScope, place: &Scope) -> Result<Terms, GateError> {
    let ((tool, detail), cannot) = (split(rule), |why: &str| {
        Err(GateError::Input(why.to_owned()))
    });
    if tool.contains('*') || tool.starts_with("mcp:") && !tool.contains('/') {
        return cannot("a grant is bound to one tool");
    }
    if effect == Effect::Allow && tool == Call::FILE_WRITE && !rule.trim().starts_with("Edit") {
        return cannot("`file_write` is every way to change a file, which only `Edit` stands for");
    }
    if whole_of(rule).is_some() && (effect == Effect::Allow || detail.is_none()) {
        return cannot(&format!(
            "it is only a part of `{tool}`, and the rule would hold for all of that"
        ));
    }
    let terms = Terms::new(scope, place, &tool, Tier::T3)?;
    let Some(detail) = detail else {
        return Ok(terms);
    };
    match tool.as_str() {
        Call::SHELL => match detail.strip_suffix(":*").or(detail.strip_suffix(" *")) {
            Some(prefix) if !prefix.contains('*') => terms.command(prefix),
            None if !detail.contains('*') => Ok(Terms {
                exact: true,
                ..terms.command(detail)?
            }),
            _ => cannot("a prefix has no wildcard inside it or against a word"),
        },
        Call::FILE_WRITE | Call::FILE_READ => {
            match (detail.strip_prefix("//"), detail.strip_prefix('/')) {
                (Some(absolute), _) => terms.path(&format!("/{absolute}")),
                (_, Some(_)) if effect == Effect::Allow && scope != GrantScope::Project => {
                    cannot("its path starts from the settings file's own project")
                }
                (_, Some(in_project)) => terms.path(in_project),
                // As in a .gitignore, a bare name is denied at any depth.
                _ if effect != Effect::Allow && !detail.trim_end_matches('/').contains('/') => {
                    terms.path(&format!("**/{detail}"))
                }
                _ => terms.path(detail),
            }
        }
        Call::WEB_FETCH if let Some(domain) = detail.strip_prefix("domain:") => {
            terms.domain(domain)
        }
        _ => cannot("only commands, paths and domains can narrow a grant"),
    }
}
