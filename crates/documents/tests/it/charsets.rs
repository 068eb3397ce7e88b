//! A charset other than UTF-8 is read only where the document declares it.

use gate_documents::{DocumentError, read};

use crate::lines;

const LATIN1: &[u8] = b"Re\xe7u 4\xa0650,00";
/// UTF-8, with one byte that is not.
const STRAY: &[u8] = b"Total 4\xc2\xa0650,00\nMerci \xe9";

fn ubl(declaration: &str, note: &[u8]) -> Vec<u8> {
    let root = r#"<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2">"#;
    let start = format!("{declaration}\n{root}<Note>");
    [start.as_bytes(), note, b"</Note></Invoice>"].concat()
}

fn page(head: &str, body: &[u8]) -> Vec<u8> {
    [format!("<html>{head}\n<p>").as_bytes(), body].concat()
}

fn mail(content_type: &str, body: &[u8]) -> Vec<u8> {
    [format!("Content-Type: {content_type}\n\n").as_bytes(), body].concat()
}

#[test]
fn a_declared_charset_is_read() {
    let http_equiv = r#"<META HTTP-EQUIV="Content-Type" CONTENT="text/html; Charset=ISO-8859-1">"#;
    for file in [
        ubl("<?xml version='1.0' encoding = 'ISO-8859-1'?>", LATIN1),
        page("<meta charset=windows-1252>", LATIN1),
        page(http_equiv, LATIN1),
        mail("text/plain; charset=windows-1252", LATIN1),
        mail("text/html; charset=iso-8859-1", &page("", LATIN1)),
    ] {
        assert_eq!(lines(&read(&file).unwrap()), ["Reçu 4 650,00"]);
    }
}

