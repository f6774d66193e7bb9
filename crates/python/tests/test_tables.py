from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, sparse
from scipy.spatial.distance import cdist

import shapeprint as sp


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_kmeans_and_bags(dtype):
    rows = (noise(90, 2) + np.repeat([[0, 0], [30, 0], [0, 30]], 30, axis=0)).astype(dtype)
    found = sp.kmeans(rows, 3)
    assert found.words.dtype == dtype and found.converged
    assert_allclose(found.words[found.labels[::30]], rows.reshape(3, 30, 2).mean(1), atol=1e-4)
    assert found.inertia == pytest.approx(((rows - found.words[found.labels]) ** 2).sum(), 1e-4)
    bag = sp.bag_of_words(rows, found.words, np.repeat([1, 1, 2], 30))
    assert_allclose(bag[found.labels[::30]], [0.25, 0.25, 0.5])
    assert_allclose(sp.bag_of_words(rows[:1], found.words, sigma=1e6), [1 / 3] * 3, rtol=1e-6)


def test_codes_over_orthonormal_atoms_are_thresholds():
    rows, atoms = noise(20, 5), np.linalg.qr(noise(5, 5, seed=1))[0]
    exact = rows @ atoms.T
    shrunk = np.sign(exact) * np.maximum(np.abs(exact) - 0.5, 0) / 1.25
    assert_allclose(sp.lasso(rows, atoms, 0.5, 0.25).toarray(), shrunk, atol=1e-10)
    bag = sp.bag_of_atoms(rows, atoms, 0.5, 0.25, weights=np.arange(20))
    assert_allclose(bag, np.average(shrunk, 0, np.arange(20)), atol=1e-10)
    largest = np.abs(exact) >= np.sort(np.abs(exact))[:, [-2]]
    assert_allclose(sp.omp(rows, atoms, 2).toarray(), exact * largest, atol=1e-10)


def test_learning_finds_planted_atoms():
    planted = np.linalg.qr(noise(6, 6))[0][:3]
    rows = planted[np.arange(300) % 3] * (3 + noise(300, 1)) + 0.05 * noise(300, 6, seed=1)
    atoms = sp.learn_dictionary(rows, 12, 0.3, batches=50)
    assert np.abs(planted @ atoms.T).max(axis=1).min() > 0.999


def test_supervision_separates_classes():
    classes = ["a", "b"] * 4
    offsets = noise(8, 4) * [1, 1, 1, 0] + np.outer([1, -1] * 4, [0, 0, 0, 0.4])
    sets = [offset + 0.1 * noise(20, 4, seed=seed) for seed, offset in enumerate(offsets)]

    def score(atoms):
        bags = [sp.bag_of_atoms(rows, atoms, 0.05, 0.1) for rows in sets]
        return sp.evaluate(cdist(bags, bags, "cityblock"), classes).scores["mAP"]

    start = np.array([[0.8, 0, 0, 0.6], [0, 0.8, 0, 0.6]])
    taught = sp.supervise_dictionary(start, sets, classes, 0.05, 0.1, batches=100)
    assert score(taught) > max(score(start), 0.95)


def test_linear_assignment_equals_scipys():
    costs = noise(9, 6)
    rows, columns = optimize.linear_sum_assignment(costs)
    found, expected = sp.linear_assignment(costs), np.full(9, -1)
    expected[rows] = columns
    assert_array_equal(found.targets, expected)
    assert found.total == pytest.approx(costs[rows, columns].sum())


@pytest.mark.parametrize("method", ["local-search", "rrwm", "ipfp", "spectral"])
def test_every_form_of_a_quadratic_problem_finds_the_shuffle(method):
    source, order = noise(8, 3), np.random.default_rng(0).permutation(8)
    target, numbers = -source[order], np.argsort(order)
    lengths = cdist(source, source), cdist(target, target)
    affinity = np.exp(-(((lengths[0][:, None, :, None] - lengths[1][:, None]) / 0.05) ** 2))
    affinity = affinity.reshape(64, 64) * np.kron(1 - np.eye(8), 1 - np.eye(8))
    for found in [
        sp.match_points(source, target, 0.05, method=method),
        sp.match_graphs(*lengths, 0.05, method=method),
        sp.quadratic_assignment(affinity, (8, 8), method=method),
        sp.quadratic_assignment(sparse.coo_array(affinity), (8, 8), method=method),
    ]:
        assert_array_equal(found.targets, numbers)
        assert found.total == pytest.approx(8 * 7, rel=1e-3)


def test_candidates_scores_and_facilities():
    pairs = [[0, 2], [0, 1], [1, 1]]
    found = sp.quadratic_assignment(np.zeros((3, 3)), (2, 3), scores=[1, 9, 2], candidates=pairs)
    assert (found.targets.tolist(), found.total) == ([1, -1], 9)
    flows, distances = np.abs(noise(5, 5)), np.abs(noise(5, 5, seed=1))
    best = min((flows * distances[np.ix_(p, p)]).sum() for p in permutations(range(5)))
    assert sp.place_facilities(flows, distances).total == pytest.approx(best)
    with pytest.raises(TypeError, match="restart'"):
        sp.place_facilities(flows, distances, restart=1)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
def test_retrieval_scores(dtype):
    places = np.array([0, 1, 30, 20, 22, 25, 2])
    distances = np.abs(places[:, None] - places).astype(dtype)
    for classes in [[*"aaabbb", None], np.array([1, 1, 1, 2, 2, 2, np.nan])]:
        found = sp.evaluate(distances, classes)
        assert found.queries == 6
        assert [found.scores["NN"], found.macro["NN"]] == pytest.approx([5 / 6] * 2)
        assert [scores["NN"] for scores in found.classes.values()] == pytest.approx([2 / 3, 1])
        assert found.precision_recall[-1, 0] == 1


def test_reranking_follows_chains():
    points = np.stack([np.arange(80) % 40, np.arange(80) // 40 * 4.5], axis=1)
    plain = cdist(points, points)
    assert np.argsort(plain[0])[:7].max() >= 40 > np.argsort(sp.rerank(plain)[0])[:7].max()
