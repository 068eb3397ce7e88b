use crate::{balances, entries, error, statement};

#[test]
fn the_balances_tell_whether_a_fee_is_on_top_of_its_amount() {
    let on_top = "2026-03-02 900.00, 2026-03-09 -600.00, 2026-03-09 -6.00";
    let included = "2026-03-02 900.00, 2026-03-09 -600.00";
    for (fee, balance, wanted) in [
        ("6,00", "1294,00", on_top),
        ("-6,00", "1294,00", on_top),
        ("6,00", "1300,00", included),
    ] {
        let read = statement(format!(
            "Date;Libellé;Montant;Frais (EUR);Solde\n2026-03-02;A;900,00;;1900,00\n\
             2026-03-09;B;-600,00;{fee};{balance}\n"
        ));
        assert_eq!(entries(&read), wanted);
        let closing = balance.replace(',', ".");
        assert_eq!(
            balances(&read),
            format!("opening 1000.00, closing {closing}")
        );
    }

    let newest_first = statement(
        "Date,Amount,Fee,Balance\n2026-03-09,-600.00,6.00,1294.00\n2026-03-02,900.00,0,1900.00\n",
    );
    assert_eq!(balances(&newest_first), "opening 1000.00, closing 1294.00");
}

#[test]
fn with_no_balance_a_fee_is_on_top_unless_the_bank_is_known_to_include_it() {
    let file = "ID,Date,Amount,Total fees\nT-1,2026-03-09,-600.00,6.00\n";
    assert_eq!(
        entries(&statement(file)),
        "2026-03-09 -600.00, 2026-03-09 -6.00"
    );

    let wise = statement(format!("TransferWise {file}"));
    assert_eq!(entries(&wise), "2026-03-09 -600.00");
    assert_eq!(wise.transactions[0].included_fee, "6".parse().ok());

    assert!(error(file.replace("6.00", "6.O0")).starts_with("line 2 "));
}

#[test]
fn a_card_owes_what_is_not_marked_as_a_credit() {
    for file in [
        "Date,Description,Amount\n2026-03-02,Hotel,80.00\n2026-03-09,Thank you,50.00 CR\n",
        "Date,Description,Amount,\n2026-03-02,Hotel,80.00,\n2026-03-09,Thank you,50.00,CR\n",
    ] {
        assert_eq!(
            entries(&statement(file)),
            "2026-03-02 -80.00, 2026-03-09 50.00"
        );
    }
}

#[test]
fn wises_history_has_an_account_for_each_currency() {
    let file = "ID,Status,Direction,Created on,Finished on,Source fee amount,Source fee currency,\
        Target fee amount,Target fee currency,Source name,Source amount (after fees),\
        Source currency,Target name,Target amount (after fees),Target currency,Reference\n\
        T-1,COMPLETED,OUT,2026-03-01 09:00:00,2026-03-02 09:00:00,0.50,EUR,,,Us,80.0,EUR,Hive,100.0,USD,F-1\n\
        T-2,COMPLETED,IN,2026-03-03 09:00:00,2026-03-03 09:00:00,,,,,Fern,900,EUR,Us,900,EUR,\n\
        B-3,COMPLETED,NEUTRAL,2026-03-04 09:00:00,2026-03-04 09:00:00,1.00,EUR,,,Us,40,EUR,Us,50,USD,\n\
        T-4,CANCELLED,OUT,2026-03-05 09:00:00,,,,,,Us,7,EUR,Hive,7,EUR,\n";
    let read = statement(file);
    let booked = read.transactions.iter().filter(|entry| !entry.is_pending);
    let booked =
        booked.map(|entry| format!("{} {}", entry.amount, entry.account.as_ref().unwrap()));
    assert_eq!(
        Vec::from_iter(booked).join(", "),
        "-80.00 EUR, -0.50 EUR, 900.00 EUR, -40.00 EUR, -1.00 EUR, 50.00 USD"
    );
    assert!(entries(&read).starts_with("2026-03-02 "));
    for name in ["Total", ""] {
        let summed = statement(format!("{file}{name},,,,,1.50,,,,,1027,,,1057,,\n"));
        assert_eq!(entries(&summed), entries(&read));
    }
    assert!(error(format!("{file}T-5,,,,,,,,,,9,EUR,,9,EUR,\n")).contains("date"));
    assert!(error(file.replace("CANCELLED", "ODD")).contains("not a valid status"));
}
