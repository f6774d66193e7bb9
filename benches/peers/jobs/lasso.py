"""The lasso on 100,000 rows of 32 columns with 64 atoms, against SPAMS's LARS.

The atoms are SPAMS's own. Both sides take and return single precision, SPAMS's faster type.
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
        solve = partial(spams.lasso, rows.T, D=atoms.T, lambda1=PENALTY, numThreads=1)
        seconds, codes = best_time(2, solve)
        codes = codes.T.astype(np.float64)
        total = ((rows - codes @ atoms) ** 2).sum() / 2 + PENALTY * abs(codes).sum()

        paths = bench.scratch / "rows.npy", bench.scratch / "atoms.npy"
        np.save(paths[0], rows)
        np.save(paths[1], atoms)
        ours = run_driver("lasso", *paths, PENALTY)
        accuracy = f"objective {ours['objective'] * len(rows) / total:.7f} of the peer's"
        yield Row(f"lasso, 100k × 32 {kind}", "SPAMS", seconds, ours["seconds"], accuracy)
