"""Python's values, as the artifacts of a check."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

Content = str | bytes | bytearray | memoryview | os.PathLike[str] | Mapping[str, Any]
_MOST_ZEROS = 100


@dataclass(frozen=True)
class Named:
    """An artifact under a file's name, which findings show and some gates read."""

    name: str
    content: Content


Artifact = Content | Named
"""A str is text, bytes are contents, a Path is a file or a folder, and a dict is JSON."""

Input = Artifact | Sequence[Artifact] | None
"""A list is several artifacts, and None is none."""


def artifacts(inputs: Mapping[str, Input]) -> list[tuple[str, str | None, bytes | os.PathLike[str]]]:
    """Each artifact's input, its name if it is given one, and its bytes or its path."""
    found: list[tuple[str, str | None, bytes | os.PathLike[str]]] = []
    for slot, given in inputs.items():
        if given is None:
            continue
        several: Sequence[object] = given if isinstance(given, list | tuple) else [given]
        for artifact in several:
            if isinstance(artifact, Named):
                found.append((slot, artifact.name, _content(slot, artifact.content)))
            else:
                found.append((slot, None, _content(slot, artifact)))
    return found


def _content(slot: str, value: object) -> bytes | os.PathLike[str]:
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if isinstance(value, Mapping):
        return to_json(value).encode()
    if isinstance(value, os.PathLike):
        return value
    raise TypeError(f"`{slot}` takes a str, bytes, a Path, a dict or a list of them, not {type(value).__name__}")


def to_json(value: Mapping[str, Any]) -> str:
    try:
        return _ENCODER.encode(value)
    except RecursionError:
        raise ValueError("a value is nested too deeply to be written as JSON") from None


def as_text(value: object) -> str | None:
    """The usual spelling in JSON of a value that has one."""
    if isinstance(value, Decimal):
        # 1.2E+3 is written 1200, but 1E+999999999 would fill the memory.
        return format(value, "f") if abs(value.adjusted()) < _MOST_ZEROS else str(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return None


def _substitute(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Enum):
        return value.value
    text = as_text(value)
    if text is None:
        raise TypeError(f"a value of type {type(value).__name__} cannot be written as JSON")
    return text


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_substitute)
