"""`gate check`, in this process."""

from collections.abc import Mapping
from functools import partial
from os import PathLike
from typing import Any, Literal

from . import _process
from ._inputs import Input, artifacts, to_json
from ._native import Request
from ._report import Mode, Report, read_report


def check(
    gate: str,
    /,
    *,
    settings: Mapping[str, Any] | None = None,
    session: str | None = None,
    stage: str | None = None,
    mode: Mode | None = None,
    project: str | PathLike[str] | None = None,
    store: str | PathLike[str] | None = None,
    server: str | None = None,
    lang: Literal["en", "fr"] | None = None,
    wait: float | None = None,
    **inputs: Input,
) -> Report:
    """Runs a gate on its inputs, such as `check("schema", schema=..., artifact=...)`.

    A str is text, bytes are contents, a Path is a file, a dict is JSON, and a list is several.
    Each option is the flag of `gate check` that has its name; `settings` is `--set`, and `wait` is in seconds.

    A check that cannot be made returns a report whose verdict is `error`. Only a value that cannot be
    passed to a gate raises, with TypeError or ValueError.
    """
    request = Request(
        settings=None if settings is None else to_json(settings),
        session=session,
        stage=stage,
        mode=mode,
        project=project,
        store=store,
        server=server,
        lang=lang,
        wait=wait,
    )
    return read_report(_process.host.check(gate, artifacts(inputs), request))


async def check_async(
    gate: str,
    /,
    *,
    settings: Mapping[str, Any] | None = None,
    session: str | None = None,
    stage: str | None = None,
    mode: Mode | None = None,
    project: str | PathLike[str] | None = None,
    store: str | PathLike[str] | None = None,
    server: str | None = None,
    lang: Literal["en", "fr"] | None = None,
    wait: float | None = None,
    **inputs: Input,
) -> Report:
    """Like `check`, without blocking asyncio's loop. Cancelling the task stops the gate."""
    request = Request(
        settings=None if settings is None else to_json(settings),
        session=session,
        stage=stage,
        mode=mode,
        project=project,
        store=store,
        server=server,
        lang=lang,
        wait=wait,
    )
    work = partial(_process.host.check, gate, artifacts(inputs), request)
    return read_report(await _process.in_thread(work, request, may_wait=bool(wait)))
