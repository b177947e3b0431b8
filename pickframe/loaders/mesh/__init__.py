"""Readers for OBJ, STL and PLY. They read every file through `ModelFolder`."""
