use gate_values::json::Document;
use proptest::prelude::*;

#[test]
fn a_pointer_gives_its_text() {
    let text = r#"{"a/b": [1, {"\u00e9": true}], "k": 1, "k": 2}"#;
    let document = Document::parse(text).unwrap();
    let at = |pointer| document.span(pointer).and_then(|span| text.get(span));
    assert_eq!(at("/a~1b/0"), Some("1"));
    assert_eq!(at("/a~1b/1/é"), Some(r#""\u00e9": true"#));
    assert_eq!(at("/k"), Some(r#""k": 2"#));
    assert_eq!(at("/absent"), None);
    assert_eq!(document.repeated_keys(), ["/k"]);
}

#[test]
fn a_syntax_error_has_its_place() {
    let error = Document::parse("{\n  \"a\": 1,\n}").unwrap_err();
    assert_eq!(
        (error.to_string().as_str(), error.offset),
        ("trailing comma at line 3, column 1", 12)
    );
    assert!(
        Document::parse(&"[".repeat(100_000))
            .unwrap_err()
            .message
            .contains("127 levels")
    );
}

#[test]
fn what_an_editor_left_is_named() {
    for (text, message) in [
        (
            "{“a”: 1}",
            "a curly quote in place of a straight one at line 1, column 2",
        ),
        (
            "{'a': 1}",
            "a single quote in place of a double one at line 1, column 2",
        ),
        (
            "{\"a\":\u{a0}1}",
            "a no-break space in place of a plain one at line 1, column 6",
        ),
        (
            "{\n  // note\n}",
            "a comment is not allowed at line 2, column 3",
        ),
        (
            "```json\n{}\n```",
            "a Markdown code fence at line 1, column 1",
        ),
        ("", "no text at line 1, column 1"),
        ("\"l’", "EOF while parsing a string at line 1, column 5"),
    ] {
        assert_eq!(Document::parse(text).unwrap_err().to_string(), message);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn places_stay_inside_the_text(text in r#"[\[\]{}",:1é\n ]{0,10}"#) {
        match Document::parse(&text) {
            Ok(document) => prop_assert_eq!(text.get(document.span("").unwrap()), Some(text.trim())),
            Err(error) => prop_assert!(text.is_char_boundary(error.offset)),
        }
    }
}
