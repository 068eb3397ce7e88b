//! Drafted bills anchor each in one source, which is their supplier's.

use gate_core::{Artifact, Context, Location};
use gate_provenance::{Draft, ProvenanceConfig, ProvenanceGate, Supplier};

use crate::block_on;

const BELLS: &str = "\
Fonderie Oriel                  Facture n° FO-12
TVA FR 11 123 456 782

Client :
Orgues Fictives

Cloche                          300,00
Battant                          50,00
                    Total TTC   350,00 EUR
";
const RENT: &str = "Régie Valon      Facture n° 77\n\nLoyer     900,00\nTotal TTC     900,00\n";

fn named(name: &str) -> Supplier {
    let mut supplier = Supplier::default();
    supplier.names = vec![name.to_owned()];
    supplier
}

/// `lines` are descriptions and amounts.
fn bill(supplier: Supplier, number: &str, lines: &[(&str, &str)], total: &str) -> Draft {
    let mut draft = Draft::new(number.to_owned(), Location::new("m.json"), supplier).unwrap();
    let mut claim = |name: &str, kind, value: &str| {
        let spellings = Vec::from_iter(value.split_terminator('|').map(str::to_owned));
        draft.claim(name, kind, &spellings, None).unwrap();
    };
    claim("number", "reference", number);
    for (index, (description, amount)) in lines.iter().enumerate() {
        claim(&format!("lines.{index}.description"), "text", description);
        claim(&format!("lines.{index}.amount"), "amount", amount);
    }
    claim("total", "amount", total);
    draft
}

fn messages(drafts: Vec<Draft>) -> Vec<String> {
    let sources = [("rent.txt", RENT), ("bells.txt", BELLS)];
    let sources = sources.map(|(name, text)| Artifact::from_bytes(name, text));
    let config = ProvenanceConfig::default();
    let cx = Context::new();
    let outcome = block_on(ProvenanceGate.check_drafts(drafts, sources.into(), &config, &cx));
    let findings = outcome.unwrap().findings;
    findings.into_iter().map(|own| own.message).collect()
}

#[track_caller]
fn fails_once(draft: Draft, expected: &str) {
    let found = messages(vec![draft]);
    assert!(found.len() == 1 && found[0].contains(expected), "{found:?}");
}

#[test]
fn each_bill_is_within_one_source() {
    let lines = [("Cloche", "250.00|300.00"), ("Battant", "50.00")];
    let bells = bill(named("Fonderie Oriel"), "FO-12", &lines, "350.00");
    let rent = |total| bill(named("Regie Valon"), "77", &[], total);
    assert_eq!(messages(vec![bells, rent("900.00")]), [""; 0]);

    fails_once(rent("350.00"), "77, total: 350.00 is not in the source");
    fails_once(rent(""), "77, total is missing from the draft");
    fails_once(
        bill(named("Nobody"), "N-1", &[("Hay", "1.00")], "1.00"),
        "neither it nor Nobody",
    );
}

#[test]
fn the_supplier_is_the_seller() {
    let from = |supplier| bill(supplier, "FO-12", &[], "350.00");
    fails_once(
        from(named("Régie Valon")),
        "supplier: Régie Valon is not in the source",
    );
    fails_once(from(named("Orgues Fictives")), "is not the seller");

    let mut short = named("Oriel");
    assert_eq!(messages(vec![from(short.clone())]), [""; 0]);
    short.namesakes.push("Fonderie Oriel".to_owned());
    fails_once(from(short), "part of Fonderie Oriel");

    let mut renamed = named("Oriel Holding");
    renamed.vat_id = Some("FR11123456782".to_owned());
    assert_eq!(messages(vec![from(renamed)]), [""; 0]);
    let mut namesake = named("Fonderie Oriel");
    namesake.vat_id = Some("FR40303265045".to_owned());
    fails_once(from(namesake), "and the seller another");
}

