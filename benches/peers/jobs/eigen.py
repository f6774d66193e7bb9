"""100 eigenpairs of a cotangent Laplacian, assembly included, against SciPy and Spectra.

The peers get libigl's assembly, the problem scaled to standard form, and the fastest of several
settings that meets the residual. Every result is checked here, on libigl's matrices.
"""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import igl
import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import eigsh

from bench import BINARIES, Bench, Positions, Row, Triangles, best_time, build_driver, run_driver

PAIRS = 100
RESIDUAL = 1e-6
# Each mesh with the number of Loop subdivisions that it gets.
MESHES = [
    ("tosca/horse0.off", 0),
    ("tosca/wolf0.off", 0),
    ("gallop/horse-gallop-01.obj", 0),
    ("tosca/centaur0.off", 2),
    ("awkward/nefertiti.obj", 1),
]
# The size of the Krylov basis, and the tolerance.
SETTINGS = [(150, 1e-7), (201, 1e-6), (250, 1e-6), (201, 1e-8)]
SPECTRA = BINARIES / "spectra"

Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Problem:
    """The matrix M^(-1/2) L M^(-1/2), and the diagonal of M^(1/2)."""

    matrix: Any
    root_mass: Numbers

    @property
    def shift(self) -> float:
        return -1 / float(self.root_mass @ self.root_mass)

    def residual(self, values: Numbers, vectors: Numbers) -> float:
        norms = np.linalg.norm(self.matrix @ vectors - vectors * values, axis=0)
        return float(norms.max() / values.max())


def build() -> None:
    build_driver("eigen")
    source = Path(__file__).parents[1] / "spectra.cpp"
    flags = ["-O3", "-march=native", "-DNDEBUG", "-I/usr/include/eigen3"]
    subprocess.run(["g++", *flags, str(source), "-o", str(SPECTRA)], check=True)


def assemble(positions: Positions, triangles: Triangles) -> Problem:
    areas = np.repeat(igl.doublearea(positions, triangles) / 6, 3)
    root_mass = np.sqrt(np.bincount(triangles.ravel(), areas))
    matrix = igl.cotmatrix(positions, triangles)
    matrix.data /= -root_mass[matrix.indices] * np.repeat(root_mass, np.diff(matrix.indptr))
    return Problem(matrix, root_mass)


def read_pairs(stem: str) -> tuple[Numbers, Numbers]:
    numbers = np.fromfile(f"{stem}.pairs")
    return numbers[:PAIRS], numbers[PAIRS:].reshape(PAIRS, -1).T


def time_scipy(problem: Problem, rounds: int) -> tuple[float, Numbers]:
    runs = []
    for basis, tolerance in SETTINGS:
        job = partial(eigsh, problem.matrix, PAIRS, sigma=problem.shift, ncv=basis, tol=tolerance)
        seconds, (values, vectors) = best_time(rounds, job)
        if problem.residual(values, vectors) <= RESIDUAL:
            runs.append((seconds, np.sort(values)))
    return min(runs, key=lambda run: run[0])


def time_spectra(problem: Problem, stem: str, rounds: int) -> tuple[float, int]:
    """The seconds, and the entries of the Cholesky factor."""
    problem.matrix.indptr.astype(np.intc).tofile(f"{stem}.starts")
    problem.matrix.indices.astype(np.intc).tofile(f"{stem}.rows")
    problem.matrix.data.tofile(f"{stem}.values")
    runs = []
    for basis, tolerance in SETTINGS:
        arguments = (SPECTRA, stem, PAIRS, basis, tolerance, problem.shift, rounds)
        seconds, entries = subprocess.check_output([str(word) for word in arguments]).split()
        if problem.residual(*read_pairs(stem)) <= RESIDUAL:
            runs.append((float(seconds), int(entries)))
    return min(runs)


def compare(bench: Bench, positions: Positions, triangles: Triangles) -> Iterator[Row]:
    size = len(positions)
    is_large = size > 20_000
    rounds = 1 if is_large else 3
    stem = bench.save_mesh("shape", positions, triangles)
    assembly, problem = best_time(3, partial(assemble, positions, triangles))
    scipy_seconds, truth = time_scipy(problem, rounds)
    spectra_seconds, entries = time_spectra(problem, stem, rounds)

    # As many runs as each peer had.
    runs = rounds * len(SETTINGS)
    ours = run_driver("eigen", stem, PAIRS, runs)
    values, vectors = read_pairs(stem)
    vectors = vectors * problem.root_mass[:, None]
    residual, gap = problem.residual(values, vectors), np.abs(values - truth).max() / truth[-1]
    skew = np.abs(vectors.T @ vectors - np.eye(PAIRS)).max()
    if max(residual, gap, skew) > RESIDUAL:
        raise RuntimeError(f"residual {residual}, eigenvalue error {gap}, skew {skew}")

    job = f"{PAIRS} eigenpairs, {size:,} vertices"
    accuracy = f"residual {residual:.0e}; values agree within {gap:.0e}"
    yield Row(job, "SciPy", assembly + scipy_seconds, ours["seconds"], accuracy)
    memory = ""
    if is_large and ours["peak_bytes"]:
        times = (ours["peak_bytes"] - 8 * entries) / vectors.nbytes
        memory = f"peak memory: the factor + {times:.1f}× the eigenvectors"
    yield Row(job, "Spectra", assembly + spectra_seconds, ours["seconds"], memory)
    if is_large:
        both = run_driver("eigen", stem, PAIRS, runs, threads=2)["seconds"]
        yield Row(f"{job}, two threads", "one thread", ours["seconds"], both)


def measure(bench: Bench) -> Iterator[Row]:
    for path, levels in MESHES:
        positions, triangles = igl.read_triangle_mesh(str(bench.data / path))
        if levels:
            positions, triangles = igl.loop(positions, triangles, levels)
        yield from compare(bench, positions, triangles)
