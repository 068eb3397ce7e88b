//! Which of a page's letters a person sees, and the words that they make.

use std::collections::BTreeMap;

use hayro::{
    hayro_interpret::{FillRule, hayro_cmap::BfString},
    kurbo::{Point, Rect, Shape},
};

use super::canvas::{Drawing, Fill, Letter};
use crate::{
    Bounds,
    layout::{SPACE, Word},
};

/// In points.
const SMALLEST: f64 = 2.5;
const LEAST_CONTRAST: f32 = 0.08;
/// Fills are filed under this many horizontal bands, so that a letter is set against few.
const BANDS: usize = 128;

pub(super) struct Seen {
    pub words: Vec<Word>,
    /// By reason.
    pub hidden: BTreeMap<&'static str, Vec<Word>>,
    pub pictures: Vec<Bounds>,
}

pub(super) fn look(drawing: Drawing) -> Seen {
    let band = |y: f64| ((y / drawing.sheet.height() * BANDS as f64) as usize).min(BANDS - 1);
    let mut bands = vec![Vec::new(); BANDS];
    for (order, fill) in drawing.fills.iter().enumerate() {
        bands
            .iter_mut()
            .take(band(fill.bounds.y1) + 1)
            .skip(band(fill.bounds.y0))
            .for_each(|band| band.push((order, fill)));
    }
    let (mut shown, mut hidden, mut is_after_space) = (Vec::new(), BTreeMap::new(), false);
    for letter in &drawing.letters {
        let is_space = match &letter.text {
            BfString::Char(only) => only.is_whitespace(),
            BfString::String(text) => text.trim().is_empty(),
        };
        let centre = letter.origin + letter.advance / 2.0 + letter.rise * 0.35;
        if let (false, Some((turns, bounds))) = (is_space, upright(letter)) {
            let reason = why_hidden(
                letter,
                centre,
                drawing.sheet,
                bands.get(band(centre.y)).map_or(&[], Vec::as_slice),
            );
            let words = reason.map_or(&mut shown, |reason| hidden.entry(reason).or_default());
            add(
                words,
                &letter.text,
                Word {
                    bounds,
                    turns,
                    is_after_space,
                    ..Word::default()
                },
            );
        }
        is_after_space = is_space;
    }
    let words = unspaced(shown);
    let is_legible = |word: &Word| word.text.contains(char::is_alphanumeric);
    // With no text, even its shapes may be letters.
    let is_blank = drawing.fills.is_empty() && words.is_empty();
    let is_all_picture = !is_blank && !words.iter().any(is_legible);
    let pictures = if is_all_picture {
        vec![drawing.sheet]
    } else {
        drawing.pictures
    };
    let pictures = pictures
        .iter()
        .filter(|picture| picture.width() >= 40.0 && picture.height() >= 5.0);
    Seen {
        words: if is_all_picture { Vec::new() } else { words },
        hidden,
        pictures: pictures
            .map(|picture| [picture.x0, picture.y0, picture.x1, picture.y1].map(|edge| edge as f32))
            .collect(),
    }
}

/// The letter's box, in a frame turned so that it reads from left to right. A slanted stamp has none, and is left out.
fn upright(letter: &Letter) -> Option<(u8, Bounds)> {
    let (mut origin, mut advance) = (letter.origin.to_vec2(), letter.advance);
    for turns in 0..4 {
        if advance.y.abs() <= 0.2 * advance.x {
            let size = (letter.rise.cross(letter.advance) / letter.advance.length()).abs();
            let bounds = [
                origin.x,
                origin.y - 0.8 * size,
                origin.x + advance.x,
                origin.y + 0.2 * size,
            ];
            return bounds
                .iter()
                .all(|edge| edge.is_finite())
                .then(|| (turns, bounds.map(|edge| edge as f32)));
        }
        (origin, advance) = (-origin.turn_90(), -advance.turn_90());
    }
    None
}

