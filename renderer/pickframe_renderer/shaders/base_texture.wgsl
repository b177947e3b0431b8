// A base colour texture that has a binding to itself.

@group(2) @binding(0) var base_texture: texture_2d<f32>;

fn sample_base(in: Varyings, mip_bias: f32) -> vec4f {
    return textureSampleBias(base_texture, base_sampler, in.uv.xy, mip_bias);
}
