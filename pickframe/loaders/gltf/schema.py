"""The parts of glTF's JSON that pickframe reads. msgspec checks types and ranges, and skips the rest."""

import math
import re
from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Raw, Struct, field

GEOMETRY_EXTENSIONS = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_selectability",
    "KHR_node_visibility",
}
"""The extensions that are read, other than those of shading."""

SHADING_EXTENSION = re.compile(r"[A-Za-z0-9]+_(materials?|textures?|lights|techniques?|packing)_")
"""Matches the extensions that change only how a model looks. A file loads even if it requires one that is not read."""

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

    version: str | float = ""
    min_version: str = "2.0"


class Header(JsonObject, frozen=True):
    """The header holds the fields that are checked before the rest of the file is decoded."""

    asset: Asset = Asset()
    extensions_required: tuple[str, ...] = ()
    meshes: Raw = Raw()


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


class TextureSource(JsonObject, frozen=True):
    """An extension of a texture names an image in another format to use as its source."""

    source: Unsigned | None = None


class Texture(JsonObject, frozen=True):
    """A texture pairs an image with a sampler."""

    source: Unsigned | None = None
    sampler: Unsigned | None = None
    extensions: dict[str, TextureSource] = field(default_factory=dict)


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

    @property
    def uv_set(self) -> int:
        """The number of the TEXCOORD attribute that is sampled, which a transform may override."""
        override = self.extensions.transform.tex_coord
        return self.tex_coord if override is None else override

    @property
    def placement(self) -> tuple[int, Vec2, float, Vec2]:
        """The uv set, and the offset, rotation and scale that are applied to it."""
        transform = self.extensions.transform
        return self.uv_set, transform.offset, transform.rotation, transform.scale


class NormalTextureInfo(TextureInfo, frozen=True):
    """This is a reference to a normal map, whose slopes are multiplied by `scale`."""

    scale: float = 1


class OcclusionTextureInfo(TextureInfo, frozen=True):
    """This is a reference to an occlusion map, which counts for `strength`."""

    strength: float = 1


class MetallicRoughness(JsonObject, frozen=True):
    """This is the base colour, metalness and roughness of a material."""

    base_color_factor: Vec4 = (1, 1, 1, 1)
    base_color_texture: TextureInfo | None = None
    metallic_factor: float = 1
    roughness_factor: float = 1
    metallic_roughness_texture: TextureInfo | None = None


class SpecularGlossiness(JsonObject, frozen=True):
    """KHR_materials_pbrSpecularGlossiness describes a surface in place of `MetallicRoughness`."""

    diffuse_factor: Vec4 = (1, 1, 1, 1)
    diffuse_texture: TextureInfo | None = None
    specular_factor: Vec3 = (1, 1, 1)
    glossiness_factor: float = 1
    specular_glossiness_texture: TextureInfo | None = None


class EmissiveStrength(JsonObject, frozen=True):
    """KHR_materials_emissive_strength multiplies the emissive colour."""

    emissive_strength: float = 1


class Transmission(JsonObject, frozen=True):
    """KHR_materials_transmission is the share of light that passes through a surface."""

    transmission_factor: float = 0
    transmission_texture: TextureInfo | None = None


class Ior(JsonObject, frozen=True):
    """KHR_materials_ior is the index of refraction. Zero stands for infinity."""

    ior: float = 1.5


class Specular(JsonObject, frozen=True):
    """KHR_materials_specular scales the reflection of what is not metal."""

    specular_factor: float = 1
    specular_color_factor: Vec3 = (1, 1, 1)
    specular_color_texture: TextureInfo | None = None


class Sheen(JsonObject, frozen=True):
    """KHR_materials_sheen is the light that the fibres of a cloth scatter."""

    sheen_color_factor: Vec3 = (0, 0, 0)
    sheen_color_texture: TextureInfo | None = None


class Clearcoat(JsonObject, frozen=True):
    """KHR_materials_clearcoat is a layer of varnish."""

    clearcoat_factor: float = 0
    clearcoat_texture: TextureInfo | None = None
    clearcoat_roughness_factor: float = 0


class Volume(JsonObject, frozen=True):
    """KHR_materials_volume gives the colour that white light has after some distance inside a solid."""

    thickness_factor: float = 0
    attenuation_distance: float = math.inf
    attenuation_color: Vec3 = (1, 1, 1)


class DiffuseTransmission(JsonObject, frozen=True):
    """KHR_materials_diffuse_transmission is the light that is scattered through a thin surface, such as a leaf."""

    diffuse_transmission_factor: float = 0
    diffuse_transmission_texture: TextureInfo | None = None
    diffuse_transmission_color_factor: Vec3 = (1, 1, 1)
    diffuse_transmission_color_texture: TextureInfo | None = None


class MaterialExtensions(JsonObject, frozen=True, rename=lambda name: f"KHR_materials_{name}"):
    """These are the extensions that are read on a material."""

    unlit: JsonObject | None = None
    glossy: SpecularGlossiness | None = field(default=None, name="KHR_materials_pbrSpecularGlossiness")
    emissive_strength: EmissiveStrength = EmissiveStrength()
    transmission: Transmission = Transmission()
    ior: Ior = Ior()
    specular: Specular = Specular()
    sheen: Sheen = Sheen()
    clearcoat: Clearcoat = Clearcoat()
    volume: Volume = Volume()
    diffuse_transmission: DiffuseTransmission = DiffuseTransmission()


class Material(JsonObject, frozen=True):
    """A material sets how a primitive is shaded, its alpha mode and its sidedness."""

    name: str | None = None
    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    normal_texture: NormalTextureInfo | None = None
    occlusion_texture: OcclusionTextureInfo | None = None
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
