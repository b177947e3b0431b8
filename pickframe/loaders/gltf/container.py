"""Opens a .gltf or .glb file: it validates the JSON, and fetches the bytes of buffer views and URIs."""

import base64
import re
import struct
from importlib.util import find_spec
from urllib.parse import unquote, unquote_to_bytes

import msgspec
import numpy as np

from pickframe.loaders.errors import UnusableError, located, quoted
from pickframe.loaders.files import ModelFolder
from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.schema import BufferView, Document, Header, Meshopt, T, item
from pickframe.loaders.limits import MAX_JSON_CONTAINERS, MAX_JSON_VALUES, MAX_URI_LENGTH, Budget
from pickframe_renderer.limits import refuse_past

_UPGRADE = "only glTF 2.0 is read; export it again as that, or convert glTF 1 with gltf-pipeline"
_GLB_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")
_URL = re.compile(r"[a-z][a-z0-9+.-]+:", re.IGNORECASE)  # two letters at least: C: is a path
_UP_TO_2_0 = re.compile(r"[01](\.\d+)*|2(\.0+)*")
# urllib spends some 200 bytes on each escape, so it is given one chunk at a time. No chunk splits an escape.
_URI_CHUNK = re.compile(r".{1,16384}[^%]*", re.DOTALL)


class Container:
    """An open glTF file. Buffers are fetched when first used, so an unused one may be missing."""

    def __init__(self, folder: ModelFolder, budget: Budget) -> None:
        self._folder, self.budget = folder, budget
        data = memoryview(self._folder.read_model())
        text, self._embedded = _split_glb(data) if bytes(data[:4]) == b"glTF" else (data, None)
        self.document = _parse(text)
        self.decoded: dict[int, np.ndarray] = {}  # the rows that Draco gave, by accessor
        self._buffers: dict[int, memoryview] = {}
        self._decoded_views: dict[int, memoryview] = {}
        self._has_meshopt = find_spec("meshopt") is not None
        if not self._has_meshopt:
            self._require_fallbacks()

    def view(self, index: int) -> memoryview:
        """The bytes of a buffer view: not copied, or decoded once if meshopt has packed them."""
        view = item(self.document.buffer_views, index, "buffer view")
        if (packed := view.extensions.meshopt) is None or not self._has_meshopt:
            return self._range(index, view)
        if index not in self._decoded_views:
            stream = self._range(index, packed)
            with located(f"buffer view {index}"):
                self._decoded_views[index] = _decode_meshopt(stream, packed, view.byte_length, self.budget)
        return self._decoded_views[index]

    def _require_fallbacks(self) -> None:
        """Without the meshopt decoder, refuse a file that needs it now, or each animation would warn separately."""
        for view in self.document.buffer_views:
            embedded = view.buffer == 0 and self._embedded is not None
            if view.extensions.meshopt and not embedded and not item(self.document.buffers, view.buffer, "buffer").uri:
                raise needs_extra("meshopt")

    def _range(self, index: int, view: BufferView | Meshopt) -> memoryview:
        buffer = self._buffer(view.buffer)
        end = view.byte_offset + view.byte_length
        if end > len(buffer):
            raise ValueError(f"buffer view {index} ends at byte {end:,} of a buffer of {len(buffer):,}")
        return buffer[view.byte_offset : end]

    def fetch(self, uri: str) -> bytes:
        """The bytes of a data URI, or of a file in the model's folder."""
        if uri[:5].lower() == "data:":
            header, _, payload = uri.partition(",")
            try:
                data = b"".join(unquote_to_bytes(chunk[0]) for chunk in _URI_CHUNK.finditer(payload))
                # Surplus padding is ignored, and some writers leave it off.
                return base64.b64decode(data + b"==") if header.lower().endswith(";base64") else data
            except ValueError as error:
                raise UnusableError(f"its data URI is damaged: {error}; export the model again") from error
        if _URL.match(uri):
            raise UnusableError(f"{quoted(uri)} is a URL; copy the file into the model's folder, and give its path")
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


def needs_extra(compression: str) -> ValueError:
    cure = 'in pickframe\'s folder, run: pip install ".[mesh]"'
    return ValueError(f"it is compressed with {compression}, which needs the mesh extra; {cure}")


def _split_glb(data: memoryview) -> tuple[memoryview, memoryview | None]:
    """The JSON chunk and the binary chunk, which can only be the first and the second."""
    if len(data) < _GLB_HEADER.size:
        raise ValueError("the file is cut short, inside its header")
    _, version, length = _GLB_HEADER.unpack_from(data)
    if version != 2:
        raise ValueError(f"it is glTF {version} (GLB version {version}), and {_UPGRADE}")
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
        # glTF 1 need not give its version, and is known by having an object of meshes where 2.0 has an array.
        if not header.asset.version and not bytes(header.meshes).startswith(b"{"):
            raise ValueError("it has no asset version")
    if (version := str(header.asset.version or "1.0")).partition(".")[0] != "2":
        raise ValueError(f"it is glTF version {quoted(version)}, and {_UPGRADE}")
    if not _UP_TO_2_0.fullmatch(header.asset.min_version):
        raise ValueError(f"it needs a reader of glTF {quoted(header.asset.min_version)}; export it again as glTF 2.0")
    unread = set(header.extensions_required) - schema.GEOMETRY_EXTENSIONS
    if lacking := sorted(name for name in unread if not schema.SHADING_EXTENSION.match(name)):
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


def _decode_meshopt(data: memoryview, packed: Meshopt, length: int, budget: Budget) -> memoryview:
    """The `length` plain bytes of a view that meshopt has packed into `data`.

    Unlike Draco's, this decoder can run in this process: it fills an array of a given size, and checks every read.
    """
    import meshopt

    if packed.count * packed.byte_stride != length:
        raise ValueError(f"{packed.count:,} elements of {packed.byte_stride} bytes do not make its {length:,} bytes")
    if packed.filter != "NONE" and packed.mode != "ATTRIBUTES":
        raise ValueError(f"mode {packed.mode} takes no filter, but has {packed.filter}")
    budget.spend_numbers(length // 4)
    try:
        rows = meshopt.decode_gltf_buffer(data, packed.count, packed.byte_stride, packed.mode, packed.filter)
    except (ValueError, RuntimeError) as error:
        raise ValueError(f"its meshopt stream cannot be decoded: {error}") from error
    return memoryview(rows).cast("B").toreadonly()
