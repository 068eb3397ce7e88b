use gate_core::{ColumnKind, Context, Excerpt, Finding, Location, Outcome, Report, Table};
use gate_report::Format;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{SUM, show};

const PIECES: &[&str] = &[
    "<script>",
    "</pre>",
    "]]>",
    "\"",
    "'",
    "&",
    "\n",
    "\r",
    "\t",
    "\0",
    "\u{1b}[2J",
    "\u{9b}",
    "\u{202e}",
    "\u{ffff}",
    "::stop-commands::x",
    "##[error]",
    "%0A",
    "=1+1",
    "@SUM",
    "-2",
    ",",
    ";",
    " ",
    "é",
    "漢",
    "a long run of ordinary words, to make the renderer cut the line ",
];

fn hostile() -> impl Strategy<Value = Report> {
    let text = prop::collection::vec(prop::sample::select(PIECES), 0..8)
        .prop_map(|pieces| pieces.concat());
    (text, 0..90_usize, 0..90_usize, any::<u64>()).prop_map(|(text, start, end, line)| {
        let mut at = Location::new(&text).line(line).pointer(&text);
        at.field = Some(text.clone());
        let mut finding = Finding::new(&SUM, &text)
            .help(&text)
            .at(at)
            .excerpt(Excerpt::new(&text, Some(start..end)));
        finding.rule = text.clone();
        let mut findings = Context::new().findings();
        findings.push(finding);
        let mut table = Table::new(&text, [(text.as_str(), ColumnKind::Number)]);
        table.rows.push(vec![text.clone()]);
        table.primary = true;
        let mut report = Report::new(
            &text,
            Outcome::from(findings).highlight(&text, &text).table(table),
        );
        (report.error, report.session, report.artifacts) =
            (Some(text.clone()), Some(text.clone()), vec![text]);
        report
    })
}

fn assert_inert(shown: &str) {
    let obeyed = |c: char| (c.is_control() && c != '\n') || ['\u{202e}', '\u{ffff}'].contains(&c);
    assert!(
        !shown.contains(obeyed) && !shown.contains("##["),
        "{shown:?}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn text_stays_text(report in hostile()) {
        for format in [Format::Human, Format::Json, Format::Sarif, Format::Junit, Format::Html] {
            let shown = show(format, &report);
            assert_inert(&shown);
            assert!(!shown.lines().any(|line| line.trim_start().starts_with("::")), "{shown}");
        }
        assert_eq!(serde_json::from_str::<Report>(&show(Format::Json, &report)).unwrap(), report);

        let page = show(Format::Html, &report);
        assert!(!page.contains("<script") && page.matches("</pre>").count() == 1);

        let junit = show(Format::Junit, &report);
        let mut reader = quick_xml::Reader::from_str(&junit);
        while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
        assert!(!junit.contains("<script"));

        let annotations = show(Format::Github, &report);
        assert_inert(&annotations);
        assert_eq!(annotations.lines().map(|line| line.starts_with("::error ")).collect::<Vec<_>>(), [true; 2]);

        let table = show(Format::Csv, &report);
        for delimiter in *b",;" {
            let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(table.as_bytes());
            for row in reader.records() {
                assert!(!row.unwrap().iter().any(|cell| cell.starts_with(['=', '+', '-', '@'])), "{table}");
            }
        }
    }
}
