"""A function's arguments, as the `input` that conditions test and approvers read.

Only what is known to keep its meaning is converted. A `repr`, or a rounded number, would let one call pass
for another.
"""

import dataclasses
import math
from collections.abc import Collection, Mapping
from decimal import Decimal
from enum import Enum
from inspect import BoundArguments, Parameter
from typing import Any

from ._inputs import as_text

# Conditions would round any other whole number.
_EXACT_INTEGERS = range(-(2**63), 2**63)


def call_input(bound: BoundArguments, ignore: Collection[str]) -> dict[str, object]:
    """Every argument by its name, with those of `**kwargs` among the others."""
    named: list[tuple[str, object]] = []
    for name, value in bound.arguments.items():
        if bound.signature.parameters[name].kind is Parameter.VAR_KEYWORD and name not in ignore:
            named.extend(value.items())
        else:
            named.append((name, value))

    fields: dict[str, object] = {}
    for name, value in named:
        if name in ignore:
            continue
        if name in fields:
            raise ValueError(f"two arguments are named `{name}`")
        try:
            fields[name] = _plain(value)
        except TypeError as error:
            hint = f'if no decision depends on it, give `guard` ignore=["{name}"]'
            raise TypeError(f"`{name}` holds {error}, which is not JSON; {hint}") from None
    return fields


def _plain(value: Any) -> object:
    if isinstance(value, Enum):
        return _plain(value.value)
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, int | float | Decimal):
        return _number(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            raise TypeError("a key that is not a str")
        return {key: _plain(item) for key, item in value.items()}
    if dataclasses.is_dataclass(type(value)):
        return _record(value, {field.name: getattr(value, field.name) for field in dataclasses.fields(value)})
    if hasattr(type(value), "model_fields"):
        # A Pydantic model. Its own dump or `__iter__` may leave out or rewrite what the function will see.
        declared = {name: getattr(value, name) for name in type(value).model_fields}
        return _record(value, (value.model_extra or {}) | declared)

    text = as_text(value)
    if text is None:
        raise TypeError(f"a value of type {type(value).__name__}")
    return text


def _record(value: object, fields: dict[str, object]) -> dict[str, object]:
    """A subclass or `__post_init__` may add attributes. The class tells `Pause(id=1)` from `Delete(id=1)`."""
    added = {name: item for name, item in getattr(value, "__dict__", {}).items() if not name.startswith("_")}
    plain = {name: _plain(item) for name, item in (added | fields).items()}
    return plain | {"__class__": type(value).__name__}


def _number(value: float | Decimal) -> object:
    """One that JSON would round becomes text, which no comparison with a number passes."""
    if isinstance(value, int):
        whole = int(value)
        return whole if whole in _EXACT_INTEGERS else str(whole)

    nearest = float(value)
    if not math.isfinite(nearest):
        raise TypeError(f"the number {value}")
    if isinstance(value, Decimal) and Decimal(repr(nearest)) != value:
        return as_text(value)
    return nearest
