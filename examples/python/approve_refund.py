"""LangGraph: a refund that no grant covers pauses the graph until a person has answered.

The answer is given to gate, with `gate approvals approve ID` or `gate tui`. Resuming the graph approves nothing.
"""

import gate_checks
from langchain_core.language_models import LanguageModelLike
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Send, interrupt

refunded: list[tuple[str, float]] = []


@gate_checks.guard(tool="refund", tier="T3")
def send_refund(order: str, amount: float) -> None:
    refunded.append((order, amount))


@tool
def refund(order: str, amount: float) -> str:
    """Refunds an amount of an order."""
    while True:
        try:
            send_refund(order, amount)
            return "refunded"
        except gate_checks.Denied as denied:
            return f"not refunded: {denied}"
        except gate_checks.Pending as pending:
            interrupt({"request": pending.request, "reason": str(pending)})


def one_task_per_call(state: MessagesState) -> list[Send]:
    """A paused task runs again from its start, and would repeat any other refund that it had made."""
    reply = state["messages"][-1]
    return [Send("tools", [call]) for call in reply.tool_calls] if isinstance(reply, AIMessage) else []


def build(model: LanguageModelLike) -> CompiledStateGraph[MessagesState]:
    """`model` is a chat model after `bind_tools([refund])`. Resume a paused graph with `Command(resume=True)`."""
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode([refund]))
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", one_task_per_call)
    graph.add_edge("tools", "model")
    return graph.compile(checkpointer=InMemorySaver())
