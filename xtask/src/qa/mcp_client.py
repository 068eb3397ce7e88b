"""Drives `gate mcp` with the official client, and prints what it saw: GATE FOLDER SERVER.js."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

GATE, FOLDER, SERVER = sys.argv[1:]
FILES = Path(FOLDER) / "files"
HOME = {"HOME": FOLDER}


def gate(*words: str) -> Any:
    return json.loads(subprocess.check_output([GATE, *words, "--format", "json"], cwd=FOLDER, env=HOME))


async def open_requests(count: int) -> list[str]:
    """Waits up to ten seconds for that many."""
    for _ in range(100):
        ids = [request["id"] for request in gate("approvals", "list")]
        if len(ids) == count:
            break
        await asyncio.sleep(0.1)
    return ids


def text(result: Any) -> str:
    return str(result.content[0].text)


def state(name: str) -> str:
    file = FILES / name
    return f"the file holds {file.read_text()}" if file.exists() else "no file"


async def story(client: Client) -> dict[str, str]:
    def write(name: str) -> asyncio.Task[Any]:
        return asyncio.create_task(client.call_tool("write_file", {"path": str(FILES / name), "content": "one"}))

    tools = [tool.name for tool in (await client.list_tools()).tools]
    seen = {"listed": "write_file is listed" if "write_file" in tools else str(tools)}

    held = write("a.txt")
    [request] = await open_requests(1)
    read = await client.call_tool("read_text_file", {"path": str(FILES / "note.txt")})
    seen["beside"] = f"read {text(read)}; the write is {'done' if held.done() else 'held'}; {state('a.txt')}"
    gate("approvals", "approve", request)
    await held
    seen["approved"] = state("a.txt")

    held = write("a.txt")
    gate("approvals", "reject", *await open_requests(1), "--reason", "once is enough")
    result = await held
    has_reason = result.is_error and "once is enough" in text(result)
    seen["rejected"] = "an error result with the reason" if has_reason else text(result)

    held = write("b.txt")
    await open_requests(1)
    held.cancel()
    seen["cancelled"] = f"{len(await open_requests(0))} requests open; {state('b.txt')}"
    return seen


async def main() -> None:
    gate("grant", "create", "--scope", "global", "--tool", "mcp:filesystem/read_text_file", "--tier", "T3")
    arguments = ["mcp", "--", "node", SERVER, str(FILES)]
    async with Client(StdioServerParameters(command=GATE, args=arguments, cwd=FOLDER, env=HOME)) as client:
        print(json.dumps(await asyncio.wait_for(story(client), 60)))


asyncio.run(main())
