//! Scores, for a pull request.

use gate_values::stats::lower_bound;

use super::{Scores, Standing};
use crate::{
    Regression,
    golden::score::Count,
    words::{percent, rate},
};

impl Scores {
    /// The scores, and every field that went from right to wrong, in Markdown.
    pub fn markdown(&self) -> String {
        let golden = &self.golden;
        let row = |label: &str, Count { right, total }: Count| {
            format!(
                "| {label} | {} | {} |",
                rate(right, total),
                percent(lower_bound(right, total))
            )
        };
        let verdict = if self.problems().is_empty() {
            "passes"
        } else {
            "fails"
        };
        let mut blocks = vec![
            format!("### {} {verdict}", code(&self.atom)),
            [
                "| | Right | Proved, at 95 % |\n|---|---|---|".to_owned(),
                row(
                    &format!("Critical fields (bar: {})", percent(self.bar)),
                    golden.critical,
                ),
                row("All fields", golden.fields),
                row("Documents", golden.documents),
            ]
            .join("\n"),
            format!(
                "Fields: {}. Fingerprint: {}.",
                golden.faults(),
                code(&self.fingerprint)
            ),
        ];
        blocks.extend(
            (golden.malformed > 0)
                .then(|| format!("Cases that could not be used: {}.", golden.malformed)),
        );
        match &self.injection {
            Some(suite) => {
                blocks.push(format!("Injection fixtures: {suite}."));
                let leaks = suite
                    .leaks
                    .iter()
                    .map(|name| format!("{} leaked", code(name)));
                blocks.push(list(
                    leaks.chain(
                        suite
                            .not_judged
                            .iter()
                            .map(|name| format!("{} was not judged", code(name))),
                    ),
                ));
            }
            None => blocks.push("There is no injection suite.".to_owned()),
        }
        blocks.push(match self.regressions().len() {
            0 => "No field went from right to wrong.".to_owned(),
            count => format!("**Fields that went from right to wrong: {count}**"),
        });
        blocks.push(list(self.regressions().iter().map(|Regression { case, field, expected, actual, removed }| {
            let [case, field, expected, actual] = [case, field.trim_start_matches('/'), expected, actual].map(code);
            match removed {
                true => {
                    format!("{case}, {field}: should be {expected}, was {actual}, and **was taken out of the set**")
                }
                false => format!("{case}, {field}: should be {expected}, and is {actual}"),
            }
        })));
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n") + "\n"
    }
}

impl Standing {
    /// The committed scores in Markdown, or why they do not hold.
    pub fn markdown(&self) -> String {
        match &self.scores {
            Some(scores) if self.changed.is_empty() => scores.markdown(),
            Some(_) => {
                let changed = list(self.changed.iter().map(|part| code(part)));
                format!(
                    "### {} must be run again\n\nChanged since its last run:\n\n{changed}\n",
                    code(&self.atom)
                )
            }
            None => format!("### {} has never been run\n", code(&self.atom)),
        }
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items.map(|item| format!("- {item}"))).join("\n")
}

/// In a code span, no text is a link, a tag or a mention.
fn code(text: &str) -> String {
    let reorders = |c: char| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let text = text.replace(|c: char| c.is_control() || reorders(c), "\u{fffd}");
    let longest = text
        .split(|c| c != '`')
        .map(str::len)
        .max()
        .unwrap_or_default();
    let (fence, pad) = (
        "`".repeat(longest + 1),
        if longest > 0 || text.is_empty() {
            " "
        } else {
            ""
        },
    );
    format!("{fence}{pad}{text}{pad}{fence}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn foreign_text_cannot_leave_its_span() {
        assert_eq!(super::code("@all <b>"), "`@all <b>`");
        assert_eq!(
            super::code("a`` [x](y)\n# z`"),
            "``` a`` [x](y)\u{fffd}# z` ```"
        );
    }
}
