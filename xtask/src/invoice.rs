//! An invented invoice, as a PDF of any length.

const ITEMS_PER_PAGE: usize = 30;
const FONT: &str = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>";
/// What every page inherits. Object 3 is [`FONT`].
const PAGE_SETUP: &str = "/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>";

/// The first page's words, each at its `x` and `y`. Accents are octal escapes of Windows-1252.
const FIRST_PAGE: &[(usize, usize, &str)] = &[
    (50, 790, r"Atelier du Ch\352ne"),
    (50, 775, "TVA FR 11 123 456 782"),
    (350, 790, r"Facture n\260 FA-2026-0042"),
    (350, 775, "Date de facture : 13/01/2026"),
    (350, 760, r"\311ch\351ance : 12/02/2026"),
    (50, 690, "Article"),
    (470, 690, "Montant"),
    (50, 672, r"Table en ch\352ne"),
    (470, 672, "760,00"),
    (50, 654, "Banc"),
    (470, 654, "240,00"),
    (350, 610, "Total HT"),
    (461, 610, "1 000,00"),
    (350, 592, "TVA 20 %"),
    (470, 592, "200,00"),
    (350, 574, "Total TTC"),
    (461, 574, "1 200,00 EUR"),
    (50, 520, "IBAN FR76 3000 6000 0112 3456 7890 189"),
];

/// The first page has the totals, and the others list items. `extra` is drawn on the first page, as
/// PDF operators.
pub fn pdf(pages: usize, extra: &str) -> Vec<u8> {
    let first: String = FIRST_PAGE
        .iter()
        .map(|&(x, y, words)| text(x, y, words))
        .collect();
    let mut contents = vec![first + extra];
    for page in 1..pages {
        let items = page * ITEMS_PER_PAGE..(page + 1) * ITEMS_PER_PAGE;
        contents.push(items.map(item).collect());
    }
    file(&objects(&contents)).into_bytes()
}

fn text(x: usize, y: usize, words: &str) -> String {
    format!("BT /F 11 Tf {x} {y} Td ({words}) Tj ET\n")
}

fn item(nth: usize) -> String {
    let y = 780 - nth % ITEMS_PER_PAGE * 24;
    let name = text(50, y, &format!(r"Pi\350ce AR-{nth:05}"));
    let date = text(250, y, &format!("{:02}/03/2026", nth % 28 + 1));
    let amount = text(470, y, &format!("{},{:02}", nth * 7 % 990, nth % 97));
    name + &date + &amount
}

/// The catalogue, the page tree and the font; then each page, followed by its content.
fn objects(contents: &[String]) -> Vec<String> {
    let pages = contents.len();
    let kids: Vec<_> = (0..pages)
        .map(|page| format!("{} 0 R", 4 + 2 * page))
        .collect();
    let kids = kids.join(" ");
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Count {pages}/Kids[{kids}]{PAGE_SETUP}>>"),
        FONT.to_owned(),
    ];
    for content in contents {
        let stream = objects.len() + 2;
        let length = content.len();
        objects.push(format!("<</Type/Page/Parent 2 0 R/Contents {stream} 0 R>>"));
        objects.push(format!(
            "<</Length {length}>>\nstream\n{content}\nendstream"
        ));
    }
    objects
}

/// The objects, numbered from 1, and the table of their offsets.
fn file(objects: &[String]) -> String {
    let mut file = "%PDF-1.7\n".to_owned();
    let mut offsets = String::new();
    for (number, object) in (1..).zip(objects) {
        offsets += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }

    let count = objects.len() + 1;
    let table_start = file.len();
    file += &format!("xref\n0 {count}\n0000000000 65535 f \n{offsets}");
    file += &format!("trailer\n<</Size {count}/Root 1 0 R>>\nstartxref\n{table_start}\n%%EOF\n");
    file
}
