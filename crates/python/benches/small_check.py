"""Prints the median seconds of a check, for `cargo xtask bench python`: small_check.py GATE INPUT...

Each input is the text of the file that has its name.
"""

import statistics
import sys
import time
from pathlib import Path
from typing import Any

import gate_checks

gate, *names = sys.argv[1:]
inputs: dict[str, Any] = {name: Path(name).read_text() for name in names}

seconds = []
for _ in range(300):
    started = time.perf_counter()
    report = gate_checks.check(gate, **inputs)
    seconds.append(time.perf_counter() - started)
    assert report.passed, report
print(statistics.median(seconds))
