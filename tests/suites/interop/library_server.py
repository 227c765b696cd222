"""A server on the official Python SDK that uses every part of the protocol, in both eras.

It serves stdio. With a file's name it serves HTTP on a free loopback port, and writes its origin there.
"""

import socket
import sys
from pathlib import Path
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import Context, Elicit, ListRoots, MCPServer, Resolve, Sample
from mcp_types import (
    Completion,
    CompletionArgument,
    CompletionContext,
    CreateMessageResult,
    ListRootsResult,
    PromptReference,
    ResourceTemplateReference,
    SamplingMessage,
    TextContent,
)
from pydantic import BaseModel, Field

server = MCPServer("library")


class Reader(BaseModel):
    name: str


def ask_for_reader() -> Elicit[Reader]:
    return Elicit("Who borrows it?", Reader)


def ask_for_blurb(title: str) -> Sample:
    return Sample([SamplingMessage(role="user", content=TextContent(text=title))], max_tokens=20)


def ask_for_roots() -> ListRoots:
    return ListRoots()


@server.tool()
async def lend(
    title: str,
    days: Annotated[int, Field(le=30)],
    reader: Annotated[Reader, Resolve(ask_for_reader)],
    blurb: Annotated[CreateMessageResult, Resolve(ask_for_blurb)],
    roots: Annotated[ListRootsResult, Resolve(ask_for_roots)],
    context: Context,
) -> str:
    await context.warning(f"lending {title}", logger_name="desk")
    assert isinstance(blurb.content, TextContent)
    return f"{reader.name}, {days} days, {blurb.content.text}, {roots.roots[0].uri}"


@server.tool()
def header(name: str, context: Context) -> str:
    return (context.headers or {}).get(name, "none")


@server.resource("library://hours")
def hours() -> str:
    return '{"opens": 9}'


@server.resource("library://covers/{title}", mime_type="image/png")
def cover(title: str) -> bytes:
    return b"\x89" + title.encode()


@server.prompt()
def reminder(title: str, tone: str = "kindly") -> str:
    return f"Ask {tone} for {title}."


@server.completion()
async def complete(
    target: PromptReference | ResourceTemplateReference,
    argument: CompletionArgument,
    context: CompletionContext | None,
) -> Completion:
    return Completion(values=[title for title in ["Dune", "Emma"] if title.startswith(argument.value)])


def serve_http(origin_file: Path) -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    origin_file.write_text(f"http://127.0.0.1:{listener.getsockname()[1]}")
    uvicorn.Server(uvicorn.Config(server.streamable_http_app())).run([listener])


if len(sys.argv) > 1:
    serve_http(Path(sys.argv[1]))
else:
    server.run()
