"""The robust and point-cloud Laplacians against robust_laplacian."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import igl
import numpy as np
import robust_laplacian
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from bench import Bench, Positions, Row, Triangles, best_time, build_driver, run_driver

COMPARED_VALUES = 20
MESHES = {
    "closed mesh": "tosca/cat0.off",
    "large open scan": "awkward/stanford-bunny.obj",
    "large closed mesh": "awkward/nefertiti.obj",
    "non-manifold soup": "psb/db/10/m1046/m1046.off",
}
CLOUDS = ["closed mesh", "large open scan"]

Values = NDArray[np.float64]


def build() -> None:
    build_driver("laplacian")


def low_values(stiffness: Any, mass: Any) -> Values:
    """The lowest non-zero eigenvalues of the largest component."""
    _, labels = connected_components(stiffness, directed=False)
    kept = labels == np.bincount(labels).argmax()
    stiffness, mass = (sparse.csc_array(matrix)[kept][:, kept] for matrix in (stiffness, mass))
    shift = -stiffness.diagonal().mean() / mass.sum()
    values = eigsh(stiffness, COMPARED_VALUES + 1, mass, sigma=shift, return_eigenvectors=False)
    return np.sort(values)[1:]


def load(bench: Bench, path: str) -> tuple[Positions, Triangles]:
    """Neither side welds, and the peer refuses loose vertices and repeated corners."""
    positions, triangles = igl.read_triangle_mesh(str(bench.data / path))
    _, firsts, merged = np.unique(positions, axis=0, return_index=True, return_inverse=True)
    triangles = firsts[merged][triangles]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    positions, triangles, *_ = igl.remove_unreferenced(positions, triangles)
    return positions, triangles


def ours(bench: Bench, positions: Positions, triangles: Triangles) -> tuple[float, Values]:
    stem = bench.save_mesh("shape", positions, triangles)
    report = run_driver("laplacian", stem, rounds_for(positions))
    stiffness, mass = sparse.csr_array(tuple(report["rows"])), sparse.diags_array(report["mass"])
    return report["seconds"], low_values(stiffness, mass)


def rounds_for(positions: Positions) -> int:
    return 9 if len(positions) < 20_000 else 3


def compare_mesh(bench: Bench, kind: str, positions: Positions, triangles: Triangles) -> Row:
    peer = partial(robust_laplacian.mesh_laplacian, positions, triangles)
    peer_seconds, matrices = best_time(rounds_for(positions), peer)
    seconds, values = ours(bench, positions, triangles)
    gap = np.abs(values / low_values(*matrices) - 1).max()
    job = f"Robust Laplacian: {kind}, {len(positions):,} vertices"
    accuracy = f"{COMPARED_VALUES} eigenvalues agree within {gap:.0e}"
    return Row(job, "robust_laplacian", peer_seconds, seconds, accuracy)


def compare_cloud(bench: Bench, kind: str, points: Positions, truth: Values) -> Row:
    """The two methods differ in detail, so each is measured against the true surface."""
    peer = partial(robust_laplacian.point_cloud_laplacian, points)
    peer_seconds, matrices = best_time(rounds_for(points), peer)
    seconds, values = ours(bench, points, np.empty((0, 3), np.int64))
    theirs, own = (np.abs(found / truth - 1).mean() for found in (low_values(*matrices), values))
    job = f"Point-cloud Laplacian: {kind}, {len(points):,} points"
    accuracy = f"mean error of {COMPARED_VALUES} eigenvalues {own:.1%}, the peer's {theirs:.1%}"
    return Row(job, "robust_laplacian", peer_seconds, seconds, accuracy)


def measure(bench: Bench) -> Iterator[Row]:
    for kind, path in MESHES.items():
        yield compare_mesh(bench, kind, *load(bench, path))

    directions = np.random.default_rng(0).normal(size=(7_000, 3))
    sphere = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    degrees = np.floor(np.sqrt(np.arange(1, COMPARED_VALUES + 1)))
    yield compare_cloud(bench, "random on a sphere", sphere, degrees * (degrees + 1))
    for kind in CLOUDS:
        positions, triangles = load(bench, MESHES[kind])
        truth = low_values(*robust_laplacian.mesh_laplacian(positions, triangles))
        yield compare_cloud(bench, f"from the {kind}", positions, truth)
