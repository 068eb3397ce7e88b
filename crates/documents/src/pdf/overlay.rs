//! What lines and other words do to the word that they cross.

use hayro::kurbo::{Affine, Line, ParamCurve, Point, Rect};

use super::{
    bands::Bands,
    drawing::{Letter, Rule, contrast},
    visibility::{Sight, Visibility},
    words::Run,
};

const STRUCK_OUT: Sight = Sight::Hidden("it is struck out");
/// Of a line against its background.
const LEAST_STRIKE_CONTRAST: f32 = 0.2;
/// More lines than this under one word are a gradient or a hatching.
const MOST_STRIKES: usize = 3;

/// Hides the words that are struck out, and puts in doubt those that others are printed over.
/// `marked` has the areas that annotations strike out.
pub(super) fn judge(runs: &mut [Run], visibility: &Visibility, marked: &[Rect]) {
    let drawing = visibility.drawing;
    let rule_bounds = |rule: &Rule| Rect::from_points(rule.line.p0, rule.line.p1);
    let overlay = Overlay {
        visibility,
        marked,
        runs,
        rule_bands: Bands::of(drawing.page_box, drawing.rules.iter().map(rule_bounds)),
        run_bands: Bands::of(drawing.page_box, runs.iter().map(|run| run.bounds)),
    };

    let sights = Vec::from_iter(runs.iter().map(|run| overlay.sight(run)));
    for (run, sight) in runs.iter_mut().zip(sights) {
        run.sight = sight;
    }
}

struct Overlay<'a> {
    visibility: &'a Visibility<'a>,
    marked: &'a [Rect],
    runs: &'a [Run<'a>],
    rule_bands: Bands,
    run_bands: Bands,
}

impl Overlay<'_> {
    fn sight(&self, run: &Run) -> Sight {
        let (Sight::Seen | Sight::InDoubt, Some(frame)) = (run.sight, Frame::of(run.letters))
        else {
            return run.sight;
        };
        if self.is_marked(run) {
            return STRUCK_OUT;
        }

        let strikes = self.strikes(run, &frame);
        let is_drawn_over = strikes.iter().any(|rule| rule.letters_before > run.start);
        if is_drawn_over || (1..=MOST_STRIKES).contains(&strikes.len()) {
            return STRUCK_OUT;
        }

        let mut sight = if strikes.is_empty() {
            run.sight
        } else {
            Sight::InDoubt
        };
        for other in self.overprints(run) {
            if other.is_dashes() && !run.is_dashes() {
                return STRUCK_OUT;
            } else if other.start > run.start {
                sight = Sight::InDoubt;
            }
        }
        sight
    }

    fn is_marked(&self, run: &Run) -> bool {
        let is_in_mark = |letter: &Letter| {
            self.visibility.budget.spend(self.marked.len())
                && (self.marked.iter()).any(|area| area.contains(letter.centre()))
        };
        // A mark that is drawn by hand may reach one letter into the next word.
        let marked = run.letters.iter().filter(|own| is_in_mark(own)).count();
        marked >= run.letters.len().min(2)
    }

    /// The lines that are seen to run through the word.
    fn strikes(&self, run: &Run, frame: &Frame) -> Vec<&Rule> {
        let rules = &self.visibility.drawing.rules;
        let mut crossing = Vec::new();
        for index in self.rule_bands.near(run.bounds) {
            if !self.visibility.budget.spend(2) {
                break;
            }
            if let Some(rule) = rules.get(index)
                && Rect::from_points(rule.line.p0, rule.line.p1).overlaps(run.bounds)
                && let Some(point) = frame.crossing(rule.line)
                && self.is_seen(rule, point, run)
            {
                crossing.push(index);
            }
        }
        crossing.sort_unstable();
        crossing.dedup();
        crossing.iter().filter_map(|&at| rules.get(at)).collect()
    }

    fn is_seen(&self, rule: &Rule, point: Point, run: &Run) -> bool {
        let around = self.visibility.surroundings(point, rule.own_fills.clone());
        let text_colour = run.letters.first().and_then(|letter| letter.colour);
        let contrast = match (rule.colour, around.background) {
            (Some(colour), Some(background)) => contrast(colour, background),
            // Under text, a thin picture or pattern is a strip of the background.
            (None, _) if rule.letters_before <= run.start => 0.0,
            _ => 1.0,
        };
        // A white line is not seen on the page, and still cuts the letters that it is drawn over.
        let cuts_letters = rule.letters_before > run.start
            && contrast < 0.02
            && rule.colour != text_colour
            && rule.opacity * around.showing > 0.9;

        self.visibility.is_within(rule.clip, point)
            && (cuts_letters || contrast * rule.opacity * around.showing >= LEAST_STRIKE_CONTRAST)
    }

    /// The other words in the same place. The same word again, to look bold, is none.
    fn overprints(&self, run: &Run) -> impl Iterator<Item = &Run<'_>> {
        let level = self.run_bands.at(run.bounds.center().y);
        let is_affordable = self.visibility.budget.spend(level.len());
        let level = if is_affordable { level } else { &[] };

        let others = level.iter().filter_map(|&at| self.runs.get(at as usize));
        others.filter(move |other| {
            let shared = other.bounds.intersect(run.bounds).area();
            shared > 0.5 * run.bounds.area().min(other.bounds.area())
                && other.letters.len() >= run.letters.len().min(2)
                && other.letters.iter().any(|letter| letter.opacity > 0.5)
                && !other.repeats(run)
        })
    }
}

/// A word's own coordinates, in sizes of its font: along its baseline from its start, and up.
struct Frame {
    to_page: Affine,
    length: f64,
}

impl Frame {
    fn of(letters: &[Letter]) -> Option<Self> {
        let first = letters.first()?;
        let along = first.advance.normalize() * first.rise.length();
        let Point { x, y } = first.origin;
        let to_page = Affine::new([along.x, along.y, first.rise.x, first.rise.y, x, y]);

        let end = letters.last()?.point(1.0, 0.0);
        let length = (end - first.origin).length() / first.rise.length();
        Some(Self { to_page, length })
    }

    /// Where a line strikes the word out. A level one must pass through the middle of the small
    /// letters, which an underline and a table's rule do not. A slanted one must be no taller than
    /// a few lines, unlike one across an empty table.
    fn crossing(&self, line: Line) -> Option<Point> {
        let own = self.to_page.inverse() * line;
        let start = own.p0.x.min(own.p1.x).max(0.0);
        let end = own.p0.x.max(own.p1.x).min(self.length);
        if end - start < (0.6 * self.length).min(1.2) {
            return None;
        }

        let step = own.p1 - own.p0;
        let point = own.eval((start.midpoint(end) - own.p0.x) / step.x);
        let heights = if step.y.abs() < 0.2 {
            0.17..0.55
        } else {
            0.0..0.75
        };
        (heights.contains(&point.y) && step.y.abs() < 4.0).then(|| self.to_page * point)
    }
}
