"""The JSON of `gate check`, as Python objects."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["pass", "flag", "pending", "fail", "error"]
Severity = Literal["error", "warning", "info"]
Mode = Literal["enforce", "advisory", "shadow", "off"]


@dataclass(frozen=True)
class Finding:
    """One thing found, and where."""

    id: str
    """What `gate ack` takes."""
    rule: str
    severity: Severity
    message: str
    help: str
    """How to mend it."""
    location: dict[str, Any]
    """What applies of `artifact`, `line`, `column`, `field`, `pointer`, `page` and `box`."""


@dataclass(frozen=True)
class Report:
    """The result of one check. It is true only if it has `passed`."""

    gate: str
    verdict: Verdict
    findings: list[Finding]
    """At most `max_findings` of each rule."""
    feedback: str | None
    """What to tell the model that made the work."""
    retryable: bool
    """Whether another try, with that feedback, may pass."""
    error: str | None
    """Why the check could not be made."""
    counts: dict[str, int] = field(repr=False)
    """The true number of findings, by rule."""
    summary: dict[str, Any] = field(repr=False)
    json: dict[str, Any] = field(repr=False)
    """All that `gate check --format json` prints."""

    @property
    def passed(self) -> bool:
        """Whether the verdict is `pass` or `flag`, for which the command exits with 0."""
        return self.verdict in ("pass", "flag")

    def __bool__(self) -> bool:
        return self.passed


def read_report(text: str) -> Report:
    report = json.loads(text)
    return Report(
        gate=report["gate"],
        verdict=report["verdict"],
        findings=[_finding(finding) for finding in report["findings"]],
        feedback=report.get("feedback"),
        retryable=report["retryable"],
        error=report.get("error"),
        counts=report["counts"],
        summary=report["summary"],
        json=report,
    )


def _finding(finding: dict[str, Any]) -> Finding:
    return Finding(
        id=finding["id"],
        rule=finding["rule"],
        severity=finding["severity"],
        message=finding["message"],
        help=finding["help"],
        location=finding["location"],
    )
