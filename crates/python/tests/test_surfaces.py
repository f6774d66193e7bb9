import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse
from shapes import LIMBS, lump, shuffled, sphere

import shapeprint as sp


@pytest.mark.parametrize("shape", [sphere(), sphere()[0]], ids=["mesh", "cloud"])
def test_the_sphere_has_its_known_spectrum(shape):
    found = sp.spectrum(shape, k=9)
    assert_allclose(found.values, [0, 2, 2, 2, 6, 6, 6, 6, 6], rtol=0.03)
    assert_allclose(found.vectors.T * found.mass @ found.vectors, np.eye(9), atol=1e-8)
    assert found.components == 1 and found.residuals.max() < 1e-5


@pytest.mark.parametrize("kind", ["robust", "cotangent"])
def test_laplacians_are_scipy_matrices_with_that_spectrum(kind):
    stiffness, mass = sp.laplacian(lump(150), kind)
    assert isinstance(stiffness, sparse.csr_array) and isinstance(mass, sparse.csr_array)
    stiffness.check_format()
    assert mass.sum() == pytest.approx(sp.Mesh(*lump(150)).area)
    expected = linalg.eigh(stiffness.toarray(), mass.toarray(), eigvals_only=True)[:6]
    assert_allclose(sp.PreparedShape(lump(150), 6, kind).spectrum().values, expected, atol=1e-8)
    for form in [sparse.csc_matrix, sparse.coo_array, sparse.csr_array.toarray]:
        values, vectors = sp.eigenpairs(form(stiffness), form(mass), k=6)
        assert_allclose(values, expected, atol=1e-8)
        assert_allclose(stiffness @ vectors, mass @ vectors * values, atol=1e-5)


def test_a_hemisphere_held_at_its_rim_keeps_the_odd_harmonics():
    vertices, faces = sphere(3000)
    half = vertices, faces[vertices[faces, 2].mean(axis=1) > 0]
    held = sp.eigenvalues(half, 3, laplacian="cotangent", boundary="dirichlet", normalise="area")
    assert_allclose(held / (2 * np.pi), [2, 6, 6], rtol=0.06)


def test_repeated_sparse_entries_add_up_and_are_left_as_they_were():
    matrix = sparse.csr_array(([1, 2, 5], [0, 0, 1], [0, 2, 3]))
    assert_allclose(sp.eigenpairs(matrix, k=2)[0], [3, 5])
    assert matrix.data.tolist() == [1, 2, 5]


def test_heat_and_waves_agree_with_their_formulas():
    shape = sp.PreparedShape(lump(80), k=80)
    found, times = shape.spectrum(), [0.1, 2.0]
    decays = np.exp(-np.outer(found.values, times))
    signature = sp.hks(shape, times, units="file")
    assert_allclose(signature, found.vectors**2 @ decays, rtol=1e-6)
    assert_array_equal(signature.parameters["times"], times)
    kernel = found.vectors @ (found.vectors[7] * decays[:, 0])
    assert_allclose(sp.heat_kernel(shape, 7, 0.1), kernel, atol=1e-6)
    assert_allclose(found.mass @ sp.hks(shape, 3, units="file", normalise=True).values, [1] * 3)

    bands = np.exp(-((np.log(found.values[1:, None]) - [0.5, 1.5]) ** 2) / (2 * 0.4**2))
    waves = sp.wks(shape, [0.5, 1.5], width=0.4, units="file")
    assert_allclose(waves, found.vectors[:, 1:] ** 2 @ bands / bands.sum(0), rtol=1e-6)
    assert_allclose(sp.shape_dna(lump(80), 5), found.values[1:6] * found.mass.sum())


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [
        ("hks", 1e-4),
        ("wks", 1e-4),
        ("scale_invariant_hks", 1e-4),
        ("curvatures", 1e-4),
        ("volumetric_hks", 0.1),
        ("spin_images", 0.1),
        ("shape_contexts", 0.1),
        ("intrinsic_shape_contexts", 0.1),
    ],
)
def test_descriptors_follow_their_vertices(name, tolerance):
    copy, numbers = shuffled(lump(300), scale=25.4)
    first, second = (getattr(sp, name)(shape).values for shape in (lump(300), copy))
    assert np.linalg.norm(second[numbers] - first) < tolerance * np.linalg.norm(first)
    assert np.linalg.norm(second - first) > 2 * np.linalg.norm(second[numbers] - first)


