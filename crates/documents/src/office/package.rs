//! The parts of an Office file, and how they refer to each other.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read},
};

use roxmltree::Node;
use zip::ZipArchive;

use crate::{DocumentError, charset, xml};

const MOST_MEMBERS: usize = 10_000;
const MOST_UNPACKED: u64 = 64 << 20;
const TOO_LARGE: DocumentError =
    DocumentError::Limit("an Office file may have 10,000 parts, and its text may unpack to 64 MiB");

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// The bytes that may still be unpacked.
    budget: u64,
}

/// The parts that one part refers to, by their ids.
#[derive(Default)]
pub(super) struct Relationships(BTreeMap<String, Relationship>);

struct Relationship {
    /// The last step of its type, such as `styles`.
    kind: String,
    part: String,
}

impl<'a> Package<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self, DocumentError> {
        let mut directory_entries = memchr::memmem::find_iter(bytes, b"PK\x01\x02");
        if directory_entries.nth(MOST_MEMBERS).is_some() {
            return Err(TOO_LARGE);
        }

        // The directory is at the end.
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| DocumentError::Truncated)?;
        Ok(Self {
            archive,
            budget: MOST_UNPACKED,
        })
    }

    /// Counts the bytes that come out, since the size that a zip declares may be false.
    pub(super) fn part(&mut self, name: &str) -> Result<String, DocumentError> {
        let damaged = |why: String| DocumentError::Damaged(format!("its part {name:?}: {why}"));
        let member = self.archive.by_name(name);
        let member = member.map_err(|error| damaged(error.to_string()))?;
        if member.size() > self.budget {
            return Err(TOO_LARGE);
        }

        let mut bytes = Vec::new();
        let unpacked = member.take(self.budget + 1).read_to_end(&mut bytes);
        let length = unpacked.map_err(|error| damaged(error.to_string()))?;
        self.budget = self.budget.checked_sub(length as u64).ok_or(TOO_LARGE)?;

        let text = charset::decode(&bytes).map_err(|error| damaged(error.to_string()))?;
        Ok(text.trim_start().to_owned())
    }

    /// What `read` makes of a part's root element, or the default if there is no such part.
    pub(super) fn read<T: Default>(
        &mut self,
        name: Option<String>,
        read: impl FnOnce(Node) -> Result<T, DocumentError>,
    ) -> Result<T, DocumentError> {
        let Some(name) = name else {
            return Ok(T::default());
        };
        let text = self.part(&name)?;
        read(xml::parse(&text)?.root_element())
    }

    /// Those of the package itself if `part` is empty.
    pub(super) fn relationships(&mut self, part: &str) -> Result<Relationships, DocumentError> {
        let (folder, file) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let name = format!("{folder}_rels/{file}.rels");
        let name = self.archive.index_for_name(&name).map(|_| name);

        self.read(name, |root| {
            let all = xml::children(root, "Relationship").take(10 * MOST_MEMBERS);
            let all = all.filter_map(|node| relationship(node, folder));
            Ok(Relationships(all.collect()))
        })
    }
}

fn relationship(node: Node, folder: &str) -> Option<(String, Relationship)> {
    let kind = node.attribute("Type")?.rsplit('/').next()?.to_owned();
    let part = resolve(folder, node.attribute("Target")?)?;
    Some((
        node.attribute("Id")?.to_owned(),
        Relationship { kind, part },
    ))
}

/// `../media/a.png` from `word/` gives `media/a.png`. `None` if it is too long for a part's name.
fn resolve(folder: &str, target: &str) -> Option<String> {
    if folder.len() + target.len() > 1000 {
        return None;
    }

    let base = if target.starts_with('/') { "" } else { folder };
    let mut steps = Vec::new();
    for step in base.split('/').chain(target.split('/')) {
        match step {
            "" | "." => {}
            ".." => steps.truncate(steps.len().saturating_sub(1)),
            step => steps.push(step),
        }
    }
    Some(steps.join("/"))
}

impl Relationships {
    pub(super) fn of_kind(&self, kind: &str) -> Option<String> {
        let found = self
            .0
            .values()
            .find(|relationship| relationship.kind == kind)?;
        Some(found.part.clone())
    }

    /// The part that an element names in its `id`.
    pub(super) fn named_by(&self, node: Node) -> Result<String, DocumentError> {
        let found = xml::attribute(node, "id").and_then(|id| self.0.get(id));
        let lacking = || DocumentError::Damaged(format!("a {} is missing", xml::name(node)));
        Ok(found.ok_or_else(lacking)?.part.clone())
    }
}
