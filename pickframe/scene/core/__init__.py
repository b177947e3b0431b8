"""A tree of nodes as columns, and the seam on which systems add state to it."""
