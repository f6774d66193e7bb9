"""Reading the formats of printing and science, beside the libraries that wrote the files."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import lib3mf
import nibabel
from vtkmodules.vtkIOLegacy import vtkPolyDataReader

from bench import ROOT, Bench, Row, best_time, build_driver, run_driver

WRITER = ROOT / "crates/mesh-io/tests/formats/written/make.py"


def build() -> None:
    build_driver("read")


def read_3mf(wrapper: lib3mf.Wrapper, path: Path) -> int:
    model = wrapper.CreateModel()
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


def measure(bench: Bench) -> Iterator[Row]:
    readers: list[tuple[str, str, str, Callable[[Path], int]]] = [
        ("3MF", "core.3mf", "lib3mf", partial(read_3mf, lib3mf.get_wrapper())),
        ("text VTK", "polydata-51-ascii.vtk", "VTK", read_vtk),
        ("binary VTK", "polydata-51-binary.vtk", "VTK", read_vtk),
        ("GIFTI", "b64gz-c.surf.gii", "nibabel", read_gifti),
        ("FreeSurfer", "lh.pial", "nibabel", read_freesurfer),
    ]
    for steps, rounds in [(384, 3), (32, 20)]:
        subprocess.run([sys.executable, WRITER, bench.scratch, str(steps)], check=True)
        for label, name, peer, read in readers:
            seconds, triangles = best_time(rounds, partial(read, bench.scratch / name))
            ours = run_driver("read", "shapeprint", rounds, bench.scratch / name)
            if not ours["triangles"] == triangles == 2 * steps**2:
                raise RuntimeError(f"{label}: the readers disagree on the number of triangles")
            job, check = f"Read {label}, {triangles:,} triangles", f"{ours['vertices']:,} vertices"
            yield Row(job, peer, seconds, ours["seconds"], check)
