// The unlit colour of a fragment: material, vertex and texture together. Both passes take their alpha from here.

fn base_color(in: Varyings) -> vec4f {
    var color = in.color;
    if IS_SURFACE && TEXTURED {
        // Layers and unlit things are text and photos, seen nearly face on, where the usual blend of mip levels looks soft.
        let mip_bias = select(0.0, -0.7, (in.style.x & (DEPTH_BIASED | UNLIT)) != 0u);
        let texel = textureSampleBias(base_texture, base_sampler, in.uv, mip_bias);
        color *= vec4f(texel.rgb / max(texel.a, 1e-4), texel.a);
    }
    return color;
}
