// What both passes share: the bindings, the vertex code, and the rule for a pixel's alpha.
// The constants KIND, SHADED (false in the ID pass), TEXTURED, HEADLIT and WRITES_DEPTH are put in front of this file.
//
// Never branch or loop on a field of `view`. Mesa's software Vulkan then specialises the shader again for
// every draw, which costs more than the rest of a pick. Use select(), or pass the value on as a varying.

const MESH = 0u;
const INSTANCES = 1u;
const POINTS = 2u;
const LINES = 3u;

// Bits of Look.style. The vertex shader adds the others.
const UNLIT = 1u;
const DOUBLE_SIDED = 2u;
const BIASED = 4u;
const MIRRORED = 8u;

// Bits of an item's last word, above its triangle count.
const INDEXED = 0x20000000u;
const FRONT_ONLY = 0x40000000u;
const BACK_ONLY = 0x80000000u;

// Layers, points and lines are drawn this share of their distance nearer, to lie on a surface they touch.
const BIAS = 1.0 / 8192.0;

struct Lamp {
    color: vec3f,
    spread: f32,
    position: vec3f,
    inverse_range: f32,
    back: vec3f,
    scope: u32,
    cone: vec2f,
}

struct View {
    clip_from_eye: mat4x4f,
    eye_high: vec3f,
    pixel_ratio: f32,
    eye_low: vec3f,
    perspective: f32,
    back: vec3f,
    lamp_count: f32,
    size: vec2f,
    depth_terms: vec2f,
    lamps: array<Lamp, 1000>,
}

struct Pose {
    // The top three rows of the world matrix. With `low`, the translation keeps about 14 digits.
    x: vec4f,
    y: vec4f,
    z: vec4f,
    low: vec3f,
    size: f32, // of a point or a line
}

