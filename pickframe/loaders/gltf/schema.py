"""The parts of glTF's JSON that pickframe reads. msgspec checks types and ranges, and skips the rest."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Raw, Struct, field

SUPPORTED_EXTENSIONS = frozenset(
    {
        "EXT_mesh_gpu_instancing",
        "EXT_meshopt_compression",
        "EXT_texture_webp",
        "KHR_draco_mesh_compression",
        "KHR_lights_punctual",
        "KHR_materials_pbrSpecularGlossiness",
        "KHR_materials_unlit",
        "KHR_mesh_quantization",
        "KHR_meshopt_compression",
        "KHR_node_selectability",
        "KHR_node_visibility",
        "KHR_texture_transform",
    }
)

Unsigned = Annotated[int, Meta(ge=0, le=2**53)]
Vec2 = tuple[float, float]
Vec3 = tuple[float, float, float]
Vec4 = tuple[float, float, float, float]
T = TypeVar("T")


def item(items: Sequence[T], index: int, kind: str) -> T:
    """Follow one of the file's references."""
    if index >= len(items):
        raise ValueError(f"there is no {kind} {index}; the file has {len(items)}")
    return items[index]


class JsonObject(Struct, frozen=True, rename="camel", gc=False):
    """The base of every glTF object. Its fields are the specification's, in snake case."""


class Asset(JsonObject, frozen=True):
    """The asset says which version of glTF the file uses."""

    version: str


class Header(JsonObject, frozen=True):
    """The header holds the fields that are checked before the rest of the file is decoded."""

    asset: Asset
    extensions_required: tuple[str, ...] = ()


class Buffer(JsonObject, frozen=True):
    """A buffer is binary data, at a URI or in the GLB binary chunk."""

    byte_length: Unsigned
    uri: str | None = None


class Meshopt(JsonObject, frozen=True):
    """This locates the meshopt stream that a buffer view is decoded from."""

    buffer: Unsigned
    byte_length: Unsigned
    byte_stride: Annotated[int, Meta(ge=1, le=256)]
    count: Annotated[int, Meta(ge=1, le=2**53)]
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Unsigned = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class BufferViewExtensions(JsonObject, frozen=True):
    """These are the extensions that are read on a buffer view."""

    ext: Meshopt | None = field(default=None, name="EXT_meshopt_compression")
    khr: Meshopt | None = field(default=None, name="KHR_meshopt_compression")

    @property
    def meshopt(self) -> Meshopt | None:
        return self.khr or self.ext


class BufferView(JsonObject, frozen=True):
    """A buffer view is a range of bytes in a buffer."""

    buffer: Unsigned
    byte_length: Unsigned
    byte_offset: Unsigned = 0
    byte_stride: Annotated[int, Meta(ge=0, le=252)] = 0
    extensions: BufferViewExtensions = BufferViewExtensions()


class SparseValues(JsonObject, frozen=True):
    """This locates the replacement values of a sparse accessor."""

    buffer_view: Unsigned
    byte_offset: Unsigned = 0


class SparseIndices(JsonObject, frozen=True):
    """This locates the indices of the elements that a sparse accessor replaces."""

    buffer_view: Unsigned
    component_type: Literal[5121, 5123, 5125]
    byte_offset: Unsigned = 0


class Sparse(JsonObject, frozen=True):
    """Sparse storage replaces some of an accessor's elements."""

    count: Unsigned
    indices: SparseIndices
    values: SparseValues


class Accessor(JsonObject, frozen=True):
    """An accessor is a typed array in a buffer view, or zeros if it has none."""

    component_type: Unsigned
    count: Unsigned
    type: str
    buffer_view: Unsigned | None = None
    byte_offset: Unsigned = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Image(JsonObject, frozen=True):
    """An image is an encoded file, at a URI or in a buffer view."""

    uri: str | None = None
    buffer_view: Unsigned | None = None


