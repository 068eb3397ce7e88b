//! A whole check: each part in turn, then what only the whole year can show.

use gate_core::{Artifact, Context, GateError, Lang, Outcome, Table, say};
use gate_values::FileKind;

use super::{
    FecConfig, Regime,
    books::Books,
    cell::Day,
    excerpts::{self, LineIndex},
    faults::{Fault, Faults, Line},
    flat,
    name::{self, Name},
    posting::Posting,
    rules::Kind,
    stream::{self, Stream},
    summary,
    unbalanced::{Listing, Unbalanced},
    xml,
};

/// All that is known of the year so far.
pub(super) struct Year {
    pub(super) books: Books,
    pub(super) faults: Faults,
    pub(super) regime: Regime,
    pub(super) closing: Option<Day>,
    /// How many lines have been read, in all parts.
    pub(super) lines: Line,
}

impl Year {
    /// Accounts for more lines, and returns how many came before them.
    pub(super) fn advance(&mut self, count: usize) -> Result<Line, GateError> {
        const MOST_LINES: Line = 4_000_000_000;
        let after = Line::try_from(count)
            .ok()
            .and_then(|count| self.lines.checked_add(count))
            .filter(|all| *all <= MOST_LINES);
        let after = after
            .ok_or_else(|| GateError::Limit(format!("the FEC has more than {MOST_LINES} lines")))?;
        Ok(std::mem::replace(&mut self.lines, after))
    }
}

