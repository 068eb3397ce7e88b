"""Checks an AI agent's work before it takes effect.

`check` runs a gate in this process, and `guard` puts grants before a function.
"""

from ._check import check, check_async
from ._guard import Denied, Pending, Refused, Tier, guard
from ._inputs import Artifact, Input, Named
from ._native import __version__
from ._report import Finding, Mode, Report, Severity, Verdict

__all__ = [
    "Artifact",
    "Denied",
    "Finding",
    "Input",
    "Mode",
    "Named",
    "Pending",
    "Refused",
    "Report",
    "Severity",
    "Tier",
    "Verdict",
    "__version__",
    "check",
    "check_async",
    "guard",
]
