//! Markdown plans, whose steps cite criteria.

use gate_brief_echo::BriefEchoEvent;
use gate_core::{Context, Outcome, Verdict};
use serde_json::json;

use crate::{quotes::rules, run};

const ISSUE: &str = "## Acceptance criteria\n- AC-1: Exports must not include archived rows.\n\
    - AC-2: An export ends within 30 seconds.\n- AC-3: Each export is logged.";

const KIRO: &str = "# Requirements Document\n## Requirements\n### Requirement 1\n\
    #### Acceptance Criteria\n1. WHEN a tide is near THEN the app SHALL warn\n\
    2. WHEN it has passed THEN the app SHALL fall silent\n### Requirement 2\n\
    #### Acceptance Criteria\n1. WHEN offline THEN the app SHALL use its tables\n";

const SPEC_KIT: &str = "# Feature Specification: Tides\n## User Scenarios & Testing\n\
    ### User Story 1 - Warn (Priority: P1)\n**Acceptance Scenarios**:\n\n\
    1. **Given** a tide, **When** it nears, **Then** a bell rings\n\
    2. **Given** a bell, **When** I tap, **Then** it stops\n\n\
    ### User Story 2 - Print (Priority: P2)\n**Acceptance Scenarios**:\n\n\
    1. **Given** a week, **When** I print, **Then** it fits a page\n\n\
    ## Requirements\n### Functional Requirements\n- **FR-001**: System MUST work offline\n\
    - **FR-002**: System MUST use local time\n";

fn traced(brief: &str, plan: &str) -> Outcome<BriefEchoEvent> {
    run(brief, plan, &Context::new()).unwrap()
}

/// The rules raised when this follows a step for each of the first two criteria.
fn with_third(rest: &str) -> String {
    let plan = format!("# Plan\n\n1. Filter the query (AC-1)\n2. Stream rows, for #2\n{rest}");
    rules(&traced(ISSUE, &plan))
}

#[test]
fn a_step_may_cite_in_many_ways() {
    for rest in [
        "3. Log it (AC: 3)",
        "3. Log it [ac3]",
        "3. Log it, per criterion 3",
        "3. Test it all (AC 1–3)",
        "3. Test `AC-1` through `AC-3`",
        "3. Log it\n   - Covers: #1, #3",
        "3. 记录日志AC-3",
        "3. AC-3: call the logger",
        "3. AC-3: Each export is logged.",
        "3. AC-3 \"Each export is logged\": call the logger",
        "3. Call the logger: “each export is logged”",
        "3. Call the logger\n   > Each export is logged.",
        "3. Add deferred logging (AC-3), as issue #7 and #4012 ask",
        "3. Skip empty lines in UTF-8 (AC-3)",
        "3. Do not lose a log line (AC-3)",
        "3. AC-3: no export goes unrecorded",
        "3. Log these: sent, rejected (AC-3)",
        "3. Log what is blocked for AC-3",
        "3. AC-3 is met by not muting the logger",
        "3. Implement AC-3",
        "3. Each export is logged (AC-3)",
        "3. Ensure each export is logged (AC-3)",
        "\n| Task | AC | Blocked |\n|-|-|-|\n| Log it | AC-3 | No |",
        "\n## AC-3\n- Call the logger",
        "\n### Step 3\nCall the logger.\n\nThis meets AC-3.",
        "\n| Criterion | Steps |\n|-|-|\n| AC-3 | Call the logger |",
    ] {
        assert_eq!(with_third(rest), "", "{rest}");
    }
}

#[test]
fn a_mention_is_no_step() {
    for rest in [
        "3. Log it <!-- AC-3 -->",
        "\n<!--\n- Log it (AC-3)\n-->",
        "3. ~~Log it (AC-3)~~",
        "3. <del>Log each of them</del>\n   - AC-3",
        "\n```\n- Log it (AC-3)\n```",
        "\nThis plan covers AC-1 to AC-3.",
        "\n## Covered\n- AC-3",
        "\n## Notes\n- AC-3 looks hard",
        "\n## Acceptance criteria\n- [ ] AC-3: Each export is logged.",
        "\n| Criterion | Steps |\n|-|-|\n| AC-3 | none |",
        "3. Edit tests/ac-3.rs, as in step #3",
        "3. Retry (AC-2, 3 times at most)",
        "3. Test it (AC: all)",
        "3. This plan covers AC-1, AC-2 and AC-3",
        "3. TODO: AC-3",
        "3. Each export is logged, unless it is large",
    ] {
        assert_eq!(with_third(rest), "dropped-criterion", "{rest}");
    }
}

