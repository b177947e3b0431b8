"""Face colours: a mesh's `face_colors`, which its row has beside a drawable that others may share."""

from typing import Any

from pickframe.scene.core.system import Reading, System, SystemField
from pickframe_renderer.resources.face_colors import FaceColors, checked_colors


class FaceColoring(System[Any]):
    """Keeps the table's `face_colors` and `has_face_colors`."""

    def read(self, reading: Reading) -> None:
        table = self.tree.table
        before = table.has_face_colors.take(reading.rows)
        for row in reading.rows[before].tolist():
            del table.face_colors[row]
        table.has_face_colors[reading.rows] = False
        for row, node in self.members_in(reading.rows).items():
            if colors := FACE_COLORS.stored(node):
                table.face_colors[row], table.has_face_colors[row] = colors, True
        table.draw_list_version += bool((before != table.has_face_colors.take(reading.rows)).any())


class _FaceColorsField(SystemField[Any]):
    """A colour for each triangle of the node's `geometry`, or None. It is copied in and comes out read-only."""

    def __init__(self) -> None:
        super().__init__(None, lambda _, stored: stored, FaceColoring)

    def __get__(self, node: Any, owner: type) -> Any:
        stored = super().__get__(node, owner)
        return stored.read(len(node.geometry.indices)) if isinstance(stored, FaceColors) else stored

    def __set__(self, node: Any, value: Any) -> None:
        colors = None if value is None else FaceColors(checked_colors(value, len(node.geometry.indices)))
        super().__set__(node, colors)

    def stored(self, node: Any) -> FaceColors | None:
        colors: FaceColors | None = super().__get__(node, type(node))
        return colors


FACE_COLORS = _FaceColorsField()
