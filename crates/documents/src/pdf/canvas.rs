//! Notes all that a page draws, and draws nothing.

use gate_values::fold;
use hayro::{
    hayro_interpret::{
        BlendMode, ClipPath, Device, DrawMode, DrawProps, FillRule, Image, ImageDrawProps, Paint,
        SoftMask, StrokeProps, font::GlyphRun,
    },
    hayro_syntax::object::{self, Dict},
    kurbo::{Affine, BezPath, Line, ParamCurve, PathEl, PathSeg, Point, Rect, Shape, Vec2},
};

use super::{
    drawing::{Clip, Drawing, EM, Fill, Letter, Outline, Rgb, Rule},
    fonts::{Fonts, string_of},
};

/// In points: anything thinner neither hides nor backs a letter.
const THINNEST_FILL: f64 = 2.0;
const THICKEST_RULE: f64 = 4.0;
/// In points: anything shorter strikes no word out.
const SHORTEST_RULE: f64 = 2.0;
/// Of the straight pieces of one page's strokes. Those of a map or a chart are not all kept.
const MOST_PIECES: usize = 500_000;

/// What a mark is painted with.
#[derive(Clone, Copy)]
pub(super) struct Ink {
    pub colour: Option<Rgb>,
    pub opacity: f32,
    /// Whether it is free of masks and blending.
    pub is_plain: bool,
}

pub(super) struct Canvas<'f> {
    drawing: Drawing,
    clips: Vec<Clip>,
    /// The combined effect of the transparency groups that are open.
    groups: Vec<Ink>,
    fonts: &'f mut Fonts,
    /// How many spans of marked content are open.
    spans: usize,
    actual_text: Option<ActualText>,
    pieces: usize,
}

/// An open span that gives the text of its letters. Those within it count for nothing.
struct ActualText {
    digits: String,
    first_letter: usize,
    /// How many spans are open around it.
    depth: usize,
}

impl<'f> Canvas<'f> {
    pub(super) fn new(page_box: Rect, fonts: &'f mut Fonts) -> Self {
        Self {
            drawing: Drawing {
                page_box,
                ..Drawing::default()
            },
            clips: Vec::new(),
            groups: Vec::new(),
            fonts,
            spans: 0,
            actual_text: None,
            pieces: 0,
        }
    }

    pub(super) fn finish(mut self) -> Drawing {
        self.end_actual_text();

        // What was not kept may lie anywhere, so only the rendered page can tell what it hides.
        if self.pieces > MOST_PIECES {
            let unknown = Ink {
                colour: None,
                opacity: 1.0,
                is_plain: false,
            };
            self.fill(self.drawing.page_box, None, unknown);
        }
        self.drawing
    }

    fn clip(&self) -> Clip {
        self.clips.last().copied().unwrap_or(Clip {
            bounds: self.drawing.page_box,
            outline: None,
        })
    }

    /// Black, within the open groups.
    fn ink(&self, opacity: f32, mask: Option<&SoftMask>, blend: BlendMode) -> Ink {
        let group = self.groups.last();
        Ink {
            colour: Some([0.0; 3]),
            opacity: opacity * group.map_or(1.0, |group| group.opacity),
            is_plain: mask.is_none()
                && blend == BlendMode::Normal
                && group.is_none_or(|group| group.is_plain),
        }
    }

    fn ink_of(&self, props: &DrawProps) -> Ink {
        let mut ink = self.ink(1.0, props.soft_mask.as_ref(), props.blend_mode);
        match &props.paint {
            Paint::Color(colour) => {
                let [red, green, blue, opacity] = colour.to_rgba().components();
                ink.colour = Some([red, green, blue]);
                ink.opacity *= opacity;
            }
            Paint::Pattern(_) => {
                ink.colour = None;
                ink.is_plain = false;
            }
        }
        ink
    }

    /// Letters are misnamed if their span says that they are other figures.
    fn end_actual_text(&mut self) {
        let Some(span) = self.actual_text.take() else {
            return;
        };
        let letters = self.drawing.letters.get_mut(span.first_letter..);
        let letters = letters.unwrap_or_default();

        let drawn = String::from_iter(letters.iter().map(|own| string_of(&own.glyph.text)));
        if digits(&drawn) != span.digits {
            for letter in letters.iter_mut().filter(|letter| !letter.is_space()) {
                letter.glyph = self.fonts.misnamed(&letter.glyph);
            }
        }
    }