#[test]
fn the_declared_charset_is_not_taken_for_windows_1252() {
    let file = ubl(r#"<?xml version="1.0" encoding="ISO-8859-15"?>"#, b"9 \xa4");
    assert_eq!(lines(&read(&file).unwrap()), ["9 €"]);
}

#[test]
fn utf8_and_marked_utf16_are_read_whatever_they_declare() {
    let utf8 = page("<meta charset=windows-1252>", "Reçu".as_bytes());
    let marked = format!("\u{feff}{}", str::from_utf8(&utf8).unwrap());
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [utf8, utf16] {
        assert_eq!(lines(&read(&file).unwrap()), ["Reçu"]);
    }
}

#[test]
fn any_other_byte_is_refused_with_its_line() {
    for (file, line) in [
        (LATIN1.to_vec(), 1),
        (STRAY.to_vec(), 2),
        ([b"<meta charset=latin1>\n", LATIN1].concat(), 2),
        (ubl("<?xml version='1.0'?>", LATIN1), 2),
        (ubl("<?xml version='1.0' encoding='UTF-8'?>", STRAY), 3),
        (ubl("<?xml version='1.0' encoding='UTF-16'?>", LATIN1), 2),
        (ubl("<?xml version='1.0' encoding='latin1'?>", STRAY), 3),
        (page("", LATIN1), 2),
        (page("<!-- <meta charset=latin1> -->", LATIN1), 2),
        (page("<meta charset=unheard-of>", LATIN1), 2),
        (page("<meta charset=latin1>", STRAY), 3),
    ] {
        let error = read(&file).unwrap_err();
        assert!(matches!(error, DocumentError::Encoding(_)), "{error}");
        let start = format!("line {line} is not valid UTF-8");
        assert!(error.to_string().starts_with(&start), "{error}");
    }
}

#[test]
fn a_mail_that_is_not_valid_in_its_charset_is_refused() {
    for (content_type, body) in [
        ("text/plain; charset=utf-8", LATIN1),
        ("text/plain", LATIN1),
        ("text/plain; charset=iso-8859-1", STRAY),
        ("text/html; charset=windows-1252", STRAY),
    ] {
        let error = read(&mail(content_type, body)).unwrap_err().to_string();
        assert!(
            error.contains("its body is not valid"),
            "{content_type}: {error}"
        );
    }
}

#[test]
fn a_mail_in_utf8_is_read_whatever_it_declares() {
    let body = "Reçu 4\u{a0}650,00 € et 1\u{202f}200,00 €".as_bytes();
    let expected = read(&mail("text/plain; charset=utf-8", body)).unwrap();
    for label in [
        "iso-8859-1",
        "iso-8859-15",
        "windows-1252",
        "us-ascii",
        "cp850",
        "utf-7",
    ] {
        let found = read(&mail(&format!("text/plain; charset={label}"), body)).unwrap();
        assert_eq!(lines(&found), lines(&expected), "{label}");
    }
}

#[test]
fn an_attached_text_is_never_garbled_by_its_label() {
    let attached = |headers: &str, body: &[u8]| {
        let start = format!(
            "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nHello\n--b\n\
             Content-Disposition: attachment; filename=a.txt\nContent-Type: {headers}\n\n"
        );
        let mut document = read(&[start.as_bytes(), body, b"\n--b--\n"].concat()).unwrap();
        document.attachments.remove(0).bytes
    };
    let utf8 = "4\u{a0}650,00".as_bytes();
    let ascii = "text/plain; charset=us-ascii";
    assert_eq!(attached(ascii, utf8), utf8);
    assert_eq!(
        attached(
            &format!("{ascii}\nContent-Transfer-Encoding: base64"),
            b"NMKgNjUwLDAw"
        ),
        utf8
    );
    let quoted = format!("{ascii}\nContent-Transfer-Encoding: quoted-printable");
    assert_eq!(attached(&quoted, b"4=C2=A0650,00"), utf8);
    assert_eq!(
        attached("text/plain; charset=iso-8859-1", b"4\xa0650,00"),
        utf8
    );
    // These are left to their own readers.
    assert_eq!(attached("text/plain; charset=iso-8859-1", STRAY), STRAY);
    assert_eq!(attached("text/csv", LATIN1), LATIN1);
}

#[test]
fn a_garbled_subject_is_left_out_and_reported() {
    let with_subject = |charset: &str| {
        let header = format!("Subject: =?{charset}?Q?4=C2=A0650,00?=\n");
        read(&[header.as_bytes(), &mail("text/plain", b"Hello")].concat()).unwrap()
    };
    assert_eq!(lines(&with_subject("utf-8")), ["4 650,00", "Hello"]);
    assert!(with_subject("utf-8").unread.is_empty());
    for label in ["iso-8859-1", "macintosh", "koi8-r", "cp850"] {
        let document = with_subject(label);
        assert_eq!(lines(&document), ["Hello"], "{label}");
        assert!(document.unread[0].contains("the subject"), "{label}");
    }
}

#[test]
fn a_stray_byte_does_not_hide_a_mislabelled_subject() {
    for label in ["windows-1251", "macintosh", "koi8-r", "ibm850"] {
        for separator in ["=C2=A0", "=E2=80=AF", "=E2=80=99"] {
            let header = format!("Subject: =?{label}?Q?4{separator}650,00_caf=E9_x?=\n");
            let bytes = [header.as_bytes(), &mail("text/plain", b"Hello")].concat();
            let document = read(&bytes).unwrap();
            assert_eq!(lines(&document), ["Hello"], "{label} {separator}");
        }
    }
}

#[test]
fn a_subject_is_read_in_the_charsets_that_it_declares() {
    for (subject, expected) in [
        ("=?iso-8859-1?Q?Re=E7u?=", "Reçu"),
        ("Why? =?utf-8?B?UmXDp3U=?= ok?", "Why? Reçu ok?"),
        (
            "=?iso-8859-1?Q?Re=E7u?= de =?utf-8?Q?Zo=C3=A9?=",
            "Reçu de Zoé",
        ),
        ("Reçu?", "Reçu?"),
    ] {
        let header = format!("Subject: {subject}\n");
        let document = read(&[header.as_bytes(), &mail("text/plain", b"Hello")].concat()).unwrap();
        assert_eq!(lines(&document), [expected, "Hello"]);
    }
}

#[test]
fn no_charset_of_one_byte_turns_a_utf8_space_into_letters() {
    for label in [
        "macintosh",
        "koi8-r",
        "ibm866",
        "windows-1251",
        "iso-8859-2",
    ] {
        let meta = format!("<meta charset={label}>");
        let whole = page(&meta, "4\u{a0}650,00 et 1\u{202f}200,00".as_bytes());
        let mailed = mail(&format!("text/html; charset={label}"), &whole);
        for file in [whole, mailed] {
            assert_eq!(lines(&read(&file).unwrap()), ["4 650,00 et 1 200,00"]);
        }

        for body in [STRAY, b"\xe2\x88\x92650,00\nMerci \xe9"] {
            let error = read(&page(&meta, body)).unwrap_err().to_string();
            assert!(error.starts_with("line 3 is not valid UTF-8"), "{error}");
        }
    }
}

#[test]
fn a_word_that_is_utf8_by_chance_is_read_in_its_charset() {
    let polish = page("<meta charset=iso-8859-2>", b"CZ\xca\xa6\xc6");
    assert_eq!(lines(&read(&polish).unwrap()), ["CZĘŚĆ"]);
}

#[test]
fn a_transfer_encoding_is_not_undone_twice() {
    for (label, accent) in [("utf-8", "=C3=A9"), ("iso-8859-1", "=E9")] {
        let headers =
            format!("text/plain; charset={label}\nContent-Transfer-Encoding: quoted-printable");
        let file = mail(&headers, format!("Pay{accent}=3D41").as_bytes());
        assert_eq!(lines(&read(&file).unwrap()), ["Payé=41"]);
    }
}

#[cfg(feature = "pdf")]
#[test]
fn an_embedded_invoice_is_read_in_its_charset_or_reported() {
    let embedding = |xml: Vec<u8>| {
        let catalog = "/Catalog/AF[<</EF<</F 5 0 R>>>>]";
        let pdf = crate::pdf("").replace("/Catalog", catalog);
        let (objects, trailer) = pdf.split_at(pdf.find("trailer").unwrap());
        let start = format!("{objects}5 0 obj\n<</Length {}>>\nstream\n", xml.len());
        let end = format!("\nendstream\nendobj\n{trailer}");
        read(&[start.as_bytes(), &xml, end.as_bytes()].concat()).unwrap()
    };

    let declared = embedding(ubl("<?xml version='1.0' encoding='latin1'?>", LATIN1));
    assert_eq!(declared.elements[0].text, "Reçu 4 650,00");

    let undeclared = embedding(ubl("<?xml version='1.0'?>", LATIN1));
    assert!(undeclared.embedded_fault.unwrap().starts_with("line 2"));
}
