//! A workbook's cell formats.

use std::collections::HashMap;

use gate_values::WordList;
use roxmltree::Node;

use super::number_format::NumberFormat;
use crate::{
    DocumentError,
    office::{
        LEAST_SIZE, SAME_COLOUR, STRUCK, TOO_SMALL,
        colour::{Colour, Theme},
        flag, number, switch, value,
    },
    xml::child,
};

/// Excel's own limit.
const MOST_CODE_CHARACTERS: usize = 255;
const MOST_NUMBER_FORMATS: usize = 4000;

/// The theme's colours, by the numbers that a workbook gives them.
const THEME: [&str; 12] = [
    "lt1", "dk1", "lt2", "dk2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6",
    "hlink", "folHlink",
];
static PALETTE: WordList = WordList::new(include_str!("../../../data/xlsx-palette.txt"));

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Font {
    pub ink: Option<Colour>,
    pub is_raised: bool,
    /// In points.
    pub size: Option<f32>,
    is_struck: bool,
    is_small: bool,
}

impl Font {
    pub(super) fn why_hidden(&self, fill: Option<Colour>) -> Option<&'static str> {
        let ink = self.ink.unwrap_or(Colour::BLACK);
        if self.is_struck {
            Some(STRUCK)
        } else if self.is_small {
            Some(TOO_SMALL)
        } else {
            (!ink.shows_on(fill.unwrap_or(Colour::WHITE))).then_some(SAME_COLOUR)
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct CellFormat {
    pub font: Font,
    pub fill: Option<Colour>,
    pub across: Option<Alignment>,
    pub down: Option<Alignment>,
    pub is_wrapped: bool,
    number_format: u32,
}

/// Where a text is in its cell, along one direction.
#[derive(Debug, Clone, Copy)]
pub(super) enum Alignment {
    Start,
    Centre,
    End,
    /// As when it is indented, justified or turned.
    Anywhere,
}

impl Alignment {
    /// `direction` is `horizontal` or `vertical`. `shifted_by` are the attributes that move it.
    fn read(alignment: Node, direction: &str, shifted_by: &[&str]) -> Option<Self> {
        if shifted_by.iter().any(|name| flag(alignment, name)) {
            return Some(Self::Anywhere);
        }
        match alignment.attribute(direction)? {
            "general" => None,
            "left" | "top" => Some(Self::Start),
            "center" => Some(Self::Centre),
            "right" | "bottom" => Some(Self::End),
            _ => Some(Self::Anywhere),
        }
    }

    /// The start and the length of a text, in a cell that has `start` and `room`.
    pub(super) fn place(self, start: f32, room: f32, length: f32) -> (f32, f32) {
        match self {
            Self::Start => (start, length),
            Self::Centre => (start + (room - length) / 2.0, length),
            Self::End => (start + room - length, length),
            Self::Anywhere => (start, room.max(length)),
        }
    }
}

/// As what a conditional format changes.
impl CellFormat {
    /// Whether it hides text that is black on white.
    pub(super) fn may_hide(&self) -> bool {
        self.font.why_hidden(self.fill).is_some()
    }

    pub(super) fn hides_over(&self, own: Self) -> bool {
        let mut font = self.font;
        font.ink = font.ink.or(own.font.ink);
        font.why_hidden(self.fill.or(own.fill)).is_some()
    }
}

pub(super) struct Styles {
    theme: Theme,
    palette: Vec<Option<Colour>>,
    cell_formats: Vec<CellFormat>,
    /// Those that conditional formats apply.
    differentials: Vec<CellFormat>,
    number_formats: HashMap<u32, NumberFormat>,
    general: NumberFormat,
}

impl Styles {
    pub(super) fn new(theme: Theme) -> Self {
        let built_in = (1..60).filter_map(|id| Some((id, NumberFormat::parse(built_in(id)?))));
        Self {
            theme,
            palette: PALETTE.iter().map(Colour::from_hex).collect(),
            cell_formats: Vec::new(),
            differentials: Vec::new(),
            number_formats: built_in.collect(),
            general: NumberFormat::parse("General"),
        }
    }

    pub(super) fn add(&mut self, root: Node) -> Result<(), DocumentError> {
        let own_palette = child(root, "colors")
            .into_iter()
            .flat_map(|node| items(node, "indexedColors"));
        for (entry, node) in self.palette.iter_mut().zip(own_palette) {
            *entry = node.attribute("rgb").and_then(Colour::from_hex);
        }

        for node in items(root, "numFmts") {
            let code = node.attribute("formatCode").unwrap_or_default();
            if code.chars().count() > MOST_CODE_CHARACTERS
                || self.number_formats.len() > MOST_NUMBER_FORMATS
            {
                return Err(DocumentError::Limit(
                    "a workbook may have 4,000 number formats, of 255 characters each",
                ));
            }
            if let Some(id) = number(node, "numFmtId") {
                self.number_formats.insert(id, NumberFormat::parse(code));
            }
        }

        let fonts = Vec::from_iter(items(root, "fonts").map(|font| self.font(font)));
        let fills = Vec::from_iter(items(root, "fills").map(|fill| self.fill(fill)));
        for node in items(root, "cellXfs") {
            let index = |name| number::<usize>(node, name).unwrap_or(0);
            let alignment = child(node, "alignment").unwrap_or(node);
            self.cell_formats.push(CellFormat {
                across: Alignment::read(alignment, "horizontal", &["indent", "textRotation"]),
                down: Alignment::read(alignment, "vertical", &["textRotation"]),
                is_wrapped: flag(alignment, "wrapText"),
                font: fonts.get(index("fontId")).copied().unwrap_or_default(),
                fill: fills.get(index("fillId")).copied().flatten(),
                number_format: number(node, "numFmtId").unwrap_or(0),
            });
        }
        self.differentials = items(root, "dxfs")
            .map(|node| self.read_differential(node))
            .collect();
        Ok(())
    }

    fn read_differential(&self, node: Node) -> CellFormat {
        let mut font = child(node, "font")
            .map(|font| self.font(font))
            .unwrap_or_default();
        // A number format that shows nothing leaves as little to read.
        let code = child(node, "numFmt").and_then(|format| format.attribute("formatCode"));
        font.is_small |= code.is_some_and(|code| code.starts_with(';'));

        let pattern = child(node, "fill").and_then(|fill| child(fill, "patternFill"));
        CellFormat {
            font,
            fill: pattern.and_then(|pattern| self.colour(child(pattern, "bgColor")?)),
            ..CellFormat::default()
        }
    }

    pub(super) fn differential(&self, id: usize) -> Option<CellFormat> {
        self.differentials.get(id).copied()
    }

    pub(super) fn of_cell(&self, cell: Node) -> (CellFormat, &NumberFormat) {
        let index = number::<usize>(cell, "s").unwrap_or(0);
        let format = self.cell_formats.get(index).copied().unwrap_or_default();
        let number_format = self.number_formats.get(&format.number_format);
        (format, number_format.unwrap_or(&self.general))
    }

    pub(super) fn font(&self, font: Node) -> Font {
        let size = value(font, "sz").and_then(|size| size.parse::<f32>().ok());
        Font {
            ink: child(font, "color").and_then(|colour| self.colour(colour)),
            is_raised: value(font, "vertAlign").is_some_and(|place| place != "baseline"),
            size,
            is_struck: switch(font, "strike") == Some(true),
            is_small: size.is_some_and(|size| size < LEAST_SIZE),
        }
    }

    /// A gradient counts as its first colour, and a pattern of dots or lines as none.
    fn fill(&self, fill: Node) -> Option<Colour> {
        if let Some(gradient) = child(fill, "gradientFill") {
            return self.colour(child(child(gradient, "stop")?, "color")?);
        }
        let pattern = child(fill, "patternFill")?;
        if pattern.attribute("patternType") != Some("solid") {
            return None;
        }
        self.colour(child(pattern, "fgColor")?)
    }

    /// `None` is the automatic colour.
    fn colour(&self, node: Node) -> Option<Colour> {
        let colour = if let Some(index) = number::<usize>(node, "theme") {
            self.theme.colour(THEME.get(index)?)?
        } else if let Some(hex) = node.attribute("rgb") {
            Colour::from_hex(hex)?
        } else {
            match number::<usize>(node, "indexed")? {
                // The window's background.
                65 => Colour::WHITE,
                index => (*self.palette.get(index)?)?,
            }
        };
        Some(colour.tinted(number(node, "tint").unwrap_or(0.0)))
    }
}

/// The colour that a number format names: `Red`, or `Color 3`.
pub(super) fn named_colour(name: &str) -> Option<Colour> {
    match name
        .strip_prefix("color")
        .map(|index| index.trim().parse::<u8>())
    {
        Some(index) => Colour::from_hex(PALETTE.entries().get(usize::from(index.ok()?) + 7)?),
        None if [
            "black", "white", "red", "green", "blue", "yellow", "magenta", "cyan",
        ]
        .contains(&name) =>
        {
            Colour::from_name(name)
        }
        None => None,
    }
}

fn items<'a, 'x>(parent: Node<'a, 'x>, list: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    let list = child(parent, list).into_iter();
    list.flat_map(|list| list.children())
        .filter(Node::is_element)
}

/// The formats that a workbook need not spell out. Some follow the reader's own settings, and are
/// given here in a form that reads in one way: with no currency, and with the year first.
fn built_in(id: u32) -> Option<&'static str> {
    Some(match id {
        1 => "0",
        2 => "0.00",
        3 => "#,##0",
        4 => "#,##0.00",
        5 | 6 | 37 | 38 | 41 | 42 => "#,##0;-#,##0",
        7 | 8 | 39 | 40 | 43 | 44 => "#,##0.00;-#,##0.00",
        9 => "0%",
        10 => "0.00%",
        11 | 48 => "0.00E+00",
        14 | 27..=31 | 36 | 50..=58 => "yyyy-mm-dd",
        15 => "d-mmm-yy",
        16 => "d-mmm",
        17 => "mmm-yy",
        18 => "h:mm AM/PM",
        19 => "h:mm:ss AM/PM",
        20 | 32 | 34 => "h:mm",
        21 | 33 | 35 => "h:mm:ss",
        22 => "yyyy-mm-dd h:mm",
        45 | 47 => "mm:ss",
        46 => "[h]:mm:ss",
        _ => return None,
    })
}
