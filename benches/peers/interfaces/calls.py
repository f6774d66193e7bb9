"""Every function of the Python package, each of which is one call of a library."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from bench import best_time
from command import Cost

GROUPS = ["python"]

Calls = dict[str, Callable[[], Any]]


def on_shapes(folder: Path) -> Calls:
    import shapeprint as sp

    shape, other = sp.read(folder / "a.ply"), sp.read(folder / "b.ply")
    stiffness, mass = sp.laplacian(shape)
    heights = shape.vertices[:, 2]
    return {
        "read": lambda: sp.read(folder / "a.ply"),
        "repair": lambda: sp.repair(shape),
        "simplify": lambda: sp.simplify(shape, len(shape.faces) // 10),
        "sample_surface": lambda: sp.sample_surface(shape, len(heights)),
        "laplacian": lambda: sp.laplacian(shape),
        "spectrum": lambda: sp.spectrum(shape),
        "eigenpairs": lambda: sp.eigenpairs(stiffness, mass),
        "heat_kernel": lambda: sp.heat_kernel(shape, 0, shape.area / 100),
        "wks": lambda: sp.wks(shape),
        "curvatures": lambda: sp.curvatures(shape),
        "geodesic_distances": lambda: sp.geodesic_distances(shape, 0),
        "Geodesics.farthest_points": lambda: sp.Geodesics(shape).farthest_points(20),
        "match_shapes": lambda: sp.match_shapes(shape, other),
        "align_rigidly": lambda: sp.align_rigidly(other, shape),
        "persistence": lambda: sp.persistence(shape, heights),
    }


def on_arrays(size: int) -> Calls:
    import shapeprint as sp

    random = np.random.default_rng(15)
    rows = random.normal(size=(10 * size, 32))
    atoms = rows[:64] / np.linalg.norm(rows[:64], axis=1, keepdims=True)
    # Square matrices grow in their number of entries.
    side = round(np.sqrt(100 * size))
    costs, points = random.random((side, side)), random.random((side // 10, 2))
    distances, classes = costs + costs.T, np.arange(side) % 10
    return {
        "kmeans": lambda: sp.kmeans(rows, 64, rounds=20),
        "bag_of_words": lambda: sp.bag_of_words(rows, atoms),
        "lasso": lambda: sp.lasso(rows, atoms, 1.0),
        "omp": lambda: sp.omp(rows, atoms, 5),
        "learn_dictionary": lambda: sp.learn_dictionary(rows, 64, 1.0, batches=100),
        "linear_assignment": lambda: sp.linear_assignment(costs),
        "match_points": lambda: sp.match_points(points, points[::-1] + 1, 0.05),
        "evaluate": lambda: sp.evaluate(distances, classes),
        "rerank": lambda: sp.rerank(distances),
    }


def on_collections(folder: Path, scratch: Path) -> Calls:
    import shapeprint as sp

    index, outlines = sp.Index(scratch / "models.index"), sorted(folder.glob("outlines/*/*"))
    return {
        "Index.update": lambda: index.update(folder / "models"),
        "Index.search": lambda: index.search(folder / "query.obj"),
        "Index.distances": index.distances,
        "Index.duplicates": index.duplicates,
        "outline_distance": lambda: [sp.outline_distance(outlines[0], path) for path in outlines],
    }


def measure(group: str, folder: Path, threads: int) -> Iterator[tuple[str, Cost]]:
    import shapeprint as sp

    sp.set_threads(threads)
    with tempfile.TemporaryDirectory(group) as scratch:
        arrays = on_arrays(len(np.load(folder / "first.npy")))
        calls = on_shapes(folder) | arrays | on_collections(folder, Path(scratch))
        for name, call in calls.items():
            # A second update has nothing to do.
            rounds = 1 if name == "Index.update" else 3
            yield f"shapeprint.{name}", Cost(best_time(rounds, call)[0])
