"""Scores methods on painted TOSCA and on changed copies of the YCB scans; prints Markdown tables.

No method sees a label. The defaults were chosen on every third creature and scan, by name.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from bench import BINARIES
from command import build_binary, shapeprint

RERANKINGS = ("none", "diffusion")
SCAN_COPIES = 10
SCAN_STRENGTH = 2


def paint(*arguments: object) -> None:
    subprocess.run([str(BINARIES / "shapeprint"), "paint", *map(str, arguments)], check=True)


def index(shapes: Path, contender: str, folder: Path) -> Path:
    """A contender is a method, or `textured:WEIGHT`."""
    method, _, weight = contender.partition(":")
    path = folder / f"{shapes.name}-{method}{weight}.index"
    options = ["--colour-weight", weight] if weight else []
    shapeprint("index", shapes, "-o", path, "--method", method, *options)
    return path


def print_row(*cells: object) -> None:
    texts = (f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def print_head(*headings: str) -> None:
    print()
    print_row(*headings)
    print("|---|" + "--:|" * (len(headings) - 1))


def creatures_of(tosca: Path) -> dict[str, str]:
    return {path.name: path.stem.rstrip("0123456789") for path in sorted(tosca.glob("*.off"))}


def paint_tosca(tosca: Path, folder: Path) -> Path:
    poses, painted = folder / "poses.csv", folder / "painted"
    poses.write_text("".join(f"{name},{kind}\n" for name, kind in creatures_of(tosca).items()))
    paint(tosca, "-o", painted, "--labels", poses, "--landmarks", tosca / "corres")
    return painted


def painted_tosca(tosca: Path, contenders: list[str], folder: Path) -> None:
    tuned_on = sorted(set(creatures_of(tosca).values()))[2::3]
    painted = paint_tosca(tosca, folder)
    tiers = ("First tier", "Not tuned on", "With diffusion")
    print_head("Method", "NN", *tiers, "ADR", "Graded NDCG", "Family first tier")
    for contender in contenders:
        options = ("--labels", painted / "labels.csv", "--graded", "--rerank", ",".join(RERANKINGS))
        plain, diffused = shapeprint("eval", index(painted, contender, folder), *options)
        others = [s for name, s in plain["classes"].items() if name.split("/")[0] not in tuned_on]
        found = sum(scores["first_tier"] * scores["queries"] for scores in others)
        micro, graded = plain["micro"], plain["micro"]["graded"]
        print_row(
            f"`{contender}`",
            micro["nearest_neighbour"],
            micro["first_tier"],
            found / sum(scores["queries"] for scores in others),
            diffused["micro"]["first_tier"],
            graded["average_dynamic_recall"],
            graded["ndcg"],
            graded["family"]["first_tier"],
        )


def changed_scans(ycb: Path, contenders: list[str], folder: Path) -> None:
    copies = folder / "copies"
    paint(ycb, "-o", copies, "--own-colours", "--copies", SCAN_COPIES, "--strength", SCAN_STRENGTH)
    scans = sorted(path.parent.name for path in ycb.glob("*/textured.obj"))
    queries = [(s, copy) for s in scans for copy in copies.glob(f"{s}_textured-own/*.ply")]
    print_head("Method", "Queries", "NN", "With diffusion")
    for contender in contenders:
        originals, shares = index(ycb, contender, folder), []
        for rerank in RERANKINGS:
            options = ("--top", 1, "--rerank", rerank)
            firsts = ((s, shapeprint("search", originals, q, *options)[0]) for s, q in queries)
            shares.append(sum(hit["name"].startswith(f"{s}/") for s, hit in firsts) / len(queries))
        print_row(f"`{contender}`", len(queries), *shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds tosca and ycb")
    parser.add_argument("--methods", nargs="+", default=["textured", "textured:0", "textured:1"])
    parser.add_argument("--no-build", action="store_true")
    arguments = parser.parse_args()
    if not arguments.no_build:
        build_binary()
    with tempfile.TemporaryDirectory() as scratch:
        painted_tosca(arguments.data / "tosca", arguments.methods, Path(scratch))
        changed_scans(arguments.data / "ycb", arguments.methods, Path(scratch))


if __name__ == "__main__":
    main()
