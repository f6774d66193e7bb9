"""Turns what callers pass into the aligned, row-major arrays that the native module reads."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

_DOUBLE, _SINGLE, _INTEGER = np.dtype(np.float64), np.dtype(np.float32), np.dtype(np.int64)


def _numbers(name: str, value: Any) -> NDArray[Any]:
    if type(value) is np.ndarray:
        array = value
    elif hasattr(value, "toarray"):
        raise TypeError(f"{name} must be dense; call toarray() on it")
    elif hasattr(value, "mask") and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries")
    else:
        try:
            array = np.asarray(value)
        except ValueError as error:
            raise ValueError(f"{name} is not a rectangular array") from error
    if array.dtype.kind == "O" and array.ndim > 0:
        # Data frames with columns of several types give these.
        array = np.array(array.tolist())
    if array.dtype.kind not in "fiub":
        found = f"an array of {array.dtype}" if array.ndim else type(value).__name__
        raise TypeError(f"{name} must hold real numbers, not {found}")
    return array


def _packed(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.aligned else array.copy()


def _with_axes(name: str, value: Any, axes: int) -> NDArray[Any]:
    array = _numbers(name, value)
    if axes == 1 and array.shape[1:] == (1,):
        return array[:, 0]
    if array.ndim != axes:
        raise ValueError(f"{name} must be {axes}-dimensional, but its shape is {array.shape}")
    return array


def _with_columns(name: str, value: Any, columns: int) -> NDArray[Any]:
    array = _numbers(name, value)
    if array.shape == (0,):
        return array.reshape(0, columns)
    if array.shape[1:] != (columns,):
        raise ValueError(f"{name} must have the shape (n, {columns}), not {array.shape}")
    return array


def _whole(name: str, array: NDArray[Any]) -> NDArray[np.int64]:
    kind = array.dtype.kind
    if kind == "b":
        raise TypeError(f"{name} must hold indices, not booleans; see numpy.flatnonzero")
    # `loadtxt` and MATLAB files give indices as floats.
    if kind == "f" or (kind == "u" and array.itemsize == 8):
        wide = array.astype(np.float64)
        is_sound = (np.abs(wide) < 2.0**53) & (wide == np.floor(wide))
        if not is_sound.all():
            raise ValueError(f"{name} holds {array[~is_sound][0]}, which is no index")
    return _packed(array, _INTEGER)


def reals(name: str, value: Any, axes: int) -> NDArray[np.float64]:
    return _packed(_with_axes(name, value, axes), _DOUBLE)


def singles(name: str, value: Any) -> NDArray[np.float32]:
    return _packed(_with_axes(name, value, 2), _SINGLE)


def floats(name: str, value: Any) -> NDArray[Any]:
    array = _with_axes(name, value, 2)
    return _packed(array, _SINGLE if array.dtype.type is np.float32 else _DOUBLE)


def grid(name: str, value: Any) -> NDArray[np.float64]:
    return _packed(_numbers(name, value), _DOUBLE)


def real_rows(name: str, value: Any, columns: int) -> NDArray[np.float64]:
    return _packed(_with_columns(name, value, columns), _DOUBLE)


def integer_rows(name: str, value: Any, columns: int) -> NDArray[np.int64]:
    return _whole(name, _with_columns(name, value, columns))


def integer_list(name: str, value: Any) -> NDArray[np.int64]:
    array = _numbers(name, value)
    return _whole(name, array.reshape(1) if array.ndim == 0 else _with_axes(name, array, 1))


def _bytes(name: str, array: NDArray[Any]) -> NDArray[np.uint8]:
    # Floats may run to 1 or to 255, and a dark colour does not tell which.
    if array.dtype.kind not in "iu" or ((array < 0) | (array > 255)).any():
        raise ValueError(f"{name} must hold integers from 0 to 255")
    return _packed(array, np.dtype(np.uint8))


def colour_rows(value: Any) -> NDArray[np.uint8]:
    array = _numbers("colours", value)
    opaque = array[:, :3] if array.shape[1:] == (4,) else array
    return _bytes("colours", _with_columns("colours", opaque, 3))


def rgba(value: Any) -> NDArray[np.uint8]:
    image = _numbers("image", value)
    if image.size == 0 or image.ndim < 2 or image.shape[2:] not in ((), (3,), (4,)):
        raise ValueError(f"image must be (height, width) or in colour, not {image.shape}")
    if image.ndim == 2:
        tones = image.astype(np.float64)
        if not np.isfinite(tones).all():
            raise ValueError("image must be finite")
        tones -= tones.min()
        image = np.rint(tones / (tones.max() or 1) * 255).astype(np.uint8)[..., None].repeat(3, 2)
    pixels = np.full((*image.shape[:2], 4), 255, np.uint8)
    pixels[..., : image.shape[2]] = _bytes("image", image)
    return pixels


def shape_parts(shape: Any) -> tuple[Any, Any]:
    """The vertices and the faces, which are None for a point cloud."""
    if isinstance(shape, (tuple, list)):
        # No cloud has just two points.
        return (shape[0], shape[1]) if len(shape) == 2 else (shape, None)
    if hasattr(shape, "vertices") and hasattr(shape, "faces"):
        return shape.vertices, shape.faces
    if hasattr(shape, "__array__"):
        return shape, None
    raise TypeError(
        "a shape is a Mesh, a path, (vertices, faces) or an (n, 3) array of points, "
        f"not {type(shape).__name__}"
    )


def class_names(classes: Iterable[Any]) -> list[str | None]:
    def name(label: Any) -> str | None:
        label = label.item() if hasattr(label, "item") else label
        if isinstance(label, float) and label.is_integer():
            return str(int(label))
        # pandas marks a missing label with NaN or NA.
        is_missing = label is None or type(label).__name__ == "NAType" or label != label
        return None if is_missing else str(label)

    if isinstance(classes, (str, bytes, dict)):
        raise TypeError("classes must be a list, with a label for each shape")
    return [name(label) for label in classes]


def class_numbers(classes: Iterable[Any]) -> list[int]:
    names, numbers = class_names(classes), dict[str | None, int]()
    if None in names:
        raise ValueError(f"classes[{names.index(None)}] is missing")
    return [numbers.setdefault(name, len(numbers)) for name in names]


def size_text(name: str, value: Any) -> str:
    """A number or a pair, as the command line takes it."""
    if np.ndim(value) == 0:
        return str(value)
    if len(value) != 2:
        raise ValueError(f"{name} must be text, a number, or a pair of the least and the most")
    return "..".join("" if end is None or end == np.inf else str(end) for end in value)


def sparse_parts(name: str, value: Any) -> tuple[Any, Any, Any, Any]:
    """The shape, row starts, columns and entries, sorted and without repeats."""
    from scipy import sparse  # Slow to import, and seldom needed.

    if not sparse.issparse(value):
        value = reals(name, value, 2)
    matrix = sparse.csr_array(value)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix.shape, matrix.indptr, matrix.indices, matrix.data


@cache
def _empty_csr() -> Any:
    from scipy import sparse

    return sparse.csr_array((1, 1))


def csr(entries: Any, columns: Any, starts: Any, shape: tuple[int, int]) -> Any:
    """Made as unpickling would, since the constructor's checks take longer than a small job."""
    empty = _empty_csr()
    matrix = object.__new__(type(empty))
    vars(matrix).update(vars(empty), _shape=shape, data=entries, indices=columns, indptr=starts)
    return matrix
