//! A page's marks by horizontal band, so that each letter is compared with few.

use std::ops::RangeInclusive;

use hayro::kurbo::Rect;

const BANDS: usize = 128;

pub(super) struct Bands {
    page_height: f64,
    /// The indices of the marks that reach into each band, in order.
    bands: Vec<Vec<u32>>,
}

impl Bands {
    pub(super) fn of(page_box: Rect, marks: impl Iterator<Item = Rect>) -> Self {
        let mut index = Self {
            page_height: page_box.height(),
            bands: vec![Vec::new(); BANDS],
        };
        for (order, bounds) in (0..).zip(marks) {
            let range = index.range(bounds);
            for band in index.bands.get_mut(range).unwrap_or_default() {
                band.push(order);
            }
        }
        index
    }

    /// The marks that may reach this height, in order.
    pub(super) fn at(&self, y: f64) -> &[u32] {
        self.bands.get(self.band(y)).map_or(&[], Vec::as_slice)
    }

    /// The marks that may reach this area. One may come several times.
    pub(super) fn near(&self, area: Rect) -> impl Iterator<Item = usize> {
        let bands = self.bands.get(self.range(area)).unwrap_or_default();
        bands.iter().flatten().map(|&order| order as usize)
    }

    fn range(&self, area: Rect) -> RangeInclusive<usize> {
        self.band(area.y0)..=self.band(area.y1)
    }

    fn band(&self, y: f64) -> usize {
        ((y / self.page_height * BANDS as f64) as usize).min(BANDS - 1)
    }
}
