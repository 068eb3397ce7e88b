from collections.abc import Sequence
from os import PathLike
from typing import Literal, final

from typing_extensions import Self

__all__ = ["Host", "Request", "__version__"]

__version__: str

@final
class Request:
    def __new__(
        cls,
        *,
        settings: str | None = None,
        session: str | None = None,
        stage: str | None = None,
        mode: str | None = None,
        project: str | PathLike[str] | None = None,
        store: str | PathLike[str] | None = None,
        server: str | None = None,
        lang: str | None = None,
        wait: float | None = None,
    ) -> Self: ...
    def cancel(self) -> None: ...

@final
class Host:
    def __new__(cls) -> Self: ...
    def check(
        self, gate: str, artifacts: Sequence[tuple[str, str | None, bytes | PathLike[str]]], request: Request
    ) -> str: ...
    def authorize(self, call: str, request: Request) -> tuple[Literal["allow", "pending", "deny"], str, str | None]: ...
    def pause(self) -> None: ...
    def resume(self) -> None: ...
    def close(self) -> None: ...
    def is_inherited(self) -> bool: ...
