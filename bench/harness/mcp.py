"""An MCP client over stdio that adds as little time of its own as it can."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any, Self


class Client:
    """One server process, for a `with` block. Its stderr goes to the log."""

    def __init__(self, command: list[Any], env: dict[str, str], log: Path) -> None:
        with log.open("ab") as errors:
            self._process = subprocess.Popen(
                command, env=env, cwd=log.parent, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors
            )
        self._log, self._id = log, 0
        client = {"name": "bench", "version": "1"}
        self._request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._process.communicate(timeout=30)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _send(self, message: dict[str, Any]) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()

    def _request(self, method: str, params: dict[str, Any]) -> Any:
        self._id += 1
        self._send({"id": self._id, "method": method, "params": params})
        for line in self._process.stdout or ():
            reply = json.loads(line)
            if reply.get("id") == self._id and "method" not in reply:
                if "error" in reply:
                    raise RuntimeError(f"{method}: {reply['error']}")
                return reply["result"]
        raise EOFError(f"the server ended before it answered {method}:\n{self._log.read_text()[-2000:]}")

    def call(self, tool: str, **arguments: object) -> str:
        """Returns the text of a tool's result, which must not be an error."""
        result = self._request("tools/call", {"name": tool, "arguments": arguments})
        text: str = result["content"][0]["text"]
        if result.get("isError"):
            raise RuntimeError(f"{tool}: {text}")
        return text

    def peak_megabytes(self) -> float:
        """The server's highest resident memory so far, as Linux counts it."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024
