"""The ten nearest codes by Hamming distance, against faiss's binary flat index."""

from collections.abc import Iterator
from functools import partial

import faiss
import numpy as np
from numpy.typing import NDArray

from bench import Bench, Row, best_time, build_driver, run_driver

COUNT, SINGLES, BATCH = 10, 20, 500
# Rows and bits.
CASES = ((2_000, 64), (1_000_000, 64), (200_000, 256), (50_000, 1_024))


def build() -> None:
    build_driver("hamming")


def one_by_one(index: faiss.IndexBinaryFlat, queries: NDArray[np.uint8]) -> None:
    for query in queries[:SINGLES]:
        index.search(query[None], COUNT)


def measure(bench: Bench) -> Iterator[Row]:
    paths = bench.scratch / "rows.npy", bench.scratch / "queries.npy"
    for size, bits in CASES:
        codes = np.random.default_rng(0).integers(256, size=(size + BATCH, bits // 8), dtype="u1")
        rows, queries = np.split(codes, [size])
        np.save(paths[0], rows.view(np.uint64))
        np.save(paths[1], queries.view(np.uint64))
        index = faiss.IndexBinaryFlat(bits)
        index.add(rows)
        single, _ = best_time(3, partial(one_by_one, index, queries))
        batch, (distances, _) = best_time(2, partial(index.search, queries, COUNT))
        ours = run_driver("hamming", *paths, COUNT, SINGLES)
        same = f"{100 * np.mean(distances == ours['distances']):.0f}% the same distances"
        job = f"Hamming scan, {size // 1000:,}k × {bits} bits"
        yield Row(f"{job}, {SINGLES} single queries", "faiss", single, ours["single"])
        yield Row(f"{job}, batch of {BATCH}", "faiss", batch, ours["batch"], same)
