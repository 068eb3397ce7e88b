"""Takes each tier of an invented fleet down in turn, and prints what the functions that use it then do."""

import csv
import json
import sys


def dispatch(route: list[str], down: str) -> str:
    """The fleet's router: the first tier that is up does the work."""
    return next((f"runs on {tier}" for tier in route if tier != down), "queued")


def main() -> None:
    routes: dict[str, list[str]] = json.loads(json.load(sys.stdin.buffer)["artifacts"]["routes"])
    observed = csv.writer(sys.stdout, lineterminator="\n")
    observed.writerow(["tier", "function", "observed"])
    for down in sorted({tier for route in routes.values() for tier in route}):
        observed.writerows([down, name, dispatch(route, down)] for name, route in routes.items() if down in route)


if __name__ == "__main__":
    main()