/// Hears each posting, in file order, with its line.
pub(super) type Listener<'a> = &'a (dyn Fn(&Posting<'_>, Line) + Sync);

/// One file of the year, ready to be read.
pub(super) struct Part<'a> {
    pub(super) stream: Stream,
    pub(super) head: Vec<u8>,
    pub(super) size: u64,
    pub(super) closing: Option<Day>,
    pub(super) config: &'a FecConfig,
    pub(super) listener: Option<Listener<'a>>,
    /// Reports how many bytes of this part are done, and fails if the check was cancelled.
    pub(super) checkpoint: &'a (dyn Fn(u64) -> Result<(), GateError> + Sync),
}

pub(super) fn check(
    files: Vec<Artifact>,
    config: &FecConfig,
    cx: &Context,
) -> Result<Outcome, GateError> {
    let parts = name::order(files)?;
    let (year, indexes) = read(&parts, config, None, cx)?;
    let Year {
        books,
        mut faults,
        regime,
        closing,
        ..
    } = year;
    if let (None, Some(closing)) = (config.opening, closing) {
        books.check_period(closing, &mut faults);
    }
    let mut closed = books.close(&mut faults);
    closed.unbalanced.retain(|entry| {
        let first = entry.stretches.first().map_or(0, |stretch| stretch.start);
        !faults.is_acknowledged(Kind::EntryUnbalanced, first)
    });
    let tcd = faults.tcd;
    let mut findings = faults.finish();
    for index in &indexes {
        excerpts::add(findings.kept_mut(), index);
    }

    let mut outcome = Outcome::from(findings);
    if !closed.unbalanced.is_empty() {
        outcome.tables = list_lines(&closed.unbalanced, &parts, &indexes, config, cx)?;
    }
    Ok(summary::add(outcome, &closed, tcd, regime, cx.scope().lang))
}

/// A table of lines for each entry.
fn list_lines(
    entries: &[Unbalanced],
    parts: &[(Artifact, Name)],
    indexes: &[LineIndex],
    config: &FecConfig,
    cx: &Context,
) -> Result<Vec<Table>, GateError> {
    let listing = Listing::of(entries);
    if indexes.iter().all(|index| index.flat.is_some()) {
        for index in indexes {
            listing.read_flat(index);
        }
    } else {
        for part in parts.chunks(1) {
            let listener = |posting: &Posting<'_>, line: Line| listing.offer(posting, line.into());
            read(part, config, Some(&listener), cx)?;
        }
    }
    Ok(listing.into_tables(cx.scope().lang))
}

/// Reads each part in turn.
pub(super) fn read(
    parts: &[(Artifact, Name)],
    config: &FecConfig,
    listener: Option<Listener<'_>>,
    cx: &Context,
) -> Result<(Year, Vec<LineIndex>), GateError> {
    let total = parts
        .iter()
        .map(|(artifact, _)| artifact.size())
        .sum::<Result<u64, _>>()?;
    let firm = parts
        .iter()
        .find_map(|(_, name)| name.siren.clone())
        .unwrap_or_default();
    let mut year = Year {
        books: Books::default(),
        faults: Faults::new(cx.findings(), cx.scope().lang, firm, config.every_fault),
        regime: config.regime,
        closing: None,
        lines: 0,
    };

    let mut indexes = Vec::new();
    let mut done = 0;
    let mut before = None::<&Name>;
    for (artifact, name) in parts {
        year.faults.begin_part(artifact.name(), year.lines);
        name.check(artifact, before, &mut year.faults);
        before = Some(name);

        let size = artifact.size()?;
        let checkpoint = |read: u64| cx.checkpoint(done + read.min(size), total);
        indexes.extend(read_part(
            artifact,
            name,
            config,
            listener,
            &checkpoint,
            &mut year,
        )?);
        done += size;
    }
    Ok((year, indexes))
}

fn read_part(
    artifact: &Artifact,
    name: &Name,
    config: &FecConfig,
    listener: Option<Listener<'_>>,
    checkpoint: &(dyn Fn(u64) -> Result<(), GateError> + Sync),
    year: &mut Year,
) -> Result<Option<LineIndex>, GateError> {
    let raw_head = stream::head(artifact.open(0)?, artifact)?;
    if let Some(kind) = FileKind::of(&raw_head) {
        year.books.note_unread_stretch(year.lines);
        year.faults.reject(Kind::FileType, |lang| {
            Fault::new(say!(
                lang,
                "the file is {}, not a FEC",
                "le fichier est {}, et non un FEC",
                kind_name(kind, lang)
            ))
        });
        return Ok(None);
    }

    let stream = Stream::new(artifact.clone(), &raw_head);
    if stream.utf16.is_some() {
        let line = year.lines + 1;
        year.faults.reject(Kind::Encoding, |lang| {
            Fault::new(say!(
                lang,
                "the file is encoded in UTF-16",
                "le fichier est codé en UTF-16"
            ))
            .at(line, None)
        });
    }

    let head = stream::head(stream.open(0)?, artifact)?;
    let closing = name
        .closing
        .into_iter()
        .chain(config.closing.and_then(Day::of))
        .min();
    year.closing = closing.or(year.closing);
    let part = Part {
        stream,
        head,
        size: artifact.size()?,
        closing,
        config,
        listener,
        checkpoint,
    };

    let data_lines = year.books.data_lines();
    let index = match part.head.trim_ascii_start() {
        [] if part.head.len() < stream::CHUNK / 2 => None,
        [b'<', ..] => Some(xml::read(&part, year)?),
        _ => {
            if closing.is_none() {
                year.faults.raise(Kind::NotChecked, |lang| {
                    Fault::new(say!(
                        lang,
                        "dates were not checked against the closing date: name the file as the \
                         law says, or set `closing`",
                        "les dates n'ont pas été comparées à la clôture : nommez le fichier \
                         selon la loi, ou réglez `closing`"
                    ))
                });
            }
            Some(flat::read(&part, year)?)
        }
    };
    if year.books.data_lines() == data_lines && !index.as_ref().is_some_and(|index| index.abandoned)
    {
        year.faults.reject(Kind::FileEmpty, |lang| {
            Fault::new(say!(
                lang,
                "the file holds no line of accounts",
                "le fichier ne contient aucune ligne d'écriture"
            ))
        });
    }
    Ok(index)
}

fn kind_name(kind: FileKind, lang: Lang) -> String {
    match kind {
        FileKind::Pdf => say!(lang, "{kind}", "un document PDF"),
        FileKind::Xlsx => say!(lang, "{kind}", "un classeur Excel (xlsx)"),
        FileKind::Ods => say!(lang, "{kind}", "un classeur OpenDocument (ods)"),
        FileKind::Docx => say!(lang, "{kind}", "un document Word (docx)"),
        FileKind::LegacyOffice => say!(
            lang,
            "{kind}",
            "un fichier Office ancien ou protégé par mot de passe (xls, doc)"
        ),
        FileKind::Rtf => say!(lang, "{kind}", "un document mis en forme (rtf)"),
        FileKind::Zip => say!(lang, "{kind}", "une archive zip"),
        FileKind::Gzip => say!(lang, "{kind}", "une archive gzip"),
        FileKind::Image => say!(lang, "{kind}", "une image"),
        FileKind::Utf32 => say!(lang, "{kind}", "codé en UTF-32"),
        _ => say!(lang, "{kind}", "un fichier binaire"),
    }
}
