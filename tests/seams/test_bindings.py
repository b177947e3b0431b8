"""The bindings that docs/architecture.md plans fit a device with WebGPU's default limits."""

import pytest
import wgpu

from pickframe_renderer.resources import bindings
from pickframe_renderer.resources.device import default_gpu

pytestmark = pytest.mark.gpu


def planned_layout(drawable_buffers, last_group):
    gpu = default_gpu()
    groups = [
        bindings.VIEW,
        (bindings.FIRST_STORAGE, *[bindings.STORAGE] * (drawable_buffers - 1)),
        (*bindings.MATERIAL, bindings.UNIFORM),
        last_group,
    ]
    return gpu.device.create_pipeline_layout(bind_group_layouts=[gpu.layouts.create(*group) for group in groups])


@pytest.mark.parametrize("last_group", [bindings.LASSO, bindings.FINISH], ids=["lasso", "finish"])
def test_the_whole_plan_fits_and_one_more_storage_buffer_does_not(last_group):
    assert isinstance(planned_layout(bindings.DRAWABLE_BUFFERS, last_group), wgpu.GPUPipelineLayout)
    with pytest.raises(wgpu.GPUValidationError, match="StorageBuffers"):
        planned_layout(bindings.DRAWABLE_BUFFERS + 1, last_group)


def test_a_drawable_with_too_many_buffers_is_refused_by_name():
    with pytest.raises(ValueError, match="7 storage buffers in one drawable is past the limit of 6"):
        default_gpu().layouts.drawable(7)
