"""The heat method against potpourri3d, and exact geodesics against libigl."""

from collections.abc import Iterator

import igl
import numpy as np
import potpourri3d
from numpy.typing import NDArray

from bench import Bench, Positions, Row, Triangles, best_time, build_driver, run_driver
from jobs.laplacian import load

HEAT_SOURCES = 100
# How many of those are compared with exact distances.
CHECKED_SOURCES = 5
# Beyond this, libigl takes half a minute for one source.
MOST_FOR_EXACT = 40_000
# libigl needs manifold edges.
MESHES = ["tosca/cat0.off", "awkward/cow.obj", "awkward/stanford-bunny.obj", "awkward/horse.ply"]

Table = NDArray[np.float64]
Vertices = NDArray[np.int64]


def build() -> None:
    build_driver("geodesic")


def ours(stem: str, method: str, rounds: int, sources: Vertices) -> tuple[float, Table]:
    report = run_driver("geodesic", stem, method, rounds, *sources)
    return report["seconds"], np.fromfile(f"{stem}.distances", "<f8").reshape(len(sources), -1)


def peer_heat(positions: Positions, triangles: Triangles, sources: Vertices) -> list[Table]:
    solver = potpourri3d.MeshHeatMethodDistanceSolver(positions, triangles)
    return [solver.compute_distance(source) for source in sources]


def compare(bench: Bench, path: str) -> Iterator[Row]:
    positions, triangles = load(bench, path)
    stem, count = bench.save_mesh("shape", positions, triangles), len(positions)
    sources = np.random.default_rng(0).choice(count, HEAT_SOURCES, replace=False)
    rounds = 3 if count < 20_000 else 1

    peer_seconds, theirs = best_time(rounds, lambda: peer_heat(positions, triangles, sources))
    seconds, own = ours(stem, "heat", rounds, sources)
    _, exact = ours(stem, "exact", 1, sources[:CHECKED_SOURCES])
    own_error, peer_error = (
        np.abs(np.asarray(found[:CHECKED_SOURCES]) - exact).sum() / exact.sum()
        for found in (own, theirs)
    )
    job = f"Heat method, {HEAT_SOURCES} sources, {count:,} vertices"
    accuracy = f"mean error {own_error:.2%}, the peer's {peer_error:.2%}"
    yield Row(job, "potpourri3d", peer_seconds, seconds, accuracy)

    if count > MOST_FOR_EXACT:
        return
    source, targets = sources[:1], np.arange(count)
    peer_seconds, truth = best_time(
        rounds, lambda: igl.exact_geodesic(positions, triangles, VS=source, VT=targets)
    )
    seconds, own = ours(stem, "exact", rounds, source)
    gap = np.abs(own[0] - truth).max() / truth.max()
    accuracy = f"largest difference {gap:.0e} of the largest distance"
    yield Row(f"Exact, 1 source, {count:,} vertices", "libigl", peer_seconds, seconds, accuracy)


def measure(bench: Bench) -> Iterator[Row]:
    for path in MESHES:
        yield from compare(bench, path)
