//! The text of each glyph, and whether its font bears that text out.
//!
//! Text comes from a font's `ToUnicode` map, which has no effect on what is drawn. So it is set
//! against what does: the font's encoding, and the names and the `cmap` of its glyphs.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use gate_values::fold;
use hayro::{
    hayro_interpret::{
        font::{self, GlyphIdentifier, OutlineGlyph},
        hayro_cmap::{self, BfString, CMap},
    },
    hayro_syntax::object::{Dict, Stream},
};

use super::{
    drawing::{EM, Glyph},
    encoding::{self, Program},
};

/// The glyphs of one file. Each is read and checked once.
#[derive(Default)]
pub(super) struct Fonts {
    dictionaries: HashSet<Vec<u8>>,
    /// Each code and text that some font's encoding contradicts. A glyph does not tell which
    /// dictionary it is from, so these count in every font of the file.
    contradicted: HashSet<(u32, String)>,
    programs: HashMap<u128, Option<Program>>,
    glyphs: HashMap<(GlyphIdentifier, u32), Rc<Glyph>>,
    /// The last glyph under each code of one byte, which is quicker to find than by its hash.
    recent: Vec<Option<(GlyphIdentifier, Rc<Glyph>)>>,
    /// Whether any glyph so far is misnamed.
    pub has_misnamed: bool,
}

impl Fonts {
    /// Checks a font's encoding. It must be called before any of the file's glyphs is read.
    pub(super) fn add(&mut self, font: &Dict) {
        if self.dictionaries.insert(font.data().to_vec()) {
            self.contradicted
                .extend(contradicted(font).unwrap_or_default());
        }
    }

    pub(super) fn glyph(&mut self, glyph: &font::Glyph) -> Rc<Glyph> {
        let outline = match glyph {
            font::Glyph::Outline(outline) => outline,
            font::Glyph::Type3(drawn) => return self.read(glyph, drawn.advance_width(), None),
        };

        let code = glyph.char_code();
        let identifier = outline.identifier();
        if let Some(Some((last, known))) = self.recent.get(code as usize)
            && *last == identifier
        {
            return Rc::clone(known);
        }

        let key = (identifier, code);
        let known = match self.glyphs.get(&key) {
            Some(known) => Rc::clone(known),
            None => {
                let read = self.read(glyph, outline.advance_width(), Some(outline));
                self.glyphs.insert(key.clone(), Rc::clone(&read));
                read
            }
        };
        self.recent.resize(256, None);
        if let Some(slot) = self.recent.get_mut(code as usize) {
            *slot = Some((key.0, Rc::clone(&known)));
        }
        known
    }

    /// A glyph that has no text gives U+FFFD, so that it still stands between its neighbours.
    fn read(
        &mut self,
        glyph: &font::Glyph,
        width: Option<f32>,
        outline: Option<&OutlineGlyph>,
    ) -> Rc<Glyph> {
        let width = width.filter(|width| *width > 0.0);
        let read = Glyph {
            text: glyph.as_unicode().unwrap_or(BfString::Char('\u{fffd}')),
            width: width.map_or(EM / 2.0, f64::from),
            outline: outline.cloned(),
            is_misnamed: false,
        };
        if outline.is_none() && self.contradicted.is_empty() {
            return Rc::new(read);
        }

        let text = string_of(&read.text);
        let is_misnamed = outline.is_some_and(|outline| self.program_contradicts(outline, &text))
            || self.contradicted.contains(&(glyph.char_code(), text));
        if is_misnamed {
            self.misnamed(&read)
        } else {
            Rc::new(read)
        }
    }

    /// A copy that is marked as misnamed. It is no space, so that it is part of a word.
    pub(super) fn misnamed(&mut self, glyph: &Glyph) -> Rc<Glyph> {
        self.has_misnamed = true;
        let mut copy = glyph.clone();
        copy.is_misnamed = true;
        if string_of(&copy.text).trim().is_empty() {
            copy.text = BfString::Char('\u{fffd}');
        }
        Rc::new(copy)
    }

    fn program_contradicts(&mut self, glyph: &OutlineGlyph, text: &str) -> bool {
        let Some(font) = glyph.font_data() else {
            return false;
        };
        let program = self.programs.entry(font.cache_key);
        let Some(program) = program.or_insert_with(|| Program::new(font.data)) else {
            return false;
        };

        // One glyph may serve several characters, such as `O` and `0`.
        let id = glyph.glyph_id().to_u32();
        let mut mapped = program.characters(id).peekable();
        let by_map = mapped.peek().is_some() && mapped.all(|drawn| disagree(drawn, text));
        by_map || program.named(id).is_some_and(|drawn| disagree(drawn, text))
    }
}

/// The codes of a font, with their texts, that its encoding has draw something else.
fn contradicted(font: &Dict) -> Option<Vec<(u32, String)>> {
    if font.contains_key("DescendantFonts") {
        return None;
    }
    let map = font.get::<Stream>("ToUnicode")?.decoded_data().ok()?;
    let map = CMap::parse(&map, hayro_cmap::load_embedded)?;

    let mut contradicted = Vec::new();
    for (code, drawn) in encoding::characters(font) {
        if let Some(text) = map.lookup_bf_string(code.into())
            && disagree(drawn, &string_of(&text))
        {
            contradicted.push((code.into(), string_of(&text)));
        }
    }
    Some(contradicted)
}

/// Whether a glyph that draws one character may not be read as `text`. A `1` may not be read as `9`
/// or as nothing, nor a `.` as `,`. A `2` may be `²`, an `A` may be `a`, and in a font of symbols a
/// `4` may be `✔`.
fn disagree(drawn: char, text: &str) -> bool {
    let drawn = fold::letter(drawn);
    let text = fold::text(text);
    let mut letters = text.chars();
    let only = letters.next().filter(|_| letters.next().is_none());
    if only == Some(drawn) {
        return false;
    }

    let is_plain = |letter: char| letter == ' ' || letter.is_ascii_graphic();
    let counts = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '.' | ',' | '-');
    if drawn.is_ascii_digit() {
        text.is_ascii() || text.contains(|letter: char| letter.is_numeric() || letter == '\u{fffd}')
    } else if text.contains(|letter: char| letter.is_ascii_digit()) {
        true
    } else {
        only.is_some_and(|named| is_plain(named) && (counts(named) || counts(drawn)))
    }
}

pub(super) fn string_of(text: &BfString) -> String {
    match text {
        BfString::Char(only) => only.to_string(),
        BfString::String(several) => several.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::disagree;

    #[test]
    fn a_glyph_may_be_named_as_another_form_of_itself() {
        for (drawn, text) in [
            ('2', "²"),
            ('A', "a"),
            ('4', "✔"),
            ('-', "\u{ad}"),
            ('(', ")"),
        ] {
            assert!(!disagree(drawn, text), "{drawn} as {text}");
        }
        for (drawn, text) in [
            ('1', "9"),
            ('1', "٩"),
            ('1', ""),
            ('.', ","),
            (' ', "0"),
            ('B', "D"),
        ] {
            assert!(disagree(drawn, text), "{drawn} as {text}");
        }
    }
}
