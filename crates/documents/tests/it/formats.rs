//! Markdown, CSV, JSON and plain XML, how a text is told from them, and scans that lie turned.

use gate_documents::{Document, Format, read, read_named};

use crate::lines;

fn named(name: &str, text: &str) -> Document {
    read_named(name, text.as_bytes()).unwrap()
}

fn rows(document: &Document) -> Vec<u32> {
    document.pages[0]
        .lines
        .iter()
        .map(|line| line.row.unwrap_or(0))
        .collect()
}

#[test]
fn a_text_is_recognised_by_its_content_and_then_by_its_name() {
    for (name, text, format) in [
        (
            "",
            "Use <br> to break a line.\nIt returns List<Ticket>.",
            Format::Text,
        ),
        ("a.txt", "Write <div class=a> and </div>", Format::Text),
        ("a.txt", "<br> breaks a line.", Format::Text),
        ("a.txt", "<!DOCTYPE html><p>a", Format::Html),
        ("", "Hello <div hidden>9,00</div> there", Format::Html),
        ("", "Total 12,50\nVAT 2,50", Format::Text),
        ("", "Dear Sir, hello\nThanks, Ann", Format::Text),
        ("", "Stock\n\nDepot,Vans\nNorth,14", Format::Csv),
        ("", "** THANK YOU **\n# 4411\n\n2*3", Format::Text),
        ("", "Pay ~~900~~ 800", Format::Markdown),
        ("A.MD", "<div>a</div>\n\nb", Format::Markdown),
        ("", "{\"a\": 1}\n{\"a\": 2}\n", Format::Json),
        ("", "[1] A note", Format::Text),
        ("", "<order><n>1</n></order>", Format::Xml),
        ("", "<order><a id='x'>1</a><b>2</b></order>", Format::Xml),
        ("", "<order><a hidden=''>1</a></order>", Format::Html),
        ("", "<order><s>1</s></order>", Format::Html),
        ("", "<order><p>1<p>2</order>", Format::Html),
        ("", "<li><a>1</a></li>", Format::Html),
    ] {
        assert_eq!(named(name, text).format, format, "{name}: {text}");
    }
}

#[test]
fn markdown_shows_what_is_rendered() {
    for (text, shown) in [
        (
            "within **thirty** [days](http://a/99 \"98\") ![97](b)",
            "within thirty days",
        ),
        (
            "a<!-- 99 -->b\n\n<!--\n98\n-->\n\n[c]: 97\n\n[^d]: 96",
            "ab",
        ),
        ("1~~2~~3", "1\t3"),
        ("2*3*4", "2\t3\t4"),
        ("Use `<div hidden>` &amp; more", "Use <div hidden> & more"),
        ("<div hidden>\n\n**99**\n\n</div>\n\na ~~98~~", "a"),
        ("a <span style='display:none'>99</span>", "a"),
        ("| 14 | 620 |\n|-|-|", "14\t620"),
    ] {
        assert_eq!(lines(&named("a.md", text)), [shown], "{text}");
    }
}

#[test]
fn cells_and_fields_keep_their_rows() {
    let csv = named("a.csv", "Depot;Fee\r\n\"North\nEast\";1,50\r\nSouth;2\r\n");
    assert_eq!(
        lines(&csv),
        ["Depot\tFee", "North\t1,50", "East", "South\t2"]
    );
    assert_eq!(rows(&csv), [1, 2, 2, 3]);

    let json = named(
        "",
        r#"{"all": [{"n": "Th\u00e9", "fee": 1.50}, {"fee": 2}], "b": [14,620]}"#,
    );
    assert_eq!(
        lines(&json),
        ["all", "n\tThé", "fee\t1.50", "fee\t2", "b", "14", "620"]
    );
    assert_eq!(rows(&json), [0, 2, 2, 3, 0, 0, 0]);

    let xml = named(
        "",
        "<o><!-- 99 --><l n='a'><fee>1</fee></l><l n='b'>2</l></o>",
    );
    assert_eq!(lines(&xml), ["n\ta", "fee\t1", "n\tb", "l\t2"]);
    assert_eq!(rows(&xml), [2, 2, 3, 3]);
}

#[test]
fn a_word_knows_its_characters_and_its_line_in_the_file() {
    for (name, text) in [
        ("a.txt", "é\r\n\tFee  $620"),
        ("a.md", "# é\n> **Fee** `$620`"),
        ("a.csv", "é,\"6\"\"2\"\nFee,\"$620\""),
        ("a.json", "{\"é\": 1,\n\"a\": \"\\u00e9 $620\"}"),
        ("a.xml", "\n<é><a>Fee $620</a></é>"),
    ] {
        let document = named(name, text);
        let line = document.pages[0].lines.last().unwrap();
        let length = line.text.chars().count();
        let offsets = line.offsets(length - 3..length).unwrap();

        let found = String::from_iter(text.chars().take(offsets.end).skip(offsets.start));
        assert_eq!((found.as_str(), line.number), ("620", Some(2)), "{name}");
    }
}

#[test]
fn a_turned_scan_is_read_in_its_own_direction_and_placed_as_it_lies() {
    let picture = b"GIF89a\xc8\0\xc8\0\0\0\0;";
    let mut boxes = [[10, 10, 90, 20], [10, 10, 50, 20], [55, 10, 90, 20]];
    for _ in 0..4 {
        let mut tsv = "1\t1\t0\t0\t0\t0\t0\t0\t200\t200\t-1\t\n".to_owned();
        for ([left, top, right, bottom], (level, text)) in
            boxes.into_iter().zip([(4, ""), (5, "Total"), (5, "9.00")])
        {
            let (width, height) = (right - left, bottom - top);
            tsv +=
                &format!("{level}\t1\t1\t1\t1\t1\t{left}\t{top}\t{width}\t{height}\t95\t{text}\n");
        }

        let mut document = read(picture).unwrap();
        document.pages[0].add_ocr(&tsv);
        assert_eq!(lines(&document), ["Total 9.00"]);
        assert_eq!(
            document.pages[0].lines[0].bounds(6..10),
            boxes[2].map(|edge| edge as f32)
        );
        boxes = boxes.map(|[left, top, right, bottom]| [200 - bottom, left, 200 - top, right]);
    }
}