class Sampler(JsonObject, frozen=True):
    """A sampler sets a texture's filtering and wrapping."""

    mag_filter: Unsigned | None = None
    wrap_s: Literal[10497, 33071, 33648] = 10497
    wrap_t: Literal[10497, 33071, 33648] = 10497


class WebP(JsonObject, frozen=True):
    """EXT_texture_webp names a WebP image to use as a texture's source."""

    source: Unsigned | None = None


class TextureExtensions(JsonObject, frozen=True):
    """These are the extensions that are read on a texture."""

    webp: WebP = field(default=WebP(), name="EXT_texture_webp")


class Texture(JsonObject, frozen=True):
    """A texture pairs an image with a sampler."""

    source: Unsigned | None = None
    sampler: Unsigned | None = None
    extensions: TextureExtensions = TextureExtensions()


class TextureTransform(JsonObject, frozen=True):
    """KHR_texture_transform scales, rotates and offsets uvs."""

    offset: Vec2 = (0, 0)
    rotation: float = 0
    scale: Vec2 = (1, 1)
    tex_coord: Unsigned | None = None


class TextureInfoExtensions(JsonObject, frozen=True):
    """These are the extensions that are read on a texture reference."""

    transform: TextureTransform = field(default=TextureTransform(), name="KHR_texture_transform")


class TextureInfo(JsonObject, frozen=True):
    """This is a material's reference to a texture and a uv set."""

    index: Unsigned
    tex_coord: Unsigned = 0
    extensions: TextureInfoExtensions = TextureInfoExtensions()


class MetallicRoughness(JsonObject, frozen=True):
    """This is the base colour of a metallic-roughness material."""

    factor: Vec4 = field(default=(1, 1, 1, 1), name="baseColorFactor")
    texture: TextureInfo | None = field(default=None, name="baseColorTexture")


class SpecularGlossiness(JsonObject, frozen=True):
    """This is the diffuse colour of a specular-glossiness material."""

    factor: Vec4 = field(default=(1, 1, 1, 1), name="diffuseFactor")
    texture: TextureInfo | None = field(default=None, name="diffuseTexture")


class MaterialExtensions(JsonObject, frozen=True):
    """These are the extensions that are read on a material."""

    unlit: JsonObject | None = field(default=None, name="KHR_materials_unlit")
    glossy: SpecularGlossiness | None = field(default=None, name="KHR_materials_pbrSpecularGlossiness")


class Material(JsonObject, frozen=True):
    """A material sets a primitive's colour, alpha mode and sidedness."""

    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Annotated[float, Meta(ge=0)] = 0.5
    double_sided: bool = False
    emissive_factor: Vec3 = (0, 0, 0)
    emissive_texture: TextureInfo | None = None
    extensions: MaterialExtensions = MaterialExtensions()


class MorphTarget(JsonObject, frozen=True, rename="upper"):
    """A morph target names the accessors of its position and normal offsets."""

    position: Unsigned | None = None
    normal: Unsigned | None = None


class Draco(JsonObject, frozen=True):
    """KHR_draco_mesh_compression locates a primitive's stream, and gives each attribute's id in it."""

    buffer_view: Unsigned
    attributes: dict[str, Unsigned]


class PrimitiveExtensions(JsonObject, frozen=True):
    """These are the extensions that are read on a primitive."""

    draco: Draco | None = field(default=None, name="KHR_draco_mesh_compression")


class Primitive(JsonObject, frozen=True):
    """A primitive is a set of points, lines or triangles with one material."""

    attributes: dict[str, Unsigned]
    indices: Unsigned | None = None
    material: Unsigned | None = None
    mode: Annotated[int, Meta(ge=0, le=6)] = 4
    targets: tuple[MorphTarget, ...] = ()
    extensions: PrimitiveExtensions = PrimitiveExtensions()


class Mesh(JsonObject, frozen=True):
    """A mesh is a list of primitives, with default morph weights."""

    primitives: tuple[Primitive, ...]
    weights: tuple[float, ...] = ()


