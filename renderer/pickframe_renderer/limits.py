"""The sizes past which pickframe refuses. Most follow from WebGPU's default limits, which every device has."""

from pickframe_common import checks

BUFFER_BYTES = 128 * 2**20
"""The largest storage buffer a shader may be given."""

TEXTURE_SIDE = 8192
"""Pixels along one side of a texture. Some devices have less: see `Gpu.texture_side`."""

FRAME_SIDE = 8000
"""Physical pixels along one side of a frame: a texture's side, less room for the ID target's margin."""

ROWS = 1_000_000
"""Nodes in one tree."""

VERTICES = BUFFER_BYTES // 16
TRIANGLES = BUFFER_BYTES // 12
INSTANCES = BUFFER_BYTES // 48
POINTS = BUFFER_BYTES // 16
SEGMENTS = BUFFER_BYTES // 32

JOINTS = 65_536
"""Joints in one skin."""

INFLUENCES = 16
"""Joints that move one vertex."""

MORPH_TARGETS = 256
"""Morph targets of one mesh."""

STROKE = 1000
"""Logical pixels across a point or a line."""

TEXT_SIDE = 4096
"""Ems along one side of a block of text. Any longer, and float32 uvs would blur its letters."""

CLIP_PLANES = 64
"""Planes that one node adds to its ancestors'."""

SHADER_LENGTH = 200_000
UNIFORM_BYTES = 2**16

LIGHTS = 1000
"""Lights in one tree. The shader's array has this length, which fills a uniform buffer."""

MAGNITUDE = checks.MAGNITUDE


def refuse_past(limit: int, count: int, what: str) -> None:
    """Raise a ValueError that names the limit when there are too many of `what`."""
    if count > limit:
        raise ValueError(f"{count:,} {what} is past the limit of {limit:,}")