    pub(super) fn fill(&mut self, bounds: Rect, outline: Option<Outline>, ink: Ink) {
        let clip = self.clip();
        let bounds = bounds.intersect(clip.bounds);
        if bounds.size().min_side() >= THINNEST_FILL {
            self.drawing.fills.push(Fill {
                bounds,
                outline,
                clip,
                colour: ink.colour,
                opacity: ink.opacity,
                is_solid: ink.is_plain,
            });
        }
    }

    /// `first_fill` is how many fills there were before the path that it is part of.
    fn rule(&mut self, line: Line, ink: Ink, first_fill: usize) {
        if line.length() >= SHORTEST_RULE {
            self.drawing.rules.push(Rule {
                line,
                colour: ink.colour,
                opacity: ink.opacity,
                clip: self.clip(),
                own_fills: first_fill..self.drawing.fills.len(),
                letters_before: self.drawing.letters.len(),
            });
        }
    }

    /// `0 100 400 0.5 re f` is a rule too.
    fn rule_if_thin(&mut self, bounds: Rect, ink: Ink, first_fill: usize) {
        let bounds = bounds.intersect(self.clip().bounds);
        let size = bounds.size();
        if size.min_side() <= THICKEST_RULE && size.max_side() >= 3.0 * size.min_side() {
            let half = if size.width > size.height {
                Vec2::new(size.width / 2.0, 0.0)
            } else {
                Vec2::new(0.0, size.height / 2.0)
            };
            let line = Line::new(bounds.center() - half, bounds.center() + half);
            self.rule(line, ink, first_fill);
        }
    }

    fn fill_path(&mut self, path: BezPath, rule: FillRule, ink: Ink) {
        let bounds = path.bounding_box();
        let first_fill = self.drawing.fills.len();
        let mut parts = vec![bounds];
        if is_rectangle(&path) {
            self.fill(bounds, None, ink);
        } else {
            parts.extend(rectangles(&path).take(MOST_PIECES.saturating_sub(self.pieces)));
            self.pieces += parts.len();
            self.fill(bounds, Some(Outline { path, rule }), ink);
        }

        for part in parts {
            self.rule_if_thin(part, ink, first_fill);
        }
    }

    /// One straight piece of a stroke. A thick one may be a table's band or a marker's stroke:
    /// `20 w 0 104 m 400 104 l S` gives a fill of 400 by 20.
    pub(super) fn stroke_line(&mut self, line: Line, width: f64, mut ink: Ink) {
        self.pieces += 1;
        if self.pieces > MOST_PIECES {
            return;
        }

        let first_fill = self.drawing.fills.len();
        if width >= THINNEST_FILL && line.length() > 0.0 {
            let half = (line.p1 - line.p0).normalize().turn_90() * width / 2.0;
            let one_side = Rect::from_points(line.p0 + half, line.p1 + half);
            let other_side = Rect::from_points(line.p0 - half, line.p1 - half);
            ink.is_plain &= half.x.abs().min(half.y.abs()) < 0.01;
            self.fill(one_side.union(other_side), None, ink);
        }
        if width <= THICKEST_RULE {
            self.rule(line, ink, first_fill);
        }
    }

    fn stroke_path(&mut self, path: &BezPath, transform: Affine, stroke: &StrokeProps, ink: Ink) {
        let width = f64::from(stroke.line_width) * transform.determinant().abs().sqrt();
        for segment in path.segments() {
            let segment = transform * segment;
            let is_whole = stroke.dash_array.is_empty() && matches!(segment, PathSeg::Line(_));
            let ink = Ink {
                is_plain: ink.is_plain && is_whole,
                ..ink
            };
            self.stroke_line(Line::new(segment.start(), segment.end()), width, ink);
        }
    }
}

