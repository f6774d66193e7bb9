"""What the sparse-coding comparisons share: their rows, and SPAMS."""

from functools import cache
from pathlib import Path

import igl
import numpy as np
import spams
from numpy.typing import NDArray
from scipy.sparse.linalg import eigsh

ROWS, COLUMNS, ATOMS, PENALTY = 100_000, 32, 64, 0.1
EIGENPAIRS = 40

Table = NDArray[np.float32]


def heat_signatures(path: Path) -> NDArray[np.float64]:
    positions, triangles = igl.read_triangle_mesh(str(path))
    mass = igl.massmatrix(positions, triangles)
    stiffness = -igl.cotmatrix(positions, triangles)
    start = np.random.default_rng(0).random(len(positions))
    values, vectors = eigsh(stiffness, EIGENPAIRS, mass / mass.sum(), sigma=-1, v0=start, tol=1e-4)
    return np.asarray(vectors**2 @ np.exp(-np.outer(values, np.geomspace(0.008, 0.5, COLUMNS))))


@cache
def tables(data: Path) -> dict[str, Table]:
    """Rows of length 1: heat kernel signatures of TOSCA meshes, and Gaussian noise."""
    meshes = sorted((data / "tosca").glob("*.off"))[::3]
    heat = np.empty((0, COLUMNS))
    while len(heat) < ROWS:
        heat = np.vstack([heat, heat_signatures(meshes.pop())])
    noise = np.random.default_rng(0).standard_normal((ROWS, COLUMNS))
    return {
        kind: (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)
        for kind, rows in (("HKS", heat[:ROWS]), ("random", noise))
    }


def learn_with_spams(rows: Table, batches: int) -> Table:
    atoms = spams.trainDL(
        rows.T, K=ATOMS, lambda1=PENALTY, iter=batches, batchsize=512, numThreads=1, verbose=False
    )
    return np.ascontiguousarray(atoms.T)
