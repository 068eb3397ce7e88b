//! The masker on made-up examples.
#![cfg(test)]

use gate_secrets::{MASK, Reading, Secrets, fingerprint};
use serde_json::json;

/// Each example's reading, text and masked text.
fn examples() -> Vec<(Reading, String, String)> {
    let mut examples = Vec::new();
    let mut reading = Reading::Command;
    let mut random = fastrand::Rng::with_seed(1);
    for line in [include_str!("examples.txt"), include_str!("generated.txt")]
        .into_iter()
        .flat_map(str::lines)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        match line {
            "[command]" => reading = Reading::Command,
            "[text]" => reading = Reading::Text,
            _ => {
                let line = fill(&line.replace('⏎', "\n"), &mut random);
                let pieces = line.split(['‹', '›']);
                let kept = Vec::from_iter(pieces.clone().step_by(2));
                examples.push((reading, pieces.collect(), kept.join(MASK)));
            }
        }
    }
    examples
}

/// Replaces each `«a32»` with 32 random characters, so that no file holds what looks like a key.
fn fill(line: &str, random: &mut fastrand::Rng) -> String {
    let mut filled = String::new();
    for (at, piece) in line.split(['«', '»']).enumerate() {
        if at % 2 == 0 {
            filled.push_str(piece);
            continue;
        }
        let (kind, length) = piece.split_at(1);
        for _ in 0..length.parse().unwrap() {
            filled.push(match kind {
                "a" => random.alphanumeric(),
                "A" => random.alphanumeric().to_ascii_uppercase(),
                "h" => random.digit(16),
                _ => random.digit(10),
            });
        }
    }
    filled
}

#[test]
fn the_secrets_are_masked_and_nothing_else() {
    let mut wrong = Vec::new();
    for (reading, text, expected) in examples() {
        let secrets = Secrets::new(reading);
        // A recorded setting is masked again when its check is replayed.
        for masked in [secrets.mask(&text), secrets.mask(&expected)] {
            if masked != expected {
                wrong.push(masked.into_owned());
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn json_is_masked_at_any_depth_and_keeps_its_shape() {
    let mut value = json!({
        "request": [{"headers": {"Authorization": "Bearer plain", "Cookie": "a=b; c=d", "Accept": "*/*"}}],
        "env": [{"name": "DB_PASSWORD", "value": "plain"}, {"name": "HOST", "value": "db"}],
        "argv": ["mysql", "-pplain", "--password", "two words", "shop"],
        "credentials": {"id": "plain"},
        "pin": 123456, "pass": 1200, "key": "9f8e7d6c5b4a39281706f5e4",
        "token": "k9F3m2X8q1Z7", "note": "use k9F3m2X8q1Z7",
        "secret": "x; DROP TABLE users", "password": "/etc/key",
    });
    let mut secrets = Secrets::new(Reading::Command);
    secrets.learn_value(&value);
    secrets.mask_value(&mut value);
    let expected = json!({
        "request": [{"headers": {"Authorization": MASK, "Cookie": MASK, "Accept": "*/*"}}],
        "env": [{"name": "DB_PASSWORD", "value": MASK}, {"name": "HOST", "value": "db"}],
        "argv": ["mysql", "-p[***]", "--password", MASK, "shop"],
        "credentials": {"id": MASK},
        "pin": MASK, "pass": 1200, "key": "9f8e7d6c5b4a39281706f5e4",
        "token": MASK, "note": "use [***]",
        "secret": "x; DROP TABLE users", "password": "/etc/key",
    });
    assert_eq!(value, expected);
}

#[test]
fn a_variables_value_is_masked_wherever_it_stands() {
    let variables = [
        ("ERP_TOKEN", "plain words"),
        ("TOKEN_FILE", "/etc/key"),
        ("DB", "postgres://a:hunter2@db"),
    ];
    let secrets =
        Secrets::from_variables(variables.map(|(name, value)| (name.to_owned(), value.to_owned())));
    assert_eq!(
        secrets.mask("plain words, plain%20words, hunter2, /etc/key"),
        "[***], [***], [***], /etc/key"
    );
}

#[test]
fn spliced_examples_give_places_in_order_and_on_characters() {
    let examples = examples();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let mut text = String::new();
        for _ in 0..4 {
            let (_, example, _) = random.choice(&examples).unwrap();
            text.extend(
                example
                    .chars()
                    .skip(random.usize(..30))
                    .take(random.usize(..40)),
            );
            text.extend(random.choice("é'\"\\\n =".chars().collect::<Vec<_>>()));
        }
        for reading in [Reading::Text, Reading::Command, Reading::Document] {
            let places = Secrets::new(reading).find(&text);
            assert!(
                places
                    .iter()
                    .all(|place| text.get(place.clone()).is_some_and(|it| !it.is_empty())),
                "{text}"
            );
            assert!(
                places.windows(2).all(|pair| pair[0].end < pair[1].start),
                "{text}"
            );
        }
    }
}

/// Stored rules hold fingerprints, so they may never change.
#[test]
fn a_fingerprint_is_pbkdf2() {
    assert_eq!(fingerprint("hunter2"), "b1f60025301a67a297ea459781e4a59c");
}
