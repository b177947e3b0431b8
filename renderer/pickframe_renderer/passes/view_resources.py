"""One view of a scene, as the GPU holds it: bind group 0."""

import numpy as np
import wgpu

from pickframe_common.types import Array, Vec3
from pickframe_renderer import limits, matrices
from pickframe_renderer.drawables.metadata import MODEL_SHIFT, hit_thresholds
from pickframe_renderer.resources import poses
from pickframe_renderer.resources.buffers import FloatTexture, MirroredBuffer
from pickframe_renderer.resources.colors import Rgba
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.lights import Lighting, light_records
from pickframe_renderer.spatial.viewpoint import Viewpoint

from .pipelines import FRONT_FORMAT, Features
from .scene_resources import SceneResources

# Sizes of the structures in common.wgsl.
_VIEW_WORDS = 36  # before its lights
_BACKGROUND_OFFSET = 4 * _VIEW_WORDS + 64 * limits.LIGHTS
_SKY_OFFSET = _BACKGROUND_OFFSET + 16
_TRANSFORM_BYTES = 64
_MATERIAL_BYTES = 64
_WIDTH = 1024  # texels


class RowData(FloatTexture):
    """Holds a zero texel, each set of clipping planes, and for users' shaders a texel for each drawable."""

    def __init__(self, gpu: Gpu, scene: SceneResources) -> None:
        super().__init__(gpu, _WIDTH, "clipping planes in one scene")
        self._scene, self._table = scene, scene.table
        self._starts: dict[int, int] = {}  # by key of `RowTable.clip_planes`
        self._first_origin = 1
        self._planes: object = None
        self._state: object = None

    def sync(self, eye: Vec3) -> bool:
        """Bring the texture up to date, and return whether it was replaced or any entry has moved within it."""
        table, scene = self._table, self._scene
        state = eye if table.clip_planes else None, table.displaces and (table.drawables.journal.serial, scene.version)
        if table.clip_planes is self._planes and state == self._state:
            return False
        self._planes, self._state, before = table.clip_planes, state, (self._starts, self._first_origin)
        parts, self._starts, self._first_origin = [np.zeros((1, 4))], {}, 1
        for key, planes in table.clip_planes.items():
            parts += np.array([(len(planes), 0, 0, 0)]), np.column_stack((planes[:, :3], planes @ (*eye, 1)))
            self._starts[key] = self._first_origin
            self._first_origin += 1 + len(planes)
        if table.displaces:
            origins = table.drawables.metadata["vertex_origin"]
            parts.append(np.column_stack((origins, scene.first_vertex[: len(origins)])))
        return self.fill(np.concatenate(parts)) or before != (self._starts, self._first_origin)

    def places(self, span: slice) -> tuple[Array | int, Array]:
        """Where these rows' planes are, and their drawables' origins."""
        origins = self._table.drawable[span] + self._first_origin
        if not self._starts:
            return 0, origins
        keys, inverse = np.unique(self._table.clipper[span], return_inverse=True)
        return np.array([self._starts.get(key, 0) for key in keys.tolist()]).take(inverse), origins


def _even_depth(gpu: Gpu, depth: float) -> wgpu.GPUTextureView:
    """The depths of a peel, in one texel that stands for all pixels."""
    texture = gpu.texture((1, 1), FRONT_FORMAT, wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST)
    gpu.queue.write_texture({"texture": texture}, np.array([depth], np.float32).data, {"bytes_per_row": 4}, (1, 1, 1))
    return texture.create_view()


