use crate::expect;

#[test]
fn net_vat_and_total_are_told_apart_in_any_layout() {
    for text in [
        "Total H.T. 100,00\nT.V.A. 20 % 20,00\nTotal T.T.C. 120,00\nAcompte 50,00\nNet à payer 70,00",
        "Subtotal     100.00\nTax          20.00\nTotal        120.00\nPaid   50.00\nBalance due   70.00",
        "Total 100.00\nVAT 20.00\nAmount due 120.00",
        "Netto      MwSt.     Brutto\n100,00     20,00     120,00",
        "Total TTC 120,00 dont TVA 20,00, soit HT 100,00",
        "Base imponible\n100,00\nIVA\n20,00\nTotal factura\n120,00",
        "100,00   20,00   120,00",
        "Montant : 100,00 € HT et 20 € de TVA, soit 120 € TTC.",
        "HT 100,00 TVA 20,00 TTC 120,00",
        "Terms: Net 70\nSubtotal 100.00\nTax 20.00\nTotal 120.00",
        "<table><tr><th>Excl. btw<th>Btw<th>Totaal incl. btw<tr><td>100,00<td>20,00<td>120,00</table>",
    ] {
        expect(text, "total", "120", "100|20|70|50");
        expect(text, "net_total", "100", "120|20|70");
        expect(text, "vat_total", "20", "100|120");
    }
}

#[test]
fn with_no_vat_the_total_is_the_net() {
    for text in [
        "Total 90,00",
        "Total HT 90,00\nTVA non applicable, art. 293 B",
        "Total TTC 90,00\nTVA 0,00",
        "90,00 €",
    ] {
        expect(text, "total", "90", "");
        expect(text, "net_total", "90", "");
    }
    expect("Total HT 90,00", "total", "", "90");
    expect("Total TTC 90,00", "net_total", "", "90");
}

#[test]
fn an_item_or_one_rate_is_not_the_whole() {
    let text = "Article     Total HT\nTable       100,00\nLivre       200,00\n\nTotal HT    300,00\nTVA 20 %    20,00\nTVA 5,5 %   11,00\nTotal TTC   331,00";
    expect(text, "net_total", "300", "100|200");
    expect(text, "vat_total", "", "20|11");
    let rates = "Subtotal € 250,00\n9% btw over € 200,00   € 18,00\n21% btw over € 50,00   € 10,50\nTotaal € 278,50";
    expect(rates, "net_total", "250", "200|278.50");
    let untaxed = "Design   1,200.00\nLogo   650.00\nTotal   1,850.00\nDeposit   500.00\nBalance due   1,350.00";
    expect(untaxed, "total", "1850", "1200|1350|500");
    expect(untaxed, "vat_total", "", "650");
    let columns = "Netto     MwSt     Endbetrag\n100,00    19,00    119,00\n200,00    14,00    214,00\n300,00    33,00    333,00";
    expect(columns, "total", "333", "119|214");
}

#[test]
fn dates_are_told_by_their_labels() {
    for text in [
        "Date : 13/01/2026   Livraison : 14/01/2026\nÉchéance : 15/02/2026",
        "Invoice date     Shipped        Due date\n13 Jan 2026      14 Jan 2026    15 Feb 2026",
        "Rechnungs-/Lieferdatum 13.01.2026\nZahlbar bis 14.01.2026 mit 2 % Skonto, bis 15.02.2026 ohne Abzug",
        "Lyon, le 13/01/2026\nDate de livraison 14/01/2026, payable au plus tard le 15/02/2026",
        "Rechnung vom 13.01.2026, geliefert: Lieferdatum 14.01.2026. Zahlbar bis 15.02.2026",
    ] {
        expect(text, "issue_date", "2026-01-13", "2026-01-14|2026-02-15");
        expect(text, "due_date", "2026-02-15", "2026-01-13|2026-01-14");
    }
}

#[test]
fn the_buyers_codes_are_not_the_sellers() {
    let text = "Facture client F-7\nCommande n° C-9\n\nVendeur                Client\nAtelier                Boutique\nTVA FR11123456782      TVA FR05987654321";
    expect(text, "number", "F-7", "C-9");
    expect(
        "Room 412\nP.O. Number: 4500012\nInvoice # 10023",
        "number",
        "10023",
        "412|4500012",
    );
    expect(text, "seller_vat", "FR11123456782", "FR05987654321");

    let mail = "Customer\nMail:   a@supplier.example\nVAT:    FR05987654321";
    expect(mail, "seller_vat", "", "FR05987654321");
}

