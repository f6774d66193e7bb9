"""Runs the `shapeprint` binary as a user would."""

import json
import subprocess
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
