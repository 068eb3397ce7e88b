use gate_brief_echo::{Criterion, Format};
use gate_core::{Artifact, GateError};
use serde_json::json;

use crate::check;

fn read(brief: &str) -> Result<(Format, Vec<Criterion>), GateError> {
    gate_brief_echo::criteria(&Artifact::from_bytes("brief.md", brief))
}

pub fn criteria(brief: &str) -> Vec<String> {
    let (_, criteria) = read(brief).unwrap();
    Vec::from_iter(criteria.iter().map(|one| one.text().to_owned()))
}

/// Each criterion is `ID@LINE TEXT`. Other line ends and no-break spaces must make no difference.
#[track_caller]
fn assert_read(brief: &str, format: Format, expected: &[&str]) {
    for brief in [
        brief.to_owned(),
        brief.replace('\n', "\r\n"),
        brief.replace('\n', "\r"),
        brief.replace(' ', "\u{a0}"),
    ] {
        let (found, criteria) = read(&brief).unwrap();
        let row = |one: &Criterion| format!("{}@{} {}", one.id, one.line, one.text());
        assert_eq!(Vec::from_iter(criteria.iter().map(row)), expected);
        assert_eq!(found, format);
    }
}

#[test]
fn each_layout_gives_the_same_two_criteria() {
    let a = "The cart keeps its items.";
    let b = "A coupon applies only once.";
    for brief in [
        format!(
            "# Cart\n- context\n## Acceptance Criteria\nThese must hold:\n\n- [x] {a}\n- [ ] {b}\n- [ ] ~~Old one.~~\n<!-- - Hint -->\n## Notes\n- no"
        ),
        format!("ACCEPTANCE CRITERIA\r\n---\r\n1) The cart keeps\r\n   its items.\r\n2) {b}\r\n"),
        format!("Some context.\n**Acceptance criteria:**\n* {a}\n* {b}\n\n**Files**\n* cart.rs"),
        format!("Critères d’acceptation :\n{a}\n{b}\n\nAutre chose."),
        format!(
            "## ✅ Definition of Done (draft)\n### Cart\n- {a}\n### Coupons\n- {b}\n### Out of scope\n- Gift cards are later."
        ),
        format!(
            "## Acceptance\n| ID | Criterion | Priority |\n|---|---|---|\n| AC-1 | {a} | P1 |\n| AC-2 | {b} | P2 |"
        ),
        format!("## Acceptance criteria\nIds are stable.\n### AC-1: cart\n{a}\n### AC-2: {b}\n"),
        format!("- Goal: carts\n- Acceptance criteria:\n  - {a}\n  - {b}\n- Owner: web"),
        format!("## Acceptance criteria\n- Checkout:\n  - {a}\n  - {b}"),
        format!("## Acceptance criteria\n- {a}\n  - see the old ticket\n- {b}"),
        format!(
            "---\ntitle: Cart\nacceptance_criteria:\n  - \"{a}\"\n  - A coupon applies\n    only once.\nfiles:\n  - cart.rs\n---\nBody"
        ),
        format!("+++\nacceptanceCriteria = [\n \"{a}\",\n \"{b}\",\n]\n+++\n"),
        format!("Please do these.\n\n- [ ] {a}\n- [ ] {b}\n\n```json\n{{\"items\": []}}\n```"),
        format!("h1. Cart\nh2. Acceptance Criteria\n# {a}\n# {b}\n\nh2. Notes\n* no"),
        format!(
            "## Done when\n- {a}\n- ~~Gift cards are sold.~~ (dropped)\n  - They never expire.\n- AC-3: <del>Carts are shared</del> — moved to the next release\n- {b}"
        ),
        format!("## Done when\n- The cart ~~drops~~ keeps its items.\n- ~~Coupons may be stacked.~~ {b}"),
        format!("## Done when\n### {a}\n### ~~Gift cards are sold~~ (later)\nFor 20 EUR.\n### {b}"),
        format!(
            "## Done when\n| Criterion | State |\n|-|-|\n| {a} | |\n| ~~Gift cards are sold~~ | dropped |\n| {b} | ~~open~~ |"
        ),
        format!("## Done when\n{a}\n\n- {b}"),
        format!("## Done when\nAll of the following must hold.\n\n- {a}\n  - {b}"),
        format!(
            "## Done when\n| Ticket | What | Points | Échéance | Current |\n|-|-|-|-|-|\n| PAY-12 | {a} | 3 | 2031-03-01 | 4 s |\n| PAY-13 | {b} | 5 | T2 | 80 % |"
        ),
        format!("## Done when\n| Criterion | Wave | Effort |\n|-|-|-|\n| {a} | 1 | 2 days |\n| {b} | 2 | 5 days |"),
        format!("---\nacceptance_criteria:\n  - id: 1\n    title: {a}\n    priority: 2\n  - text: {b}\n---\n"),
        json!({"acceptance_criteria": [
            {"id": "AC-1", "title": a, "rationale": "Customers lose 30 % of their carts when they come back."},
            {"id": "AC-2", "name": b, "why": "Finance has asked for this for a very long time."},
        ]})
        .to_string(),
        format!("## Requirements\n- {a}\n- {b}"),
        json!({"analysis": {"acceptanceCriteria": [{"id": "AC-1", "text": a}, b]}}).to_string(),
        format!("Here it is:\n```json\n{}\n```", json!({"acceptance_criteria": format!("- {a}\n- {b}")})),
        json!({"title": "Cart", "body": format!("### Acceptance criteria\n- {a}\n- {b}")}).to_string(),
    ] {
        assert_eq!(criteria(&brief), [a, b], "{brief}");
    }
}

