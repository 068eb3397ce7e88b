"""The installed command, and small inputs."""

import json
import shlex
import shutil
import subprocess
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import gate_checks

T = TypeVar("T")

GATE = shutil.which("gate", path=sysconfig.get_path("scripts")) or "the wheel installed no gate"
EXAMPLES = Path(__file__).parents[1] / "examples"
INVOICE = EXAMPLES / "provenance/invoice.txt"
SCHEMA = {"type": "object", "required": ["total"]}


def gate(line: str) -> Any:
    """What the command prints as JSON, if it could do its work."""
    done = subprocess.run([GATE, "--format", "json", *shlex.split(line)], capture_output=True, check=False)
    assert done.returncode in (0, 1, 3), done
    return json.loads(done.stdout)


def failing(**options: Any) -> gate_checks.Report:
    """A check that fails under the default settings."""
    return gate_checks.check("schema", schema=SCHEMA, artifact={}, **options)


def eventually(find: Callable[[], T]) -> T:
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def open_request() -> str:
    """The id of the one request, once it is open."""
    (request,) = eventually(lambda: gate("approvals list"))
    return str(request["id"])
