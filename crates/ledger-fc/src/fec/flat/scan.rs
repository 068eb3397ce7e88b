//! Finds every separator and line end of a chunk, 64 bytes at a time.

use wide::u8x16;

use crate::fec::stream::Ending;

/// Kept from one chunk to the next for its memory.
#[derive(Default)]
pub(super) struct Scan {
    /// 0, then the offset just after each separator, CR and LF.
    starts: Vec<u32>,
    /// The indices in `starts` of those that follow a CR or an LF.
    breaks: Vec<u32>,
}

impl Scan {
    /// Each line, as the start of each of its cells and where one more would start, with its
    /// ending.
    pub(super) fn records<'a>(
        &'a mut self,
        text: &'a [u8],
        separator: u8,
    ) -> impl Iterator<Item = (&'a [u32], Option<Ending>)> {
        self.find(text, separator);
        let starts = &self.starts;
        let mut breaks = self.breaks.iter().map(|index| *index as usize);
        let mut first = 0;
        std::iter::from_fn(move || {
            let last = breaks.next()?;
            let record = starts.get(first..=last)?;
            let end = *record.last()? as usize - 1;
            let ending = Ending::at(text.get(end..)?);
            // Each further byte of a CRLF made a break of its own.
            first = last;
            for _ in 1..ending.map_or(1, Ending::length) {
                first = breaks.next()?;
            }
            Some((record, ending))
        })
    }

    fn find(&mut self, text: &[u8], separator: u8) {
        self.starts.clear();
        self.breaks.clear();
        self.starts.push(0);
        let (blocks, tail) = text.as_chunks::<64>();
        // The tail is padded to a whole block, with a byte that separates nothing.
        let mut last = [b'.'; 64];
        for (slot, byte) in last.iter_mut().zip(tail) {
            *slot = *byte;
        }
        for (block, offset) in blocks.iter().chain([&last]).zip((1_u32..).step_by(64)) {
            let (cuts, mut ends) = masks(block, separator);
            while ends != 0 {
                // `(ends - 1) & !ends` has the bits below the first line end.
                let cuts_before = (cuts & (ends - 1) & !ends).count_ones();
                self.breaks.push(self.starts.len() as u32 + cuts_before);
                ends &= ends - 1;
            }
            self.push_offsets(cuts, offset);
        }

        // The last line may have no ending.
        if Ending::at(text.last_chunk::<1>().map_or(b"\n", |last| last)).is_none() {
            self.breaks.push(self.starts.len() as u32);
            self.starts.push(text.len() as u32 + 1);
        }
    }

    /// Writes a fixed number at a time and drops the excess: a loop on the true count would be
    /// mispredicted each time.
    #[inline]
    fn push_offsets(&mut self, mut bits: u64, offset: u32) {
        let length = self.starts.len() + bits.count_ones() as usize;
        while self.starts.len() < length {
            self.starts.extend((0..12).map(|_| {
                let next = offset + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
                next
            }));
        }
        self.starts.truncate(length);
    }
}

/// One bit per byte: for separators and line ends together, and for line ends alone.
#[inline]
fn masks(block: &[u8; 64], separator: u8) -> (u64, u64) {
    let mut cuts = 0;
    let mut ends = 0;
    let (lanes, _) = block.as_chunks::<16>();
    for lane in lanes.iter().rev() {
        let is = |byte| u8x16::from(*lane).simd_eq(u8x16::splat(byte));
        let end = is(b'\n') | is(b'\r');
        cuts = cuts << 16 | u64::from((end | is(separator)).to_bitmask());
        ends = ends << 16 | u64::from(end.to_bitmask());
    }
    (cuts, ends)
}
