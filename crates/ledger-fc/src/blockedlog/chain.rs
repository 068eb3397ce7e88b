//! Recomputes the signatures, and tells tampering from a wrong secret or zone.

use std::collections::HashSet;

use gate_core::{Context, GateError};
use gate_dolibarr::blockedlog::{Export, Format, Row};
use hmac::{Hmac, KeyInit, Mac};
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use sha2::{Digest, Sha256};

const SALT: &str = "DOLIBARR_SALT";
const KEY: &str = "DOLIBARR_HMAC_KEY";
const QUARTER_HOUR: i64 = 900;

/// Each is empty if it is not known. An unset salt is also empty in Dolibarr.
#[derive(Clone)]
pub(super) struct Secrets {
    pub salt: String,
    pub key: String,
}

impl Secrets {
    pub fn from_environment() -> Self {
        let [salt, key] =
            [SALT, KEY].map(|name| std::env::var(name).unwrap_or_default().trim().to_owned());
        Self { salt, key }
    }

    fn signs_in_zone(&self, row: &Row, previous: &str, zone: &TimeZone) -> bool {
        let dates = instants(row.dated, zone);
        instants(row.logged, zone).into_iter().any(|logged| {
            dates
                .iter()
                .any(|dated| self.signs(row, previous, [logged, *dated]))
        })
    }

    fn signs(&self, row: &Row, previous: &str, [logged, dated]: [Option<i64>; 2]) -> bool {
        let text = row.signed_text(logged, dated);
        let signature = match row.format {
            Format::V1 => Sha256::new_with_prefix(&self.salt)
                .chain_update(previous)
                .chain_update(text)
                .finalize(),
            // Anyone could sign with an empty key.
            Format::V2 if self.key.is_empty() => return false,
            Format::V2 => match Hmac::<Sha256>::new_from_slice(self.key.as_bytes()) {
                Ok(mac) => mac
                    .chain_update(previous)
                    .chain_update(text)
                    .finalize()
                    .into_bytes(),
                Err(_) => return false,
            },
        };
        hex::encode(signature) == row.signature
    }
}

/// The indexes of the rows that do not match their signature. `zone` is that of the export's times.
pub(super) fn broken_rows(
    export: &Export,
    zone: &TimeZone,
    secrets: &Secrets,
    cx: &Context,
) -> Result<Vec<usize>, GateError> {
    let mut broken = Vec::new();
    let mut sound = Vec::new();
    // The broken rows that hold with the times in their unsigned column.
    let mut shifted = Vec::new();
    let mut previous = export.previous.as_deref().unwrap_or_default();
    let mut is_upgraded = false;

    for (index, row) in export.rows.iter().enumerate() {
        cx.checkpoint(index as u64, export.rows.len() as u64)?;
        // V1 may need no secret, so a forger would fall back to it.
        let is_downgrade = is_upgraded && row.format == Format::V1;
        is_upgraded |= row.format == Format::V2;

        if !is_downgrade && secrets.signs_in_zone(row, previous, zone) {
            sound.push(row);
        } else {
            broken.push(index);
            if offset(row).is_some() && secrets.signs(row, previous, row.hints) {
                shifted.push(row);
            }
        }
        previous = &row.signature;
    }

    if let Some(row) = in_another_zone(&shifted, &sound, zone) {
        return Err(unverified(format!(
            "`timezone` is not the server's zone, since row {} holds in another",
            row.id
        )));
    }
    for format in [Format::V1, Format::V2] {
        // A V1 row after the upgrade is broken whatever the salt.
        let is_due = match format {
            Format::V1 => export.rows.first().is_some_and(|row| row.format == format),
            Format::V2 => is_upgraded,
        };
        if is_due && !sound.iter().any(|row| row.format == format) {
            return Err(unverified(no_row_holds(format, secrets, export.is_utc)));
        }
    }
    Ok(broken)
}

/// What a local time may be in Unix seconds. The hour in which clocks go back has two readings.
fn instants(time: Option<DateTime>, zone: &TimeZone) -> Vec<Option<i64>> {
    let Some(time) = time else {
        return vec![None];
    };
    let local = zone.to_ambiguous_timestamp(time);
    let mut seconds: Vec<_> = [local.earlier(), local.later()]
        .into_iter()
        .map(|instant| instant.ok().map(Timestamp::as_second))
        .collect();
    seconds.dedup();
    seconds
}

/// A row that shows the zone to be wrong. A wrong zone may agree with the right one for half of the
/// year, but not on a day when another row is sound: a shift on such a day is tampering.
fn in_another_zone<'a>(shifted: &[&'a Row], sound: &[&Row], zone: &TimeZone) -> Option<&'a Row> {
    let sound_days: HashSet<_> = sound
        .iter()
        .flat_map(|row| [row.logged, row.dated])
        .flatten()
        .map(DateTime::date)
        .collect();
    shifted.iter().copied().find(|row| {
        [row.logged, row.dated]
            .into_iter()
            .zip(row.hints)
            .all(|(time, hint)| {
                instants(time, zone).contains(&hint)
                    || time.is_some_and(|time| !sound_days.contains(&time.date()))
            })
    })
}

/// The seconds east of UTC at which a row was logged, if its unsigned times could be the written
/// ones in some zone.
fn offset(row: &Row) -> Option<i64> {
    let [logged, dated] = row.hints;
    let when_logged = offset_between(row.logged?, logged?)?;
    let Some(date) = row.dated else {
        return Some(when_logged);
    };

    // One zone's two offsets are an hour apart.
    let when_dated = offset_between(date, dated?)?;
    ((when_dated - when_logged).abs() <= 4 * QUARTER_HOUR).then_some(when_logged)
}

/// 12:00 on the clock at 10:00 UTC gives 7200. Zones lie on quarter hours, from UTC-12 to UTC+14.
fn offset_between(local: DateTime, unix_seconds: i64) -> Option<i64> {
    let as_utc = TimeZone::UTC.to_timestamp(local).ok()?;
    let offset = as_utc.as_second().checked_sub(unix_seconds)?;
    let is_a_zone = offset % QUARTER_HOUR == 0 && (-48..=56).contains(&(offset / QUARTER_HOUR));
    is_a_zone.then_some(offset)
}

/// What a row suggests of the zone, to end a message with.
pub(super) fn zone_hint(row: &Row) -> String {
    let Some(offset) = offset(row) else {
        return String::new();
    };
    let sign = if offset < 0 { '-' } else { '+' };
    let hours = offset.abs() / 3600;
    let minutes = offset.abs() / 60 % 60;
    format!(
        " (row {} seems logged at UTC{sign}{hours:02}:{minutes:02})",
        row.id
    )
}

fn no_row_holds(format: Format, secrets: &Secrets, is_utc: bool) -> String {
    let (name, secret, constant) = match format {
        Format::V1 => (SALT, &secrets.salt, "MAIN_SECURITY_SALT"),
        Format::V2 => (
            KEY,
            &secrets.key,
            "BLOCKEDLOG_HMAC_KEY in clear, with its prefix",
        ),
    };
    if secret.is_empty() {
        format!(
            "set {name} to Dolibarr's {constant}, or set `skip_signatures` to check the rest \
             without it"
        )
    } else {
        let zone = if is_utc {
            ""
        } else {
            ", and that `timezone` is the server's"
        };
        format!("no {format:?} row matches; check that {name} is Dolibarr's {constant}{zone}")
    }
}

pub(super) fn unverified(why: String) -> GateError {
    GateError::Unavailable(format!("the signatures are not verified: {why}"))
}
