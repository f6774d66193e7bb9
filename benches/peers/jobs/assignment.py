"""Spectral matching, RRWM and IPFP from two sets of 2D points to a matching, against pygmtools.

The target is a shuffled, noisy copy of the source in which a tenth of the points are replaced.
pygmtools runs on NumPy in single precision with its default settings. Its matrix is built by one
broadcast, which is faster than its own `build_aff_mat`, and once for the three solvers, each of
which is charged for it. Both sides' matchings are scored here, by the same formula.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pygmtools
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from bench import Bench, Positions, Row, best_time, build_driver, run_driver

WIDTH = 0.1
NOISE = 0.02
PROBLEMS = {30: 20, 60: 6, 100: 2}
SOLVERS = {"Spectral": "sm", "Rrwm": "rrwm", "Ipfp": "ipfp"}


def build() -> None:
    build_driver("assignment")


def point_sets(nodes: int, seed: int) -> tuple[Positions, Positions]:
    random = np.random.default_rng([nodes, seed])
    source = random.random((nodes, 2))
    target = source + random.normal(0, NOISE, source.shape)
    target[: nodes // 10] = random.random((nodes // 10, 2))
    return source, random.permutation(target)


def affinities(source: Positions, target: Positions) -> NDArray[np.float32]:
    """Candidate (i, k) is row k n + i, as pygmtools expects."""
    first, second = ((cdist(p, p) / WIDTH).astype(np.float32) for p in (source, target))
    matrix: NDArray[np.float32] = first[None, :, None, :] - second[:, None, :, None]
    np.square(matrix, out=matrix)
    # Subnormal entries would slow every product.
    np.minimum(matrix, 40, out=matrix)
    np.exp(np.negative(matrix, out=matrix), out=matrix)
    nodes = np.arange(len(source))
    matrix[nodes, :, nodes, :] = 0
    matrix[:, nodes, :, nodes] = 0
    return matrix.reshape(len(source) ** 2, -1)


def solve(solver: str, matrix: NDArray[np.float32], nodes: int) -> list[int]:
    relaxed = getattr(pygmtools, solver)(matrix, nodes, nodes)
    return list(pygmtools.hungarian(relaxed).argmax(axis=1))


def score(source: Positions, matched: Positions) -> float:
    differences = (cdist(source, source) - cdist(matched, matched)) / WIDTH
    return float(np.exp(-(differences**2)).sum()) - len(source)


def measure(bench: Bench) -> Iterator[Row]:
    paths = bench.scratch / "source.npy", bench.scratch / "target.npy"
    for nodes, problems in PROBLEMS.items():
        totals = {method: np.zeros(5) for method in SOLVERS}
        for seed in range(problems):
            source, target = point_sets(nodes, seed)
            np.save(paths[0], source)
            np.save(paths[1], target)
            ours = run_driver("assignment", *paths, WIDTH)
            building, matrix = best_time(1, partial(affinities, source, target))
            searched = score(source, target[ours["LocalSearch"]["targets"]])
            for method, solver in SOLVERS.items():
                seconds, theirs = best_time(1, partial(solve, solver, matrix, nodes))
                scores = [score(source, target[m]) for m in (theirs, ours[method]["targets"])]
                totals[method] += [building + seconds, ours[method]["seconds"], *scores, searched]
        for method, solver in SOLVERS.items():
            peer_seconds, our_seconds, peer_score, our_score, searched = totals[method] / problems
            name = "spectral matching" if solver == "sm" else solver.upper()
            accuracy = f"score {our_score / peer_score:.4f} of the peer's"
            accuracy += f" (local search: {searched / peer_score:.4f})"
            job = f"{name}, {nodes} points"
            yield Row(job, "pygmtools", peer_seconds, our_seconds, accuracy)
