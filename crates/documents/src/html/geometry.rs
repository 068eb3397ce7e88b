//! Lays a page out roughly, in pixels: with letters of one width, and no fonts or pictures.

use super::{
    boxes::{self, BoxStyle, Display, Overflow, Position},
    css::{Length, WINDOW},
    paint::Backdrop,
    scene::{Area, Clip, Fragment, Panel, Scene, Setting},
    style::Style,
    tree::{Element, LETTER_WIDTH, Node, Text},
};

/// In pixels. Rows of a grid have margins of up to minus this much, and move nothing.
const GUTTER: f32 = 24.0;
const NUDGE: f32 = 3.0;
const FAR: f32 = 3000.0;
/// Of a picture that gives no size.
const PICTURE_SIDE: f32 = 60.0;
/// A bar of up to this height at the foot of the window covers nothing, since the page scrolls.
const TALLEST_FOOTER: f32 = 200.0;

pub(super) fn lay_out<'a>(root: &'a Element<'a>) -> Scene<'a> {
    let [right, bottom] = WINDOW;
    let window = Area {
        right,
        bottom,
        ..Area::default()
    };
    let context = Context {
        setting: Setting::default(),
        depth: 0,
        behind: &root.style.backdrop,
        height: Some(bottom),
        slack: 0.0,
    };

    let mut layout = Layout {
        scene: Scene::default(),
        waiting: Vec::new(),
        window,
    };
    let mut pen = layout.pen(window, &root.style);
    layout.element(root, &mut pen, context);
    layout.place_waiting(0, window, false, context.setting);
    layout.scene
}

/// What an element has from its parent.
#[derive(Clone, Copy)]
struct Context<'a> {
    setting: Setting,
    /// How many stacking contexts are open.
    depth: usize,
    behind: &'a Backdrop,
    /// The parent's, if it is stated.
    height: Option<f32>,
    slack: f32,
}

/// Where the next thing goes in the block that is being filled.
struct Pen {
    left: f32,
    right: f32,
    x: f32,
    /// The top of the line.
    y: f32,
    line_height: f32,
    line_start: Mark,
    alignment: f32,
    /// The margin just above, which the next one overlaps.
    margin: f32,
    /// Whether a negative margin has moved the pen back over what is there.
    is_pulled_back: bool,
}

/// How much the scene held at some moment.
#[derive(Clone, Copy)]
struct Mark {
    fragments: usize,
    panels: usize,
    clips: usize,
    waiting: usize,
}

/// An element that is out of the flow, until the box that it is measured from is complete.
struct Waiting<'a> {
    element: &'a Element<'a>,
    context: Context<'a>,
    /// Where it would be in the flow.
    place: Area,
}

struct Layout<'a> {
    scene: Scene<'a>,
    waiting: Vec<Waiting<'a>>,
    window: Area,
}

impl<'a> Layout<'a> {
    fn element(&mut self, element: &'a Element<'a>, pen: &mut Pen, mut context: Context<'a>) {
        let own = &element.style.own;
        if own.display == Display::None {
            return;
        }
        if element.tag == "br" {
            pen.line_height = pen.line_height.max(element.style.line_height());
            return self.end_line(pen);
        }

        if own.is_out_of_flow() {
            let is_below = is_block(own) && pen.line_height > 0.0;
            let mut place = Area::default();
            place.shift(if is_below {
                [pen.left, pen.y + pen.line_height]
            } else {
                [pen.x, pen.y]
            });
            return self.waiting.push(Waiting {
                element,
                context,
                place,
            });
        }

        let available = pen.right - pen.left;
        let margins @ [top, right, bottom, left] = margins(own, available);
        let sideways = if is_block(own) { GUTTER } else { NUDGE };
        if pen.is_pulled_back || top < -NUDGE || left < -sideways {
            context.setting.group = element.order;
            context.setting.measured_from = None;
        }
        context.setting.is_far |= margins.iter().any(|margin| margin.abs() > FAR);
        pen.is_pulled_back = bottom < -NUDGE || right < -sideways;

        if own.display == Display::Inline && own.float.is_none() {
            pen.x += left;
            self.inline(element, pen, context);
            pen.x += right;
        } else if is_block(own) {
            self.block(element, pen, context);
        } else {
            self.atomic(element, pen, context);
        }
    }

