//! Damaged mails, pages, e-invoices, PDFs, pictures and OCR output.

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};
use gate_testing::accepted;

const MAIL: &str = "From: a@example.org\nSubject: =?utf-8?q?Re=C3=A7u?=\nMIME-Version: 1.0\n\
    Content-Type: multipart/mixed; boundary=x\n\n--x\nContent-Type: text/html\n\n<p>Total <b>9,00</b>\n--x\n\
    Content-Type: text/plain; name=a.txt\nContent-Transfer-Encoding: base64\n\nOSwwMA==\n--x--\n";
const HTML: &str = "<html><style>@media screen { .a, p > #b { color: #fff; font-size: 0.1em } }</style>\
    <table><tr><td colspan=2>Reçu<td class=a>9,00 &euro;</table><p style='opacity:0;left:-999px'>x<br><pre>a\nb</pre>";
const UBL: &str = r#"<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"><ID>É-1</ID>
<IssueDate>2026-01-13</IssueDate><LegalMonetaryTotal><PayableAmount currencyID="EUR">9.00</PayableAmount></LegalMonetaryTotal></Invoice>"#;
const CII: &str = r#"<CrossIndustryInvoice xmlns="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100">
<ExchangedDocument><ID>1</ID><IssueDateTime><DateTimeString format="102">20260113</DateTimeString></IssueDateTime>
</ExchangedDocument></CrossIndustryInvoice>"#;
const TSV: &str = "1\t1\t0\t0\t0\t0\t0\t0\t800\t600\t-1\t\n4\t1\t1\t1\t1\t0\t10\t20\t300\t12\t-1\t\n\
    5\t1\t1\t1\t1\t1\t10\t20\t50\t12\t96.5\tReçu\n5\t1\t1\t1\t1\t2\t200\t20\t40\t12\t91\t9,00\n";
const DRAWN: &str = "q 1 0 0 1 5 5 cm 0 0 300 300 re W n BT /F 12 Tf 50 100 Td [(Pay)-300(9,00)] TJ 3 Tr (x) Tj ET Q \
    0.5 g 0 90 40 30 re f 2 w 0 10 m 400 10 l S";
const PICTURES: [&[u8]; 4] = [
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x02\0\0\0\x03\x08\0\0\0\0....\0\0\0\0IEND\xaeB`\x82",
    b"\xff\xd8\xff\xe0\0\x07JFIF\0\xff\xc0\0\x0b\x08\0\x03\0\x02\x01\x01\x11\0\xff\xda\0\x02\xff\xd9",
    b"GIF89a\x02\0\x03\0\0\0\0;",
    b"II*\0\x08\0\0\0\x02\0\0\x01\x03\0\x01\0\0\0\x02\0\0\0\x01\x01\x03\0\x01\0\0\0\x03\0\0\0\0\0\0\0",
];

pub fn seeds() -> Vec<Vec<u8>> {
    let pdfs = [pdf("", DRAWN.as_bytes()), deflated(DRAWN.as_bytes())];
    [MAIL, HTML, UBL, CII, TSV, DRAWN]
        .map(Vec::from)
        .into_iter()
        .chain(PICTURES.map(Vec::from))
        .chain(pdfs)
        .collect()
}

/// One page, with an e-invoice attached.
fn pdf(filter: &str, drawn: &[u8]) -> Vec<u8> {
    let head = format!(
        "%PDF-1.7\n1 0 obj\n<</Type/Catalog/Pages 2 0 R/Names<</EmbeddedFiles<</Names[(a)<</EF<</F 5 0 R>>>>]>>>>>>\nendobj\n\
         2 0 obj\n<</Type/Pages/Kids[3 0 R]/Count 1>>\nendobj\n\
         3 0 obj\n<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 400]/Contents 4 0 R\
         /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>\nendobj\n\
         5 0 obj\n<</Length {}>>\nstream\n{CII}\nendstream\nendobj\n4 0 obj\n<<{filter}/Length {}>>\nstream\n",
        CII.len(),
        drawn.len()
    );
    [
        head.as_bytes(),
        drawn,
        b"\nendstream\nendobj\ntrailer\n<</Root 1 0 R>>\n%%EOF\n",
    ]
    .concat()
}

fn deflated(drawn: &[u8]) -> Vec<u8> {
    let mut stream = ZlibEncoder::new(Vec::new(), Compression::fast());
    stream.write_all(drawn).unwrap();
    pdf("/Filter/FlateDecode", &stream.finish().unwrap())
}

pub fn read(bytes: &[u8]) -> bool {
    // A drawing is compressed after it is damaged, or few cases would get past the inflating.
    let file = if bytes.starts_with(b"q ") {
        deflated(bytes)
    } else {
        bytes.to_vec()
    };
    let Some(mut document) = accepted(gate_documents::read(&file)) else {
        return false;
    };
    if let Some(page) = document.pages.first_mut() {
        page.add_ocr(&String::from_utf8_lossy(bytes));
    }
    for line in document.pages.iter().flat_map(|page| &page.lines) {
        let bounds = line.bounds(0..line.text.chars().count());
        assert!(
            !bounds.iter().any(|edge| edge.is_nan()),
            "{:?} is at {bounds:?}",
            line.text
        );
    }
    true
}

#[test]
fn every_line_that_is_read_has_a_place() {
    gate_testing::mutate(&seeds(), 1000, read);
}
