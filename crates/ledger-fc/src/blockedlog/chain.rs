//! Recomputes the signatures, and tells tampering from a wrong secret or zone.

use std::collections::HashSet;

use gate_core::{Context, GateError};
use gate_dolibarr::blockedlog::{Export, Format, Row};
use hmac::{Hmac, KeyInit, Mac};
use jiff::{civil::DateTime, tz::TimeZone};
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
    let (mut broken, mut sound, mut shifted) = (Vec::new(), Vec::new(), Vec::new());
    let (mut previous, mut is_upgraded) = (export.previous.as_deref().unwrap_or_default(), false);
    for (index, row) in export.rows.iter().enumerate() {
        cx.checkpoint(index as u64, export.rows.len() as u64)?;
        // V1 may need no secret, so a forger would fall back to it.
        let is_downgrade = is_upgraded && row.format == Format::V1;
        is_upgraded |= row.format == Format::V2;
        let [logged, dated] = [row.logged, row.dated].map(|time| instants(time, zone));
        let mut times = logged
            .iter()
            .flat_map(|logged| dated.iter().map(|dated| [*logged, *dated]));
        if !is_downgrade && times.any(|times| secrets.signs(row, previous, times)) {
            sound.push(row);
        } else {
            broken.push(index);
            shifted.extend(
                (offset(row).is_some() && secrets.signs(row, previous, row.hints)).then_some(row),
            );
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

/// The hour in which clocks go back has two readings.
fn instants(time: Option<DateTime>, zone: &TimeZone) -> Vec<Option<i64>> {
    let reading = |time| zone.to_ambiguous_timestamp(time);
    let both = [
        time.and_then(|time| reading(time).earlier().ok()),
        time.and_then(|time| reading(time).later().ok()),
    ];
    let mut both = Vec::from(both.map(|instant| instant.map(|instant| instant.as_second())));
    both.dedup();
    both
}

/// A wrong zone may agree with the right one for half of the year. It cannot on a day that a sound row vouches for.
fn in_another_zone<'a>(shifted: &[&'a Row], sound: &[&Row], zone: &TimeZone) -> Option<&'a Row> {
    let vouched: HashSet<_> = sound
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
                    || time.is_some_and(|time| !vouched.contains(&time.date()))
            })
    })
}

/// The seconds east of UTC at which a row was logged, if its unsigned times could be the written ones in some zone.
fn offset(row: &Row) -> Option<i64> {
    let of = |time: Option<DateTime>, hint: Option<i64>| {
        let offset = TimeZone::UTC
            .to_timestamp(time?)
            .ok()?
            .as_second()
            .checked_sub(hint?)?;
        (offset % QUARTER_HOUR == 0 && (-48..=56).contains(&(offset / QUARTER_HOUR)))
            .then_some(offset)
    };
    let [logged, dated] = row.hints;
    let offset = of(row.logged, logged)?;
    // One zone's two offsets are an hour apart.
    (row.dated.is_none() || (of(row.dated, dated)? - offset).abs() <= 4 * QUARTER_HOUR)
        .then_some(offset)
}

/// What a row suggests of the zone, to end a message with.
pub(super) fn zone_hint(row: &Row) -> String {
    let hint = |offset: i64| {
        let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.abs() / 60);
        format!(
            " (row {} seems logged at UTC{sign}{:02}:{:02})",
            row.id,
            minutes / 60,
            minutes % 60
        )
    };
    offset(row).map(hint).unwrap_or_default()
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
            "set {name} to Dolibarr's {constant}, or set `skip_signatures` to check the rest without it"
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
