// One triangle over a whole viewport: to fill a view's background, to resolve the frame, or to copy it to its target.

fn corner_of(corner: u32) -> vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

struct Colored {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) color: vec4f,
}

@vertex
fn colored(@builtin(vertex_index) corner: u32, @location(0) color: vec4f) -> Colored {
    return Colored(corner_of(corner), color);
}

@fragment
fn fill(in: Colored) -> @location(0) vec4f {
    return in.color;
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return corner_of(corner);
}

@group(0) @binding(0) var samples: texture_multisampled_2d<f32>;

@fragment
fn resolve(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = vec2i(position.xy);
    let sum = textureLoad(samples, at, 0) + textureLoad(samples, at, 1);
    return (sum + textureLoad(samples, at, 2) + textureLoad(samples, at, 3)) / 4.0;
}

@group(0) @binding(0) var frame: texture_2d<f32>;

@fragment
fn copy(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return textureLoad(frame, vec2i(position.xy), 0);
}

// For a target that holds sRGB bytes but does not encode them itself.
@fragment
fn encode(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let color = textureLoad(frame, vec2i(position.xy), 0);
    let light = color.rgb / max(color.a, 1e-4);
    let srgb = select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
    return vec4f(srgb * color.a, color.a);
}
