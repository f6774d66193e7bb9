"""Starts `shapeprint serve` on a free local port, and talks to it."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from bench import BINARIES


class Client:
    def __init__(self, host: str) -> None:
        self.connection = HTTPConnection(host)

    def send(self, method: str, route: str, body: bytes | None, **parameters: object) -> bytes:
        """The answer, asked for again for as long as the server is working on it."""
        address = f"/api/{route}?{urlencode(parameters, doseq=True)}"
        while True:
            self.connection.request(method, address, body, {"Content-Type": "application/json"})
            response = self.connection.getresponse()
            answer = response.read()
            if response.status == HTTPStatus.OK:
                return answer
            if response.status != HTTPStatus.ACCEPTED:
                raise RuntimeError(f"{route}: {response.status} {answer!r}")
            time.sleep(0.002)

    def get(self, route: str, **parameters: object) -> bytes:
        return self.send("GET", route, None, **parameters)

    def json(self, route: str, **parameters: object) -> Any:
        return json.loads(self.get(route, **parameters))

    def cards(self) -> list[dict[str, Any]]:
        starts = range(0, self.json("shapes")["total"], 1000)
        return [c for at in starts for c in self.json("shapes", offset=at, limit=1000)["shapes"]]


@contextmanager
def serving(index: Path, *options: object) -> Iterator[tuple[str, int]]:
    """The server's host and process number."""
    command = [str(BINARIES / "shapeprint"), "serve", str(index), "--port", "0", *map(str, options)]
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, **pipes) as server:
        try:
            assert server.stdout
            yield urlsplit(server.stdout.readline()).netloc, server.pid
        finally:
            server.kill()


def megabytes(process: int) -> float:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmRSS")) / 1000
