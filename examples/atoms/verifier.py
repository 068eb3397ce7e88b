"""A stand-in for a model that tries to refute a promotion. It reads the dossier, and holds it to the usual bars."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

BAR = 0.98
FEWEST_CASES = 10


def doubts(dossier: dict[str, Any]) -> list[str]:
    golden = dossier.get("golden") or {}
    tests = [
        (golden.get("criticalAccuracy", 0) < BAR, "the golden set is under 98 % of critical fields"),
        (golden.get("cases", 0) < FEWEST_CASES, f"the golden set has fewer than {FEWEST_CASES} cases"),
        (golden.get("failedRunsAtThisFingerprint", 0) > 0, "the same atom has also failed its golden set"),
        (dossier["to"] == "A3" and not dossier["reversible"], "its work cannot be undone"),
    ]
    return [doubt for holds, doubt in tests if holds]


def main() -> None:
    (path,) = Path("artifacts").iterdir()
    found = doubts(json.loads(path.read_text("utf-8")))
    checked = ["the golden set's size and score, its earlier runs, and reversibility"]
    print(json.dumps({"verdict": "refuted" if found else "confirmed", "reasons": found or checked}))


if __name__ == "__main__":
    main()
