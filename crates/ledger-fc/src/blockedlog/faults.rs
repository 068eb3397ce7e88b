//! What the rows say, against each other and against the books.

use std::collections::{HashMap, HashSet};

use gate_dolibarr::{
    Invoice, Status,
    blockedlog::{Checksum, Export, Row},
};
use jiff::{
    Timestamp,
    civil::{Date, DateTime, Time},
    tz::{Offset, TimeZone},
};

const VALIDATE: &str = "BILL_VALIDATE";

pub(super) enum Fault<'a> {
    Signature {
        row: &'a Row,
        before: Option<&'a Row>,
    },
    Truncated {
        head: &'a str,
        last: &'a Row,
    },
    Checksum {
        export: &'a Export,
        last: &'a Row,
    },
    Revalidated {
        first: &'a Row,
        again: &'a Row,
    },
    Unlogged(&'a Invoice),
    OtherAmount {
        row: &'a Row,
        invoice: &'a Invoice,
    },
    OtherDate {
        invoice: &'a Invoice,
        logged: Date,
        now: Date,
    },
    Vanished {
        row: &'a Row,
        is_draft: bool,
    },
    NotVerified(&'a Row),
}

/// `broken` is `None` if the signatures were skipped.
pub(super) fn in_log<'a>(
    export: &'a Export,
    broken: Option<&[usize]>,
    head: Option<&'a str>,
) -> Vec<Fault<'a>> {
    let rows = &export.rows;
    let Some(last) = rows.last() else {
        return Vec::new();
    };

    let mut faults = Vec::new();
    for &index in broken.unwrap_or_default() {
        if let Some(row) = rows.get(index) {
            let before = index.checked_sub(1).and_then(|index| rows.get(index));
            faults.push(Fault::Signature { row, before });
        }
    }
    if broken.is_none() {
        faults.push(Fault::NotVerified(last));
    }
    if let Some(head) = head
        && export.previous.as_deref() != Some(head)
        && !rows.iter().any(|row| row.signature == head)
    {
        faults.push(Fault::Truncated { head, last });
    }
    if export.checksum != Checksum::Intact {
        faults.push(Fault::Checksum { export, last });
    }

    let mut seen = HashMap::new();
    for again in validations(export) {
        if let Some(first) = seen.insert(&again.reference, again) {
            faults.push(Fault::Revalidated { first, again });
        }
    }
    faults
}

fn validations(export: &Export) -> impl Iterator<Item = &Row> {
    export.rows.iter().filter(|row| row.action == VALIDATE)
}

/// The faults, and how many invoices the export speaks for.
pub(super) fn against_books<'a>(
    export: &'a Export,
    invoices: &'a [Invoice],
    zone: Option<&TimeZone>,
) -> (Vec<Fault<'a>>, usize) {
    let clock = Clock {
        is_utc: export.is_utc,
        zone,
    };
    let latest: HashMap<_, _> = validations(export)
        .map(|row| (&row.reference, row))
        .collect();
    let period = Period::of(export, clock);

    let mut faults = Vec::new();
    let mut compared = 0;
    let (drafts, issued): (Vec<_>, Vec<_>) = invoices
        .iter()
        .partition(|invoice| invoice.status == Status::Draft);
    for &invoice in &issued {
        match latest.get(&invoice.reference) {
            Some(row) => {
                if row.amount.as_ref() != Some(&invoice.total) {
                    faults.push(Fault::OtherAmount { row, invoice });
                }
                if let Some(logged) = row.dated.and_then(|time| clock.midnight(time))
                    && let Some(now) = invoice.date
                    && logged != now
                {
                    faults.push(Fault::OtherDate {
                        invoice,
                        logged,
                        now,
                    });
                }
            }
            None if period.as_ref().is_none_or(|period| period.holds(invoice)) => {
                faults.push(Fault::Unlogged(invoice))
            }
            None => continue,
        }
        compared += 1;
    }

    let drafts: HashSet<_> = drafts.iter().map(|invoice| &invoice.reference).collect();
    let issued: HashSet<_> = issued.iter().map(|invoice| &invoice.reference).collect();
    for row in validations(export) {
        let is_latest = latest
            .get(&row.reference)
            .is_some_and(|latest| latest.line == row.line);
        if is_latest && !issued.contains(&row.reference) {
            let is_draft = drafts.contains(&row.reference);
            faults.push(Fault::Vanished { row, is_draft });
        }
    }
    (faults, compared)
}

/// Reads the export's times as the server's days.
#[derive(Clone, Copy)]
struct Clock<'a> {
    is_utc: bool,
    zone: Option<&'a TimeZone>,
}

impl Clock<'_> {
    fn instant(self, time: DateTime) -> Option<Timestamp> {
        if self.is_utc {
            TimeZone::UTC.to_timestamp(time).ok()
        } else {
            self.zone?.to_timestamp(time).ok()
        }
    }

    fn day(self, time: DateTime) -> Date {
        match (self.zone, self.instant(time)) {
            (Some(zone), Some(instant)) => zone.to_datetime(instant).date(),
            _ => time.date(),
        }
    }

    /// An invoice's date is a midnight, whose day can be told even if the zone is missing or wrong.
    fn midnight(self, time: DateTime) -> Option<Date> {
        if !self.is_utc {
            return Some(time.date());
        }
        let instant = self.instant(time)?;
        let local = match self.zone.map(|zone| zone.to_datetime(instant)) {
            Some(local) if local.time() == Time::MIN => local,
            _ => Offset::constant(13).to_datetime(instant),
        };
        Some(local.date())
    }
}

/// When a validation would have left a row in this export, which is of whole months.
struct Period {
    from: Date,
    to: Date,
    exported_at: Option<Timestamp>,
}

impl Period {
    fn of(export: &Export, clock: Clock<'_>) -> Option<Self> {
        let first = export.rows.first()?;
        let last = export.rows.last()?;
        let first_logged = first.logged?;
        let last_logged = last.logged?;

        // Nothing is logged before the module is switched on.
        let from = match first.action.as_str() {
            "MODULE_SET" => clock.day(first_logged),
            _ => clock.day(first_logged).first_of_month(),
        };
        // Exporting is logged too, which dates an export whose header does not.
        let exported_at = match export.exported_at {
            None if last.action == "BLOCKEDLOG_EXPORT" => clock.instant(last_logged),
            stated => stated,
        };
        let mut to = clock.day(last_logged).last_of_month();
        if let Some(instant) = exported_at {
            let zone = clock.zone.cloned().unwrap_or(TimeZone::UTC);
            to = to.min(zone.to_datetime(instant).date());
        }
        Some(Self {
            from,
            to,
            exported_at,
        })
    }

    fn holds(&self, invoice: &Invoice) -> bool {
        let is_newer = invoice
            .created_at
            .zip(self.exported_at)
            .is_some_and(|(created, exported)| created > exported);
        !is_newer
            && invoice
                .validated_on
                .is_none_or(|day| (self.from..=self.to).contains(&day))
    }
}
