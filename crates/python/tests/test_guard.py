import asyncio
import inspect
import pickle
from collections.abc import AsyncGenerator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import InitVar, dataclass
from decimal import Decimal
from enum import IntEnum
from functools import wraps
from pathlib import Path
from typing import Any

import pytest
from gate_checks import Denied, Pending, Refused, guard
from pydantic import BaseModel, Field, RootModel
from support import eventually, gate, open_request


@guard(tool="refund", tier="T3")
def refund(order: str, amount: Any = 500, **details: object) -> str:
    """Refunds an order."""
    return f"refunded {order}"


@guard(tool="refund", tier="T3")
async def refund_async(order: str, amount: float) -> str:
    return f"refunded {order}"


def grant(condition: str = "input.amount <= 50") -> str:
    return str(gate(f"grant create --scope global --tool refund --tier T3 --when '{condition}'")["id"])


def deny(condition: str) -> None:
    gate(f"grant create --scope global --tool refund --deny --when '{condition}'")


@pytest.fixture(params=["store", "server"])
def either_authority(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> None:
    if request.param == "server":
        monkeypatch.setenv("GATE_SERVER", request.getfixturevalue("server"))


@pytest.mark.usefixtures("either_authority")
def test_a_grant_covers_calls_until_it_is_revoked() -> None:
    granted = grant()
    assert refund("A", 50) == "refunded A"
    assert refund(amount=20.5, order="A") == "refunded A"
    assert asyncio.run(refund_async("A", 50)) == "refunded A"
    with pytest.raises(Pending):
        refund("A", 50.01)
    with pytest.raises(Pending):
        asyncio.run(refund_async("A", 51))

    gate(f"grant revoke {granted}")
    with pytest.raises(Pending):
        refund("A", 50)


@pytest.mark.usefixtures("either_authority")
def test_an_approval_runs_that_very_call_once() -> None:
    with pytest.raises(Pending) as pending:
        refund("A", 80)
    assert pickle.loads(pickle.dumps(pending.value)).request == pending.value.request
    gate(f"approvals approve {pending.value.request}")

    with pytest.raises(Pending):
        refund("A", 81)
    assert refund("A", amount=80) == "refunded A"
    with pytest.raises(Pending) as pending:
        refund("A", 80)

    gate(f"approvals reject {pending.value.request} --reason 'paid already'")
    with pytest.raises(Denied, match="paid already"):
        refund("A", 80)


@pytest.mark.usefixtures("either_authority")
def test_a_call_is_held_for_a_person_and_must_not_change_meanwhile() -> None:
    held = guard(tool="sum", tier="T3", wait=60)(lambda amounts: sum(amounts))
    amounts = [1, 2]
    with ThreadPoolExecutor() as pool:
        result = pool.submit(held, amounts)
        gate(f"approvals approve {open_request()}")
        assert result.result() == 3

        result = pool.submit(held, amounts)
        request = open_request()
        amounts.append(1000)
        gate(f"approvals approve {request}")
        with pytest.raises(Denied, match="changed"):
            result.result()


@pytest.mark.usefixtures("either_authority")
def test_cancelling_a_held_call_withdraws_its_request() -> None:
    @guard(tool="refund", tier="T3", wait=600)
    async def held() -> None:
        raise AssertionError("it ran")

    async def cancel() -> None:
        task = asyncio.create_task(held())
        await asyncio.to_thread(open_request)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(cancel())
    eventually(lambda: gate("approvals list") == [])


def test_a_wait_that_runs_out_leaves_its_request_open() -> None:
    with pytest.raises(Pending) as pending:
        guard(tool="refund", tier="T3", wait=0.1)(lambda: None)()
    assert pending.value.request == open_request()


def test_conditions_see_defaults_and_further_keywords() -> None:
    grant("input.amount <= 500")
    deny('has(input.to) && input.to != "card"')
    deny("input.amount == 500")
    assert refund("A", 1, to="card")
    with pytest.raises(Denied):
        refund("A", 1, to="cash")
    with pytest.raises(Denied):
        refund("A")


def test_a_keyword_cannot_stand_in_for_a_positional_argument() -> None:
    @guard(tool="refund", tier="T3")
    def pay(amount: int, /, **details: int) -> None:
        raise AssertionError("it ran")

    grant()
    with pytest.raises(Denied, match="two arguments"):
        pay(1000, amount=1)


class Amount(IntEnum):
    SMALL = 5


def test_exact_numbers_are_compared() -> None:
    grant()
    for amount in [Decimal("49.90"), Amount.SMALL]:
        assert refund("A", amount)


def test_no_other_value_slips_past_a_grant_or_a_deny_rule() -> None:
    amounts = [Decimal("50.000000000000000000001"), "10", None, [10], 10**30, float("nan"), b"1", {1: 2}, object()]
    granted = grant()
    for amount in amounts:
        with pytest.raises(Refused):
            refund("A", amount)

    gate(f"grant revoke {granted}")
    grant("has(input.order)")
    deny("input.amount > 50")
    for amount in amounts:
        with pytest.raises(Refused):
            refund("A", amount)


def test_conditions_see_the_fields_that_the_function_sees() -> None:
    @dataclass
    class Plain:
        cents: int

    class Model(BaseModel):
        cents: int = Field(exclude=True)

    grant("input.amount.cents <= 50")
    for kind in [Plain, Model]:
        assert refund("A", kind(cents=50))
        with pytest.raises(Pending):
            refund("A", kind(cents=51))


class Lines(RootModel[list[dict[str, int]]]):
    def __iter__(self) -> Any:
        return iter(self.root)


class Open(BaseModel, extra="allow"):
    pass


@dataclass
class Pause:
    id: int


class Delete(Pause):
    pass


@dataclass
class Payment:
    euros: InitVar[int]

    def __post_init__(self, euros: int) -> None:
        self.cents = euros * 100


@pytest.mark.parametrize(
    ("approved", "other"),
    [
        (Lines([{"order": 1, "cents": 1}]), Lines([{"order": 2, "cents": 900}])),
        (Open.model_validate({"cents": 1}), Open.model_validate({"cents": 900})),
        (Pause(1), Delete(1)),
        (Payment(1), Payment(900)),
    ],
)
def test_the_approval_of_one_object_covers_no_other(approved: object, other: object) -> None:
    with pytest.raises(Pending) as pending:
        refund("A", approved)
    gate(f"approvals approve {pending.value.request}")
    with pytest.raises(Pending):
        refund("A", other)
    assert refund("A", approved)


def test_a_body_that_starts_later_is_checked_when_it_starts() -> None:
    guarded = guard(tool="refund", tier="T3")

    @guarded
    def each(amounts: list[int]) -> Iterator[int]:
        yield from amounts

    @guarded
    async def each_async(amounts: list[int]) -> AsyncGenerator[int, None]:
        yield amounts[0]

    class First:
        async def __call__(self, amounts: list[int]) -> int:
            return amounts[0]

    async def total(items: AsyncGenerator[int, None]) -> int:
        return sum([item async for item in items])

    grant("input.amounts[0] <= 50")
    assert list(each([1])) == [1]
    assert asyncio.run(total(each_async([1]))) == asyncio.run(guarded(First())([1])) == 1

    amounts = [1]
    items, coroutines = each(amounts), [total(each_async(amounts)), guarded(First())(amounts)]
    amounts[0] = 900
    with pytest.raises(Pending):
        next(items)
    for coroutine in coroutines:
        with pytest.raises(Pending):
            asyncio.run(coroutine)


def test_an_async_generator_gets_what_is_sent_and_thrown_and_is_closed() -> None:
    seen: list[object] = []

    @guard(tool="look", tier="T0")
    async def talk() -> AsyncGenerator[int, str]:
        try:
            seen.append((yield 1))
            yield 2
        except KeyError:
            yield 3
        finally:
            seen.append("closed")

    async def drive() -> None:
        talking = talk()
        assert [await anext(talking), await talking.asend("sent"), await talking.athrow(KeyError())] == [1, 2, 3]
        await talking.aclose()
        assert seen == ["sent", "closed"]

    assert inspect.isasyncgenfunction(talk)
    asyncio.run(drive())


def test_a_decorator_cannot_shift_the_arguments_that_are_checked() -> None:
    def with_database(function: Callable[..., int]) -> Callable[..., int]:
        return wraps(function)(lambda *args, **kwargs: function("database", *args, **kwargs))

    def pay(database: str, amount: int = 0) -> int:
        return amount

    guarded = guard(tool="refund", tier="T3")
    with pytest.raises(TypeError, match="put `guard` below it"):
        guarded(with_database(pay))

    grant()
    assert with_database(guarded(pay))(50) == 50
    with pytest.raises(Pending):
        with_database(guarded(pay))(900)


def test_an_object_is_refused_unless_it_is_ignored() -> None:
    class Shop:
        @guard(tool="refund", tier="T3")
        def careless(self, amount: int) -> int:
            return amount

        @guard(tool="refund", tier="T3", ignore=["self"])
        def refund(self, amount: int) -> int:
            return amount

    grant()
    assert Shop().refund(5) == 5
    with pytest.raises(Denied, match=r'ignore=\["self"\]'):
        Shop().careless(5)


def test_a_relative_path_is_taken_from_the_current_folder(monkeypatch: pytest.MonkeyPatch, project: Path) -> None:
    write = guard(tool="file_write", tier="T3", project=project)(lambda path: "written")
    gate("grant create --scope project --tool file_write --tier T3 --path 'out/**'")
    gate("grant create --scope project --tool refund --tier T3")
    assert write(Path("out/a.txt")) == "written"

    monkeypatch.chdir(project.parent)
    with pytest.raises(Pending):
        write(Path("out/a.txt"))
    assert guard(tool="refund", tier="T3", project=project)(lambda: "refunded")() == "refunded"


def test_the_users_tiers_raise_a_tier_and_lower_none() -> None:
    look = guard(tool="look", tier="T1")(lambda: "seen")
    assert look() == "seen"
    Path("gate.toml").write_text('[tiers]\nlook = "T3"\nrefund = "T0"\n')
    gate("trust")
    with pytest.raises(Pending):
        look()
    with pytest.raises(Pending):
        refund("A")


def test_a_session_may_differ_from_call_to_call() -> None:
    session = ContextVar[str]("session")
    pay = guard(tool="refund", tier="T3", session=session.get)(lambda: "paid")
    gate("grant create --scope session --session mine --tool refund --tier T3")
    with pytest.raises(Denied):
        pay()
    session.set("other")
    with pytest.raises(Pending):
        pay()
    session.set("mine")
    assert pay() == "paid"
    assert gate("replay mine")["verdict"] == "pass"


@pytest.mark.parametrize(
    ("variable", "value"),
    [("GATE_STORE", "."), ("GATE_GATES__GRANTS__MODE", "off"), ("GATE_SERVER", "no url"), ("GATE_LANG", "xx")],
)
def test_a_broken_set_up_denies(variable: str, value: str, monkeypatch: pytest.MonkeyPatch) -> None:
    grant()
    assert refund("A", 1)
    monkeypatch.setenv(variable, value)
    with pytest.raises(Denied, match="could not be checked"):
        refund("A", 1)


def test_a_wrong_token_denies(server: str, monkeypatch: pytest.MonkeyPatch) -> None:
    look = guard(tool="look", tier="T0", server=server)(lambda: "seen")
    assert look() == "seen"
    monkeypatch.setenv("GATE_TOKEN", "the-token-of-somebody-else")
    with pytest.raises(Denied):
        look()


def test_the_function_keeps_its_face_and_its_own_errors() -> None:
    assert (refund.__name__, refund.__doc__) == ("refund", "Refunds an order.")
    assert list(inspect.signature(refund).parameters) == ["order", "amount", "details"]
    assert inspect.iscoroutinefunction(refund_async)
    with pytest.raises(ZeroDivisionError):
        guard(tool="divide", tier="T0")(lambda: 1 / 0)()


@pytest.mark.parametrize("options", [{"tier": "T9"}, {"ignore": ["amout"]}, {"ignore": "amount"}])
def test_a_mistaken_guard_fails_where_it_is_declared(options: dict[str, Any]) -> None:
    arguments: dict[str, Any] = {"tool": "refund", "tier": "T3", **options}
    with pytest.raises((TypeError, ValueError)):
        guard(**arguments)(lambda amount: None)
