"""Calls from Python against the same calls from Rust, which stands in the peer's column."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench import (
    Bench,
    Row,
    best_time,
    build_driver,
    in_new_process,
    install_package,
    keeping_freed_memory,
    run_driver,
)

# An irregular octahedron.
TINY_VERTICES = [[1, 0, 0], [0, 2, 0], [-3, 0, 0], [0, -1, 0], [0, 0, 2], [0, 0, -1]]
TINY_FACES = [[i, (i + 1) % 4, 4] for i in range(4)] + [[(i + 1) % 4, i, 5] for i in range(4)]
SMALL, LARGE = "awkward/cow.obj", "awkward/stanford-bunny.obj"
# Rows and columns of the table, for each size.
TABLES = {
    "kmeans": [(12, 3), (500, 8), (20_000, 32)],
    "lasso": [(12, 3), (500, 8), (20_000, 32)],
    "linear_assignment": [(5, 5), (200, 200), (1000, 1000)],
    "bottleneck": [(10, 2), (400, 2), (10_000, 2)],
}
ON_MESHES = ["read", "laplacian", "spectrum", "hks", "geodesic_distances"]
# Each side gets this long, twice, in turns.
SECONDS = 0.1

Call = tuple[Callable[[], Any], Callable[[Any], Any]]


def build() -> None:
    build_driver("python")
    install_package()


def calls(stem: str, shape: Any, table: NDArray[np.float64]) -> dict[str, Call]:
    """Each call, and how to sum its result."""
    import shapeprint as sp

    path, few = f"{stem}.obj", table.shape[1]
    atoms, (first, second) = table[:few], np.array_split(table, 2)
    return {
        "read": (lambda: sp.read(path), lambda mesh: mesh.area),
        "laplacian": (lambda: sp.laplacian(shape), lambda found: found[1].sum()),
        "spectrum": (lambda: sp.spectrum(shape, 20), lambda found: found.values.sum()),
        "hks": (lambda: sp.hks(shape), lambda found: found.values.sum()),
        "geodesic_distances": (lambda: sp.geodesic_distances(shape, 0, "fast-marching"), np.sum),
        "kmeans": (lambda: sp.kmeans(table, few), lambda found: found.inertia),
        "lasso": (lambda: sp.lasso(table, atoms, 1.0), lambda codes: codes.sum()),
        "linear_assignment": (lambda: sp.linear_assignment(table), lambda found: found.total),
        "bottleneck": (lambda: sp.bottleneck(first, second), float),
    }


def compare(name: str, size: str, stem: str, call: Call) -> Row:
    job, total = call
    rounds = int(np.clip(SECONDS / best_time(2, job)[0], 3, 5000))
    rust = python = float("inf")
    for _ in range(2):
        report = run_driver("python", name, stem, rounds)
        seconds, result = best_time(rounds, job)
        rust, python = min(rust, report["seconds"]), min(python, seconds)
    np.testing.assert_allclose(total(result), report["sum"], rtol=1e-9)
    extra = f"{(python - rust) * 1e6:+,.0f} µs, {python / rust - 1:+.0%}"
    return Row(f"`{name}`, {size}", "Rust", rust, python, extra)


def compare_all(bench: Bench) -> list[Row]:
    import shapeprint as sp

    random, found = np.random.default_rng(0), []
    real = (sp.repair(bench.data / path).mesh for path in (SMALL, LARGE))
    for place, mesh in enumerate([sp.Mesh(TINY_VERTICES, TINY_FACES), *real]):
        # As arrays, which every call must first check and copy.
        shape = mesh.vertices, mesh.faces
        stem = bench.save_mesh("shape", *shape)
        sp.write(f"{stem}.obj", mesh)
        for name in [*ON_MESHES, *TABLES]:
            rows, columns = TABLES[name][place] if name in TABLES else (2, 2)
            table = random.random((rows, columns))
            table = np.sort(table) if name == "bottleneck" else table
            np.save(f"{stem}.table.npy", table)
            size = f"{rows:,} × {columns:,}" if name in TABLES else f"{len(shape[0]):,} vertices"
            # A new thread, as the driver has: one that has multiplied matrices stays slower.
            sp.set_threads(1)
            found.append(compare(name, size, stem, calls(stem, shape, table)[name]))
    return found


def measure(bench: Bench) -> Iterator[Row]:
    with keeping_freed_memory():
        found = in_new_process(partial(compare_all, bench))
    yield from found
