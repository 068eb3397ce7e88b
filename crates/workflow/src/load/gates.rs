//! A stage's gates: those that it lists, then those that its metadata arms.

use gate_core::{Arming, Descriptor, did_you_mean};
use gate_engine::Registry;
use serde_json::{Map, Value};

use super::table::Table;
use crate::workflow::{GateUse, Mistakes, Placed};

const KEYS: [&str; 6] = ["use", "inputs", "mode", "timeout", "severity", "settings"];

pub(super) fn read(
    stage: &Table<'_>,
    produces: Option<&str>,
    registry: &Registry,
    mistakes: &mut Mistakes,
) -> Vec<GateUse> {
    let mut uses: Vec<GateUse> = stage
        .tables("gates", mistakes)
        .iter()
        .filter_map(|entry| listed(entry, registry, mistakes))
        .collect();
    let (metadata, _) = (
        stage.child("metadata"),
        stage.get::<Map<String, Value>>("metadata", mistakes),
    );
    for about in registry.iter().map(|gate| gate.about()) {
        let Some(arming) = about.arming else { continue };
        refuse_near_misses(&metadata, arming, mistakes);
        if is_on(&metadata, arming.switch, mistakes)
            && uses.iter().all(|listed| listed.gate != about.name)
        {
            uses.push(GateUse {
                gate: about.name.to_owned(),
                line: metadata.line(arming.switch),
                ..GateUse::default()
            });
        }
        let source = metadata.get::<String>(arming.source_key, mistakes);
        for armed in uses.iter_mut().filter(|listed| listed.gate == about.name) {
            for (input, name) in [
                (
                    arming.source,
                    Some(source.as_deref().unwrap_or(arming.source)),
                ),
                (arming.produced, produces),
            ] {
                let name = name.filter(|_| armed.inputs.iter().all(|(given, _)| given != input));
                armed.inputs.extend(name.map(|name| {
                    (
                        input.to_owned(),
                        Placed {
                            value: name.to_owned(),
                            line: armed.line,
                        },
                    )
                }));
            }
        }
    }
    for listed in &uses {
        registry
            .get(&listed.gate)
            .into_iter()
            .for_each(|gate| check_inputs(listed, &gate.descriptor(), mistakes));
    }
    uses
}

fn listed(entry: &Table<'_>, registry: &Registry, mistakes: &mut Mistakes) -> Option<GateUse> {
    entry.allow(&KEYS, mistakes);
    let (gate, line) = (entry.require::<String>("use", mistakes)?, entry.line("use"));
    let asks_people = mistakes
        .or(line, registry.get(&gate))?
        .about()
        .may_ask_people();
    let (table, _) = (
        entry.child("inputs"),
        entry.get::<Map<String, Value>>("inputs", mistakes),
    );
    let mut inputs = Vec::new();
    for input in table.keys() {
        let names = if table.child(input).value().is_array() {
            table.get(input, mistakes)
        } else {
            table.get(input, mistakes).map(|one| vec![one])
        };
        inputs.extend(names.into_iter().flatten().map(|value: String| {
            (
                input.to_owned(),
                Placed {
                    value,
                    line: table.line(input),
                },
            )
        }));
    }
    Some(GateUse {
        gate,
        asks_people,
        line,
        inputs,
        mode: entry.get("mode", mistakes),
        timeout: entry.duration("timeout", mistakes),
        severity: entry.get("severity", mistakes).unwrap_or_default(),
        settings: entry.get("settings", mistakes).unwrap_or_default(),
    })
}

fn is_on(metadata: &Table<'_>, switch: &str, mistakes: &mut Mistakes) -> bool {
    let value = metadata.child(switch).value();
    let word = value
        .as_str()
        .map_or_else(|| value.to_string(), |word| word.trim().to_lowercase());
    if metadata.has(switch) && word != "true" && word != "false" {
        mistakes.add(
            metadata.line(switch),
            format!(r#"`{switch}` must be "true" or "false""#),
        );
    }
    word == "true"
}

/// Metadata is free, but a misspelt switch would leave its gate off in silence.
fn refuse_near_misses(metadata: &Table<'_>, arming: Arming, mistakes: &mut Mistakes) {
    let (known, bare) = ([arming.switch, arming.source_key], |key: &str| {
        key.replace(['_', '-'], "").to_lowercase()
    });
    for key in metadata.keys().filter(|key| !known.contains(key)) {
        if let Some(meant) = known
            .into_iter()
            .find(|known| strsim::damerau_levenshtein(&bare(key), &bare(known)) <= 2)
        {
            mistakes.add(
                metadata.line(key),
                format!("unknown metadata `{key}`; did you mean `{meant}`?"),
            );
        }
    }
}

fn check_inputs(listed: &GateUse, gate: &Descriptor, mistakes: &mut Mistakes) {
    let name = &listed.gate;
    for (input, given) in listed
        .inputs
        .iter()
        .filter(|(input, _)| gate.inputs.iter().all(|slot| slot.name != *input))
    {
        mistakes.add(
            given.line,
            format!(
                "`{name}` has no input `{input}`; {}",
                did_you_mean(input, gate.inputs.iter().map(|slot| slot.name.as_str()))
            ),
        );
    }
    for slot in &gate.inputs {
        match listed
            .inputs
            .iter()
            .filter(|(input, _)| *input == slot.name)
            .count()
        {
            0 if slot.required => mistakes.add(
                listed.line,
                format!("`{name}` needs the input `{}`", slot.name),
            ),
            2.. if !slot.many => mistakes.add(
                listed.line,
                format!("the input `{}` of `{name}` takes one artifact", slot.name),
            ),
            _ => {}
        }
    }
}