    fn block(&mut self, element: &'a Element<'a>, pen: &mut Pen, context: Context<'a>) {
        let own = &element.style.own;
        let available = pen.right - pen.left;
        let [top, right, bottom, left] = margins(own, available);
        let width = width(element, available, available - left - right);

        let free = (available - width - left - right).max(0.0);
        let share = match own.margin {
            [_, None, _, None] => 0.5,
            [_, _, _, None] => 1.0,
            _ if element.tag == "table" => pen.alignment,
            _ => 0.0,
        };

        self.end_line(pen);
        pen.y += if top < 0.0 {
            top
        } else {
            (top - pen.margin).max(0.0)
        };
        let corner = [pen.left + left + free * share, pen.y];
        pen.y += self.boxed(element, corner, width, context) + bottom;
        pen.margin = bottom.max(0.0);
        pen.x = pen.left;
        pen.line_start = self.mark();
    }

    /// An inline block, a picture or a float.
    fn atomic(&mut self, element: &'a Element<'a>, pen: &mut Pen, context: Context<'a>) {
        let own = &element.style.own;
        let available = pen.right - pen.left;
        let [top, right, bottom, left] = margins(own, available);
        let width = width(element, available, natural_width(element).min(available));

        if pen.x + left + width > pen.right + 1.0 {
            self.end_line(pen);
        }
        let x = if own.float == Some(1.0) {
            pen.right - right - width
        } else {
            pen.x += left + width + right;
            pen.x - right - width
        };
        let height = self.boxed(element, [x, pen.y + top], width, context);
        pen.line_height = pen.line_height.max(top + height + bottom);
        if own.float.is_some() {
            pen.line_start = self.mark();
        }
    }

    fn inline(&mut self, element: &'a Element<'a>, pen: &mut Pen, context: Context<'a>) {
        let style = &element.style;
        let [top, right, bottom, left] = style.own.padding;
        let start = self.mark();
        let [x, y] = [pen.x, pen.y];
        let inner = self.open(element, context);

        pen.x += left;
        self.children(element, pen, inner);
        pen.x += right;

        let spare = (style.line_height() - style.font_size) / 2.0;
        let is_one_line = pen.y == y;
        let area = Area {
            left: if is_one_line { x } else { pen.left },
            right: if is_one_line { pen.x } else { pen.right },
            top: y + spare - top,
            bottom: pen.y + spare + style.font_size + bottom,
        };
        self.close(element, start, area, inner, context);
    }

    /// Lays out an element that has a box of its own, and gives its height.
    fn boxed(
        &mut self,
        element: &'a Element<'a>,
        [x, y]: [f32; 2],
        width: f32,
        context: Context<'a>,
    ) -> f32 {
        let own = &element.style.own;
        let [top, right, bottom, left] = own.padding;
        let resolve = |length: Option<Length>| match (length?, context.height) {
            (length, Some(whole)) => Some(length.of(whole)),
            (length, None) => (length.share == 0.0).then_some(length.pixels),
        };
        let [_, stated] = own.size.map(resolve);
        let [_, most] = own.max_size.map(resolve);

        let start = self.mark();
        let mut inner = self.open(element, context);
        inner.height = stated;
        let content = Area {
            left: x + left,
            top: y + top,
            right: (x + width - right).max(x + left),
            bottom: y + top,
        };
        let mut pen = self.pen(content, &element.style);
        match element.columns() {
            _ if boxes::is_picture_tag(element.tag) => pen.y += PICTURE_SIDE.min(width),
            Some(columns) => self.rows(element, columns, &mut pen, inner),
            None => self.children(element, &mut pen, inner),
        }
        self.end_line(&mut pen);

        let filled = (pen.y - content.top).max(0.0);
        let height = match stated {
            Some(stated) if grows(element) => stated.max(filled),
            _ if grows(element) => filled,
            _ => stated.unwrap_or(filled).min(most.unwrap_or(f32::MAX)),
        };
        let height = top + height.max(resolve(own.min_height).unwrap_or(0.0)) + bottom;

        let area = Area {
            left: x,
            top: y,
            right: x + width,
            bottom: y + height,
        };
        self.close(element, start, area, inner, context);
        height
    }

