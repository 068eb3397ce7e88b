//! The XML form, read as a stream. Entities and schemas are never fetched.

mod grammar;
mod lines;
mod order;
mod scope;
mod values;
mod walker;
mod well_formed;

use std::io::BufReader;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use gate_core::{GateError, say};
use quick_xml::{Reader, escape::resolve_xml_entity, events::Event};

use super::{
    check::{Part, Year},
    excerpts::LineIndex,
    faults::Fault,
    rules::Kind,
    stream::{CHUNK, LONGEST_LINE},
};
use lines::Lines;
use walker::Walker;

/// Why reading stopped before the end.
enum Stop {
    Malformed(String),
    /// The fault is already reported.
    NotAFec,
    Failed(GateError),
}

pub(super) fn read(part: &Part<'_>, year: &mut Year) -> Result<LineIndex, GateError> {
    let start = year.lines;
    let encoding = declared_encoding(&part.head)
        .filter(|_| part.stream.utf16.is_none())
        .unwrap_or(UTF_8);
    let decoded = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding))
        .build(part.stream.open(0)?);
    let mut reader = Reader::from_reader(Lines::new(BufReader::with_capacity(CHUNK, decoded)));
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().check_comments = true;
    year.advance(1)?;

    let mut walker = Walker::new(part, year);
    let stop = walk(&mut reader, &mut walker, part).err();
    let line = year.lines;
    let abandoned = stop.is_some();
    match stop {
        Some(Stop::Failed(error)) => return Err(error),
        Some(Stop::Malformed(cause)) => year.faults.reject_alone(Kind::XmlSchema, |lang| {
            Fault::new(say!(
                lang,
                "the XML is not well formed: {cause}",
                "le XML est mal formé : {cause}"
            ))
            .at(line, None)
            .identified_by(&cause)
            .identified_by(part.size.to_string())
        }),
        Some(Stop::NotAFec) | None => {}
    }
    if abandoned {
        year.books.note_unread_stretch(line);
    }
    Ok(LineIndex {
        stream: part.stream.clone(),
        chunks: Vec::new(),
        lines: start + 1..year.lines + 1,
        flat: None,
        abandoned,
    })
}

fn walk(
    reader: &mut Reader<Lines<impl std::io::BufRead>>,
    walker: &mut Walker<'_>,
    part: &Part<'_>,
) -> Result<(), Stop> {
    let malformed = |cause: &dyn std::fmt::Display| {
        Stop::Malformed(super::cell::shown(cause.to_string().as_bytes()))
    };
    let too_long = || {
        Stop::Failed(GateError::Limit(format!(
            "{} has an XML value of more than 1 MiB",
            part.stream.artifact.name()
        )))
    };

    let mut buffer = Vec::new();
    for events in 0_u64.. {
        if events % 4096 == 0 {
            (part.checkpoint)(reader.buffer_position()).map_err(Stop::Failed)?;
        }
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        let read = match event {
            _ if reader.get_ref().is_over_budget() || walker.text_length() > LONGEST_LINE => {
                Err(too_long())
            }
            Ok(Event::Decl(_)) if events > 0 => Err(malformed(&"something comes before `<?xml`")),
            Ok(Event::Start(tag)) => well_formed::tag(&tag).and_then(|()| walker.open(&tag)),
            Ok(Event::End(_)) => walker.close(),
            Ok(Event::Text(text)) if text.contains("]]>") => Err(malformed(&"a text holds `]]>`")),
            Ok(Event::Text(text)) => walker.text(&text.xml10_content()),
            Ok(Event::CData(text)) => walker.text(&text.xml10_content()),
            Ok(Event::GeneralRef(reference)) => {
                match (reference.resolve_char_ref(), resolve_xml_entity(&reference)) {
                    (Ok(Some(character)), _) => walker.text(character.encode_utf8(&mut [0; 4])),
                    (_, Some(text)) => walker.text(text),
                    _ => Err(malformed(&format_args!(
                        "unknown entity `&{};`",
                        &*reference
                    ))),
                }
            }
            Ok(Event::Eof) => break,
            Ok(_) => Ok(()),
            Err(quick_xml::Error::Io(cause)) => Err(Stop::Failed(
                part.stream
                    .artifact
                    .read_error(std::io::Error::other(cause)),
            )),
            Err(cause) => Err(malformed(
                std::error::Error::source(&cause).unwrap_or(&cause),
            )),
        };
        read?;
        walker
            .advance(reader.get_mut().take_new_lines())
            .map_err(Stop::Failed)?;
    }
    walker.finish()
}

/// `<?xml version="1.0" encoding="ISO-8859-15"?>` gives that charset.
fn declared_encoding(head: &[u8]) -> Option<&'static Encoding> {
    let declaration = head
        .trim_ascii_start()
        .strip_prefix(b"<?xml")?
        .split(|byte| *byte == b'>')
        .next()?;
    let attribute = declaration.get(memchr::memmem::find(declaration, b"encoding")?..)?;
    let label = attribute
        .split(|byte| matches!(byte, b'"' | b'\''))
        .nth(1)?;
    // A declaration that can be read byte by byte is not in UTF-16, whatever it says.
    Encoding::for_label(label).map(Encoding::output_encoding)
}
