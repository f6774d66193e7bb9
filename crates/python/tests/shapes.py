"""Small shapes with known properties."""

import numpy as np
from scipy.spatial import ConvexHull


def sphere(count=400):
    """The unit sphere, on a Fibonacci lattice, wound outward."""
    steps = np.arange(count)
    heights, angles = 1 - (2 * steps + 1) / count, steps * np.pi * (3 - 5**0.5)
    radii = np.sqrt(1 - heights**2)
    vertices = np.stack([radii * np.cos(angles), radii * np.sin(angles), heights], axis=1)
    faces = ConvexHull(vertices).simplices.astype(np.int64)
    inward = np.linalg.det(vertices[faces]) < 0
    faces[inward] = faces[inward, ::-1]
    return vertices, faces


def torus(cells=12, thickness=0.4):
    """About the z axis, with a middle circle of radius 1."""
    around, across = np.meshgrid(np.arange(3 * cells), np.arange(cells), indexing="ij")
    u, v = around * 2 * np.pi / (3 * cells), across * 2 * np.pi / cells
    reach = 1 + thickness * np.cos(v)
    vertices = np.stack([reach * np.cos(u), reach * np.sin(u), thickness * np.sin(v)], axis=-1)
    a, b, c, d = (
        ((around + i) % (3 * cells) * cells + (across + j) % cells).ravel()
        for i, j in [(0, 0), (1, 0), (1, 1), (0, 1)]
    )
    return vertices.reshape(-1, 3), np.concatenate([np.stack([a, b, c], 1), np.stack([a, c, d], 1)])


LIMBS = np.array([[1, 0, 0], [-0.6, 0.8, 0], [0, -0.6, 0.8], [0, -0.28, -0.96]])


def lump(count=600):
    """A ball with four limbs of different lengths, and no symmetry."""
    vertices, faces = sphere(count)
    radii = 1 + np.exp(12 * (vertices @ LIMBS.T - 1)) @ [2.0, 1.6, 1.2, 0.9]
    return vertices * radii[:, None], faces


def shuffled(shape, seed=0, scale=1.0):
    """A turned, moved and renumbered copy, and the new number of each vertex."""
    (vertices, faces), random = shape, np.random.default_rng(seed)
    rotation = np.linalg.qr(random.normal(size=(3, 3)))[0]
    rotation *= np.linalg.det(rotation)
    order = random.permutation(len(vertices))
    numbers = np.argsort(order)
    return (scale * vertices[order] @ rotation.T + [3, -1, 2], numbers[faces]), numbers


def collection(each=4):
    """Names and shapes, in three classes."""
    shapes = {}
    for number in range(each):
        stretch = np.array([1, 1, 1 + 0.2 * number / each])
        for name, (vertices, faces) in [
            ("balls", sphere(150 + number)),
            ("lumps", lump(200 + number)),
            ("rings", torus(7, 0.3 + 0.1 * number / each)),
        ]:
            shapes[f"{name}/{number}.ply"] = (vertices * stretch, faces)
    return dict(sorted(shapes.items()))
