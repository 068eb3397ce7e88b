use std::{collections::BTreeMap, path::PathBuf};

use askama::Template;
use gate_core::{Artifact, Digest, GateError, Lang, Rule, Timestamp, log::Log};
use gate_secrets::Reading;
use serde::Serialize;

use crate::{
    FORMAT, Gap, Month, Secrets,
    books::{Books, drills},
    entry::Entry,
    files::{Files, Shelf},
    folder::{DESCRIPTION, Folder},
    gaps, invoices,
    month::Period,
    project::{LeftOut, Owners},
    records,
    sections::{self, Contents},
    select::{self, Selection},
};

/// The inputs that are copied in, by gate, with their folder. Snapshots and exports hold other months, and stay out.
const COPIED: [(&str, &str, &str); 7] = [
    ("provenance", "source", "documents"),
    ("reconcile", "bank", "bank"),
    ("parity", "prepared", "fiscal"),
    ("parity", "filed", "fiscal"),
    ("filing", "prepared", "fiscal"),
    ("manifest", "manifest", "drafts"),
    ("approval", "artifact", "drafts"),
];

/// Which pack to write, and where.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Request {
    /// The month.
    pub month: Month,
    /// The project's root, and any other root under which its work was recorded. With none, the pack holds only
    /// what names no project.
    pub project: Vec<PathBuf>,
    /// Whether to take the records that nothing ties to a project, even if the log has other projects.
    pub unassigned: bool,
    /// The folder to make.
    pub out: PathBuf,
    /// Tells whether the month is over. It is written nowhere, so that the same log gives the same bytes.
    pub now: Timestamp,
    /// The language.
    pub lang: Lang,
    /// The zone in which the month begins and ends: `Europe/Paris` by default.
    pub timezone: String,
    /// For how many days after the month a check that names no period counts as closing it: 25 by default.
    pub closing_days: u8,
    /// The books to list invoices from, instead of the last ones that were checked.
    pub snapshot: Option<Artifact>,
    /// Dolibarr's documents folder, or a folder of invoices' files.
    pub documents: Option<PathBuf>,
    /// Whether another pack in that place may be replaced, if it is intact.
    pub replace: bool,
    /// What must not get in.
    pub secrets: Secrets,
    /// The gates' rules, for their titles in the pack's language.
    pub rules: Vec<&'static Rule>,
    /// The atoms' levels over time.
    pub atoms: Vec<AtomHistory>,
}

impl Request {
    /// A pack in English, with the defaults.
    pub fn new(month: Month, out: impl Into<PathBuf>, now: Timestamp) -> Self {
        Self {
            month,
            project: Vec::new(),
            unassigned: false,
            out: out.into(),
            now,
            lang: Lang::En,
            timezone: "Europe/Paris".to_owned(),
            // A monthly VAT return is due by the 24th at the latest.
            closing_days: 25,
            snapshot: None,
            documents: None,
            replace: false,
            secrets: Secrets::default(),
            rules: Vec::new(),
            atoms: Vec::new(),
        }
    }
}

/// The levels that an atom has had.
#[derive(Debug, Clone)]
pub struct AtomHistory {
    pub(crate) name: String,
    pub(crate) levels: Vec<(Timestamp, String)>,
}

impl AtomHistory {
    /// Each level, such as `A1`, comes with the time at which it was reached, oldest first.
    pub fn new(
        name: impl Into<String>,
        levels: impl IntoIterator<Item = (Timestamp, String)>,
    ) -> Self {
        Self {
            name: name.into(),
            levels: levels.into_iter().collect(),
        }
    }
}

/// The content of `pack.json`.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Description {
    /// See [`FORMAT`].
    pub format: u32,
    /// The month.
    pub month: Month,
    /// Its time zone.
    pub timezone: String,
    /// The language.
    pub lang: Lang,
    /// Whether the month was over.
    pub finished: bool,
    /// The log's checkpoint at the journal's last record, for `gate log verify --head`.
    pub checkpoint: String,
    /// How many records the journal holds.
    pub records: usize,
    /// How many of them have a part withheld.
    pub masked_records: usize,
    /// How many of the month's records are not the project's.
    pub left_out: LeftOut,
    /// The digest of the snapshot that the invoices come from.
    pub snapshot: Option<Digest>,
    /// How many invoices are listed.
    pub invoices: usize,
    /// What is missing or left open.
    pub gaps: Vec<Gap>,
}

/// A pack that was written.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Written {
    /// Its absolute path.
    #[serde(skip)]
    pub folder: PathBuf,
    /// Its project's root.
    #[serde(skip)]
    pub project: Option<PathBuf>,
    /// The log's other projects. The pack does not name them.
    #[serde(skip)]
    pub other_projects: Vec<PathBuf>,
    /// The digest of its `SHA256SUMS`, which stands for all of it.
    pub digest: Digest,
    /// How many files are listed there.
    pub files: usize,
    /// What it holds.
    #[serde(flatten)]
    pub description: Description,
}

