"""The levels of Unicode's bidirectional algorithm, which python-bidi gives only as a report in words."""

import itertools
import re
import unicodedata

from bidi import get_display

_RIGHT_TO_LEFT = frozenset(("R", "AL", "AN", "RLE", "RLO", "RLI"))


def bidi_levels(paragraph: str) -> list[int]:
    """Each character's embedding level. Odd ones run from right to left."""
    if _RIGHT_TO_LEFT.isdisjoint(map(unicodedata.bidirectional, paragraph)):
        return [0] * len(paragraph)
    report = str(get_display(paragraph, debug=True))
    by_byte = re.findall(r"\d+", report.rpartition("levels: [")[2].partition("]")[0])
    return [int(by_byte[end - 1]) for end in itertools.accumulate(len(each.encode()) for each in paragraph)]
