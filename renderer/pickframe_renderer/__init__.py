"""Geometry, materials, the spatial index and the two passes. It knows rows, not nodes, and no input."""

from .geometry import Geometry
from .gpu.device import GpuError
from .material import Material
from .solids import box, cone, cylinder, plane, sphere
from .texture import Texture

__all__ = ["Geometry", "GpuError", "Material", "Texture", "box", "cone", "cylinder", "plane", "sphere"]
