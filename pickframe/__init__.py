"""Touch, mouse and pen interaction for wgpu scenes, in which what you see is what you hit."""

from pickframe_input import InputOverflowError, KeyInput, LogError, PointerInput, WheelInput
from pickframe_renderer import Geometry, GpuError, Material, Texture, box, cone, cylinder, plane, sphere

from .app import App, DisplayError
from .events.values import DragEvent, Event, KeyEvent, PointerEvent
from .handling import (
    CylinderSensor,
    KeySensor,
    Manipulator,
    OrbitControls,
    PlaneSensor,
    SphereSensor,
    StringSensor,
    TouchSensor,
    route,
)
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
    "CylinderSensor",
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
    "KeySensor",
    "Label",
    "LogError",
    "Manipulator",
    "Material",
    "Mesh",
    "ModelError",
    "Node",
    "OrbitControls",
    "OrthographicCamera",
    "PerspectiveCamera",
    "PlaneSensor",
    "PointLight",
    "PointerEvent",
    "PointerInput",
    "Scene",
    "SphereSensor",
    "StringSensor",
    "Texture",
    "TouchSensor",
    "View",
    "WheelInput",
    "axis_angle",
    "box",
    "cone",
    "cylinder",
    "load",
    "plane",
    "route",
    "sphere",
]
