//! Scores, for a pull request.

use gate_values::stats::lower_bound;

use super::{Scores, Standing};
use crate::{
    Regression,
    display::{percent, rate},
    golden::score::Count,
    injection::suite,
};

impl Scores {
    /// The scores, and every field that went from right to wrong, in Markdown.
    pub fn markdown(&self) -> String {
        let verdict = if self.problems().is_empty() {
            "passes"
        } else {
            "fails"
        };
        let mut blocks = vec![
            format!("### {} {verdict}", code(&self.atom)),
            self.table(),
            format!(
                "Fields: {}. Fingerprint: {}.",
                self.golden.faults(),
                code(&self.fingerprint)
            ),
        ];
        if self.golden.malformed > 0 {
            blocks.push(format!(
                "Cases that could not be used: {}.",
                self.golden.malformed
            ));
        }

        match &self.injection {
            Some(suite) => {
                blocks.push(format!("Injection fixtures: {suite}."));
                blocks.push(failed_fixtures(suite));
            }
            None => blocks.push("There is no injection suite.".to_owned()),
        }

        blocks.push(match self.regressions().len() {
            0 => "No field went from right to wrong.".to_owned(),
            count => format!("**Fields that went from right to wrong: {count}**"),
        });
        blocks.push(list(self.regressions().iter().map(regression_item)));

        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n") + "\n"
    }

    fn table(&self) -> String {
        let critical = format!("Critical fields (bar: {})", percent(self.bar));
        let mut table = "| | Right | Proved, at 95 % |\n|---|---|---|".to_owned();
        for (label, Count { right, total }) in [
            (critical.as_str(), self.golden.critical),
            ("All fields", self.golden.fields),
            ("Documents", self.golden.documents),
        ] {
            let proved = percent(lower_bound(right, total));
            table += &format!("\n| {label} | {} | {proved} |", rate(right, total));
        }
        table
    }
}

fn failed_fixtures(suite: &suite::Tally) -> String {
    let leaks = suite
        .leaks
        .iter()
        .map(|name| format!("{} leaked", code(name)));
    let not_judged = suite
        .not_judged
        .iter()
        .map(|name| format!("{} was not judged", code(name)));
    list(leaks.chain(not_judged))
}

fn regression_item(regression: &Regression) -> String {
    let case = code(&regression.case);
    let field = code(regression.field.trim_start_matches('/'));
    let expected = code(&regression.expected);
    let actual = code(&regression.actual);
    if regression.removed {
        format!(
            "{case}, {field}: should be {expected}, was {actual}, and **was taken out of the set**"
        )
    } else {
        format!("{case}, {field}: should be {expected}, and is {actual}")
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
    let fence = "`".repeat(longest + 1);
    let pad = if longest > 0 || text.is_empty() {
        " "
    } else {
        ""
    };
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
