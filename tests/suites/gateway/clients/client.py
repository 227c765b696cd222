"""The official Python client against a gateway: `client.py ERA FOLDER (URL | COMMAND...)`."""

import asyncio
import json
import os
import sys
import uuid
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError
from mcp.types import ElicitResult, PromptReference


async def check(client: Client, folder: Path) -> None:
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert {"files.read_text_file", "time.convert_time"} <= tools.keys(), tools.keys()

    path, content = folder / f"{uuid.uuid4()}.txt", "two\nlines, é"
    await client.call_tool("files.write_file", {"path": str(path), "content": content})
    assert path.read_text(encoding="utf-8") == content
    read = await client.call_tool("files.read_text_file", {"path": str(path)})
    assert read.structured_content == {"content": content}, read
    assert (await client.call_tool("files.read_text_file", {"path": f"{path}.absent"})).is_error

    zones = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
    time = await client.call_tool("time.convert_time", zones)
    assert "T21:00:00" in json.loads(time.content[0].text)["target"]["datetime"], time
    try:
        await client.call_tool("time.absent", {})
    except MCPError as error:
        assert error.code == -32602, error
    else:
        raise AssertionError("an unknown tool was called")

    uri = "schema://tools/files.read_text_file/input"
    assert uri in [str(resource.uri) for resource in (await client.list_resources()).resources]
    schema = json.loads((await client.read_resource(uri)).contents[0].text)
    assert schema == tools["files.read_text_file"].input_schema


async def check_everything(client: Client) -> None:
    async def read(uri: str) -> str:
        return (await client.read_resource(uri)).model_dump_json()

    assert "hello" in (await client.call_tool("everything.echo", {"message": "hello"})).content[0].text
    uris = [str(resource.uri) for resource in (await client.list_resources()).resources]
    assert "Architecture" in await read(next(uri for uri in uris if uri.endswith("/architecture.md")))
    templates = [it.uri_template for it in (await client.list_resource_templates()).resource_templates]
    template = next(it for it in templates if "/dynamic/text/" in it)
    assert "Resource 3" in await read(template.replace("{resourceId}", "3"))
    links = await client.call_tool("everything.get-resource-links", {"count": 2})
    assert "Resource 2" in await read(str(links.content[-1].uri))

    assert "everything.args-prompt" in [prompt.name for prompt in (await client.list_prompts()).prompts]
    assert "Bonn" in (await client.get_prompt("everything.args-prompt", {"city": "Bonn"})).model_dump_json()
    reference = PromptReference(type="ref/prompt", name="everything.completable-prompt")
    completed = await client.complete(reference, {"name": "department", "value": "En"})
    assert completed.completion.values == ["Engineering"], completed

    # A question is kept by one replica.
    if "ROUND_ROBIN" not in os.environ:
        assert "Ada" in (await client.call_tool("everything.trigger-elicitation-request", {})).model_dump_json()


async def answer(_context: object, _question: object) -> ElicitResult:
    return ElicitResult(action="accept", content={"name": "Ada"})


async def main(era: str, folder: str, target: str, *args: str) -> None:
    headers = {"Authorization": f"Bearer {os.environ['MCP_BINDGEN_GATEWAY_TOKEN']}"}
    async with httpx2.AsyncClient(headers=headers, timeout=90) as http:
        server = (
            streamable_http_client(target, http_client=http)
            if target.startswith("http")
            else StdioServerParameters(command=target, args=list(args))
        )
        mode = "legacy" if era == "legacy" else "auto"
        async with Client(server, mode=mode, elicitation_callback=answer) as client:
            assert (client.protocol_version == "2026-07-28") == (era == "modern"), client.protocol_version
            await check(client, Path(folder))
            await check_everything(client)
            if era == "modern":
                async with client.listen(tools_list_changed=True):
                    pass


asyncio.run(main(*sys.argv[1:]))
