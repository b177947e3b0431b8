"""Geometry, materials, the spatial index and the two passes. It knows rows, not nodes, and no input."""

from .drawables.geometry import Geometry
from .drawables.primitives import box, cone, cylinder, plane, sphere
from .resources.device import GpuError
from .resources.gpu_array import GpuArray
from .resources.material import Material
from .resources.shader import Shader
from .resources.texture import Texture
from .resources.uv_map import UvMap

__all__ = [
    "Geometry",
    "GpuArray",
    "GpuError",
    "Material",
    "Shader",
    "Texture",
    "UvMap",
    "box",
    "cone",
    "cylinder",
    "plane",
    "sphere",
]
