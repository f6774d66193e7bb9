"""Writes one torus with lib3mf, nibabel and VTK, in each of their encodings.

Usage: python make.py FOLDER [STEPS]. The files beside this one have the default size.
"""

import sys
from pathlib import Path

import lib3mf
import nibabel
import numpy as np
import vtk
from vtk.util import numpy_support


def torus(steps):
    """At the default size, coordinates are quarters, which every writer keeps exactly."""
    u, v = np.divmod(np.arange(steps * steps), steps)
    a, b = u * 2 * np.pi / steps, v * 2 * np.pi / steps
    ring = 20 + 7 * np.cos(b)
    points = np.stack([ring * np.cos(a), 1.5 * ring * np.sin(a), 7 * np.sin(b)], axis=1)
    p, q, r, s = (
        (u + i) % steps * steps + (v + j) % steps
        for i, j in [(0, 0), (1, 0), (1, 1), (0, 1)]
    )
    faces = np.concatenate([np.stack([p, q, r], axis=1), np.stack([p, r, s], axis=1)])
    return (np.round(points * steps) / steps).astype(np.float32), faces.astype(np.int32)


def write_off(path, points, faces):
    with path.open("w") as out:
        out.write(f"OFF\n{len(points)} {len(faces)} 0\n")
        np.savetxt(out, points, fmt="%g")
        np.savetxt(out, faces, fmt="3 %d %d %d")


def write_nibabel(folder, points, faces):
    nibabel.freesurfer.write_geometry(
        folder / "lh.pial", points, faces, create_stamp="a torus"
    )
    for encoding, order in [
        ("ASCII", "C"),
        ("B64BIN", "C"),
        ("B64GZ", "C"),
        ("B64GZ", "F"),
    ]:
        arrays = [
            nibabel.gifti.GiftiDataArray(
                data, intent, encoding=encoding, ordering=order
            )
            for data, intent in [(points, "pointset"), (faces, "triangle")]
        ]
        image = nibabel.gifti.GiftiImage(darrays=arrays)
        nibabel.save(image, folder / f"{encoding.lower()}-{order.lower()}.surf.gii")


def write_vtk(folder, points, faces):
    surface = vtk.vtkPolyData(points=vtk.vtkPoints(), polys=vtk.vtkCellArray())
    surface.GetPoints().SetData(numpy_support.numpy_to_vtk(points))
    surface.GetPolys().SetData(
        3, numpy_support.numpy_to_vtkIdTypeArray(faces.ravel().astype(int))
    )
    # A cached range, field data and point data each add a section to pass over.
    surface.GetPoints().GetData().GetRange(-1)
    time, remark = numpy_support.numpy_to_vtk(np.array([1.5])), vtk.vtkStringArray()
    remark.InsertNextValue("POINTS of view")
    for name, array in [("time", time), ("remark", remark)]:
        array.SetName(name)
        surface.GetFieldData().AddArray(array)
    surface.GetPointData().SetScalars(numpy_support.numpy_to_vtk(points[:, 0].copy()))
    grid = vtk.vtkAppendFilter()(surface)
    for kind, data in [("polydata", surface), ("grid", grid)]:
        for version in [42, 51]:
            for encoding, name in [
                (vtk.VTK_ASCII, "ascii"),
                (vtk.VTK_BINARY, "binary"),
            ]:
                writer = (
                    vtk.vtkPolyDataWriter()
                    if data is surface
                    else vtk.vtkUnstructuredGridWriter()
                )
                writer.SetFileName(str(folder / f"{kind}-{version}-{name}.vtk"))
                writer.SetFileVersion(version)
                writer.SetFileType(encoding)
                writer.SetInputData(data)
                writer.Write()


def write_3mf(folder, points, faces):
    wrapper = lib3mf.get_wrapper()
    for name in ["core", "other-part"]:
        model = wrapper.CreateModel()
        model.SetUnit(lib3mf.ModelUnit.Inch)
        mesh, shift = model.AddMeshObject(), wrapper.GetIdentityTransform()
        stored, item = points, mesh
        if name == "other-part":
            # A quarter turn and a shift put the stored points back in their places.
            stored = (points - [1, 2, 3])[:, [1, 0, 2]] * [1, -1, 1]
            for row, values in enumerate([(0, 1, 0), (-1, 0, 0), (0, 0, 1), (1, 2, 3)]):
                shift.Fields[row][:] = values
            mesh.SetPackagePart(
                model.FindOrCreatePackagePart("/3D/Objects/torus.model")
            )
            item = model.AddComponentsObject()
            item.AddComponent(mesh, shift)
        mesh.SetGeometry(
            [lib3mf.Position(tuple(point)) for point in stored.tolist()],
            [lib3mf.Triangle(tuple(face)) for face in faces.tolist()],
        )
        model.AddBuildItem(item, wrapper.GetIdentityTransform())
        model.QueryWriter("3mf").WriteToFile(str(folder / f"{name}.3mf"))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    shape = torus(int(sys.argv[2]) if sys.argv[2:] else 4)
    write_off(folder / "torus.off", *shape)
    for write in [write_nibabel, write_vtk, write_3mf]:
        write(folder, *shape)
