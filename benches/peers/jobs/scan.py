"""The ten nearest rows, exactly, against faiss's flat index: single queries and a batch.

Set-up goes from an array in memory to the answer to a first query. Ours borrows the array. The
peer's time is the better of two ways: its index, which copies the array, and `knn`, which borrows
it. Ours leaves work for later queries, so one row times the set-up with all the single ones.
"""

from collections.abc import Iterator
from functools import partial

import faiss
import numpy as np
from numpy.typing import NDArray

from bench import Bench, Row, best_time, build_driver, milliseconds, run_driver

COUNT, SINGLES = 10, 20
# Rows take several passes to settle in the caches, and the peer's have had some already.
START_ROUNDS = 10
METRICS = {"l2": faiss.METRIC_L2, "l1": faiss.METRIC_L1}
# Kind of data, metric, rows, columns and queries in the batch.
CASES = (
    ("clustered", "l2", 2_000, 191, 1_000),
    ("clustered", "l2", 100_000, 191, 1_000),
    ("random", "l2", 100_000, 32, 1_000),
    ("random", "l2", 20_000, 1_024, 1_000),
    ("histogram", "l1", 100_000, 64, 200),
    ("random", "l1", 20_000, 512, 200),
)

Table = NDArray[np.float32]


def build() -> None:
    build_driver("scan")


def generate(kind: str, rows: int, columns: int) -> Table:
    """Clustered rows have a decaying spectrum, like signatures. Random ones prune worst."""
    random = np.random.default_rng(0)
    table = random.standard_normal((rows, columns), np.float32)
    if kind == "random":
        return table
    classes = random.standard_normal((rows // 50, columns), np.float32)
    table = 0.5 * table + classes[random.integers(len(classes), size=rows)]
    if kind == "histogram":
        return np.asarray(np.exp(table) / np.exp(table).sum(axis=1, keepdims=True))
    return np.asarray(table / np.sqrt(np.arange(1, columns + 1)), np.float32)


def flat_index(rows: Table, metric: str, queries: Table) -> faiss.Index:
    index = faiss.IndexFlat(rows.shape[1], METRICS[metric])
    index.add(rows)
    one_by_one(index, queries)
    return index


def one_by_one(index: faiss.Index, queries: Table) -> None:
    for query in queries[:SINGLES]:
        index.search(query[None], COUNT)


def without_index(rows: Table, metric: str, queries: Table) -> None:
    for query in queries[:SINGLES]:
        faiss.knn(query[None], rows, COUNT, METRICS[metric])


def from_the_array(job: str, rows: Table, metric: str, queries: Table, ours: float) -> Row:
    indexed = best_time(START_ROUNDS, partial(flat_index, rows, metric, queries))[0]
    borrowed = best_time(START_ROUNDS, partial(without_index, rows, metric, queries))[0]
    both = f"its index {milliseconds(indexed)}, `knn` {milliseconds(borrowed)}"
    return Row(job, "faiss", min(indexed, borrowed), ours, both)


def measure(bench: Bench) -> Iterator[Row]:
    paths = bench.scratch / "rows.npy", bench.scratch / "queries.npy"
    for kind, metric, size, columns, batch_size in CASES:
        rows, queries = np.split(generate(kind, size + batch_size, columns), [size])
        np.save(paths[0], rows)
        np.save(paths[1], queries)
        index = flat_index(rows, metric, queries)
        single, _ = best_time(3, partial(one_by_one, index, queries))
        batch, (_, found) = best_time(2, partial(index.search, queries, COUNT))
        ours = run_driver("scan", *paths, metric, COUNT, SINGLES)
        shared = sum(len(set(a) & set(b)) for a, b in zip(found, ours["found"], strict=True))
        same = f"{100 * shared / (batch_size * COUNT):.2f}% the same rows"
        job = f"{metric.upper()} scan, {size // 1000}k × {columns} {kind}"
        yield from_the_array(f"{job}, set-up", rows, metric, queries[:1], ours["set_up"])
        start = f"{job}, set-up and {SINGLES} single queries"
        yield from_the_array(start, rows, metric, queries, ours["start"])
        yield Row(f"{job}, {SINGLES} single queries", "faiss", single, ours["single"])
        yield Row(f"{job}, batch of {batch_size:,}", "faiss", batch, ours["batch"], same)
