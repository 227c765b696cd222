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


async def main(era: str, folder: str, target: str, *args: str) -> None:
    headers = {"Authorization": f"Bearer {os.environ['MCP_BINDGEN_GATEWAY_TOKEN']}"}
    async with httpx2.AsyncClient(headers=headers, timeout=90) as http:
        server = (
            streamable_http_client(target, http_client=http)
            if target.startswith("http://")
            else StdioServerParameters(command=target, args=list(args))
        )
        async with Client(server, mode="legacy" if era == "legacy" else "auto") as client:
            assert (client.protocol_version == "2026-07-28") == (era == "modern"), client.protocol_version
            await check(client, Path(folder))
            if era == "modern":
                async with client.listen(tools_list_changed=True):
                    pass


asyncio.run(main(*sys.argv[1:]))
