"""The parts of glTF's JSON that pickframe reads. msgspec checks types and ranges, and skips the rest."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct, field

SUPPORTED_EXTENSIONS = frozenset(
    {
        "EXT_mesh_gpu_instancing",
        "EXT_texture_webp",
        "KHR_lights_punctual",
        "KHR_materials_pbrSpecularGlossiness",
        "KHR_materials_unlit",
        "KHR_mesh_quantization",
        "KHR_node_selectability",
        "KHR_node_visibility",
        "KHR_texture_transform",
    }
)

Whole = Annotated[int, Meta(ge=0, le=2**53)]
Vec2 = tuple[float, float]
Vec3 = tuple[float, float, float]
Vec4 = tuple[float, float, float, float]
T = TypeVar("T")


def item(items: Sequence[T], index: int, kind: str) -> T:
    """Follow one of the file's references."""
    if index >= len(items):
        raise ValueError(f"there is no {kind} {index}; the file has {len(items)}")
    return items[index]


class Part(Struct, frozen=True, rename="camel", gc=False):
    """A JSON object. Fields are the specification's, in snake case."""


class Asset(Part, frozen=True):
    version: str


class Header(Part, frozen=True):
    """What must be known before the rest can be taken for glTF 2 that we understand."""

    asset: Asset
    extensions_required: tuple[str, ...] = ()


class Buffer(Part, frozen=True):
    byte_length: Whole
    uri: str | None = None


class BufferView(Part, frozen=True):
    buffer: Whole
    byte_length: Whole
    byte_offset: Whole = 0
    byte_stride: Annotated[int, Meta(ge=0, le=252)] = 0


class SparseValues(Part, frozen=True):
    buffer_view: Whole
    byte_offset: Whole = 0


class SparseIndices(Part, frozen=True):
    buffer_view: Whole
    component_type: Literal[5121, 5123, 5125]
    byte_offset: Whole = 0


class Sparse(Part, frozen=True):
    count: Whole
    indices: SparseIndices
    values: SparseValues


class Accessor(Part, frozen=True):
    component_type: Whole
    count: Whole
    type: str
    buffer_view: Whole | None = None
    byte_offset: Whole = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Image(Part, frozen=True):
    uri: str | None = None
    buffer_view: Whole | None = None


class Sampler(Part, frozen=True):
    mag_filter: Whole | None = None
    wrap_s: Literal[10497, 33071, 33648] = 10497
    wrap_t: Literal[10497, 33071, 33648] = 10497


class WebP(Part, frozen=True):
    source: Whole | None = None


class TextureExtensions(Part, frozen=True):
    webp: WebP = field(default=WebP(), name="EXT_texture_webp")


class Texture(Part, frozen=True):
    source: Whole | None = None
    sampler: Whole | None = None
    extensions: TextureExtensions = TextureExtensions()


class TextureTransform(Part, frozen=True):
    offset: Vec2 = (0, 0)
    rotation: float = 0
    scale: Vec2 = (1, 1)
    tex_coord: Whole | None = None


class TextureUseExtensions(Part, frozen=True):
    transform: TextureTransform = field(default=TextureTransform(), name="KHR_texture_transform")


class TextureUse(Part, frozen=True):
    index: Whole
    tex_coord: Whole = 0
    extensions: TextureUseExtensions = TextureUseExtensions()


class MetallicRoughness(Part, frozen=True):
    factor: Vec4 = field(default=(1, 1, 1, 1), name="baseColorFactor")
    texture: TextureUse | None = field(default=None, name="baseColorTexture")


class SpecularGlossiness(Part, frozen=True):
    factor: Vec4 = field(default=(1, 1, 1, 1), name="diffuseFactor")
    texture: TextureUse | None = field(default=None, name="diffuseTexture")


class MaterialExtensions(Part, frozen=True):
    unlit: Part | None = field(default=None, name="KHR_materials_unlit")
    glossy: SpecularGlossiness | None = field(default=None, name="KHR_materials_pbrSpecularGlossiness")


class Material(Part, frozen=True):
    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Annotated[float, Meta(ge=0)] = 0.5
    double_sided: bool = False
    emissive_factor: Vec3 = (0, 0, 0)
    emissive_texture: TextureUse | None = None
    extensions: MaterialExtensions = MaterialExtensions()


class MorphTarget(Part, frozen=True, rename="upper"):
    position: Whole | None = None
    normal: Whole | None = None


class Primitive(Part, frozen=True):
    attributes: dict[str, Whole]
    indices: Whole | None = None
    material: Whole | None = None
    mode: Annotated[int, Meta(ge=0, le=6)] = 4
    targets: tuple[MorphTarget, ...] = ()


class Mesh(Part, frozen=True):
    primitives: tuple[Primitive, ...]
    weights: tuple[float, ...] = ()


class Skin(Part, frozen=True):
    joints: tuple[Whole, ...]
    inverse_bind_matrices: Whole | None = None


class Perspective(Part, frozen=True):
    yfov: float
    znear: float
    zfar: float | None = None


class Orthographic(Part, frozen=True):
    ymag: float
    znear: float
    zfar: float


class Camera(Part, frozen=True):
    type: Literal["perspective", "orthographic"]
    perspective: Perspective | None = None
    orthographic: Orthographic | None = None


class Spot(Part, frozen=True):
    inner_cone_angle: float = 0
    outer_cone_angle: float = math.pi / 4


class Light(Part, frozen=True):
    type: Literal["directional", "point", "spot"]
    color: Vec3 = (1, 1, 1)
    intensity: float = 1
    range: float | None = None
    spot: Spot = Spot()


class Lights(Part, frozen=True):
    lights: tuple[Light, ...] = ()


class LightUse(Part, frozen=True):
    light: Whole | None = None


class Visibility(Part, frozen=True):
    visible: bool = True


class Selectability(Part, frozen=True):
    selectable: bool = True


class Instancing(Part, frozen=True):
    attributes: dict[str, Whole] | None = None


class NodeExtensions(Part, frozen=True):
    instancing: Instancing = field(default=Instancing(), name="EXT_mesh_gpu_instancing")
    punctual: LightUse = field(default=LightUse(), name="KHR_lights_punctual")
    visibility: Visibility = field(default=Visibility(), name="KHR_node_visibility")
    selectability: Selectability | None = field(default=None, name="KHR_node_selectability")


class Node(Part, frozen=True):
    name: str | None = None
    children: tuple[Whole, ...] = ()
    matrix: Annotated[tuple[float, ...], Meta(min_length=16, max_length=16)] | None = None
    translation: Vec3 | None = None
    rotation: Vec4 | None = None
    scale: Vec3 | None = None
    mesh: Whole | None = None
    skin: Whole | None = None
    camera: Whole | None = None
    extensions: NodeExtensions = NodeExtensions()
    weights: tuple[float, ...] = ()


class Scene(Part, frozen=True):
    nodes: tuple[Whole, ...] = ()


class DocumentExtensions(Part, frozen=True):
    punctual: Lights = field(default=Lights(), name="KHR_lights_punctual")


class Document(Part, frozen=True):
    extensions: DocumentExtensions = DocumentExtensions()
    scene: Whole = 0
    scenes: tuple[Scene, ...] = ()
    nodes: tuple[Node, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    skins: tuple[Skin, ...] = ()
    cameras: tuple[Camera, ...] = ()
    materials: tuple[Material, ...] = ()
    textures: tuple[Texture, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    images: tuple[Image, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    buffers: tuple[Buffer, ...] = ()
