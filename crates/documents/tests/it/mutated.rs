//! Damaged files of every kind, and damaged OCR output.

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};
use gate_testing::accepted;

use crate::packages;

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

const FORWARD: &str = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=y\n\n--y\n\
    Content-Type: message/rfc822\n\nSubject: a\n\nb\n--y\nContent-Type: text/plain; charset=latin1\n\
    Content-Transfer-Encoding: quoted-printable\n\nRe=E7u\n--y--\n";
const XML: &str = "<?xml version='1.0'?><o xmlns:a='b' n='1'><!-- c --><l q='2'>Thé &amp; <b>9,00</b></l><l><![CDATA[x]]></l></o>";
const JSON: &str =
    r#"{"a": [{"b": -1.5e3, "c": "Th\u00e9\n\ud83d\ude00"}, [true, null]], "d": {}}"#;
const CSV: &str = "Stock\nDepot,Vans,Note\r\nNorth,14,\"a \"\"b\"\"\nc\"\n";
const TEXT: &str = "Reçu 12\r\n\tTotal  9,00 €\rﬁn";
const MARKDOWN: &str = "# Reçu\n\n> - **a** `b` ~~c~~ [d](e) ![f](g) &amp;[^1] <!-- h -->\n\n|a|b|\n|-|-|\n|1|2|\n\n[^1]: i\n\n```\nj\n```\n";
const MARKDOWN_WITH_HTML: &str = "# Reçu\n\n<div hidden>\n\n*a*\n\n</div>\n\n1. b<br>~~c~~\n";
/// The content of two parts, with a form feed between them.
const DOCX: &str = "<p><pPr><pStyle val='a'/></pPr><r><rPr><color val='FFFFFF' themeColor='text1' themeTint='80'/><sz val='20'/></rPr>\
    <t>9,00</t><tab/><fldChar fldCharType='begin'/><fldChar fldCharType='end'/><pict><txbxContent><p/></txbxContent></pict></r>\
    <del><r><delText>x</delText></r></del></p><tbl><tblPr><tblLook val='04A0'/></tblPr><tr><tc><tcPr><gridSpan val='2'/>\
    <shd val='pct20' fill='000080'/></tcPr><p><r><t>a</t></r></p></tc></tr></tbl>\x0c\
    <style styleId='a'><basedOn val='b'/><rPr><strike val='0'/></rPr></style><style styleId='b'><rPr><vanish/></rPr></style>";
const XLSX: &str = "<cols><col min='3' max='4' hidden='1'/></cols><sheetData><row r='2'><c r='A2' s='0'><v>-1234.5</v></c>\
    <c s='1'><v>45000.5</v></c><c t='s'><v>0</v></c><c t='inlineStr'><is><r><t>a_x000D_</t></r></is></c></row></sheetData>\
    <mergeCells><mergeCell ref='C2:D3'/></mergeCells>\x0c\
    <numFmts><numFmt numFmtId='164' formatCode='[>9]#,##0.0#,%_);[Red][$€-40C]\\(0\\);\"a\";@'/>\
    <numFmt numFmtId='165' formatCode='d mmm yyyy [h]:mm:ss AM/PM'/></numFmts><fonts><font><color indexed='8' tint='0.1'/></font></fonts>\
    <cellXfs><xf numFmtId='164'/><xf numFmtId='165'/></cellXfs>";

/// Each has a fuzz target of its name.
#[cfg(test)]
const READERS: [&str; 10] = [
    "csv", "docx", "html", "json", "mail", "markdown", "pdf", "scans", "xlsx", "xml",
];

pub fn seeds_of(reader: &str) -> Vec<Vec<u8>> {
    let texts = |texts: &[&str]| Vec::from_iter(texts.iter().copied().map(Vec::from));
    match reader {
        "csv" => texts(&[CSV, TEXT]),
        "docx" => vec![DOCX.into(), packages::docx("<p/>", "")],
        "html" => texts(&[HTML]),
        "json" => texts(&[JSON]),
        "mail" => texts(&[MAIL, FORWARD]),
        "markdown" => texts(&[MARKDOWN, MARKDOWN_WITH_HTML]),
        "pdf" => vec![
            DRAWN.into(),
            pdf("", DRAWN.as_bytes()),
            deflated(DRAWN.as_bytes()),
        ],
        "scans" => [texts(&[TSV]), PICTURES.map(Vec::from).into()].concat(),
        "xlsx" => vec![XLSX.into(), packages::xlsx("", "")],
        "xml" => texts(&[UBL, CII, XML]),
        _ => unreachable!("{reader} is no reader"),
    }
}

/// A drawing or a part is packed after it is damaged, or few cases would get past the unpacking.
fn packed(reader: &str, bytes: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(bytes);
    match (reader, text.split_once('\x0c')) {
        ("pdf", _) if bytes.starts_with(b"q ") => deflated(bytes),
        _ if bytes.starts_with(b"PK") => bytes.to_vec(),
        ("docx", Some((body, styles))) => packages::docx(body, styles),
        ("xlsx", Some((sheet, styles))) => packages::xlsx(sheet, styles),
        _ => bytes.to_vec(),
    }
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

pub fn read_as(reader: &str, bytes: &[u8]) -> bool {
    let file = packed(reader, bytes);
    // An extension keeps a damaged text with its reader, and without one it must be recognised.
    let name = if bytes.len().is_multiple_of(4) {
        String::new()
    } else {
        format!("a.{reader}")
    };
    let Some(mut document) = accepted(gate_documents::read_named(&name, &file)) else {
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
        if let Some(offsets) = line.offsets(0..line.text.chars().count()) {
            assert!(
                offsets.start <= offsets.end && offsets.end <= file.len(),
                "{offsets:?}"
            );
        }
    }
    true
}

#[test]
fn every_line_that_is_read_has_a_place() {
    for reader in READERS {
        gate_testing::mutate(&seeds_of(reader), 150, |bytes| read_as(reader, bytes));
    }
}