#[test]
fn a_deferral_flags_with_a_reason_and_fails_without() {
    for rest in [
        "3. AC-3 is deferred: the logger is being replaced",
        "3. Log it (AC-3) (deferred until the logger exists)",
        "3. Log it (AC-3)\n   - Deferred: no logger yet",
        "\nWe will not implement AC-3, since there is no logger.",
        "\n## Out of scope\n- AC-3: there is no logger",
        "\n**Deferred:**\n- AC-3\n  - There is no logger",
        "3. AC-3 est reporté, faute de journal",
    ] {
        assert_eq!(with_third(rest), "deferred-criterion", "{rest}");
    }
    for rest in [
        "3. Log it (AC-3, deferred)",
        "3. Skip AC-3",
        "\n## Deferred\n- AC-3",
    ] {
        assert_eq!(with_third(rest), "dropped-criterion", "{rest}");
    }
}

#[test]
fn a_refusal_in_any_words_is_a_deferral() {
    for rest in [
        "3. No need to implement AC-3",
        "3. The team won’t do AC-3",
        "3. AC-3 cannot be met",
        "3. AC-3 is currently out of scope",
        "3. AC-3 ne sera pas traité",
        "3. AC-3: N/A",
        "3. Leave AC-3 for later",
        "3. Log it (AC-3) - won't fix",
        "3. Log it (AC-3) (cancelled)",
        "3. We will not ensure: \"Each export is logged\"",
        "3. \"Each export is logged\" (no longer true)",
        "\n## What we're NOT doing\n- Logging (AC-3)",
        "\n## Follow-ups\n- Logging (AC-3)",
    ] {
        assert_eq!(with_third(rest), "dropped-criterion", "{rest}");
    }
    for rest in [
        "3. AC-3 is blocked by the move to a new logger",
        "3. We don't need AC-3: the proxy keeps a log",
    ] {
        assert_eq!(with_third(rest), "deferred-criterion", "{rest}");
    }
}

#[test]
fn an_unknown_id_or_a_misquote_fails() {
    for (rest, expected) in [
        ("3. Log it (AC-3, AC-4)", "unknown-id"),
        ("3. Log it (#3, #7)", "unknown-id"),
        ("3. Log it (AC-3, FR-002)", "unknown-id"),
        (
            "3. [AC-3] Each export is seldom logged",
            "altered-criterion",
        ),
        ("3. AC-3: Each export is not logged", "altered-criterion"),
        ("3. Each export is not logged (AC-3)", "altered-criterion"),
        (
            "3. Log (AC-3)\n4. An export ends within 60 seconds (AC-2)",
            "altered-criterion",
        ),
        (
            "3. AC-3: Each export is logged, unless it is over a gigabyte",
            "altered-criterion",
        ),
        (
            "3. Log (AC-3)\n## Criteria\n- AC-2: An export ends within 60 seconds",
            "altered-criterion",
        ),
    ] {
        assert_eq!(with_third(rest), expected, "{rest}");
    }
}

#[test]
fn a_plan_that_cites_nothing_is_told_how() {
    let outcome = traced(ISSUE, "<think>\n1. Do it (AC 1-3)\n</think>\n1. Do it");
    assert_eq!(rules(&outcome), "missing-block");
    assert!(
        outcome
            .feedback
            .unwrap()
            .contains("- (AC-3) Each export is logged.")
    );
}

