"""Grants before a function."""

import inspect
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from typing import Any, Literal, ParamSpec, TypeVar, get_args

from . import _process
from ._arguments import call_input
from ._inputs import to_json
from ._native import Request
from ._wrap import wrap

Tier = Literal["T0", "T1", "T2", "T3", "T4"]
P = ParamSpec("P")
R = TypeVar("R")


class Refused(Exception):
    """A guarded function did not run. The message says why, in words fit for a model."""


class Denied(Refused):
    """A rule or a person refused the call, or it could not be checked."""


class Pending(Refused):
    """The call needs a person. Once they approve it, the same call runs, once."""

    request: str | None
    """The id that `gate approvals approve` takes."""

    def __init__(self, message: str, request: str | None = None) -> None:
        super().__init__(message)
        self.request = request


def guard(
    *,
    tool: str,
    tier: Tier,
    ignore: Collection[str] = (),
    wait: float | None = None,
    session: str | Callable[[], str | None] | None = None,
    stage: str | None = None,
    project: str | PathLike[str] | None = None,
    store: str | PathLike[str] | None = None,
    server: str | None = None,
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Lets a function run only if the `grants` gate passes the call. Otherwise it raises Denied or Pending.

    The call's `input` holds every argument by name, defaults included, but for those in `ignore`.
    `wait` is how many seconds a call is held for a person. A `session` that is a function is asked at each
    call. The other options are those of `check`.
    """
    if tier not in get_args(Tier):
        raise ValueError(f"`tier` is one of T0 to T4, not {tier!r}")
    if isinstance(ignore, str):
        raise TypeError(f'`ignore` takes a list of names, as in ignore=["{ignore}"]')
    ignored = frozenset(ignore)

    def new_request() -> Request:
        current = session() if callable(session) else session
        return Request(session=current, stage=stage, project=project, store=store, server=server, wait=wait)

    def describe(arguments: inspect.BoundArguments) -> str:
        return to_json({"tool": tool, "tier": tier, "input": call_input(arguments, ignored)})

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        signature = inspect.signature(function)
        _refuse_unknown(ignored, signature)
        _refuse_hidden_positions(function, signature)

        def authorize(args: tuple[object, ...], kwargs: dict[str, object]) -> None:
            arguments = _bind(signature, args, kwargs)
            with _denied_on_failure():
                call = describe(arguments)
                _require_allowed(*_process.host.authorize(call, new_request()))
                _require_unchanged(call, describe(arguments))

        async def authorize_async(args: tuple[object, ...], kwargs: dict[str, object]) -> None:
            arguments = _bind(signature, args, kwargs)
            with _denied_on_failure():
                call = describe(arguments)
                request = new_request()
                work = partial(_process.host.authorize, call, request)
                _require_allowed(*await _process.in_thread(work, request, may_wait=bool(wait)))
                _require_unchanged(call, describe(arguments))

        return wrap(function, authorize, authorize_async)

    return decorate


def _refuse_unknown(ignored: frozenset[str], signature: inspect.Signature) -> None:
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values())
    unknown = sorted(ignored - signature.parameters.keys())
    if unknown and not takes_any:
        raise ValueError(f"`ignore` names `{unknown[0]}`, and the function has no such parameter")


def _refuse_hidden_positions(function: Callable[..., Any], signature: inspect.Signature) -> None:
    """Under a decorator that supplies `db` to `pay(db, amount=0)`, `pay(900)` would be checked as an amount of 0.

    With no optional position such a call does not fit, and raises. A decorator that sets `__signature__` is believed.
    """
    if inspect.unwrap(function, stop=lambda wrapper: hasattr(wrapper, "__signature__")) is function:
        return
    for parameter in signature.parameters.values():
        has_default = parameter.default is not parameter.empty
        if parameter.kind is parameter.VAR_POSITIONAL or (has_default and parameter.kind is not parameter.KEYWORD_ONLY):
            raise TypeError(
                f"another decorator hides which argument is `{parameter.name}`; "
                "put `guard` below it, or make that parameter keyword-only"
            )


def _bind(signature: inspect.Signature, args: tuple[object, ...], kwargs: dict[str, object]) -> inspect.BoundArguments:
    """A call that does not fit raises TypeError, as the function itself would."""
    arguments = signature.bind(*args, **kwargs)
    arguments.apply_defaults()
    return arguments


@contextmanager
def _denied_on_failure() -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except Exception as error:
        raise Denied(f"the call could not be checked: {error}") from error


def _require_allowed(decision: str, reason: str, request: str | None) -> None:
    if decision == "pending":
        raise Pending(reason, request)
    if decision != "allow":
        raise Denied(reason)


def _require_unchanged(checked: str, current: str) -> None:
    """Another thread or task may change a list or a dict while a person decides."""
    if checked != current:
        raise Denied("an argument changed while the call was being checked")