class ViewResources:
    """The camera, lights, transforms and material data. Each view has its own, since billboards turn to each camera."""

    viewpoint: Viewpoint
    headlit: bool

    def __init__(self, gpu: Gpu, scene: SceneResources) -> None:
        self.scene = scene
        self.table = scene.table
        self.warmed_rows = 0  # how many there were when the BVH was last built ahead of a pick
        self.warmed: object = None  # what the view drew when its ID pipelines were last made ready
        self._gpu = gpu
        self._uploaded: tuple[object, ...] = ()
        self._uniform = gpu.buffer(_SKY_OFFSET + 16, wgpu.BufferUsage.UNIFORM)
        self._background: Rgba | None = None
        self._is_y_down: bool | None = None
        self._transforms, self._materials = MirroredBuffer(gpu), MirroredBuffer(gpu)
        self._row_data, self._poses = (
            RowData(gpu, scene),
            FloatTexture(gpu, poses.WIDTH, "texels of joints and morph weights"),
        )
        self._pose_version = 0
        self._farthest, self._nearest = _even_depth(gpu, -1), _even_depth(gpu, 2)
        self.group = self.bind()

    def sync(self, viewpoint: Viewpoint, lighting: Lighting) -> None:
        """Bring the GPU's copy up to date."""
        self.scene.sync()
        self.scene.finishes.sync(lighting)
        table = self.table
        if replaced := self._row_data.sync(viewpoint.eye):
            self._materials.invalidate()
        replaced |= self._transforms.sync(table.moved, table.count, _TRANSFORM_BYTES, self._transform_records)
        if self._pose_version != table.poses.version and len(table.poses.texels):
            self._pose_version = table.poses.version
            replaced |= self._poses.fill(table.poses.texels)
        if self._materials.sync(table.restyled, table.count, _MATERIAL_BYTES, self._material_records) or replaced:
            self.group = self.bind()
        if self._uploaded == (viewpoint, lighting):
            return
        records = light_records(lighting.lights, viewpoint.eye)
        unconfined = sum(not light.model for light in lighting.lights)
        high, low = matrices.split(np.array(viewpoint.eye))
        header = np.empty(_VIEW_WORDS, np.float32)
        header[:16] = viewpoint.clip_matrix().T.ravel()
        header[16:24] = *high, viewpoint.pixel_ratio, *low, viewpoint.perspective
        header[24:32] = *viewpoint.rows[2], unconfined, viewpoint.width, viewpoint.height, *viewpoint.depth_terms()
        header[32:36] = *viewpoint.forward, len(records)
        self._gpu.write(self._uniform, 0, np.concatenate((header, records.ravel())))
        if lighting.is_y_down != self._is_y_down:
            self._gpu.write(self._uniform, _SKY_OFFSET, np.array([-1 if lighting.is_y_down else 1], np.float32))
            self._is_y_down = lighting.is_y_down
        self._uploaded = viewpoint, lighting
        self.viewpoint, self.headlit = viewpoint, lighting.headlit

    def set_background(self, color: Rgba) -> None:
        """Say what the view is drawn on, which sets the weight of its text."""
        if color != self._background:
            self._gpu.write(self._uniform, _BACKGROUND_OFFSET, np.array(color, np.float32))
            self._background = color

    @property
    def setting(self) -> object:
        """All that bears on the picture but is in no row. It compares by value."""
        return self._uploaded, self._background, self.features()

    def features(self, headlit: bool = False, has_surfaces: bool = False) -> Features:
        """What the view needs of a pass's pipelines, with what the pass itself needs."""
        return Features(headlit, bool(self.table.clip_planes), has_surfaces, self.viewpoint.is_mirrored)

    def bind(
        self, nearer: wgpu.GPUTextureView | None = None, front: wgpu.GPUTextureView | None = None
    ) -> wgpu.GPUBindGroup:
        """A new bind group 0. While it peels, the colour pass draws from behind `nearer` depths to `front` ones."""
        layouts = self._gpu.layouts
        buffers = self._uniform, self._transforms.buffer, self._materials.buffer
        textures = self._poses.view, self._row_data.view, front or self._farthest, nearer or self._nearest
        return layouts.bind(layouts.view, *buffers, *textures)

    def _transform_records(self, span: slice) -> Array:
        world, slots, metadata = self.table.world[span], self.table.drawable[span], self.table.drawables.metadata
        records = np.empty((len(world), 4, 4), np.float32)
        records[:, :3] = world
        translations, origins = world[:, :3, 3], metadata["origin"].take(slots, 0)
        if origins.any():
            translations = translations + matrices.apply(world[:, :3, :3], origins)
        records[:, :3, 3], records[:, 3, :3] = matrices.split(translations)
        records[:, 3, 3] = metadata["screen_size"].take(slots)
        return records

    def _material_records(self, span: slice) -> Array:
        table = self.table
        material = table.materials.metadata.take(table.material[span])
        records = np.zeros((len(material), _MATERIAL_BYTES // 4), np.float32)
        records[:, :4], records[:, 4] = material["color"], table.alpha[span]
        records[:, 5], records[:, 6] = hit_thresholds(material, table.alpha[span]), material["cutoff"]
        words = records.view(np.uint32)
        words[:, 7], words[:, 8] = material["flags"], table.scope[span]
        words[:, 9], words[:, 10] = self._row_data.places(span)
        words[:, 11] = table.first_pose_texel[span]
        if table.has_finishes:
            words[:, 7] |= table.model[span].astype(np.uint32) << MODEL_SHIFT
            words[:, 12:] = material["factors"]
        return words
