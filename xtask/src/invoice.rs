//! An invented invoice, as a PDF of any length.

use std::fmt::Write;

const ITEMS_PER_PAGE: usize = 30;

/// One page of it says 1 000,00 + 200,00 = 1 200,00. `extra` is drawn on the first page, as PDF operators.
pub fn pdf(pages: usize, extra: &str) -> Vec<u8> {
    let text = |x: u32, y: usize, words: &str| format!("BT /F 11 Tf {x} {y} Td ({words}) Tj ET\n");
    let mut contents = vec![
        [
            text(50, 790, "Atelier du Ch\\352ne"),
            text(50, 775, "TVA FR 11 123 456 782"),
            text(350, 790, "Facture n\\260 FA-2026-0042"),
            text(350, 775, "Date de facture : 13/01/2026"),
            text(350, 760, "\\311ch\\351ance : 12/02/2026"),
            text(50, 690, "Article") + &text(470, 690, "Montant"),
            text(50, 672, "Table en ch\\352ne") + &text(470, 672, "760,00"),
            text(50, 654, "Banc") + &text(470, 654, "240,00"),
            text(350, 610, "Total HT") + &text(461, 610, "1 000,00"),
            text(350, 592, "TVA 20 %") + &text(470, 592, "200,00"),
            text(350, 574, "Total TTC") + &text(461, 574, "1 200,00 EUR"),
            text(50, 520, "IBAN FR76 3000 6000 0112 3456 7890 189"),
            extra.to_owned(),
        ]
        .concat(),
    ];
    let item = |nth: usize| {
        let y = 780 - nth % ITEMS_PER_PAGE * 24;
        text(50, y, &format!("Pi\\350ce AR-{nth:05}"))
            + &text(250, y, &format!("{:02}/03/2026", nth % 28 + 1))
            + &text(470, y, &format!("{},{:02}", nth * 7 % 990, nth % 97))
    };
    contents.extend((1..pages).map(|page| {
        (page * ITEMS_PER_PAGE..)
            .take(ITEMS_PER_PAGE)
            .map(item)
            .collect()
    }));

    let kids = Vec::from_iter((0..pages).map(|page| format!("{} 0 R", 4 + 2 * page))).join(" ");
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!(
            "<</Type/Pages/Count {pages}/Kids[{kids}]/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>>>"
        ),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>".to_owned(),
    ];
    for content in contents {
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/Contents {} 0 R>>",
            objects.len() + 2
        ));
        objects.push(format!(
            "<</Length {}>>\nstream\n{content}\nendstream",
            content.len()
        ));
    }
    let (mut file, mut table) = ("%PDF-1.7\n".to_owned(), String::new());
    for (number, object) in (1..).zip(&objects) {
        writeln!(table, "{:010} 00000 n ", file.len())
            .and(writeln!(file, "{number} 0 obj\n{object}\nendobj"))
            .ok();
    }
    let (count, start) = (objects.len() + 1, file.len());
    format!("{file}xref\n0 {count}\n0000000000 65535 f \n{table}trailer\n<</Size {count}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF\n").into_bytes()
}
