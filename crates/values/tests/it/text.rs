use gate_values::{FileKind, text::decode};

#[test]
fn every_encoding_gives_the_same_text() {
    let text = "Société: 2 €";
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [
        text.as_bytes(),
        &[b"\xef\xbb\xbf", text.as_bytes()].concat(),
        &[b"\xff\xfe", &little[..]].concat(),
        &[b"\xfe\xff", &big[..]].concat(),
        &little,
        &big,
        b"Soci\xe9t\xe9: 2 \x80",
    ] {
        assert_eq!(decode(bytes).unwrap(), text, "{bytes:?}");
    }
}

#[cfg(feature = "toml")]
#[test]
fn slips_in_toml_are_named() {
    use gate_values::toml::Document;
    for (line, cause) in [
        ("lang = “fr”", "curly quote"),
        ("lang\u{a0}= 'fr'", "no-break space"),
        ("lang =\u{a0}'fr'", "no-break space"),
        ("```toml", "code fence"),
        ("// note", "comment"),
        ("lang = fr", "needs quotes"),
        ("skip = True", "expected `true`"),
        (r#"store = "C:\Users\me\gate.db""#, "Windows path"),
        (r#"store = "data\gate.db""#, "Windows path"),
        (r#"store = "C:\temp\new.db""#, "Windows path"),
        (r#"exec = { run = [".\tools\run.bat"] }"#, "Windows path"),
    ] {
        let error = Document::parse(&format!("first = 1\n{line}\n")).unwrap_err();
        assert!(
            error.line == 2 && error.message.contains(cause),
            "{line}: {error}"
        );
    }
    for line in [r"store = 'C:\temp\new.db'", r#"store = "C:\\temp\\new.db""#] {
        assert_eq!(
            Document::parse(line).unwrap().value()["store"],
            r"C:\temp\new.db"
        );
    }
}

#[test]
fn other_files_are_named() {
    for (bytes, kind) in [
        (&b"%PDF-1.7\n"[..], FileKind::Pdf),
        (
            b"PK\x03\x04....[Content_Types].xml....xl/workbook.xml",
            FileKind::Xlsx,
        ),
        (b"PK\x03\x04....books.txt", FileKind::Zip),
        (br"{\rtf1\ansi Brief\par}", FileKind::Rtf),
        (b"\x1f\x8b\x08", FileKind::Gzip),
        (b"\x7fELF\x02\x01\x01\0\0\0\x03", FileKind::Binary),
    ] {
        assert_eq!(decode(bytes).unwrap_err().kind, kind);
    }
}
