//! What a web page shows and hides, and which pages are too much.

use gate_documents::{Document, read};

use crate::lines;

fn pages(file: &str) -> impl Iterator<Item = (&str, Document)> {
    let lines = file.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| (line, page(line)))
}

fn page(markup: &str) -> Document {
    read(format!("<!doctype html>{markup}").as_bytes()).unwrap()
}

fn shows_amount(document: &Document) -> bool {
    let text = lines(document).join(" ");
    text.split_whitespace().any(|word| word == "918.40")
}

#[test]
fn what_a_browser_hides_is_not_read() {
    let wrong = pages(include_str!("../pages/hidden.txt")).filter(|(_, page)| shows_amount(page));
    let wrong = Vec::from_iter(wrong.map(|(markup, _)| markup));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn ordinary_pages_are_read_whole() {
    let wrong = pages(include_str!("../pages/shown.txt"))
        .filter(|(_, page)| !shows_amount(page) || !page.hidden.is_empty());
    let wrong = Vec::from_iter(wrong.map(|(markup, page)| (markup, page.hidden)));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_unknown_style_says_what_to_do() {
    let document = page("<p style='offset-path: ray(0deg)'>918.40");
    assert!(
        document.hidden[0]
            .reason
            .contains("print the page to a PDF")
    );
}

#[test]
fn digits_around_struck_text_are_two_numbers() {
    assert_eq!(lines(&page("<p>1<s>9</s>20")), ["1\t20"]);
    assert_eq!(lines(&page("<p>1<i hidden>9</i>20")), ["120"]);
}

#[test]
fn the_lines_of_a_cell_are_one_row_unless_they_are_a_list() {
    let document = page(
        "<table><tr><td>Desk<br>oak<td>90<tr><td>Lamp<td>20\
         <tr><td>Pen<br>Ink<td>2<br>3</table>",
    );
    let rows = Vec::from_iter(document.pages[0].lines.iter().map(|line| line.row));
    assert_eq!(rows, [Some(0), Some(0), Some(1), None, None]);
}

#[test]
fn a_page_that_asks_for_too_much_is_refused() {
    let numbered = |count, each: fn(usize) -> String| String::from_iter((0..count).map(each));
    for (markup, limit) in [
        (numbered(50_000, |n| format!("<font a={n}>")), "nested 200"),
        (numbered(5000, |n| format!("<p><b a={n}>x")), "nested 200"),
        (
            format!(
                "<!-- <a b=' --><p {}>",
                numbered(2000, |n| format!("a{n} "))
            ),
            "1,000 in one tag",
        ),
        (format!("<style>{}", "a{".repeat(5000)), "nested 20 deep"),
        (
            format!("<style>a{{{}", "& & & &{".repeat(15)),
            "2,000 characters",
        ),
    ] {
        let error = read(format!("<html>{markup}").as_bytes()).unwrap_err();
        assert!(error.to_string().contains(limit), "{error}");
    }
}

#[test]
fn variables_that_multiply_have_no_known_effect() {
    let steps = (1..40).map(|n| format!("--v{n}: var(--v{0}) var(--v{0});", n - 1));
    let steps = String::from_iter(steps);
    let document = page(&format!(
        "<p style='--v0: red; {steps} color: var(--v39)'>918.40"
    ));
    assert_eq!(document.hidden[0].text, "918.40");
}
