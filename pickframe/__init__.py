"""Touch, mouse and pen interaction for wgpu scenes, in which what you see is what you hit."""

from pickframe_input import InputOverflowError, KeyInput, LogError, PointerInput, WheelInput
from pickframe_renderer import Geometry, GpuError, Material, Texture, box, cone, cylinder, plane, sphere

from .app import App, DisplayError
from .events.values import DragEvent, Event, KeyEvent, PointerEvent
from .loaders import ModelError, load
from .picking.view import View
from .scene import (
    AmbientLight,
    Billboard,
    DirectionalLight,
    Hit,
    Label,
    Mesh,
    Node,
    OrthographicCamera,
    PerspectiveCamera,
    PointLight,
    Scene,
    axis_angle,
)

__all__ = [
    "AmbientLight",
    "App",
    "Billboard",
    "DirectionalLight",
    "DisplayError",
    "DragEvent",
    "Event",
    "Geometry",
    "GpuError",
    "Hit",
    "InputOverflowError",
    "KeyEvent",
    "KeyInput",
    "Label",
    "LogError",
    "Material",
    "Mesh",
    "ModelError",
    "Node",
    "OrthographicCamera",
    "PerspectiveCamera",
    "PointLight",
    "PointerEvent",
    "PointerInput",
    "Scene",
    "Texture",
    "View",
    "WheelInput",
    "axis_angle",
    "box",
    "cone",
    "cylinder",
    "load",
    "plane",
    "sphere",
]
