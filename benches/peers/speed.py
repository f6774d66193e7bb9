"""Times shapeprint beside its peers, one thread each, and prints a Markdown table."""

import argparse
import importlib
import multiprocessing
import os
import pkgutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import jobs


def print_job(name: str, data: Path, build: bool) -> None:
    from bench import Bench

    job = importlib.import_module(f"jobs.{name}")
    if build:
        job.build()
    with tempfile.TemporaryDirectory() as scratch:
        for row in job.measure(Bench(data, Path(scratch))):
            print(row.markdown(), flush=True)


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(jobs.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds the benchmark sets")
    parser.add_argument("--only", nargs="+", choices=known, default=known)
    parser.add_argument("--no-build", action="store_true", help="use the binaries as they are")
    arguments = parser.parse_args()

    # Numerical libraries read these once, when they load.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    for name in ("OMP", "OPENBLAS", "MKL", "IGL"):
        os.environ[f"{name}_NUM_THREADS"] = "1"
    print("| Job | Peer | Peer, ms | shapeprint, ms | Ratio | Accuracy |")
    print("|---|---|--:|--:|--:|---|", flush=True)
    # Peers share OpenMP's settings, so each job gets a process of its own.
    for name in arguments.only:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(print_job, name, arguments.data, not arguments.no_build).result()


if __name__ == "__main__":
    main()
