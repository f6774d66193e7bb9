"""Every command. Those of a group run in order, so one can read what another wrote."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from command import Cost, cost_of

KINDS = (
    "hks sihks wks volumetric-hks curvature spin-image shape-context intrinsic-shape-context"
    " stable-points shapedna"
)
METHODS = "rigid nonrigid robust hash shape-google ss-bof shapedna sparse lfd gedt shd d2"

GROUPS = {
    "files": [
        "info a.ply",
        "convert a.ply @/a.obj",
        "convert @/a.obj @/a.stl",
        "transform a.ply -o @/t.ply --remesh 0.5 --rigid",
        "transform a.ply -o @/t.ply --kind holes,topology,local-scale",
        "simplify a.ply -o @/s.ply",
        "simplify a.ply -o @/s.ply --saliency",
    ],
    "spectral": [
        "spectrum a.ply -o @/s.npz",
        "spectrum cloud.ply -o @/s.npz",
        "spectrum models -k 50 --laplacian cotangent -o @/s.csv",
        *(f"describe a.ply --kind {kind} -o @/d.npy" for kind in KINDS.split()),
        "describe painted.ply --kind colour-hks -o @/d.npy",
    ],
    "geodesic": [
        *(
            f"geodesic a.ply --from 0 --method {method} -o @/g.npy"
            for method in ("exact", "fast-marching", "heat")
        ),
        "geodesic cloud.ply --from 0 -o @/g.npy",
    ],
    "persistence": [
        "persistence a.ply --function height --dimension 0,1,2",
        "persistence painted.ply --function hybrid",
        "persistence image.npy --dimension 0,1",
        "diagram compare first.npy second.npy",
        "diagram compare first.npy second.npy --distance wasserstein",
        "diagram landscapes first.npy --range 0 1 -o @/l.npy",
        "diagram image first.npy --births 0 1 --lifetimes 0 1 -o @/i.npy",
    ],
    "match": [
        "align b.ply a.ply",
        "match a.ply b.ply -o @/map.txt",
        "match a.ply b.ply -o @/m.txt --bijective",
        *(
            f"match a.ply b.ply -o @/m.txt --method {method}"
            for method in ("zoomout", "spectral", "planned")
        ),
        "match cloud.ply b.ply -o @/m.txt",
        "match --partial part.ply a.ply -o @/m.txt",
        "match --partial part.ply a.ply -o @/m.txt --same-scale",
        "transfer painted.ply b.ply --map @/map.txt -o @/t.ply",
        "eval-map a.ply b.ply @/map.txt",
    ],
    "collections": [
        "match-collection poses -o @/maps",
        "match-collection poses -o @/study --points 256 --method smooth",
        "scan frames -o @/scans --points --turns 0.25",
        "reconstruct @/scans -o @/whole",
    ],
    "index": [
        "index models -o @/i --labels classes.csv",
        "index models -o @/i",
        "search @/i query.obj",
        "search @/i query.obj --html @/hits.html",
        "search @/i --text class1",
        "duplicates @/i",
        "distances @/i -o @/d.npy",
        "eval @/i --rerank",
        "export @/i -o @/s.parquet",
        "import @/s.parquet -o @/imported --model-from @/i",
        "merge @/i -o @/merged",
    ],
    "methods": [
        *(f"index models -o @/{method} --method {method}" for method in METHODS.split()),
        "index models -o @/taught --method sparse-supervised --labels classes.csv",
        "index painted -o @/textured --method textured",
        "index painted -o @/phog --method phog",
    ],
    "parts": [
        "index models -o @/p --method parts",
        "search @/p query.obj",
        "search @/p query.obj --part",
        "distinction @/p query.obj -o @/d.ply",
        "icon @/p query.obj -o @/i.png",
    ],
    "views": ["index few -o @/v --method views", "search @/v photo.jpg"],
    "outlines": [
        "index outlines -o @/o",
        "search @/o query.png",
        "mean outlines -o @/mean.svg",
        "classify outlines query.png",
    ],
    "labels": [
        "co-align chairs -o @/aligned",
        "label chairs --labels some.csv -o @/all.csv",
        "segment chairs -o @/found",
        "segment chairs -o @/taught --examples examples",
    ],
    "style": [
        "style train shop --labels shop/styles.csv -o @/s.style",
        "style search @/s.style query.obj",
        "style tag @/s.style few",
        "style train shop --labels shop/styles.csv -o @/c.style --measure compatibility",
    ],
}


def measure(group: str, folder: Path, threads: int) -> Iterator[tuple[str, Cost]]:
    outputs = tempfile.mkdtemp(dir=folder)
    for line in GROUPS[group]:
        arguments = [word.replace("@", outputs) for word in line.split()]
        yield line.replace("@/", ""), cost_of(*arguments, "--threads", threads, folder=folder)
    shutil.rmtree(outputs)
