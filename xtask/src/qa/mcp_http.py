"""Puts `gate mcp --url` between the official client and server, and prints what it saw: GATE FOLDER."""

import asyncio
import json
import socket
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Annotated, Any

import uvicorn
from mcp import Client, StdioServerParameters
from mcp.server.mcpserver import Context, MCPServer
from pydantic import Field
from starlette.responses import Response

GATE, FOLDER = sys.argv[1:]
HOME = {"HOME": FOLDER}
KEY = "sk-made-up-for-qa"


def gate(*words: str) -> str:
    return subprocess.check_output([GATE, *words], cwd=FOLDER, env=HOME, text=True)


class Server:
    """The SDK's server behind a key, with a record of what it was sent."""

    def __init__(self) -> None:
        self.url = ""
        self.methods: list[str] = []
        self.started = asyncio.Event()
        self.cancelled = asyncio.Event()

    async def greet(
        self, name: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Who"})], ctx: Context[Any, Any]
    ) -> str:
        await ctx.report_progress(1)
        return f"hello {name}"

    async def hang(self) -> None:
        self.started.set()
        try:
            await asyncio.Event().wait()
        finally:
            self.cancelled.set()


@asynccontextmanager
async def serving(json_response: bool) -> AsyncIterator[Server]:
    server = Server()
    tools = MCPServer("qa", log_level="CRITICAL")
    tools.add_tool(server.greet)
    tools.add_tool(server.hang)
    app = tools.streamable_http_app(json_response=json_response)

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "http":
            server.methods.append(scope["method"])
            if (b"authorization", f"Bearer {KEY}".encode()) not in scope["headers"]:
                return await Response(status_code=401)(scope, receive, send)
        await app(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server.url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        running = uvicorn.Server(uvicorn.Config(guarded, log_level="critical"))
        task = asyncio.create_task(running.serve([listener]))
        yield server
        running.should_exit = True
        await task


def connect(server: Server, mode: str, key: str = KEY) -> Client:
    arguments = ["mcp", "--name", "qa", "--url", server.url, "--bearer-env", "QA_KEY"]
    return Client(StdioServerParameters(command=GATE, args=arguments, cwd=FOLDER, env=HOME | {"QA_KEY": key}), mode=mode)


async def greet(server: Server, mode: str) -> str:
    reported = "no progress"

    async def note(progress: float, total: float | None, message: str | None) -> None:
        nonlocal reported
        reported = f"progress {float(progress)}"

    server.methods.clear()
    async with connect(server, mode) as client:
        result: Any = await client.call_tool("greet", {"name": "Zoë"}, progress_callback=note)
    return f"{result.content[0].text}; {reported}; {'DELETE sent' if 'DELETE' in server.methods else 'no DELETE'}"


async def cancel(server: Server, mode: str) -> str:
    server.started.clear()
    server.cancelled.clear()
    async with connect(server, mode) as client:
        call = asyncio.create_task(client.call_tool("hang", {}))
        await server.started.wait()
        call.cancel()
        with suppress(TimeoutError):
            await asyncio.wait_for(server.cancelled.wait(), 10)
        return "the tool was cancelled" if server.cancelled.is_set() else "the tool still runs"


async def wrong_key(server: Server) -> str:
    try:
        async with connect(server, "auto", key="wrong"):
            return "connected"
    except Exception as error:  # noqa: BLE001, the SDK nests its error in groups
        return "answered 401" if "answered 401" in repr(error) else repr(error)


async def story() -> dict[str, str]:
    seen = {}
    for tool in ["greet", "hang"]:
        gate("grant", "create", "--scope", "global", "--tool", f"mcp:qa/{tool}", "--tier", "T3")
    async with serving(json_response=False) as streaming, serving(json_response=True) as plain:
        for mode in ["legacy", "2026-07-28"]:
            seen[f"{mode} sse"] = await greet(streaming, mode)
            seen[f"{mode} json"] = await greet(plain, mode)
            seen[f"{mode} cancel"] = await cancel(streaming, mode)
        seen["wrong key"] = await wrong_key(streaming)
    seen["log"] = "the key" if KEY in gate("log", "export", "-") else "no key"
    return seen


print(json.dumps(asyncio.run(asyncio.wait_for(story(), 120))))