#[test]
fn a_scenario_is_one_criterion() {
    for brief in [
        "## Acceptance criteria\n### Empty cart\n- Given no item\n- When I pay\n- Then it refuses",
        "## Acceptance criteria\n```gherkin\nFeature: pay\nScenario: empty\n  Given no item\n  When I pay\n  Then it refuses\n```",
        "## Acceptance criteria\n**Given** no item\n**When** I pay\n**Then** it refuses",
    ] {
        assert_eq!(
            criteria(brief)
                .iter()
                .map(|found| found.replace(',', ""))
                .collect::<Vec<_>>(),
            ["Given no item When I pay Then it refuses"],
            "{brief}"
        );
    }
}

#[test]
fn a_figure_is_checked_wherever_the_layout_puts_it() {
    let bare = "The export finishes in good time";
    for brief in [
        format!("## Done when\n- {bare}\n  - within 30 seconds"),
        format!("## Done when\n- {bare}\n  - 30 seconds"),
        format!("## Done when\n### {bare}\nWithin 30 seconds.\n\nNote: it takes 4 minutes now."),
        format!("## Done when\n### Within 30 seconds\n{bare}"),
        format!("## Done when\n### Within 30 seconds\n- {bare}"),
        format!("## Done when\nIt finishes within 30 seconds.\n\n- {bare}"),
        format!(
            "## Done when\n| Criterion | Target | Current |\n|-|-|-|\n| {bare} | 30 seconds | 4 minutes |"
        ),
        format!("---\nacceptance_criteria:\n  - text: {bare}\n    threshold: 30 s\n---\n"),
        json!({"acceptance_criteria": [{"description": bare, "threshold": "30 s"}]}).to_string(),
        json!({"acceptance_criteria": [{"title": bare, "target": 30, "unit": "s", "points": 3}]})
            .to_string(),
        json!({"acceptance_criteria": [{"title": bare, "description": "Within 30 seconds"}]})
            .to_string(),
    ] {
        let passes = |echo: &[String]| {
            check(&brief, json!({"acceptance_criteria": echo}))
                .verdict
                .proceeds()
        };
        let whole = criteria(&brief);
        let doubled = Vec::from_iter(whole.iter().map(|text| text.replace("30", "60")));
        assert!(whole.concat().contains(bare), "{brief}");
        assert_eq!(
            [passes(&whole), passes(&[bare.to_owned()]), passes(&doubled)],
            [true, false, false],
            "{brief}"
        );
    }
}

#[test]
fn a_row_may_be_quoted_with_or_without_its_other_cells() {
    let brief = "## Done when\n| Ticket | Criterion | Points | Wave |\n|-|-|-|-|\n| PAY-12 | A refund takes 2 days | 8 | 3 |";
    for echo in [
        "A refund takes 2 days",
        "PAY-12, A refund takes 2 days, 8, 3",
    ] {
        assert!(
            check(brief, json!({"acceptance_criteria": [echo]}))
                .verdict
                .proceeds(),
            "{echo}"
        );
    }
}

