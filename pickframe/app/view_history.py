"""Which of a window's bottom views are at rest, so that their picture is worth keeping."""

from collections.abc import Sequence


class ViewHistory:
    """Remembers what each view showed in the last frame that was drawn."""

    def __init__(self) -> None:
        self._looks: Sequence[object] = ()
        self._bottom_changed = False

    def compare(self, looks: Sequence[object]) -> tuple[int, set[int]]:
        """Take the looks of a new frame's views, bottom first.

        Returns how many of the bottom views are unchanged, and the counts of bottom views whose picture a later frame
        is likely to use. Keeping one costs a copy, so a bottom view that changes in every frame is never kept.
        """
        unchanged = 0
        for old, new in zip(self._looks, looks, strict=False):
            if old != new:
                break
            unchanged += 1
        resting = min(unchanged or (0 if self._bottom_changed else len(looks)), len(looks) - 1)
        self._looks, self._bottom_changed = looks, unchanged == 0
        return unchanged, {1, resting} if resting > 0 else set()
