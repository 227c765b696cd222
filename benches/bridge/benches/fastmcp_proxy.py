"""FastMCP's proxy at its quickest, as a peer for the benchmark: `fastmcp_proxy.py UPSTREAM_URL`.

One upstream session serves all calls, replies are plain JSON, and uvloop and httptools carry them.
It prints its port, and ends when its input does.
"""

import asyncio
import socket
import sys

import uvicorn
import uvloop
from fastmcp.server.providers.proxy import FastMCPProxy, ProxyClient


async def main(upstream: str) -> None:
    # `create_proxy` would open a session for each call, or else validate each result.
    async with ProxyClient(upstream, mode="auto") as client:
        proxy = FastMCPProxy(client_factory=lambda: client, name="peer")
        app = proxy.http_app(json_response=True, stateless_http=True)
        server = uvicorn.Server(uvicorn.Config(app, http="httptools", log_level="error", access_log=False))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            serving = asyncio.create_task(server.serve([listener]))
            print(listener.getsockname()[1], flush=True)
            await asyncio.to_thread(sys.stdin.read)
            server.should_exit = True
            await serving


uvloop.run(main(sys.argv[1]))