#[test]
fn neither_the_cash_nor_the_change_is_the_total() {
    for text in [
        "Soap   2.40\nTea   4.00\nTOTAL   6.40\nCASH   50.00\nCHANGE   43.60",
        "Savon   2,40\nThé   4,00\nTOTAL   6,40\nESPECES   50,00\nRENDU   43,60",
        "Seife   2,40\nTee   4,00\nSumme   6,40\nGegeben   50,00\nRückgeld   43,60",
        "Subtotal   6.40\nCash   50.00\nChange   43.60",
        "Net total   6.40\nTotal tendered   50.00\nChange due   43.60",
        "Due   6.40\nPay   50.00\nChange   43.60\nTotal includes GST   2.40",
        "Total   6.40\nBanknotes   50.00\nChange   43.60",
        "Total   6.40\nCash   50.00\nBalance   43.60",
        "Total   6.40\nCash   50.00",
        "Total amount   6.40\nTotal amount received   50.00",
        "Soap   2.40\nTea   4.00\nTotal to be paid   6.40",
    ] {
        expect(text, "total", "6.40", "50|43.60|2.40|4");
    }

    let like_vat = "Total   100.00\nCash   120.00\nChange   20.00";
    expect(like_vat, "total", "100", "120|20");
    expect(like_vat, "vat_total", "", "20");
}

#[test]
fn a_part_of_a_payment_or_a_price_proves_no_total() {
    for text in [
        "Lamp   40.00\nRug   60.00\nTotal   100.00\nCard   60.00\nCash   50.00\nChange   10.00",
        "Total   100.00\nVoucher   60.00\nAmount due   40.00\nCash   50.00\nChange   10.00",
        "Wipers   40.00\nTow bar   50.00\nOil change   10.00\nTotal   100.00",
    ] {
        expect(text, "total", "100", "40|50|60|10");
    }
}

#[test]
fn a_total_stands_before_and_after_its_rounding() {
    for text in [
        "Total incl. VAT   21.37\nRounding   -0.02\nTotal   21.35",
        "Total TTC   21,37\nArrondi   -0,02\nEspèces   21,35",
        "Total incl. VAT   21.37\nTotal rounded   21.35",
        "Total   21.37\nRounding adj   0.02\nRounding   21.35\nCash   30.00\nChange   8.65",
    ] {
        expect(text, "total", "21.37|21.35", "0.02|30|8.65");
    }

    let added = "Subtotal   20.00\nService   2.00\nGST   1.32\nRounding   -0.02\nNet total   23.30";
    expect(added, "total", "23.30", "20|23.32");
    expect(added, "net_total", "", "23.30");
    let net = "Lines   100.02\nRounding   -0.02\nTotal   100.00\nVAT   20.00\nTo settle   120.00";
    expect(net, "total", "120", "100|100.02");
}

#[test]
fn the_heading_gives_the_number_and_the_date() {
    let text = "Profil:   urn:norm.example:2017#konform#urn:rechnung.example:1p0:basis\n\n\
                Teilrechnung (326) Nr. 7731 vom 13.01.2026\n\n\
                Rechnung gemäß Fahrt vom 09.01.2026, Wagen 5512\n\n\
                Bis zum 15.02.2026 ohne Abzug";
    expect(text, "number", "7731", "5512|1p0|2017");
    expect(text, "issue_date", "2026-01-13", "2026-01-09|2026-02-15");
    expect(text, "due_date", "2026-02-15", "2026-01-13");

    for gap in ["   ", "\n"] {
        let text = format!("Rechnung Nr. 12{gap}vom 13.01.2026\n\nBis zum 15.02.2026");
        expect(&text, "issue_date", "2026-01-13", "2026-02-15");
    }

    let citing = "Avoir A-3\nDate : 20/01/2026\nFacture n° 12 du 13/01/2026";
    expect(citing, "issue_date", "2026-01-20", "");
}

#[test]
fn a_common_name_has_its_role() {
    for name in ["total_amount", "grandTotal", "invoice.total"] {
        expect("Net 100.00\nVAT 20.00\nTotal 120.00", name, "120", "100|20");
    }
}

#[test]
fn an_earlier_instalment_does_not_give_the_number() {
    for text in [
        "Schlussrechnung Nr. 7\n\nAbschlagsrechnung Nr. 5",
        "Abschlagsrechnung Nr. 7\n\nBisher:\nAbschlagsrechnung Nr. 5",
        "Facture d'acompte n° 5\n\nFacture n° 7",
        "Invoice no. 7\n\nLess deposit invoice no. 5",
    ] {
        expect(text, "number", "7", "5");
    }
    expect("Abschlagsrechnung Nr. 5", "number", "5", "");
}

#[test]
fn an_item_may_have_a_tills_word_in_its_name() {
    for label in ["Oil change", "Cambio de aceite", "Felt tip"] {
        expect(&format!("{label} 49.00"), "total", "49", "");
    }
    for label in ["Change", "Your change", "Change due", "Tip"] {
        expect(&format!("{label} 49.00"), "total", "", "49");
    }
}

#[test]
fn a_total_stands_before_and_after_its_tip() {
    let bill = "Subtotal   50.00\nTax   4.00\nTotal   54.00\n";
    for end in [
        "Tip   10.00\nTotal   64.00",
        "Gratuity   10.00\nTotal with tip   64.00",
    ] {
        expect(&format!("{bill}{end}"), "total", "54|64", "50|10");
    }
    for end in [
        "Tip   9.00\nTotal   64.00",
        "Suggested tip   10.00\nTotal   64.00",
        "Tip   10.00\nTotal   64.00\nTip   8.00\nTotal   62.00",
    ] {
        expect(&format!("{bill}{end}"), "total", "54", "64|62");
    }
}
