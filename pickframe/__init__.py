"""Touch, mouse and pen interaction for wgpu scenes, in which what you see is what you hit."""

from pickframe_input import Feed, InputOverflowError, KeyInput, LogError, PointerInput, Source, TuioSource, WheelInput
from pickframe_renderer import (
    Geometry,
    GpuArray,
    GpuError,
    Material,
    Shader,
    Texture,
    UvMap,
    box,
    cone,
    cylinder,
    plane,
    sphere,
)

from .animating.handle import Playing
from .app import App, DisplayError
from .controls.camera_controls import PanZoomControls
from .controls.manipulator import Manipulator
from .controls.orbit import OrbitControls
from .controls.routes import route
from .events.streams import Stream
from .gestures.drag import Drag
from .gestures.drop_target import DropTarget
from .gestures.recognizer import Contact, Recognizer
from .gestures.sensors.cylinder import CylinderSensor
from .gestures.sensors.keys import KeySensor, StringSensor
from .gestures.sensors.plane import PlaneSensor
from .gestures.sensors.pointing import TouchSensor
from .gestures.sensors.sphere import SphereSensor
from .loaders import ModelError, load
from .scene import (
    AmbientLight,
    Animation,
    Billboard,
    DeformedMesh,
    DirectionalLight,
    Hit,
    HitArea,
    HostLayer,
    HostTile,
    Instances,
    Label,
    Lines,
    MatrixCamera,
    Mesh,
    Node,
    OrthographicCamera,
    PerspectiveCamera,
    Pin,
    PointLight,
    Points,
    Scene,
    ScreenCamera,
    Skin,
    Track,
    axis_angle,
    quat_inv,
    quat_mul,
    set_transforms,
)
from .scene.core.ancestry import lineage
from .scene.events import DragEvent, DropEvent, Event, KeyEvent, PointerEvent
from .scene.view import View
from .tools.gizmo import Gizmo
from .tools.gizmo_change import GizmoChange
from .tools.lasso import Lasso, Selection
from .tools.scroll_view import ScrollView

__all__ = [
    "AmbientLight",
    "Animation",
    "App",
    "Billboard",
    "Contact",
    "CylinderSensor",
    "DeformedMesh",
    "DirectionalLight",
    "DisplayError",
    "Drag",
    "DragEvent",
    "DropEvent",
    "DropTarget",
    "Event",
    "Feed",
    "Geometry",
    "Gizmo",
    "GizmoChange",
    "GpuArray",
    "GpuError",
    "Hit",
    "HitArea",
    "HostLayer",
    "HostTile",
    "InputOverflowError",
    "Instances",
    "KeyEvent",
    "KeyInput",
    "KeySensor",
    "Label",
    "Lasso",
    "Lines",
    "LogError",
    "Manipulator",
    "Material",
    "MatrixCamera",
    "Mesh",
    "ModelError",
    "Node",
    "OrbitControls",
    "OrthographicCamera",
    "PanZoomControls",
    "PerspectiveCamera",
    "Pin",
    "PlaneSensor",
    "Playing",
    "PointLight",
    "PointerEvent",
    "PointerInput",
    "Points",
    "Recognizer",
    "Scene",
    "ScreenCamera",
    "ScrollView",
    "Selection",
    "Shader",
    "Skin",
    "Source",
    "SphereSensor",
    "Stream",
    "StringSensor",
    "Texture",
    "TouchSensor",
    "Track",
    "TuioSource",
    "UvMap",
    "View",
    "WheelInput",
    "axis_angle",
    "box",
    "cone",
    "cylinder",
    "lineage",
    "load",
    "plane",
    "quat_inv",
    "quat_mul",
    "route",
    "set_transforms",
    "sphere",
]
