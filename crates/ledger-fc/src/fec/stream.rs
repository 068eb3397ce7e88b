//! A file as a series of chunks that each end with a line.

use std::io::{self, Read};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use gate_core::{Artifact, GateError};
use gate_values::text;

/// Small enough for a chunk and what is parsed from it to stay in one core's cache.
pub(super) const CHUNK: usize = 128 << 10;
pub(super) const LONGEST_LINE: usize = 1 << 20;

/// An artifact's text, with no byte-order mark, and turned to UTF-8 if it was UTF-16.
#[derive(Clone)]
pub(super) struct Stream {
    pub(super) artifact: Artifact,
    pub(super) utf16: Option<ByteOrder>,
    mark_length: u64,
}

impl Stream {
    pub(super) fn new(artifact: Artifact, raw_head: &[u8]) -> Self {
        let mark_length = (raw_head.len() - text::without_bom(raw_head).len()) as u64;
        Self {
            artifact,
            utf16: utf16(raw_head),
            mark_length,
        }
    }

    pub(super) fn open(&self, offset: u64) -> Result<Box<dyn Read + Send>, GateError> {
        let Some(order) = self.utf16 else {
            return self.artifact.open(self.mark_length + offset);
        };
        let encoding = if order == ByteOrder::Little {
            UTF_16LE
        } else {
            UTF_16BE
        };
        let mut decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding))
            .strip_bom(true)
            .build(self.artifact.open(0)?);
        io::copy(&mut decoded.by_ref().take(offset), &mut io::sink())
            .map_err(|cause| self.artifact.read_error(cause))?;
        Ok(Box::new(decoded))
    }

    pub(super) fn chunks(&self, offset: u64) -> Result<Chunks, GateError> {
        Ok(Chunks {
            artifact: self.artifact.clone(),
            reader: Some(self.open(offset)?),
            carried: Vec::new(),
            offset,
        })
    }
}

/// The first bytes of a stream: enough to tell its form, and within its first chunk.
pub(super) fn head(reader: impl Read, artifact: &Artifact) -> Result<Vec<u8>, GateError> {
    let mut head = Vec::with_capacity(CHUNK / 2);
    reader
        .take(CHUNK as u64 / 2)
        .read_to_end(&mut head)
        .map_err(|cause| artifact.read_error(cause))?;
    Ok(head)
}

pub(super) struct Chunks {
    artifact: Artifact,
    reader: Option<Box<dyn Read + Send>>,
    /// The unfinished line at the end of the last read.
    carried: Vec<u8>,
    offset: u64,
}

impl Chunks {
    /// The next chunk and its offset. `buffer` is kept by the caller, so that it is cleared only
    /// once.
    pub(super) fn next<'a>(
        &mut self,
        buffer: &'a mut Vec<u8>,
    ) -> Result<Option<(u64, &'a [u8])>, GateError> {
        let Some(mut reader) = self.reader.take() else {
            return Ok(None);
        };
        let mut filled = self.carried.len();
        buffer.splice(..filled.min(buffer.len()), self.carried.drain(..));

        // Reads on until the buffer holds a line's end, or the file's.
        let end = loop {
            let wanted = (filled / CHUNK + 1) * CHUNK;
            buffer.resize(buffer.len().max(wanted), 0);
            let room = buffer.get_mut(filled..wanted).unwrap_or_default();
            filled += fill(&mut reader, room).map_err(|cause| self.artifact.read_error(cause))?;
            if filled < wanted {
                break filled;
            }
            if let Some(end) = buffer.get(..filled).and_then(end_of_last_line) {
                self.reader = Some(reader);
                break end;
            }
            if filled >= LONGEST_LINE {
                let name = self.artifact.name();
                let offset = self.offset;
                return Err(GateError::Limit(format!(
                    "{name} has a line of more than 1 MiB, at byte {offset}"
                )));
            }
        };
        self.carried
            .extend_from_slice(buffer.get(end..filled).unwrap_or_default());
        let offset = self.offset;
        self.offset += end as u64;
        Ok(buffer
            .get(..end)
            .filter(|text| !text.is_empty())
            .map(|text| (offset, text)))
    }
}

fn fill(reader: &mut impl Read, room: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while let Some(rest @ [_, ..]) = room.get_mut(filled..) {
        match reader.read(rest) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

/// Final CRs may be the start of a longer ending.
fn end_of_last_line(text: &[u8]) -> Option<usize> {
    let settled = text
        .strip_suffix(b"\r\r")
        .or_else(|| text.strip_suffix(b"\r"))
        .unwrap_or(text);
    memchr::memrchr2(b'\n', b'\r', settled).map(|at| at + 1)
}

/// How a line ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Crlf,
    Lf,
    Cr,
    /// What a CRLF becomes when it is converted for Windows a second time.
    CrCrlf,
}

impl Ending {
    /// The ending at the start of `rest`.
    #[inline]
    pub(super) fn at(rest: &[u8]) -> Option<Self> {
        match rest {
            [b'\r', b'\n', ..] => Some(Self::Crlf),
            [b'\r', b'\r', b'\n', ..] => Some(Self::CrCrlf),
            [b'\r', ..] => Some(Self::Cr),
            [b'\n', ..] => Some(Self::Lf),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn length(self) -> usize {
        match self {
            Self::Lf | Self::Cr => 1,
            Self::Crlf => 2,
            Self::CrCrlf => 3,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Crlf => "CRLF",
            Self::Lf => "LF",
            Self::Cr => "CR",
            Self::CrCrlf => "CR CR LF",
        }
    }
}

/// The lines of a text, each with its ending.
pub(super) fn lines(mut text: &[u8]) -> impl Iterator<Item = (&[u8], Option<Ending>)> {
    std::iter::from_fn(move || {
        let (line, rest) = text.split_at(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
        let ending = Ending::at(rest);
        text = rest
            .get(ending.map_or(1, Ending::length)..)
            .unwrap_or_default();
        (ending.is_some() || !line.is_empty()).then_some((line, ending))
    })
}

/// The byte order of UTF-16 text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ByteOrder {
    Little,
    Big,
}

/// Recognises UTF-16 by its mark, or by the NUL that a FEC's header then has in every other byte.
fn utf16(head: &[u8]) -> Option<ByteOrder> {
    let (pairs, _) = head.as_chunks::<2>();
    let mostly = |latin: fn(&[u8; 2]) -> bool| {
        pairs.iter().filter(|pair| latin(pair)).count() * 4 > pairs.len() * 3
    };
    match head {
        [0xff, 0xfe, ..] => Some(ByteOrder::Little),
        [0xfe, 0xff, ..] => Some(ByteOrder::Big),
        _ if memchr::memchr(0, head).is_none() => None,
        _ if mostly(|pair| matches!(pair, [1..=255, 0])) => Some(ByteOrder::Little),
        _ if mostly(|pair| matches!(pair, [0, 1..=255])) => Some(ByteOrder::Big),
        _ => None,
    }
}
