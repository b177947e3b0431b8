"""How finely a driver places vertices. WebGPU does not say, so it is measured, with none of the product's code."""

import functools

import wgpu

_ROWS = 16
# In line n of a picture one pixel wide, a triangle reaches nearly 2^-(n + 1) of a pixel past the pixel's centre.
_WGSL = f"""
@vertex fn corner(@builtin(vertex_index) corner: u32, @builtin(instance_index) line: u32) -> @builtin(position) vec4f {{
    let edge = 0.9 / f32(1u << line);
    let corners = array(vec2f(edge, 0.0), vec2f(edge, 1.0), vec2f(-1.0, 0.5));
    return vec4f(corners[corner].x, (f32(line) + corners[corner].y) * 2.0 / {_ROWS} - 1.0, 0.0, 1.0);
}}
@fragment fn white() -> @location(0) vec4f {{ return vec4f(1.0); }}
"""


@functools.cache
def subpixel_bits(device):
    """The bits below the pixel: 8 on Mesa's software drivers, and 4 on SwiftShader."""
    module, size = device.create_shader_module(code=_WGSL), (1, _ROWS, 1)
    pipeline = device.create_render_pipeline(
        layout="auto", vertex={"module": module}, fragment={"module": module, "targets": [{"format": "r8unorm"}]}
    )
    usage = wgpu.TextureUsage.RENDER_ATTACHMENT | wgpu.TextureUsage.COPY_SRC
    texture, encoder = device.create_texture(size=size, format="r8unorm", usage=usage), device.create_command_encoder()
    target = {"view": texture.create_view(), "load_op": "clear", "store_op": "store"}
    render = encoder.begin_render_pass(color_attachments=[target])
    render.set_pipeline(pipeline)
    render.draw(3, _ROWS)
    render.end()
    device.queue.submit([encoder.finish()])
    return bytes(device.queue.read_texture({"texture": texture}, {"bytes_per_row": 1}, size)).count(255)


def extra_snap(device):
    """How many pixels farther an edge may be from its true place than with Mesa's 8 bits. There it is 0."""
    return max(2 ** -subpixel_bits(device) - 2**-8, 0)
