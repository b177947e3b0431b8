"""Things that can be handled: sensors, gestures, manipulators and camera controls, and who gets a pointer."""

from .manipulator import Manipulator
from .orbit import OrbitControls
from .routes import route
from .sensors.cylinder import CylinderSensor
from .sensors.keys import KeySensor, StringSensor
from .sensors.plane import PlaneSensor
from .sensors.pointing import TouchSensor
from .sensors.sphere import SphereSensor

__all__ = [
    "CylinderSensor",
    "KeySensor",
    "Manipulator",
    "OrbitControls",
    "PlaneSensor",
    "SphereSensor",
    "StringSensor",
    "TouchSensor",
    "route",
]
