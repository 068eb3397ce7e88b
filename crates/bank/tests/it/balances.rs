use crate::{balances, entries, statement};

const TABLE: &str = "Date;Libellé;Débit;Crédit\n05/02/2026;VIR SOLDE FACTURE 12;;3 000,00\n13/02/2026;SOLDE FACTURE 13;1 200,00;\n";

/// The balances, or why there is none.
fn balances_of(file: String) -> String {
    let read = statement(&file);
    assert_eq!(
        entries(&read),
        "2026-02-05 3000.00, 2026-02-13 -1200.00",
        "{file}"
    );
    balances(&read)
        + &String::from_iter(
            read.unused_balances
                .iter()
                .map(|unused| format!("{:?}", unused.cause)),
        )
}

#[test]
fn a_title_or_a_footer_gives_its_balance_or_a_cause() {
    for (row, wanted) in [
        ("Solde débiteur au 28/02/2026;6 900,00", "closing -6900.00"),
        ("Solde au 28/02/2026;6 900,00;Débiteur", "closing -6900.00"),
        ("Solde au 28/02/2026;6 900,00;D", "closing -6900.00"),
        ("Solde au 28/02/2026;6 900,00 D", "closing -6900.00"),
        ("Solde au 28/02/2026 : -6 900,00 €", "closing -6900.00"),
        ("Solde (D);6 900,00", "closing -6900.00"),
        ("Solde : 6 900,00 D au 28/02/2026", "closing -6900.00"),
        ("Solde;6 900,00;Débiteur;12345", "closing -6900.00"),
        ("Solde;6 900,00;Débit;1 200,00", "closing 6900.00"),
        ("Solde débiteur;-6 900,00", "closing -6900.00"),
        ("Solde au 28/02/2026 à 12h30;6 900,00", "closing 6900.00"),
        (
            "Balance as of 28/02/2026 12:30 PM;6 900,00",
            "closing 6900.00",
        ),
        (
            "Solde du compte courant au 28/02/2026;6 900,00",
            "closing 6900.00",
        ),
        (
            "Solde du compte n° 12345 au 28/02/2026;6 900,00",
            "closing 6900.00",
        ),
        (
            "Solde au 28/02/2026 : 6 900,00 € créditeur",
            "closing 6900.00",
        ),
        (
            "Solde au 28/02/2026;6 900,00 (créditeur)",
            "closing 6900.00",
        ),
        ("Solde au 28 février 2026 6 900,00 €", "closing 6900.00"),
        ("Solde au 28/02/2026 en EUR 6 900,00", "closing 6900.00"),
        ("Nouveau solde 6 900 €", "closing 6900.00"),
        ("Solde au;28/02/2026;6 900,00", "closing 6900.00"),
        ("Solde au;28/02/2026;6 900,00;", "closing 6900.00"),
        ("Solde final;EUR;6 900,00", "closing 6900.00"),
        (
            "Solde créditeur au 28/02/2026;;6 900,00;",
            "closing 6900.00",
        ),
        (
            "Solde au 28/02/2026;6 900,00;Compte;00012345678",
            "closing 6900.00",
        ),
        (
            "Compte;00012345678;Solde au 28/02/2026;6 900,00",
            "closing 6900.00",
        ),
        (
            "Solde au 28/02/2026;6 900,00;Découvert autorisé;500,00",
            "closing 6900.00",
        ),
        ("Solde au 28/02/2026;6 900,00 Cr.", "closing 6900.00"),
        ("Solde au 28/02/2026 : 6 900,00 €.", "closing 6900.00"),
        ("Solde au 28/02/2026 : 6 900,00 € *", "closing 6900.00"),
        (
            "Solde initial;5 000,00;Solde final;6 900,00",
            "opening 5000.00, closing 6900.00",
        ),
        (
            "Solde initial;5 000,00;D;Solde final;6 900,00;C",
            "opening -5000.00, closing 6900.00",
        ),
        ("Solde au 28/02/2026 12h30", "NoAmount"),
        ("Solde du compte : 30006 00001 12345678901 89", "NoAmount"),
        ("Solde au 28/02/2026;Err:502", "UnclearAmount"),
        ("Solde au 28/02/2026;N/A", "UnclearAmount"),
        ("Solde créditeur;-6 900,00", "UnclearAmount"),
        ("Solde;5 000,00;6 900,00", "UnclearAmount"),
        ("Solde disponible;6 900,00", "NotBooked"),
        ("Solde prévisionnel;;;6 900,00", "NotBooked"),
        ("Available balance;6 900,00", "NotBooked"),
        ("Solde du livret;;;6 900,00", "UnknownWords"),
    ] {
        assert_eq!(
            balances_of(format!("{row}\n{TABLE}")),
            wanted,
            "above: {row}"
        );
        assert_eq!(
            balances_of(format!("{TABLE}{row}\n")),
            wanted,
            "below: {row}"
        );
    }
}

#[test]
fn only_a_row_of_the_table_takes_the_sign_of_its_column() {
    for row in [
        "Solde au 28/02/2026;;6 900,00;",
        "28/02/2026;Nouveau solde;6 900,00;",
        ";Solde final;6 900,00;0,00",
    ] {
        assert_eq!(
            balances_of(format!("{TABLE}{row}\n")),
            "closing -6900.00",
            "{row}"
        );
    }
    assert_eq!(
        balances_of(format!("Solde au 28/02/2026;;6 900,00;\n{TABLE}")),
        "closing 6900.00"
    );
}

#[test]
fn the_amount_may_stand_before_the_label() {
    let read =
        statement("Date;Montant;Libellé\n13/02/2026;5,00;A\n28/02/2026;-6 900,00;Nouveau solde\n");
    assert_eq!(
        (entries(&read).as_str(), balances(&read).as_str()),
        ("2026-02-13 5.00", "closing -6900.00")
    );
}
