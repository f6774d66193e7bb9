"""Reading the formats of printing and science, beside the libraries that wrote the files."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import lib3mf
import nibabel
from vtkmodules.vtkIOLegacy import vtkPolyDataReader

from bench import (
    ROOT,
    Bench,
    Row,
    best_time,
    build_driver,
    in_new_process,
    keeping_freed_memory,
    run_driver,
)

WRITER = ROOT / "crates/mesh-io/tests/formats/written/make.py"

loaded_lib3mf = cache(lib3mf.get_wrapper)


def build() -> None:
    build_driver("read")


def read_3mf(path: Path) -> int:
    model = loaded_lib3mf().CreateModel()
    model.QueryReader("3mf").ReadFromFile(str(path))
    meshes = model.GetMeshObjects()
    meshes.MoveNext()
    return int(meshes.GetCurrentMeshObject().GetTriangleCount())


def read_vtk(path: Path) -> int:
    reader = vtkPolyDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    return int(reader.GetOutput().GetNumberOfPolys())


def read_gifti(path: Path) -> int:
    return len(nibabel.gifti.GiftiImage.from_filename(path).darrays[1].data)


def read_freesurfer(path: Path) -> int:
    return len(nibabel.freesurfer.read_geometry(path)[1])


READERS: dict[str, tuple[str, str, Callable[[Path], int]]] = {
    "3MF": ("core.3mf", "lib3mf", read_3mf),
    "text VTK": ("polydata-51-ascii.vtk", "VTK", read_vtk),
    "binary VTK": ("polydata-51-binary.vtk", "VTK", read_vtk),
    "GIFTI": ("b64gz-c.surf.gii", "nibabel", read_gifti),
    "FreeSurfer": ("lh.pial", "nibabel", read_freesurfer),
}


def compare(folder: Path, label: str, rounds: int, remark: str = "") -> Row:
    name, peer, read = READERS[label]
    seconds, triangles = in_new_process(partial(best_time, rounds, partial(read, folder / name)))
    ours = run_driver("read", "shapeprint", rounds, folder / name)
    if ours["triangles"] != triangles:
        raise RuntimeError(f"{label}: the readers disagree on the number of triangles")
    job, check = f"Read {label}, {triangles:,} triangles{remark}", f"{ours['vertices']:,} vertices"
    return Row(job, peer, seconds, ours["seconds"], check)


def measure(bench: Bench) -> Iterator[Row]:
    for steps, rounds in [(384, 3), (32, 20)]:
        subprocess.run([sys.executable, WRITER, bench.scratch, str(steps)], check=True)
        for label in READERS:
            yield compare(bench.scratch, label, rounds)
        with keeping_freed_memory():
            warm = compare(bench.scratch, "FreeSurfer", 20, ", into memory already in use")
        yield warm
