//! What the rows say, against each other and against the books.

use std::collections::{HashMap, HashSet};

use gate_dolibarr::{
    Invoice, Status,
    blockedlog::{Export, Row, Seal},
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
    let mut faults = Vec::from_iter(broken.into_iter().flatten().filter_map(|&index| {
        Some(Fault::Signature {
            row: rows.get(index)?,
            before: index.checked_sub(1).and_then(|index| rows.get(index)),
        })
    }));
    faults.extend(broken.is_none().then_some(Fault::NotVerified(last)));
    let is_held = |head: &str| {
        export.previous.as_deref() == Some(head) || rows.iter().any(|row| row.signature == head)
    };
    faults.extend(
        head.filter(|head| !is_held(head))
            .map(|head| Fault::Truncated { head, last }),
    );
    faults.extend((export.seal != Seal::Intact).then_some(Fault::Checksum { export, last }));
    let mut seen = HashMap::new();
    faults.extend(validations(export).filter_map(|again| {
        seen.insert(&again.reference, again)
            .map(|first| Fault::Revalidated { first, again })
    }));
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
    let (mut faults, mut compared) = (Vec::new(), 0);
    let (drafts, issued): (Vec<_>, Vec<_>) = invoices
        .iter()
        .partition(|invoice| invoice.status == Status::Draft);
    for &invoice in &issued {
        match latest.get(&invoice.reference) {
            Some(row) => {
                if row.amount.as_ref() != Some(&invoice.total) {
                    faults.push(Fault::OtherAmount { row, invoice });
                }
                let dates = row
                    .dated
                    .and_then(|time| clock.midnight(time))
                    .zip(invoice.date);
                let changed = dates.filter(|(logged, now)| logged != now);
                faults.extend(changed.map(|(logged, now)| Fault::OtherDate {
                    invoice,
                    logged,
                    now,
                }));
            }
            None if period.as_ref().is_none_or(|period| period.holds(invoice)) => {
                faults.push(Fault::Unlogged(invoice))
            }
            None => continue,
        }
        compared += 1;
    }
    let [drafts, issued] = [drafts, issued]
        .map(|list| HashSet::<_>::from_iter(list.into_iter().map(|it| &it.reference)));
    let is_latest = |row: &Row| {
        latest
            .get(&row.reference)
            .is_some_and(|latest| latest.line == row.line)
    };
    let gone = validations(export).filter(|row| is_latest(row) && !issued.contains(&row.reference));
    faults.extend(gone.map(|row| Fault::Vanished {
        row,
        is_draft: drafts.contains(&row.reference),
    }));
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
        self.zone
            .zip(self.instant(time))
            .map_or(time, |(zone, instant)| zone.to_datetime(instant))
            .date()
    }

    /// An invoice's date is a midnight, whose day can be told even if the zone is missing or wrong.
    fn midnight(self, time: DateTime) -> Option<Date> {
        if !self.is_utc {
            return Some(time.date());
        }
        let instant = self.instant(time)?;
        let local = self
            .zone
            .map(|zone| zone.to_datetime(instant))
            .filter(|local| local.time() == Time::MIN);
        Some(
            local
                .unwrap_or_else(|| Offset::constant(13).to_datetime(instant))
                .date(),
        )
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
        let (first, last) = export.rows.first().zip(export.rows.last())?;
        let (from, to) = (clock.day(first.logged?), clock.day(last.logged?));
        let own_row = last
            .logged
            .filter(|_| last.action == "BLOCKEDLOG_EXPORT")
            .and_then(|time| clock.instant(time));
        let exported_at = export.exported_at.or(own_row);
        let exported_on = exported_at.map(|instant| {
            clock
                .zone
                .unwrap_or(&TimeZone::UTC)
                .to_datetime(instant)
                .date()
        });
        Some(Self {
            // Nothing is logged before the module is switched on.
            from: if first.action == "MODULE_SET" {
                from
            } else {
                from.first_of_month()
            },
            to: exported_on.map_or(to.last_of_month(), |day| day.min(to.last_of_month())),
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