def test_curvature_colour_and_stable_points():
    vertices, faces = sphere()
    bends = sp.curvatures((2 * vertices, faces), units="file").values
    assert_allclose(bends.mean(axis=0), [0.5, 0.5, 0.5, 0.25], rtol=0.05)

    plain, capped = (
        sp.colour_hks(sp.Mesh(vertices, faces, (vertices[:, [2] * 3] > height) * 255), [0.01])
        for height in (2, 0.8)
    )
    # The colour HKS works on a finer copy.
    assert_allclose(plain, sp.hks((vertices, faces), [0.01]), rtol=0.06)
    assert np.abs(capped.values / plain.values - 1).max() > 0.05

    tips = sphere(600)[0][sp.stable_points(lump(), prominence=0.1)]
    assert len(tips) >= 2 and (tips @ LIMBS.T).max(axis=1).min() > 0.95


@pytest.mark.parametrize(
    ("method", "error"), [(None, 0.02), ("fast-marching", 0.15), ("heat", 0.15), ("edges", 0.3)]
)
def test_geodesics_on_a_sphere_are_angles(method, error):
    shape = sphere()
    angles = np.arccos(np.clip(shape[0][[0, 200]] @ shape[0].T, -1, 1))
    solver = sp.Geodesics(shape, method)
    assert_allclose(solver.table([0, 200]), angles, atol=error)
    assert_allclose(solver.distances(200), angles[1], atol=error)
    assert_allclose(sp.geodesic_distances(shape, [0, 200], method), angles.min(0), atol=error)
    assert angles[1, solver.farthest_points(2, first=200)[1]] > 2.8


def mean_error(target, found, numbers):
    return sp.geodesic_errors(target, found, list(enumerate(numbers))).mean()


@pytest.mark.parametrize("method", ["elastic", "zoomout", "sparse"])
def test_a_map_finds_the_renumbering(method):
    copy, numbers = shuffled(lump(), scale=3)
    found = sp.match_shapes(lump(), copy, method=method, landmarks=[[5, numbers[5]]])
    assert mean_error(copy, found.targets, numbers) < 0.02
    assert not found.mirrored


def test_a_part_is_placed_on_the_whole():
    (vertices, faces), (whole, numbers) = lump(), shuffled(lump())
    kept, part = np.unique(faces[(vertices[faces, 2] > -0.5).all(axis=1)], return_inverse=True)
    part = vertices[kept], part.reshape(-1, 3)
    with pytest.raises(ValueError, match="9999"):
        sp.match_part(part, whole, landmarks=[[0, 9999]])
    found = sp.match_part(part, whole, share=0.7)
    assert mean_error(whole, found.targets, numbers[kept]) < 0.05
    assert found.region[numbers[kept]].mean() > 0.9 > found.region.mean()


def test_a_collection_gets_maps_between_any_two():
    shapes, numbers = zip(*(shuffled(lump(300), seed) for seed in range(3)), strict=True)
    found = sp.match_collection(shapes)
    assert mean_error(shapes[2], found.map(1, 2)[numbers[1]], numbers[2]) < 0.03


def test_rigid_alignment_recovers_the_motion():
    (vertices, _), (copy, numbers) = lump(), shuffled(lump(), scale=2)
    found = sp.align_rigidly(lump(), copy, scale=True)
    moved = found.scale * vertices @ found.rotation.T + found.translation
    assert_allclose(moved, copy[0][numbers], atol=1e-4)
    assert found.rms_deviation <= found.largest_deviation < 1e-3


def test_geodesic_errors_are_relative_to_the_area():
    errors = sp.geodesic_errors(sphere(), [399, 1, -1], [[0, 0], [1, 1], [2, 2]])
    assert_allclose(errors, [np.pi / np.sqrt(4 * np.pi), 0, np.nan], atol=0.04)


def test_sparse_results_are_what_scipy_would_construct():
    for found in [*sp.laplacian(lump()), sp.lasso(np.eye(5, 3), np.eye(3), 0.1)]:
        made = type(found)((found.data, found.indices, found.indptr), found.shape)
        assert vars(found).keys() == vars(made).keys()
        found.check_format(full_check=True)
        assert (found.T @ found != made.T @ made).nnz == 0
