"""The whole `shapeprint index --method nonrigid` command, against the usual Python pipeline.

The peer reads with libigl, assembles with robust_laplacian, takes 100 eigenpairs from SciPy, and
pools 16 log heat kernel signatures over 64 words from faiss. It writes nothing, and its start-up
does not count; shapeprint's start-up and index file do.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import faiss
import igl
import numpy as np
import robust_laplacian
from numpy.typing import NDArray
from scipy.sparse.linalg import eigsh

from bench import Bench, Row, best_time
from command import build_binary, shapeprint

PAIRS, WORDS = 100, 64
TIMES = np.geomspace(0.004, 0.25, 16)
# The tolerance that `nonrigid` asks of its own eigensolver.
TOLERANCE = 1e-2


def build() -> None:
    build_binary()


def heat_signatures(path: Path) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """The signature and the share of the area at each vertex."""
    stiffness, mass = robust_laplacian.mesh_laplacian(*igl.read_triangle_mesh(str(path)))
    mass /= mass.sum()
    values, vectors = eigsh(stiffness, PAIRS, mass, sigma=-1.0, tol=TOLERANCE)
    heat = vectors**2 @ np.exp(-np.outer(values, TIMES))
    return np.log(heat).astype(np.float32), mass.diagonal()


def python_pipeline(folder: Path) -> list[NDArray[np.number]]:
    shapes = [heat_signatures(path) for path in sorted(folder.glob("*.off"))]
    model = faiss.Kmeans(len(TIMES), WORDS)
    model.train(np.concatenate([rows for rows, _ in shapes]))
    words = (model.index.search(rows, 1)[1][:, 0] for rows, _ in shapes)
    return [np.bincount(w, shares, WORDS) for w, (_, shares) in zip(words, shapes, strict=True)]


def index_afresh(folder: Path, index: Path, threads: int) -> int:
    index.unlink(missing_ok=True)
    summary = shapeprint("index", folder, "-o", index, "--method", "nonrigid", "--threads", threads)
    return int(summary["shapes"])


def measure(bench: Bench) -> Iterator[Row]:
    for name in ("mcgill", "tosca"):
        folder, index = bench.data / name, bench.scratch / "timed.index"
        peer_seconds, bags = best_time(1, partial(python_pipeline, folder))
        one, count = best_time(3, partial(index_afresh, folder, index, 1))
        two, _ = best_time(3, partial(index_afresh, folder, index, 2))
        if count != len(bags):
            raise RuntimeError(f"{name}: indexed {count} shapes, but the peer {len(bags)}")
        job = f"Index {name}, {count} shapes"
        yield Row(job, "libigl, robust_laplacian, SciPy, faiss", peer_seconds, one)
        yield Row(f"{job}, two threads", "shapeprint, one thread", one, two)
