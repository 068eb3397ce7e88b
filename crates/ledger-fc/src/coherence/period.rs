//! The days that a FEC covers.

use gate_core::{GateError, say};
use gate_dolibarr::Snapshot;
use gate_values::Date;
use jiff::ToSpan;

use super::{CoherenceConfig, ledger::Entry, report::Report, rules};

#[derive(Clone, Copy)]
pub(super) struct Period {
    pub(super) opening: Date,
    pub(super) closing: Date,
}

impl Period {
    /// `stated` is the closing date that the FEC gives.
    pub(super) fn new(
        config: &CoherenceConfig,
        stated: Option<Date>,
        entries: &[Entry],
        snapshot: &Snapshot,
    ) -> Result<Self, GateError> {
        let latest = entries.iter().map(|entry| entry.date).max();
        let year_end = stated
            .or_else(|| end_of_year(config.closing.or(latest)?, snapshot))
            .ok_or_else(|| GateError::Setting("the FEC gives no year: set `closing`".to_owned()))?;
        let closing = config.closing.unwrap_or(year_end);
        let year_start = year_end.saturating_add(1.day()).saturating_sub(1.year());
        let opening = config.opening.unwrap_or(year_start);
        if closing < opening {
            return Err(GateError::Setting(format!(
                "the period would open on {opening} and close on {closing}: check `opening` and \
                 `closing`"
            )));
        }
        Ok(Self { opening, closing })
    }

    pub(super) fn contains(self, day: Date) -> bool {
        (self.opening..=self.closing).contains(&day)
    }

    /// Whether an entry of an ordinary journal brings balances forward: it is on the first day or
    /// its eve, against equity.
    pub(super) fn is_opened_by(self, entry: &Entry) -> bool {
        let eve = self.opening.saturating_sub(1.day());
        (eve..=self.opening).contains(&entry.date) && entry.has_equity && !entry.is_invoice()
    }

    /// Documents are sought only within the period, so a FEC that goes beyond it is not wholly
    /// checked.
    pub(super) fn check(self, entries: &[&Entry], report: &mut Report<'_>) {
        let mut outside = entries
            .iter()
            .filter(|entry| !self.contains(entry.date) && !self.is_opened_by(entry));
        let Some(first) = outside.next() else {
            return;
        };

        let lang = report.lang;
        let count = outside.count() + 1;
        let [opening, closing, date] =
            [self.opening, self.closing, first.date].map(|day| lang.date(day));
        let message = say!(
            lang,
            "the FEC has entries outside {opening} to {closing}, such as {} on {date} ({} in \
             all), and documents missing there were not sought: set `opening` and `closing`",
            "le FEC a des écritures hors de la période du {opening} au {closing}, comme {} le \
             {date} ({} en tout), et les pièces qui y manqueraient n'ont pas été cherchées : \
             réglez `opening` et `closing`",
            first.name(),
            lang.number(count)
        );
        let identity = format!("period {} {count}", self.closing);
        report.in_fec(&rules::NOT_CHECKED, first.place, &identity, message);
    }
}

/// The last day of the financial year that holds this one.
fn end_of_year(day: Date, snapshot: &Snapshot) -> Option<Date> {
    let first_month = snapshot.settings.get("SOCIETE_FISCAL_MONTH_START");
    let first_month = first_month
        .and_then(|month| month.parse().ok())
        .filter(|month| (1..=12).contains(month))
        .unwrap_or(1);
    let year = day.year() + i16::from(day.month() >= first_month);
    Date::new(year, first_month, 1).ok()?.yesterday().ok()
}
