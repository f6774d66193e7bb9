"""The whole `shapeprint spectrum --laplacian cotangent -o table.csv` command, against LaPy.

LaPy's own reader rounds coordinates to single precision, so the peer reads with libigl, which is
also no slower. It writes nothing, and its start-up does not count; shapeprint's does.
"""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import igl
import lapy
import numpy as np
from numpy.typing import NDArray

from bench import Bench, Row, best_time
from command import build_binary, shapeprint


def build() -> None:
    build_binary()


def peer_table(files: list[Path], count: int) -> NDArray[np.float64]:
    meshes = (lapy.TriaMesh(*igl.read_triangle_mesh(str(file))) for file in files)
    return np.array([lapy.Solver(mesh).eigs(count)[0] for mesh in meshes])


def measure(bench: Bench) -> Iterator[Row]:
    table = bench.scratch / "table.csv"
    for name, step, count in (("tosca", 3, 50), ("tosca", 6, 100), ("mcgill", 5, 50)):
        folder = bench.scratch / f"{name}-{count}"
        folder.mkdir()
        chosen = sorted((bench.data / name).glob("*.off"))[::step]
        files = [Path(shutil.copy(file, folder)) for file in chosen]
        options = ("-k", count, "--laplacian", "cotangent", "--threads", 1, "-o", table)
        peer_seconds, theirs = best_time(1, partial(peer_table, files, count))
        our_seconds, _ = best_time(3, partial(shapeprint, "spectrum", *files, *options))
        ours = np.loadtxt(table, delimiter=",", skiprows=1, usecols=range(1, count + 1))
        is_zero = theirs < 1e-10 * theirs[:, -1:]
        if ours[is_zero].any():
            raise RuntimeError(f"{name}: the zero eigenvalues differ")
        error = np.abs(ours[~is_zero] / theirs[~is_zero] - 1).max()
        job = f"{count} eigenvalues of {len(files)} {name} meshes"
        yield Row(job, "LaPy", peer_seconds, our_seconds, f"each value within {error:.0e}")
