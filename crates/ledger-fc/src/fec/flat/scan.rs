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
    may_be_padded: bool,
}

/// One bit for each byte of a block.
struct Masks {
    /// Separators and line ends.
    cuts: u64,
    ends: u64,
    /// The other bytes that [`may_be_padding`].
    padding: u64,
}

impl Scan {
    /// Each line, as the start of each of its cells and where one more would start, with its
    /// ending.
    pub(super) fn records<'a>(
        &'a self,
        text: &'a [u8],
    ) -> impl Iterator<Item = (&'a [u32], Option<Ending>)> {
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

    /// Whether some cell may need trimming. In most files none does.
    pub(super) fn may_be_padded(&self) -> bool {
        self.may_be_padded
    }

    pub(super) fn find(&mut self, text: &[u8], separator: u8) {
        self.starts.clear();
        self.breaks.clear();
        self.starts.push(0);
        let (blocks, tail) = text.as_chunks::<64>();
        // The tail is padded to a whole block, with a byte that separates nothing.
        let mut last = [b'.'; 64];
        for (slot, byte) in last.iter_mut().zip(tail) {
            *slot = *byte;
        }

        // Padding counts if it touches a cut, perhaps in the block before. The text follows a cut.
        let mut touching = 0;
        let mut cut_before = 1;
        let mut padding_before = 0;
        for (block, offset) in blocks.iter().chain([&last]).zip((1_u32..).step_by(64)) {
            let Masks {
                cuts,
                mut ends,
                padding,
            } = masks(block, separator);
            touching |= padding & (cuts << 1 | cut_before) | cuts & (padding << 1 | padding_before);
            cut_before = cuts >> 63;
            padding_before = padding >> 63;

            while ends != 0 {
                // `(ends - 1) & !ends` has the bits below the first line end.
                let cuts_before = (cuts & (ends - 1) & !ends).count_ones();
                self.breaks.push(self.starts.len() as u32 + cuts_before);
                ends &= ends - 1;
            }
            self.push_offsets(cuts, offset);
        }

        self.may_be_padded = touching != 0;

        // The last line may have no ending.
        if Ending::at(text.last_chunk::<1>().map_or(b"\n", |last| last)).is_none() {
            self.breaks.push(self.starts.len() as u32);
            self.starts.push(text.len() as u32 + 1);
            self.may_be_padded = true;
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

/// A cell with no such byte at either end needs no trimming: a control byte, a space, a quote, or a
/// byte of a no-break space.
#[inline]
pub(super) fn may_be_padding(byte: u8) -> bool {
    (byte <= b'"') | (byte == 0xa0) | (byte == 0xc2)
}

#[inline]
fn masks(block: &[u8; 64], separator: u8) -> Masks {
    let mut cuts = 0;
    let mut ends = 0;
    let mut padding = 0;
    let (lanes, _) = block.as_chunks::<16>();
    for lane in lanes.iter().rev() {
        let lane = u8x16::from(*lane);
        let is = |byte| lane.simd_eq(u8x16::splat(byte));
        let end = is(b'\n') | is(b'\r');
        let is_low = lane.min(u8x16::splat(b'"')).simd_eq(lane);
        cuts = cuts << 16 | u64::from((end | is(separator)).to_bitmask());
        ends = ends << 16 | u64::from(end.to_bitmask());
        padding = padding << 16 | u64::from((is_low | is(0xa0) | is(0xc2)).to_bitmask());
    }
    Masks {
        cuts,
        ends,
        padding: padding & !cuts,
    }
}
