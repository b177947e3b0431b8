// The view's float texture, which holds what only a few rows need: clipping planes, and a user's shader's origins.

@group(0) @binding(4) var row_data: texture_2d<f32>;

fn row_texel(place: u32) -> vec4f {
    return textureLoad(row_data, vec2u(place % 1024u, place / 1024u), 0);
}

// How far inside a plane a point is. Rounding must not cut off what lies in the plane itself.
fn inside_by(plane: vec4f, from_eye: vec3f) -> f32 {
    return dot(plane, vec4f(from_eye, 1.0)) + 1e-6 * dot(abs(plane.xyz), abs(from_eye));
}

// The texel at `planes` holds their number, and they follow it, relative to the eye. Texel 0 is all zero.
fn is_clipped(planes: u32, from_eye: vec3f) -> bool {
    var least = 0.0;
    if HAS_PLANES {
        let count = u32(row_texel(planes).x);
        for (var i = 1u; i <= count; i++) {
            least = min(least, inside_by(row_texel(planes + i), from_eye));
        }
    }
    return least < 0.0;
}

// The shares of the way from start to end between which a segment is kept. If none of it is, x is above y.
fn kept_span(planes: u32, start: vec3f, end: vec3f) -> vec2f {
    var span = vec2f(0.0, 1.0);
    let count = u32(row_texel(planes).x);
    for (var i = 1u; i <= count; i++) {
        let plane = row_texel(planes + i);
        let a = inside_by(plane, start);
        let b = inside_by(plane, end);
        if a < 0.0 && b < 0.0 {
            span = vec2f(2.0, -1.0);
        } else if a < 0.0 {
            span.x = max(span.x, a / (a - b));
        } else if b < 0.0 {
            span.y = min(span.y, a / (a - b));
        }
    }
    return span;
}
