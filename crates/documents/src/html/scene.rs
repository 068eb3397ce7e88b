//! Where a page's texts and painted boxes roughly are, and which texts that puts out of sight.

use std::collections::HashMap;

use super::{
    boxes::Overflow,
    css::WINDOW,
    paint::Backdrop,
    style::{BLENDS_IN, CLIPPED, Style},
};
use crate::{DocumentError, budget::Budget};

/// In pixels: nobody scrolls so far to the right.
const FARTHEST: f32 = 2500.0;
/// How far text may really be above and below where it is put here, as a share of its distance from
/// the edge that a box is measured from.
const DRIFT: [f32; 2] = [0.05, 0.2];

/// Why a text is out of sight, by its order.
pub(super) type OutOfSight = HashMap<usize, &'static str>;

#[derive(Clone, Copy, Default)]
pub(super) struct Area {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Area {
    pub(super) fn width(self) -> f32 {
        self.right - self.left
    }

    pub(super) fn height(self) -> f32 {
        self.bottom - self.top
    }

    pub(super) fn shift(&mut self, [x, y]: [f32; 2]) {
        self.left += x;
        self.right += x;
        self.top += y;
        self.bottom += y;
    }

    pub(super) fn grown(self, by: f32) -> Self {
        Self {
            left: self.left - by,
            top: self.top - by,
            right: self.right + by,
            bottom: self.bottom + by,
        }
    }

    /// Its width or its height is negative if they do not meet.
    fn shared(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }
}

/// What a text or a box has from the elements around it.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    /// The `z-index` of each stacking context, from the outermost. The larger is in front.
    pub level: [i32; 4],
    /// The order of the nearest element that is moved from its place in the flow, or 0. Things in
    /// one group do not cover each other.
    pub group: usize,
    /// The height that the group is measured from, if that is an edge of some box.
    pub measured_from: Option<f32>,
    /// Whether that box is the window, in which it stays.
    pub is_fixed: bool,
    /// Whether it is moved further than any page needs.
    pub is_far: bool,
    /// The innermost of the scene's clips.
    pub clip: Option<usize>,
    /// The innermost of its panels.
    pub panel: Option<usize>,
}

/// The part of a text that is on one line.
pub(super) struct Fragment<'a> {
    pub order: usize,
    pub area: Area,
    /// How far to either side it may really be.
    pub slack: f32,
    pub style: &'a Style,
    pub setting: Setting,
}

/// A box with a background, a picture, or a line.
pub(super) struct Panel<'a> {
    pub order: usize,
    pub area: Area,
    pub style: &'a Style,
    /// What is behind it.
    pub behind: &'a Backdrop,
    pub opacity: f32,
    /// Whether it is painted before all the text of its level, as a block in the flow is.
    pub is_background: bool,
    pub setting: Setting,
}

pub(super) struct Clip {
    pub area: Area,
    pub overflow: [Overflow; 2],
    pub outer: Option<usize>,
}

#[derive(Default)]
pub(super) struct Scene<'a> {
    pub fragments: Vec<Fragment<'a>>,
    pub panels: Vec<Panel<'a>>,
    pub clips: Vec<Clip>,
}

