"""examples/python, with the real libraries and their own fake models."""

from decimal import Decimal

import approve_refund
import extract_invoice
import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command
from pydantic_ai import ModelMessage, ModelResponse, ToolCallPart, ToolReturnPart, UnexpectedModelBehavior
from pydantic_ai.models.function import AgentInfo, FunctionModel
from support import INVOICE, gate


def extract(totals: list[str], feedback: list[str]) -> extract_invoice.Invoice:
    """The model answers with each total in turn."""

    def answer(messages: list[ModelMessage], agent: AgentInfo) -> ModelResponse:
        feedback.extend(str(part.content) for part in messages[-1].parts if isinstance(part, ToolReturnPart))
        invoice = {"number": "FA-2026-0042", "issue_date": "2026-01-13", "total": totals.pop(0)}
        return ModelResponse([ToolCallPart(agent.output_tools[0].name, invoice)])

    with extract_invoice.agent.override(model=FunctionModel(answer)):
        return extract_invoice.extract(INVOICE.read_text(encoding="utf-8"), "test")


def test_pydantic_ai_retries_with_the_feedback() -> None:
    feedback: list[str] = []
    assert extract(["1300.00", "1200.00"], feedback).total == Decimal("1200.00")
    (told,) = feedback
    assert "total" in told and "1300.00" in told


def test_pydantic_ai_never_returns_a_wrong_value() -> None:
    with pytest.raises(UnexpectedModelBehavior):
        extract(["1300.00"] * 3, [])


@pytest.mark.parametrize(
    ("answer", "refunded", "told"),
    [("approve {}", [("A", 20), ("B", 80)], "refunded"), ("reject {} --reason 'too late'", [("A", 20)], "too late")],
)
def test_langgraph_pauses_until_a_person_answers(answer: str, refunded: list[tuple[str, int]], told: str) -> None:
    approve_refund.refunded.clear()
    gate("grant create --scope global --tool refund --tier T3 --when 'input.amount <= 50'")
    calls = [
        {"id": "1", "name": "refund", "args": {"order": "A", "amount": 20}},
        {"id": "2", "name": "refund", "args": {"order": "B", "amount": 80}},
    ]
    graph = approve_refund.build(GenericFakeChatModel(messages=iter([AIMessage("", tool_calls=calls), "Done."])))
    thread: RunnableConfig = {"configurable": {"thread_id": "1"}}

    (pause,) = graph.invoke({"messages": [HumanMessage("Refund A and B.")]}, thread)["__interrupt__"]
    (still,) = graph.invoke(Command(resume=True), thread)["__interrupt__"]
    assert still.value["request"] == pause.value["request"]
    assert approve_refund.refunded == [("A", 20)]

    gate("approvals " + answer.format(pause.value["request"]))
    *_, result, last = graph.invoke(Command(resume=True), thread)["messages"]
    assert approve_refund.refunded == refunded
    assert told in result.content
    assert last.content == "Done."