struct Look {
    color: vec4f,
    alpha: f32,
    pick_alpha: f32,
    cutoff: f32,
    style: u32,
    scope: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> poses: array<Pose>;
@group(0) @binding(2) var<storage> looks: array<Look>;

@group(1) @binding(0) var<storage> positions: array<f32>;
@group(1) @binding(1) var<storage> attributes: array<vec4u>; // normal, u, v, colour
@group(1) @binding(2) var<storage> indices: array<u32>;
@group(1) @binding(3) var<storage> cluster_order: array<u32>;
@group(1) @binding(4) var<storage> elements: array<vec4u>;

@group(2) @binding(0) var picture: texture_2d<f32>;
@group(2) @binding(1) var picture_sampler: sampler;

struct Fragment {
    @builtin(position) @invariant position: vec4f,
    @location(0) color: vec4f,
    // For a point or a line, uv is the place in the stroke in radii, and normal holds its length and depth.
    @location(1) uv: vec2f,
    @location(2) normal: vec3f,
    @location(3) from_eye: vec3f,
    @location(4) @interpolate(flat, either) ids: vec4u, // item, triangle, style, scope
    @location(5) @interpolate(flat, either) alphas: vec3f, // of the node, to be picked, to be cut off
    @location(6) @interpolate(flat, either) lamp_count: u32,
}

fn unpack_color(word: u32) -> vec4f {
    let srgb = unpack4x8unorm(word);
    if !SHADED {
        return srgb;
    }
    let curved = pow((srgb.rgb + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curved, srgb.rgb / 12.92, srgb.rgb <= vec3f(0.04045)), srgb.a);
}

fn unpack_normal(word: u32) -> vec3f {
    return vec3f((vec3u(word) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) - 512.0;
}

fn turned(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn measured_from_eye(row: Pose, p: vec3f) -> vec3f {
    let high = vec3f(row.x.w, row.y.w, row.z.w) - view.eye_high;
    // The max() changes no value. It stops a compiler from regrouping the sum, which would lose `low`.
    let origin = max(high, vec3f(-3e38)) + (row.low - view.eye_low);
    return origin + vec3f(dot(row.x.xyz, p), dot(row.y.xyz, p), dot(row.z.xyz, p));
}

fn clip_position(from_eye: vec3f, biased: bool) -> vec4f {
    var clip = view.clip_from_eye * vec4f(from_eye, 1.0);
    let flat_bias = abs(clip.z - view.depth_terms.y) + 1.0 / 256.0;
    clip.z += select(0.0, BIAS, biased) * select(flat_bias, view.depth_terms.x, view.perspective > 0.0);
    return clip;
}

fn mesh_vertex(row: Pose, look: Look, item: vec4u, corner: u32) -> Fragment {
    var out: Fragment;
    var vertex = corner;
    if (item.w & INDEXED) == 0u {
        out.ids.y = cluster_order[item.z + corner / 3u];
        vertex = indices[out.ids.y * 3u + corner % 3u];
    }
    var position = vec3f(positions[vertex * 3u], positions[vertex * 3u + 1u], positions[vertex * 3u + 2u]);
    let packed = attributes[vertex];
    var normal = unpack_normal(packed.x);
    out.uv = bitcast<vec2f>(packed.yz);
    out.color = look.color * unpack_color(packed.w);

    // The rows are scaled to about 1 first, so that their products neither overflow nor vanish.
    let reach = max(abs(row.x.xyz), max(abs(row.y.xyz), abs(row.z.xyz)));
    let unit = 1.0 / max(reach.x, max(reach.y, reach.z));
    let x = row.x.xyz * unit;
    let y = row.y.xyz * unit;
    let z = row.z.xyz * unit;
    var mirrored = dot(x, cross(y, z)) < 0.0;
    if KIND == INSTANCES {
        let place = elements[item.y * 3u];
        let rotation = bitcast<vec4f>(elements[item.y * 3u + 1u]);
        let scale = bitcast<vec3f>(elements[item.y * 3u + 2u].xyz);
        let handedness = sign(scale.x) * sign(scale.y) * sign(scale.z);
        position = turned(rotation, position * scale) + bitcast<vec3f>(place.xyz);
        normal = turned(rotation, normal * (abs(scale.x) / scale) * handedness);
        out.color *= unpack_color(place.w);
        mirrored = mirrored != (handedness < 0.0);
    }
    // By cofactors, so the normal is on the side from which the triangle is counter-clockwise.
    normal = vec3f(dot(cross(y, z), normal), dot(cross(z, x), normal), dot(cross(x, y), normal));
    if SHADED {
        out.normal = normal / max(length(normal), 1e-30);
    }
    out.from_eye = measured_from_eye(row, position);
    out.position = clip_position(out.from_eye, (look.style & BIASED) != 0u);
    out.ids.z = look.style | select(0u, MIRRORED, mirrored) | (item.w & (FRONT_ONLY | BACK_ONLY));
    return out;
}

// A point is a segment of no length. Either is a rectangle on the screen, whose ends `is_kept` rounds off.
fn stroke_vertex(row: Pose, look: Look, item: vec4u, corner: u32) -> Fragment {
    var out: Fragment;
    out.position = vec4f(0.0, 0.0, -1.0, 1.0);
    let element = item.y + corner / 6u;
    let first = elements[element * (KIND - 1u)];
    var start = clip_position(measured_from_eye(row, bitcast<vec3f>(first.xyz)), true);
    var end = start;
    if KIND == LINES {
        end = clip_position(measured_from_eye(row, bitcast<vec3f>(elements[element * 2u + 1u].xyz)), true);
    }
    let past_near = vec2f(start.w - start.z, end.w - end.z);
    if past_near.x < 0.0 && past_near.y < 0.0 {
        return out;
    } else if past_near.x < 0.0 {
        start = mix(start, end, past_near.x / (past_near.x - past_near.y));
    } else if past_near.y < 0.0 {
        end = mix(end, start, past_near.y / (past_near.y - past_near.x));
    }
    let to_pixels = vec3f(view.size / 2.0, 1.0);
    let a = start.xyz / start.w * to_pixels;
    let b = end.xyz / end.w * to_pixels;
    // Nothing is so thin that it could slip between pixel centres.
    let radius = max(row.size * view.pixel_ratio / 2.0, select(0.5, 0.71, KIND == POINTS));
    let span = length(b.xy - a.xy);
    let along = select(vec2f(1.0, 0.0), (b.xy - a.xy) / span, span > 1e-4);

    let bit = 1u << (corner % 6u);
    let at_end = (bit & 0x16u) != 0u;
    let offset = vec2f(select(-1.0, 1.0, at_end), select(-1.0, 1.0, (bit & 0x34u) != 0u));
    let centre = select(a, b, at_end);
    let pixel = centre.xy + radius * (offset.x * along + offset.y * vec2f(-along.y, along.x));
    out.position = vec4f(pixel / to_pixels.xy, min(centre.z, 1.0), 1.0);
    out.uv = offset + vec2f(select(0.0, span / radius, at_end), 0.0);
    out.normal = vec3f(span / radius, out.position.z, 0.0);
    out.color = look.color * unpack_color(first.w);
    out.ids.z = UNLIT | DOUBLE_SIDED;
    return out;
}

// An item is: row, element, first triangle, triangle count and flags.
@vertex
fn vertex(
    @location(0) item: vec4u,
    @builtin(instance_index) number: u32,
    @builtin(vertex_index) corner: u32,
) -> Fragment {
    var out: Fragment;
    // One draw serves items of different lengths; the shorter ones pad with triangles of no area.
    if (item.w & INDEXED) == 0u && corner / 3u >= (item.w & (INDEXED - 1u)) {
        out.position = vec4f(0.0, 0.0, -1.0, 1.0);
        return out;
    }
    let row = poses[item.x];
    let look = looks[item.x];
    if KIND < POINTS {
        out = mesh_vertex(row, look, item, corner);
    } else {
        out = stroke_vertex(row, look, item, corner);
    }
    out.ids.x = number;
    out.ids.w = look.scope;
    out.lamp_count = u32(view.lamp_count);
    out.alphas = vec3f(look.alpha, look.pick_alpha, look.cutoff);
    return out;
}

// The unlit colour and the drawn alpha: node, material, vertex and texture together.
fn paint(in: Fragment) -> vec4f {
    var color = in.color;
    if KIND < POINTS && TEXTURED {
        // Layers and unlit things are text and photos, seen nearly face on, where the usual blend of mip levels looks soft.
        let sharpen = select(0.0, -0.7, (in.ids.z & (BIASED | UNLIT)) != 0u);
        let texel = textureSampleBias(picture, picture_sampler, in.uv, sharpen);
        color *= vec4f(texel.rgb / max(texel.a, 1e-4), texel.a);
    }
    if in.alphas.z >= 0.0 {
        color.a = step(in.alphas.z, color.a + 1e-5);
    }
    return vec4f(color.rgb, color.a * in.alphas.x);
}

// Whether the pixel belongs to the shape at all: the right side of a face, or inside a stroke's round ends.
fn is_kept(in: Fragment, counter_clockwise: bool) -> bool {
    if KIND >= POINTS {
        let beyond = in.uv.x - clamp(in.uv.x, 0.0, in.normal.x);
        return (KIND == LINES && beyond == 0.0) || length(vec2f(beyond, in.uv.y)) <= 1.0;
    }
    let style = in.ids.z;
    if counter_clockwise != ((style & MIRRORED) != 0u) {
        return (style & BACK_ONLY) == 0u;
    }
    return (style & (DOUBLE_SIDED | FRONT_ONLY)) == DOUBLE_SIDED;
}

// OpenGL squeezes clip depth through -1..1, which loses the digits of far things. There it is worked out again.
fn depth_of(in: Fragment) -> f32 {
    if !WRITES_DEPTH {
        return in.position.z;
    }
    let bias = select(0.0, BIAS, (in.ids.z & BIASED) != 0u);
    let of_face = view.depth_terms.x * (1.0 + bias) * in.position.w + view.depth_terms.y;
    return select(in.position.z, select(of_face, in.normal.y, KIND >= POINTS), view.perspective > 0.0);
}