class Skin(JsonObject, frozen=True):
    """A skin lists its joint nodes and their inverse bind matrices."""

    joints: tuple[Unsigned, ...]
    inverse_bind_matrices: Unsigned | None = None


class Perspective(JsonObject, frozen=True):
    """This is a perspective projection. `yfov` is in radians."""

    yfov: float
    znear: float
    zfar: float | None = None


class Orthographic(JsonObject, frozen=True):
    """This is an orthographic projection. `ymag` is half the height of the view."""

    ymag: float
    znear: float
    zfar: float


class Camera(JsonObject, frozen=True):
    """A camera has a perspective or an orthographic projection."""

    type: Literal["perspective", "orthographic"]
    perspective: Perspective | None = None
    orthographic: Orthographic | None = None


class Spot(JsonObject, frozen=True):
    """This is the cone of a spot light, in radians from its axis."""

    inner_cone_angle: float = 0
    outer_cone_angle: float = math.pi / 4


class Light(JsonObject, frozen=True):
    """This is a directional, point or spot light of KHR_lights_punctual."""

    type: Literal["directional", "point", "spot"]
    color: Vec3 = (1, 1, 1)
    intensity: float = 1
    range: float | None = None
    spot: Spot = Spot()


class Lights(JsonObject, frozen=True):
    """KHR_lights_punctual lists the file's lights here."""

    lights: tuple[Light, ...] = ()


class LightReference(JsonObject, frozen=True):
    """This is a node's reference to a light."""

    light: Unsigned | None = None


class Visibility(JsonObject, frozen=True):
    """KHR_node_visibility says whether a node and its descendants are drawn."""

    visible: bool = True


class Selectability(JsonObject, frozen=True):
    """KHR_node_selectability says whether a node and its descendants can be picked."""

    selectable: bool = True


class Instancing(JsonObject, frozen=True):
    """EXT_mesh_gpu_instancing names the accessors of a node's instance transforms."""

    attributes: dict[str, Unsigned] | None = None


class NodeExtensions(JsonObject, frozen=True):
    """These are the extensions that are read on a node."""

    instancing: Instancing = field(default=Instancing(), name="EXT_mesh_gpu_instancing")
    punctual: LightReference = field(default=LightReference(), name="KHR_lights_punctual")
    visibility: Visibility = field(default=Visibility(), name="KHR_node_visibility")
    selectability: Selectability | None = field(default=None, name="KHR_node_selectability")


class Node(JsonObject, frozen=True):
    """A node has a transform and children, and may hold a mesh, a camera or a light."""

    name: str | None = None
    children: tuple[Unsigned, ...] = ()
    matrix: Annotated[tuple[float, ...], Meta(min_length=16, max_length=16)] | None = None
    translation: Vec3 | None = None
    rotation: Vec4 | None = None
    scale: Vec3 | None = None
    mesh: Unsigned | None = None
    skin: Unsigned | None = None
    camera: Unsigned | None = None
    extensions: NodeExtensions = NodeExtensions()
    weights: tuple[float, ...] = ()


class Scene(JsonObject, frozen=True):
    """A scene lists its root nodes."""

    nodes: tuple[Unsigned, ...] = ()


class DocumentExtensions(JsonObject, frozen=True):
    """These are the extensions that are read on the root object."""

    punctual: Lights = field(default=Lights(), name="KHR_lights_punctual")


class Document(JsonObject, frozen=True):
    """The document is the root object of the JSON."""

    extensions: DocumentExtensions = DocumentExtensions()
    scene: Unsigned = 0
    scenes: tuple[Scene, ...] = ()
    nodes: tuple[Node, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    skins: tuple[Skin, ...] = ()
    animations: Raw = Raw(b"[]")  # decoded one at a time, so that a fault in one spoils nothing else
    cameras: tuple[Camera, ...] = ()
    materials: tuple[Material, ...] = ()
    textures: tuple[Texture, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    images: tuple[Image, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    buffers: tuple[Buffer, ...] = ()
