use gate_values::table::{TableError, delimiters, rows};

#[test]
fn the_likeliest_delimiter_comes_first() {
    for (text, delimiter) in [
        ("a;b\n1,5;2,5", b';'),
        ("Title; one\na,b,c\n1,2,3", b','),
        ("a\tb\n1\t2", b'\t'),
    ] {
        assert_eq!(delimiters(text)[0], delimiter, "{text}");
    }
}

#[test]
fn rows_know_their_lines() {
    for end in ["\n", "\r\n", "\r"] {
        let text = ["", "a; b ", ";", "\"c", "d\";=\"007\"", "", "\"e\""].join(end);
        let read = Vec::from_iter(rows(&text, b';').map(Result::unwrap));
        let seen = Vec::from_iter(read.iter().map(|row| (row.line, row.cell(1))));
        assert_eq!(seen, [(2, "b"), (4, "007"), (7, "")]);
    }
}

#[test]
fn an_open_quote_is_an_error() {
    assert_eq!(
        rows("a\n\"b\nc", b',').last(),
        Some(Err(TableError::UnclosedQuote { line: 2 }))
    );
}
