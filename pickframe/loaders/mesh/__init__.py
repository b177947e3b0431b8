"""OBJ, STL and PLY. trimesh parses the numbers, from bytes that are checked and tidied here first.

trimesh is given no path and no resolver, so it opens nothing: `ModelFolder` reads materials and pictures.
"""
