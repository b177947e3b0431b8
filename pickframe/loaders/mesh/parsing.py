"""Text as numbers, and the one call into trimesh, which is an optional dependency."""

import importlib
import io
import re
import warnings
from typing import Any

import numpy as np

from pickframe.loaders.errors import quoted
from pickframe_common.types import Array

_WINDOWS_NAN = re.compile(r"1\.#(?:IND|INF|[QS]NAN)\d*(?:e[-+]\d+)?|nan\(\w*\)", re.IGNORECASE)


def plain_nans(text: str) -> str:
    """With "nan" for what programs on Windows print in its place, such as 1.#IND00."""
    return _WINDOWS_NAN.sub("nan", text) if ".#" in text or "n(" in text else text


def numbers(line: str) -> Array:
    try:
        return np.fromiter(map(float, line.split()), np.float64)
    except ValueError as error:
        raise ValueError("it has text where a number should be") from error


def require_trimesh(kind: str) -> Any:
    """trimesh's module for "obj", "stl" or "ply". Asked of PLY too, whose polygons need the same extra."""
    try:
        importlib.import_module("mapbox_earcut")
        return importlib.import_module(f"trimesh.exchange.{kind}")
    except ImportError as error:
        raise ValueError(
            f'{kind.upper()} files need the mesh extra; in pickframe\'s folder, run: pip install ".[mesh]"'
        ) from error


def parse(kind: str, data: bytes) -> dict[str, Any]:
    """The arrays in `data`, by trimesh's names for them."""
    reader = getattr(require_trimesh(kind), f"load_{kind}")
    try:
        with warnings.catch_warnings():
            # Some numpy versions only warn of a word among numbers, and drop the rest.
            warnings.filterwarnings("error", "string or file could not be read")
            arrays: dict[str, Any] = reader(io.BytesIO(data), skip_materials=True)
    except MemoryError:
        raise
    except Exception as error:  # trimesh raises many kinds on damaged data
        if "could not be read to its end" in str(error):
            raise ValueError("it has text where a number should be") from error
        raise ValueError(f"it is damaged {kind.upper()}: {quoted(str(error))}") from error
    return arrays
