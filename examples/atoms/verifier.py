"""A stand-in for a model that tries to refute a promotion. It reads the dossier, and holds it to the usual bars.

`gate verify resolve` gives it evidence in place of the dossier: any files, in any folders. The only evidence that it
can judge is a newer dossier (`gate atom dossier NAME`), and the only objections that it can lift are its own.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

BAR = 0.98
FEWEST_CASES = 10

UNDER_BAR = "the golden set is under 98 % of critical fields"
TOO_FEW = f"the golden set has fewer than {FEWEST_CASES} cases"
HAS_FAILED = "the same atom has also failed its golden set"
IRREVERSIBLE = "its work cannot be undone"


def doubts(dossier: dict[str, Any]) -> list[str]:
    golden = dossier.get("golden") or {}
    tests = [
        (golden.get("criticalAccuracy", 0) < BAR, UNDER_BAR),
        (golden.get("cases", 0) < FEWEST_CASES, TOO_FEW),
        (golden.get("failedRunsAtThisFingerprint", 0) > 0, HAS_FAILED),
        (dossier["to"] == "A3" and not dossier["reversible"], IRREVERSIBLE),
    ]
    return [doubt for holds, doubt in tests if holds]


def dossiers() -> list[dict[str, Any]]:
    found = []
    for path in sorted(Path("artifacts").rglob("*")):
        try:
            content = json.loads(path.read_bytes())
        except (OSError, ValueError):
            continue
        if isinstance(content, dict) and {"atom", "to", "reversible"} <= content.keys():
            found.append(content)
    return found


def objections(prompt: str) -> list[str]:
    """What the evidence must answer, as the claim lists it. A claim that resolves nothing lists none."""
    claim = prompt.partition("\n<claim-")[2].partition("\n</claim-")[0]
    listed, is_resolution, _ = claim.partition("\nThey were raised against this claim:")
    return [line[2:] for line in listed.splitlines() if is_resolution and line.startswith("- ")]


def main() -> None:
    raised = objections(sys.stdin.buffer.read().decode("utf-8"))
    given = dossiers()
    if not given and not raised:
        sys.exit("this verifier judges only an atom's dossier; run it with `gate verify --atom NAME`")

    found = [doubt for dossier in given for doubt in doubts(dossier)]
    own = (UNDER_BAR, TOO_FEW, HAS_FAILED, IRREVERSIBLE)
    found += [f"a dossier cannot answer this objection: {other}" for other in raised if other not in own]
    if not given:
        found.append("the evidence holds no dossier; give the output of `gate atom dossier NAME`")

    checked = ["the golden set's size and score, its earlier runs, and reversibility"]
    print(json.dumps({"verdict": "refuted" if found else "confirmed", "reasons": found or checked}))


if __name__ == "__main__":
    main()
