"""Bounding boxes, the BVH over them, and the frusta and rays that query it. Nothing here knows a GPU."""
