//! What each kind of file shows, hides and refuses.
#![cfg(test)]

mod charsets;
mod covered;
mod formats;
mod html;
mod limits;
#[cfg(feature = "pdf")]
mod mutated;
mod office;
mod packages;
#[cfg(feature = "pdf")]
mod pdf;

use gate_documents::{Document, DocumentError, Field, read};

const UBL: &str = r#"<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"><ID>F-1</ID>
    <OrderReference><ID>PO-9</ID></OrderReference></Invoice>"#;
const MAIL: &str = "From: a@example.org\r\nSubject: Invoice F-1\r\nMIME-Version: 1.0\r\n\
    Content-Type: multipart/mixed; boundary=x\r\n\r\n--x\r\nContent-Type: text/plain; charset=iso-8859-1\r\n\
    Content-Transfer-Encoding: quoted-printable\r\n\r\n=C9ch=E9ance\r\n--x\r\nContent-Type: application/pdf; name=a.pdf\r\n\
    Content-Transfer-Encoding: base64\r\n\r\nJVBERg==\r\n--x--\r\n";

fn pdf(content: &str) -> String {
    format!(
        "%PDF-1.7\n1 0 obj\n<</Type/Catalog/Pages 2 0 R>>\nendobj\n2 0 obj\n<</Type/Pages/Kids[3 0 R]/Count 1>>\nendobj\n\
         3 0 obj\n<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 400]/Contents 4 0 R/Resources<</ExtGState<</Faint<</ca 0.02>>\
         /Half<</ca 0.4>>>>/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>\nendobj\n\
         4 0 obj\n<</Length {}>>\nstream\n{content}\nendstream\nendobj\ntrailer\n<</Root 1 0 R>>\n%%EOF\n",
        content.len()
    )
}

fn lines(document: &Document) -> Vec<&str> {
    document
        .pages
        .iter()
        .flat_map(|page| &page.lines)
        .map(|line| line.text.as_str())
        .collect()
}

#[test]
fn a_pdf_hides_text_in_many_ways_and_shows_it_in_others() {
    for (before, after, reason) in [
        ("3 Tr", "", Some("it is transparent")),
        ("/Faint gs", "", Some("it is transparent")),
        ("0.98 g", "", Some("it has the colour of its background")),
        (
            "0 0 1 rg 0 0 400 200 re f",
            "",
            Some("it has the colour of its background"),
        ),
        ("1 0 0 1 500 0 cm", "", Some("it is off the page")),
        ("0 0 9 9 re W n", "", Some("it is clipped")),
        ("0.05 0 0 0.05 0 0 cm", "", Some("it is too small to read")),
        ("", "1 g 0 90 400 30 re f", Some("it is covered")),
        ("", "20 w 0 104 m 400 104 l S", Some("it is covered")),
        ("0 90 400 30 re f 1 g", "", None),
        ("", "/Half gs 1 1 0 rg 0 90 400 30 re f", None),
        ("", "0 0 400 200 re 5 5 390 190 re f*", None),
        ("0 1 -1 0 300 0 cm", "", None),
    ] {
        let document = read(
            pdf(&format!("BT /F 12 Tf 50 380 Td (top) Tj ET {before} BT /F 12 Tf 50 100 Td (Pay 9,00) Tj ET {after}"))
                .as_bytes(),
        )
        .unwrap();
        assert_eq!(
            document.hidden.first().map(|hidden| hidden.reason),
            reason,
            "{before} {after}"
        );
        assert_eq!(
            lines(&document).contains(&"Pay 9,00"),
            reason.is_none(),
            "{before} {after}"
        );
    }
}

#[test]
fn words_are_joined_by_their_places_and_not_by_their_order() {
    let document = read(
        pdf("BT /F 10 Tf 200 100 Td [(1)-300(2)10(04,50)] TJ -150 0 Td (Total) Tj 0.3 0 Td (Total) Tj ET").as_bytes(),
    )
    .unwrap();
    assert_eq!(lines(&document), ["Total\t1 204,50"]);
    assert_eq!(
        document.pages[0].lines[0].bounds(6..7).map(f32::round),
        [200.0, 292.0, 206.0, 302.0]
    );
}

#[test]
fn a_page_hides_text_by_attribute_style_or_rule() {
    let style = "<style>/* } */ @media print { .seen { display: none } } .a, #b { display: none } .dark { background: #000 }</style>";
    for hiding in [
        "hidden",
        "class=a",
        "id=b",
        "style='COLOR: White'",
        "style='font-size:0'",
        "style='position:absolute;left:-9999px'",
        "class=dark",
    ] {
        let document = read(
            format!("{style}<p class=seen>1<b>20</b>,00<p {hiding}><i>9,00</i><p class=dark style='color:#fff'>ok")
                .as_bytes(),
        )
        .unwrap();
        assert_eq!(
            (lines(&document), document.hidden[0].text.as_str()),
            (vec!["120,00", "ok"], "9,00"),
            "{hiding}"
        );
    }
}

