"""This process's one host, and what threads, `fork` and exit do to it."""

import atexit
import os
import sys
from collections.abc import Callable
from typing import TypeVar

from ._native import Host, Request

T = TypeVar("T")

host = Host()


async def in_thread(work: Callable[[], T], request: Request, *, may_wait: bool) -> T:
    """Runs a request's work off the event loop. Cancelling the task stops it."""
    # These take longer to import than all the rest, and a program that awaits has them already.
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    # A few waits for a person would fill the loop's own pool, which also looks up host names.
    own_thread = ThreadPoolExecutor(1, "gate-wait") if may_wait else None
    try:
        return await asyncio.get_running_loop().run_in_executor(own_thread, work)
    finally:
        request.cancel()
        if own_thread:
            own_thread.shutdown(wait=False)


def _start_afresh() -> None:
    """The parent's host is paused, and its locks may be held by threads that the child lacks."""
    global host
    if not host.is_inherited():
        host = Host()


# Each looks `host` up when it is called, since a child has its own.
atexit.register(lambda: host.close())
if sys.platform != "win32":
    os.register_at_fork(
        before=lambda: host.pause(),
        after_in_parent=lambda: host.resume(),
        after_in_child=_start_afresh,
    )
