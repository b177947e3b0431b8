"""Opens a .gltf or .glb file: it validates the JSON, and fetches the bytes of buffer views and URIs."""

import base64
import re
import struct
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

import msgspec

from pickframe.loaders.errors import located, quoted
from pickframe.loaders.files import ModelFolder
from pickframe.loaders.gltf.schema import SUPPORTED_EXTENSIONS, Document, Header, T, item
from pickframe.loaders.limits import MAX_JSON_CONTAINERS, MAX_JSON_VALUES, MAX_URI_LENGTH, Budget
from pickframe_renderer.limits import refuse_past

_GLB_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")
_URL = re.compile(r"[a-z][a-z0-9+.-]+:", re.IGNORECASE)  # two letters at least: C: is a path
# urllib spends some 200 bytes on each escape, so it is given one chunk at a time. No chunk splits an escape.
_URI_CHUNK = re.compile(r".{1,16384}[^%]*", re.DOTALL)


class Container:
    """An open glTF file. Buffers are fetched when first used, so an unused one may be missing."""

    def __init__(self, path: Path, root: Path | None = None) -> None:
        self.budget = Budget()
        self._folder = ModelFolder(path, self.budget, root)
        data = memoryview(self._folder.read_model())
        text, self._embedded = _split_glb(data) if bytes(data[:4]) == b"glTF" else (data, None)
        self.document = _parse(text)
        self._buffers: dict[int, memoryview] = {}

    def view(self, index: int) -> memoryview:
        """The bytes of a buffer view, not copied."""
        view = item(self.document.buffer_views, index, "buffer view")
        buffer = self._buffer(view.buffer)
        end = view.byte_offset + view.byte_length
        if end > len(buffer):
            raise ValueError(f"buffer view {index} ends at byte {end:,} of a buffer of {len(buffer):,}")
        return buffer[view.byte_offset : end]

    def fetch(self, uri: str) -> bytes:
        """The bytes of a data URI, or of a file in the model's folder."""
        if uri[:5].lower() == "data:":
            header, _, payload = uri.partition(",")
            with located("its data URI is damaged"):
                data = b"".join(unquote_to_bytes(chunk[0]) for chunk in _URI_CHUNK.finditer(payload))
                # Surplus padding is ignored, and some writers leave it off.
                return base64.b64decode(data + b"==") if header.lower().endswith(";base64") else data
        if _URL.match(uri):
            raise ValueError(f"{quoted(uri)} is a URL; only files in the model's folder are read")
        refuse_past(MAX_URI_LENGTH, len(uri), "characters in a file's URI")
        return self._folder.read(unquote(uri))

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            buffer = item(self.document.buffers, index, "buffer")
            with located(f"buffer {index}"):
                if buffer.uri is not None:
                    data = memoryview(self.fetch(buffer.uri))
                elif index == 0 and self._embedded is not None:
                    data = self._embedded
                else:
                    raise ValueError("it has no uri and no binary chunk")
                if len(data) < buffer.byte_length:
                    raise ValueError(f"it claims {buffer.byte_length:,} bytes but holds {len(data):,}")
            self._buffers[index] = data[: buffer.byte_length]
        return self._buffers[index]


def _split_glb(data: memoryview) -> tuple[memoryview, memoryview | None]:
    """The JSON chunk and the binary chunk, which can only be the first and the second."""
    if len(data) < _GLB_HEADER.size:
        raise ValueError("the file is cut short, inside its header")
    _, version, length = _GLB_HEADER.unpack_from(data)
    if version != 2:
        raise ValueError(f"it is GLB version {version}; only version 2 is read")
    if length > len(data):
        raise ValueError(f"the file is cut short: it has {len(data):,} of its {length:,} bytes")
    chunks: dict[bytes, memoryview] = {}
    rest = data[_GLB_HEADER.size : length]
    for _ in range(2):
        if len(rest) < _CHUNK_HEADER.size:
            break
        size, kind = _CHUNK_HEADER.unpack_from(rest)
        rest = rest[_CHUNK_HEADER.size :]
        if size > len(rest):
            raise ValueError(f"a chunk claims {size:,} bytes but only {len(rest):,} follow")
        chunks[kind], rest = rest[:size], rest[size:]
    if b"JSON" not in chunks:
        raise ValueError("it has no JSON chunk")
    return chunks[b"JSON"], chunks.get(b"BIN\0")


def _parse(data: memoryview) -> Document:
    with located("it is not a glTF or GLB file"):
        text = str(data, "utf-8-sig").rstrip("\0")
    refuse_past(MAX_JSON_CONTAINERS, text.count("{") + text.count("["), "JSON objects and arrays")
    refuse_past(MAX_JSON_VALUES, text.count(","), "JSON values")
    with located("it is not a glTF or GLB file"):
        header = _decode(text, Header)
    if header.asset.version.partition(".")[0] != "2":
        raise ValueError(f"it is glTF version {quoted(header.asset.version)}; only version 2 is read")
    if lacking := sorted(set(header.extensions_required) - SUPPORTED_EXTENSIONS):
        names = ", ".join(map(quoted, lacking[:10]))
        raise ValueError(f"it requires {names}, which pickframe does not read; export it again without")
    return _decode(text, Document)


def _decode(text: str, kind: type[T]) -> T:
    try:
        # Not strict, because glTF lets an integer be written as 1.0 or 1e2.
        return msgspec.json.decode(text, type=kind, strict=False)
    except msgspec.DecodeError as error:
        raise ValueError(str(error)) from error
    except RecursionError as error:
        raise ValueError("its JSON is nested too deeply") from error
