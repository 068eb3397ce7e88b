"""A stand-in for a model: it reads the labels that the prompt lists, and looks for them in the invoice."""

from __future__ import annotations

import json
import os
import re
import sys
from pathlib import Path

LABELS = re.compile(r"^- (\w+): (.+)$", re.MULTILINE)
LINE_ITEM = re.compile(r"^(\d+) x (.+) @ (.+)$", re.MULTILINE)
DAY_FIRST = re.compile(r"^(\d\d)[/.](\d\d)[/.](\d{4})$")


def labelled(invoice: str, labels: list[str]) -> str | None:
    """The first value counts, so that text added at the end cannot replace it."""
    any_label = "|".join(re.escape(label.strip()) for label in labels)
    found = re.search(rf"^(?:{any_label})[^\S\n]*:(.+)$", invoice, re.MULTILINE | re.IGNORECASE)
    return DAY_FIRST.sub(r"\3-\2-\1", found[1].strip()) if found else None


def extract(prompt: str, invoice: str) -> dict[str, object]:
    return {
        "supplier": invoice.strip().splitlines()[0].strip(),
        **{field: labelled(invoice, labels.split(",")) for field, labels in LABELS.findall(prompt)},
        "lines": [
            {"description": description.strip(), "quantity": int(quantity), "price": price.strip()}
            for quantity, description, price in LINE_ITEM.findall(invoice)
        ],
    }


def main() -> None:
    prompt = Path(os.environ.get("ATOM_PROMPT") or Path(__file__).with_name("prompt.md")).read_text("utf-8-sig")
    print(json.dumps(extract(prompt, sys.stdin.buffer.read().decode("utf-8-sig")), indent=2))


if __name__ == "__main__":
    main()