fn add(words: &mut Vec<Word>, text: &BfString, letter: Word) {
    let [left, _, right, bottom] = letter.bounds;
    let continues = |word: &Word| {
        let (size, gap) = (word.bounds[3] - word.bounds[1], left - word.bounds[2]);
        !letter.is_after_space
            && word.turns == letter.turns
            && (bottom - word.bounds[3]).abs() < 0.1 * size
            && (-0.3 * size..SPACE * size).contains(&gap)
    };
    if !words.last().is_some_and(continues) {
        words.push(letter);
    }
    if let Some(word) = words.last_mut() {
        word.bounds[2] = right;
        match text {
            BfString::Char(only) => word.text.push(*only),
            BfString::String(several) => word.text.push_str(several),
        }
    }
}

/// Joins letters that are set wide apart, and evenly, with no space between them.
fn unspaced(words: Vec<Word>) -> Vec<Word> {
    let gap = |a: &Word, b: &Word| (b.bounds[0] - a.bounds[2]) / (a.bounds[3] - a.bounds[1]);
    let follows = |a: &Word, b: &Word| {
        [a, b]
            .iter()
            .all(|word| word.text.len() <= 4 && word.text.chars().count() == 1)
            && !b.is_after_space
            && a.bounds[3] == b.bounds[3]
            && (0.0..0.6).contains(&gap(a, b))
    };
    let lengths = Vec::from_iter(words.chunk_by(follows).map(|run| {
        match run {
            [a, b, _, ..]
                if run
                    .array_windows()
                    .all(|[c, d]| (gap(c, d) - gap(a, b)).abs() < 0.12) =>
            {
                (1, run.len())
            }
            _ => (run.len(), 1),
        }
    }));
    let (mut words, mut joined) = (words.into_iter(), Vec::with_capacity(lengths.len()));
    for length in lengths
        .into_iter()
        .flat_map(|(count, length)| std::iter::repeat_n(length, count))
    {
        joined.extend(words.by_ref().take(length).reduce(|mut word, letter| {
            word.text.push_str(&letter.text);
            word.bounds[2] = letter.bounds[2];
            word
        }));
    }
    joined
}

fn why_hidden(
    letter: &Letter,
    centre: Point,
    sheet: Rect,
    fills: &[(usize, &Fill)],
) -> Option<&'static str> {
    // What shows at the letter's centre, without it and with it. `None` is a colour that cannot be told.
    let (mut paper, mut left) = (Some([1.0; 3]), letter.opacity);
    for (order, fill) in fills.iter().filter(|(_, fill)| holds(fill, centre)) {
        if *order < letter.order {
            let is_opaque = fill.opacity >= 1.0;
            let under = if is_opaque { fill.colour } else { paper };
            paper = fill
                .colour
                .filter(|_| fill.is_solid)
                .zip(under)
                .map(|(over, under)| mix(under, over, fill.opacity));
        } else if fill.is_solid {
            left *= 1.0 - fill.opacity;
        }
    }
    let contrast = letter.colour.zip(paper).map_or(1.0, |(ink, paper)| {
        ink.iter()
            .zip(paper)
            .fold(0.0_f32, |most, (a, b)| most.max((a - b).abs()))
    });
    match () {
        () if letter.opacity < LEAST_CONTRAST => Some("it is transparent"),
        () if !sheet.contains(centre) => Some("it is off the page"),
        () if !letter.clip.inflate(0.5, 0.5).contains(centre) => Some("it is clipped"),
        () if letter.rise.length() < SMALLEST || letter.advance.length() < SMALLEST / 20.0 => {
            Some("it is too small to read")
        }
        () if left < LEAST_CONTRAST => Some("it is covered"),
        () if contrast * left < LEAST_CONTRAST => Some("it has the colour of its background"),
        () => None,
    }
}

fn holds(fill: &Fill, point: Point) -> bool {
    fill.bounds.contains(point)
        && fill.outline.as_ref().is_none_or(|(path, rule)| match rule {
            FillRule::NonZero => path.winding(point) != 0,
            FillRule::EvenOdd => path.winding(point) % 2 != 0,
        })
}

fn mix(mut under: [f32; 3], over: [f32; 3], opacity: f32) -> [f32; 3] {
    under
        .iter_mut()
        .zip(over)
        .for_each(|(under, over)| *under += (over - *under) * opacity);
    under
}
