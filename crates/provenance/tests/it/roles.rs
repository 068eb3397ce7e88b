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
}
