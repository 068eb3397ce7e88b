"""Restores the `backup` artifact into a throwaway database, and prints the books that it finds there."""

import json
import sqlite3
import sys

INVOICES = "SELECT id, ref, socid, CAST(strftime('%s', day) AS INTEGER), total FROM invoice ORDER BY id"


def main() -> None:
    dump = json.load(sys.stdin.buffer)["artifacts"]["backup"]
    sandbox = sqlite3.connect(":memory:")
    try:
        sandbox.executescript(dump)
        if sandbox.in_transaction:
            sys.exit("the backup is cut short")
        if sandbox.execute("PRAGMA foreign_key_check").fetchall():
            sys.exit("an invoice has lost its customer")
        rows = sandbox.execute(INVOICES).fetchall()
    except sqlite3.Error as error:
        sys.exit(f"the backup does not restore: {error}")
    invoices = [
        {"id": str(key), "ref": ref, "status": "1", "type": "0", "socid": str(socid), "date": day, "total_ttc": total}
        for key, ref, socid, day, total in rows
    ]
    json.dump({"timezone": "UTC", "invoices": invoices}, sys.stdout)


if __name__ == "__main__":
    main()