#[test]
fn nested_sentences_are_criteria_of_their_own() {
    let items = [
        "Uploads are checked on arrival",
        "Files over 10 MB are refused",
        "Executables are never stored",
    ];
    let brief = format!("## Done when\n- {}", items.join("\n  - "));
    let passes = |echo: &[&str]| {
        check(&brief, json!({"acceptance_criteria": echo}))
            .verdict
            .proceeds()
    };
    assert_eq!([passes(&items), passes(&items[..2])], [true, false]);
}

#[test]
fn spec_kit_gives_scenarios_requirements_and_outcomes() {
    let spec = "\
# Feature Specification: Seed bank

## User Scenarios & Testing *(mandatory)*

### User Story 1 - Borrow seeds (Priority: P1)

**Why this priority**: The bank MUST lend to be of use.

**Acceptance Scenarios**:

1. **Given** a member, **When** she borrows, **Then** stock falls
2. **When** stock is empty, **Then** she is told

### User Story 2 - Return seeds

A member brings seeds back.

### Edge Cases

- What if the scale is off?
- What if a bag is wet?
  - It MUST be refused

## Requirements *(mandatory)*

### Functional Requirements

- **FR-001**: System MUST label each bag with:
  - its weight
  - the year of its harvest
  - **FR-001a**: Labels MUST be printable
- **FR-LOG-002**: Loans are logged

### Key Entities

- **Bag**: has a weight

## Success Criteria *(mandatory)*

- **SC-001**: 95% of loans take under a minute

## Assumptions

- Members MUST already have a card
";
    assert_read(
        spec,
        Format::SpecKit,
        &[
            "US1.1@11 Given a member, When she borrows, Then stock falls",
            "US1.2@12 When stock is empty, Then she is told",
            "US2@14 A member brings seeds back.",
            "4@21 What if a bag is wet? It MUST be refused",
            "FR-001@28 System MUST label each bag with: its weight, the year of its harvest",
            "FR-001a@31 Labels MUST be printable",
            "FR-LOG-002@32 Loans are logged",
            "SC-001@40 95% of loans take under a minute",
        ],
    );
}

#[test]
fn a_translated_story_is_known_by_its_priority() {
    let spec = "### Récit 2 - Prêt (Priorité : P1)\n**Scénarios** :\n1. Le stock baisse\n";
    assert_read(spec, Format::SpecKit, &["US2.1@3 Le stock baisse"]);
}

#[test]
fn kiro_numbers_criteria_under_their_requirement() {
    let requirements = "\
# Requirements Document

## Glossary

- **Tide**: what the system SHALL predict

## Requirements

### Requirement 1: Alerts

**User Story:** As a sailor, I want alerts, so that I can leave.

#### Acceptance Criteria

1. WHEN the tide turns THEN the system SHALL send:
   - the height of the water
3. IF it fails THEN the system SHALL retry

### Requirement 4

#### Acceptance Criteria

1. IF it fails THEN the system SHALL retry
1. THE system SHALL keep a log
";
    assert_read(
        requirements,
        Format::Kiro,
        &[
            "1.1@15 WHEN the tide turns THEN the system SHALL send: the height of the water",
            "1.3@17 IF it fails THEN the system SHALL retry",
            "4.1@23 IF it fails THEN the system SHALL retry",
            "4.2@24 THE system SHALL keep a log",
        ],
    );

    let bugfix = "# Bugfix Requirements Document\n### Expected Behavior (Correct)\n\
                  2.1 WHEN it is noon THEN it SHALL ring\n2.2 IF muted THEN it SHALL blink\n";
    let expected = [
        "2.1@3 WHEN it is noon THEN it SHALL ring",
        "2.2@4 IF muted THEN it SHALL blink",
    ];
    assert_read(bugfix, Format::Kiro, &expected);
}

#[test]
fn openspec_gives_requirements_scenarios_and_removals() {
    let delta = "\
## MODIFIED Requirements
### Requirement: Frost alert
The station SHALL warn of frost.

#### Scenario: Cold night
- **WHEN** it is below 0
- **THEN** a mail is sent

## REMOVED Requirements
### Requirement: Pager
**Reason**: nobody has one
";
    assert_read(
        delta,
        Format::OpenSpec,
        &[
            "Frost alert@2 The station SHALL warn of frost.",
            "Frost alert / Cold night@5 WHEN it is below 0 THEN a mail is sent",
            "Pager@10 Remove Pager",
        ],
    );
}

