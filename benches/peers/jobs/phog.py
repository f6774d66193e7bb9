"""The whole `index --method phog` command, beside `nonrigid` on the same files."""

from collections.abc import Iterator
from functools import partial

from bench import Bench, Row, best_time
from command import build_binary, shapeprint
from textured import paint, paint_tosca


def build() -> None:
    build_binary()


def measure(bench: Bench) -> Iterator[Row]:
    paint("-o", bench.scratch / "creatures")
    folders = {
        "painted TOSCA": paint_tosca(bench.data / "tosca", bench.scratch),
        "painted creatures": bench.scratch / "creatures",
        "YCB": bench.data / "ycb",
    }
    for name, folder in folders.items():
        times = []
        for method in ("nonrigid", "phog"):
            options = ("-o", bench.scratch / f"{name}-{method}", "--method", method, "--threads", 1)
            seconds, report = best_time(1, partial(shapeprint, "index", folder, *options))
            times.append(seconds)
        job = f"Index {name} with `phog`, {report['shapes']} shapes"
        yield Row(job, "`nonrigid`", times[0], times[1], f"{times[1] / times[0]:.2f} times as long")
