import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import torus

import shapeprint as sp


def test_a_standing_torus_has_its_four_critical_levels():
    vertices, faces = torus()
    for dimension, births in enumerate([[-1.4], [-0.6, 0.6], [1.4]]):
        found = sp.persistence((vertices, faces), vertices[:, 0], dimension)
        lasting = np.isinf(found.points[:, 1])
        assert_allclose(np.sort(found.points[lasting, 0]), births)
        assert_array_equal(vertices[found.vertices[:, 0], 0], found.points[:, 0])


def test_graphs_and_grids():
    values, edges = [2, 0, 3, 1, 4], [[0, 1], [1, 2], [2, 3], [3, 4]]
    for found in [sp.graph_persistence(edges, values), sp.grid_persistence(values)]:
        assert_array_equal(found, [[0, np.inf], [1, 3]])
        assert_array_equal(found.vertices, [[1, -1], [3, 2]])
    assert_array_equal(sp.grid_persistence(values, superlevel=True), [[4, -np.inf], [3, 1], [2, 0]])
    crater = np.asfortranarray([[1, 1, 1, 9], [1, 5, 1, 9], [1, 1, 1, 9]])
    assert_array_equal(sp.grid_persistence(crater, 1), [[1, 5]])


def test_distances_and_vectors():
    first, second = sp.grid_persistence([0, 9, 1]), [[0, np.inf], [4, 13], [0, 1]]
    assert sp.bottleneck(first, second) == 4
    assert sp.bottleneck([], [[0, 1]]) == 0.5
    assert sp.wasserstein(first, second, relative_error=1e-6) == pytest.approx(4.5)
    assert sp.wasserstein(first, second, 2, norm="euclidean") == pytest.approx(25.5**0.5, 0.01)
    tents = sp.landscapes([[0, 4], [1, 3]], (0, 4), samples=5, layers=2)
    assert_array_equal(tents, [[0, 1, 2, 1, 0], [0, 0, 1, 0, 0]])
    image = sp.persistence_image(first, (0, 4), (0, 10), 0.01, size=2)
    assert_allclose(image, [[0, 0], [8, 0]], atol=1e-9)
