"""Each test checks before and after a change, since the process keeps its settings and its store."""

import os
import sys
from pathlib import Path

import pytest
from support import failing, gate

ADVISORY = '[gates.schema]\nmode = "advisory"\n'


def test_options_hold_for_one_check() -> None:
    assert failing().verdict == "fail"
    assert failing(mode="advisory").verdict == "flag"
    assert failing(settings={"severity": {"violation": "warning"}}).verdict == "flag"
    assert failing(lang="fr").json["lang"] == "fr"
    assert failing().verdict == "fail"


def test_a_variable_applies_at_once(monkeypatch: pytest.MonkeyPatch) -> None:
    assert failing().verdict == "fail"
    monkeypatch.setenv("GATE_GATES__SCHEMA__MODE", "advisory")
    assert failing().verdict == "flag"
    assert failing(mode="enforce").verdict == "fail"


def test_an_edit_of_the_users_file_applies_even_with_the_same_size_and_time(tmp_path: Path) -> None:
    assert failing().verdict == "fail"
    file = tmp_path / "config/gate/gate.toml"
    file.parent.mkdir(parents=True)
    file.write_text(ADVISORY)
    assert failing().verdict == "flag"

    before = file.stat()
    file.write_text(ADVISORY.replace('"advisory"', ' "enforce"'))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert failing().verdict == "fail"

    file.write_text("nonsense = 1")
    assert failing().verdict == "error"


def test_the_projects_file_loosens_only_while_it_is_trusted(capfd: pytest.CaptureFixture[str]) -> None:
    assert failing().verdict == "fail"
    Path("gate.toml").write_text(ADVISORY)
    assert [failing().verdict, failing().verdict] == ["fail", "fail"]
    assert capfd.readouterr().err.count("gate trust") == 1

    gate("trust")
    assert failing().verdict == "flag"
    gate("trust --revoke")
    assert failing().verdict == "fail"
    gate("trust")
    assert failing().verdict == "flag"
    Path("gate.toml").write_text(ADVISORY + "# edited")
    assert failing().verdict == "fail"


def test_the_project_follows_the_folder(project: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    Path("gate.toml").write_text(ADVISORY)
    gate("trust")
    assert failing().verdict == "flag"
    monkeypatch.chdir(project.parent)
    assert failing().verdict == "fail"
    assert failing(project=project).verdict == "flag"
    monkeypatch.setenv("GATE_PROJECT", str(project))
    assert failing().verdict == "flag"


def test_diagnostics_can_be_set_for_several_loads(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("GATE_LOG", "error")
    assert [failing().verdict, failing(mode="advisory").verdict] == ["fail", "flag"]


def test_only_a_session_makes_a_store_and_the_command_replays_it(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    failing()
    assert not (tmp_path / "gate.db").exists()

    failing(session="s", stage="extract")
    monkeypatch.setenv("GATE_SESSION", "s")
    failing()
    assert [check["status"] for check in gate("replay s")["checks"]] == ["same", "same"]


def test_an_acknowledgement_applies_at_once() -> None:
    (finding,) = failing().findings
    gate(f"ack {finding.id} --reason 'it has no total'")
    assert failing().verdict == "pass"


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted")
def test_a_store_that_was_deleted_is_not_written_to(tmp_path: Path) -> None:
    failing(session="before")
    for file in tmp_path.glob("gate.db*"):
        file.unlink()
    failing(session="after")
    assert gate("events before") == []
    assert len(gate("replay after")["checks"]) == 1
