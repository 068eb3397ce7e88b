//! A table of tier, function and behaviour, as people save it.

use gate_core::{Artifact, GateError, Location};
use gate_values::{
    FileKind, WordList, fold,
    table::{self, Row},
    text,
};

const MOST_BYTES: u64 = 8 << 20;

static TIER: WordList = WordList::new(include_str!("../../data/columns/tier.txt"));
static FUNCTION: WordList = WordList::new(include_str!("../../data/columns/function.txt"));
static BEHAVIOUR: WordList = WordList::new(include_str!("../../data/columns/behaviour.txt"));
pub(super) static EXPECTED: WordList =
    WordList::new(include_str!("../../data/columns/expected.txt"));
pub(super) static OBSERVED: WordList =
    WordList::new(include_str!("../../data/columns/observed.txt"));

/// What a function does while a tier is down: one row of a table.
pub(super) struct Case {
    pub(super) tier: String,
    pub(super) function: String,
    pub(super) behaviour: String,
    pub(super) place: Location,
}

impl Case {
    pub(super) fn key(&self) -> (String, String) {
        (comparable(&self.tier), comparable(&self.function))
    }

    /// What a finding's id rests on, in any language.
    pub(super) fn identity(&self) -> String {
        [&self.tier, &self.function, &self.behaviour]
            .map(|cell| comparable(cell))
            .join("\0")
    }
}

/// A cell as it is compared: `Runs  on local.` gives `runs on local`.
pub(super) fn comparable(cell: &str) -> String {
    fold::case_and_spacing(cell.trim_end_matches('.'))
}

/// `side` names the column of behaviours. Neither side reads the other's column, so one file can
/// hold both.
pub(super) fn read(artifact: &Artifact, side: &WordList) -> Result<Vec<Case>, GateError> {
    let refuse = |why: String| GateError::Input(format!("{}: {why}", artifact.name()));
    let bytes = artifact.read(MOST_BYTES)?;
    let sheets = sheets(&bytes, side).map_err(refuse)?;
    if !sheets
        .iter()
        .flatten()
        .any(|row| header(row, side).is_some())
    {
        let third = side.iter().next().unwrap_or_default();
        return Err(refuse(format!(
            "no row names the columns `tier`, `function` and `{third}`"
        )));
    }

    let mut cases = Vec::new();
    for rows in &sheets {
        cases.extend(read_sheet(artifact, rows, side)?);
    }
    Ok(cases)
}

/// Rows above the first header, such as a title, are passed over.
fn read_sheet(artifact: &Artifact, rows: &[Row], side: &WordList) -> Result<Vec<Case>, GateError> {
    let mut cases = Vec::new();
    let mut columns = None;
    let mut tier = "";
    for row in rows {
        if let Some(found) = header(row, side) {
            columns = Some(found);
            continue;
        }
        let Some(columns) = columns else { continue };
        let [own_tier, function, behaviour] = columns.map(|at| row.cell(at));
        // The rule under a Markdown table's header, such as `|---|:--|---|`.
        if function.contains("--") && row.cells.concat().chars().all(|c| "-:".contains(c)) {
            continue;
        }

        // A merged cell gives its text to its first row only.
        if !own_tier.is_empty() {
            tier = own_tier;
        }
        if function.is_empty() && behaviour.is_empty() {
            continue;
        }
        let place = artifact.location().line(row.line);
        if tier.is_empty() || function.is_empty() {
            return Err(GateError::Input(format!(
                "{place}: a row needs a tier and a function"
            )));
        }
        cases.push(Case {
            tier: tier.to_owned(),
            function: function.to_owned(),
            behaviour: behaviour.to_owned(),
            place,
        });
    }
    Ok(cases)
}

/// The sheets of a workbook, or a text as one sheet, split at the first delimiter that gives a
/// header.
fn sheets(bytes: &[u8], side: &WordList) -> Result<Vec<Vec<Row>>, String> {
    if FileKind::of(bytes) == Some(FileKind::Xlsx) {
        let sheets = table::sheets(bytes).map_err(|error| error.to_string())?;
        return Ok(sheets.into_iter().map(|sheet| sheet.rows).collect());
    }

    let text = text::decode(bytes).map_err(|error| error.to_string())?;
    for delimiter in table::delimiters(&text) {
        let rows = || table::rows(&text, delimiter);
        if rows().flatten().any(|row| header(&row, side).is_some()) {
            let rows = rows()
                .collect::<Result<_, _>>()
                .map_err(|error| error.to_string())?;
            return Ok(vec![rows]);
        }
    }
    Ok(Vec::new())
}

/// The columns of the tier, the function and the behaviour: `Fonction;Niveau;Observé` gives 1, 0
/// and 2.
fn header(row: &Row, side: &WordList) -> Option<[usize; 3]> {
    let cells: Vec<String> = row
        .cells
        .iter()
        .map(|cell| fold::case_and_spacing(&cell.replace(['_', '-'], " ")))
        .collect();
    let column = |names: &WordList| cells.iter().position(|cell| names.contains(cell));

    let tier = column(&TIER)?;
    let function = column(&FUNCTION)?;
    let behaviour = column(side).or_else(|| column(&BEHAVIOUR))?;
    Some([tier, function, behaviour])
}
