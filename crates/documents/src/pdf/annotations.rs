//! The marks that a viewer draws for annotations, where the file does not draw them itself.

use hayro::{
    hayro_interpret::TransformExt,
    hayro_syntax::{
        object::{Array, Dict, Name},
        page::Page,
    },
    kurbo::{Affine, Line, Point, Rect},
};

use super::{
    canvas::{Canvas, Ink},
    drawing::{Rgb, contrast},
};

/// The flags `Hidden` and `NoView`.
const NOT_SHOWN: u32 = 1 << 1 | 1 << 5;
/// Of one annotation.
const MOST_COORDINATES: usize = 20_000;

/// Adds them to the canvas, and gives the areas that are marked as struck out or as redacted.
pub(super) fn draw(page: &Page, canvas: &mut Canvas) -> Vec<Rect> {
    let to_page = page.initial_transform(true).to_kurbo();
    let annotations = page.raw().get::<Array>("Annots").unwrap_or_default();

    let mut struck = Vec::new();
    for entries in annotations.iter::<Dict>() {
        let Some(subtype) = entries.get::<Name>("Subtype") else {
            continue;
        };
        if entries.get::<u32>("F").unwrap_or(0) & NOT_SHOWN != 0 {
            continue;
        }

        let annotation = Annotation { entries, to_page };
        match &*subtype {
            b"StrikeOut" | b"Redact" => struck.extend(annotation.areas()),
            _ if annotation.entries.contains_key("AP") => {}
            b"Square" | b"Circle" | b"Polygon" => annotation.fill("IC", canvas),
            b"FreeText" => annotation.fill("C", canvas),
            b"Highlight" if annotation.is_dark() => annotation.fill("C", canvas),
            b"Line" | b"PolyLine" | b"Ink" => annotation.stroke(canvas),
            _ => {}
        }
    }
    struck
}

struct Annotation<'a> {
    entries: Dict<'a>,
    to_page: Affine,
}

impl Annotation<'_> {
    fn points(&self, coordinates: Option<Array>) -> Vec<Point> {
        let coordinates = coordinates.unwrap_or_default();
        let coordinates = Vec::from_iter(coordinates.iter::<f64>().take(MOST_COORDINATES));
        let (pairs, _) = coordinates.as_chunks();
        let points = pairs.iter().map(|&[x, y]| self.to_page * Point::new(x, y));
        points.collect()
    }

    /// One for each marked line of text, or else its rectangle.
    fn areas(&self) -> Vec<Rect> {
        let mut corners = self.points(self.entries.get("QuadPoints"));
        if corners.is_empty() {
            corners = self.points(self.entries.get("Rect"));
        }
        let bounds = |corners: &[Point]| {
            let points = corners.iter().map(|&own| Rect::from_points(own, own));
            points.reduce(|a, b| a.union(b))
        };
        corners.chunks(4).filter_map(bounds).collect()
    }

    fn colour(&self, key: &str) -> Option<Rgb> {
        let channels = Vec::from_iter(self.entries.get::<Array>(key)?.iter::<f32>().take(5));
        match *channels.as_slice() {
            [grey] => Some([grey; 3]),
            [red, green, blue] => Some([red, green, blue]),
            [cyan, magenta, yellow, black] => {
                Some([cyan, magenta, yellow].map(|ink| (1.0 - ink) * (1.0 - black)))
            }
            _ => None,
        }
    }

    /// A black highlighter blots text out.
    fn is_dark(&self) -> bool {
        self.colour("C")
            .is_some_and(|colour| contrast(colour, [0.0; 3]) < 0.15)
    }

    fn ink(&self, key: &str) -> Ink {
        Ink {
            colour: self.colour(key),
            opacity: self.entries.get("CA").unwrap_or(1.0),
            is_plain: true,
        }
    }

    fn fill(&self, key: &str, canvas: &mut Canvas) {
        let ink = self.ink(key);
        if ink.colour.is_some() {
            for area in self.areas() {
                canvas.fill(area, None, ink);
            }
        }
    }

    fn stroke(&self, canvas: &mut Canvas) {
        let border = self.entries.get::<Dict>("BS").unwrap_or_default();
        let width = border.get("W").unwrap_or(1.0);
        let ink = self.ink("C");

        let ink_list = self.entries.get::<Array>("InkList").unwrap_or_default();
        let others = ["L", "Vertices"].map(|key| self.entries.get::<Array>(key));
        for path in ink_list.iter::<Array>().map(Some).chain(others) {
            for &[from, to] in self.points(path).array_windows() {
                canvas.stroke_line(Line::new(from, to), width, ink);
            }
        }
    }
}
