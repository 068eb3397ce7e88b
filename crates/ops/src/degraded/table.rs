//! A table of tier, function and behaviour, as people save it.

use gate_core::{Artifact, GateError, Location};
use gate_values::{
    FileKind,
    table::{self, Row},
    text,
};

use crate::name::folded;

const MOST_BYTES: u64 = 8 << 20;
const TIER: &[&str] = &[
    "tier",
    "tier down",
    "down",
    "niveau",
    "niveau en panne",
    "panne",
];
const FUNCTION: &[&str] = &["function", "fonction"];
const BEHAVIOUR: &[&str] = &["behaviour", "behavior", "comportement"];
pub(super) const EXPECTED: &[&str] = &[
    "expected",
    "expected behaviour",
    "expected behavior",
    "attendu",
    "comportement attendu",
];
pub(super) const OBSERVED: &[&str] = &[
    "observed",
    "observed behaviour",
    "observed behavior",
    "observé",
    "observe",
    "comportement observé",
    "constaté",
];

pub(super) struct Case {
    pub(super) tier: String,
    pub(super) function: String,
    pub(super) behaviour: String,
    pub(super) place: Location,
}

impl Case {
    pub(super) fn key(&self) -> (String, String) {
        (gist(&self.tier), gist(&self.function))
    }

    /// What a finding's id rests on, in any language.
    pub(super) fn identity(&self) -> String {
        [&self.tier, &self.function, &self.behaviour]
            .map(|cell| gist(cell))
            .join("\0")
    }
}

/// A cell as it is compared.
pub(super) fn gist(cell: &str) -> String {
    folded(cell.trim_end_matches('.'))
}

/// `side` names the column of behaviours. Neither side reads the other's column, so one file can hold both.
pub(super) fn read(artifact: &Artifact, side: &[&str]) -> Result<Vec<Case>, GateError> {
    let refuse = |why: String| GateError::Input(format!("{}: {why}", artifact.name()));
    let sheets = sheets(&artifact.read(MOST_BYTES)?, side).map_err(refuse)?;
    let (mut cases, mut has_header) = (Vec::new(), false);
    for rows in sheets {
        let (mut columns, mut above) = (None, String::new());
        for row in rows {
            if let Some(found) = header(&row, side) {
                (columns, has_header) = (Some(found), true);
                continue;
            }
            let Some([tier, function, behaviour]) =
                columns.map(|columns| columns.map(|at| row.cell(at)))
            else {
                continue;
            };
            // The rule under a Markdown table's header.
            if function.contains("--") && row.cells.concat().chars().all(|mark| "-:".contains(mark))
            {
                continue;
            }
            // A merged cell gives its text to its first row only.
            if !tier.is_empty() {
                tier.clone_into(&mut above);
            }
            if function.is_empty() && behaviour.is_empty() {
                continue;
            }
            let place = artifact.location().line(row.line);
            if above.is_empty() || function.is_empty() {
                return Err(GateError::Input(format!(
                    "{place}: a row needs a tier and a function"
                )));
            }
            cases.push(Case {
                tier: above.clone(),
                function: function.into(),
                behaviour: behaviour.into(),
                place,
            });
        }
    }
    let third = side.first().copied().unwrap_or_default();
    has_header.then_some(cases).ok_or_else(|| {
        refuse(format!(
            "no row names the columns `tier`, `function` and `{third}`"
        ))
    })
}

fn sheets(bytes: &[u8], side: &[&str]) -> Result<Vec<Vec<Row>>, String> {
    if FileKind::of(bytes) == Some(FileKind::Xlsx) {
        let sheets = table::sheets(bytes).map_err(|error| error.to_string())?;
        return Ok(sheets.into_iter().map(|sheet| sheet.rows).collect());
    }
    let text = text::decode(bytes).map_err(|error| error.to_string())?;
    let has_header = |mark: &u8| {
        table::rows(&text, *mark)
            .flatten()
            .any(|row| header(&row, side).is_some())
    };
    let rows = table::delimiters(&text)
        .into_iter()
        .filter(has_header)
        .take(1)
        .map(|mark| table::rows(&text, mark).collect());
    rows.collect::<Result<_, table::TableError>>()
        .map_err(|error| error.to_string())
}

fn header(row: &Row, side: &[&str]) -> Option<[usize; 3]> {
    let cells = Vec::from_iter(
        row.cells
            .iter()
            .map(|cell| folded(&cell.replace(['_', '-'], " "))),
    );
    let column = |names: &[&str]| cells.iter().position(|cell| names.contains(&cell.as_str()));
    Some([
        column(TIER)?,
        column(FUNCTION)?,
        column(side).or_else(|| column(BEHAVIOUR))?,
    ])
}
