//! Which ASCII characters a font draws, by its own account.

use std::{collections::BTreeMap, sync::Arc};

use hayro::{
    hayro_interpret::font::FontData,
    hayro_syntax::object::{Array, Dict, Name, Object, Stream},
};
use skrifa::{Font, GlyphId, font::Kind};

const DIGITS: [&str; 10] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine",
];
/// In a font's `Flags`: it has an encoding of its own.
const SYMBOLIC: u32 = 4;

/// A font's file.
pub(super) struct Program {
    font: Font,
    /// The glyph of each character, if the font has a Unicode `cmap`.
    glyphs: Vec<(char, u32)>,
}

impl Program {
    pub(super) fn new(data: FontData) -> Option<Self> {
        let font = Font::new(data, 0)?;
        let map = font.charmap();

        // In other maps, a subset numbers its glyphs as they come.
        let mut glyphs = Vec::new();
        if !map.unicode_is_symbol() && !map.unicode_is_mac_roman() {
            for letter in ' '..='~' {
                glyphs.extend(map.map_unicode(letter).map(|id| (letter, id.to_u32())));
            }
        }
        Some(Self { font, glyphs })
    }

    /// The characters that the `cmap` draws with a glyph.
    pub(super) fn characters(&self, glyph: u32) -> impl Iterator<Item = char> {
        let own = self.glyphs.iter().filter(move |(_, id)| *id == glyph);
        own.map(|(letter, _)| *letter)
    }

    /// The character that a glyph is named for.
    pub(super) fn named(&self, glyph: u32) -> Option<char> {
        character_named(self.font.glyph_name(GlyphId::new(glyph))?.as_str())
    }

    /// By the encoding that is built into a PostScript font.
    fn encoded(&self, code: u8) -> Option<char> {
        let glyph = match self.font.kind() {
            Kind::Type1(font) => font.encoding()?.map(code),
            Kind::Cff(font, _) => font.encoding()?.map(code),
            Kind::Sfnt(..) => None,
        };
        self.named(glyph?.to_u32())
    }
}

/// What each code of a font draws, where that is known. Its codes must be of one byte.
pub(super) fn characters(font: &Dict) -> BTreeMap<u8, char> {
    let encoding = font.get::<Dict>("Encoding").unwrap_or_default();
    let base = font
        .get("Encoding")
        .or_else(|| encoding.get("BaseEncoding"));
    let mut characters = base_characters(font, base.as_ref());

    // `[48 /zero /one]` gives codes 48 and 49.
    let differences = encoding.get::<Array>("Differences").unwrap_or_default();
    let mut next = None;
    for item in differences.iter::<Object>() {
        match (item, next) {
            (Object::Name(name), Some(code)) => {
                match character_named(name.as_str()) {
                    Some(character) => characters.insert(code, character),
                    None => characters.remove(&code),
                };
                next = code.checked_add(1);
            }
            (other, _) => next = other.into_u8(),
        }
    }
    characters
}

fn base_characters(font: &Dict, base: Option<&Name>) -> BTreeMap<u8, char> {
    let descriptor = font.get::<Dict>("FontDescriptor").unwrap_or_default();
    let postscript = ["FontFile", "FontFile3"].map(|key| descriptor.get::<Stream>(key));
    if base.is_none()
        && let Some(file) = postscript.into_iter().flatten().next()
    {
        return built_in_characters(&file).unwrap_or_default();
    }

    let is_symbolic = descriptor.get::<u32>("Flags").unwrap_or(0) & SYMBOLIC != 0;
    let true_type = descriptor.get::<Stream>("FontFile2");
    let is_ascii = match base.map(Name::as_str) {
        // A symbolic font goes by its own map, unless it is broken and another stands in for it.
        Some("WinAnsiEncoding" | "MacRomanEncoding" | "StandardEncoding") => {
            !(is_symbolic && true_type.as_ref().is_some_and(is_true_type))
        }
        Some(_) => false,
        None => true_type.is_none() && !font.contains_key("CharProcs"),
    };
    let codes = (b' '..=b'~').filter(|_| is_ascii);
    codes.map(|code| (code, code.into())).collect()
}

fn program_in(file: &Stream) -> Option<Program> {
    Program::new(Arc::new(file.decoded_data().ok()?.into_owned()))
}

fn is_true_type(file: &Stream) -> bool {
    program_in(file).is_some_and(|program| matches!(program.font.kind(), Kind::Sfnt(..)))
}

fn built_in_characters(file: &Stream) -> Option<BTreeMap<u8, char>> {
    let program = program_in(file)?;
    let known = (0..=u8::MAX).filter_map(|code| Some((code, program.encoded(code)?)));
    Some(known.collect())
}

/// `one`, `one.oldstyle` and `uni0031` give `1`. Other names, such as `g17`, say nothing.
fn character_named(name: &str) -> Option<char> {
    let name = name.split('.').next()?;
    if let Some((digit, _)) = ('0'..='9').zip(DIGITS).find(|(_, own)| *own == name) {
        return Some(digit);
    }

    match (name, name.as_bytes()) {
        ("space", _) => Some(' '),
        ("period", _) => Some('.'),
        ("comma", _) => Some(','),
        ("hyphen" | "minus", _) => Some('-'),
        (_, [letter]) if letter.is_ascii_alphabetic() => Some(char::from(*letter)),
        _ => {
            let code = u8::from_str_radix(name.strip_prefix("uni00")?, 16).ok()?;
            code.is_ascii_graphic().then_some(code.into())
        }
    }
}
