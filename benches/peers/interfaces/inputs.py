"""The files that every interface is timed on, at a small size and at multiples of it."""

import shutil
from pathlib import Path

import numpy as np

from command import cost_of

# What the small size holds.
VERTICES, MODELS, OUTLINES, POSES, FRAMES, PICTURED, POINTS = 10_000, 40, 20, 3, 3, 2, 1000


def copy_some(files: list[Path], count: int, folder: Path) -> None:
    """Evenly spaced files, in a subfolder for each of four classes."""
    for number, place in enumerate(np.linspace(0, len(files) - 1, count).astype(int)):
        subfolder = folder / f"class{4 * number // count}"
        subfolder.mkdir(parents=True, exist_ok=True)
        shutil.copy(files[place], subfolder / f"{number}{files[place].suffix}")


def write_inputs(data: Path, folder: Path, size: int) -> None:
    def run(line: str) -> None:
        cost_of(*line.split(), folder=folder)

    folder.mkdir(parents=True)
    shutil.copy(data / "awkward/nefertiti.obj", folder / "scan.obj")
    ratio = size * VERTICES / 50_000
    run(f"transform scan.obj -o a.ply --remesh {ratio}")
    run(f"transform scan.obj -o b.ply --remesh {ratio} --rigid --renumber --seed 1")
    run("transform b.ply -o part.ply --kind partial")
    run(f"transform a.ply -o cloud.ply --points {size * VERTICES}")
    run("describe a.ply --kind curvature -o painted.ply")

    copy_some(sorted(data.glob("coseg/*/*/*.obj")), size * MODELS, folder / "models")
    copy_some(sorted(data.glob("coseg/*/*/*.obj")), size * PICTURED, folder / "few")
    copy_some(sorted(data.glob("mpeg7/*.png")), size * OUTLINES, folder / "outlines")
    run("paint models -o painted --patterns spots --copies 1")
    shutil.copy(data / "awkward/cow.obj", folder / "query.obj")
    shutil.copy(max(data.glob("photos/*/*.jpg")), folder / "photo.jpg")
    shutil.copy(min(data.glob("kimia99/*.png")), folder / "query.png")
    classes = (f"{p.parent.name}/{p.name},{p.parent.name}\n" for p in folder.glob("models/*/*"))
    (folder / "classes.csv").write_text("".join(classes))

    run(f"furniture -o chairs --types chair --count {size * MODELS} --scatter --seed 15")
    rows = (folder / "chairs/labels.csv").read_text().splitlines(keepends=True)
    (folder / "some.csv").write_text("".join(rows[: len(rows) // 4]))
    (folder / "examples").mkdir()
    for example in sorted(folder.glob("chairs/*/*.seg"))[:5]:
        shutil.copy(example, folder / "examples")
    run(f"furniture -o shop --types chair,table --count {size * MODELS // 2} --scatter --seed 15")

    # A gallop is a cycle, so its frames can go round and round.
    gallop = sorted(data.glob("gallop/*.obj"))
    for name, count in [("poses", POSES), ("frames", FRAMES)]:
        (folder / name).mkdir()
        for number in range(size * count):
            shutil.copy(gallop[number % len(gallop)], folder / f"pose{number}.obj")
            run(f"transform pose{number}.obj -o {name}/{number}.ply --remesh 0.5")

    random = np.random.default_rng(15)
    for name in ("first", "second"):
        np.save(folder / f"{name}.npy", np.sort(random.random((size * POINTS, 2))))
    np.save(folder / "image.npy", random.random((100 * size, 100)))
