"""What the functions return. The native module fills the fields in this order."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

if TYPE_CHECKING:
    from ._shapeprint import Mesh

Reals = NDArray[np.float64]
Indices = NDArray[np.int64]


@dataclass(eq=False)
class Remeshed:
    """A changed copy of a mesh. vertex_map gives each original vertex its vertex in the copy."""

    mesh: Mesh
    vertex_map: Indices


@dataclass(eq=False)
class Spectrum:
    """The lowest Laplace-Beltrami eigenpairs of a shape, in its units.

    values ascend, from one zero for each of the components. vectors has a row for each vertex and
    a column for each value, and is orthonormal under mass, the area of each vertex. residuals bound
    the errors of the values.
    """

    values: Reals
    vectors: Reals
    mass: Reals
    residuals: Reals
    components: int


@dataclass(eq=False)
class Descriptor:
    """A row of values for each vertex, and the parameters that were used, such as the times.

    It passes for the array of its values.
    """

    values: Reals
    parameters: dict[str, Any]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)


@dataclass(eq=False)
class Clustering:
    """The centres (words), each row's nearest (labels), and the summed squared distances."""

    words: NDArray[np.floating[Any]]
    labels: Indices
    inertia: float
    rounds: int
    converged: bool


@dataclass(eq=False)
class Assignment:
    """The target of each source, or -1, and the total cost or score."""

    targets: Indices
    total: float


@dataclass(eq=False)
class Match:
    """The target vertex of each source vertex, or -1, with a confidence from 0 to 1."""

    targets: Indices
    confidence: NDArray[np.float32] | None
    mirrored: bool


@dataclass(eq=False)
class PartMatch(Match):
    """A Match, with the vertices of the whole that the part covers, and its share of the area."""

    region: NDArray[np.bool_]
    share: float


@dataclass(eq=False)
class CollectionMatch:
    """Each shape's maps to and from a template. A shape unlike the others has None."""

    template: Mesh
    to_template: list[Indices | None]
    from_template: list[Indices | None]

    def map(self, source: int, target: int) -> Indices | None:
        """The vertex of shape target for each vertex of shape source, or -1."""
        first, second = self.to_template[source], self.from_template[target]
        if first is None or second is None:
            return None
        return np.where(first < 0, -1, second[first])


@dataclass(eq=False)
class Alignment:
    """The motion `scale * vertices @ rotation.T + translation`, and the distances left after it."""

    rotation: Reals
    scale: float
    translation: Reals
    rms_deviation: float
    largest_deviation: float


@dataclass(eq=False)
class Outline:
    """A closed polygon of (n, 2) points, with y upward, and the polygons of its holes."""

    points: Reals
    holes: tuple[Reals, ...] = ()


@dataclass(eq=False)
class OutlineMatch:
    """The target point of each source point, and the energy, which is 0 for equal shapes."""

    targets: Indices
    energy: float
    mirrored: bool


@dataclass(eq=False)
class Diagram:
    """Rows of birth and death, the longest-lived first, and the vertices where they happen.

    A class that never dies has an infinite death, at vertex -1. It passes for the array of points.
    """

    points: Reals
    vertices: Indices

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.points, dtype) if copy else np.asarray(self.points, dtype)


@dataclass(eq=False)
class Evaluation:
    """Retrieval scores, from 0 to 1, by the names NN, FT, ST, E, DCG, mAP, NDCG and BE.

    scores is the mean over the queries, macro the mean over the classes, and classes has each
    one's own. precision_recall has rows of recall and precision.
    """

    scores: dict[str, float]
    macro: dict[str, float]
    classes: dict[str, dict[str, float]]
    precision_recall: Reals
    queries: int


class Size(NamedTuple):
    """The sides of a tight box, the longest first, in the file's unit if it states one.

    A point cloud has no area, and only a closed surface has a volume.
    """

    dimensions: tuple[float, float, float]
    unit: str | None
    area: float | None
    volume: float | None


class Hit(NamedTuple):
    """One result of a search. Ranks start at 1. size and mirrored are None unless asked for."""

    rank: int
    name: str
    distance: float
    size: Size | None
    mirrored: bool | None


class Entry(NamedTuple):
    """An indexed shape. kind is "surface", "outline" or "image". A missing one is searched."""

    name: str
    path: Path
    kind: str
    label: str | None
    missing: bool


@dataclass
class Report:
    """What a change of an index did.

    shapes is how many it now holds. fitted names the methods whose model is new. skipped has each
    bad file with the reason, unsupported counts the other files by extension, and pending lists
    what fit_only has left to describe.
    """

    shapes: int
    added: int
    changed: int
    moved: int
    missing: int
    fitted: list[str]
    skipped: list[tuple[Path, str]]
    unsupported: dict[str, int]
    pending: list[Path]
