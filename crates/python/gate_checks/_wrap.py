"""Runs a step just before a function's body, which may start long after the call."""

import inspect
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from contextlib import aclosing
from functools import wraps
from typing import Any


def wrap(
    function: Callable[..., Any],
    before: Callable[[tuple[object, ...], dict[str, object]], None],
    before_async: Callable[[tuple[object, ...], dict[str, object]], Awaitable[None]],
) -> Callable[..., Any]:
    """The result is of the function's own kind, by which frameworks choose how to call it."""

    def plain(*args: object, **kwargs: object) -> object:
        before(args, kwargs)
        return function(*args, **kwargs)

    async def coroutine(*args: object, **kwargs: object) -> object:
        await before_async(args, kwargs)
        return await function(*args, **kwargs)

    def generator(*args: object, **kwargs: object) -> Generator[object, object, object]:
        before(args, kwargs)
        return (yield from function(*args, **kwargs))

    async def async_generator(*args: object, **kwargs: object) -> AsyncGenerator[object, object]:
        await before_async(args, kwargs)
        # There is no asynchronous `yield from`.
        async with aclosing(function(*args, **kwargs)) as inner:
            step = inner.asend(None)
            while True:
                try:
                    item = await step
                except StopAsyncIteration:
                    return
                try:
                    sent = yield item
                except GeneratorExit:
                    raise
                except BaseException as thrown:  # noqa: BLE001 - the generator raises it in turn
                    step = inner.athrow(thrown)
                else:
                    step = inner.asend(sent)

    kinds: list[tuple[Callable[[object], bool], Callable[..., Any]]] = [
        (inspect.iscoroutinefunction, coroutine),
        (inspect.isgeneratorfunction, generator),
        (inspect.isasyncgenfunction, async_generator),
    ]
    for is_of_kind, wrapper in kinds:
        if is_of_kind(function) or is_of_kind(type(function).__call__):
            return wraps(function)(wrapper)
    return wraps(function)(plain)
