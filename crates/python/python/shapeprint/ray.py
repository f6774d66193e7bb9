"""Indexes shapes on a running Ray cluster, whose machines all see the files at the same paths.

The model is fitted here, Ray Data describes the files in batches, and the batches are merged here.
The index equals that of a single machine. After an interruption the same command carries on.
"""

from __future__ import annotations

import argparse
import math
import os
import sys
import tempfile
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from . import Index, Report, methods, set_threads

AnyPath = str | os.PathLike[str]

# Enough batches to keep every core busy to the end, each large enough to be worth its set-up.
BATCHES_PER_CORE = 4
MOST_IN_A_BATCH = 256
ON_THE_CLUSTER = "describing on the cluster"


def update(
    index: AnyPath,
    paths: AnyPath | Iterable[AnyPath],
    *,
    method: str | None = None,
    labels: AnyPath | Mapping[str, object] | None = None,
    images: bool = False,
    model_from: AnyPath | None = None,
    progress: Callable[[str, int, int], object] | None = None,
) -> Report:
    """Like `Index.update`, on the cluster that `ray.init` has joined, or else the running one."""
    import ray

    if not ray.is_initialized():
        ray.init(address="auto")
    target = Index(index)
    given = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    roots = [Path(path).absolute() for path in given]
    shards = Path(f"{target.path}-shards")
    options: dict[str, Any] = {"labels": labels, "images": images, "progress": progress}

    with warnings.catch_warnings():
        # The last update gives them all again.
        warnings.simplefilter("ignore", UserWarning)
        reports = list(_merge(target, shards, progress, are_old=True))
        fit = target.update(roots, method=method, model_from=model_from, fit_only=True, **options)
        described = 0
        for files, shard in _describe(target, roots, fit.pending):
            shards.mkdir(exist_ok=True)
            partial = shards / "partial"
            partial.write_bytes(shard)
            partial.replace(shards / f"{uuid.uuid4().hex}.shard")
            described += files
            if progress:
                progress(ON_THE_CLUSTER, described, len(fit.pending))
        reports += [fit, *_merge(target, shards, progress, are_old=False)]

    # This stores the labels, and tries here what no machine could describe, to say why.
    last = target.update(roots, **options)
    reports.append(last)
    return replace(
        last,
        added=sum(report.added for report in reports),
        changed=sum(report.changed for report in reports),
        moved=sum(report.moved for report in reports),
        fitted=fit.fitted + last.fitted,
    )


def _describe(index: Index, roots: list[Path], files: list[Path]) -> Iterator[tuple[int, bytes]]:
    """For each batch of the files, its size and an index of it."""
    import ray

    if not files:
        return
    with tempfile.TemporaryDirectory() as scratch:
        lender = Index(Path(scratch, "model.index"))
        lender.update(roots, model_from=index, only=[])
        model = ray.put(lender.path.read_bytes())
    cores = int(ray.cluster_resources().get("CPU", 1))
    batches = max(cores * BATCHES_PER_CORE, math.ceil(len(files) / MOST_IN_A_BATCH))
    batches = min(batches, len(files))
    # No path holds a zero byte. Strides spread the costly folders over the batches.
    items = [{"files": b"\0".join(map(os.fsencode, files[n::batches]))} for n in range(batches)]
    dataset = ray.data.from_items(items, override_num_blocks=batches)
    for row in dataset.map(_describe_batch, fn_args=(model, roots), num_cpus=1).iter_rows():
        yield int(row["count"]), row["shard"]


def _describe_batch(row: dict[str, Any], model: Any, roots: list[Path]) -> dict[str, Any]:
    import ray

    set_threads(1)
    files = [os.fsdecode(file) for file in row["files"].split(b"\0")]
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        lender, shard = Path(scratch, "model.index"), Index(Path(scratch, "shard.index"))
        lender.write_bytes(ray.get(model))
        shard.update(roots, model_from=lender, only=files)
        return {"count": len(files), "shard": shard.path.read_bytes()}


def _merge(
    index: Index, folder: Path, progress: Callable[[str, int, int], object] | None, are_old: bool
) -> Iterator[Report]:
    """Merges the shards in the folder, and deletes them."""
    shards = sorted(folder.glob("*.shard"))
    try:
        if shards and index.path.exists():
            yield index.merge(shards, progress=progress)
    except ValueError:
        # The index was refitted since an interrupted run left these, or a power cut spoilt them.
        if not are_old:
            raise
    for file in [*shards, folder / "partial"]:
        file.unlink(missing_ok=True)
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m shapeprint.ray",
        description=__doc__,
        epilog="Example: python -m shapeprint.ray /data/models -o models.index",
    )
    parser.add_argument("paths", nargs="+", metavar="PATH", help="folders to walk, or files")
    parser.add_argument("-o", "--output", required=True, metavar="INDEX", help="the index file")
    parser.add_argument("--address", default="auto", help="of the cluster [default: auto]")
    parser.add_argument("--method", choices=methods(), metavar="METHOD", help="as for `index`")
    parser.add_argument("--labels", metavar="FILE", help="store the classes in this file")
    parser.add_argument("--images", action="store_true", help="index pictures too")
    parser.add_argument("--model-from", metavar="INDEX", help="use this index's fitted model")
    options = vars(parser.parse_args())
    output, address = options.pop("output"), options.pop("address")
    try:
        import ray
    except ImportError:
        sys.exit("error: Ray is not installed; run: pip install 'ray[data]'")

    def show(stage: str, done: int, total: int) -> None:
        # Ray Data draws a bar of its own.
        if stage != ON_THE_CLUSTER:
            print(f"{stage}: {done}/{total}".ljust(60), end="\r", file=sys.stderr)

    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    warnings.filterwarnings("ignore", "skipped ")
    try:
        ray.init(address=address)
        report = update(output, progress=show if sys.stderr.isatty() else None, **options)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    for _, message in report.skipped:
        print(f"skipped {message}", file=sys.stderr)
    if not report.shapes:
        sys.exit(f"error: {output}: no shape was indexed")
    print(f"{output}: {report.shapes} shapes, {report.added} added".ljust(60), file=sys.stderr)


if __name__ == "__main__":
    main()
