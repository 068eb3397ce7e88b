use gate_bank::read;

use crate::{balances, entries, error, statement};

pub const FRENCH: &str = "Compte;FR76 0000 0000 0000 0000 0000 011\r\nSolde au 31/01/2025 1 087,50 €\r\n\r
DATE;LIBELLÉ;Débit euros;Crédit euros\r\n01/01/2025;ANCIEN SOLDE;;100,00\r\n02/01/2025;\"TOTAL\r\nENERGIES\";12,50;\r
;Station 4;;\r\n13/01/2025;SOLDE FACTURE 12;;1 000,00\r\n;Total des opérations;12,50;1 000,00\r\n;;12,50;1 000,00\r
Document non contractuel\r\n";

#[test]
fn titles_and_footers_are_no_transactions_in_any_encoding() {
    let latin = Vec::from_iter(
        FRENCH
            .chars()
            .map(|c| if c == '€' { 0x80 } else { c as u8 }),
    );
    let wide = Vec::from_iter(
        format!("\u{feff}{FRENCH}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    for file in [
        FRENCH.into(),
        format!("\u{feff}{FRENCH}").into_bytes(),
        latin,
        wide,
    ] {
        let read = statement(file);
        assert_eq!(entries(&read), "2025-01-02 -12.50, 2025-01-13 1000.00");
        assert_eq!(balances(&read), "closing 1087.50, opening 100.00");
        let first = &read.transactions[0];
        assert_eq!(
            (first.description.as_str(), first.line),
            ("TOTAL ENERGIES Station 4", Some(6))
        );
        assert_eq!(
            first.account.as_deref(),
            Some("FR7600000000000000000000011")
        );
        assert_eq!(
            (first.currency.as_deref(), read.is_day_order_guessed),
            (Some("EUR"), false)
        );
    }
}

#[test]
fn each_layout_gives_the_same_entries() {
    for file in [
        "Datum,Naam / Omschrijving,Af Bij,Bedrag (EUR)\n20250102,A,Af,\"12,50\"\n20250113,B,Bij,\"1000,00\"",
        "Buchungstag;Valuta;Text;Umsatz; \n02.01.25;02.01.25;A;12,50;S\n13.01.25;13.01.25;B;1.000;H\n31.01.25;;Endsaldo;5,00;H",
        "Buchungstag;Wert;Soll;Haben;Waehrung\n02.01.2025;;-12,50;;EUR\n13.01.2025;;;1.000,00;EUR\nKontostand;31.01.2025;;5,00;EUR",
        "F. Valor\tFECHA\tCONCEPTO\tIMPORTE\tSALDO\n\t02/01/2025\tTOTAL\t-12,50 EUR\t1\n\t13/01/2025\tSaldo final\t1.000,00 EUR\t2",
        "Data contabile|Valuta|Causale|Dare|Avere\n2 gen 2025|EUR|A|12,50|0,00\n13-Gen-25|EUR|B|-|1'000,00",
        "Posting Date,Description,Amount\n01/02/2025,A,($12.50)\n01/13/2025,B,\"$1,000.00\"\nTotal,,987.50",
        "sep=,\nDate,Type,Memo,Amount\n2025-01-02 10:00,Debit,TOTAL,12.5\n2025-01-13 11:00,Credit,B,1000",
        "Date,Details,Paid out (£),Paid in (£)\rJan 2 2025,A,12.50,\r13 January 2025,B,,1000.00\r",
        "Date,Details,Value\n02/01/2025,A,12.50 DR\n13/01/2025,B,1000.00 CR",
        "dateOp;dateVal;label;amount\n2025-01-02;;A;-12,5\ndateOp;dateVal;label;amount\n2025-01-13;;B;1 000",
        "Compte;31/01/2025;5,00\n02/01/2025;-12,50;Carte;A\n13/01/2025;1000,00;Virement;B\n",
    ] {
        assert_eq!(
            entries(&statement(file)),
            "2025-01-02 -12.50, 2025-01-13 1000.00",
            "{file}"
        );
    }
}

#[test]
fn each_account_keeps_its_rows() {
    let read = statement(
        "Konto;111\nDatum;Text;Betrag\n13.01.2025;A;-1,00\nEndsaldo;;5,00\nKonto;222\nAnfangssaldo;7,00\nDatum;Text;Betrag\noffen;B;2,00",
    );
    let seen = read
        .transactions
        .iter()
        .map(|entry| (entry.account.as_deref().unwrap(), entry.is_pending));
    assert_eq!(Vec::from_iter(seen), [("111", false), ("222", true)]);
    assert_eq!(
        Vec::from_iter(
            read.balances
                .iter()
                .map(|balance| balance.account.as_deref().unwrap())
        ),
        ["111", "222"]
    );
}

#[test]
fn an_unsettled_day_order_is_flagged() {
    for (amount, expected) in [
        ("-1.00", "2025-02-01 -1.00"),
        ("-$1.00", "2025-01-02 -1.00"),
    ] {
        let read = statement(format!("Date,Text,Amount\n01/02/2025,A,{amount}"));
        assert_eq!(
            (entries(&read).as_str(), read.is_day_order_guessed),
            (expected, true)
        );
    }
}

#[test]
fn no_row_is_dropped() {
    for (row, cause) in [
        ("31/02/2025,A,-1.00,", "not a valid date"),
        ("soon,A,-1.00,", "not a valid date"),
        (",A,-1.00,", "no date"),
        ("14/01/2025,A,1.0O,", "not a valid amount"),
        ("14/01/2025,A,,", "no amount"),
        ("14/01/2025,Total du mois,-9.00,", "a total or a payment"),
        ("14/01/2025,A,-1,50,x", "5 cells"),
        ("14/01/2025,\"A,-1.00,\n15/01/2025,\"B,-1.00,", "quote"),
        ("14/01/2025,\"A", "never closed"),
        ("14/01/2025,A,-1", "stops early"),
    ] {
        let message = error(format!("Date,Text,Amount,Note\n13/01/2025,A,-2.00,\n{row}"));
        assert!(
            message.contains("line 3") && message.contains(cause),
            "{row}: {message}"
        );
    }
    assert!(error("Date;Text;Amount\n13/01/2025;A;1.234").contains("thousands"));
}

#[test]
fn other_documents_are_no_statements() {
    for file in [
        "",
        "Invoice 17\nDate: 31/01/2025\nAmount: 12,50 €",
        "Date;Désignation;Quantité;Prix unitaire;Montant\n31/01/2025;Miel;2;6,25;12,50",
        "Invoice number,Date,Amount,Balance\n17,2025-01-31,12.50,12.50",
        "Rechnung 17\nDatum;Text;Betrag\n31.01.2025;Honig;12,50",
        "JournalCode|EcritureDate|Debit|Credit\nBQ|20250131|12,50|0,00",
        "<Invoice><Note>BkToCstmrStmt</Note></Invoice>",
        r#"{"invoice": 17, "transactions": [{"amount": 12.5}]}"#,
        "%PDF-1.7",
    ] {
        assert!(read(file.as_bytes()).is_none(), "{file}");
    }
}

#[test]
fn a_running_balance_gives_both_ends_if_it_follows_the_amounts() {
    const HEADER: &str = "Date;Libellé;Montant;Solde\n";
    let both = "opening 100.00, closing 103.00";
    for (rows, wanted) in [
        (
            "13/01/2025;A;5,00;105,00\n14/01/2025;B;-2,00;103,00\n",
            both,
        ),
        (
            "14/01/2025;B;-2,00;103,00\n13/01/2025;A;5,00;105,00\n",
            both,
        ),
        (
            "13/01/2025;B;-2,00;103,00\n13/01/2025;A;5,00;105,00\n",
            both,
        ),
        ("13/01/2025;A;3,00;103,00\n", both),
        (
            "13/01/2025;A;1,00;\n13/01/2025;A;4,00;105,00\n14/01/2025;B;-2,00;103,00\n",
            both,
        ),
        (
            &format!("13/01/2025;B;-2,00;103,00\n{HEADER}13/01/2025;A;5,00;105,00\n"),
            both,
        ),
        (
            "13/01/2025;A;3,00;103,00\n31/01/2025;Nouveau solde;;90,00\n",
            "closing 90.00, opening 100.00",
        ),
        ("13/01/2025;A;5,00;105,00\n14/01/2025;B;-2,00;104,00\n", ""),
        // Either row may be the first.
        ("13/01/2025;A;5,00;105,00\n13/01/2025;B;-5,00;100,00\n", ""),
    ] {
        assert_eq!(
            balances(&statement(format!("{HEADER}{rows}"))),
            wanted,
            "{rows}"
        );
    }
}

#[test]
fn a_stated_balance_is_read_or_is_an_error() {
    const ROWS: &str = "Date;Libellé;Montant\n13/01/2025;A;5\n";
    for (title, wanted) in [
        ("Solde initial -1 087,50 €", "opening -1087.50"),
        ("Solde au 31/01/2025 12:30 187,50", "closing 187.50"),
        ("Solde au 31/01/2025 à 12:30", ""),
        ("Solde;31/01/2025;12:30", ""),
        ("Solde janvier 2025", ""),
    ] {
        assert_eq!(
            balances(&statement(format!("{title}\n{ROWS}"))),
            wanted,
            "{title}"
        );
    }
    for (row, cause) in [
        (
            "Solde au 31/01/2025;1 O87,50",
            "\"1 O87,50\" is not a valid amount",
        ),
        ("Solde au 31/01/2025 1,08,7 €", "not a valid amount"),
        ("Solde final;#VALEUR!", "not a valid amount"),
        ("Ancien solde : 1.087", "decimals or thousands"),
    ] {
        for (file, line) in [
            (format!("{row}\n{ROWS}"), "line 1"),
            (format!("{ROWS}{row}\n"), "line 3"),
        ] {
            let message = error(file);
            assert!(
                message.contains(line) && message.contains(cause),
                "{row}: {message}"
            );
        }
    }
}
