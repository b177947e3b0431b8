"""glTF 2.0, from bytes up: `container`, `schema`, `accessors`, `materials`, `vertices`, `meshes`,
`instancing`, `hierarchy`, `nodes`.

Every fault in a file is raised as a ValueError that says where it is; `load` adds the file's name.
"""
