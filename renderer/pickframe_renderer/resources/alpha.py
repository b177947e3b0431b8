"""The alpha rule: a pixel can be hit when its drawn alpha is at least the material's `pick_alpha`.

The drawn alpha is the base colour's (material, vertex and texture), made 0 or 1 by any cutoff, times the node's.
Here the rule is solved for the base colour's alpha, so the ID pass and the CPU each only compare with one number.
"""

import numpy as np

from pickframe_common.types import Array

ALLOWANCE = 1e-5
"""Taken off every threshold, so that rounding in interpolation cuts no holes where alpha equals it."""

NO_CUTOFF = -1.0
_NEVER = 2.0


def hit_thresholds(pick_alpha: Array, cutoff: Array, node_alpha: Array) -> Array:
    """The least alpha of the base colour that can be hit, for each row. Cutoffs have had the allowance already."""
    needed = (pick_alpha - ALLOWANCE) / np.maximum(node_alpha, 1e-30)
    return np.where((cutoff == NO_CUTOFF) | (needed <= 0), needed, np.where(needed <= 1, cutoff, _NEVER))
