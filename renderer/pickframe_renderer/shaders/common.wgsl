// The bindings and structures that every pass and every drawable share. Group 1 belongs to the drawable.
//
// Never branch or loop on a field of `view`. Mesa's software Vulkan then specialises the shader again for
// every draw, which costs more than the rest of a pick. Use select(), or pass the value on as a varying.

// Bits of MaterialData.flags. The vertex stage adds the last three, and the item's own bits.
const UNLIT = 1u;
const DOUBLE_SIDED = 2u;
const DEPTH_BIASED = 4u;
const MIRRORED = 8u;
const REST_NORMAL = 16u; // a user's shader may have bent the surface, and has left the normal as it was
const SET_BACK = 32u; // the item is DEPTH_ONLY
// Above those, the row of the model whose own lights shine on this one, or 0.
const MODEL = 0x3fffff00u;
const MODEL_SHIFT = 8u;

// Bits of Item.count_and_flags, above the triangle count.
const DEPTH_ONLY = 0x10000000u; // a layer's first draw, which is there to write its `stack_depth`
const INDEXED = 0x20000000u;
const FRONT_ONLY = 0x40000000u;
const BACK_ONLY = 0x80000000u;

struct Light {
    color: vec3f,
    kind: f32,
    position: vec3f,
    inverse_range: f32,
    to_light: vec3f,
    scope: u32,
    cone: vec2f,
    model: u32, // the row of the model that it is confined to, or 0
}

struct View {
    clip_from_eye: mat4x4f,
    eye_high: vec3f,
    pixel_ratio: f32,
    eye_low: vec3f,
    perspective: f32,
    back: vec3f, // the normal of the planes of depth
    light_count: f32, // of those that no model confines, which come first
    size: vec2f,
    depth_terms: vec2f,
    forward: vec3f, // along the middle ray, which in an oblique view is not against `back`
    all_light_count: f32,
    lights: array<Light, 1000>,
    background: vec4f, // in sRGB; clear where it is not known
    sky_y: f32, // which way along y the environment's top lies: 1 or -1
}

struct Transform {
    // The top three rows of the world matrix. With `low`, the translation keeps about 14 digits.
    x: vec4f,
    y: vec4f,
    z: vec4f,
    low: vec3f,
    screen_size: f32, // logical pixels across a point or a line
}

struct MaterialData {
    color: vec4f,
    node_alpha: f32,
    hit_threshold: f32,
    cutoff: f32, // negative for none
    flags: u32,
    scope: u32,
    planes: u32, // places in `row_data`
    origin: u32,
    first_pose_texel: u32,
    factors: vec4u, // 16 bits each: metalness, roughness, transmission, reflectance; the glow's floats' top halves
}

// One instance of a draw call: some triangles of one element of one row.
struct Item {
    row: u32,
    element: u32,
    first_triangle: u32,
    count_and_flags: u32,
}

// A corner of a surface, in its node's frame.
struct Vertex {
    position: vec3f,
    normal: vec3f, // of any length; zero shades the triangle flat
    uv: vec2f,
    uv2: vec2f,
    color: vec4f, // linear; it multiplies the material's, so give white if there is none
    triangle: u32,
    index: u32,
    mirrored: bool, // whether the drawable has reversed the triangle's winding
    is_displaced: bool,
    has_rest_normal: bool,
}

struct Varyings {
    @builtin(position) @invariant position: vec4f,
    @location(0) color: vec4f,
    @location(1) uv: vec4f, // both sets
    @location(2) normal: vec3f,
    @location(3) from_eye: vec3f,
    @location(4) @interpolate(flat, either) ids: vec4u, // row, element, triangle, item
    @location(5) @interpolate(flat, either) style: vec4u, // flags, scope, light count, planes
    @location(6) @interpolate(flat, either) alphas: vec4f, // the node's, the hit threshold, the cutoff; the texture's layer
    @location(12) weights: vec2f, // of the triangle's second and third corners, if a user's shader displaces it
    // FINISHED: @location(7) @interpolate(flat, either) factors: vec4u,
    // COLORED: @location(8) @interpolate(flat, either) own: vec4u, // from `drawable_flat`
    // CUT: @location(9) @interpolate(perspective, centroid) covered: vec4f, // `from_eye`, within the triangle
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> transforms: array<Transform>;
@group(0) @binding(2) var<storage> materials: array<MaterialData>;
@group(0) @binding(3) var poses: texture_2d<f32>; // joint matrices and morph weights
const POSE_WIDTH = 2048u;

@group(2) @binding(1) var base_sampler: sampler;

// An sRGB colour of one byte a channel, as linear light. The ID pass needs only its alpha, unless a user's shader runs.
fn unpack_color(word: u32) -> vec4f {
    let srgb = unpack4x8unorm(word);
    if !SHADED {
        return srgb;
    }
    let curved = pow((srgb.rgb + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curved, srgb.rgb / 12.92, srgb.rgb <= vec3f(0.04045)), srgb.a);
}
