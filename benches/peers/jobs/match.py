"""The whole `shapeprint match` command against pyFM, from files to a map.

pyFM fits 20 eigenfunctions to 20 wave kernel signatures with the orientation term, and refines by
ZoomOut to 100 in steps of 5. It writes nothing and its start-up does not count; shapeprint's do.
"""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import igl
import numpy as np
from numpy.typing import NDArray
from pyFM.functional import FunctionalMapping
from pyFM.mesh import TriMesh

from bench import BINARIES, Bench, Row, best_time, in_new_process
from command import build_binary, cost_of, shapeprint

PAIRS = (("cat0", "cat2"), ("david0", "david10"), ("dog0", "dog2"), ("horse0", "horse10"))


def build() -> None:
    build_binary()


def pyfm(source: Path, target: Path) -> NDArray[np.int64]:
    # pyFM's point map runs from its second mesh to its first.
    meshes = [TriMesh.load(str(path), area_normalize=True) for path in (target, source)]
    model = FunctionalMapping(*meshes)
    model.preprocess(n_descr=100, descr_type="WKS", subsample_step=5, k_process=100, k_descr=100)
    model.fit(K=(20, 20), w_orient=1)
    return np.asarray(model.get_p2p(model.zoomout_refine(nit=16, step=5)), np.int64)


def match(source: Path, target: Path, output: Path, threads: int = 1) -> None:
    shapeprint("match", source, target, "-o", output, "--threads", threads)


def error(source: Path, target: Path, map_file: Path) -> float:
    truth = [path.parent / "corres" / f"{path.stem}.vts" for path in (source, target)]
    scores = shapeprint("eval-map", source, target, map_file, "--truth", *truth)
    return 100 * float(scores["mean_error"])


def enlarged(path: Path, folder: Path) -> Path:
    """The shape with 100,000 vertices: 80,000 by Loop subdivision, the rest by splitting edges."""
    smooth, large = (folder / f"{path.stem}.{step}.off" for step in ("smooth", "large"))
    igl.write_triangle_mesh(str(smooth), *igl.loop(*igl.read_triangle_mesh(str(path)), 2))
    command = (BINARIES / "shapeprint", "transform", smooth, "-o", large, "--remesh", "1.25")
    subprocess.run(command, check=True, capture_output=True)
    return large


def measure(bench: Bench) -> Iterator[Row]:
    folder, output = bench.data / "tosca", bench.scratch / "map.txt"
    pairs = [(folder / f"{first}.off", folder / f"{second}.off") for first, second in PAIRS]
    results = []
    for source, target in pairs:
        peer_seconds, peer_map = best_time(1, partial(pyfm, source, target))
        np.savetxt(output, peer_map, fmt="%d")
        peer_error = error(source, target, output)
        two, _ = best_time(3, partial(match, source, target, output, 2))
        one, _ = best_time(3, partial(match, source, target, output))
        results.append((peer_seconds, one, two, peer_error, error(source, target, output)))
    peer_seconds, one, two, peer_error, our_error = np.mean(results, axis=0)
    job = "Match a pair of 5,000 vertices"
    yield Row(job, "pyFM", peer_seconds, one, f"error {our_error:.1f}, the peer's {peer_error:.1f}")
    yield Row(f"{job}, two threads", "shapeprint, one thread", one, two)

    source, target = (enlarged(path, bench.scratch) for path in pairs[1])
    large, _ = best_time(2, partial(match, source, target, output))
    # A child's peak counts the memory of its parent, which here may hold PyTorch.
    cost = in_new_process(partial(cost_of, "match", source, target, "-o", output))
    note = f"{large / results[1][1]:.1f}× the time; peak memory {cost.megabytes:.0f} MB"
    yield Row("Match a pair of 100,000 vertices", "the same at 5,000", results[1][1], large, note)
