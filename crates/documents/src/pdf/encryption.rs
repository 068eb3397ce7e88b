//! Decrypts a file's object streams without opening it, since opening it inflates them.
//!
//! The parser decrypts only within a file that it has opened. So the streams are copied into a new
//! file with the same key and the same numbers, in which they are not object streams.

use std::collections::BTreeMap;

use hayro::hayro_syntax::object::{Array, Dict, FromBytes, ObjRef, ObjectIdentifier, Stream};
use memchr::memmem;

use crate::DocumentError;

/// Each takes a new file, and the key is worked out anew for each file.
const MOST_VERSIONS: usize = 100;
const NO_KEY: &str = "its encryption cannot be understood";

type Streams = BTreeMap<u32, (ObjectIdentifier, Vec<u8>)>;

/// The streams that begin after `obj` at these offsets, decrypted. There are none if the file is
/// not encrypted.
pub(super) fn decrypt(bytes: &[u8], starts: &[usize]) -> Result<Vec<Vec<u8>>, DocumentError> {
    let mut encrypts = values(bytes, b"/Encrypt");
    let Some(value) = encrypts.find(|own| own.starts_with(b"<<") || is_reference(own)) else {
        return Ok(Vec::new());
    };
    let encrypt = match ObjRef::from_bytes(value) {
        Some(reference) => dictionary_numbered(bytes, reference.into()),
        None => Dict::from_bytes(value),
    };
    let encrypt = encrypt.ok_or_else(|| DocumentError::Damaged(NO_KEY.to_owned()))?;
    let id = values(bytes, b"/ID").find(|own| own.starts_with(b"["));
    let id = id.and_then(Array::from_bytes).unwrap_or_default();
    let keys = [b"/Encrypt", encrypt.data(), b"/ID[", id.data(), b"]"];

    let mut decrypted = Vec::new();
    for streams in by_version(bytes, starts)? {
        let copy = super::open(&file_of(&streams, &keys.concat()))?;
        for (id, _) in streams.values() {
            let stream = copy.xref().get::<Stream>(*id);
            decrypted.extend(stream.map(|stream| stream.raw_data().into_owned()));
        }
    }
    Ok(decrypted)
}

/// A file that was updated may have several streams under one number.
fn by_version(bytes: &[u8], starts: &[usize]) -> Result<Vec<Streams>, DocumentError> {
    let mut versions = vec![Streams::new(); MOST_VERSIONS];
    let mut copied = 0;
    for &start in starts {
        let Some((id, object)) = object_at(bytes, start) else {
            continue;
        };
        let Some(stream) = Stream::from_bytes(object) else {
            continue;
        };

        let data = stream.raw_data().into_owned();
        copied += data.len();
        let free = versions
            .iter_mut()
            .find(|streams| !streams.contains_key(&id.obj_number));
        let free = free.filter(|_| copied <= bytes.len());
        let streams = free.ok_or(DocumentError::Limit(
            "an encrypted PDF may be updated 100 times; print it to a new PDF",
        ))?;
        streams.insert(id.obj_number, (id, data));
    }
    versions.retain(|streams| !streams.is_empty());
    Ok(versions)
}

/// What follows each use of a key, from the last.
fn values<'a>(bytes: &'a [u8], key: &'static [u8]) -> impl Iterator<Item = &'a [u8]> {
    memmem::rfind_iter(bytes, key)
        .filter_map(move |at| Some(bytes.get(at + key.len()..)?.trim_ascii_start()))
}

fn is_reference(value: &[u8]) -> bool {
    ObjRef::from_bytes(value).is_some()
}

fn dictionary_numbered(bytes: &[u8], wanted: ObjectIdentifier) -> Option<Dict<'_>> {
    let (_, object) = memmem::rfind_iter(bytes, b"obj")
        .filter_map(|at| object_at(bytes, at))
        .find(|(id, _)| *id == wanted)?;
    Dict::from_bytes(object)
}

/// The number before the `obj` at this offset, and all that follows it.
fn object_at(bytes: &[u8], at: usize) -> Option<(ObjectIdentifier, &[u8])> {
    let before = bytes.get(at.saturating_sub(40)..at)?;
    let mut numbers = before
        .rsplit(|byte| !byte.is_ascii_digit())
        .filter_map(|digits| str::from_utf8(digits).ok()?.parse::<i32>().ok());
    if !before.trim_ascii_end().last()?.is_ascii_digit() {
        return None;
    }

    let generation = numbers.next()?;
    let id = ObjectIdentifier::new(numbers.next()?.unsigned_abs(), generation);
    Some((id, bytes.get(at + b"obj".len()..)?.trim_ascii_start()))
}

/// A PDF of one empty page and these streams. `keys` go into its trailer.
fn file_of(streams: &Streams, keys: &[u8]) -> Vec<u8> {
    let mut file = b"%PDF-1.7\n".to_vec();
    let mut table = "xref\n".to_owned();
    let mut add = |number: u32, generation: i32, parts: &[&[u8]]| {
        table += &format!("{number} 1\n{:010} {generation:05} n \n", file.len());
        file.extend(format!("{number} {generation} obj\n").bytes());
        file.extend(parts.concat());
        file.extend(b"\nendobj\n");
    };

    for (id, data) in streams.values() {
        let start = format!("<</Length {}>>\nstream\n", data.len());
        let parts = [start.as_bytes(), data, b"\nendstream"];
        add(id.obj_number, id.gen_number, &parts);
    }
    let last = streams.keys().next_back().copied().unwrap_or(0);
    let [catalog, pages, page] = [1, 2, 3].map(|step| last + step);
    for (number, object) in [
        (catalog, format!("<</Type/Catalog/Pages {pages} 0 R>>")),
        (pages, format!("<</Type/Pages/Kids[{page} 0 R]/Count 1>>")),
        (page, format!("<</Type/Page/Parent {pages} 0 R>>")),
    ] {
        add(number, 0, &[object.as_bytes()]);
    }

    let end = format!(">>\nstartxref\n{}\n%%EOF\n", file.len());
    file.extend(format!("{table}trailer\n<</Root {catalog} 0 R").bytes());
    file.extend(keys);
    file.extend(end.bytes());
    file
}
