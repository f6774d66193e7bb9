"""Diagrams against GUDHI: equality on small inputs full of ties, then speed on a large surface."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import gudhi
import igl
import numpy as np
from numpy.typing import NDArray

from bench import Bench, Row, best_time, build_driver, run_driver

Floats = NDArray[np.float64]
Cells = NDArray[np.uint32]
Case = dict[str, Any]
CHECKS = 300


def build() -> None:
    build_driver("persistence")


def ours(bench: Bench, cases: list[Case]) -> Any:
    """Runs the driver on cases whose arrays are first written to files."""
    listed = [dict(case) for case in cases]
    for number, case in enumerate(listed):
        for name, array in case.items():
            if isinstance(array, np.ndarray):
                case[name] = str(bench.scratch / f"{number}-{name}.npy")
                np.save(case[name], np.ascontiguousarray(array).reshape(len(array), -1))
    (bench.scratch / "cases.json").write_text(json.dumps(listed))
    return run_driver("persistence", bench.scratch / "cases.json")


def simplex_tree(values: Floats, cells: list[Cells]) -> Any:
    """The lower-star filtration in batches, with NumPy taking the maxima."""
    tree = gudhi.SimplexTree()
    tree.insert_batch(np.arange(len(values))[None], values)
    for kind in cells:
        tree.insert_batch(kind.T, values[kind].max(axis=1))
    return tree


def theirs(case: Case) -> list[Floats]:
    if case["job"] == "grid":
        filtration = gudhi.CubicalComplex(vertices=case["values"])
        filtration.compute_persistence(homology_coeff_field=2)
    else:
        cells = [case["cells"]] if case["job"] == "graph" else [case["edges"], case["cells"]]
        filtration = simplex_tree(case["values"], cells)
        filtration.compute_persistence(2, persistence_dim_max=case["job"] == "surface")
    dimensions = range(1 if case["job"] == "graph" else 3)
    return [filtration.persistence_intervals_in_dimension(dimension) for dimension in dimensions]


def are_equal(found: Any, expected: list[Floats]) -> bool:
    rows = [[[b, np.inf if d is None else d] for b, d in diagram] for diagram in found]
    return [sorted(diagram) for diagram in rows] == [sorted(d.tolist()) for d in expected]


def edges_of(triangles: Cells) -> Cells:
    sides = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    return np.asarray(np.unique(sides, axis=0))


def tied_cases(seed: int) -> Iterator[Case]:
    """A graph, a heap of triangles and an image, with a handful of distinct values."""
    random = np.random.default_rng(seed)
    count, levels = random.integers(5, 30), random.integers(2, 9)
    values = random.integers(levels, size=count).astype(float)
    corners = [random.choice(count, 3, replace=False) for _ in range(random.integers(1, 4 * count))]
    triangles = np.array(corners, np.uint32)
    yield {"job": "graph", "values": values, "cells": triangles[:, :2]}
    yield {"job": "surface", "values": values, "cells": triangles, "edges": edges_of(triangles)}
    yield {"job": "grid", "values": random.integers(levels, size=(count, 9)).astype(float)}


def measure(bench: Bench) -> Iterator[Row]:
    small = [case for seed in range(CHECKS) for case in tied_cases(seed)]
    for case, found in zip(small, ours(bench, small), strict=True):
        assert are_equal(found["result"], theirs(case)), case

    positions, triangles = igl.read_triangle_mesh(bench.data / "awkward" / "stanford-bunny.obj")
    positions, triangles = igl.upsample(*igl.remove_unreferenced(positions, triangles)[:2], 1)
    triangles = triangles.astype(np.uint32)
    edges = edges_of(triangles)
    noise = np.random.default_rng(0).random(len(positions))
    for name, values in (("height", positions[:, 1]), ("noise", noise)):
        graph = {"job": "graph", "values": values, "cells": edges, "rounds": 5}
        surface = graph | {"job": "surface", "cells": triangles, "edges": edges}
        for what, case in (("dimension 0", graph), ("dimensions 0 to 2", surface)):
            seconds, expected = best_time(2, partial(theirs, case))
            (found,) = ours(bench, [case])
            assert are_equal(found["result"], expected), name
            job = f"Diagram of {name}, {what}, {len(values):,} vertices"
            equal = f"Equal, here and on {len(small)} random inputs with ties"
            yield Row(job, "GUDHI", seconds, found["seconds"], equal)
