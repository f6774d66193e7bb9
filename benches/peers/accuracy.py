"""Scores the retrieval methods through the `shapeprint` binary, and prints Markdown tables.

No method sees a label. "Disguised" sets are rotated, moved, rescaled, renumbered and renamed.
"psb" is the test split of the Princeton Shape Benchmark.
"""

import argparse
import csv
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import fast_simplification
import igl
import numpy as np
from scipy.spatial.transform import Rotation

from bench import Positions, Triangles
from command import build_binary, shapeprint

RERANKINGS = ("none", "diffusion", "transduction")
METHODS = ("auto", "rigid", "nonrigid", "shape-google", "shapedna")
SCORES = ("nearest_neighbour", "first_tier", "second_tier", "e_measure", "dcg", "map")
# The articulated McGill classes that the defaults were chosen on.
TUNING_CLASSES = ("Crabs", "Octopuses", "Spiders")

Collection = dict[Path, str]
Change = Callable[[Positions, Triangles], tuple[Positions, Triangles]]


def classified(cla: Path, path_of: Callable[[int], Path]) -> Collection:
    tokens = iter(cla.read_text().split()[4:])
    shapes: Collection = {}
    for name in tokens:
        _parent, count = next(tokens), int(next(tokens))
        shapes |= {path_of(int(next(tokens))): name for _ in range(count)}
    return shapes


def collections(data: Path) -> dict[str, Collection]:
    shrec = sorted((data / "shrec11").glob("*/*/*.obj"))
    tosca = sorted((data / "tosca").glob("*.off"))
    psb, mcgill = data / "psb", data / "mcgill"
    return {
        "psb": classified(
            psb / "classification/v1/base/test.cla", lambda n: psb / f"db/{n // 100}/m{n}/m{n}.off"
        ),
        "shrec11": {path: path.parts[-3] for path in shrec},
        "mcgill": classified(mcgill / "articulated.cla", lambda n: mcgill / f"b{n}.off"),
        "tosca": {path: path.stem.rstrip("0123456789") for path in tosca},
    }


def disguise(positions: Positions, triangles: Triangles, seed: int) -> tuple[Positions, Triangles]:
    random = np.random.default_rng(seed)
    moved = Rotation.random(rng=random).apply(positions) + random.normal(size=3)
    order = random.permutation(len(positions))
    renumbered = random.permutation(np.argsort(order)[triangles])
    return moved[order] * 10 ** random.uniform(-3, 3), renumbered


def subdivide(positions: Positions, triangles: Triangles) -> tuple[Positions, Triangles]:
    """Cuts each triangle in four. libigl's `upsample` needs a manifold, which some shapes lack."""
    sides = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    edges, edge_of_side = np.unique(sides, axis=0, return_inverse=True)
    nodes = np.hstack([triangles, len(positions) + edge_of_side.reshape(-1, 3)])
    quarters = nodes[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]].reshape(-1, 3)
    return np.vstack([positions, positions[edges].mean(axis=1)]), quarters


REMESHINGS: dict[str, Change] = {
    "disguised": partial(disguise, seed=0),
    "half the triangles": lambda *mesh: fast_simplification.simplify(*mesh, 0.5),
    "subdivided": subdivide,
}


def write_copy(source: Path, target: Path, change: Change) -> Path:
    positions, triangles = change(*igl.read_triangle_mesh(str(source)))
    with target.open("w") as file:
        file.write(f"OFF\n{len(positions)} {len(triangles)} 0\n")
        file.writelines(f"{x!r} {y!r} {z!r}\n" for x, y, z in positions.tolist())
        file.writelines(f"3 {a} {b} {c}\n" for a, b, c in triangles.tolist())
    return target


def disguised(shapes: Collection, folder: Path) -> Collection:
    numbers = np.random.default_rng(0).permutation(len(shapes)).tolist()
    return {
        write_copy(path, folder / f"{n}.off", partial(disguise, seed=n)): label
        for n, (path, label) in zip(numbers, shapes.items(), strict=True)
    }


def indexed(shapes: Collection, method: str, folder: Path) -> Path:
    index = folder / "scored.index"
    index.unlink(missing_ok=True)
    shapeprint("index", *shapes, "-o", index, "--method", method)
    return index


def score_rows(name: str, shapes: Collection, method: str, folder: Path) -> Iterator[list[str]]:
    labels = folder / "labels.csv"
    with labels.open("w", newline="") as file:
        csv.writer(file).writerows((path.name, label) for path, label in shapes.items())
    index = indexed(shapes, method, folder)
    for result in shapeprint("eval", index, "--labels", labels, "--rerank", ",".join(RERANKINGS)):
        title = result["name"]
        yield [name, title, *(f"{100 * result['micro'][score]:.1f}" for score in SCORES)]
        if name == "mcgill":
            rows = [row for label, row in result["classes"].items() if label not in TUNING_CLASSES]
            queries = [row["queries"] for row in rows]
            means = (np.average([row[score] for row in rows], weights=queries) for score in SCORES)
            yield ["mcgill, queries of untuned classes", title, *(f"{100 * m:.1f}" for m in means)]


def remeshing_row(name: str, shapes: Collection, method: str, folder: Path) -> list[str]:
    """How often a changed copy, searched from outside, finds its original and its class first."""
    index = indexed(shapes, method, folder)
    labels = {path.name: label for path, label in shapes.items()}
    queries = list(shapes)[:: max(1, len(shapes) // 50)]
    row = [name, method, str(len(queries))]
    for change in REMESHINGS.values():
        same_shape = same_class = 0
        for path in queries:
            copy = write_copy(path, folder / "query.off", change)
            first = Path(shapeprint("search", index, copy, "--top", 1)[0]["name"]).name
            same_shape += first == path.name
            same_class += labels[first] == shapes[path]
        row.append(f"{same_shape} / {same_class}")
    return row


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_head(cells: list[str]) -> None:
    print_row(cells)
    print("|---|---|" + "--:|" * (len(cells) - 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds the benchmark sets")
    parser.add_argument("--methods", nargs="+", default=METHODS)
    parser.add_argument("--no-build", action="store_true", help="use the binary as it is")
    arguments = parser.parse_args()
    if not arguments.no_build:
        build_binary()
    sets = collections(arguments.data)

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print_head(["Set", "Method", "NN", "First tier", "Second tier", "E", "DCG", "mAP"])
        for name, shapes in sets.items():
            for title, scored in (name, shapes), (f"{name}, disguised", disguised(shapes, folder)):
                for method in arguments.methods:
                    for row in score_rows(title, scored, method, folder):
                        print_row(row)

        print("\nChanged copies that find their original first / their class first:\n")
        print_head(["Set", "Method", "Queries", *map(str.capitalize, REMESHINGS)])
        for name, shapes in sets.items():
            for method in arguments.methods:
                print_row(remeshing_row(name, shapes, method, folder))


if __name__ == "__main__":
    main()
