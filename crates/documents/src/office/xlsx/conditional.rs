//! Conditional formats, which can turn a cell's text white or strike it out.

use roxmltree::Node;

use super::{
    sheet::{Address, address},
    styles::{CellFormat, Styles},
};
use crate::{
    DocumentError,
    office::number,
    xml::{self, child},
};

/// Each is tried on every cell.
const MOST_RULES: usize = 200;

/// A rule that may hide text, for one range of cells.
pub(super) struct Rule<'a> {
    first: Address,
    last: Address,
    /// Such as `lessThan` and 0. `None` for any other condition, which is taken to hold.
    comparison: Option<(&'a str, f64)>,
    /// `None` if a bar or an icon stands in the place of the value.
    format: Option<CellFormat>,
}

pub(super) fn rules<'a>(
    root: Node<'a, '_>,
    styles: &Styles,
) -> Result<Vec<Rule<'a>>, DocumentError> {
    let mut rules = Vec::new();
    for group in xml::children(root, "conditionalFormatting") {
        let ranges = group
            .attribute("sqref")
            .unwrap_or_default()
            .split_whitespace();
        let ranges = Vec::from_iter(ranges.filter_map(corners));

        for node in xml::children(group, "cfRule") {
            let hides_value = node
                .children()
                .any(|own| matches!(own.attribute("showValue"), Some("0" | "false")));
            let format = number(node, "dxfId").and_then(|id| styles.differential(id));
            if !hides_value && !format.is_some_and(|format| format.may_hide()) {
                continue;
            }
            if rules.len() + ranges.len() > MOST_RULES {
                return Err(DocumentError::Limit(
                    "a sheet may have 200 conditional formats that can hide text",
                ));
            }

            let comparison = comparison(node);
            let format = format.filter(|_| !hides_value);
            rules.extend(ranges.iter().map(|&(first, last)| Rule {
                first,
                last,
                comparison,
                format,
            }));
        }
    }
    Ok(rules)
}

fn corners(range: &str) -> Option<(Address, Address)> {
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    Some((address(first)?, address(last)?))
}

fn comparison<'a>(rule: Node<'a, '_>) -> Option<(&'a str, f64)> {
    if rule.attribute("type") != Some("cellIs") {
        return None;
    }
    let bound = child(rule, "formula")?.text()?.parse().ok()?;
    Some((rule.attribute("operator")?, bound))
}

impl Rule<'_> {
    /// `own` is the cell's format, and `value` its number.
    pub(super) fn hides(
        &self,
        (row, column): Address,
        own: CellFormat,
        value: Option<f64>,
    ) -> bool {
        let covers = (self.first.0..=self.last.0).contains(&row)
            && (self.first.1..=self.last.1).contains(&column);
        covers && self.may_hold(value) && self.format.is_none_or(|format| format.hides_over(own))
    }

    /// Excel ranks a text above every number.
    fn may_hold(&self, value: Option<f64>) -> bool {
        let value = value.unwrap_or(f64::INFINITY);
        match self.comparison {
            Some(("equal", bound)) => value == bound,
            Some(("notEqual", bound)) => value != bound,
            Some(("lessThan", bound)) => value < bound,
            Some(("lessThanOrEqual", bound)) => value <= bound,
            Some(("greaterThan", bound)) => value > bound,
            Some(("greaterThanOrEqual", bound)) => value >= bound,
            _ => true,
        }
    }
}
