"""Stands in for the ERP, so that the example needs no server. It knows supplier invoices and their payments.

erp.py apply BOOKS    prints that artifact, with the manifest applied
"""

import json
import sys
from datetime import datetime, timedelta, timezone
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import Any

Json = dict[str, Any]
PARIS_IN_WINTER = timezone(timedelta(hours=1))
TOTALS = ("total_ht", "total_tva", "total_ttc")


def midnight(day: str) -> int:
    return int(datetime.fromisoformat(day).replace(tzinfo=PARIS_IN_WINTER).timestamp())


def priced(drafted: Json) -> Json:
    lines = []
    for line in drafted["lines"]:
        net = Decimal(line["price_ht"]) * line["qty"]
        vat = (net * line["tva"] / 100).quantize(Decimal("0.01"), ROUND_HALF_UP)
        stored = {"desc": line["desc"], "qty": line["qty"], "subprice": line["price_ht"], "tva_tx": line["tva"]}
        lines.append(stored | {"product_type": int(line["type"] == "service")} | dict(zip(TOTALS, (net, vat, net + vat))))
    return {"lines": lines} | {key: sum(line[key] for line in lines) for key in TOTALS}


def book(books: Json, drafted: Json) -> Json:
    """An invoice that is there already is left alone, which makes a second pass harmless."""
    invoices: list[Json] = books["supplierinvoices"]
    if not any(invoice["ref_supplier"] == drafted["ref_supplier"] for invoice in invoices):
        rank, day = len(invoices) + 1, drafted["date"]
        head = {"id": str(rank), "ref": f"SI{day[2:4]}{day[5:7]}-{rank:04}", "status": "1", "type": 0, "date": midnight(day)}
        invoices.append(head | {key: drafted[key] for key in ("socid", "ref_supplier")} | priced(drafted))
    return next(invoice for invoice in invoices if invoice["ref_supplier"] == drafted["ref_supplier"])


def pay(books: Json, invoice: Json, drafted: Json) -> None:
    account, number, amount = str(drafted["account_id"]), drafted["transaction_id"], drafted["amount"]
    lines = books["banklines"][account]
    if not any(line.get("num_chq") == number for line in lines):
        rank = str(len(lines) + 1)
        lines.append({"id": rank, "fk_account": account, "dateo": midnight(drafted["date"]), "amount": f"-{amount}", "num_chq": number})
        payment = {"ref": f"SPAY-{rank}", "amount": amount, "type": drafted["mode"], "num": number, "fk_bank_line": rank}
        books["payments"][f"supplierinvoices/{invoice['id']}"] = [payment | {"date": f"{drafted['date']} 00:00:00"}]
        invoice["status"] = "2"


def apply(books: Json, manifest: list[Json]) -> Json:
    aliases: dict[str, Json] = {}
    for step in manifest:
        if step["op"] == "invoice":
            aliases[f"@{step['ref']}"] = book(books, step["input"])
        else:
            pay(books, aliases[step["input"]["invoice_id"]], step["input"])
    return books


def read(name: str) -> Any:
    """An artifact of more than 8 MiB comes as a file."""
    text = request["artifacts"].get(name)
    return json.loads(Path(request["files"][name]).read_bytes() if text is None else text)


request = json.load(sys.stdin)
print(json.dumps(apply(read(sys.argv[2]), read("manifest")), default=str))
