"""Times shapeprint beside its peers, one thread each, and prints a Markdown table."""

import argparse
import importlib
import os
import pkgutil
import tempfile
from pathlib import Path

import jobs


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
    from bench import Bench

    modules = [importlib.import_module(f"jobs.{name}") for name in arguments.only]
    if not arguments.no_build:
        for module in modules:
            module.build()
    print("| Job | Peer | Peer, ms | shapeprint, ms | Ratio | Accuracy |")
    print("|---|---|--:|--:|--:|---|")
    for module in modules:
        with tempfile.TemporaryDirectory() as scratch:
            for row in module.measure(Bench(arguments.data, Path(scratch))):
                print(row.markdown(), flush=True)


if __name__ == "__main__":
    main()
