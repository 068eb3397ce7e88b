use gate_values::FileKind;
use gate_values::text::{NotText, WINDOWS_1252, decode, decode_as};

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
        &[b"\xef\xbb\xbf\xef\xbb\xbf", text.as_bytes()].concat(),
    ] {
        assert_eq!(decode(bytes).unwrap(), text, "{bytes:?}");
    }
    let legacy = decode_as(b"Soci\xe9t\xe9: 2 \x80", WINDOWS_1252);
    assert_eq!(legacy.unwrap(), text);
}

#[test]
fn no_encoding_is_guessed() {
    let stray_byte = ["\u{fffd}\nTotal 1\u{a0}200\n".as_bytes(), b"\xe9"].concat();
    for (bytes, line, encoding) in [
        (&stray_byte[..], 3, "UTF-8"),
        (b"Soci\xe9t\xe9", 1, "UTF-8"),
        (b"o\0k\0", 1, "UTF-8"),
        (b"\0o\0k", 1, "UTF-8"),
        (b"\xff\xfea\0\n\0\0\xd8b\0", 2, "UTF-16LE"),
    ] {
        assert_eq!(decode(bytes), Err(NotText::Invalid { line, encoding }));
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
        assert_eq!(decode(bytes), Err(NotText::OtherKind(kind)));
    }
}

#[test]
fn folding_keeps_the_marks_that_spell_a_word() {
    use gate_values::fold;

    for word in ["किताब", "कुल", "ไม่มี", "தமிழ்", "박서준", "かぎ", "мой", "їжа"]
    {
        assert_eq!(fold::text(word), word);
    }
    assert_eq!(fold::text("Việt ΟΔΌ Ёж"), "viet οδο еж");
    assert_eq!(fold::text("جداً"), "جدا");
}
