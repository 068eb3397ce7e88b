//! Counts what a page asks for, before any of it is done. The interpreter cannot be stopped, and
//! ten forms that each draw the next ten times ask for ten billion shapes.

use std::collections::HashMap;

use hayro::hayro_syntax::{
    content::{Instruction, UntypedIter},
    object::{Array, Dict, Name, Object, ObjectIdentifier, Stream},
    page::{Page, Resources},
};

use super::{fonts::Fonts, inflation::Encoded, limits};
use crate::DocumentError;

const MOST_DEPTH: usize = 24;
const MOST_SAVED_STATES: usize = 10_000;
const MOST_PATH_SEGMENTS: u64 = 200_000;
const MOST_PAGE_BYTES: u64 = 64 << 20;
const TOO_MUCH_CONTENT: DocumentError = DocumentError::Limit(
    "a page may have 3 million drawing operators in 64 MiB, counting each use of a form",
);

/// What drawing takes, counting each use of a form, a pattern, a mask or a drawn letter.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Work {
    /// Letters and shapes.
    marks: u64,
    operators: u64,
    bytes: u64,
    /// Of pictures.
    pub pixels: u64,
    /// Masks and tiles, each of which is rendered into a picture of its own.
    pub layers: u64,
}

impl Work {
    fn add(&mut self, other: Self, times: u64) {
        for (own, other) in self.counts().into_iter().zip({ other }.counts()) {
            *own = own.saturating_add(other.saturating_mul(times));
        }
    }

    fn raise_to(&mut self, other: Self) {
        for (own, other) in self.counts().into_iter().zip({ other }.counts()) {
            *own = (*own).max(*other);
        }
    }

    fn since(mut self, earlier: Self) -> Self {
        for (own, earlier) in self.counts().into_iter().zip({ earlier }.counts()) {
            *own -= *earlier;
        }
        self
    }

    fn counts(&mut self) -> [&mut u64; 5] {
        [
            &mut self.marks,
            &mut self.operators,
            &mut self.bytes,
            &mut self.pixels,
            &mut self.layers,
        ]
    }
}

/// The part of the graphics state that makes a mark cost more than one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct State {
    has_wide_codes: bool,
    /// Of the heaviest letter of a Type 3 font.
    glyph: Work,
    fill: Work,
    stroke: Work,
}

/// Tells one set of resources from another, by where its dictionaries are in memory.
type ResourcesKey = [usize; 4];

fn key_of(resources: &Resources) -> ResourcesKey {
    let dictionaries = [
        &resources.x_objects,
        &resources.fonts,
        &resources.patterns,
        &resources.ext_g_states,
    ];
    dictionaries.map(|dictionary| dictionary.data().as_ptr().addr())
}

/// Counts the work of a file's pages in turn.
#[derive(Default)]
pub(super) struct Meter {
    earlier_pages: Work,
    page: Work,
    depth: usize,
    streams: HashMap<(ObjectIdentifier, ResourcesKey, State), Work>,
    fonts: HashMap<(Vec<u8>, ResourcesKey), (bool, Work)>,
    pixels: HashMap<ObjectIdentifier, u64>,
    /// Those that the pages use.
    pub used_fonts: Fonts,
}

impl Meter {
    /// Fails as soon as the page, or the file so far, is over a limit.
    pub(super) fn page(&mut self, page: &Page) -> Result<Work, DocumentError> {
        self.earlier_pages.add(std::mem::take(&mut self.page), 1);

        let parts = match page.raw().get("Contents") {
            Some(Object::Stream(only)) => vec![only],
            Some(Object::Array(parts)) => parts.iter().filter_map(Object::into_stream).collect(),
            _ => Vec::new(),
        };
        check_size(&parts)?;
        let content = page.page_stream().unwrap_or_default();
        self.content(content, page.resources(), State::default())?;

        let annotations = page.raw().get::<Array>("Annots").unwrap_or_default();
        for annotation in annotations.iter::<Dict>() {
            self.mark(1, Work::default())?;
            let appearances = annotation.get::<Dict>("AP").unwrap_or_default();
            let forms = match appearances.get("N") {
                Some(Object::Stream(only)) => vec![only],
                Some(Object::Dict(by_state)) => streams_in(&by_state).collect(),
                _ => Vec::new(),
            };
            for form in forms {
                self.stream(&form, page.resources(), State::default())?;
            }
        }
        Ok(self.page)
    }

    fn check(&self) -> Result<(), DocumentError> {
        let mut file = self.earlier_pages;
        file.add(self.page, 1);

        if self.page.marks > 300_000 {
            Err(DocumentError::Limit(
                "a page may draw 300,000 letters and shapes",
            ))
        } else if self.page.operators > 3_000_000 || self.page.bytes > MOST_PAGE_BYTES {
            Err(TOO_MUCH_CONTENT)
        } else if file.marks > 10_000_000 || file.operators > 30_000_000 || file.bytes > 256 << 20 {
            Err(DocumentError::Limit(
                "a PDF may draw 10 million letters and shapes, with 30 million operators in \
                 256 MiB; split the file",
            ))
        } else {
            Ok(())
        }
    }

