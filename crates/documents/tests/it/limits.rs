//! Input that would take a reader's stack, time or memory is refused.

use gate_documents::{DocumentError, read, read_named};

use crate::packages;

const FORWARD: &str = "MIME-Version: 1.0\nContent-Type: Message/rfc822\n\n";

#[test]
fn what_is_too_deep_or_too_large_is_refused() {
    let multipart =
        |level| format!("Content-Type: multipart/mixed; boundary=b{level}\n\n--b{level}\n");
    let attributes = String::from_iter((0..300).map(|number| format!(" a{number}=''")));
    for (name, text) in [
        (
            "a.eml",
            FORWARD.to_owned() + &"Content- Type: message/rfc822\n\n".repeat(60_000),
        ),
        (
            "a.eml",
            format!(
                "MIME-Version: 1.0\n{}",
                String::from_iter((0..200).map(multipart))
            ),
        ),
        (
            "a.eml",
            format!(
                "MIME-Version: 1.0\n{}{}",
                multipart(0),
                "\n\n--b0\n".repeat(2000)
            ),
        ),
        ("a.json", "[".repeat(60_000) + &"]".repeat(60_000)),
        ("a.xml", "<x y='/>'>".repeat(60_000)),
        ("a.xml", "<x><!-- </x> -->".repeat(60_000)),
        ("a.xml", format!("<x{attributes}/>")),
        ("a.md", ">".repeat(60_000)),
        ("a.md", "[".repeat(1_000_001)),
    ] {
        let result = read_named(name, text.as_bytes()).map(drop);
        assert!(
            matches!(result, Err(DocumentError::Limit(_))),
            "{text:.40}: {result:?}"
        );
    }
}

#[test]
fn a_forwarded_mail_is_an_attachment_and_is_not_entered() {
    let inner = format!("{FORWARD}Subject: a\n\nb\n");
    let document = read(format!("{FORWARD}{inner}").as_bytes()).unwrap();
    assert_eq!(document.attachments[0].bytes, inner.as_bytes());
}

#[test]
fn a_part_that_would_unpack_beyond_the_limit_is_not_unpacked() {
    let mut file = packages::docx("", "");
    let entry = file
        .windows(4)
        .position(|mark| mark == b"PK\x01\x02")
        .unwrap();
    file[entry + 24..entry + 28].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert!(matches!(read(&file), Err(DocumentError::Limit(_))));
}

#[test]
fn a_tiff_whose_pages_never_end_is_refused() {
    let tiff = b"II*\0\x08\0\0\0\x02\0\0\x01\x03\0\x01\0\0\0\x02\0\0\0\x01\x01\x03\0\x01\0\0\0\x03\0\0\0\x08\0\0\0";
    assert!(matches!(read(tiff), Err(DocumentError::Limit(_))));
}
