from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol, TypeAlias, TypedDict, final, type_check_only

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, sparray, spmatrix
from typing_extensions import Self, Unpack

from ._results import (
    Alignment,
    Assignment,
    Clustering,
    CollectionMatch,
    Descriptor,
    Diagram,
    Entry,
    Evaluation,
    Hit,
    Indices,
    Match,
    Outline,
    OutlineMatch,
    PartMatch,
    Reals,
    Remeshed,
    Report,
    Spectrum,
)

__version__: str

@type_check_only
class _HasFaces(Protocol):
    @property
    def vertices(self) -> Any: ...
    @property
    def faces(self) -> Any: ...

@type_check_only
class _Solver(TypedDict, total=False):
    method: Literal["local-search", "rrwm", "ipfp", "spectral"]
    iterations: int
    restarts: int
    seed: int
    least_support: float

_Path: TypeAlias = str | PathLike[str]
_Paths: TypeAlias = _Path | Iterable[_Path]
_Shape: TypeAlias = (
    _HasFaces | PreparedShape | _Path | tuple[ArrayLike, ArrayLike | None] | ArrayLike
)
_Outline: TypeAlias = Outline | _Path | ArrayLike
_Matrix: TypeAlias = sparray | spmatrix | ArrayLike
_Singles: TypeAlias = NDArray[np.float32]
_Labels: TypeAlias = _Path | Mapping[str, object]
_Progress: TypeAlias = Callable[[str, int, int], object]
_Laplacian: TypeAlias = Literal["robust", "cotangent"]
_Units: TypeAlias = Literal["unit-area", "file"]
_Geodesic: TypeAlias = Literal["exact", "fast-marching", "heat", "edges"]
_Span: TypeAlias = str | float | Sequence[float | None]
_Rerank: TypeAlias = Literal["diffusion", "transduction"]

def set_threads(threads: int | None) -> None: ...
def get_threads() -> int: ...

# Meshes

@final
class Mesh:
    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __new__(
        cls, vertices: ArrayLike, faces: ArrayLike | None = None, colours: ArrayLike | None = None
    ) -> Self: ...
    @property
    def vertices(self) -> Reals: ...
    @property
    def faces(self) -> Indices: ...
    @property
    def colours(self) -> NDArray[np.uint8] | None: ...
    @property
    def area(self) -> float: ...
    @property
    def volume(self) -> float: ...
    def __iter__(self) -> Iterator[NDArray[Any]]: ...
    def __eq__(self, value: object, /) -> bool: ...

def read(path: _Path) -> Mesh: ...
def write(path: _Path, shape: _Shape) -> None: ...
def repair(shape: _Shape) -> Remeshed: ...
def simplify(shape: _Shape, faces: int) -> Remeshed: ...
def sample_surface(shape: _Shape, points: int, *, seed: int = 0) -> Reals: ...

# Laplacians and spectra

def laplacian(shape: _Shape, kind: _Laplacian = "robust") -> tuple[csr_array, csr_array]: ...
def spectrum(shape: _Shape, k: int = 100) -> Spectrum: ...
def eigenvalues(
    shape: _Shape,
    k: int = 100,
    *,
    laplacian: _Laplacian = "robust",
    boundary: Literal["neumann", "dirichlet"] = "neumann",
    normalise: Literal["area", "volume"] | None = None,
) -> Reals: ...
def eigenpairs(
    stiffness: _Matrix,
    mass: _Matrix | None = None,
    k: int = 100,
    *,
    tolerance: float = 1e-6,
    seed: int = 0,
) -> tuple[Reals, Reals]: ...
def heat_kernel(shape: _Shape, source: int, time: float) -> Reals: ...

@final
class PreparedShape:
    def __new__(cls, shape: _Shape, k: int = 100, laplacian: _Laplacian = "robust") -> Self: ...
    def spectrum(self) -> Spectrum: ...

# Descriptors

