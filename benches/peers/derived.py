"""Any number of signatures, blended from those of real shapes."""

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float32]

# The numbers of one pose, and of the layout of a CAD part. Derived signatures get an empty layout.
POSE, LAYOUT = 408, 6
NEIGHBOURS, BLENDED, MOST_WEIGHT, NOISE = 24, 4, 0.25, 0.1


def split(method: str, rows: Table) -> list[Table]:
    """The parts of each signature, with NaN where it lacks one: poses, then spread and the rest."""
    if method != "auto":
        return [rows]
    rows = np.pad(rows, ((0, 0), (0, POSE)), constant_values=np.nan)
    two_poses = rows[:, :1] == 2 * POSE + LAYOUT
    second = np.where(two_poses, rows[:, 1 + POSE : 1 + 2 * POSE], np.nan)
    start = 1 + POSE + LAYOUT
    rest = np.where(two_poses, rows[:, start + POSE :], rows[:, start:-POSE])
    return [rows[:, 1 : 1 + POSE], second, rest[:, ~np.isnan(rest).all(axis=0)]]


def join(method: str, parts: list[Table]) -> Table:
    if method != "auto":
        return parts[0]
    first, second = (pose / np.linalg.norm(pose, axis=1, keepdims=True) for pose in parts[:2])
    one_pose = np.isnan(second[:, :1])
    rest = np.pad(parts[2], ((0, 0), (LAYOUT, 0)))
    tail = np.where(one_pose, np.hstack([rest, second]), np.hstack([second, rest]))
    length = np.where(one_pose, POSE, 2 * POSE) + LAYOUT
    return np.hstack([length, first, tail], dtype=np.float32)


def derive(method: str, real: Table, count: int, seed: int) -> Table:
    """Moves a random real signature up to a quarter of the way towards each of 4 of its 24 nearest,
    and adds noise of a tenth of the distance to the very nearest."""
    random, parts = np.random.default_rng(seed), split(method, real)
    flat = np.nan_to_num(np.hstack(parts))
    squares = (flat**2).sum(axis=1)
    distances = squares[:, None] + squares - 2 * flat @ flat.T
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances, axis=1)[:, :NEIGHBOURS]
    noise = NOISE * np.sqrt(distances.min(axis=1).clip(0) / flat.shape[1])

    rows = np.empty((count, join(method, parts).shape[1]), np.float32)
    for batch in np.array_split(rows, count // 2000 + 1):
        own = random.integers(len(real), size=len(batch))
        others = nearest[own, random.integers(NEIGHBOURS, size=(BLENDED, len(batch)))]
        weights = MOST_WEIGHT * random.random((BLENDED, len(batch), 1), np.float32)
        blended = []
        for part in parts:
            start = part[own]
            steps = part[others] - start
            steps[np.isnan(steps[..., 0])] = 0
            jitter = noise[own, None] * random.standard_normal(start.shape, np.float32)
            blended.append(start + (weights * steps).sum(axis=0) + jitter)
        batch[:] = join(method, blended)
    return rows
