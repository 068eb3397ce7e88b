//! Word documents and Excel workbooks: zip archives of XML parts.

mod colour;
mod docx;
mod package;
mod shapes;
mod xlsx;

use gate_values::FileKind;
use roxmltree::Node;

use crate::{Document, DocumentError, xml};
use package::Package;

const STRUCK: &str = "it is struck out";
const TOO_SMALL: &str = "it is too small to read";
const SAME_COLOUR: &str = "it has the colour of its background";
/// In points.
const LEAST_SIZE: f32 = 3.0;

/// `kind` is what the file's first bytes suggest. Its main part decides.
pub(crate) fn read(bytes: &[u8], kind: FileKind) -> Result<Document, DocumentError> {
    let unsupported = || DocumentError::Unsupported(FileKind::Zip.to_string());
    let mut package = match Package::open(bytes) {
        Ok(package) => package,
        Err(_) if kind == FileKind::Zip => return Err(unsupported()),
        Err(error) => return Err(error),
    };

    let main = package.relationships("")?.of_kind("officeDocument");
    let main = main.ok_or_else(unsupported)?;
    let text = package.part(&main)?;
    let parsed = xml::parse(&text)?;

    let root = parsed.root_element();
    let relationships = package.relationships(&main)?;
    match xml::name(root) {
        "document" => docx::read(root, &relationships, &mut package),
        "workbook" => xlsx::read(root, &relationships, &mut package),
        _ => Err(DocumentError::Unsupported(
            "an Office file that is neither a document nor a workbook".to_owned(),
        )),
    }
}

/// The `val` of a child.
fn value<'a>(parent: Node<'a, '_>, name: &'static str) -> Option<&'a str> {
    xml::attribute(xml::child(parent, name)?, "val")
}

/// A child such as `<strike/>` or `<strike val="0"/>`. `None` if there is none.
fn switch(parent: Node, name: &'static str) -> Option<bool> {
    let child = xml::child(parent, name)?;
    Some(xml::attribute(child, "val").is_none_or(is_on))
}

/// An attribute such as `hidden="1"`.
fn flag(node: Node, name: &str) -> bool {
    xml::attribute(node, name).is_some_and(is_on)
}

fn is_on(value: &str) -> bool {
    !matches!(value, "0" | "false" | "off")
}

fn number<T: std::str::FromStr>(node: Node, name: &str) -> Option<T> {
    xml::attribute(node, name)?.trim().parse().ok()
}
