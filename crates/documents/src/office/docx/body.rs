//! Paragraphs and their runs. Only the elements that are listed here are entered.

use std::collections::{HashMap, HashSet};

use roxmltree::{Node, NodeId};

use super::{
    styles::{Look, Styles, VANISHED},
    table,
};
use crate::{
    DocumentError, Hidden, Page,
    office::flag,
    typeset::{Text, Typesetter},
    xml::{self, attribute},
};

pub(super) const DELETED: &str = "it is deleted";

/// Elements that only wrap paragraphs, rows, cells or runs.
const WRAPPERS: [&str; 10] = [
    "sdt",
    "sdtContent",
    "customXml",
    "smartTag",
    "ins",
    "moveTo",
    "hyperlink",
    "fldSimple",
    "dir",
    "bdo",
];

pub(super) struct Reader<'s> {
    pub styles: &'s Styles,
    pub typesetter: Typesetter,
    /// The paragraphs of the part in hand that a drawing may cover.
    pub covered: HashSet<NodeId>,
    /// Each stretch of hidden text, with the reason.
    hidden: Vec<(String, &'static str)>,
    /// Whether the last run was hidden, so that the next may go on with its text.
    is_hiding: bool,
    /// For each open field, whether its result has begun. What comes before that is its code.
    fields: Vec<bool>,
    /// The ids of the notes that are referred to, by the name of the referring element.
    cited: HashMap<String, HashSet<String>>,
}

/// A text box, which is set after the paragraph or the table that it is attached to.
pub(super) type TextBox<'a, 'x> = (Node<'a, 'x>, Look);

impl<'s> Reader<'s> {
    pub(super) fn new(styles: &'s Styles) -> Self {
        Self {
            styles,
            typesetter: Typesetter::default(),
            covered: HashSet::new(),
            hidden: Vec::new(),
            is_hiding: false,
            fields: Vec::new(),
            cited: HashMap::new(),
        }
    }

    pub(super) fn cited(&mut self, reference: &str) -> HashSet<String> {
        self.cited.remove(reference).unwrap_or_default()
    }

    pub(super) fn finish(mut self) -> (Page, Vec<Hidden>) {
        let hidden = self
            .hidden
            .iter()
            .filter_map(|(text, reason)| Hidden::unplaced(text, reason));
        (self.typesetter.page(), hidden.collect())
    }

    /// The paragraphs and tables of the body, or of a header, a note, a text box or a cell.
    pub(super) fn story(&mut self, parent: Node, look: Look) -> Result<(), DocumentError> {
        for block in unwrapped(parent) {
            let mut boxes = Vec::new();
            match xml::name(block) {
                "p" => {
                    let mut text = Text::default();
                    self.paragraph(block, look, &mut text, &mut boxes);
                    self.typesetter.paragraph(&text)?;
                }
                "tbl" => table::read(self, block, look, &mut boxes)?,
                _ => {}
            }
            for (content, look) in boxes {
                self.story(content, look)?;
            }
        }
        Ok(())
    }

    pub(super) fn paragraph<'a, 'x>(
        &mut self,
        paragraph: Node<'a, 'x>,
        inherited: Look,
        text: &mut Text,
        boxes: &mut Vec<TextBox<'a, 'x>>,
    ) {
        let mut look = self.styles.of_paragraph(paragraph, inherited);
        look.is_covered = self.covered.contains(&paragraph.id());

        self.is_hiding = false;
        self.runs(paragraph, look, text, boxes);
    }

    fn runs<'a, 'x>(
        &mut self,
        parent: Node<'a, 'x>,
        look: Look,
        text: &mut Text,
        boxes: &mut Vec<TextBox<'a, 'x>>,
    ) {
        for node in unwrapped(parent) {
            match xml::name(node) {
                "r" => self.run(node, look, text, boxes),
                "del" | "moveFrom" => self.runs(node, look.concealed_as(DELETED), text, boxes),
                // A formula is not read, and what stands on its two sides must not meet.
                "oMath" | "oMathPara" => text.push("\u{fffd}", None),
                _ => {}
            }
        }
    }

