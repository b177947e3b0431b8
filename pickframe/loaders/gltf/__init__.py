"""Reads glTF 2.0. From bytes up, the layers are `container`, `schema`, `accessors`, `materials`, `vertices`,
`meshes`, `instancing`, `hierarchy` and `nodes`.

Every fault in a file is raised as a ValueError that says where it is; `load` adds the file's name.
"""
