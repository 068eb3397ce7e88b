import os
import subprocess
from collections.abc import Iterator
from json import JSONDecodeError, loads
from pathlib import Path

import pytest
from support import GATE


@pytest.fixture(autouse=True)
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """An empty current folder, with no setting or store of the developer's."""
    for name in list(os.environ):
        if name.startswith(("GATE_", "LANGSMITH_", "LANGCHAIN_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("APPDATA", str(tmp_path / "config"))
    monkeypatch.setenv("GATE_STORE", str(tmp_path / "gate.db"))
    monkeypatch.setenv("GATE_LANG", "en")

    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def server(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[str]:
    """The URL of a server that has a store of its own. GATE_TOKEN is its operator's."""
    monkeypatch.setenv("GATE_TOKEN", "the-token-of-a-test-operator")
    serve = [GATE, "serve", "--listen", "127.0.0.1:0", "--format", "json", "--store", str(tmp_path / "served.db")]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield _first_json(process.stdout)["url"]
        finally:
            process.terminate()


def _first_json(lines: Iterator[str]) -> dict[str, str]:
    text = ""
    for line in lines:
        text += line
        try:
            return dict(loads(text))
        except JSONDecodeError:
            continue
    raise AssertionError(f"the server printed {text!r}")