    /// The children of a table's row, a flex box or a grid share its width.
    fn rows(
        &mut self,
        element: &'a Element<'a>,
        columns: usize,
        pen: &mut Pen,
        context: Context<'a>,
    ) {
        let (cells, others): (Vec<_>, Vec<_>) =
            element.elements().partition(|own| own.is_in_flow());
        for other in others {
            self.element(other, pen, context);
        }

        let available = pen.right - pen.left;
        for row in cells.chunks(columns) {
            let wanted = |cell: &Element| width(cell, available, natural_width(cell)).max(1.0);
            let total: f32 = row.iter().map(|cell| wanted(cell)).sum();
            let mut context = context;
            let mut area = Area::default();
            area.shift([pen.left, pen.y]);

            for cell in row {
                area.left = area.right;
                area.right += wanted(cell) * available / total;
                let [top, _, bottom, left] = margins(&cell.style.own, available);
                let mut own = context;
                own.setting.is_far |= left.abs().max(top.abs()) > FAR;
                if top < -NUDGE || left < -NUDGE {
                    own.setting.group = cell.order;
                }

                let width = match cell.style.own.overflow {
                    [Overflow::Hidden, _] => width(cell, available, area.width()),
                    _ => area.width() - left.max(0.0),
                };
                let height = self.boxed(
                    cell,
                    [area.left + left, area.top + top],
                    width.max(0.0),
                    own,
                );
                pen.y = pen.y.max(area.top + top + height + bottom);
                context.slack = context.slack.max(0.15 * available);
            }
        }
        pen.line_start = self.mark();
    }

    fn children(&mut self, parent: &'a Element<'a>, pen: &mut Pen, context: Context<'a>) {
        for child in &parent.children {
            match child {
                Node::Element(element) => self.element(element, pen, context),
                Node::Text(text) => self.text(text, &parent.style, pen, context),
            }
        }
    }

    fn text(&mut self, text: &Text, style: &'a Style, pen: &mut Pen, context: Context<'a>) {
        let letter = LETTER_WIDTH * style.font_size;
        let first = self.scene.fragments.len();
        for piece in text
            .content
            .split_inclusive(|c: char| c.is_ascii_whitespace())
        {
            let word = piece.trim_ascii_end();
            let width = word.chars().count() as f32 * letter;
            if !word.is_empty() {
                if style.wraps && pen.x + width > pen.right {
                    self.end_line(pen);
                }
                pen.line_height = pen.line_height.max(style.line_height()).max(0.01);

                let top = pen.y + (style.line_height() - style.font_size) / 2.0;
                let own = self.scene.fragments.get_mut(first..).unwrap_or_default();
                match own.last_mut() {
                    Some(last) if last.area.top == top => last.area.right = pen.x + width,
                    _ if text.hidden.is_some() => {}
                    _ => self.scene.fragments.push(Fragment {
                        order: text.order,
                        area: Area {
                            left: pen.x,
                            top,
                            right: pen.x + width,
                            bottom: top + style.font_size,
                        },
                        slack: context.slack + 0.1 * (pen.x - pen.left).max(0.0),
                        style,
                        setting: context.setting,
                    }),
                }
                pen.x += width;
            }

            if style.keeps_lines && piece.ends_with('\n') {
                pen.line_height = pen.line_height.max(style.line_height());
                self.end_line(pen);
            } else if word.len() < piece.len() && (style.keeps_lines || !word.is_empty()) {
                pen.x += letter / 2.0;
            }
        }
    }

    fn end_line(&mut self, pen: &mut Pen) {
        if pen.line_height > 0.0 {
            let free = (pen.right - pen.x).max(0.0);
            self.shift(pen.line_start, [free * pen.alignment, 0.0]);
            pen.y += std::mem::take(&mut pen.line_height);
            pen.x = pen.left;
            pen.margin = 0.0;
            pen.line_start = self.mark();
        }
    }

