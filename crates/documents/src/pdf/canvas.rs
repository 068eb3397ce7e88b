//! Notes all that a page draws, in order, and draws nothing.

use hayro::{
    hayro_interpret::{
        BlendMode, ClipPath, Device, DrawMode, DrawProps, FillRule, Image, ImageDrawProps, Paint,
        SoftMask,
        font::{Glyph, GlyphIdentifier, GlyphRun},
        hayro_cmap::BfString,
    },
    kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2},
};

use crate::{DocumentError, image};

pub(super) const MOST_MARKS: usize = 300_000;
pub(super) const TOO_MANY_MARKS: DocumentError =
    DocumentError::Limit("a page may draw 300,000 letters and shapes");
/// Glyphs are measured in thousandths of the font's size.
const EM: f64 = 1000.0;
/// In points: anything thinner is a rule, and neither hides nor backs a letter.
const THINNEST: f64 = 2.0;

pub(super) struct Letter {
    pub text: BfString,
    pub origin: Point,
    pub advance: Vec2,
    /// From the baseline up, by the font's size.
    pub rise: Vec2,
    /// `None` if it is painted with a pattern.
    pub colour: Option<[f32; 3]>,
    pub opacity: f32,
    pub clip: Rect,
    /// How many fills came before it.
    pub order: usize,
}

pub(super) struct Fill {
    pub bounds: Rect,
    /// `None` if it fills its bounds.
    pub outline: Option<(BezPath, FillRule)>,
    /// `None` for a picture or a pattern.
    pub colour: Option<[f32; 3]>,
    pub opacity: f32,
    /// Whether nothing but its opacity lets what is under it show.
    pub is_solid: bool,
}

#[derive(Default)]
pub(super) struct Drawing {
    pub sheet: Rect,
    pub letters: Vec<Letter>,
    pub fills: Vec<Fill>,
    pub pictures: Vec<Rect>,
}

pub(super) struct Canvas {
    drawing: Drawing,
    /// The bounds of each clip so far, and whether they are its exact shape.
    clips: Vec<(Rect, bool)>,
    /// The opacity of each group so far, and whether it is free of masks and blending.
    groups: Vec<(f32, bool)>,
    fault: Option<DocumentError>,
    meanings: Meanings,
}

/// The last glyph seen under each code of one byte, with its text and width. A standard font finds both by name, which is slow.
struct Meanings(Vec<Option<(GlyphIdentifier, (BfString, f64))>>);

impl Meanings {
    fn of(&mut self, glyph: &Glyph) -> (BfString, f64) {
        // A glyph with no meaning still stands between its neighbours.
        let read = |width: Option<f32>| {
            let width = width
                .filter(|width| *width > 0.0)
                .map_or(EM / 2.0, f64::from);
            (
                glyph.as_unicode().unwrap_or(BfString::Char('\u{fffd}')),
                width,
            )
        };
        let (outline, code) = match glyph {
            Glyph::Outline(outline) => (outline, glyph.char_code()),
            Glyph::Type3(drawn) => return read(drawn.advance_width()),
        };
        let (shape, Some(slot)) = (outline.identifier(), self.0.get_mut(code as usize)) else {
            return read(outline.advance_width());
        };
        slot.take_if(|(other, ..)| *other != shape);
        slot.get_or_insert_with(|| (shape, read(outline.advance_width())))
            .1
            .clone()
    }
}

impl Canvas {
    pub(super) fn new(sheet: Rect) -> Self {
        Self {
            drawing: Drawing {
                sheet,
                ..Drawing::default()
            },
            clips: Vec::new(),
            groups: Vec::new(),
            fault: None,
            meanings: Meanings(vec![None; 256]),
        }
    }

    pub(super) fn finish(self) -> Result<Drawing, DocumentError> {
        self.fault.map_or(Ok(self.drawing), Err)
    }

    fn clip(&self) -> (Rect, bool) {
        self.clips
            .last()
            .copied()
            .unwrap_or((self.drawing.sheet, true))
    }

    fn group(&self) -> (f32, bool) {
        self.groups.last().copied().unwrap_or((1.0, true))
    }

    fn has_room(&mut self, marks: usize) -> bool {
        if self.drawing.letters.len() + self.drawing.fills.len() + marks > MOST_MARKS {
            self.fault = Some(TOO_MANY_MARKS);
        }
        self.fault.is_none()
    }

