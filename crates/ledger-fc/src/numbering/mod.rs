//! The gate for invoice numbers.

mod mask;
mod rules;
mod series;
mod wording;

use gate_core::{
    About, Artifact, ColumnKind, Context, Gate, GateError, Lang, NoEvent, Outcome, Table, Text,
    async_trait, say,
};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use self::{
    mask::Mask,
    series::{Fault, Series},
};
use crate::snapshot;

const CUSTOMER_MASKS: [&str; 3] = [
    "FA{yy}{mm}-{0000}",
    "AV{yy}{mm}-{0000}",
    "AC{yy}{mm}-{0000}",
];
const SUPPLIER_MASKS: [&str; 3] = [
    "SI{yy}{mm}-{0000}",
    "SA{yy}{mm}-{0000}",
    "SD{yy}{mm}-{0000}",
];

/// Checks that each series of invoices and credit notes is whole.
#[derive(Debug, Clone, Copy, Default)]
pub struct NumberingGate;

/// The input of [`NumberingGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NumberingInput {
    /// A snapshot of the books, or a list of invoices as Dolibarr's API returns it.
    pub snapshot: Artifact,
}

impl NumberingInput {
    /// A snapshot, or a list of invoices.
    pub fn new(snapshot: Artifact) -> Self {
        Self { snapshot }
    }
}

/// The settings of [`NumberingGate`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct NumberingConfig {
    /// Masks as Dolibarr's setup shows them, such as `FA{yyyy}-{0000@1}`. They replace the default
    /// customer masks.
    #[serde(deserialize_with = "one_or_more")]
    pub masks: Vec<String>,
    /// The first month of the financial year, for a counter that resets at `@0` or `@=`.
    pub fiscal_month: u8,
}

impl Default for NumberingConfig {
    fn default() -> Self {
        Self {
            masks: Vec::new(),
            fiscal_month: 1,
        }
    }
}

fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a mask, or a list of masks")]
    enum Masks {
        One(String),
        More(Vec<String>),
    }
    Ok(match Masks::deserialize(deserializer)? {
        Masks::One(mask) => vec![mask],
        Masks::More(masks) => masks,
    })
}

#[async_trait]
impl Gate for NumberingGate {
    type Config = NumberingConfig;
    type Input = NumberingInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "numbering",
        3,
        "Is each series of invoice numbers whole?",
        rules::ALL,
    )
    .details(include_str!("about.md"))
    .duty()
    .request_settings(&["masks", "fiscal_month"]);

    async fn check(
        &self,
        input: NumberingInput,
        config: &NumberingConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let config = config.clone();
        cx.blocking(move |cx| check(&input.snapshot, &config, cx))
            .await
    }
}

fn check(
    artifact: &Artifact,
    config: &NumberingConfig,
    cx: &Context,
) -> Result<Outcome, GateError> {
    if !(1..=12).contains(&config.fiscal_month) {
        return Err(GateError::Setting(
            "`fiscal_month` must be from 1 to 12".to_owned(),
        ));
    }
    let given = parse(&config.masks, config)?;
    let customer_defaults = if given.is_empty() {
        parse(&CUSTOMER_MASKS, config)?
    } else {
        Vec::new()
    };
    let supplier_defaults = parse(&SUPPLIER_MASKS, config)?;

    let name = artifact.name();
    let lang = cx.scope().lang;
    let snapshot = snapshot::read(artifact)?;
    cx.checkpoint(1, 2)?;
    let (sold, stray_sold) = series::sort(
        &snapshot.invoices,
        &Vec::from_iter(given.iter().chain(&customer_defaults)),
    );
    let (bought, stray_bought) = series::sort(
        &snapshot.supplier_invoices,
        &Vec::from_iter(given.iter().chain(&supplier_defaults)),
    );

    if sold.is_empty() && (bought.is_empty() || !stray_sold.is_empty()) {
        let why = match stray_sold.first().or(stray_bought.first()) {
            Some(stray) => format!(
                "refs such as {} fit no mask; set `masks` to those of Dolibarr's setup",
                stray.reference
            ),
            None => "it holds no numbered invoice, so there is nothing to check".to_owned(),
        };
        return Err(GateError::Input(format!("{name}: {why}")));
    }

    let mut faults = Vec::from_iter(sold.iter().chain(&bought).flat_map(Series::faults));
    faults.extend(stray_sold.iter().copied().map(Fault::OutsideMask));
    match stray_bought.first() {
        Some(stray) if bought.is_empty() => {
            faults.push(Fault::NotChecked(stray, stray_bought.len()))
        }
        _ => faults.extend(stray_bought.iter().copied().map(Fault::OutsideMask)),
    }

    let mut findings = cx.findings();
    for fault in &faults {
        findings.push(wording::finding(fault, name, lang));
    }
    snapshot::report_warnings(
        &snapshot,
        artifact,
        &rules::PARTIAL_SNAPSHOT,
        lang,
        &mut findings,
    );
    let all = Vec::from_iter(sold.iter().chain(&bought));
    let numbered: usize = all.iter().map(|series| series.members.len()).sum();
    Ok(Outcome::from(findings)
        .summary("numbered", numbered)
        .summary("series", all.len())
        .table(table(&all, lang)))
}

fn parse(masks: &[impl AsRef<str>], config: &NumberingConfig) -> Result<Vec<Mask>, GateError> {
    let parse = |text: &str| {
        Mask::parse(text.trim(), config.fiscal_month)
            .map_err(|why| GateError::Setting(format!("mask `{text}`: {why}")))
    };
    masks.iter().map(|text| parse(text.as_ref())).collect()
}

fn table(all: &[&Series<'_>], lang: Lang) -> Table {
    let columns = [
        (Text::new("Series", "Série").get(lang), ColumnKind::Text),
        (Text::new("First", "Premier").get(lang), ColumnKind::Text),
        (Text::new("Last", "Dernier").get(lang), ColumnKind::Text),
        (
            Text::new("Documents", "Pièces").get(lang),
            ColumnKind::Number,
        ),
    ];
    let mut table = Table::new(say!(lang, "Series", "Séries"), columns);
    for Series { name, members, .. } in all {
        if let (Some((_, first)), Some((_, last))) = (members.first(), members.last()) {
            table.rows.push(vec![
                name.clone(),
                first.reference.clone(),
                last.reference.clone(),
                members.len().to_string(),
            ]);
        }
    }
    table
}
