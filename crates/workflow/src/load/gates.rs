//! A stage's gates: those that it lists, then those that its metadata arms.

use gate_core::{Arming, Descriptor, did_you_mean};
use gate_engine::Registry;

use super::table::Table;
use crate::workflow::{GateUse, Mistakes};

const KEYS: [&str; 6] = ["use", "inputs", "mode", "timeout", "severity", "settings"];

pub(super) fn read(
    stage: &Table<'_>,
    produces: Option<&str>,
    registry: &Registry,
    mistakes: &mut Mistakes,
) -> Vec<GateUse> {
    let mut uses = Vec::new();
    for entry in stage.tables("gates", mistakes) {
        uses.extend(read_entry(&entry, registry, mistakes));
    }

    let metadata = stage.subtable("metadata", mistakes);
    for about in registry.iter().map(|gate| gate.about()) {
        if let Some(arming) = about.arming {
            arm(about.name, arming, &metadata, produces, &mut uses, mistakes);
        }
    }

    for entry in &uses {
        if let Ok(gate) = registry.get(&entry.gate) {
            check_inputs(entry, &gate.descriptor(), mistakes);
        }
    }
    uses
}

fn read_entry(entry: &Table<'_>, registry: &Registry, mistakes: &mut Mistakes) -> Option<GateUse> {
    entry.allow(&KEYS, mistakes);
    let name: String = entry.require("use", mistakes)?;
    let line = entry.line("use");
    let gate = mistakes.ok_or_add(line, registry.get(&name))?;
    let mut listed = GateUse {
        gate: name,
        asks_people: gate.about().may_ask_people(),
        line,
        ..GateUse::default()
    };

    // An input takes one name, or a list of them.
    let inputs = entry.subtable("inputs", mistakes);
    for input in inputs.keys() {
        let names: Option<Vec<String>> = if inputs.child(input).value().is_array() {
            inputs.get(input, mistakes)
        } else {
            inputs.get(input, mistakes).map(|one| vec![one])
        };
        for name in names.unwrap_or_default() {
            listed.add_input(input, &name, inputs.line(input));
        }
    }

    listed.mode = entry.get("mode", mistakes);
    listed.timeout = entry.duration("timeout", mistakes);
    listed.severity = entry.get("severity", mistakes).unwrap_or_default();
    listed.settings = entry.get("settings", mistakes).unwrap_or_default();
    Some(listed)
}

/// Adds the gate if the metadata turns it on, and gives its entries the inputs that they lack.
fn arm(
    gate: &str,
    arming: Arming,
    metadata: &Table<'_>,
    produces: Option<&str>,
    uses: &mut Vec<GateUse>,
    mistakes: &mut Mistakes,
) {
    refuse_near_misses(metadata, arming, mistakes);
    if is_on(metadata, arming.switch, mistakes) && uses.iter().all(|entry| entry.gate != gate) {
        uses.push(GateUse {
            gate: gate.to_owned(),
            line: metadata.line(arming.switch),
            ..GateUse::default()
        });
    }

    let source: Option<String> = metadata.get(arming.source_key, mistakes);
    let source = source.as_deref().unwrap_or(arming.source);
    for entry in uses.iter_mut().filter(|entry| entry.gate == gate) {
        if entry.input(arming.source).is_none() {
            entry.add_input(arming.source, source, entry.line);
        }
        if let Some(name) = produces
            && entry.input(arming.produced).is_none()
        {
            entry.add_input(arming.produced, name, entry.line);
        }
    }
}

/// `true`, `"true"` and `" True "` are on.
fn is_on(metadata: &Table<'_>, switch: &str, mistakes: &mut Mistakes) -> bool {
    let Some(text) = metadata.text(switch) else {
        return false;
    };
    let word = text.trim().to_lowercase();
    if word != "true" && word != "false" {
        let message = format!(r#"`{switch}` must be "true" or "false""#);
        mistakes.add(metadata.line(switch), message);
    }
    word == "true"
}

/// Metadata is free, but a misspelt switch would leave its gate off in silence. So for a switch
/// `myCheck`, the keys `my_check` and `myChek` are refused, and `owner` is not.
fn refuse_near_misses(metadata: &Table<'_>, arming: Arming, mistakes: &mut Mistakes) {
    let known = [arming.switch, arming.source_key];
    for key in metadata.keys().filter(|key| !known.contains(key)) {
        if let Some(meant) = known.into_iter().find(|known| is_near(key, known)) {
            let message = format!("unknown metadata `{key}`; did you mean `{meant}`?");
            mistakes.add(metadata.line(key), message);
        }
    }
}

fn is_near(key: &str, known: &str) -> bool {
    let letters = |key: &str| key.replace(['_', '-'], "").to_lowercase();
    strsim::damerau_levenshtein(&letters(key), &letters(known)) <= 2
}

fn check_inputs(entry: &GateUse, gate: &Descriptor, mistakes: &mut Mistakes) {
    let name = &entry.gate;
    let slot_names = || gate.inputs.iter().map(|slot| slot.name.as_str());
    for (input, given) in &entry.inputs {
        if slot_names().all(|slot| slot != input) {
            let hint = did_you_mean(input, slot_names());
            mistakes.add(
                given.line,
                format!("`{name}` has no input `{input}`; {hint}"),
            );
        }
    }

    for slot in &gate.inputs {
        let input = &slot.name;
        let count = entry
            .inputs
            .iter()
            .filter(|(given, _)| given == input)
            .count();
        if count == 0 && slot.required {
            mistakes.add(entry.line, format!("`{name}` needs the input `{input}`"));
        } else if count > 1 && !slot.many {
            let message = format!("the input `{input}` of `{name}` takes one artifact");
            mistakes.add(entry.line, message);
        }
    }
}
