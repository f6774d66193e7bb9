"""Scores ss-bof, colour HKS, volumetric HKS and stable points against their plain counterparts."""

import argparse
import csv
import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path

import igl
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from accuracy import TUNING_CLASSES, collections, disguise, print_head, print_row
from bench import Positions, Triangles
from command import build_binary, shapeprint

# The TOSCA creatures that the defaults of the stable points were chosen on.
TUNING_CREATURES = ("cat", "david", "horse")
# Along the surface, as shares of the square root of the area.
RADII = (0.05, 0.02)
TIMES = "0.01,0.03,0.1"

Numbers = NDArray[np.float64]
Example = tuple[str, Positions, Triangles, NDArray[np.bool_]]


def bags(data: Path, folder: Path) -> None:
    print_head(["Set", "Method", "First tier", "mAP", "mAP, queries not tuned on"])
    sets, labels, index = collections(data), folder / "labels.csv", folder / "bags.index"
    choices = [("shape-google", "all"), ("ss-bof", "all"), ("shape-google", "stable")]
    for (method, points), name in itertools.product(choices, ["shrec11", "mcgill"]):
        shapes = sets[name]
        index.unlink(missing_ok=True)
        shapeprint("index", *shapes, "-o", index, "--method", method, "--points", points)
        with labels.open("w", newline="") as file:
            csv.writer(file).writerows((path.name, label) for path, label in shapes.items())
        whole = shapeprint("eval", index, "--labels", labels)
        if name == "mcgill":
            others = [row for label, row in whole["classes"].items() if label not in TUNING_CLASSES]
        else:
            with labels.open("w", newline="") as file:
                tests = (
                    (path.name, label)
                    for path, label in shapes.items()
                    if path.parent.name == "test"
                )
                csv.writer(file).writerows(tests)
            others = [shapeprint("eval", index, "--labels", labels)["micro"]]
        untuned = np.average(
            [row["map"] for row in others], weights=[row["queries"] for row in others]
        )
        scores = whole["micro"]["first_tier"], whole["micro"]["map"], untuned
        print_row([name, f"{method}, {points} points", *(f"{100 * score:.1f}" for score in scores)])


def correspondence(path: Path) -> NDArray[np.int64]:
    return np.loadtxt(path.parent / "corres" / f"{path.stem}.vts", dtype=np.int64) - 1


def separate(examples: list[Example], kind: str, folder: Path) -> None:
    """Retrieves by the quantiles, over the area, of the logarithm of a descriptor."""
    print_head(["Shapes", "Descriptor", "First tier"])
    mesh, output = folder / "shape.off", folder / "rows.npy"
    for descriptor in "hks", kind:
        signatures = []
        for _, positions, triangles, is_white in examples:
            with mesh.open("w") as file:
                file.write(f"COFF\n{len(positions)} {len(triangles)} 0\n")
                np.savetxt(file, np.c_[positions, 255 * is_white[:, None].repeat(3, 1)], "%.17g")
                np.savetxt(file, triangles, "3 %d %d %d")
            shapeprint(
                "describe", mesh, "--kind", descriptor, "--times", TIMES, "-k", 50, "-o", output
            )
            areas = np.bincount(triangles.ravel(), igl.doublearea(positions, triangles).repeat(3))
            shares = np.linspace(0.05, 0.95, 19)
            rows = np.log(np.load(output))
            signatures.append(
                np.quantile(rows, shares, 0, weights=areas, method="inverted_cdf").ravel()
            )
        distances = cdist(signatures, signatures)
        np.fill_diagonal(distances, np.inf)
        labels = np.array([example[0] for example in examples])
        tier = len(labels) // len(set(labels)) - 1
        hits = labels[distances.argsort(axis=1)[:, :tier]] == labels[:, None]
        print_row(
            [f"{len(labels)} in {len(set(labels))} classes", descriptor, f"{100 * hits.mean():.1f}"]
        )