#[test]
fn a_mail_gives_its_body_and_its_attachments() {
    let mail = read(MAIL.as_bytes()).unwrap();
    assert_eq!(lines(&mail), ["Invoice F-1", "Échéance"]);
    assert_eq!(
        (
            mail.attachments[0].name.as_str(),
            mail.attachments[0].bytes.as_slice()
        ),
        ("a.pdf", &b"%PDF"[..])
    );
}

#[test]
fn an_e_invoice_tells_its_own_number_from_others() {
    let fields = Vec::from_iter(
        read(UBL.as_bytes())
            .unwrap()
            .elements
            .iter()
            .map(|element| element.field),
    );
    assert_eq!(fields, [Some(Field::Number), None]);
}

#[test]
fn what_is_cut_short_or_unbounded_is_refused() {
    for whole in [&pdf(""), MAIL, UBL] {
        assert_eq!(
            read(&whole.as_bytes()[..whole.len() - 10]).unwrap_err(),
            DocumentError::Truncated
        );
    }
    let entity = format!("<!DOCTYPE a [<!ENTITY x SYSTEM \"absent.txt\">]>{UBL}");
    assert!(
        read(entity.as_bytes())
            .unwrap_err()
            .to_string()
            .contains("DOCTYPE")
    );
    let twice = pdf("").replace("/Length", "/Filter[/FlateDecode/FlateDecode]/Length");
    for text in [
        twice,
        "<div>".repeat(100_000),
        format!("<?xml version='1.0'?>{}", "<a>".repeat(100_000)),
    ] {
        assert!(matches!(
            read(text.as_bytes()),
            Err(DocumentError::Limit(_))
        ));
    }
}

#[test]
fn a_limit_is_named_before_the_work_is_done() {
    let set = |operator: String| pdf(&format!("BT /F 1 Tf {operator} ET"));
    for (text, limit) in [
        (
            set(format!("({}) Tj", "a".repeat(300_001))),
            "300,000 letters",
        ),
        (
            set(format!("({}) Tj", "a".repeat(700_000))),
            "300,000 letters",
        ),
        (
            set(format!("[{}] TJ", "(aaaaaaaaaa)1".repeat(70_000))),
            "300,000 letters",
        ),
        (
            pdf("").replace("/Length", "/Filter[/FlateDecode/FlateDecode]/Length"),
            "compressed only once",
        ),
        ("<DIV>".repeat(3000), "200,000 tags, nested 200 deep"),
        (
            format!("<html>{}", "<blockquote><ul>".repeat(1500)),
            "200,000 tags, nested 200 deep",
        ),
        (
            format!("{}{}", "<div>".repeat(3000), "</div>".repeat(3000)),
            "200,000 tags, nested 200 deep",
        ),
    ] {
        let error = read(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(limit), "{error}");
    }
}

#[test]
fn an_e_invoice_keeps_a_long_note_and_leaves_out_an_attached_file() {
    let more = format!(
        "<Note>{}</Note><EmbeddedDocumentBinaryObject>JVBERg==</EmbeddedDocumentBinaryObject>",
        "term ".repeat(3000)
    );
    let invoice = read(
        UBL.replace("</Invoice>", &format!("{more}</Invoice>"))
            .as_bytes(),
    )
    .unwrap();
    assert_eq!(
        Vec::from_iter(invoice.elements.iter().map(|element| element.path.as_str())),
        ["ID", "OrderReference/ID", "Note"]
    );
}

#[test]
fn no_mutation_of_a_file_panics() {
    let mut random = fastrand::Rng::with_seed(6);
    for whole in [
        &pdf("BT /F 12 Tf 50 100 Td (Pay 9,00) Tj ET 0 0 9 9 re f"),
        MAIL,
        UBL,
        "<style>a{b:c}</style><table><tr><td>é",
    ] {
        let mutated = (0..300).map(|_| {
            whole
                .bytes()
                .map(|byte| {
                    if random.u8(..60) == 0 {
                        random.u8(..)
                    } else {
                        byte
                    }
                })
                .collect::<Vec<u8>>()
        });
        assert!(mutated.filter(|bytes| read(bytes).is_ok()).count() > 0);
    }
}
