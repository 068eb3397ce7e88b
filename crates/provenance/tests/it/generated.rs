//! Invented invoices, in each language, grouping and layout.

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use crate::{anchored, check, run};

/// The number, the two dates, the net, the VAT and the total.
const LABELS: [[&str; 6]; 6] = [
    [
        "Facture n°",
        "Date de facture",
        "Échéance",
        "Total HT",
        "TVA",
        "Total TTC",
    ],
    [
        "Invoice no.",
        "Invoice date",
        "Due date",
        "Subtotal",
        "VAT",
        "Total",
    ],
    [
        "Rechnungsnummer",
        "Rechnungsdatum",
        "Fällig am",
        "Nettobetrag",
        "MwSt.",
        "Gesamtbetrag",
    ],
    [
        "Factuurnummer",
        "Factuurdatum",
        "Vervaldatum",
        "Totaal excl. btw",
        "Btw",
        "Te betalen",
    ],
    [
        "Factura",
        "Fecha",
        "Vencimiento",
        "Base imponible",
        "IVA",
        "Total",
    ],
    [
        "Fattura n.",
        "Data",
        "Scadenza",
        "Imponibile",
        "Imposta",
        "Totale documento",
    ],
];
const NAMES: [&str; 6] = [
    "number",
    "issue_date",
    "due_date",
    "net_total",
    "vat_total",
    "total",
];
const MARKS: [(&str, &str); 6] = [
    (" ", ","),
    ("\u{202f}", ","),
    (".", ","),
    (",", "."),
    ("'", "."),
    ("", "."),
];

fn money(cents: u64, (group, decimal): (&str, &str)) -> String {
    let whole = (cents / 100).to_string();
    let groups = Vec::from_iter(
        whole
            .as_bytes()
            .rchunks(3)
            .rev()
            .map(|digits| std::str::from_utf8(digits).unwrap()),
    );
    format!("{}{decimal}{:02}", groups.join(group), cents % 100)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn true_values_anchor_and_seeded_faults_do_not(
        labels in prop::sample::select(&LABELS[..]), marks in prop::sample::select(&MARKS[..]), layout in 0..3,
        net in 1_000..900_000_000_u64, rate in prop::sample::select(&[55_u64, 190, 210][..]), day in 13..28_u8, month in 1..12_u8, serial in 100..9_000_u32,
    ) {
        let cents = [net, net * rate / 1000, net + net * rate / 1000];
        let dates = [month, month + 1];
        let number = format!("FA-26/{serial}");
        let printed = [vec![number.clone()], dates.map(|month| format!("{day}/{month:02}/2026")).into(), cents.map(|cents| format!("{} €", money(cents, marks))).into()].concat();
        let padded = |cells: Vec<&str>| String::from_iter(cells.iter().map(|cell| format!("{cell:<24}")));
        let source = match layout {
            0 => String::from_iter(labels.iter().zip(&printed).map(|(label, value)| format!("{label} : {value}\n"))),
            1 => format!("{}\n{}", padded(labels.into()), padded(printed.iter().map(String::as_str).collect())),
            _ => format!("<table>{}", String::from_iter(labels.iter().zip(&printed).map(|(label, value)| format!("<tr><td>{label}<td>{value}")))),
        };
        let plain = |cents| money(cents, ("", "."));
        let truth = [vec![number.clone()], dates.map(|month| format!("2026-{month:02}-{day}")).into(), cents.map(plain).into()].concat();
        let mut wrong = vec![(0, "FA-26".to_owned()), (0, format!("FA-26/{}", serial / 10)), (0, serial.to_string()), (1, truth[2].clone()), (2, truth[1].clone())];
        wrong.extend([(1, format!("2025-{month:02}-{day}")), (1, format!("2026-{month:02}-{}", day + 1))]);
        for (rank, own) in cents.into_iter().enumerate() {
            let faults = [own + 1, own * 10, own / 100 * 100, own % 100_000, cents[(rank + 1) % 3], cents[(rank + 2) % 3]];
            wrong.extend(faults.into_iter().filter(|fault| *fault != own).map(|fault| (rank + 3, plain(fault))));
            wrong.push((rank + 3, format!("-{}", plain(own))));
        }
        let claims = truth.iter().cloned().enumerate().chain(wrong.clone()).map(|(rank, value)| json!({"name": NAMES[rank], "value": value}));
        let found = anchored(&run(check(&json!(Vec::from_iter(claims)), &source)));
        prop_assert_eq!(found, [vec![true; 6], vec![false; wrong.len()]].concat(), "{}\n{:?}", source, wrong);
    }
}
