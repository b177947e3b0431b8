"""The one call into trimesh, which is an optional dependency."""

import importlib
import io
import warnings
from typing import Any

from pickframe.loaders.errors import quoted


def require_trimesh(kind: str) -> Any:
    """trimesh's module for "obj", "stl" or "ply"."""
    try:
        importlib.import_module("mapbox_earcut")
        return importlib.import_module(f"trimesh.exchange.{kind}")
    except ImportError as error:
        raise ValueError(
            f'{kind.upper()} files need the mesh extra; in pickframe\'s folder, run: pip install ".[mesh]"'
        ) from error


def parse(kind: str, data: bytes, **options: bool) -> dict[str, Any]:
    """The arrays in `data`, by trimesh's names for them."""
    reader = getattr(require_trimesh(kind), f"load_{kind}")
    try:
        with warnings.catch_warnings():
            # Some numpy versions only warn of a word among numbers, and drop the rest.
            warnings.filterwarnings("error", "string or file could not be read")
            arrays: dict[str, Any] = reader(io.BytesIO(data), skip_materials=True, **options)
    except MemoryError:
        raise
    except Exception as error:  # trimesh raises many kinds on damaged data
        if "could not be read to its end" in str(error):
            raise ValueError("it has text where a number should be") from error
        raise ValueError(f"it is damaged {kind.upper()}: {quoted(str(error))}") from error
    return arrays
