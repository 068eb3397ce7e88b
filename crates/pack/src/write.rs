//! Writes a pack: selects the records, copies the files, then fills the folder.

use std::{collections::BTreeMap, path::PathBuf};

use askama::Template;
use gate_core::{Digest, GateError, Lang, Verdict, log::Log};
use gate_events::approvals::APPROVAL_GATE;
use gate_secrets::Reading;
use serde::Serialize;

use crate::{
    FORMAT, Gap, Month, Request,
    books::Books,
    entry::{Drills, Entry, checks},
    files::{CheckedFiles, Copier},
    folder::{DESCRIPTION, Folder},
    gaps,
    invoices::{self, BankLines, EvidenceFilter},
    journal_lines,
    month::Period,
    project::{LeftOut, Owners},
    sections::{self, Contents, journal},
    select::{self, Selection},
};

/// The inputs that are copied in, each as its gate, its name and its subfolder. Snapshots and
/// exports hold other months, and stay out.
const COPIED: [(&str, &str, &str); 10] = [
    ("provenance", "source", "documents"),
    ("reconcile", "bank", "bank"),
    ("parity", "prepared", "fiscal"),
    ("parity", "filed", "fiscal"),
    ("filing", "prepared", "fiscal"),
    ("vat", "prepared", "fiscal"),
    ("vat", "previous", "fiscal"),
    ("manifest", "manifest", "drafts"),
    ("provenance", "manifest", "drafts"),
    (APPROVAL_GATE, "artifact", "drafts"),
];

/// The content of `pack.json`.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Description {
    /// See [`FORMAT`].
    pub format: u32,
    /// Whose books they are, if the snapshot says.
    pub firm: Option<Firm>,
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

/// The firm whose books a pack is about.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Firm {
    /// Its legal name.
    pub name: String,
    /// Its number in the French register of firms.
    pub siren: Option<String>,
    /// Its intra-community VAT number.
    pub vat_id: Option<String>,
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

impl Written {
    /// `Flag` if it lists a gap, else `Pass`.
    pub fn verdict(&self) -> Verdict {
        if self.description.gaps.is_empty() {
            Verdict::Pass
        } else {
            Verdict::Flag
        }
    }

    /// Whether the month's records are all other projects', so that its writer may have meant one
    /// of those.
    pub fn may_be_wrong_project(&self) -> bool {
        let Description { left_out, gaps, .. } = &self.description;
        left_out.other_projects > 0 && gaps.iter().any(|gap| gap.kind == Gap::EMPTY_MONTH)
    }
}

/// Writes a month's pack, wholly or not at all. It only reads the log, and it blocks on files.
pub async fn write(log: &dyn Log, request: &Request) -> Result<Written, GateError> {
    let period = Period::new(request.month, &request.timezone, request.closing_days)?;
    let documents = request.documents.as_deref();
    if let Some(folder) = documents {
        folder.read_dir().map_err(|cause| GateError::Read {
            artifact: folder.display().to_string(),
            cause,
        })?;
    }

    // The month's records lead to its books, and the books' invoices to more records.
    let mut owners = Owners::new(
        request.project.clone(),
        request.unassigned,
        period.closing_end,
    );
    let last_position = select::survey(log, &mut owners).await?;
    let secrets = request.secrets.clone().reading(Reading::Document);
    let mut selection = Selection::of(log, last_position, &owners, &period, secrets).await?;
    let books = find_books(log, request, &selection).await?;
    let listed = match &books {
        Some(books) => invoices::of_month(&books.snapshot, request.month),
        None => Vec::new(),
    };
    selection
        .add_related(&period, &EvidenceFilter::new(&listed))
        .await?;
    let checkpoint = selection.checkpoint.to_string();
    let left_out = selection.left_out;
    let (entries, secrets) = selection.finish();

    let mut copier = Copier {
        originals: CheckedFiles::new(log, entries.iter()),
        secrets: &secrets,
        folder: Folder::new(&request.out)?,
        copies: BTreeMap::new(),
    };
    let bank = match &books {
        Some(books) => BankLines::of(&books.snapshot, &entries, &copier.originals).await?,
        None => BankLines::default(),
    };
    let invoices = match &books {
        Some(Books { snapshot, .. }) => {
            invoices::link(snapshot, &listed, &bank, &entries, documents, &mut copier).await?
        }
        None => Vec::new(),
    };
    copy_inputs(&entries, &mut copier).await?;
    let returns = sections::fiscal::read_returns(&entries, &copier).await?;
    let Copier {
        mut folder, copies, ..
    } = copier;

    let atoms = request
        .atoms
        .iter()
        .filter(|atom| owners.has_atom(&atom.name));
    let contents = Contents {
        request,
        lang: request.lang,
        period,
        entries: &entries,
        left_out,
        atoms: atoms.collect(),
        drills: Drills::among(&entries),
        secrets: &secrets,
        books: books.as_ref(),
        invoices,
        movements: bank.of_month(request.month),
        copies,
        returns,
    };
    let description = describe(&contents, checkpoint);
    fill(&mut folder, &contents, &description)?;

    let finished = folder.finish(request.replace)?;
    Ok(Written {
        folder: finished.place,
        project: request.project.first().cloned(),
        other_projects: owners.other_projects(),
        digest: finished.digest,
        files: finished.files,
        description,
    })
}

async fn find_books(
    log: &dyn Log,
    request: &Request,
    selection: &Selection<'_>,
) -> Result<Option<Books>, GateError> {
    if let Some(file) = &request.snapshot {
        return Books::from_file(file, selection.entries()).map(Some);
    }
    let files = CheckedFiles::new(log, selection.entries());
    Books::last_checked(selection.entries(), &files).await
}

async fn copy_inputs(entries: &[Entry], copier: &mut Copier<'_>) -> Result<(), GateError> {
    for (gate, input, subfolder) in COPIED {
        for check in checks(entries).filter(|check| check.gate() == gate) {
            for file in check.artifacts().iter().filter(|file| file.input == input) {
                copier.copy(subfolder, file).await?;
            }
        }
    }
    Ok(())
}

fn describe(contents: &Contents<'_>, checkpoint: String) -> Description {
    let entries = contents.entries;
    Description {
        format: FORMAT,
        firm: contents.firm(),
        month: contents.period.month,
        timezone: contents.period.zone_name().to_owned(),
        lang: contents.lang,
        finished: contents.is_finished(),
        checkpoint,
        records: entries.len(),
        masked_records: entries.iter().filter(|entry| entry.exact.is_none()).count(),
        left_out: contents.left_out,
        snapshot: contents.books.map(|books| books.digest),
        invoices: contents.invoices.len(),
        gaps: gaps::all(contents),
    }
}

fn fill(
    folder: &mut Folder,
    contents: &Contents<'_>,
    description: &Description,
) -> Result<(), GateError> {
    let index = sections::index(contents, description)?;
    let index = contents.page(sections::TITLE, &index);
    folder.add_with("index.html", |out| index.write_into(out))?;

    let streams = journal::page_sections(contents);
    let streams = contents.page(journal::TITLE, &streams);
    folder.add_with(journal::PAGE, |out| streams.write_into(out))?;
    folder.add_with(journal::RECORDS, |out| {
        journal_lines::write(contents.entries, out)
    })?;

    for (name, table) in sections::sheets(contents, description) {
        folder.add_with(name, |out| table.write_csv(contents.lang, out))?;
    }
    folder.add(
        "summary.md",
        sections::summary::markdown(contents, description),
    )?;
    folder.add_with(DESCRIPTION, |out| gate_report::write_json(description, out))
}
