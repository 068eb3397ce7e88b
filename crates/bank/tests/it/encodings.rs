use encoding_rs::{Encoding, ISO_8859_15, WINDOWS_1252};

use crate::{entries, error, statement};

const CSV: &str =
    "Date;Libellé;Montant\n02/01/2025;Café;\u{2212}1\u{a0}200,50\n13/01/2025;Loyer ¿;5,00\n";

fn encoded(text: &str, charset: &'static Encoding) -> Vec<u8> {
    charset.encode(text).0.into_owned()
}

/// UTF-8, but for `¿`, which becomes one byte.
fn with_stray_byte(text: &str) -> Vec<u8> {
    let (before, after) = text.split_once('¿').unwrap();
    [before.as_bytes(), b"\xe9", after.as_bytes()].concat()
}

fn camt(declaration: &str, text: &str) -> String {
    format!(
        "{declaration}\n<Document><BkToCstmrStmt><Stmt><Ntry><Amt>5</Amt><CdtDbtInd>CRDT</CdtDbtInd>\n\
         <AddtlNtryInf>{text}</AddtlNtryInf></Ntry></Stmt></BkToCstmrStmt></Document>"
    )
}

fn ofx(header: &str, text: &str) -> String {
    format!(
        "OFXHEADER:100 {header}\n<OFX><STMTRS><STMTTRN><TRNAMT>5<DTPOSTED>20250102\n\
         <MEMO>{text}</STMTTRN></STMTRS></OFX>"
    )
}

fn description(file: Vec<u8>) -> String {
    statement(file).transactions.remove(0).description
}

#[test]
fn a_stray_byte_in_utf8_is_refused_with_its_line() {
    assert_eq!(
        entries(&statement(CSV)),
        "2025-01-02 -1200.50, 2025-01-13 5.00"
    );

    let files = [
        CSV.to_owned(),
        "Date;Text;Amount\n02/01/2025;A;1\u{a0}200,50\n13/01/2025;¿;5,00\n".to_owned(),
        "Date;Text;Amount\n02/01/2025;A;\u{2212}12,50\n13/01/2025;¿;5,00\n".to_owned(),
        "\u{feff}Date;Text;Amount\n02/01/2025;A;12,50\n13/01/2025;¿;5,00\n".to_owned(),
        ":20:1\n:25:Société\n:28C:¿\n:60F:C250101EUR1,00\n:62F:C250101EUR1,00\n-".to_owned(),
        "{\"transactions\": [\n{\"side\": \"debit\", \"amount\": 5,\n\"label\": \"¿\"}]}"
            .to_owned(),
        camt("", "¿"),
        camt("<?xml version='1.0' encoding='UTF-8'?>", "¿"),
        ofx("ENCODING:UTF-8 CHARSET:NONE", "¿"),
        ofx("ENCODING:USASCII CHARSET:1252", "Café ¿"),
    ];
    for file in files {
        let error = error(with_stray_byte(&file));
        assert!(error.starts_with("line 3 "), "{error}");
        assert!(error.contains("not valid UTF-8"), "{error}");
    }
}

#[test]
fn a_stray_byte_anywhere_never_gives_another_statement() {
    for at in 0..=CSV.len() {
        for stray in [0x80, 0x96, 0xa0, 0xc3, 0xe9, 0xff] {
            let mut file = CSV.as_bytes().to_vec();
            file.insert(at, stray);
            assert!(
                !matches!(gate_bank::read(&file), Some(Ok(_))),
                "{stray:x} at {at}"
            );
        }
    }
}

#[test]
fn windows_1252_reads_even_where_it_is_utf8_by_chance() {
    let file =
        "Date;Libellé;Montant\n02/01/2025;DÉBITÉ\u{a0}: «\u{a0}café\u{a0}»;-1\u{a0}200,50 €\n";
    let read = statement(encoded(file, WINDOWS_1252));
    assert_eq!(entries(&read), "2025-01-02 -1200.50");
    assert_eq!(read.transactions[0].description, "DÉBITÉ : « café »");
}

#[test]
fn xml_and_ofx_follow_their_declaration() {
    let text = "Œuvre à 5 €";
    let files = [
        (
            camt("<?xml version=\"1.0\" encoding=\"ISO-8859-15\"?>", text),
            ISO_8859_15,
        ),
        (
            camt("<?xml version='1.0' encoding='windows-1252'?>", text),
            WINDOWS_1252,
        ),
        (ofx("ENCODING:USASCII CHARSET:8859-15", text), ISO_8859_15),
        (ofx("ENCODING:USASCII CHARSET:1252", text), WINDOWS_1252),
        (ofx("ENCODING:USASCII CHARSET:NONE", text), WINDOWS_1252),
    ];
    for (file, charset) in files {
        assert_eq!(description(encoded(&file, charset)), text);
    }

    let unknown = encoded(&ofx("CHARSET:850", text), WINDOWS_1252);
    assert!(error(unknown).contains("`850`, the charset that it declares"));
}

#[test]
fn ofx_text_has_its_entities_decoded_once() {
    let file = ofx("", "Caf&eacute; AT&T &amp;lt; 1 < 2");
    assert_eq!(description(file.into_bytes()), "Café AT&T &lt; 1 < 2");
}
