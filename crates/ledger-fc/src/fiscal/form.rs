//! The official forms, read from `data/ca3.txt` and `data/ca12.txt`.
//!
//! A row names one box or more, says what they hold, and may end with a label in English and one in
//! French. A total comes after the totals that it rests on.
//!
//! | Row | Meaning |
//! |---|---|
//! | `A1 \| base` | One amount, which is a base |
//! | `20 \| amount` | One amount |
//! | `08 \| 20 %` | A base, and the tax on it |
//! | `13 \| base and tax` | The same, at no fixed rate |
//! | `27 \| total 25 - 26` | A total. `subtotal` and `optional` are the other kinds of [`Presence`] |
//! | `26 + AA \| at most 25` | A [`Limit`] |

use std::sync::LazyLock;

use gate_core::Text;
use gate_values::Amount;

pub(crate) static CA3: LazyLock<Form> =
    LazyLock::new(|| Form::parse("CA3", include_str!("../../data/ca3.txt")));
static CA12: LazyLock<Form> =
    LazyLock::new(|| Form::parse("CA12", include_str!("../../data/ca12.txt")));

pub(crate) struct Form {
    pub name: &'static str,
    pub lines: Vec<Line>,
    pub limits: Vec<Limit>,
}

pub(crate) struct Line {
    pub name: &'static str,
    pub kind: Kind,
    pub label: Option<Text>,
}

pub(crate) enum Kind {
    Base,
    Amount,
    /// A base and a tax, with the rate in percent if the form prints one.
    Taxed(Option<Amount>),
    Total(Total),
}

/// Some boxes less some others, and never below zero if there is a subtraction.
pub(crate) struct Total {
    pub added: Vec<&'static str>,
    pub subtracted: Vec<&'static str>,
    pub presence: Presence,
}

/// When a total that is not zero may stay blank.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Presence {
    Required,
    /// When it would only repeat its first box, or a total that adds it is given.
    Subtotal,
    /// Always. It then counts as zero.
    Optional,
}

/// Boxes whose sum cannot exceed another box.
pub(crate) struct Limit {
    pub boxes: Vec<&'static str>,
    pub ceiling: &'static str,
}

impl Form {
    /// The form of a type of declaration, if it is built in.
    pub fn named(declaration: &str) -> Option<&'static Self> {
        match declaration {
            "CA3" => Some(&CA3),
            "CA12" | "CA12E" | "3517S" | "3517SSD" => Some(&CA12),
            _ => None,
        }
    }

    pub fn line(&self, name: &str) -> Option<&Line> {
        self.lines.iter().find(|line| line.name == name)
    }

    /// A line's rate, in percent.
    pub fn rate(&self, name: &str) -> Option<&Amount> {
        match &self.line(name)?.kind {
            Kind::Taxed(rate) => rate.as_ref(),
            _ => None,
        }
    }

    pub fn totals(&self) -> impl Iterator<Item = (&'static str, &Total)> {
        self.lines.iter().filter_map(|line| match &line.kind {
            Kind::Total(total) => Some((line.name, total)),
            _ => None,
        })
    }

    /// Whether the form has this box, such as `08` or `08 base`.
    pub fn has_box(&self, name: &str) -> bool {
        match name.strip_suffix(" base") {
            Some(line) => self
                .line(line)
                .is_some_and(|line| matches!(line.kind, Kind::Taxed(_))),
            None => self.line(name).is_some(),
        }
    }

    fn parse(name: &'static str, table: &'static str) -> Self {
        let mut form = Self {
            name,
            lines: Vec::new(),
            limits: Vec::new(),
        };
        for row in table.lines().filter(|row| !row.starts_with('#')) {
            let mut cells = row.split('|').map(str::trim);
            let (Some(names), Some(content)) = (cells.next(), cells.next()) else {
                continue;
            };
            let names = names.split_whitespace().filter(|name| *name != "+");
            let label = cells.next().zip(cells.next());

            if let Some(ceiling) = content.strip_prefix("at most ") {
                let boxes = names.collect();
                form.limits.push(Limit { boxes, ceiling });
                continue;
            }
            for name in names {
                form.lines.push(Line {
                    name,
                    kind: Kind::parse(content),
                    label: label.map(|(english, french)| Text::new(english, french)),
                });
            }
        }
        form
    }
}

impl Kind {
    fn parse(content: &'static str) -> Self {
        match content.split_once(' ') {
            None if content == "base" => Self::Base,
            None => Self::Amount,
            Some(("total", formula)) => Self::total(formula, Presence::Required),
            Some(("subtotal", formula)) => Self::total(formula, Presence::Subtotal),
            Some(("optional", formula)) => Self::total(formula, Presence::Optional),
            Some((rate, "%")) => Self::Taxed(rate.parse().ok()),
            Some(_) => Self::Taxed(None),
        }
    }

    fn total(formula: &'static str, presence: Presence) -> Self {
        let mut terms = formula.split(" - ");
        let added = terms.next().unwrap_or_default().split(" + ").collect();
        Self::Total(Total {
            added,
            subtracted: terms.collect(),
            presence,
        })
    }
}

impl Total {
    /// What it should hold, and from which boxes, as in `16 − 23`. `None` if all of them are blank.
    pub fn compute<'a>(
        &self,
        value_of: impl Fn(&str) -> Option<&'a Amount>,
    ) -> Option<(Amount, String)> {
        let mut due = Amount::ZERO;
        let mut terms = Vec::new();
        for part in &self.added {
            if let Some(amount) = value_of(part) {
                due += amount;
                terms.push(*part);
            }
        }

        let mut formula = terms.join(" + ");
        for part in &self.subtracted {
            if let Some(amount) = value_of(part) {
                due = (due - amount).max(Amount::ZERO);
                let before = if formula.is_empty() { "0" } else { &formula };
                formula = format!("{before} − {part}");
            }
        }
        (!formula.is_empty()).then_some((due, formula))
    }
}

/// The exact tax on a base, at a rate in percent.
pub(crate) fn tax_at(rate: &Amount, base: &Amount) -> Amount {
    Amount::from_cents(1) * rate * base
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::{CA3, CA12, Kind};

    #[test]
    fn each_box_is_listed_once_and_each_total_follows_the_totals_that_it_rests_on() {
        for form in [&*CA3, &*CA12] {
            let names = BTreeSet::from_iter(form.lines.iter().map(|line| line.name));
            assert_eq!(names.len(), form.lines.len());

            let mut earlier = BTreeSet::new();
            for (name, total) in form.totals() {
                for part in total.added.iter().chain(&total.subtracted) {
                    let is_total = matches!(form.line(part).unwrap().kind, Kind::Total(_));
                    assert!(!is_total || earlier.contains(part), "{part} in {name}");
                }
                earlier.insert(name);
            }
            for limit in &form.limits {
                let mut boxes = limit.boxes.iter().chain([&limit.ceiling]);
                assert!(boxes.all(|name| form.has_box(name)));
            }
        }
    }

    #[test]
    fn line_16_adds_every_tax() {
        for form in [&*CA3, &*CA12] {
            let (_, gross) = form.totals().find(|(name, _)| *name == "16").unwrap();
            for line in &form.lines {
                let is_taxed = matches!(line.kind, Kind::Taxed(_));
                assert!(!is_taxed || gross.added.contains(&line.name));
            }
        }
    }
}
