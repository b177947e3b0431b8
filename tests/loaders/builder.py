"""Small glTF files made to order."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

import pickframe as pf

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
SQUARE = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
SQUARE_UVS = [(0, 1), (1, 1), (1, 0), (0, 0)]


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def encoded(image, kind="PNG", **options):
    image = image if isinstance(image, Image.Image) else Image.fromarray(np.array(image, np.uint8))
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


class Builder:
    """`json` is the document and `binary` its one buffer. Methods that add a part return its index."""

    def __init__(self, folder):
        self.folder = folder
        self.json = {"asset": {"version": "2.0"}}
        self.binary = b""

    def add(self, kind, **fields):
        self.json.setdefault(kind, []).append(fields)
        return len(self.json[kind]) - 1

    def view(self, data, **fields):
        offset = len(self.binary)
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **fields)

    def accessor(self, values, dtype="float32", **fields):
        rows = np.array(values, dtype).reshape(len(values), -1)
        shape = {"componentType": COMPONENTS[dtype], "count": len(rows), "type": TYPES[rows.shape[1]]}
        return self.add("accessors", bufferView=self.view(rows.tobytes()), **shape, **fields)

    def primitive(self, positions=TRIANGLE, indices=None, **fields):
        """Upper-case keywords are attributes: values, or the index of an accessor."""
        attributes = {"POSITION": positions} | {key: fields.pop(key) for key in list(fields) if key.isupper()}
        if indices is not None:
            fields["indices"] = indices if isinstance(indices, int) else self.accessor(indices, "uint32")
        indexed = {key: v if isinstance(v, int) else self.accessor(v) for key, v in attributes.items()}
        return {"attributes": indexed, **fields}

    def mesh(self, *args, **fields):
        return self.add("meshes", primitives=[self.primitive(*args, **fields)])

    def show(self, *args, **fields):
        return self.add("nodes", mesh=self.mesh(*args, **fields))

    def square(self, material, **fields):
        fields = {"TEXCOORD_0": SQUARE_UVS, "material": self.add("materials", **material), **fields}
        return self.show(SQUARE, [0, 1, 2, 0, 2, 3], **fields)

    def texture(self, data, **sampler):
        image = self.add("images", bufferView=self.view(data))
        return self.add("textures", source=image, sampler=self.add("samplers", **sampler))

    def document(self, **buffer):
        return {"buffers": [{"byteLength": len(self.binary), **buffer}], **self.json}

    def gltf(self, uri=None):
        path = self.folder / "model.gltf"
        path.write_text(json.dumps(self.document(uri=uri or data_uri(self.binary))))
        return path

    def glb(self):
        text = json.dumps(self.document(), separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        path = self.folder / "model.glb"
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
        return path

    def load(self):
        return pf.load(self.glb())

    def first(self):
        return self.load().children[0]


def corners(mesh):
    """The (triangles, 3, 3) corners of a mesh, in its own frame."""
    return mesh.geometry.positions[np.reshape(mesh.geometry.indices, (-1, 3))]
