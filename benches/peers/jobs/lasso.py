"""The lasso on 100,000 rows of 32 columns with 64 atoms, against SPAMS's LARS.

The atoms are SPAMS's own. SPAMS computes in the type of its input, and in single precision it
misses the optimum of some rows, so it is timed in both. shapeprint always computes in double.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import spams

from bench import Bench, Row, best_time, build_driver, run_driver
from coding import PENALTY, learn_with_spams, tables


def build() -> None:
    build_driver("lasso")


def measure(bench: Bench) -> Iterator[Row]:
    for kind, rows in tables(bench.data).items():
        atoms = learn_with_spams(rows, 50)
        paths = bench.scratch / "rows.npy", bench.scratch / "atoms.npy"
        np.save(paths[0], rows)
        np.save(paths[1], atoms)
        ours = run_driver("lasso", *paths, PENALTY)
        for precision in ("float32", "float64"):
            columns, dictionary = rows.T.astype(precision), atoms.T.astype(precision)
            solve = partial(spams.lasso, columns, D=dictionary, lambda1=PENALTY, numThreads=1)
            seconds, codes = best_time(2, solve)
            codes = codes.T.astype(np.float64)
            total = ((rows - codes @ atoms) ** 2).sum() / 2 + PENALTY * abs(codes).sum()
            accuracy = f"objective {ours['objective'] * len(rows) / total:.7f} of the peer's"
            job, peer = f"lasso, 100k × 32 {kind}", f"SPAMS, {precision}"
            yield Row(job, peer, seconds, ours["seconds"], accuracy)
