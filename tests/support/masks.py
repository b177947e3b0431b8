"""Masks of pixels."""

import numpy as np


def within(mask, radius):
    """The pixels that are no farther than `radius` from one of the mask's."""
    reach, (height, width) = int(radius), mask.shape
    padded, steps = np.pad(mask, reach), range(2 * reach + 1)
    near = [(x, y) for x in steps for y in steps if np.hypot(x - reach, y - reach) <= radius]
    return np.any([padded[y : y + height, x : x + width] for x, y in near], axis=0)
