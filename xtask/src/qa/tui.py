"""Starts `gate tui` on a pseudo-terminal, ends it, and prints what it saw: GATE FOLDER ENDING."""

import fcntl
import os
import pty
import select
import signal
import subprocess
import sys
import termios

GATE, FOLDER, ENDING = sys.argv[1:]
HIDE_CURSOR = b"\x1b[?25l"
LEAVE_SCREEN = b"\x1b[?1049l"


def prepare() -> None:
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    if ENDING != "close-unsignalled":
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)


def shows(terminal: int, expected: bytes) -> bool:
    shown = b""
    while expected not in shown and select.select([terminal], [], [], 10)[0]:
        shown += os.read(terminal, 4096)
    return expected in shown


def end(screen: subprocess.Popen[bytes], terminal: int) -> str:
    if not shows(terminal, HIDE_CURSOR):
        return "nothing was drawn"
    if ENDING.startswith("close"):
        os.close(terminal)
        status = screen.wait(10)
        return "ended" if status in (0, 130) else f"failed with {status}"
    if ENDING == "q":
        os.write(terminal, b"q")
    else:
        screen.send_signal(signal.Signals[ENDING])
    has_left = shows(terminal, LEAVE_SCREEN)
    status = screen.wait(10)
    echoes = termios.tcgetattr(terminal)[3] & termios.ECHO
    return f"ended with {status}; the terminal is {'restored' if has_left and echoes else 'left as it was'}"


def main() -> None:
    terminal, device = pty.openpty()
    termios.tcsetwinsize(device, (30, 100))
    with subprocess.Popen(
        [GATE, "tui"],
        stdin=device,
        stdout=device,
        stderr=device,
        cwd=FOLDER,
        env={"HOME": FOLDER, "TERM": "xterm", "USER": "ada"},
        start_new_session=True,
        preexec_fn=prepare,  # noqa: PLW1509, there are no threads
    ) as screen:
        try:
            print(end(screen, terminal))
        finally:
            screen.kill()


main()
