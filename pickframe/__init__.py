"""Touch, mouse and pen interaction for wgpu scenes, in which what you see is what you hit."""

from pickframe_input import (
    Button,
    Device,
    Feed,
    InputOverflowError,
    InputQueue,
    KeyInput,
    KeyPhase,
    LogError,
    Modifier,
    Phase,
    PointerInput,
    Source,
    TuioSource,
    WheelInput,
)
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
from pickframe_renderer.resources.shader import Uniforms

from .animating.playing import Playing
from .app import App, DisplayError
from .controls.camera_controls import OrbitControls, PanZoomControls
from .controls.changes import ChangeTracker, GizmoChange
from .controls.manipulator import Manipulator
from .controls.routes import route
from .events.streams import Stream
from .gestures.drag import Axis, Drag, DragOptions, DragRecognizer
from .gestures.drops import DropTarget
from .gestures.fling import Fling
from .gestures.gesture import DragHandler, Gesture
from .gestures.pointer_plane import PointerPlane
from .gestures.recognizer import Contact, Recognizer
from .gestures.sensors.drag_sensors import CylinderSensor, PlaneSensor, SphereSensor
from .gestures.sensors.keys import KeySensor, StringSensor
from .gestures.sensors.pointing import TouchSensor
from .loaders import ModelError, load
from .picking.gpu_views import Stats
from .scene import (
    AmbientLight,
    Animation,
    Billboard,
    Camera,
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
    carrier_of,
    quat_inv,
    quat_mul,
    set_transforms,
)
from .scene.behavior import Behavior
from .scene.core.ancestry import lineage
from .scene.events import DragEvent, DropEvent, Event, EventType, KeyEvent, PointerEvent
from .scene.view import View
from .tools.brush import Brush
from .tools.gizmo import Gizmo
from .tools.lasso import Lasso
from .tools.region_tool import Selection
from .tools.scroll_view import ScrollView

__all__ = [
    "AmbientLight",
    "Animation",
    "App",
    "Axis",
    "Behavior",
    "Billboard",
    "Brush",
    "Button",
    "Camera",
    "ChangeTracker",
    "Contact",
    "CylinderSensor",
    "DeformedMesh",
    "Device",
    "DirectionalLight",
    "DisplayError",
    "Drag",
    "DragEvent",
    "DragHandler",
    "DragOptions",
    "DragRecognizer",
    "DropEvent",
    "DropTarget",
    "Event",
    "EventType",
    "Feed",
    "Fling",
    "Geometry",
    "Gesture",
    "Gizmo",
    "GizmoChange",
    "GpuArray",
    "GpuError",
    "Hit",
    "HitArea",
    "HostLayer",
    "HostTile",
    "InputOverflowError",
    "InputQueue",
    "Instances",
    "KeyEvent",
    "KeyInput",
    "KeyPhase",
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
    "Modifier",
    "Node",
    "OrbitControls",
    "OrthographicCamera",
    "PanZoomControls",
    "PerspectiveCamera",
    "Phase",
    "Pin",
    "PlaneSensor",
    "Playing",
    "PointLight",
    "PointerEvent",
    "PointerInput",
    "PointerPlane",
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
    "Stats",
    "Stream",
    "StringSensor",
    "Texture",
    "TouchSensor",
    "Track",
    "TuioSource",
    "Uniforms",
    "UvMap",
    "View",
    "WheelInput",
    "axis_angle",
    "box",
    "carrier_of",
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
