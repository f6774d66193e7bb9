"""The D2 shape distribution, from as many points and as many pairs of them."""

from collections.abc import Iterator
from pathlib import Path

import igl
import numpy as np
import trimesh
from numpy.typing import NDArray

from bench import Bench, Positions, Row, Triangles, best_time, build_driver, run_driver

POINTS, ROUNDS = 8192, 32
BINS, LIMIT = 64, 4.0


def build() -> None:
    build_driver("d2")


def peer_d2(positions: Positions, triangles: Triangles) -> NDArray[np.float64]:
    """Pairs are shifted views in single precision, which NumPy need not gather."""
    mesh = trimesh.Trimesh(positions, triangles, process=False)
    points = trimesh.sample.sample_surface(mesh, POINTS, seed=0)[0]
    points -= points.mean(axis=0)
    points *= BINS / LIMIT / np.sqrt(np.vdot(points, points) / POINTS)
    axes = np.ascontiguousarray(np.concatenate([points, points[:ROUNDS]]).T, np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(axes, POINTS, axis=1)
    offsets = windows[:, 1:] - windows[:, :1]
    distances = np.sqrt(np.einsum("ijk,ijk->jk", offsets, offsets))
    counts = np.bincount(np.minimum(distances, BINS - 1).astype(np.intp).ravel(), minlength=BINS)
    return np.asarray(np.sqrt(counts / counts.sum()))


def compare(bench: Bench, name: str, paths: list[Path]) -> Row:
    meshes = [igl.read_triangle_mesh(path) for path in paths]
    stems = [bench.save_mesh(path.stem, *mesh) for path, mesh in zip(paths, meshes, strict=True)]
    ours = run_driver("d2", POINTS, ROUNDS, *stems)
    seconds, signatures = best_time(5, lambda: [peer_d2(*mesh) for mesh in meshes])
    gap = np.linalg.norm(np.array(signatures) - ours["signatures"], axis=1).max()
    triangles = sum(len(mesh[1]) for mesh in meshes)
    return Row(
        f"D2 of {name}, {triangles:,} triangles; {POINTS:,} points and {POINTS * ROUNDS:,} pairs",
        "trimesh and NumPy",
        seconds,
        ours["seconds"],
        f"Unit signatures differ by at most {gap:.3f}",
    )


def measure(bench: Bench) -> Iterator[Row]:
    models = sorted((bench.data / "psb").rglob("*.off"))[::20]
    yield compare(bench, f"{len(models)} Princeton models", models)
    yield compare(bench, "the bunny", [bench.data / "awkward" / "stanford-bunny.obj"])
