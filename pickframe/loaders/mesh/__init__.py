"""OBJ, STL and PLY. For the first two trimesh parses the numbers, from bytes that are tidied here first.

trimesh is given no path and no resolver, so it opens nothing: `ModelFolder` reads materials and pictures.
"""