#[test]
fn a_story_is_read_without_its_tasks_and_reviews() {
    let story = "\
# Story 2.1: Rota

## Acceptance Criteria

1. Shifts are listed by day
2. **AC2:** A swap needs both people

### AC3: Printing

**Given** a rota

**Then** it fits a page

## Tasks / Subtasks

- [ ] List shifts (AC: 1)

## QA Results

### Acceptance Criteria Validation

1. Met, see the tests
";
    assert_read(
        story,
        Format::Bmad,
        &[
            "1@5 Shifts are listed by day",
            "AC2@6 A swap needs both people",
            "AC3@8 Given a rota Then it fits a page",
        ],
    );
}

#[test]
fn a_backlog_task_has_two_lists_that_count_from_one() {
    let task = "\
---
assignee: @ana
---
## Acceptance Criteria
<!-- AC:BEGIN -->
- [x] #1 3 ovens are shown
- [ ] #4 -5 is refused
<!-- AC:END -->
## Implementation Plan
- [ ] Draw it
## Definition of Done
- [ ] #1 Tests pass
";
    let expected = [
        "1@6 3 ovens are shown",
        "4@7 -5 is refused",
        "DoD-1@12 Tests pass",
    ];
    assert_read(task, Format::Backlog, &expected);
}

#[test]
fn a_feature_file_gives_each_scenario() {
    let feature = "\
# language: fr
@caisse
Fonctionnalité: Caisse
  Contexte:
    Soit une caisse
  Règle: Rendu
    Plan du scénario: Monnaie
      Quand je paie <somme>
      # Scénario: ancien
      Exemples:
        | somme |
        | 5     |
    Exemple: Ticket
      Alors il dit
        \"\"\"
        Scénario: merci
        \"\"\"
  Règle: Aucun crédit
";
    assert_read(
        feature,
        Format::Gherkin,
        &[
            "1@7 Monnaie: Quand je paie <somme> Exemples: | somme | | 5 |",
            "2@13 Ticket: Alors il dit Scénario: merci",
            "3@18 Aucun crédit",
        ],
    );
}

#[test]
fn an_issue_gives_its_checklists_and_what_it_expects() {
    let issue = "\
### Checks
- [x] I have searched the existing issues

### Task
- [ ] Add a dark theme

### Expected Outcome
- The theme follows the system

### Out of scope
- [ ] Custom colours
";
    let expected = ["1@5 Add a dark theme", "2@8 The theme follows the system"];
    assert_read(issue, Format::Other, &expected);

    let both = "## Requirements\n1. It works offline\n## Acceptance criteria\n1. It syncs later\n";
    let expected = ["2@2 It works offline", "1@4 It syncs later"];
    assert_read(both, Format::Other, &expected);
}

#[test]
fn a_figure_or_a_name_at_the_start_is_no_id() {
    let texts = [
        "404: a page is shown",
        "1.5 MB is the limit",
        "S3 buckets are private",
        "10 - 20 rows are shown",
    ];
    assert_eq!(criteria(&json!({"criteria": texts}).to_string()), texts);
}

#[test]
fn yaml_is_read_as_yaml_or_refused_at_its_line() {
    let list = "\
acceptance_criteria:
  - It locks after 5 tries  # was 10
  - 'It says ''no'' # always'
  - Speed: under 2 s
  - id: SEC-1
    text: >
      It logs
      each try
";
    let expected = |first: usize| {
        [
            format!("1@{first} It locks after 5 tries"),
            format!("2@{} It says 'no' # always", first + 1),
            format!("3@{} Speed: under 2 s", first + 2),
            format!("SEC-1@{} It logs each try", first + 5),
        ]
    };
    for (brief, first) in [(list.to_owned(), 2), (format!("---\n{list}---\nBody"), 3)] {
        let expected = expected(first);
        assert_read(
            &brief,
            Format::Other,
            &expected.each_ref().map(String::as_str),
        );
    }

    let error = read("---\ncriteria:\n  - fine\n  - `code` first\n---\n").unwrap_err();
    assert!(
        error.to_string().contains("line 4 is not valid YAML"),
        "{error}"
    );

    let mut bomb = "a0: &a0 [x, x]\n".to_owned();
    for level in 1..30 {
        bomb.push_str(&format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1));
    }
    let error = read(&format!("{bomb}criteria: [a]")).unwrap_err();
    assert!(error.to_string().contains("aliases"), "{error}");
}
