"""k-means on 100,000 rows of 32 columns with 64 words, against faiss and scikit-learn.

Each peer runs 25 rounds over all rows from its cheapest start, random rows. shapeprint then runs,
seeding included, for as many rounds as it needs to reach that peer's inertia.
"""

from collections.abc import Iterator
from functools import partial

import faiss
import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans

from bench import Bench, Row, best_time, build_driver, run_driver

ROWS, COLUMNS, WORDS, ROUNDS = 100_000, 32, 64, 25

Table = NDArray[np.float32]


def build() -> None:
    build_driver("kmeans")


def descriptor_like(random: np.random.Generator) -> Table:
    """Smooth curves around 200 overlapping prototypes, like heat kernel signatures."""
    latent = random.normal(size=(200, 8))[random.integers(200, size=ROWS)]
    latent += 0.3 * random.normal(size=latent.shape)
    orders = np.arange(8)[:, None]
    curves = np.cos(orders * np.linspace(0, np.pi, COLUMNS)) / (1 + orders)
    return (latent @ curves).astype(np.float32)


def with_faiss(rows: Table) -> Table:
    model = faiss.Kmeans(COLUMNS, WORDS, niter=ROUNDS, max_points_per_centroid=ROWS)
    model.train(rows)
    return np.asarray(model.centroids)


def with_scikit_learn(rows: Table) -> Table:
    model = KMeans(WORDS, init="random", n_init=1, max_iter=ROUNDS, random_state=0)
    return np.asarray(model.fit(rows).cluster_centers_)


def inertia(rows: Table, words: Table) -> float:
    points, centres = rows.astype(np.float64), words.astype(np.float64)
    nearest = ((centres**2).sum(axis=1) - 2 * points @ centres.T).min(axis=1)
    return float(nearest.sum() + (points**2).sum())


def measure(bench: Bench) -> Iterator[Row]:
    random = np.random.default_rng(0)
    tables = {
        "clustered": descriptor_like(random),
        "random": random.standard_normal((ROWS, COLUMNS), np.float32),
    }
    for kind, rows in tables.items():
        path = bench.scratch / "rows.npy"
        np.save(path, rows)
        for peer, cluster in (("faiss", with_faiss), ("scikit-learn", with_scikit_learn)):
            seconds, words = best_time(3, partial(cluster, rows))
            target = inertia(rows, words)
            ours = run_driver("kmeans", path, WORDS, target)
            accuracy = f"inertia {ours['inertia'] / target:.4f} of the peer's"
            accuracy += f" after {ours['rounds']} rounds"
            yield Row(f"k-means, 100k × 32 {kind}", peer, seconds, ours["seconds"], accuracy)
