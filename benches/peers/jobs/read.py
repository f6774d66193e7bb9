"""Reading a mesh file from the page cache: a subdivided scan, and a small model."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import igl
import numpy as np
import pyminiply

from bench import Bench, Positions, Row, Triangles, best_time, build_driver, run_driver


def build() -> None:
    build_driver("read")


def as_text(row: str, table: Positions | Triangles) -> str:
    return row * len(table) % tuple(table.ravel().tolist())


def write_obj(path: Path, positions: Positions, triangles: Triangles) -> None:
    vertices = as_text("v %.9g %.9g %.9g\n", positions)
    path.write_text(vertices + as_text("f %d %d %d\n", triangles + 1))


def write_off(path: Path, positions: Positions, triangles: Triangles) -> None:
    header = f"OFF\n{len(positions)} {len(triangles)} 0\n"
    vertices = as_text("%.9g %.9g %.9g\n", positions)
    path.write_text(header + vertices + as_text("3 %d %d %d\n", triangles))


def write_ply(path: Path, positions: Positions, triangles: Triangles) -> None:
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(positions)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(triangles)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    faces = np.zeros(len(triangles), [("count", "u1"), ("indices", "<i4", 3)])
    faces["count"], faces["indices"] = 3, triangles
    path.write_bytes(header.encode() + positions.astype("<f4").tobytes() + faces.tobytes())


def write_stl(path: Path, positions: Positions, triangles: Triangles) -> None:
    layout = [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")]
    facets = np.zeros(len(triangles), layout)
    facets["corners"] = positions[triangles]
    path.write_bytes(bytes(80) + len(triangles).to_bytes(4, "little") + facets.tobytes())


def time_peer(peer: str, path: Path, rounds: int) -> tuple[float, int]:
    """The peer's time, and the number of triangles that it read."""
    if peer == "tobj":
        report = run_driver("read", "tobj", rounds, path)
        return report["seconds"], report["triangles"]
    read = igl.read_triangle_mesh if peer == "libigl" else pyminiply.read
    seconds, arrays = best_time(rounds, partial(read, str(path)))
    return seconds, len(arrays[1])


def compare(
    scratch: Path, positions: Positions, triangles: Triangles, rounds: int
) -> Iterator[Row]:
    area = igl.doublearea(positions, triangles).sum() / 2
    for label, write, peer in [
        ("OBJ", write_obj, "tobj"),
        ("OFF", write_off, "libigl"),
        ("binary STL", write_stl, "libigl"),
        ("binary PLY", write_ply, "pyminiply"),
    ]:
        path = scratch / f"mesh.{label[-3:].lower()}"
        write(path, positions, triangles)
        peer_seconds, peer_triangles = time_peer(peer, path, rounds)
        ours = run_driver("read", "shapeprint", rounds, path)
        if not ours["triangles"] == peer_triangles == len(triangles):
            raise RuntimeError(f"{label}: the readers disagree on the number of triangles")
        accuracy = f"{ours['vertices']:,} vertices, area off by {abs(ours['area'] / area - 1):.0e}"
        job = f"Read {label}, {len(triangles):,} triangles"
        yield Row(job, peer, peer_seconds, ours["seconds"], accuracy)


def measure(bench: Bench) -> Iterator[Row]:
    for name, subdivisions, rounds in [
        ("ycb/b_lego_duplo/textured.obj", 3, 5),
        ("mcgill/b292.off", 0, 200),
    ]:
        positions, triangles = igl.read_triangle_mesh(str(bench.data / name))
        for _ in range(subdivisions):
            positions, triangles = igl.upsample(positions, triangles)
        yield from compare(bench.scratch, positions, triangles, rounds)
