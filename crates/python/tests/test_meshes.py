import errno
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import sphere

import shapeprint as sp

CORNERS = np.array([[0, 0, 0], [6, 0, 0], [0, 2, 0], [0, 0, 1]])
FACES = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


LAYOUTS = {
    "list": np.ndarray.tolist,
    "tuples": lambda array: tuple(map(tuple, array)),
    "column-major": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=1)[:, ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "unaligned": unaligned,
    "unaligned floats": lambda array: unaligned(array.astype(float)),
} | {
    code: lambda array, code=code: array.astype(code)
    for code in ["f2", "f4", "f8", ">f8", "g", "i1", "u2", "i4", ">i4", "u4", "u8", "O"]
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_dtype_or_stride_gives_the_same_mesh(layout):
    vertices, faces = LAYOUTS[layout](CORNERS), LAYOUTS[layout](FACES)
    mesh = sp.Mesh(vertices, faces)
    assert_array_equal(mesh.vertices, CORNERS)
    assert_array_equal(mesh.faces, FACES)
    assert mesh.volume == pytest.approx(2)
    assert_array_equal(sp.spectrum((vertices, faces), 3).values, sp.spectrum(mesh, 3).values)


def test_every_form_of_a_shape_is_taken(tmp_path):
    vertices, faces = sphere(50)
    sp.write(tmp_path / "ball.ply", (vertices, faces))
    expected = sp.geodesic_distances(sp.Mesh(vertices, faces), 0)
    forms = [[vertices, faces], SimpleNamespace(vertices=vertices, faces=faces)]
    forms += [tmp_path / "ball.ply", str(tmp_path / "ball.ply")]
    for form in [*forms, sp.PreparedShape((vertices, faces), 5)]:
        assert_array_equal(sp.geodesic_distances(form, 0), expected)
    for cloud in [vertices, vertices.tolist(), (vertices, None), (vertices, [])]:
        assert sp.repair(cloud).mesh == sp.Mesh(vertices)


@pytest.mark.parametrize(
    ("shape", "error", "message"),
    [
        ((CORNERS.T, FACES), ValueError, r"vertices must have the shape \(n, 3\), not \(3, 4\)"),
        ((CORNERS, [[0, 1, 2, 3]]), ValueError, r"faces must have the shape \(n, 3\)"),
        ((CORNERS, [[0, 1, 2], [0, 1]]), ValueError, "faces is not a rectangular array"),
        ((CORNERS, FACES + 1), ValueError, "triangle 1: index 4 out of range"),
        ((CORNERS, FACES - 1), ValueError, r"faces\[0\] holds -1"),
        ((CORNERS, FACES + 2**32), ValueError, "holds 4294967296"),
        ((CORNERS, FACES + 0.5), ValueError, "holds 0.5"),
        ((CORNERS, FACES > 0), TypeError, "booleans"),
        ((CORNERS * [1, 1, np.nan], FACES), ValueError, "vertex 0"),
        ((CORNERS * 1j, FACES), TypeError, "real numbers"),
        ((np.ma.masked_equal(CORNERS, 6), FACES), ValueError, "masked"),
        (None, TypeError, "a shape is a Mesh"),
    ],
)
def test_a_bad_shape_is_refused_by_name(shape, error, message):
    with pytest.raises(error, match=message):
        sp.spectrum(shape)


def test_a_mesh_shares_nothing_that_can_change():
    vertices = CORNERS.astype(float)
    mesh = sp.Mesh(vertices, FACES)
    vertices[:] = 0
    assert mesh.volume == pytest.approx(2)
    with pytest.raises(ValueError, match="read-only"):
        mesh.vertices[0] = 1


@pytest.mark.parametrize("extension", ["ply", "obj", "off"])
def test_a_file_keeps_order_and_colour(tmp_path, extension):
    mesh = sp.Mesh(CORNERS / 3, FACES, colours=CORNERS * 40)
    sp.write(tmp_path / f"é.{extension}", mesh)
    found = sp.read(tmp_path / f"é.{extension}")
    assert found == mesh == pickle.loads(pickle.dumps(found))
    assert_array_equal(found.colours, CORNERS * 40)
    assert_array_equal(list(found), [CORNERS / 3, FACES])


def test_a_textured_mesh_pickles_whole(tmp_path):
    (tmp_path / "a.obj").write_text(
        "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0.3 1\n"
        "usemtl paint\nf 1/1 2/2 3/3\n"
    )
    (tmp_path / "a.mtl").write_text("newmtl paint\nKd 1 0.5 0\nmap_Kd a.bmp\n")
    with pytest.warns(UserWarning, match="a.bmp"):
        plain = sp.read(tmp_path / "a.obj")
    header = np.array([62, 0, 54, 40, 2, 1, 24 << 16 | 1, 0, 8, 0, 0, 0, 0], "<u4")
    (tmp_path / "a.bmp").write_bytes(b"BM" + header.tobytes() + bytes(range(8)))
    textured = sp.read(tmp_path / "a.obj")
    assert pickle.loads(pickle.dumps(textured)) == textured != plain


def test_file_errors_are_the_ordinary_ones(tmp_path):
    with pytest.raises(FileNotFoundError) as raised:
        sp.read(tmp_path / "none.obj")
    assert (raised.value.errno, raised.value.filename) == (errno.ENOENT, str(tmp_path / "none.obj"))
    with pytest.raises(FileNotFoundError):
        sp.write(tmp_path / "none" / "a.obj", (CORNERS, FACES))
    with pytest.raises(IsADirectoryError):
        sp.read(tmp_path)
    (tmp_path / "bad.obj").write_text("v 0 0 0\nf 1 2 3\n")
    with pytest.raises(ValueError, match="bad.obj.*line 2"):
        sp.read(tmp_path / "bad.obj")


def test_repair_simplify_and_sampling():
    vertices, faces = sphere()
    soup = vertices[faces].reshape(-1, 3)
    welded = sp.repair((soup, np.arange(len(soup)).reshape(-1, 3)))
    assert len(welded.mesh.vertices) == len(vertices)
    assert_allclose(welded.mesh.vertices[welded.vertex_map], soup)
    small = sp.simplify((vertices, faces), 200).mesh
    assert len(small.faces) == 200
    assert small.area == pytest.approx(4 * np.pi, rel=0.05)
    points = sp.sample_surface((vertices, faces), 500)
    assert_allclose(np.linalg.norm(points, axis=1), np.ones(500), atol=0.02)
    assert_allclose(np.cov(points.T), np.eye(3) / 3, atol=0.05)