    fn run<'a, 'x>(
        &mut self,
        run: Node<'a, 'x>,
        inherited: Look,
        text: &mut Text,
        boxes: &mut Vec<TextBox<'a, 'x>>,
    ) {
        let look = self.styles.of_run(run, inherited);

        for node in unwrapped(run) {
            match xml::name(node) {
                "t" => self.write(&xml::own_text(node).replace(['\n', '\r'], " "), look, text),
                "delText" => self.write(&xml::own_text(node), look.concealed_as(DELETED), text),
                "tab" | "ptab" => self.write("\t", look, text),
                "br" | "cr" => self.write("\n", look, text),
                "noBreakHyphen" => self.write("-", look, text),
                "sym" => self.write("\u{fffd}", look, text),
                "fldChar" => self.field_mark(node),
                "footnoteReference" | "endnoteReference" if look.why_hidden().is_none() => {
                    let ids = self.cited.entry(xml::name(node).to_owned()).or_default();
                    ids.extend(attribute(node, "id").map(str::to_owned));
                    text.seam();
                }
                "drawing" | "pict" | "object" => {
                    self.find_boxes(node, self.box_look(look), boxes);
                    text.seam();
                }
                _ => {}
            }
        }
    }

    fn write(&mut self, words: &str, look: Look, text: &mut Text) {
        if self.fields.last() == Some(&false) {
            return;
        }

        let Some(reason) = look.why_hidden() else {
            self.is_hiding = false;
            let is_raised = look.is_raised == Some(true);
            if is_raised {
                text.seam();
            }
            text.push(words, None);
            if is_raised {
                text.seam();
            }
            return;
        };

        // Struck or white text keeps its room on the page.
        if ![VANISHED, DELETED].contains(&reason) {
            text.push(room_of(words), None);
            text.seam();
        }
        match self.hidden.last_mut() {
            Some((last, why)) if self.is_hiding && *why == reason => last.push_str(words),
            _ => self.hidden.push((words.to_owned(), reason)),
        }
        self.is_hiding = true;
    }

    /// A field within the code of another shows no result.
    fn field_mark(&mut self, mark: Node) {
        match attribute(mark, "fldCharType") {
            Some("begin") => self.fields.push(false),
            Some("separate") => {
                self.fields.pop();
                self.fields.push(self.fields.last() != Some(&false));
            }
            _ => self.fields.truncate(self.fields.len().saturating_sub(1)),
        }
    }

    /// A text box takes no formatting from its run, and goes when the run does.
    fn box_look(&self, run: Look) -> Look {
        match run.why_hidden() {
            Some(reason @ (VANISHED | DELETED)) => self.styles.defaults.concealed_as(reason),
            _ => self.styles.defaults,
        }
    }

    fn find_boxes<'a, 'x>(
        &self,
        shape: Node<'a, 'x>,
        mut look: Look,
        boxes: &mut Vec<TextBox<'a, 'x>>,
    ) {
        let style = shape
            .attribute("style")
            .unwrap_or_default()
            .replace(' ', "");
        let is_hidden = shape
            .children()
            .any(|properties| flag(properties, "hidden"));
        if is_hidden || style.contains("visibility:hidden") {
            look = look.concealed_as(VANISHED);
        }
        look = look.on(self.styles.shape_fill(shape));

        for node in unwrapped(shape) {
            if xml::name(node) == "txbxContent" {
                boxes.push((node, look));
            } else {
                self.find_boxes(node, look, boxes);
            }
        }
    }
}

/// What is left of words that are not seen. A space stays a space, and several words are a gap.
fn room_of(words: &str) -> &str {
    if words.trim().is_empty() {
        words
    } else if words.contains(char::is_whitespace) {
        "\t"
    } else {
        ""
    }
}

/// The elements in `parent`, with each wrapper replaced by what it holds.
pub(super) fn unwrapped<'a, 'x>(parent: Node<'a, 'x>) -> Vec<Node<'a, 'x>> {
    let mut nodes = Vec::new();
    for node in parent.children().filter(Node::is_element) {
        if WRAPPERS.contains(&xml::name(node)) {
            nodes.extend(unwrapped(node));
        } else if xml::name(node) == "AlternateContent" {
            // The others say the same for older programs.
            nodes.extend(node.first_element_child().into_iter().flat_map(unwrapped));
        } else {
            nodes.push(node);
        }
    }
    nodes
}
