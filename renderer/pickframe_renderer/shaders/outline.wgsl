// From a mask to a line, by a separable distance transform: along the rows, and then down the columns.
// A pixel's coverage places the edge within it, which antialiases the line. Each step draws rectangles.
// WIDTH is the line's, in pixels, and REACH is that rounded up.

struct Patch {
    @builtin(position) position: vec4f,
    @location(0) texel: vec2f,
    @location(1) @interpolate(flat, either) color: vec4f,
}

@vertex
fn corner(
    @builtin(vertex_index) number: u32,
    @location(0) clip: vec4f,
    @location(1) texels: vec4f,
    @location(2) color: vec4f,
) -> Patch {
    let is_far = vec2u(number & 1u, number & 2u) != vec2u(0u);
    return Patch(vec4f(select(clip.xy, clip.zw, is_far), 0.0, 1.0), select(texels.xy, texels.zw, is_far), color);
}

@group(0) @binding(0) var samples: texture_multisampled_2d<f32>;

// A pass's own resolve visits the whole target, of which scattered things fill little.
@fragment
fn resolve(in: Patch) -> @location(0) vec4f {
    var sum = vec4f(0.0);
    for (var number = 0; number < 4; number++) {
        sum += textureLoad(samples, vec2i(in.texel), number);
    }
    return sum / 4.0;
}

@group(0) @binding(0) var source: texture_2d<f32>;

// The coverage of the row's nearest covered pixel, how far that is, and the mask's green here.
@fragment
fn across(in: Patch) -> @location(0) vec4f {
    let here = vec2i(in.texel);
    let own = textureLoad(source, here, 0);
    var nearest = vec2f(own.r, 0.0);
    for (var x = 1; x <= REACH; x++) {
        let cover = max(textureLoad(source, here - vec2i(x, 0), 0).r, textureLoad(source, here + vec2i(x, 0), 0).r);
        nearest = select(nearest, vec2f(cover, f32(x) / 255.0), nearest.x == 0.0);
    }
    return vec4f(nearest, own.g, 0.0);
}

fn line_from(nearest: vec4f, y: i32) -> f32 {
    return select(0.0, WIDTH + nearest.r - length(vec2f(nearest.g * 255.0, f32(y))), nearest.r > 0.0);
}

@fragment
fn down(in: Patch) -> @location(0) vec4f {
    let here = vec2i(in.texel);
    let own = textureLoad(source, here, 0);
    var alpha = line_from(own, 0);
    for (var y = 1; y <= REACH; y++) {
        alpha = max(alpha, line_from(textureLoad(source, here - vec2i(0, y), 0), y));
        alpha = max(alpha, line_from(textureLoad(source, here + vec2i(0, y), 0), y));
    }
    // A pixel on the edge already holds some background. Squaring keeps that from showing as a seam.
    return in.color * saturate(alpha) * (1.0 - own.b * own.b);
}
