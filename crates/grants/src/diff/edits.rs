//! The ways in which tools spell an edit.

use gate_secrets::Reading;
use serde_json::{Map, Value};

use super::{Diff, DiffLine, LineKind, lines, mask};
use crate::{Call, redact};

const REPLACEMENT_KEYS: [[&str; 2]; 3] = [
    ["old_string", "new_string"],
    ["old_str", "new_str"],
    ["oldText", "newText"],
];
const REPLACE_ALL: &str = "replace_all";
/// Longer texts would take too long to search for secrets while an agent waits.
const MOST_READ_BYTES: usize = 4 << 20;

enum Edit<'a> {
    Replacements(Vec<Replacement<'a>>),
    WholeFile(&'a str),
    NotebookCell(&'a str),
    Patch(&'a str),
}

struct Replacement<'a> {
    old: &'a str,
    new: &'a str,
    is_everywhere: bool,
}

/// The whole diff of a call, however long.
pub(super) fn read(sent: &Call, stored: &Call) -> Diff {
    let is_withheld = |key: &&str| stored.input.get(*key).is_some_and(redact::is_withheld);
    let mut edits = find(&sent.input);
    edits.retain(|(keys, _)| keys.iter().all(is_withheld));
    // With several, it is not known which one the tool heeds. Each is shown by itself.
    let existing = sent.existing.as_deref().filter(|_| edits.len() == 1);

    let mut writer = Writer {
        diff: Diff::default(),
        reading: mask::reading_for(sent),
    };
    for (keys, edit) in edits {
        let keys = keys.into_iter().map(str::to_owned);
        writer.diff.arguments.extend(keys);
        match edit {
            Edit::Replacements(replacements) => writer.replacements(existing, &replacements),
            Edit::WholeFile(new) => writer.overwrite(existing, new, true),
            Edit::NotebookCell(source) => writer.cell(existing, source, &sent.input),
            Edit::Patch(patch) => writer.patch(patch),
        }
    }
    writer.diff
}

/// Each edit among the arguments, with the keys that hold it.
fn find(input: &Map<String, Value>) -> Vec<(Vec<&str>, Edit<'_>)> {
    let mut edits = Vec::new();
    if let Some((keys, replacement)) = Replacement::within(input) {
        edits.push((keys.to_vec(), Edit::Replacements(vec![replacement])));
    }
    for (key, value) in input {
        let edit = match (key.as_str(), value) {
            ("content" | "contents" | "file_text", Value::String(text)) => Edit::WholeFile(text),
            ("new_source", Value::String(text)) => Edit::NotebookCell(text),
            ("patch" | "diff", Value::String(text)) => Edit::Patch(text),
            ("edits", Value::Array(items)) => match items.iter().map(Replacement::only).collect() {
                Some(replacements) => Edit::Replacements(replacements),
                None => continue,
            },
            _ => continue,
        };
        edits.push((vec![key.as_str()], edit));
    }
    edits
}

impl<'a> Replacement<'a> {
    fn within(fields: &'a Map<String, Value>) -> Option<([&'static str; 2], Self)> {
        REPLACEMENT_KEYS.into_iter().find_map(|[old, new]| {
            let replacement = Self {
                old: fields.get(old)?.as_str()?,
                new: fields.get(new)?.as_str()?,
                // Agents coerce what a model writes, such as `"true"`.
                is_everywhere: fields
                    .get(REPLACE_ALL)
                    .is_some_and(|flag| flag == true || flag == "true"),
            };
            Some(([old, new], replacement))
        })
    }

    /// `None` if the item says anything more, which a diff would not show.
    fn only(item: &'a Value) -> Option<Self> {
        let fields = item.as_object()?;
        let (keys, replacement) = Self::within(fields)?;
        let is_known = |key: &String| key == REPLACE_ALL || keys.contains(&key.as_str());
        fields.keys().all(is_known).then_some(replacement)
    }

    /// `None` unless it is plain where it applies. Some tools then look for a near match.
    fn apply(&self, text: &str) -> Option<String> {
        if self.old.is_empty() {
            return text.is_empty().then(|| self.new.to_owned());
        }
        let count = text.matches(self.old).count();
        let is_plain = count == 1 || (count > 1 && self.is_everywhere);
        let fits = text.len() + count.saturating_mul(self.new.len()) <= MOST_READ_BYTES;
        (is_plain && fits).then(|| text.replace(self.old, self.new))
    }
}

struct Writer {
    diff: Diff,
    reading: Reading,
}

impl Writer {
    fn replacements(&mut self, existing: Option<&str>, replacements: &[Replacement<'_>]) {
        if let Some(old) = existing
            && let Some(new) = replacements
                .iter()
                .try_fold(old.to_owned(), |text, next| next.apply(&text))
        {
            return self.compare(old, &new, true);
        }

        let count = replacements.len();
        for (nth, replacement) in (1..).zip(replacements) {
            let mut heading = format!("{nth}/{count}");
            if replacement.is_everywhere {
                heading = format!("{heading} {REPLACE_ALL}");
            }
            if count > 1 || replacement.is_everywhere {
                let heading = DiffLine::new(LineKind::Heading, heading);
                self.diff.lines.push(heading);
            }
            self.compare(replacement.old, replacement.new, false);
        }
    }

    fn cell(&mut self, notebook: Option<&str>, source: &str, input: &Map<String, Value>) {
        let old = notebook.and_then(|notebook| cell_source(notebook, input.get("cell_id")?));
        match input.get("edit_mode").and_then(Value::as_str) {
            Some("insert") => self.compare("", source, false),
            Some("delete") => self.overwrite(old.as_deref(), "", false),
            _ => self.overwrite(old.as_deref(), source, false),
        }
    }

    fn overwrite(&mut self, old: Option<&str>, new: &str, is_whole_file: bool) {
        self.diff.replaces_unseen |= old.is_none();
        self.compare(old.unwrap_or_default(), new, is_whole_file);
    }

    fn compare(&mut self, old: &str, new: &str, is_whole_file: bool) {
        if self.admits(&[old, new]) {
            let mut all = lines::compare(old, new);
            mask::mask(&mut all, self.reading);
            let shown = lines::near_changes(&all, is_whole_file);
            self.diff.lines.extend(shown);
        }
    }

    fn patch(&mut self, patch: &str) {
        if self.admits(&[patch]) {
            let mut all = lines::of_patch(patch);
            mask::mask(&mut all, self.reading);
            self.diff.lines.extend(all);
        }
    }

    /// Texts that are too long count as cut.
    fn admits(&mut self, texts: &[&str]) -> bool {
        let fits = texts.iter().all(|text| text.len() <= MOST_READ_BYTES);
        if !fits {
            self.diff.lines_cut += texts.iter().flat_map(|text| text.lines()).count();
        }
        fits
    }
}

/// A notebook keeps a cell's source as one text, or as a list of lines.
fn cell_source(notebook: &str, id: &Value) -> Option<String> {
    let notebook: Value = serde_json::from_str(notebook).ok()?;
    let cells = notebook.get("cells")?.as_array()?;
    let cell = cells.iter().find(|cell| cell.get("id") == Some(id))?;
    match cell.get("source")? {
        Value::Array(lines) => lines.iter().map(Value::as_str).collect(),
        text => text.as_str().map(str::to_owned),
    }
}