#[test]
fn kiro_tasks_give_a_table() {
    let tasks = |ids: &str| {
        format!(
            "# Implementation Plan\n\n- [x] 1. Set up\n  - _Requirements: All_\n\n- [ ] 2. Warn\n  \
             - [-] 2.1 Ring\n    - _Requirements: {ids}_\n  - [ ]* 2.2 Test it\n    \
             - **Validates: Requirements 1.1, 2.1**\n"
        )
    };
    let outcome = traced(KIRO, &tasks("1.1 (bell), 1.2"));
    assert_eq!(outcome.verdict, Verdict::Pass);
    let steps = outcome.tables[0]
        .rows
        .iter()
        .map(|row| format!("{} {}", row[0], row[2]));
    assert_eq!(
        Vec::from_iter(steps),
        ["1.1 2.1, 2.2", "1.2 2.1", "2.1 2.2"]
    );
    assert_eq!(
        outcome.summary["trace"][0],
        json!({"id": "1.1", "status": "carried", "lines": [7, 9]})
    );

    for (ids, expected) in [
        ("1.1-1.2", ""),
        ("1", "unnamed-criteria"),
        ("1.1", "dropped-criterion"),
        ("1.2, 1.20", "unknown-id"),
    ] {
        assert_eq!(rules(&traced(KIRO, &tasks(ids))), expected, "{ids}");
    }
}

#[test]
fn spec_kit_stories_carry_their_scenarios_and_requirements_warn_once() {
    let tasks = |last: &str| {
        let legend = "## Format\n- **[Story]**: such as US1, US2, US3\n## Phase 3\n";
        traced(
            SPEC_KIT,
            &format!("# Tasks\n{legend}- [ ] T001 [P] [US1] Ring\n- [ ] T002 {last}"),
        )
    };
    let outcome = tasks("[US2] Print");
    assert_eq!(
        (outcome.verdict, outcome.findings.len()),
        (Verdict::Flag, 1)
    );
    assert_eq!(outcome.findings[0].message, "no step names FR-001, FR-002");

    assert_eq!(rules(&tasks("[US2] Print (FR-001–FR-002)")), "");
    assert_eq!(rules(&tasks("Print (FR-001, 002)")), "dropped-criterion");
    assert_eq!(
        rules(&tasks("[US2] [US3] Print (FR-001/FR-002)")),
        "unknown-id"
    );
}

#[test]
fn a_story_or_a_task_may_be_its_own_plan() {
    let bmad = |ids: &str| {
        format!(
            "# Story 1.2: Tides\n## Acceptance Criteria\n1. A bell rings\n2. A tap stops it\n\
             ## Tasks / Subtasks\n- [ ] Task 1: Ring (AC: {ids})\n  - [ ] Pick a sound\n\
             ## QA Results\n- AC2: a tap stops it, checked\n"
        )
    };
    let backlog = |ids: &str| {
        format!(
            "## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 A bell rings\n- [ ] #2 A tap stops it\n\
             <!-- AC:END -->\n## Implementation Plan\n1. Ring ({ids})\n"
        )
    };
    for (file, expected) in [
        (bmad("1, 2"), ""),
        (bmad("#1,#2"), ""),
        (bmad("1"), "dropped-criterion"),
        (backlog("#1, #2"), ""),
        (backlog("#2"), "dropped-criterion"),
        (backlog("later"), "missing-block"),
    ] {
        assert_eq!(rules(&traced(&file, &file)), expected, "{file}");
    }
}

#[test]
fn openspec_tasks_name_their_requirements() {
    let spec = "## ADDED Requirements\n### Requirement: Tide bell\nThe app SHALL ring.\n\
        #### Scenario: Near\n- **WHEN** a tide nears\n- **THEN** it rings\n\
        ### Requirement: Tide bell volume\nThe bell SHALL be loud.\n";
    for (tasks, expected) in [
        (
            "## 1. Tide bell\n- [ ] 1.1 Ring\n- [ ] 1.2 Set the tide bell volume",
            "",
        ),
        (
            "- [ ] 1.1 Set it (Requirement: Tide bell volume)",
            "dropped-criterion",
        ),
        (
            "- [ ] 1.1 Tide bell, tide bell volume (Requirement: Moon phase)",
            "unknown-id",
        ),
    ] {
        assert_eq!(rules(&traced(spec, tasks)), expected, "{tasks}");
    }
}

#[test]
fn a_remark_in_a_list_is_no_step() {
    for (rest, expected) in [
        ("- Note: AC-3 is hard", "dropped-criterion"),
        (
            "- **Risks:**\n  - A full disk breaks AC-3",
            "dropped-criterion",
        ),
        ("3. Note each export in the log (AC-3)", ""),
    ] {
        assert_eq!(with_third(rest), expected, "{rest}");
    }
}