def hks(
    shape: _Shape,
    times: int | ArrayLike | None = None,
    *,
    k: int | None = None,
    units: _Units = "unit-area",
    normalise: bool = False,
) -> Descriptor: ...
def wks(
    shape: _Shape,
    energies: int | ArrayLike | None = None,
    *,
    width: float | None = None,
    k: int | None = None,
    units: _Units = "unit-area",
) -> Descriptor: ...
def scale_invariant_hks(
    shape: _Shape, frequencies: int = 6, *, k: int | None = None
) -> Descriptor: ...
def colour_hks(
    shape: _Shape,
    times: int | ArrayLike | None = None,
    *,
    weight: float = 0.1,
    k: int | None = None,
    units: _Units = "unit-area",
) -> Descriptor: ...
def volumetric_hks(
    shape: _Shape,
    times: int | ArrayLike | None = None,
    *,
    cells: int = 3000,
    k: int | None = None,
    units: _Units = "unit-area",
) -> Descriptor: ...
def curvatures(
    shape: _Shape, radius: float = 0.01, *, units: _Units = "unit-area"
) -> Descriptor: ...
def spin_images(
    shape: _Shape, radius: float = 0.15, *, bins: int = 8, units: _Units = "unit-area"
) -> Descriptor: ...
def shape_contexts(
    shape: _Shape, radius: float = 0.15, *, units: _Units = "unit-area"
) -> Descriptor: ...
def intrinsic_shape_contexts(
    shape: _Shape, radius: float = 0.15, *, k: int | None = None, units: _Units = "unit-area"
) -> Descriptor: ...
def shape_dna(shape: _Shape, values: int = 50, *, units: _Units = "unit-area") -> Reals: ...
def stable_points(
    shape: _Shape, *, time: float = 0.01, prominence: float = 0.25, k: int | None = None
) -> Indices: ...

# Geodesics

def geodesic_distances(
    shape: _Shape, sources: ArrayLike, method: _Geodesic | None = None
) -> Reals: ...

@final
class Geodesics:
    def __new__(cls, shape: _Shape, method: _Geodesic | None = None) -> Self: ...
    def distances(self, sources: ArrayLike) -> Reals: ...
    def table(self, sources: ArrayLike) -> Reals: ...
    def farthest_points(self, points: int, first: int = 0) -> Indices: ...

# Vocabularies, sparse codes and dictionaries

def kmeans(
    rows: ArrayLike, k: int, *, rounds: int = 100, tolerance: float = 1e-4, seed: int = 0
) -> Clustering: ...
def bag_of_words(
    rows: ArrayLike,
    words: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    sigma: float | None = None,
) -> Reals: ...
def lasso(rows: ArrayLike, atoms: ArrayLike, l1: float, l2: float = 0.0) -> csr_array: ...
def omp(
    rows: ArrayLike, atoms: ArrayLike, nonzeros: int, *, residual: float = 0.0
) -> csr_array: ...
def bag_of_atoms(
    rows: ArrayLike,
    atoms: ArrayLike,
    l1: float,
    l2: float = 0.0,
    *,
    weights: ArrayLike | None = None,
) -> Reals: ...
def learn_dictionary(
    rows: ArrayLike, k: int, l1: float, l2: float = 0.0, *, batches: int = 500, seed: int = 0
) -> Reals: ...
def supervise_dictionary(
    atoms: ArrayLike,
    sets: Iterable[ArrayLike],
    classes: Iterable[object],
    l1: float,
    l2: float = 0.0,
    *,
    weights: Iterable[ArrayLike] | None = None,
    batches: int = 300,
    seed: int = 0,
) -> Reals: ...

# Assignment

def linear_assignment(costs: ArrayLike) -> Assignment: ...
def quadratic_assignment(
    affinity: _Matrix,
    sizes: Sequence[int],
    *,
    scores: ArrayLike | None = None,
    candidates: ArrayLike | None = None,
    **options: Unpack[_Solver],
) -> Assignment: ...
def match_points(
    source: ArrayLike, target: ArrayLike, width: float, **options: Unpack[_Solver]
) -> Assignment: ...
def match_graphs(
    source: ArrayLike, target: ArrayLike, width: float, **options: Unpack[_Solver]
) -> Assignment: ...
def place_facilities(
    flows: ArrayLike, distances: ArrayLike, **options: Unpack[_Solver]
) -> Assignment: ...

# Maps between surfaces

def match_shapes(
    source: _Shape,
    target: _Shape,
    *,
    method: Literal["elastic", "zoomout", "sparse"] = "elastic",
    landmarks: ArrayLike | None = None,
    mirror: bool = False,
    one_to_one: bool = False,
) -> Match: ...
def match_part(
    part: _Shape,
    whole: _Shape,
    *,
    share: float | None = None,
    landmarks: ArrayLike | None = None,
    mirror: bool = False,
) -> PartMatch: ...
def match_collection(shapes: Iterable[_Shape], *, pairs_per_shape: int = 3) -> CollectionMatch: ...
def align_rigidly(
    moving: _Shape, fixed: _Shape, *, scale: bool = False, mirror: bool = False
) -> Alignment: ...

