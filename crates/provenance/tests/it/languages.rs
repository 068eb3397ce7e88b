//! Labels, dates and figures as other languages write them.

use crate::expect;

#[test]
fn totals_are_told_by_their_labels() {
    for text in [
        "Итого: 350,00\nНДС 20%: 70,00\nВсего к оплате: 420,00",
        "Ara Toplam   350,00\nKDV %20   70,00\nGenel Toplam   420,00",
        "小計   350円\n消費税   70円\n合計金額   420円",
        "공급가액 350원\n세액 70원\n합계금액 420원",
        "المجموع الفرعي: 350.00\nالضريبة: 70.00\nالإجمالي: 420.00",
    ] {
        expect(text, "total", "420", "350|70");
        expect(text, "vat_total", "70", "350|420");
    }
}

#[test]
fn dates_are_read_and_told_by_their_labels() {
    for text in [
        "Data wystawienia: 14 marca 2026\nTermin płatności: 28.03.2026",
        "Data de emissão: 14 de março de 2026\nVencimento: 28/03/2026",
        "Дата: 14 марта 2026 г.\nСрок оплаты: 28.03.2026",
        "Fatura Tarihi: 14 Mart 2026\nSon Ödeme Tarihi: 28.03.2026",
        "Fakturadatum 2026-03-14\nFörfallodatum 2026-03-28",
        "発行日：2026年3月14日\nお支払期限：2026年3月28日",
    ] {
        expect(text, "issue_date", "2026-03-14", "2026-03-28");
        expect(text, "due_date", "2026-03-28", "2026-03-14");
    }
    expect("18 Mayıs 2026", "date", "2026-05-18", "");
}

#[test]
fn a_word_of_scale_may_have_any_ending() {
    for word in [
        "miljoner kronor",
        "milyon TL",
        "miliony zł",
        "miljoonaa",
        "мільйона",
    ] {
        expect(&format!("3,2 {word}"), "amount", "3200000", "3.2");
    }
    expect("3,5 mil. Kč", "amount", "", "3500|3.5");
    expect("3 millionaires", "amount", "", "3000000");
    expect(
        "売上は1億2,500万円、税は30円",
        "amount",
        "125000000",
        "25000000",
    );
    expect(
        "매출 3조 2천억 원",
        "amount",
        "3200000000000",
        "200000000000",
    );
    expect("제3조 2항", "amount", "", "3000000000000");
}

#[test]
fn marks_mean_what_they_do_in_their_language() {
    expect("合計 ¥374,000-", "amount", "374000", "-374000");
    expect("営業利益 △1,200円", "amount", "-1200", "1200");
    expect("Gold ▲$12.50", "amount", "12.50", "-12.50");
    expect("KDV %20", "percent", "20", "");
    expect("3×10^6 cells", "amount", "", "3|10|6");
}

#[test]
fn a_vat_invoice_has_a_number() {
    for title in ["VAT invoice no.", "Faktura VAT nr"] {
        expect(&format!("{title} FV-12"), "number", "FV-12", "");
    }
    expect("VAT no. 123456789", "number", "", "123456789");
}

#[test]
fn a_whole_number_in_a_column_of_money_is_an_amount() {
    let table = "<table><tr><th>Item<th>Total qty<th>Unit price<th>Amount (EUR)\
                 <tr><td>Pen<td>2<td>19.99<td>39.98<tr><td>Desk<td>12<td>250<td>3000</table>";
    expect(table, "amount", "250|3000", "12");

    let record = r#"{"name": "Desk", "qty": 12, "unit_price": 250, "weight": 9.5}"#;
    expect(record, "amount", "250", "12");
}
