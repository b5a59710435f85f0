"""As much of an editor as the benchmark needs: one open file, and requests that are waited for."""

import json
import re
import subprocess
import time
from pathlib import Path
from typing import Any


class Client:
    """A running `perfcast lsp`. Its text must be ASCII, with \\n ending each line."""

    def __init__(self, program: str, settings: dict[str, Any]) -> None:
        self.server = subprocess.Popen(
            [program, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.last_id = self.version = 0
        self.uri = self.text = ""
        self.diagnostics: list[Any] = []
        abilities = {"textDocument": {"hover": {"contentFormat": ["markdown"]}}}
        self.ask("initialize", {"capabilities": abilities, "initializationOptions": settings})
        self.send({"method": "initialized", "params": {}})

    def send(self, message: dict[str, Any]) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> Any:
        assert self.server.stdout
        header = self.server.stdout.readline()
        if not header:
            raise RuntimeError(f"the server ended with status {self.server.wait()}")
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(int(header.split(b":")[1])))

    def ask(self, method: str, params: Any) -> Any:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        while "method" in (message := self.receive()):
            if message["method"] == "textDocument/publishDiagnostics":
                self.diagnostics = message["params"]["diagnostics"]
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']['message']}")
        return message["result"]

    def open(self, path: Path, text: str) -> None:
        self.uri, self.text = path.resolve().as_uri(), text
        item = {"uri": self.uri, "languageId": "c", "version": 0, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": item}})

    def position(self, offset: int) -> dict[str, int]:
        start = self.text.rfind("\n", 0, offset) + 1
        return {"line": self.text.count("\n", 0, offset), "character": offset - start}

    def change(self, start: int, end: int, new: str) -> dict[str, Any]:
        """Edits our copy, and returns the message that tells the server."""
        span = {"start": self.position(start), "end": self.position(end)}
        self.text = self.text[:start] + new + self.text[end:]
        self.version += 1
        params = {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"range": span, "text": new}],
        }
        return {"method": "textDocument/didChange", "params": params}

    def lenses(self) -> list[Any]:
        return list(self.ask("textDocument/codeLens", {"textDocument": {"uri": self.uri}}))

    def title(self, lens: Any) -> str:
        resolved = lens if "command" in lens else self.ask("codeLens/resolve", lens)
        return str(resolved["command"]["title"])

    def hover(self, position: dict[str, int]) -> Any:
        return self.ask(
            "textDocument/hover", {"textDocument": {"uri": self.uri}, "position": position}
        )

    def settle(self) -> None:
        """Waits for the background work."""
        command = {"command": "perfcast.analyze", "arguments": [self.uri]}
        self.ask("workspace/executeCommand", command)

    def answers(self) -> list[Any]:
        """All that it says of the text."""
        shown = [
            (lens["range"], self.title(lens), self.hover(lens["range"]["end"]))
            for lens in self.lenses()
        ]
        return [shown, self.diagnostics]

    def cpu_seconds(self) -> float:
        """Of the server without its worker. The clock is the one that clock_getcpuclockid names."""
        return time.clock_gettime(~self.server.pid << 3 | 2)

    def megabytes(self, field: str) -> float:
        status = Path(f"/proc/{self.server.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s*(\d+) kB", status)[0]) / 1024

    def close(self) -> None:
        self.ask("shutdown", None)
        self.send({"method": "exit"})
        self.server.wait()