def paint(data: Path, folder: Path) -> None:
    """The poses of one creature, each in one of three patterns that follow its skin."""
    poses = [path for path, name in collections(data)["tosca"].items() if name == "victoria"]
    rest = igl.read_triangle_mesh(str(poses[0]))[0][correspondence(poses[0])]
    waves = np.sin(60 * rest / np.ptp(rest, axis=0).max())
    patterns = {
        "plain": waves[:, 0] > 1,
        "stripes": waves[:, 2] > 0,
        "checks": waves.prod(axis=1) > 0,
    }
    examples = []
    for path, (name, pattern) in zip(poses, itertools.cycle(patterns.items())):
        positions, triangles = igl.read_triangle_mesh(str(path))
        nearest = KDTree(positions[correspondence(path)]).query(positions)[1]
        examples.append((name, positions, triangles, pattern[nearest]))
    separate(examples, "colour-hks", folder)


def dented_egg(dents: int, around: int) -> tuple[Positions, Triangles]:
    """An ellipsoid with up to two caps mirrored inward, which changes no length on its surface."""
    latitude, longitude = np.meshgrid(
        np.linspace(0, np.pi, 31), np.linspace(0, 2 * np.pi, around + 1)
    )
    height, rim = np.cos(latitude), np.cos(0.3 * np.pi)
    for plane in [rim, -rim][:dents]:
        height = np.where(height / plane > 1, 2 * plane - height, height)
    ring = np.sin(latitude)
    positions = np.stack(
        [1.3 * ring * np.cos(longitude), ring * np.sin(longitude), height], axis=-1
    )
    a = np.arange(latitude.size).reshape(latitude.shape)[:-1, :-1].ravel()
    return positions.reshape(-1, 3), np.r_[np.c_[a, a + 1, a + 32], np.c_[a, a + 32, a + 31]]


def volume(_: Path, folder: Path) -> None:
    """Eggs with 0, 1 or 2 dents, each meshed, placed and scaled in its own way."""
    examples = []
    for number in range(12):
        positions, triangles = disguise(*dented_egg(number % 3, 40 + number), seed=number)
        examples.append((str(number % 3), positions, triangles, np.zeros(len(positions), bool)))
    separate(examples, "volumetric-hks", folder)


def from_points(path: Path, points: list[int]) -> Numbers:
    """From each point along the edges to each vertex of the ground truth, at an area of 1."""
    positions, triangles = igl.read_triangle_mesh(str(path))
    a, b = igl.edges(triangles).T
    lengths = np.linalg.norm(positions[a] - positions[b], axis=1)
    lengths /= np.sqrt(igl.doublearea(positions, triangles).sum() / 2)
    graph = coo_array((lengths, (a, b)), shape=(len(positions),) * 2)
    distances: Numbers = dijkstra(graph, directed=False, indices=points, limit=2 * max(RADII))
    return distances[:, correspondence(path)]


def repeatability(data: Path, folder: Path) -> None:
    """A point repeats if another pose has one near its true image. Mirror images do not count."""
    shapes = collections(data)["tosca"]
    detected: dict[str, dict[Path, Numbers]] = {"stable points": {}, "every maximum": {}}
    for path in shapes:
        command = "describe", path, "--kind", "stable-points", "-o", folder / "points.npy"
        detected["stable points"][path] = from_points(path, shapeprint(*command)["vertices"])
        every = shapeprint(*command, "--prominence", 0)["vertices"]
        detected["every maximum"][path] = from_points(path, every)

    print_head(["Creatures", "Detector", "Points a shape", *(f"Repeat within {r}" for r in RADII)])
    untuned = [path for path, name in shapes.items() if name not in TUNING_CREATURES]
    for title, paths in ("all", list(shapes)), ("not tuned on", untuned):
        pairs = [(a, b) for a, b in itertools.permutations(paths, 2) if shapes[a] == shapes[b]]
        for name, tables in detected.items():
            gaps = np.concatenate(
                [tables[b][:, tables[a].argmin(axis=1)].min(axis=0) for a, b in pairs]
            )
            count = np.mean([len(tables[path]) for path in paths])
            print_row(
                [title, name, f"{count:.1f}", *(f"{100 * np.mean(gaps < r):.1f}" for r in RADII)]
            )


def main() -> None:
    parts: dict[str, Callable[[Path, Path], None]] = {
        part.__name__: part for part in (bags, paint, volume, repeatability)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds the benchmark sets")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--no-build", action="store_true", help="use the binary as it is")
    arguments = parser.parse_args()
    if not arguments.no_build:
        build_binary()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.only:
            print(f"\n{name.capitalize()}:\n")
            parts[name](arguments.data, Path(scratch))


if __name__ == "__main__":
    main()
