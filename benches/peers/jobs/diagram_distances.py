"""Bottleneck and Wasserstein distances, against the faster of GUDHI's own code and Hera."""

from collections.abc import Callable, Iterator
from functools import partial

import gudhi
import gudhi.hera
import gudhi.wasserstein
import numpy as np

from bench import Bench, Row, best_time
from jobs.persistence import CHECKS, Floats, build, ours

__all__ = ["build", "measure"]

SIZES = (50, 500, 5_000)
ERROR = 0.01
# Above this, Hera's bottleneck and GUDHI's Wasserstein lose by far, and would take minutes.
BOTH_PEERS = 500


def pairs(size: int) -> Iterator[tuple[str, Floats, Floats]]:
    """A noisy copy; samples of one distribution, in place or lifted and shifted; and of two."""
    random = np.random.default_rng(size)
    first, second = np.sort(random.random((2, size, 2)), axis=2)
    yield "noisy copy", first, np.sort(first + random.normal(0, 0.003, first.shape), axis=1)
    yield "alike", first, second
    yield "shifted", first + np.array([0, 5]), second + np.array([0.2, 5.1])
    first = np.cumsum([random.normal(0, 1, size), random.exponential(0.3, size)], axis=0).T
    second = np.cumsum([random.normal(0.2, 1, size), random.exponential(0.4, size)], axis=0).T
    yield "unlike", first.copy(), second.copy()


def tied(seed: int) -> Floats:
    """Small whole numbers, and two classes that never die."""
    random = np.random.default_rng(seed)
    points = np.cumsum(random.integers(1, 12, (random.integers(3, 80), 2)), axis=1).astype(float)
    points[:2, 1] = np.inf
    points[:2, 0] = random.integers(2, size=2)
    return points


def fastest(size: int, peers: dict[str, Callable[[], float]]) -> tuple[float, float, str]:
    """The first peer is the one that scales better."""
    tried = list(peers.items())[: None if size <= BOTH_PEERS else 1]
    return min((*best_time(max(1, 1_000 // size), job), name) for name, job in tried)


def measure(bench: Bench) -> Iterator[Row]:
    small = [(tied(2 * seed), tied(2 * seed + 1)) for seed in range(CHECKS)]
    results = ours(bench, [{"job": "bottleneck", "first": a, "second": b} for a, b in small])
    for (first, second), found in zip(small, results, strict=True):
        assert found["result"] == gudhi.bottleneck_distance(first, second, 0), (first, second)

    for size in SIZES:
        for kind, first, second in pairs(size):
            case = {"first": first, "second": second, "rounds": max(2, 1_000 // size)}
            exact, near = ours(bench, [case | {"job": "bottleneck"}, case | {"job": "wasserstein"}])
            job = f"{size:,} points, {kind}"

            # GUDHI's default is exact to the last bits, and far faster than asking for e=0.
            peers: dict[str, Callable[[], float]] = {
                "GUDHI": partial(gudhi.bottleneck_distance, first, second),
                "Hera": partial(gudhi.hera.bottleneck_distance, first, second, 0),
            }
            seconds, distance, peer = fastest(size, peers)
            assert np.isclose(distance, exact["result"], rtol=1e-12, atol=0), job
            equal = f"Equal, here and on {CHECKS} random pairs with ties"
            yield Row(f"Bottleneck, {job}", peer, seconds, exact["seconds"], equal)

            peers = {
                "Hera": partial(gudhi.hera.wasserstein_distance, first, second, delta=ERROR),
                "GUDHI": partial(gudhi.wasserstein.wasserstein_distance, first, second),
            }
            seconds, distance, peer = fastest(size, peers)
            gap = near["result"] / distance - 1
            assert abs(gap) <= ERROR, job
            error = f"Within {ERROR:.0%}; {gap:+.3%} from the peer's"
            yield Row(f"Wasserstein, {job}", peer, seconds, near["seconds"], error)