#[test]
fn a_credit_note_and_an_invoice_do_not_pass_for_each_other() {
    let passes = |title: &str, printed: &str, drafted: &str| {
        let text = format!("Régie Valon\n{title} A-7\n\nTotal TTC     {printed}\n");
        let drafts = vec![bill(named("Régie Valon"), "A-7", &[], drafted)];
        let sources = vec![Artifact::from_bytes("note.txt", text)];
        let config = ProvenanceConfig::default();
        let cx = Context::new();
        let outcome = block_on(ProvenanceGate.check_drafts(drafts, sources, &config, &cx));
        outcome.unwrap().findings.is_empty()
    };
    let credit = "-90.00|90.00";
    for title in ["AVOIR N° :", "Facture d'avoir n°", "Credit note"] {
        assert!(passes(title, "90,00", credit), "{title}");
        assert!(!passes(title, "90,00", "90.00"), "{title}");
    }
    assert!(passes("Facture n°", "90,00", "90.00"));
    assert!(passes("Facture n°", "-90,00", credit));
    assert!(!passes("Facture n°", "90,00", credit));

    for title in [
        "AVOIR\n\nN°",
        "Credit Note\nInvoice no.",
        "A V O I R      N°",
    ] {
        assert!(passes(title, "90,00", credit), "{title}");
        assert!(!passes(title, "90,00", "90.00"), "{title}");
    }
    for title in [
        "DEVIS\n\nN°",
        "Pro-forma invoice\nInvoice no.",
        "Lieferschein\nNr.",
    ] {
        assert!(!passes(title, "90,00", "90.00"), "{title}");
        assert!(!passes(title, "90,00", credit), "{title}");
    }
    for title in [
        "FACTURE\nDevis\nD-3\n\nFacture n°",
        "Quote:\nQ-3\n\nInvoice no.",
    ] {
        assert!(passes(title, "90,00", "90.00"), "{title}");
    }
    assert!(!passes("FACTURE\n\nN°", "90,00", credit));
}

#[test]
fn lines_may_not_trade_their_amounts() {
    let lines = [("Cloche", "50.00"), ("Battant", "300.00")];
    let found = messages(vec![bill(
        named("Fonderie Oriel"),
        "FO-12",
        &lines,
        "350.00",
    )]);
    assert_eq!(found.len(), 2, "{found:?}");
    assert!(
        found
            .iter()
            .all(|message| message.ends_with("is on another line"))
    );
}

#[test]
fn a_total_is_in_the_currency_of_the_books() {
    let in_books_of = |currency: &str, mut draft: Draft| {
        draft.home_currency = Some(currency.to_owned());
        draft
    };
    let bells = bill(named("Fonderie Oriel"), "FO-12", &[], "350.00");
    let rent = bill(named("Régie Valon"), "77", &[], "900.00");
    let drafts = vec![in_books_of("EUR", bells.clone()), in_books_of("CHF", rent)];
    assert_eq!(messages(drafts), [""; 0]);
    fails_once(
        in_books_of("CHF", bells),
        "is drafted in CHF, and is in EUR",
    );
}

/// What is said of a bell for 480 that is drafted with this quantity.
fn with_quantity(name: &str, text: String, quantity: &str) -> Vec<String> {
    let mut draft = bill(named("Oriel"), "A-7", &[("Cloche", "480.00")], "480.00");
    draft.quantities.insert(0, quantity.parse().unwrap());
    let sources = vec![Artifact::from_bytes(name, text)];
    let config = ProvenanceConfig::default();
    let cx = Context::new();
    let outcome = block_on(ProvenanceGate.check_drafts(vec![draft], sources, &config, &cx));
    let findings = outcome.unwrap().findings.into_iter();
    let messages = findings.map(|own| own.message);
    messages.filter(|own| own.contains("lines.0")).collect()
}

#[test]
fn a_line_has_the_quantity_that_its_row_prints() {
    let found = |row: &str, quantity| {
        let text = format!("Oriel\nFacture n° A-7\n\n{row}\n\nTotal TTC     480,00\n");
        with_quantity("bill.txt", text, quantity)
    };
    for row in [
        "Cloche     4     120,00     480,00",
        "1     Cloche     120,00 €     4,00     20 %     480,00 €",
        "Cloche     4 x 120,00     480,00",
        "Cloche     4     150,00     20%     480,00",
        "Cloche\nen bronze     4     120,00     480,00",
    ] {
        assert_eq!(found(row, "4"), [""; 0], "{row}");
        let wrong = found(row, "1");
        assert!(
            wrong.len() == 1 && wrong[0].contains("quantity of 1"),
            "{row}: {wrong:?}"
        );
    }
    for row in [
        "Cloche     480,00",
        "3     Cloche     480,00",
        "Cloche     1     480,00     480,00",
        "Cloche     480,00\nBattant     4     120,00     480,00",
    ] {
        assert_eq!(found(row, "1"), [""; 0], "{row}");
    }
}

#[test]
fn a_line_has_the_quantity_of_its_e_invoice() {
    let ubl = r#"<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2">
        <ID>A-7</ID><InvoiceLine><InvoicedQuantity>4</InvoicedQuantity>
        <LineExtensionAmount currencyID="EUR">480.00</LineExtensionAmount>
        <Item><Name>Cloche</Name></Item></InvoiceLine></Invoice>"#;
    assert_eq!(with_quantity("bill.xml", ubl.to_owned(), "4"), [""; 0]);
    let wrong = with_quantity("bill.xml", ubl.to_owned(), "1");
    assert!(
        wrong.len() == 1 && wrong[0].contains("the source has 4"),
        "{wrong:?}"
    );
}
