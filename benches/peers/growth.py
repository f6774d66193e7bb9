"""Times every feature on a small input and on ten times as much, with one thread and with two."""

import argparse
import tempfile
from pathlib import Path

from bench import install_package, milliseconds
from command import build_binary
from interfaces import calls, commands, routes
from interfaces.inputs import write_inputs

SMALL, LARGE = 1, 10
INTERFACES = {group: module for module in (commands, calls, routes) for group in module.GROUPS}


def print_group(group: str, scratch: Path) -> None:
    runs = [
        list(INTERFACES[group].measure(group, scratch / str(size), threads))
        for size in (SMALL, LARGE)
        for threads in (1, 2)
    ]
    for row in zip(*runs, strict=True):
        name, (small, _, large, _) = row[0][0], (cost for _, cost in row)
        times = " | ".join(milliseconds(cost.clock) for _, cost in row)
        memory = f"{large.megabytes:,.0f}" if large.megabytes else ""
        print(f"| `{name}` | {times} | {large.clock / small.clock:.1f}× | {memory} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds the benchmark sets")
    parser.add_argument("--only", nargs="+", choices=list(INTERFACES), default=list(INTERFACES))
    parser.add_argument("--no-build", action="store_true", help="use what is built and installed")
    arguments = parser.parse_args()
    if not arguments.no_build:
        build_binary()
        if "python" in arguments.only:
            install_package()
    print("| Job | Small, ms | Two threads | Large, ms | Two threads | Growth | Large, MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for size in (SMALL, LARGE):
            write_inputs(arguments.data.resolve(), Path(scratch) / str(size), size)
        for group in arguments.only:
            print_group(group, Path(scratch))


if __name__ == "__main__":
    main()
