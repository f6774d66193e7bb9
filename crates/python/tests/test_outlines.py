import numpy as np
import pytest
from numpy.testing import assert_array_equal

import shapeprint as sp

FLAG = np.array([[0, 0], [1, 0], [1, 5], [4, 6], [0, 8]])
SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]


def test_a_turned_over_outline_matches_point_for_point():
    other = 3 * np.roll(FLAG, 2, axis=0)[:, ::-1]
    found = sp.match_outlines(FLAG, other)
    assert_array_equal(found.targets, [2, 3, 4, 0, 1])
    assert found.mirrored and found.energy < 1e-4
    assert sp.match_outlines(FLAG, other, mirror=False).energy > 0.01
    assert sp.outline_distance(FLAG, other) < 0.01 < 0.2 < sp.outline_distance(FLAG, SQUARE)
    assert sp.outline_distance(sp.mean_outline([FLAG, other, FLAG + 1]), FLAG) < 0.2


@pytest.mark.parametrize(
    "encode", [np.asarray, lambda a: ~a * 0.5, lambda a: np.dstack([a] * 3) * 255]
)
def test_a_mask_is_traced_with_its_holes(encode):
    radii = np.hypot(*(np.mgrid[:80, :120] - np.array([[[29.5]], [[69.5]]])))
    found = sp.trace_outline(encode((radii > 10) & (radii < 25)))
    for curve, radius in zip([found.points, *found.holes], [25, 10], strict=True):
        assert np.abs(np.linalg.norm(curve - [70, 50], axis=1) - radius).max() < 1


def test_outlines_are_read_indexed_and_searched(tmp_path):
    for name, points in [("flag", FLAG), ("square", SQUARE)]:
        np.savetxt(tmp_path / f"{name}.csv", [*points, points[0]], delimiter=",")
    assert_array_equal(sp.read_outline(tmp_path / "flag.csv").points[:5], FLAG)
    index = sp.Index(tmp_path / "outlines.index")
    index.update(tmp_path)
    for query in [2 * FLAG, sp.Outline(2.0 * FLAG), tmp_path / "flag.csv"]:
        assert [hit.name for hit in index.search(query)] == ["flag.csv", "square.csv"]