    fn mark(&mut self, count: u64, each: Work) -> Result<(), DocumentError> {
        self.page.marks += count;
        self.page.add(each, count);
        self.check()
    }

    /// Counts one use of a form, a tile or a drawn letter, and gives what it took.
    fn stream(
        &mut self,
        stream: &Stream,
        inherited: &Resources,
        state: State,
    ) -> Result<Work, DocumentError> {
        let key = (stream.obj_id(), key_of(inherited), state);
        if let Some(&known) = self.streams.get(&key) {
            self.page.add(known, 1);
            self.check()?;
            return Ok(known);
        }
        if self.depth >= MOST_DEPTH {
            return Err(DocumentError::Limit(
                "a PDF's forms, patterns, masks and fonts may be nested 24 deep",
            ));
        }

        let before = self.page;
        self.page.bytes += stream.dict().data().len() as u64;
        self.mark(1, Work::default())?;
        check_size(std::slice::from_ref(stream))?;
        let content = stream.decoded_data().unwrap_or_default();
        let own = stream.dict().get("Resources").map(Resources::new);

        self.depth += 1;
        match &own {
            Some(own) => self.content(&content, own, state)?,
            None => self.content(&content, inherited, state)?,
        }
        self.depth -= 1;

        let work = self.page.since(before);
        if stream.dict().obj_id().is_some() {
            self.streams.insert(key, work);
        }
        Ok(work)
    }

    fn content(
        &mut self,
        content: &[u8],
        resources: &Resources,
        mut state: State,
    ) -> Result<(), DocumentError> {
        self.page.bytes += content.len() as u64;
        let mut saved = Vec::new();
        let mut segments = 0;

        let mut instructions = UntypedIter::new(content);
        while let Some(instruction) = instructions.next() {
            self.page.operators += 1;
            match &**instruction.operator {
                b"q" => saved.push(state),
                b"Q" => state = saved.pop().unwrap_or(state),
                b"m" | b"l" | b"c" | b"v" | b"y" | b"h" | b"re" => segments += 1,
                b"n" => segments = 0,
                b"f" | b"F" | b"f*" | b"S" | b"s" | b"B" | b"B*" | b"b" | b"b*" | b"sh" => {
                    segments = 0;
                    self.mark(1, state.paint())?;
                }
                _ => self.instruction(&instruction, resources, &mut state)?,
            }

            if saved.len() > MOST_SAVED_STATES || segments > MOST_PATH_SEGMENTS {
                return Err(DocumentError::Limit(
                    "a page may save 10,000 states at once, and a shape may have 200,000 sides",
                ));
            }
            self.check()?;
        }
        self.check()
    }

    fn instruction(
        &mut self,
        instruction: &Instruction,
        resources: &Resources,
        state: &mut State,
    ) -> Result<(), DocumentError> {
        let name = instruction.operands().filter_map(as_name).last();
        match (&**instruction.operator, name) {
            (b"Tj" | b"TJ" | b"'" | b"\"", _) => {
                let bytes: usize = instruction.operands().map(text_bytes).sum();
                let letters = bytes.div_ceil(if state.has_wide_codes { 2 } else { 1 });
                let mut each = state.paint();
                each.add(state.glyph, 1);
                self.mark(letters as u64, each)?;
            }
            (b"W" | b"W*", _) => self.mark(1, Work::default())?,
            (b"BI", _) => {
                for operand in instruction.operands() {
                    if let Object::Stream(picture) = operand {
                        check_size(std::slice::from_ref(picture))?;
                        self.picture(picture, state)?;
                    }
                }
            }
            (b"Do", Some(name)) => match resources.get_x_object(name) {
                Some(picture) if limits::is_picture(&picture) => self.picture(&picture, state)?,
                Some(form) => drop(self.stream(&form, resources, *state)?),
                None => {}
            },
            (b"Tf", Some(name)) => {
                let key = (name.to_vec(), key_of(resources));
                if let Some(&(has_wide_codes, glyph)) = self.fonts.get(&key) {
                    state.has_wide_codes = has_wide_codes;
                    state.glyph = glyph;
                } else {
                    let font = resources.get_font(name).unwrap_or_default();
                    self.set_font(&font, resources, state)?;
                    self.fonts.insert(key, (state.has_wide_codes, state.glyph));
                }
            }
            (b"gs", Some(name)) => {
                let parameters = resources.get_ext_g_state(name).unwrap_or_default();
                self.set_parameters(&parameters, resources, state)?;
            }
            (b"scn", Some(name)) => state.fill = self.pattern(name, resources)?,
            (b"SCN", Some(name)) => state.stroke = self.pattern(name, resources)?,
            (b"g" | b"rg" | b"k" | b"sc" | b"scn", _) => state.fill = Work::default(),
            (b"G" | b"RG" | b"K" | b"SC" | b"SCN", _) => state.stroke = Work::default(),
            _ => {}
        }
        Ok(())
    }