# Outlines

def read_outline(path: _Path) -> Outline: ...
def trace_outline(image: ArrayLike) -> Outline: ...
def outline_distance(first: _Outline, second: _Outline) -> float: ...
def match_outlines(
    source: _Outline, target: _Outline, *, samples: int = 100, mirror: bool = True
) -> OutlineMatch: ...
def mean_outline(outlines: Iterable[_Outline]) -> Outline: ...

# Persistence

def persistence(
    shape: _Shape, values: ArrayLike, dimension: int = 0, *, superlevel: bool = False
) -> Diagram: ...
def graph_persistence(
    edges: ArrayLike, values: ArrayLike, dimension: int = 0, *, superlevel: bool = False
) -> Diagram: ...
def grid_persistence(
    values: ArrayLike, dimension: int = 0, *, superlevel: bool = False
) -> Diagram: ...
def bottleneck(first: ArrayLike, second: ArrayLike) -> float: ...
def wasserstein(
    first: ArrayLike,
    second: ArrayLike,
    order: float = 1.0,
    *,
    norm: Literal["maximum", "euclidean"] = "maximum",
    relative_error: float = 0.01,
) -> float: ...
def landscapes(
    diagram: ArrayLike, levels: Sequence[float], *, samples: int = 100, layers: int = 5
) -> Reals: ...
def persistence_image(
    diagram: ArrayLike,
    births: Sequence[float],
    lifetimes: Sequence[float],
    spread: float,
    *,
    size: int = 20,
) -> Reals: ...

# Evaluation

def evaluate(distances: ArrayLike, classes: Iterable[object]) -> Evaluation: ...
def rerank(
    distances: ArrayLike, method: _Rerank = "diffusion", *, reach: Literal["near", "wide"] = "near"
) -> _Singles: ...
def geodesic_errors(target: _Shape, targets: ArrayLike, truth: ArrayLike) -> Reals: ...

# Retrieval

def methods() -> dict[str, str]: ...
def signatures(shapes: Iterable[_Shape], method: str = "auto") -> list[_Singles]: ...
def distance_matrix(shapes: Iterable[_Shape], method: str = "auto") -> _Singles: ...

@final
class Index:
    def __new__(cls, path: _Path) -> Self: ...
    @property
    def path(self) -> Path: ...
    def update(
        self,
        paths: _Paths | None = None,
        *,
        method: str | None = None,
        labels: _Labels | None = None,
        images: bool = False,
        model_from: _Path | None = None,
        fit_only: bool = False,
        only: _Paths | None = None,
        progress: _Progress | None = None,
    ) -> Report: ...
    def merge(self, indexes: _Paths, *, progress: _Progress | None = None) -> Report: ...
    def export_signatures(self, path: _Path, method: str | None = None) -> int: ...
    def import_signatures(
        self, path: _Path, *, method: str | None = None, model_from: _Path | None = None
    ) -> Report: ...
    def search(
        self,
        query: _Shape | Outline,
        top: int = 10,
        *,
        method: str | None = None,
        rerank: _Rerank | None = "diffusion",
        good: Iterable[str] | None = None,
        bad: Iterable[str] | None = None,
        exact: bool = False,
        same_size: str | float | None = None,
        length: _Span | None = None,
        width: _Span | None = None,
        height: _Span | None = None,
        sizes: bool = False,
    ) -> list[Hit]: ...
    def find(self, text: str, top: int = 10) -> list[str]: ...
    def names(self) -> list[str]: ...
    def entries(self) -> list[Entry]: ...
    def signatures(self, method: str | None = None) -> list[_Singles | None]: ...
    def distances(
        self, *, method: str | None = None, rerank: _Rerank | None = None
    ) -> _Singles: ...
    def evaluate(
        self,
        labels: _Labels | None = None,
        *,
        method: str | None = None,
        rerank: _Rerank | None = None,
    ) -> Evaluation: ...
    def duplicates(self) -> list[list[str]]: ...
    def remove(self, names: Iterable[str]) -> None: ...
    def __len__(self) -> int: ...
    def __fspath__(self) -> str: ...
