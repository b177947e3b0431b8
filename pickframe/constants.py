"""The numbers that decide how interaction feels. Distances are logical pixels and times are seconds."""

import math

from pickframe_input import Device

SLOP = {Device.MOUSE: 4.0, Device.PEN: 4.0, Device.TOUCH: 12.0}
"""How far a press may wander and still be a click. A finger rolls as it lands; a mouse barely moves."""

DOUBLE_CLICK_TIME = 0.4
"""From one click to the next; between the usual desktop (0.5) and touch (0.3) settings."""

DOUBLE_CLICK_DISTANCE = {Device.MOUSE: 8.0, Device.PEN: 12.0, Device.TOUCH: 32.0}
"""Between the two clicks. A finger that lifts does not land on the same spot again."""

LONG_PRESS_TIME = 0.5
"""As on phones: longer than any tap, and short enough that nobody gives up first."""

JOIN_TIME = 0.3
"""A still finger on a button may be a tap for this long. After that, a drag round it takes it as a thumb."""

REST_TIME = 1.0
"""A still finger that has been down this long when another lands is resting. The two of a pinch land closer."""

TOUCH_RADIUS = 10.0
"""About a quarter of a fingertip's width."""

TIME_TOLERANCE = 1e-9
"""Thirty steps of 1/60 must count as 0.5, wherever the clock started and however the sum rounds."""

STEP_TIME = 1 / 60
"""The `dt` of a step that is given none."""

FRAME_TIME = 1 / 120
"""The shortest frame of an animation in a window, where the display does not hold it back already."""

LEAST_SPREAD = 4.0
"""Fingers nearer than this to their centre are in one place: they give no angle and no scale."""

PARALLEL = 1e-6
"""The sine of the angle below which a ray runs along a plane, and so drags nothing over it."""

VELOCITY_TIME = 0.1
"""A release has the velocity of this long a stretch of moves, or none if it rested this long first."""

FRICTION = 4.0
"""A thrown thing slows by a factor of e this many times a second, so it slides a quarter of a second's way."""

LEAST_SPEED = 10.0
"""Logical pixels a second, below which a thrown thing is at rest."""

WHEEL_ZOOM = 1.15
"""For each notch, so that five notches double the size."""

WHEEL_TURN = math.radians(15)
"""For each notch, so that six notches make a quarter turn."""

NEAR_MISS = 32.0
"""A hit this far from its pointer may be a finger's near miss. Any farther, and the camera has moved since."""

BACKDROP = 3.0
"""In a pinch, a surface this many times as far off as the nearest is a backdrop, too far to keep under its finger."""

TARGET_RATIO = 4.0
"""A zoom keeps the target's depth within this factor of the held surface's, so that an orbit keeps that in sight."""

ZOOM_OUT = 16.0
"""By default, a camera zooms out until its view is this many times as high as the scene is large."""

ZOOM_OUT_FROM_START = 4.0
"""However small the scene is, a camera can zoom out by this factor from where the program put it."""

ZOOM_IN = 1e6
"""By default, an orthographic camera magnifies the scene this much. Beyond that, 32-bit vertices show their steps."""

FRAME_MARGIN = 1.033
"""A camera frames a ball this many times as large as a node's, so that the node does not touch the edge."""

EDGE_MARGIN = 12.0
"""A manipulated node keeps a point this far inside its view, which leaves enough to put a finger on."""

LEAST_SIZE = 24.0
"""By default, a manipulated node shrinks until it is this far across: the smallest touch target in WCAG 2.2."""

MOST_SIZE = 1000.0
"""By default, a manipulated node grows until it is this many views across, which fifty wheel notches undo."""

LEAST_WIDTH = (2.0, 6.0)
"""A drag may thin a node, by distance or by turning it, to a third of its width, kept within this range."""
