use super::*;

pub(super) const XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<comptabilite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="formatA47A-I-VII-1.xsd">
<exercice><DateCloture>2025-12-31</DateCloture>
<journal><JournalCode>VT</JournalCode><JournalLib>Ventes &amp; caf&#233;s</JournalLib>
<ecriture>
<EcritureNum>1</EcritureNum><EcritureDate>2025-02-14</EcritureDate><EcritureLib><![CDATA[Table]]></EcritureLib>
<PieceRef>V1</PieceRef><PieceDate>2025-02-13</PieceDate><ValidDate>2025-02-28T10:00:00</ValidDate>
<ligne><CompteNum>411</CompteNum><CompteLib>Hôtels</CompteLib><Debit>120.5</Debit><Note><a/></Note></ligne>
<ligne><CompteNum>701</CompteNum><CompteLib>Meubles</CompteLib><Montant>120.50</Montant><Sens>C</Sens></ligne>
</ecriture></journal></exercice></comptabilite>
"#;

#[test]
fn each_fault_is_reported_once_at_its_line() {
    let cash_basis = XML.replace("VII-1", "VIII-7").replace(
        "</ValidDate>",
        "</ValidDate><DateRglt>2025-03-01</DateRglt><ModeRglt>CB</ModeRglt>",
    );
    for (file, expected, accepted) in [
        (XML.to_owned(), "", true),
        (
            cash_basis.replace("</ModeRglt>", "</ModeRglt><NatOp/><IdClient/>"),
            "",
            true,
        ),
        (cash_basis, "tcd-only-rejection:5", false),
        (XML.replace("V1", "V|1"), "tcd-only-rejection:7", false),
        (
            XML.replace("?>", &format!("?><!--{:300}-->", "")),
            "tcd-only-rejection:2",
            false,
        ),
        (XML.replace("VII-1", "IX"), "xml-schema:2", false),
        (XML.replace("120.", "120,"), "xml-schema:8", false),
        (XML.replace("2025-02-13", "20250213"), "xml-schema:7", false),
        (XML.replace(">411<", ">41-<"), "xml-schema:8", false),
        (
            XML.replace("<PieceRef>V1</PieceRef>", ""),
            "xml-schema:5",
            false,
        ),
        (
            XML.replace("<PieceRef>V1</PieceRef>", "")
                .replace("</ValidDate>", "</ValidDate><PieceRef>V1</PieceRef>"),
            "xml-schema:7",
            false,
        ),
        (
            XML.replace("<PieceRef>", "<Colour/><PieceRef>"),
            "xml-schema:7",
            false,
        ),
        (
            XML.replace("<Debit>120.5</Debit><Note><a/></Note>", ""),
            "xml-schema:8",
            false,
        ),
        (XML.replace("&amp;", "&secret;"), "xml-schema:4", false),
        (
            XML.split("<ligne><CompteNum>701")
                .next()
                .unwrap()
                .to_owned(),
            "xml-schema:9",
            false,
        ),
        (XML.replace("V1", "V\u{1}"), "xml-schema:7", false),
        (XML.replace("V1", "V & W"), "xml-schema:7", false),
        (format!("\n{XML}"), "xml-schema:2", false),
        (XML.replace("xmlns:xsi", "xmlns"), "xml-schema:2", false),
        (
            XML.replace("<ecriture>", "<ecriture a='1' a='2'>"),
            "xml-schema:5",
            false,
        ),
        (XML.replace("T10:00:00", "T10:99:00"), "xml-schema:7", false),
        (XML.replace("2025-12-31", "2025-06-30"), "file-name:3", true),
        ("<html><table/></html>".to_owned(), "xml-schema:1", false),
        (XML.replace(">V1<", "><"), "field-empty:7", false),
        (
            XML.replace(">V1<", "><").replace('\n', "\r\r\n"),
            "field-empty:7",
            false,
        ),
        (
            XML.replace("120.50", "120").replace('\n', "\r\n"),
            "file-unbalanced:0 entry-unbalanced:5",
            true,
        ),
    ] {
        let outcome = check(file.clone());
        assert_eq!(
            (raised(&outcome).as_str(), tcd_accepts(&outcome)),
            (expected, accepted),
            "{file}"
        );
    }
}

