// A base colour texture that is one layer of an array. OpenGL cannot bind a lone texture as an array.

@group(2) @binding(0) var base_texture: texture_2d_array<f32>;

fn sample_base(in: Varyings, mip_bias: f32) -> vec4f {
    return textureSampleBias(base_texture, base_sampler, in.uv.xy, i32(in.alphas.w), mip_bias);
}