impl Scene<'_> {
    pub(super) fn out_of_sight(&self, budget: &Budget) -> Result<OutOfSight, DocumentError> {
        let all = Vec::from_iter(&self.panels);
        let moved = Vec::from_iter(self.panels.iter().filter(|own| own.setting.group != 0));

        let mut reasons = OutOfSight::new();
        for text in &self.fragments {
            let panels = if text.setting.group == 0 {
                &moved
            } else {
                &all
            };
            budget.spend(1 + panels.len() / 4);
            budget.check()?;

            let reason = if is_off_page(text) {
                Some("it is off the page")
            } else if self.clips_of(text.setting).any(|clip| cuts(clip, text)) {
                Some(CLIPPED)
            } else if self.blends_in_beside_its_panel(text) {
                Some(BLENDS_IN)
            } else {
                panels.iter().find_map(|panel| self.effect(panel, text))
            };
            if let Some(reason) = reason {
                reasons.entry(text.order).or_insert(reason);
            }
        }
        Ok(reasons)
    }

    fn clips_of(&self, setting: Setting) -> impl Iterator<Item = &Clip> {
        let clip = |index: Option<usize>| self.clips.get(index?);
        std::iter::successors(clip(setting.clip), move |inner| clip(inner.outer))
    }

    /// As when white text is moved out of its dark box, or the box has no height.
    fn blends_in_beside_its_panel(&self, text: &Fragment) -> bool {
        let Some(panel) = text.setting.panel.and_then(|own| self.panels.get(own)) else {
            return false;
        };
        let shared = panel.area.shared(text.area);
        let is_moved = text.setting.group != panel.setting.group;
        let is_beside = is_moved && (shared.width() <= 0.0 || shared.height() <= 0.0)
            || panel.area.width().min(panel.area.height()) < 0.3 * text.area.height();
        is_beside && panel.behind.hides(text.style.ink())
    }

    fn effect(&self, panel: &Panel, text: &Fragment) -> Option<&'static str> {
        if panel.setting.group == text.setting.group || !self.meets(panel, text) {
            return None;
        }

        let is_in_front = panel.setting.level > text.setting.level
            || panel.setting.level == text.setting.level
                && panel.order > text.order
                && !panel.is_background;
        if is_in_front {
            return (panel.opacity > 0.6).then_some("another element may cover it");
        }

        let own = text.setting.panel.and_then(|own| self.panels.get(own));
        let is_nearest = own
            .is_none_or(|own| (own.setting.level, own.order) < (panel.setting.level, panel.order));
        let is_painted = panel.style.paint.opacity > 0.0;
        (is_nearest && is_painted && panel.style.backdrop.hides(text.style.ink()))
            .then_some(BLENDS_IN)
    }

    fn meets(&self, panel: &Panel, text: &Fragment) -> bool {
        let size = text.area.height();
        let mut reach = text.area;
        reach.left -= text.slack;
        reach.right += text.slack;
        if panel.area.shared(reach).width() < 0.3 * size {
            return false;
        }
        let clips = self.clips_of(panel.setting);
        let area = clips.fold(panel.area, |area, clip| area.shared(clip.area));

        // A thin line hides text only by running through it.
        if area.height() < 0.3 * size {
            let middle = text.area.top + 0.2 * size..text.area.bottom - 0.15 * size;
            return area.height() > 0.0 && middle.contains(&area.top.midpoint(area.bottom));
        }

        if let Some(edge) = panel.setting.measured_from {
            let own_edge = text
                .setting
                .measured_from
                .map_or(f32::MAX, |own| (text.area.top - own).abs());
            let distance = (text.area.top - edge).abs().min(own_edge);
            let [up, down] = DRIFT;
            reach.top -= up * distance;
            reach.bottom += down * distance;
        }
        let shared = area.shared(reach);
        shared.width().min(shared.height()) >= 0.3 * size
    }
}

fn is_off_page(text: &Fragment) -> bool {
    let Fragment { area, setting, .. } = text;
    let margin = 0.6 * area.height();
    let [width, height] = WINDOW;

    let is_out_of_window = area.left > width - margin || area.top > height - margin;
    area.left < -margin - text.slack.min(100.0)
        || area.right < margin.min(area.width() / 2.0)
        || area.top < -margin
        || area.left > FARTHEST
        || setting.is_far
        || setting.is_fixed && is_out_of_window
}

/// A box that scrolls shows all that is in it, unless it is smaller than one letter.
fn cuts(clip: &Clip, text: &Fragment) -> bool {
    let size = text.area.height();
    let shared = clip.area.shared(text.area);
    let [across, down] = clip.overflow;

    let is_before = text.area.right <= clip.area.left || text.area.bottom <= clip.area.top;
    is_before
        || clip.area.width().min(clip.area.height()) < 0.6 * size
        || across == Overflow::Hidden && shared.width() < text.area.width() - 0.6 * size
        || down == Overflow::Hidden && shared.height() < 0.6 * size
}
