"""Runs the `shapeprint` binary as a user would."""

import json
import os
import re
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import BINARIES, cargo_build


def build_binary() -> None:
    cargo_build("-p", "shapeprint")


def shapeprint(*arguments: object) -> Any:
    """Runs a command with `--json` and returns what it prints. A skipped file is a failure."""
    command = [str(BINARIES / "shapeprint"), *map(str, arguments), "--json"]
    finished = subprocess.run(command, capture_output=True, text=True)
    result = json.loads(finished.stdout) if finished.returncode == 0 else None
    if result is None or (isinstance(result, dict) and result.get("skipped")):
        raise RuntimeError(f"shapeprint {arguments[0]} failed:\n{finished.stderr}")
    return result


@dataclass(frozen=True)
class Cost:
    """Seconds on the clock and on the processor, and peak memory with and without mapped files."""

    clock: float
    processor: float | None = None
    megabytes: float | None = None
    unmapped_megabytes: float | None = None

    def __str__(self) -> str:
        text = f"{self.clock:.3f} s, {self.processor:.3f} s of processor, {self.megabytes:,.0f} MB"
        if self.unmapped_megabytes:
            text += f", {self.unmapped_megabytes:,.0f} MB without mapped files"
        return text


def watch_memory(process: int, ended: threading.Event, samples: list[float]) -> None:
    """Linux keeps no peak of the memory that is not a file's, so this looks every 20 ms."""
    while not ended.wait(0.02):
        with suppress(OSError):
            status = Path(f"/proc/{process}/status").read_text()
            samples.extend(int(size) / 1e3 for size in re.findall(r"RssAnon:\s+(\d+)", status))


def cost_of(*arguments: object, folder: Path | None = None) -> Cost:
    """Runs a command, in `folder` if one is given, and drops what it prints."""
    command = [str(part) for part in (BINARIES / "shapeprint", *arguments)]
    with tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=messages)
        ended, samples = threading.Event(), list[float]()
        threading.Thread(
            target=watch_memory, args=(process.pid, ended, samples), daemon=True
        ).start()
        _, status, usage = os.wait4(process.pid, 0)
        clock = time.perf_counter() - start
        ended.set()
        if status != 0:
            messages.seek(0)
            raise RuntimeError(f"{' '.join(command)} failed:\n{messages.read()}")
    processor = usage.ru_utime + usage.ru_stime
    return Cost(clock, processor, usage.ru_maxrss / 1e3, max(samples, default=None))
