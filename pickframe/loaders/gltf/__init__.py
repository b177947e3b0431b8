"""Reads glTF 2.0. From bytes up, the layers are `container`, `schema`, `accessors`, `draco`, `textures`,
`metal_roughness`, `uv_layout`, `materials`, `vertices`, `hierarchy`, `deforming`,
`meshes`, `animations` and `nodes`.

Every fault in a file is raised as a ValueError that says where it is; `load` adds the file's name.
"""
