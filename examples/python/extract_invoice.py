"""Pydantic AI: a value that is not in the invoice goes back to the model, with the gate's feedback."""

from datetime import date
from decimal import Decimal

import gate_checks
from pydantic import BaseModel
from pydantic_ai import Agent, ModelRetry, RunContext


class Invoice(BaseModel):
    number: str
    issue_date: date
    total: Decimal


agent = Agent(deps_type=str, output_type=Invoice, retries=2, instructions="Extract the invoice's fields.")


@agent.output_validator
async def is_in_source(context: RunContext[str], invoice: Invoice) -> Invoice:
    fields = [
        {"name": "number", "kind": "reference", "value": invoice.number},
        {"name": "issue_date", "kind": "date", "value": invoice.issue_date},
        {"name": "total", "kind": "amount", "value": invoice.total},
    ]
    report = await gate_checks.check_async("provenance", claims={"fields": fields}, source=context.deps)
    if report.passed:
        return invoice
    if report.retryable and report.feedback:
        raise ModelRetry(report.feedback)
    raise RuntimeError(f"the invoice needs a person: {report.error or report.feedback}")


def extract(text: str, model: str) -> Invoice:
    """`model` is a name that Pydantic AI knows, as PROVIDER:MODEL."""
    return agent.run_sync(text, deps=text, model=model).output
