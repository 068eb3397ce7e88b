//! Whether a call can be left to Gemini CLI's prompt. When in doubt it cannot, and gate opens a
//! request.
//!
//! An `ask` stalls a headless run, and the payload does not say which kind this is. So the hook
//! looks at what Gemini itself goes by: its arguments, its standard streams and two variables.

use std::{fs, path::Path};

use serde_json::Value;

use super::parent::Process;
use crate::{Environment, environment::read_text};

/// Settings that deny calls, or name further policies.
const POLICY_SETTINGS: [&str; 4] = [
    "/tools/exclude",
    "/tools/core",
    "/policyPaths",
    "/adminPolicyPaths",
];

pub(super) async fn is_usable(folder: &Path) -> bool {
    let Some(environment) = Environment::current() else {
        return false;
    };
    if environment.is("CI", "true") || environment.is("GITHUB_ACTIONS", "true") {
        return false;
    }
    let Some(agent) = Process::caller().await else {
        return false;
    };
    agent.has_terminal
        && is_interactive_gemini(&agent.arguments)
        && !may_deny(&agent.arguments, folder, &environment)
}

/// `node /usr/bin/gemini -y` is, and `gemini -p go` is not.
fn is_interactive_gemini(arguments: &[String]) -> bool {
    // The program, or the script that `node` runs.
    let mut programs = arguments
        .iter()
        .filter(|word| !word.starts_with('-'))
        .take(2);
    let is_headless = |word: &String| match word.strip_prefix("--") {
        Some(long) => long == "prompt" || long.starts_with("prompt="),
        None => word.starts_with('-') && word.contains('p'),
    };
    programs.any(|program| program.contains("gemini")) && !arguments.iter().any(is_headless)
}

/// An `ask` replaces the decision of Gemini's policies, so it would turn their denial into a
/// question.
fn may_deny(arguments: &[String], folder: &Path, environment: &Environment) -> bool {
    if arguments
        .iter()
        .any(|word| word.starts_with("--policy") || word.starts_with("--admin-policy"))
    {
        return true;
    }
    for settings in environment.gemini_settings(folder) {
        let mut lists = POLICY_SETTINGS
            .iter()
            .filter_map(|pointer| settings.value.pointer(pointer));
        if lists.any(|list| *list != Value::Array(Vec::new())) {
            return true;
        }
    }
    let folders = [
        environment.gemini_folder(),
        folder.join(".gemini"),
        Environment::gemini_system_folder(),
    ];
    folders.iter().any(|folder| has_denying_policy(folder))
}

fn has_denying_policy(folder: &Path) -> bool {
    let Ok(policies) = fs::read_dir(folder.join("policies")) else {
        return false;
    };
    policies
        .flatten()
        .filter_map(|policy| read_text(&policy.path()))
        .any(|text| text.contains("deny"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn only_gemini_without_a_prompt_option_is_interactive() {
        for (line, expected) in [
            ("node /usr/bin/gemini", true),
            (
                "node --max-old-space-size=4096 /lib/gemini.js --prompt-interactive go",
                true,
            ),
            ("gemini -y --approval-mode yolo", true),
            ("node /usr/bin/gemini -p go", false),
            ("node /usr/bin/gemini -yp go", false),
            ("node /usr/bin/gemini --prompt=go", false),
            ("python3 run.py gemini", false),
        ] {
            assert_eq!(is_interactive_gemini(&words(line)), expected, "{line}");
        }
    }

    #[test]
    fn a_policy_that_denies_is_not_overridden() {
        let home = tempfile::tempdir().unwrap();
        let environment = Environment::new(home.path());
        let policies = home.path().join(".gemini/policies");
        let denies = |line: &str| may_deny(&words(line), &home.path().join("shop"), &environment);
        fs::create_dir_all(&policies).unwrap();
        fs::write(policies.join("mine.toml"), "[[rule]]\ndecision = \"allow\"").unwrap();
        assert!(!denies("gemini"));
        assert!(denies("gemini --policy strict.toml"));
        fs::write(policies.join("mine.toml"), "[[rule]]\ndecision = \"deny\"").unwrap();
        assert!(denies("gemini"));
    }
}
