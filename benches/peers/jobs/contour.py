"""One exact cyclic match of two outlines, against dtaidistance's C code at every shift."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np
from dtaidistance import dtw_cc
from numpy.typing import NDArray

from bench import Bench, Row, best_time, build_driver, run_driver

# Feature, samples and pairs.
CASES = (("curvature", 100, 20), ("combined", 100, 20), ("curvature", 500, 2))

Series = NDArray[np.float64]


def build() -> None:
    build_driver("contour")


def all_shifts(warp: Callable[..., float], a: Series, b: Series, prune: bool) -> float:
    """With `prune`, a shift is abandoned as soon as it costs more than the best so far."""
    twice, best = np.concatenate([b, b]), np.inf
    for shift in range(len(b)):
        bound = best if prune and best < np.inf else 0
        best = min(best, warp(a, twice[shift : shift + len(b)], max_dist=bound))
    return float(best)


def match_in_turn(features: Series, prune: bool) -> list[float]:
    warp = dtw_cc.distance if features.ndim == 2 else dtw_cc.distance_ndim
    return [all_shifts(warp, a, b, prune) for a, b in pairwise(features)]


def measure(bench: Bench) -> Iterator[Row]:
    # Every tenth image, so that pairs within a class and across classes alternate.
    images = sorted((bench.data / "mpeg7").glob("*.png"))[::10]
    for feature, samples, pairs in CASES:
        ours = run_driver("contour", feature, samples, *images[: pairs + 1])
        features = np.array(ours["features"]).reshape(pairs + 1, samples, -1).squeeze()
        job = f"Cyclic match, {samples} points, {feature}"
        for prune, peer in ((False, "dtaidistance"), (True, "dtaidistance, abandoning early")):
            seconds, _ = best_time(2, partial(match_in_turn, features, prune))
            yield Row(job, peer, seconds / pairs, ours["seconds"] / pairs)