impl<'a> Device<'a> for Canvas<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let ink = self.ink_of(&props);
        let is_invisible = matches!(mode, DrawMode::Invisible);
        let clip = self.clip();

        for placed in run.glyphs() {
            let glyph = self.fonts.glyph(placed);
            let [a, b, c, d, x, y] = (props.transform * placed.transform()).as_coeffs();
            self.drawing.letters.push(Letter {
                origin: Point::new(x, y),
                advance: Vec2::new(a, b) * glyph.width,
                rise: Vec2::new(c, d) * EM,
                glyph,
                colour: ink.colour.filter(|_| ink.is_plain),
                opacity: if is_invisible { 0.0 } else { ink.opacity },
                clip,
                fills_before: self.drawing.fills.len(),
            });
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let ink = self.ink_of(&props);
        if let DrawMode::Fill(rule) | DrawMode::FillAndStroke(rule, _) = mode {
            self.fill_path(props.transform * path, *rule, ink);
        }
        if let DrawMode::Stroke(stroke) | DrawMode::FillAndStroke(_, stroke) = mode {
            self.stroke_path(path, props.transform, stroke, ink);
        }
    }

    fn draw_image(&mut self, picture: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let size = Affine::scale_non_uniform(picture.width().into(), picture.height().into());
        let outline = props.transform * size * Rect::new(0.0, 0.0, 1.0, 1.0).to_path(0.1);
        let bounds = outline.bounding_box();
        let clipped = bounds.intersect(self.clip().bounds);
        self.drawing.pictures.push(clipped);

        let mut ink = self.ink(1.0, props.soft_mask.as_ref(), props.blend_mode);
        ink.colour = None;
        ink.is_plain &= is_opaque(&picture);
        self.fill_path(outline, FillRule::NonZero, ink);
    }

    fn push_clip_path(&mut self, path: &ClipPath) {
        let mut clip = self.clip();
        clip.bounds = clip.bounds.intersect(path.path.bounding_box());
        if !is_rectangle(&path.path) {
            let outline = Outline {
                path: path.path.clone(),
                rule: path.fill,
            };
            let outer = clip.outline.replace(self.drawing.clip_outlines.len());
            self.drawing.clip_outlines.push((outline, outer));
        }
        self.clips.push(clip);
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
    ) {
        self.groups.push(self.ink(opacity, mask.as_ref(), blend));
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        if self.actual_text.is_none()
            && let Some(text) = properties.and_then(|own| own.get::<object::String>("ActualText"))
        {
            let digits = digits(&text_string(text.as_bytes()));
            self.actual_text = (!digits.is_empty()).then_some(ActualText {
                digits,
                first_letter: self.drawing.letters.len(),
                depth: self.spans,
            });
        }
        self.spans += 1;
    }

    fn end_marked_content(&mut self) {
        self.spans = self.spans.saturating_sub(1);
        if self.actual_text.as_ref().map(|span| span.depth) == Some(self.spans) {
            self.end_actual_text();
        }
    }
}

/// A PDF's text is in UTF-16 after that mark. Its other encodings agree on ASCII.
fn text_string(bytes: &[u8]) -> String {
    match bytes.strip_prefix(b"\xfe\xff") {
        Some(wide) => {
            let units = wide.as_chunks().0.iter().copied().map(u16::from_be_bytes);
            String::from_utf16_lossy(&Vec::from_iter(units))
        }
        None => String::from_utf8_lossy(bytes).into_owned(),
    }
}

fn digits(text: &str) -> String {
    fold::text(text).matches(char::is_numeric).collect()
}

/// `0 0 400 30 re` is; a frame drawn as one rectangle within another is not.
fn is_rectangle(path: &BezPath) -> bool {
    path.elements().len() <= 6 && path.area().abs() >= 0.99 * path.bounding_box().area()
}

/// The bounds of each part of a path that has four corners, as when all of a table's rules are
/// filled at once.
fn rectangles(path: &BezPath) -> impl Iterator<Item = Rect> {
    path.elements()
        .chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)))
        .filter(|part| (4..=6).contains(&part.len()))
        .filter(|part| matches!(part.first(), Some(PathEl::MoveTo(_))))
        .map(|part| part.bounding_box())
}

/// Whether it has no mask through which the page may show.
fn is_opaque(picture: &Image) -> bool {
    let Image::Raster(raster) = picture else {
        return false;
    };
    let has = |key: &str| raster.stream().dict().contains_key(key);
    !has("SMask") && !has("Mask") && !has("SMaskInData")
}