#[test]
fn the_declared_encoding_and_closing_date_are_used() {
    let latin = XML
        .replace("UTF-8", "ISO-8859-15")
        .replace("2025-12-31", "2025-01-31");
    let outcome = check_as("-", encoding_rs::ISO_8859_15.encode(&latin).0, json!({}));
    assert_eq!(raised(&outcome), "date-outside-year:6");
    assert_eq!(
        outcome.tables[0].rows[0],
        ["VT", "Ventes & cafés", "2", "120.50", "120.50"]
    );
    assert_eq!(outcome.tables[2].rows[0][1], "Hôtels");
}

#[test]
fn an_endless_value_is_refused() {
    for filler in ["x", "&#120;"] {
        let file = Artifact::from_bytes(NAME, XML.replace("V1", &filler.repeat((1 << 20) + 9)));
        assert!(
            run(vec![file], json!({}), &Context::new())
                .unwrap_err()
                .to_string()
                .contains("more than 1 MiB")
        );
    }
}

#[test]
fn any_truncation_fails() {
    for length in (0..XML.trim_end().len()).step_by(7) {
        assert_eq!(
            check(&XML.as_bytes()[..length]).verdict,
            gate_core::Verdict::Fail,
            "{length}"
        );
    }
}

#[test]
fn a_wrong_encoding_or_a_provisional_export_is_reported_once() {
    let misencoded = check(encoding_rs::ISO_8859_15.encode(XML).0);
    assert_eq!(
        (
            raised(&misencoded).as_str(),
            &misencoded.summary["totalDebit"]
        ),
        ("encoding:8", &json!("120.50"))
    );
    for blank in ["", "<ValidDate/>"] {
        let outcome = check_as(
            NAME,
            XML.replace("<ValidDate>2025-02-28T10:00:00</ValidDate>", blank),
            json!({"provisional": true}),
        );
        assert_eq!(
            (
                outcome.verdict,
                outcome.counts["fec/provisional"],
                tcd_accepts(&outcome)
            ),
            (gate_core::Verdict::Flag, 1, false)
        );
    }
}

/// Each answer is that of the official schema, as libxml2 applies it.
#[test]
fn the_schema_is_followed_to_the_letter() {
    let by_sens = "<Montant>120.50</Montant><Sens>C</Sens>";
    let debit = "<Debit>120.5</Debit>";
    let valid = [
        ("<Debit>", "<Montantdevise/><Idevise/><Debit>"),
        (
            "<Debit>",
            "<Montantdevise>3,5</Montantdevise><Idevise>USD</Idevise><Debit>",
        ),
        (debit, "<Debit> 1.205E2 </Debit>"),
        (debit, "<Debit>120.5</Debit><Credit/>"),
        (
            debit,
            "<Debit>0</Debit><Credit>0</Credit></ligne><ligne><CompteNum>411</CompteNum><CompteLib>Hôtels</CompteLib><Debit>120.5</Debit><Sens>x</Sens>",
        ),
        ("<Note>", "<Note a='1'>"),
        ("T10:00:00", "T24:00:00+14:00"),
    ];
    for (from, to) in valid {
        let outcome = check(XML.replace(from, to));
        assert_ne!(
            outcome.verdict,
            gate_core::Verdict::Fail,
            "{to}: {}",
            raised(&outcome)
        );
        assert_eq!(outcome.summary["totalDebit"], "120.50", "{to}");
    }

    let invalid = [
        (by_sens, "<Sens>C</Sens><Montant>120.50</Montant>"),
        (by_sens, "<Montant>120.50</Montant><Note/><Sens>C</Sens>"),
        (">C<", "> C<"),
        (">411<", ">411 <"),
        ("<Debit>", "<Idevise/><Montantdevise/><Debit>"),
        (
            "<Debit>",
            "<CompAuxLib>H</CompAuxLib><CompAuxNum>1</CompAuxNum><Debit>",
        ),
        (
            "<CompteLib>Hôtels</CompteLib><Debit>120.5</Debit>",
            "<Debit>120.5</Debit><CompteLib>H</CompteLib>",
        ),
        ("<Note><a/></Note>", "<ecriture/>"),
        ("<ecriture>", "<ecriture id='1'>"),
        ("<PieceRef>", "<PieceRef xmlns='urn:x'>"),
        ("T10:00:00", "T25:00:00"),
        ("T10:00:00", "T10:00:00."),
        ("T10:00:00", "+14:30"),
        ("2025-02-13", "0000-02-13"),
        ("V1", "V]]>"),
    ];
    for (from, to) in invalid {
        let outcome = check(XML.replace(from, to));
        assert_eq!(
            Vec::from_iter(outcome.counts),
            [("fec/xml-schema".to_owned(), 1)],
            "{to}"
        );
    }
}
