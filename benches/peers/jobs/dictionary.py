"""Learning 64 atoms from 100,000 rows of 32 columns, against `spams.trainDL`.

SPAMS makes one pass over the rows in its usual batches of 512. shapeprint then runs for as many
batches as it needs to reach the mean lasso objective of SPAMS's atoms on all rows.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bench import Bench, Row, best_time, build_driver, run_driver
from coding import PENALTY, learn_with_spams, tables


def build() -> None:
    build_driver("dictionary")


def measure(bench: Bench) -> Iterator[Row]:
    for kind, rows in tables(bench.data).items():
        seconds, atoms = best_time(2, partial(learn_with_spams, rows, len(rows) // 512))
        paths = bench.scratch / "rows.npy", bench.scratch / "atoms.npy"
        np.save(paths[0], rows)
        np.save(paths[1], atoms)
        ours = run_driver("dictionary", *paths, PENALTY)
        accuracy = f"objective {ours['ratio']:.6f} of the peer's after {ours['batches']} batches"
        yield Row(f"dictionary, 100k × 32 {kind}", "SPAMS", seconds, ours["seconds"], accuracy)