    fn fill(&mut self, fill: Fill) {
        let ((clip, is_exact), (opacity, is_plain)) = (self.clip(), self.group());
        let bounds = fill.bounds.intersect(clip);
        if bounds.width().min(bounds.height()) >= THINNEST && self.has_room(1) {
            let is_solid = fill.is_solid && is_exact && is_plain;
            self.drawing.fills.push(Fill {
                bounds,
                opacity: fill.opacity * opacity,
                is_solid,
                ..fill
            });
        }
    }
}

fn ink(paint: &Paint) -> (Option<[f32; 3]>, f32) {
    match paint {
        Paint::Color(colour) => {
            let [red, green, blue, opacity] = colour.to_rgba().components();
            (Some([red, green, blue]), opacity)
        }
        Paint::Pattern(_) => (None, 1.0),
    }
}

fn is_rectangle(path: &BezPath) -> bool {
    path.elements().len() <= 6 && path.area().abs() >= 0.99 * path.bounding_box().area()
}

impl<'a> Device<'a> for Canvas {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let (colour, opacity) = if matches!(mode, DrawMode::Invisible) {
            (None, 0.0)
        } else {
            ink(&props.paint)
        };
        let (opacity, clip, order) = (
            opacity * self.group().0,
            self.clip().0,
            self.drawing.fills.len(),
        );
        if !self.has_room(run.glyphs().len()) {
            return;
        }
        for glyph in run.glyphs() {
            let (text, width) = self.meanings.of(glyph);
            let [a, b, c, d, x, y] = (props.transform * glyph.transform()).as_coeffs();
            self.drawing.letters.push(Letter {
                text,
                origin: Point::new(x, y),
                advance: Vec2::new(a, b) * width,
                rise: Vec2::new(c, d) * EM,
                colour,
                opacity,
                clip,
                order,
            });
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let (path, rule) = match mode {
            DrawMode::Fill(rule) | DrawMode::FillAndStroke(rule, _) => {
                (props.transform * path, *rule)
            }
            // A thick line is a band, or a stroke of the marker.
            DrawMode::Stroke(stroke) if path.elements().len() == 2 => {
                let (line, half) = (path.bounding_box(), f64::from(stroke.line_width) / 2.0);
                let band = if line.height() == 0.0 {
                    line.inflate(0.0, half)
                } else if line.width() == 0.0 {
                    line.inflate(half, 0.0)
                } else {
                    return;
                };
                (props.transform * band.to_path(0.1), FillRule::NonZero)
            }
            _ => return,
        };
        let (colour, opacity) = ink(&props.paint);
        let is_solid =
            colour.is_some() && props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal;
        let bounds = path.bounding_box();
        self.fill(Fill {
            bounds,
            outline: (!is_rectangle(&path)).then_some((path, rule)),
            colour,
            opacity,
            is_solid,
        });
    }

    fn draw_image(&mut self, picture: Image<'a, '_>, props: ImageDrawProps<'a>) {
        if u64::from(picture.width()) * u64::from(picture.height()) > image::MOST_PIXELS {
            self.fault = Some(image::TOO_LARGE);
        }
        let is_opaque = matches!(&picture, Image::Raster(raster) if !["SMask", "Mask", "SMaskInData"].iter().any(|key| raster.stream().dict().contains_key(key)));
        let is_solid =
            is_opaque && props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal;
        let whole = props.transform
            * Affine::scale_non_uniform(picture.width().into(), picture.height().into());
        let bounds = whole.transform_rect_bbox(Rect::new(0.0, 0.0, 1.0, 1.0));
        self.drawing.pictures.push(bounds.intersect(self.clip().0));
        self.fill(Fill {
            bounds,
            outline: None,
            colour: None,
            opacity: 1.0,
            is_solid,
        });
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let (bounds, is_exact) = self.clip();
        self.clips.push((
            bounds.intersect(clip.path.bounding_box()),
            is_exact && is_rectangle(&clip.path),
        ));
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
        let (outer, is_plain) = self.group();
        self.groups.push((
            outer * opacity,
            is_plain && mask.is_none() && blend == BlendMode::Normal,
        ));
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }
}
