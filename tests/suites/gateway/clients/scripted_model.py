"""Runs the example agent, given as the argument, against a scripted model: a fixed list of tool calls."""

import json
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

# Each call, and what its result must contain.
SCRIPT: list[tuple[str, dict[str, str], str]] = [
    ("files__read_text_file", {"path": "zone.txt"}, "Asia/Tokyo"),
    ("time__get_current_time", {"timezon": "Asia/Tokyo"}, "`timezone`"),
    ("time__get_current_time", {"timezone": "Asia/Tokyo"}, "+09:00"),
    ("files__write_file", {"path": "zone.txt", "content": "UTC"}, "declined"),
]
requests: list[dict[str, Any]] = []


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        step = len(requests)
        requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        message: dict[str, Any] = {"role": "assistant", "content": "Done."}
        if step < len(SCRIPT):
            name, arguments, _ = SCRIPT[step]
            function = {"name": name, "arguments": json.dumps(arguments)}
            message |= {"content": None, "tool_calls": [{"id": str(step), "type": "function", "function": function}]}
        reason = "tool_calls" if step < len(SCRIPT) else "stop"
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": reason}]}).encode())

    def log_message(self, *_: Any) -> None:
        pass


server = HTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
with tempfile.TemporaryDirectory() as folder:
    zone = Path(folder, "zone.txt")
    zone.write_text("Asia/Tokyo")
    command = [sys.argv[1], f"http://127.0.0.1:{server.server_port}", "scripted", "What time is it in zone.txt?"]
    answer = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True, timeout=120).stdout
    assert answer == "Done.\n", answer
    assert zone.read_text() == "Asia/Tokyo"

assert all(request["tools"] == requests[0]["tools"] for request in requests)
offered = {tool["function"]["name"] for tool in requests[0]["tools"]}
results = [message["content"] for message in requests[-1]["messages"] if message["role"] == "tool"]
for (name, _, expected), result in zip(SCRIPT, results, strict=True):
    assert name in offered and expected in result, (name, result)
