"""Simplification to the same number of triangles, with each result's measured error."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import fast_simplification
import igl
import numpy as np

from bench import Bench, Positions, Row, Triangles, best_time, build_driver, run_driver

Mesh = tuple[Positions, Triangles]
SAMPLES = 50_000


def build() -> None:
    build_driver("simplify")


def read_strips(path: Path) -> Mesh:
    """Reads the Igea scan, a binary PLY of triangle strips, which libigl cannot."""
    header, body = path.read_bytes().split(b"end_header\n", 1)
    count = int(header.split(b"element vertex")[1].split()[0])
    positions = np.frombuffer(body, "<f4", 3 * count).reshape(-1, 3).astype(np.float64)
    strips = np.frombuffer(body, "<i4", offset=12 * count + 4).astype(np.int64)
    places = np.arange(len(strips))
    is_even = (places - np.maximum.accumulate(np.where(strips < 0, places + 1, 0))) % 2 == 0
    windows = np.lib.stride_tricks.sliding_window_view(strips, 3)
    triangles = np.where(is_even[:-2, None], windows, windows[:, ::-1])
    is_proper = (triangles >= 0) & (triangles != np.roll(triangles, 1, axis=1))
    return positions, triangles[is_proper.all(axis=1)]


def error(original: Mesh, result: Mesh) -> str:
    """The distance between the surfaces, sampled both ways, in 10⁻⁴ of the box's diagonal."""
    squared = np.concatenate(
        [
            igl.point_mesh_squared_distance(
                igl.random_points_on_mesh(SAMPLES, *source, seed=0)[2], *target
            )[0]
            for source, target in ((original, result), (result, original))
        ]
    )
    unit = 1e-4 * np.linalg.norm(np.ptp(original[0], axis=0))
    return f"{np.sqrt(squared.mean()) / unit:.2f} / {np.sqrt(squared.max()) / unit:.1f}"


def compare(bench: Bench, name: str, mesh: Mesh, share: float, rounds: int) -> Iterator[Row]:
    positions, triangles = mesh
    target = int(share * len(triangles))
    report = run_driver("simplify", bench.save_mesh(name, *mesh), target, rounds)
    ours, meshopt = report["shapeprint"], report["meshopt"]
    our_error = error(mesh, (np.array(ours["positions"]), np.array(ours["triangles"])))
    peers = {
        "meshopt": (meshopt["seconds"], (positions, np.array(meshopt["triangles"]))),
        "fast-simplification": best_time(
            rounds, partial(fast_simplification.simplify, *mesh, target_count=target)
        ),
    }
    for peer, (seconds, (points, faces)) in peers.items():
        peer_error = error(mesh, (points, faces.astype(np.int64)))
        yield Row(
            f"Simplify {name}, {len(triangles):,} triangles to {target:,}",
            peer,
            seconds,
            ours["seconds"],
            f"RMS / largest error in 10⁻⁴ of the diagonal: {our_error}; peer {peer_error}",
        )


def measure(bench: Bench) -> Iterator[Row]:
    awkward = bench.data / "awkward"
    yield from compare(bench, "Igea", read_strips(awkward / "igea_tristrips.ply"), 0.1, 5)
    for name, path, share, rounds in (
        ("bunny", awkward / "stanford-bunny.obj", 0.1, 5),
        ("cat", bench.data / "tosca" / "cat0.off", 0.25, 20),
    ):
        yield from compare(bench, name, igl.read_triangle_mesh(path), share, rounds)
