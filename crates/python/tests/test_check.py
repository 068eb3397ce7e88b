import asyncio
import json
import pickle
import subprocess
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import gate_checks
import pytest
from gate_checks import Named, check, check_async
from support import EXAMPLES, GATE, INVOICE, SCHEMA, failing, gate


def claims(total: object) -> dict[str, Any]:
    return {"fields": [{"name": "total", "kind": "amount", "value": total}]}


def test_the_command_is_a_native_executable_of_the_same_version() -> None:
    with open(GATE, "rb") as command:
        assert command.read(2) != b"#!"
    assert gate_checks.__version__ in subprocess.check_output([GATE, "--version"], text=True)


def test_every_gate_of_the_command_is_here() -> None:
    names = [listed["name"] for listed in gate("list")]
    assert len(names) > 20
    for name in names:
        assert f"`{name}` has no setting" in str(check(name, settings={"nonsense": 1}).error)


@pytest.mark.parametrize(("total", "verdict"), [("1200.00", "pass"), ("1300.00", "fail")])
def test_the_report_is_the_commands(total: str, verdict: str) -> None:
    Path("claims.json").write_text(json.dumps(claims(total)))
    report = check("provenance", claims=Path("claims.json"), source=INVOICE)
    assert report.json == gate(f"check provenance --claims claims.json --source '{INVOICE}'")
    assert report.verdict == verdict
    assert bool(report) == report.passed == (verdict == "pass")
    assert pickle.loads(pickle.dumps(report)) == report


def test_a_failure_has_findings_and_feedback() -> None:
    report = failing()
    (finding,) = report.findings
    assert (finding.rule, finding.severity) == ("schema/violation", "error")
    assert report.retryable
    assert "total" in str(report.feedback)
    assert report.counts == {"schema/violation": 1}


def test_text_bytes_files_and_lists_are_sources() -> None:
    text = INVOICE.read_text(encoding="utf-8")
    sources: list[gate_checks.Input] = [text, text.encode("utf-16"), bytearray(text.encode()), INVOICE, ["Hi", text]]
    for source in sources:
        assert check("provenance", claims=claims("1200.00"), source=source, snapshot=None).verdict == "pass"


def test_a_str_is_never_a_path() -> None:
    assert check("provenance", claims=claims("1200.00"), source=str(INVOICE)).verdict == "fail"


def test_decimals_and_dates_are_written_as_text() -> None:
    schema = {"const": {"total": "1200", "day": "2026-01-13"}}
    assert check("schema", schema=schema, artifact={"total": Decimal("1.2E+3"), "day": date(2026, 1, 13)})


def test_findings_show_a_given_name() -> None:
    report = check("schema", schema=SCHEMA, artifact=Named("reply.json", {}))
    assert report.findings[0].location["artifact"] == "reply.json"


def test_a_named_fec_in_memory_is_checked_as_its_file_is() -> None:
    file = next((EXAMPLES / "fec/faulty").glob("*FEC*"))
    counts = check("fec", file=Named(file.name, file.read_bytes())).counts
    assert counts
    assert counts == gate(f"check fec '{file}'")["counts"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"schema": None}, "`schema` is missing"),
        ({"schema": [SCHEMA, SCHEMA]}, "takes one artifact"),
        ({"schema": Path("absent.json")}, "absent.json"),
        ({"schema": Path("a\0b")}, "cannot read"),
        ({"sesion": "s"}, "unknown input `sesion`"),
        ({"settings": {"max_finding": 1}}, "max_findings"),
        ({"mode": "lenient"}, "lenient"),
        ({"lang": "xx"}, "xx"),
        ({"project": "absent"}, "absent"),
        ({"session": ""}, "session"),
        ({"session": "s", "store": "."}, "not a regular file"),
    ],
)
def test_what_the_command_refuses_is_an_error_report(change: dict[str, Any], cause: str) -> None:
    arguments: dict[str, Any] = {"schema": SCHEMA, "artifact": {"total": 1}, **change}
    report = check("schema", **arguments)
    assert (report.verdict, report.passed) == ("error", False)
    assert cause in str(report.error)


def test_an_unknown_gate_gets_a_suggestion() -> None:
    assert "`schema`" in str(check("shema").error)


@pytest.mark.parametrize("content", [b"\xff\x00\xfe", "[" * 100_000, ""], ids=["binary", "deep", "empty"])
def test_a_broken_artifact_does_not_pass(content: bytes | str) -> None:
    assert check("schema", schema=SCHEMA, artifact=content).verdict in ("fail", "error")


@pytest.mark.parametrize(
    ("change", "raised"),
    [
        ({"artifact": 3}, TypeError),
        ({"artifact": [["nested"]]}, TypeError),
        ({"artifact": {"total": object()}}, TypeError),
        ({"artifact": {"total": float("nan")}}, ValueError),
        ({"artifact": "\ud800"}, ValueError),
        ({"settings": ["max_findings"]}, ValueError),
        ({"session": 3}, TypeError),
        ({"wait": -1}, ValueError),
    ],
)
def test_a_value_that_no_gate_can_take_raises(change: dict[str, Any], raised: type[Exception]) -> None:
    arguments: dict[str, Any] = {"schema": SCHEMA, "artifact": {}, **change}
    with pytest.raises(raised):
        check("schema", **arguments)


def test_the_async_form_gives_the_same_report() -> None:
    assert asyncio.run(check_async("schema", schema=SCHEMA, artifact={})) == failing()


def test_a_value_nested_too_deeply_is_a_value_error() -> None:
    nested: dict[str, object] = {}
    for _ in range(200_000):
        nested = {"a": nested}
    with pytest.raises(ValueError, match="nested too deeply"):
        gate_checks.check("schema", schema={}, artifact=nested)
