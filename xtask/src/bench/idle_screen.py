"""Prints the share of a core that `gate tui` takes while nothing happens: GATE STORE. It needs Linux."""

import os
import pty
import select
import subprocess
import sys
import termios
import time
from pathlib import Path

GATE, STORE = sys.argv[1:]
SETTLING_SECONDS = 3
MEASURED_SECONDS = 15


def drain(terminal: int, seconds: float) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        if select.select([terminal], [], [], left)[0]:
            os.read(terminal, 65536)


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def main() -> None:
    terminal, device = pty.openpty()
    termios.tcsetwinsize(device, (30, 100))
    environment = {"HOME": str(Path(STORE).parent), "TERM": "xterm", "GATE_STORE": STORE}
    with subprocess.Popen([GATE, "tui"], stdin=device, stdout=device, env=environment, start_new_session=True) as screen:
        try:
            drain(terminal, SETTLING_SECONDS)
            before = cpu_seconds(screen.pid)
            drain(terminal, MEASURED_SECONDS)
            if screen.poll() is not None:
                sys.exit("the screen has ended")
            print((cpu_seconds(screen.pid) - before) / MEASURED_SECONDS)
        finally:
            screen.kill()


main()
