use gate_core::{
    Context, Excerpt, Finding, Lang, Location, Outcome, Policy, Rule, Severity, Verdict,
};

const BAD: Rule = Rule::error("demo/bad", "Bad", "Mend it.");
const ODD: Rule = Rule::warning("demo/odd", "Odd", "Look at it.");

fn bad(line: u64) -> Finding {
    Finding::new(&BAD, format!("item {line} is bad")).at(Location::new("in/a.txt").line(line))
}

fn collect(policy: Policy, findings: impl IntoIterator<Item = Finding>) -> Outcome {
    let mut collector = Context::new().with_policy(policy).findings();
    findings
        .into_iter()
        .for_each(|finding| collector.push(finding));
    collector.into()
}

fn capped(max_findings: usize) -> Policy {
    let mut policy = Policy::default();
    policy.max_findings = max_findings;
    policy
}

#[test]
fn the_worst_finding_sets_the_verdict() {
    assert_eq!(collect(Policy::default(), []).verdict, Verdict::Pass);
    assert_eq!(
        collect(Policy::default(), [Finding::new(&ODD, "odd")]).verdict,
        Verdict::Flag
    );
    let failed = collect(
        Policy::default(),
        [bad(9), Finding::new(&ODD, "odd"), bad(2)],
    );
    assert_eq!(failed.verdict, Verdict::Fail);
    assert_eq!(
        failed.feedback.as_deref(),
        Some("- in/a.txt:2: item 2 is bad\n- in/a.txt:9: item 9 is bad")
    );
    assert_eq!(failed.pending().verdict, Verdict::Fail);
}

#[test]
fn findings_are_capped_and_counts_are_true() {
    let outcome = collect(capped(2), (1..=5).map(bad));
    assert_eq!((outcome.findings.len(), outcome.counts["demo/bad"]), (2, 5));
}

#[test]
fn acknowledging_what_is_shown_uncovers_what_was_capped() {
    let mut policy = capped(2);
    for finding in collect(capped(2), (1..=3).map(bad)).findings {
        policy.acknowledged.insert(finding.id, "known".to_owned());
    }
    let outcome = collect(policy.clone(), (1..=3).map(bad));
    let severities: Vec<_> = outcome
        .findings
        .iter()
        .map(|finding| finding.severity)
        .collect();
    assert_eq!(
        severities,
        [Severity::Info, Severity::Info, Severity::Error]
    );
    assert_eq!(
        (outcome.verdict, outcome.acknowledged["demo/bad"]),
        (Verdict::Fail, 2)
    );
    assert_eq!(collect(policy, (1..=2).map(bad)).verdict, Verdict::Pass);
}

#[test]
fn a_severity_can_be_set() {
    let mut policy = Policy::default();
    policy
        .severities
        .insert("demo/bad".to_owned(), Severity::Warning);
    assert_eq!(collect(policy, [bad(1)]).verdict, Verdict::Flag);
}

#[test]
fn an_id_ignores_the_line_and_shows_a_typing_mistake() {
    let id = |finding| collect(Policy::default(), [finding]).findings.remove(0).id;
    assert_eq!(
        id(bad(1)),
        id(bad(1).at(Location::new("elsewhere/a.txt").line(70)))
    );
    assert_ne!(id(bad(1)), id(bad(2)));
    assert_eq!(Finding::rule_of_id(&id(bad(1))), Some("demo/bad"));
    for mistyped in [
        id(bad(1)).replace("bad", "bed"),
        format!("{}0", id(bad(1))),
        "é".to_owned(),
        String::new(),
    ] {
        assert_eq!(Finding::rule_of_id(&mistyped), None, "{mistyped}");
    }
}

#[test]
fn a_long_line_is_cut_around_its_mark() {
    let line = format!("{}HERE{}", "é".repeat(500), "x".repeat(900));
    let excerpt = Excerpt::new(&line, Some(1000..1004));
    let [before, marked, after] = excerpt.parts();
    assert!(
        before.starts_with("…é") && marked == "HERE" && after.ends_with("x…"),
        "{excerpt:?}"
    );
    assert_eq!(Excerpt::new("é", Some(1..99)).parts(), ["", "é", ""]);
}

#[test]
fn numbers_are_written_for_their_reader() {
    assert_eq!(Lang::En.number("-1234567.50"), "-1,234,567.50");
    assert_eq!(
        Lang::of_locale("fr_CA.UTF-8").number("1234.5"),
        "1\u{a0}234,5"
    );
    assert_eq!(Lang::of_locale("fry").number("n/a"), "n/a");
}