    fn picture(&mut self, picture: &Stream, state: &State) -> Result<(), DocumentError> {
        self.add_pixels(picture)?;
        for key in ["SMask", "Mask"] {
            if let Some(mask) = picture.dict().get::<Stream>(key) {
                self.add_pixels(&mask)?;
            }
        }
        self.mark(1, state.fill)
    }

    /// A picture is measured once, since that may take inflating it.
    fn add_pixels(&mut self, picture: &Stream) -> Result<(), DocumentError> {
        let id = picture.dict().obj_id();
        let pixels = match id.and_then(|id| self.pixels.get(&id)) {
            Some(known) => *known,
            None => limits::pixels(picture)?,
        };
        self.pixels.extend(id.map(|id| (id, pixels)));
        self.page.pixels += pixels;
        Ok(())
    }

    fn set_font(
        &mut self,
        font: &Dict,
        resources: &Resources,
        state: &mut State,
    ) -> Result<(), DocumentError> {
        self.used_fonts.add(font);
        let encoding = font.get::<Name>("Encoding");
        state.has_wide_codes = font.contains_key("DescendantFonts")
            && encoding.is_some_and(|encoding| encoding.starts_with(b"Identity-"));
        state.glyph = Work::default();

        let own = font.get("Resources").map(Resources::new);
        for program in streams_in(&font.get("CharProcs").unwrap_or_default()) {
            let glyph = match &own {
                Some(own) => self.stream(&program, own, State::default())?,
                None => self.stream(&program, resources, State::default())?,
            };
            // The letter itself is counted where it is shown, and so is its first shape.
            let marks = glyph.marks.saturating_sub(2);
            state.glyph.raise_to(Work { marks, ..glyph });
        }
        Ok(())
    }

    fn set_parameters(
        &mut self,
        parameters: &Dict,
        resources: &Resources,
        state: &mut State,
    ) -> Result<(), DocumentError> {
        if let Some(font_and_size) = parameters.get::<Array>("Font")
            && let Some(font) = font_and_size.iter::<Dict>().next()
        {
            self.page.bytes += font.data().len() as u64;
            self.set_font(&font, resources, state)?;
        }
        if let Some(mask) = parameters.get::<Dict>("SMask")
            && let Some(group) = mask.get::<Stream>("G")
        {
            self.page.layers += 1;
            self.stream(&group, resources, State::default())?;
        }
        Ok(())
    }

    /// What a pattern adds to each mark that is painted with it.
    fn pattern(&mut self, name: &Name, resources: &Resources) -> Result<Work, DocumentError> {
        let Some(Object::Stream(tile)) = resources.get_pattern(name) else {
            return Ok(Work::default());
        };

        // Tiles that are larger than their step overlap, and each is drawn.
        let [left, bottom, right, top] = tile.dict().get::<[f64; 4]>("BBox").unwrap_or_default();
        let copies = |length: f64, step: &str| {
            let step = tile.dict().get::<f64>(step).unwrap_or(length);
            (length / step).abs().ceil().max(1.0)
        };
        let copies = copies(right - left, "XStep") * copies(top - bottom, "YStep");

        let mut work = Work {
            layers: 1,
            ..Work::default()
        };
        let one_tile = self.stream(&tile, resources, State::default())?;
        work.add(one_tile, copies as u64);
        Ok(work)
    }
}

impl State {
    fn paint(&self) -> Work {
        let mut paint = self.fill;
        paint.add(self.stroke, 1);
        paint
    }
}

/// Checks that these streams may be decoded together.
fn check_size(streams: &[Stream]) -> Result<(), DocumentError> {
    let mut unmeasured = 0;
    for stream in streams {
        unmeasured += Encoded::of(stream)?.most_size();
        if unmeasured > MOST_PAGE_BYTES {
            break;
        }
    }
    if unmeasured <= MOST_PAGE_BYTES {
        return Ok(());
    }

    let mut allowance = MOST_PAGE_BYTES;
    for stream in streams {
        let size = Encoded::of(stream)?.size(allowance);
        allowance = allowance.checked_sub(size).ok_or(TOO_MUCH_CONTENT)?;
    }
    Ok(())
}

fn streams_in<'a>(dictionary: &Dict<'a>) -> impl Iterator<Item = Stream<'a>> {
    dictionary.keys().filter_map(|key| dictionary.get(key))
}

fn as_name<'b, 'a>(operand: &'b Object<'a>) -> Option<&'b Name<'a>> {
    match operand {
        Object::Name(name) => Some(name),
        _ => None,
    }
}

fn text_bytes(operand: &Object) -> usize {
    match operand {
        Object::String(text) => text.as_bytes().len(),
        Object::Array(parts) => parts
            .iter::<Object>()
            .filter_map(Object::into_string)
            .map(|text| text.as_bytes().len())
            .sum(),
        _ => 0,
    }
}
