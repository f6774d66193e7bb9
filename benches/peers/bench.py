"""What every comparison shares: inputs, timing, the Rust drivers and result rows."""

import json
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from unittest import mock

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
BINARIES = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"

Result = TypeVar("Result")
Positions = NDArray[np.float64]
Triangles = NDArray[np.int64]


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:.3g}"


@dataclass(frozen=True)
class Row:
    """One line of the speed table."""

    job: str
    peer: str
    peer_seconds: float
    our_seconds: float
    accuracy: str = ""

    def markdown(self) -> str:
        times = f"{milliseconds(self.peer_seconds)} | {milliseconds(self.our_seconds)}"
        ratio = self.peer_seconds / self.our_seconds
        return f"| {self.job} | {self.peer} | {times} | {ratio:.2f}× | {self.accuracy} |"


@dataclass(frozen=True)
class Bench:
    """Where the data sets are, and a folder for generated inputs."""

    data: Path
    scratch: Path

    def save_mesh(self, name: str, positions: Positions, triangles: Triangles) -> str:
        """Writes a mesh for the drivers' `read_mesh`, and returns its stem."""
        stem = self.scratch / name
        np.save(f"{stem}.positions.npy", np.ascontiguousarray(positions, np.float64))
        np.save(f"{stem}.triangles.npy", np.ascontiguousarray(triangles, np.uint32))
        return str(stem)


def best_time(rounds: int, job: Callable[[], Result]) -> tuple[float, Result]:
    """The shortest of `rounds` runs in seconds, and the last run's result.

    As in the drivers, each result is freed before the next run, which can then reuse its memory.
    """

    def timed() -> tuple[float, Result]:
        start = time.perf_counter()
        result = job()
        return time.perf_counter() - start, result

    earlier = [timed()[0] for _ in range(1, rounds)]
    seconds, result = timed()
    return min([seconds, *earlier]), result


def in_new_process(job: Callable[[], Result]) -> Result:
    """Gives a peer what each driver has: an allocator with no history."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(job)


def keeping_freed_memory() -> AbstractContextManager[object]:
    """Applies to the processes that start meanwhile.

    Otherwise glibc returns memory after a call or not, by what the process did before, and either
    side may spend most of its time faulting it in again.
    """
    settings = {
        "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
        "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
        "MALLOC_ARENA_MAX": "1",
    }
    return mock.patch.dict(os.environ, settings)


def cargo_build(*arguments: str) -> None:
    subprocess.run(["cargo", "build", "--quiet", "--release", *arguments], cwd=ROOT, check=True)


def build_driver(name: str) -> None:
    cargo_build("-p", "shapeprint-peers", "--features", name, "--bin", f"peer-{name}")


def install_package() -> None:
    """Builds the Python package, and installs it beside the peers."""
    package = str(ROOT / "crates" / "python")
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", package], check=True)


def run_driver(name: str, *arguments: object, threads: int = 1) -> Any:
    """Runs `peer-<name>` and returns the JSON that it prints."""
    output = subprocess.run(
        [BINARIES / f"peer-{name}", *map(str, arguments)],
        env=os.environ | {"RAYON_NUM_THREADS": str(threads)},
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(output.stdout)