    /// Adds an element's panel and its clip, still with no area, and gives its children's context.
    fn open(&mut self, element: &'a Element<'a>, mut context: Context<'a>) -> Context<'a> {
        let style = &element.style;
        let own = &style.own;
        let setting = &mut context.setting;

        let [x, y] = offset(own, self.window, self.window);
        if x.abs().max(y.abs()) > NUDGE
            || style.paint.reach > 0.0
            || own.z_index.is_some_and(|z| z < 0)
        {
            setting.group = element.order;
        }
        setting.is_far |= y.abs() > FAR || own.padding.iter().any(|side| *side > FAR);
        if (own.position != Position::Static || own.is_transformed)
            && let Some(level) = setting.level.get_mut(context.depth)
        {
            let z_index = own.z_index.unwrap_or(0);
            *level = z_index.saturating_add(i32::from(z_index >= 0));
            context.depth += usize::from(own.z_index.is_some());
        }

        // An empty box that has a border is a line or a bar.
        let is_bar =
            own.has_border && element.text_width == 0.0 && element.elements().next().is_none();
        let is_filled = is_bar || boxes::is_picture_tag(element.tag) || style.paint.reach > 0.0;
        let opacity = if is_filled { 1.0 } else { style.paint.opacity };
        if opacity > 0.0 && style.is_painted() && !is_canvas(element) {
            self.scene.panels.push(Panel {
                order: element.order,
                area: Area::default(),
                style,
                behind: context.behind,
                opacity: opacity * style.opacity,
                is_background: is_block(own)
                    && own.position == Position::Static
                    && !own.is_transformed
                    && !boxes::is_picture_tag(element.tag),
                setting: *setting,
            });
            setting.panel = Some(self.scene.panels.len() - 1);
        }

        let has_box = own.display != Display::Inline || own.is_out_of_flow() || own.float.is_some();
        if own.overflow != [Overflow::Visible; 2] && has_box && !is_canvas(element) {
            self.scene.clips.push(Clip {
                area: Area::default(),
                overflow: own.overflow,
                outer: setting.clip,
            });
            setting.clip = Some(self.scene.clips.len() - 1);
        }
        context.behind = &style.backdrop;
        context
    }

    /// Gives the element its area, places what is measured from it, and then moves it all.
    fn close(
        &mut self,
        element: &Element,
        start: Mark,
        area: Area,
        inner: Context,
        outer: Context,
    ) {
        let style = &element.style;
        if inner.setting.panel != outer.setting.panel
            && let Some(panel) = self.scene.panels.get_mut(start.panels)
        {
            panel.area = area.grown(style.paint.reach);
        }
        if inner.setting.clip != outer.setting.clip
            && let Some(clip) = self.scene.clips.get_mut(start.clips)
        {
            clip.area = area;
        }

        if style.own.position != Position::Static || style.own.is_transformed {
            let [_, height] = style.own.size;
            let fits_content = height.is_none() && style.own.min_height.is_none();
            self.place_waiting(start.waiting, area, fits_content, inner.setting);
        }
        self.shift(start, offset(&style.own, self.window, area));
    }

    /// `fits_content` tells whether the foot of the frame follows its text.
    fn place_waiting(&mut self, first: usize, frame: Area, fits_content: bool, around: Setting) {
        for mut waiting in self.waiting.split_off(first) {
            let own = &waiting.element.style.own;
            let setting = &mut waiting.context.setting;
            setting.group = waiting.element.order;
            setting.is_fixed |= own.position == Position::Fixed;
            setting.clip = around.clip;

            if own.position == Position::Fixed {
                setting.clip = None;
                self.place(waiting, self.window, false);
            } else {
                self.place(waiting, frame, fits_content);
            }
        }
    }

    fn place(&mut self, waiting: Waiting<'a>, frame: Area, fits_content: bool) {
        let Waiting {
            element,
            mut context,
            place,
        } = waiting;
        let own = &element.style.own;
        let [margin_top, margin_right, margin_bottom, margin_left] = margins(own, frame.width());
        let [top, _, bottom, _] = own.inset.map(|side| side.map(|own| own.of(frame.height())));
        let [_, right, _, left] = own.inset.map(|side| side.map(|own| own.of(frame.width())));

        let automatic = match (left, right) {
            (Some(left), Some(right)) => frame.width() - left - right,
            _ => natural_width(element).min(self.window.width()),
        };
        let width = width(element, frame.width(), automatic);
        let x = match (left, right) {
            (Some(left), _) => frame.left + left + margin_left,
            (None, Some(right)) => frame.right - right - margin_right - width,
            (None, None) => place.left + margin_left,
        };
        let y = top.map_or(place.top, |top| frame.top + top) + margin_top;

        context.height = Some(frame.height());
        context.slack = 0.0;
        context.setting.is_far |= (y - frame.top).abs() > FAR.max(frame.height())
            || bottom.is_some_and(|bottom| bottom.abs() > FAR);
        context.setting.measured_from = match (top, bottom) {
            (None, None) => Some(y),
            (None, Some(_)) if fits_content => Some(frame.bottom),
            _ => Some(frame.top),
        };

        let start = self.mark();
        let height = self.boxed(element, [x, y], width, context);
        let Some(bottom) = bottom else { return };
        let foot = frame.bottom - bottom - margin_bottom;

        if top.is_none() {
            self.shift(start, [0.0, foot - height - y]);
            if own.position == Position::Fixed && bottom + height < TALLEST_FOOTER {
                for panel in self.scene.panels.iter_mut().skip(start.panels) {
                    panel.opacity = 0.0;
                    panel.setting.level = [i32::MAX; 4];
                }
            }
        } else if let ([_, None], Some(panel)) = (own.size, self.scene.panels.get_mut(start.panels))
            && panel.order == element.order
        {
            panel.area.bottom = panel.area.bottom.max(foot);
        }
    }

    fn pen(&self, content: Area, style: &Style) -> Pen {
        Pen {
            left: content.left,
            right: content.right,
            x: content.left + style.indent.of(content.width()),
            y: content.top,
            line_height: 0.0,
            line_start: self.mark(),
            alignment: style.alignment,
            margin: 0.0,
            is_pulled_back: false,
        }
    }

    fn mark(&self) -> Mark {
        Mark {
            fragments: self.scene.fragments.len(),
            panels: self.scene.panels.len(),
            clips: self.scene.clips.len(),
            waiting: self.waiting.len(),
        }
    }

    /// Moves all that was added since the mark.
    fn shift(&mut self, since: Mark, by: [f32; 2]) {
        if by == [0.0; 2] {
            return;
        }
        let scene = &mut self.scene;
        let fragments = scene
            .fragments
            .iter_mut()
            .skip(since.fragments)
            .map(|own| &mut own.area);
        let panels = scene
            .panels
            .iter_mut()
            .skip(since.panels)
            .map(|own| &mut own.area);
        let clips = scene
            .clips
            .iter_mut()
            .skip(since.clips)
            .map(|own| &mut own.area);
        let waiting = self
            .waiting
            .iter_mut()
            .skip(since.waiting)
            .map(|own| &mut own.place);
        for area in fragments.chain(panels).chain(clips).chain(waiting) {
            area.shift(by);
        }
    }
}

fn is_block(own: &BoxStyle) -> bool {
    !matches!(own.display, Display::Inline | Display::Atomic) && own.float.is_none()
}

/// Whether its background and its overflow are the window's.
fn is_canvas(element: &Element) -> bool {
    matches!(element.tag, "html" | "body")
}

/// Whether it is as tall as its content, whatever height it states.
fn grows(element: &Element) -> bool {
    element.style.own.display == Display::Cell || matches!(element.tag, "table" | "tr")
}

fn margins(own: &BoxStyle, available: f32) -> [f32; 4] {
    own.margin
        .map(|side| side.map_or(0.0, |own| own.of(available)))
}

/// With its padding.
fn natural_width(element: &Element) -> f32 {
    let [_, right, _, left] = element.style.own.padding;
    let is_picture = boxes::is_picture_tag(element.tag);
    left + right
        + if is_picture {
            PICTURE_SIDE
        } else {
            element.text_width
        }
}

/// `automatic` is its width if it states none.
fn width(element: &Element, available: f32, automatic: f32) -> f32 {
    let own = &element.style.own;
    let [stated, _] = own.size.map(|side| side.map(|own| own.of(available)));
    let [most, _] = own.max_size.map(|side| side.map(|own| own.of(available)));
    stated
        .unwrap_or(automatic)
        .min(most.unwrap_or(f32::MAX))
        .max(0.0)
}

/// How far `position: relative` and a transform move a box.
fn offset(own: &BoxStyle, window: Area, area: Area) -> [f32; 2] {
    let [x, y] = own.translation;
    let mut offset = [x.of(area.width()), y.of(area.height())];
    if own.position == Position::Relative {
        let [top, right, bottom, left] = own.inset;
        let along = |forward: Option<Length>, back: Option<Length>, whole| match (forward, back) {
            (Some(forward), _) => forward.of(whole),
            (None, Some(back)) => -back.of(whole),
            (None, None) => 0.0,
        };
        offset[0] += along(left, right, window.width());
        offset[1] += along(top, bottom, 0.0);
    }
    offset
}
