"""Scores damaged queries, hashing and point clouds through the binary, and prints Markdown tables.

Defaults were chosen on TOSCA's cat, david and dog, and on the training folders of SHREC'11.
"""

import argparse
import csv
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from accuracy import Collection, collections, print_head, print_row
from bench import BINARIES
from command import build_binary, shapeprint

TUNING_CREATURES = ("cat", "david", "dog")
CLOUD_POINTS = 5_000


def label_file(shapes: Collection, folder: Path) -> Path:
    labels = folder / "labels.csv"
    with labels.open("w", newline="") as file:
        csv.writer(file).writerows((path.name, label) for path, label in shapes.items())
    return labels


def new_index(path: Path, shapes: list[Path], method: str, *options: object) -> Path:
    """`method` is a name, or a name and a number of bits such as `hash:64`."""
    name, _, bits = method.partition(":")
    path.unlink(missing_ok=True)
    length = ("--bits", bits) if bits else ()
    shapeprint("index", *shapes, "-o", path, "--method", name, *length, *options)
    return path


def split(shrec: Collection, part: str) -> Collection:
    return {path: label for path, label in shrec.items() if path.parent.name == part}


def percent(score: float) -> str:
    return f"{100 * score:.1f}"


def damaged_rows(data: Path, method: str, pose: int, folder: Path) -> Iterator[list[str]]:
    """One pose of each creature is indexed among McGill's shapes, and its other poses search."""
    tosca = collections(data)["tosca"]
    poses: dict[str, list[Path]] = {}
    for path in sorted(tosca, key=lambda path: int(path.stem.removeprefix(tosca[path]))):
        poses.setdefault(tosca[path], []).append(path)
    known = [paths[pose % len(paths)] for paths in poses.values()]
    index = new_index(folder / "a.index", known + sorted((data / "mcgill").glob("*.off")), method)
    parts = []
    for is_tuning in True, False:
        creatures = {p: c for p, c in tosca.items() if (c in TUNING_CREATURES) == is_tuning}
        queries = [path for path in creatures if path not in known]
        labels = label_file(creatures, folder)
        parts.append(shapeprint("robustness", index, *queries, "--labels", labels))
    tuning, untuned = parts
    share = tuning["queries"] / (tuning["queries"] + untuned["queries"])

    def pooled(a: float, b: float) -> str:
        return percent(share * a + (1 - share) * b)

    yield [method, "isometry alone", *[""] * 5, pooled(tuning["untouched"], untuned["untouched"])]
    for part in parts:
        part["kinds"]["all"] = part["strengths"]
    for kind, scores in tuning["kinds"].items():
        others = untuned["kinds"][kind]
        mean = pooled(sum(scores) / 5, sum(others) / 5)
        yield [method, kind, *map(pooled, scores, others), mean]
    scores = [*untuned["strengths"], untuned["map"]]
    yield [method, "all, untuned creatures", *map(percent, scores)]


def hashing_row(shrec: Collection, folder: Path) -> list[str]:
    train, test = split(shrec, "train"), split(shrec, "test")
    labels = "--labels", label_file(train, folder)
    model = new_index(folder / "a.index", list(train), "hash-supervised", *labels)
    index = new_index(folder / "b.index", list(test), "hash-supervised", "--model-from", model)
    scores = shapeprint("eval", index, "--labels", label_file(test, folder))["micro"]
    title = "test folders, trained on the training folders"
    return [title, "hash-supervised", percent(scores["first_tier"]), percent(scores["map"])]


def cloud_rows(data: Path, method: str, folder: Path) -> Iterator[list[str]]:
    clouds, shrec = folder / "clouds", collections(data)["shrec11"]
    if not clouds.exists():
        changes = ["--points", str(CLOUD_POINTS), "--rigid", "--format", "ply"]
        command = map(str, (BINARIES / "shapeprint", "transform", data / "shrec11", "-o", clouds))
        subprocess.run([*command, *changes], check=True, capture_output=True)
    index = new_index(folder / "a.index", [clouds], method)
    labels = label_file({path.with_suffix(".ply"): name for path, name in shrec.items()}, folder)
    scores = shapeprint("eval", index, "--labels", labels)["micro"]
    title = f"all 600 as clouds of {CLOUD_POINTS:,} points"
    yield [title, method, percent(scores["first_tier"]), percent(scores["map"])]

    index = new_index(folder / "a.index", list(split(shrec, "train")), method)
    options = "--labels", label_file(shrec, folder), "--kinds", "cloud"
    scores = shapeprint("robustness", index, *split(shrec, "test"), *options)
    yield ["test meshes against training meshes", method, "", percent(scores["untouched"])]
    for strength, score in enumerate(scores["strengths"], 1):
        title = f"test clouds of {2000 * (6 - strength):,} points against training meshes"
        yield [title, method, "", percent(score)]


def main() -> None:
    parts = "damage", "hashing", "clouds"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds the benchmark sets")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--methods", nargs="+", help="names, or NAME:BITS")
    parser.add_argument("--pose", type=int, default=0, help="which of each creature is indexed")
    parser.add_argument("--no-build", action="store_true", help="use the binary as it is")
    arguments = parser.parse_args()
    if not arguments.no_build:
        build_binary()

    with tempfile.TemporaryDirectory() as scratch:
        data, folder = arguments.data, Path(scratch)
        if "damage" in arguments.only:
            print_head(["Method", "mAP under", *"12345", "Mean"])
            for method in arguments.methods or ("nonrigid", "robust", "hash", "hash:64"):
                for row in damaged_rows(data, method, arguments.pose, folder):
                    print_row(row)
            print()
        if {"hashing", "clouds"} & set(arguments.only):
            print_head(["SHREC'11", "Method", "First tier", "mAP"])
        if "hashing" in arguments.only:
            print_row(hashing_row(collections(data)["shrec11"], folder))
        if "clouds" in arguments.only:
            for method in arguments.methods or ("nonrigid", "robust"):
                for row in cloud_rows(data, method, folder):
                    print_row(row)


if __name__ == "__main__":
    main()