/// Writes a month's pack, wholly or not at all. It only reads the log, and it blocks on files.
pub async fn write(log: &dyn Log, request: &Request) -> Result<Written, GateError> {
    let Request { month, lang, .. } = *request;
    let period = Period::new(month, &request.timezone, request.closing_days)?;
    if let Some(folder) = &request.documents {
        folder.read_dir().map_err(|cause| GateError::Read {
            artifact: folder.display().to_string(),
            cause,
        })?;
    }
    let secrets = request.secrets.clone().reading(Reading::Document);
    let mut owners = Owners::new(
        request.project.clone(),
        request.unassigned,
        period.closing_end,
    );
    let last = select::survey(log, &mut owners).await?;
    let mut selection = Selection::of(log, last, &owners, &period, secrets).await?;
    let books = match &request.snapshot {
        Some(file) => Some(Books::named(file, selection.entries())?),
        None => Books::last(selection.entries(), &Shelf::new(log, selection.entries())).await?,
    };
    let listed = books
        .as_ref()
        .map(|books| invoices::of_month(&books.snapshot, month))
        .unwrap_or_default();
    selection
        .complete(&period, invoices::is_proof(&listed))
        .await?;
    let shelf = Shelf::new(log, selection.entries());
    let checkpoint = selection.checkpoint.to_string();
    let left_out = selection.left_out;
    let (entries, secrets) = selection.finish();

    let mut files = Files {
        shelf,
        secrets: &secrets,
        folder: Folder::new(&request.out)?,
        copies: BTreeMap::new(),
    };
    let trails = match &books {
        Some(books) => {
            invoices::link(
                &books.snapshot,
                &listed,
                &entries,
                request.documents.as_deref(),
                &mut files,
            )
            .await?
        }
        None => Vec::new(),
    };
    copy_inputs(&entries, &mut files).await?;
    let sheets = sections::fiscal::boxes(&entries, &files).await?;
    let Files {
        mut folder, copies, ..
    } = files;
    let books = books.as_ref();
    let contents = Contents {
        request,
        lang,
        period,
        entries: &entries,
        left_out,
        atoms: request
            .atoms
            .iter()
            .filter(|atom| owners.has_atom(&atom.name))
            .collect(),
        drills: drills(&entries),
        secrets: &secrets,
        books,
        trails,
        copies,
        sheets,
    };
    let description = Description {
        format: FORMAT,
        month,
        timezone: contents.period.zone_name().to_owned(),
        lang,
        finished: contents.is_finished(),
        checkpoint,
        records: entries.len(),
        masked_records: entries.iter().filter(|entry| entry.exact.is_none()).count(),
        left_out,
        snapshot: books.map(|books| books.digest),
        invoices: listed.len(),
        gaps: gaps::of(&contents),
    };
    fill(&mut folder, &contents, &description)?;
    let (folder, digest, files) = folder.finish(request.replace)?;
    let project = request.project.first().cloned();
    Ok(Written {
        folder,
        project,
        other_projects: owners.other_projects(),
        digest,
        files,
        description,
    })
}

async fn copy_inputs(entries: &[Entry], files: &mut Files<'_>) -> Result<(), GateError> {
    for (gate, input, subfolder) in COPIED {
        let checks = entries.iter().filter(|entry| entry.gate() == Some(gate));
        for file in checks
            .flat_map(Entry::artifacts)
            .filter(|file| file.input == input)
        {
            files.copy(subfolder, &file).await?;
        }
    }
    Ok(())
}

fn fill(
    folder: &mut Folder,
    contents: &Contents<'_>,
    description: &Description,
) -> Result<(), GateError> {
    let (index, lang) = (sections::index(contents, description), contents.lang);
    folder.add_with("index.html", |out| {
        contents
            .page(lang.pick("Audit pack", "Dossier d'audit"), &index)
            .write_into(out)
    })?;
    let journal = sections::journal::sessions(contents);
    folder.add_with(sections::journal::PAGE, |out| {
        contents.page("Journal", &journal).write_into(out)
    })?;
    folder.add_with(sections::journal::RECORDS, |out| {
        records::write(contents.entries, out)
    })?;
    for (name, table) in sections::sheets(contents, description) {
        folder.add_with(name, |out| table.write_csv(lang, out))?;
    }
    folder.add(
        "summary.md",
        sections::overview::markdown(contents, description),
    )?;
    folder.add_with(DESCRIPTION, |out| gate_report::write_json(description, out))
}
