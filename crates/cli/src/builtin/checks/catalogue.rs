//! `gate list` and `gate explain`, from the gates' descriptors. The text is Markdown, and becomes
//! the reference.

use anyhow::Result;
use gate_core::{Descriptor, Lang, Policy, Rule};
use gate_engine::Check;

use crate::{App, args::NoArgs, output::columns};

#[derive(Debug, clap::Args)]
pub struct Explain {
    /// Such as `fec` or `fec/number-gap`
    #[arg(value_name = "GATE|RULE")]
    subject: String,
}

pub struct SettingHelp {
    pub key: String,
    pub help: String,
}

pub async fn list(_: NoArgs, app: &App) -> Result<()> {
    let gates: Vec<Descriptor> = app.registry.iter().map(|gate| gate.descriptor()).collect();
    let row = |gate: &Descriptor| [gate.about.name.to_owned(), gate.about.summary.to_owned()];
    app.output.show(&gates, || columns(gates.iter().map(row)))
}

pub async fn explain(Explain { subject }: Explain, app: &App) -> Result<()> {
    if subject.contains('/') {
        // A finding's id begins with its rule, as in `fec/number-gap:3f2a`.
        let id = subject.split(':').next().unwrap_or(&subject);
        let rule = app.registry.rule(id)?;
        return app
            .output
            .show(rule, || describe_rule(rule, "#", app.lang()));
    }
    let gate = app.registry.get(&subject)?.descriptor();
    app.output.show(&gate, || describe_gate(&gate, app.lang()))
}

/// The gate's own settings, then the engine's, each with its default.
pub fn settings(gate: &Descriptor) -> Vec<SettingHelp> {
    let mut settings = Vec::new();
    let mut add = |key: &str, help: String| {
        let key = key.to_owned();
        settings.push(SettingHelp { key, help });
    };
    for setting in &gate.settings {
        let help = match &setting.default {
            serde_json::Value::Null => setting.help.clone(),
            default => format!("{} Default: {default}.", setting.help),
        };
        add(&setting.name, help);
    }
    if !gate.about.is_strict() {
        add(
            "severity.RULE",
            "A rule's severity: error, warning or info.".to_owned(),
        );
    }
    let most = Policy::default().max_findings;
    add(
        "max_findings",
        format!("How many findings of one rule are listed. Default: {most}."),
    );
    let minutes = Check::DEFAULT_TIMEOUT.as_secs() / 60;
    add(
        "timeout",
        format!("How long the gate may take. Default: {minutes}m."),
    );
    settings
}

fn describe_gate(gate: &Descriptor, lang: Lang) -> Vec<String> {
    let about = &gate.about;
    let mut lines = vec![
        format!("# {}", about.name),
        String::new(),
        about.summary.to_owned(),
        String::new(),
    ];
    lines.extend(about.details.lines().map(str::to_owned));

    lines.extend(["", "## Inputs", ""].map(str::to_owned));
    for slot in &gate.inputs {
        let usage = if about.positional == Some(&slot.name) {
            slot.name.to_uppercase()
        } else {
            format!("--{} PATH", slot.name)
        };
        let many = if slot.many { "..." } else { "" };
        let optional = if slot.required { "" } else { " (optional)" };
        lines.push(format!("- `{usage}{many}`{optional}: {}", slot.help));
    }

    lines.extend(["", "## Settings", ""].map(str::to_owned));
    for SettingHelp { key, help } in settings(gate) {
        lines.push(format!("- `{key}`: {help}"));
    }

    lines.extend(["", "## Rules"].map(str::to_owned));
    for rule in about.rules {
        lines.push(String::new());
        lines.extend(describe_rule(rule, "###", lang));
    }
    lines
}

fn describe_rule(rule: &Rule, heading: &str, lang: Lang) -> Vec<String> {
    let title = rule.title.get(lang);
    let help = rule.help.get(lang);
    let text = format!(
        "{heading} {}\n\n{title} ({}). {help}\n\n{}",
        rule.id, rule.severity, rule.details
    );
    text.trim_end().lines().map(str::to_owned).collect()
}
