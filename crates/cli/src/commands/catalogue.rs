//! `gate list` and `gate explain`, from the gates' descriptors. The text is Markdown, and becomes the reference.

use anyhow::Result;
use gate_core::{Descriptor, Lang, Rule};
use gate_engine::Check;

use crate::{app::App, output::columns};

pub fn list(app: &App) -> Result<()> {
    let gates: Vec<Descriptor> = app.registry.iter().map(|gate| gate.descriptor()).collect();
    app.output.show(&gates, || {
        columns(
            gates
                .iter()
                .map(|gate| [gate.about.name, gate.about.summary].map(str::to_owned)),
        )
    })
}

pub fn explain(subject: &str, app: &App) -> Result<()> {
    if subject.contains('/') {
        // A finding's id names its rule.
        let rule = app
            .registry
            .rule(subject.split(':').next().unwrap_or(subject))?;
        return app
            .output
            .show(rule, || describe_rule(rule, "#", app.lang()));
    }
    let gate = app.registry.get(subject)?.descriptor();
    app.output.show(&gate, || describe_gate(&gate, app.lang()))
}

/// The gate's own settings, then the engine's, each with its default.
pub fn settings(gate: &Descriptor) -> Vec<[String; 2]> {
    let own = gate.settings.iter().map(|setting| match &setting.default {
        serde_json::Value::Null => [setting.name.clone(), setting.help.clone()],
        default => [
            setting.name.clone(),
            format!("{} Default: {default}.", setting.help),
        ],
    });
    let (minutes, cap) = (
        Check::DEFAULT_TIMEOUT.as_secs() / 60,
        gate_core::Policy::default().max_findings,
    );
    let severity = (!gate.about.strict).then(|| {
        [
            "severity.RULE".to_owned(),
            "A rule's severity: error, warning or info.".to_owned(),
        ]
    });
    let general = [
        [
            "max_findings".to_owned(),
            format!("How many findings of one rule are listed. Default: {cap}."),
        ],
        [
            "timeout".to_owned(),
            format!("How long the gate may take. Default: {minutes}m."),
        ],
    ];
    own.chain(severity).chain(general).collect()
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
    let section = |title: &str| [String::new(), format!("## {title}"), String::new()];
    lines.extend(section("Inputs"));
    for slot in &gate.inputs {
        let usage = if about.positional == Some(&slot.name) {
            slot.name.to_uppercase()
        } else {
            format!("--{} PATH", slot.name)
        };
        let (many, optional) = (
            if slot.many { "..." } else { "" },
            if slot.required { "" } else { " (optional)" },
        );
        lines.push(format!("- `{usage}{many}`{optional}: {}", slot.help));
    }
    lines.extend(section("Settings"));
    lines.extend(
        settings(gate)
            .iter()
            .map(|[name, help]| format!("- `{name}`: {help}")),
    );
    lines.extend(section("Rules").into_iter().take(2));
    for rule in about.rules {
        lines.push(String::new());
        lines.extend(describe_rule(rule, "###", lang));
    }
    lines
}

fn describe_rule(rule: &Rule, heading: &str, lang: Lang) -> Vec<String> {
    let title = format!(
        "{} ({}). {}",
        rule.title.get(lang),
        rule.severity,
        rule.help.get(lang)
    );
    let text = format!("{heading} {}\n\n{title}\n\n{}", rule.id, rule.details);
    text.trim_end().lines().map(str::to_owned).collect()
}
