// The colour pass. Colours are linear and premultiplied; the target encodes them as sRGB.
// `shade` comes from plain.wgsl or finish.wgsl.

struct Shaded {
    color: vec4f,
    opacity: f32, // the colour's alpha, unless that is of one channel alone
}

fn drawn_color(in: Varyings, front_facing: bool) -> vec4f {
    var color = base_color(in, front_facing);
    if in.alphas.z >= 0.0 {
        color.a = step(in.alphas.z, color.a);
    }
    color.a *= in.alphas.x;
    return color;
}

// What has both solid and translucent pixels is drawn twice: the solid ones write depth, and the rest are sorted.
// Mip levels thin a solid texel a little if there is a clear one near it.
const SOLID_ALPHA = 0.98;

// Sorting whole items cannot order those that cross, so each pixel's nearest blended surfaces are peeled off one by one,
// and then drawn from far to near. These hold the bits of the `stack_depth` of one peel, and of the peel before it.
@group(0) @binding(5) var front_depths: texture_2d<u32>;
@group(0) @binding(6) var nearer_depths: texture_2d<u32>;
const FAINTEST_FRONT = 0.05; // the default `pick_alpha`, so that the surface drawn last is the one that is hit

// A texture of one texel stands for the same depth everywhere.
fn peeled_depth(depths: texture_2d<u32>, in: Varyings) -> f32 {
    return bitcast<f32>(textureLoad(depths, min(vec2u(in.position.xy), textureDimensions(depths) - 1u), 0).x);
}

fn is_in_peel(in: Varyings) -> bool {
    if !IS_PEELED {
        return true;
    }
    let depth = fragment_depth(in);
    // A driver may give the depth at one of the samples, as SwiftShader does. The varyings are at the centre.
    let clip = clip_position(in.from_eye, (in.style.x & DEPTH_BIASED) != 0u);
    let off_centre = abs(select(drawable_perspective_depth(in), clip.z / clip.w, IS_SURFACE) - depth);
    // Two triangles of one surface meet within a pixel, and each extends its own plane to the pixel's centre.
    let allowance = min(0.1 * fwidth(depth) + off_centre, 0.5 * fwidth(depth)) + 2e-7 * depth;
    let beyond = peeled_depth(front_depths, in) - depth;
    // Over the front are the layers of its stack, faint things, and edges that miss the pixel's centre.
    let is_over = beyond < -allowance || (in.style.x & DEPTH_BIASED) != 0u;
    let is_between = beyond <= allowance && peeled_depth(nearer_depths, in) - depth > allowance;
    return is_between && select(DRAWS_FRONT, DRAWS_OVER, is_over);
}

fn is_drawn_now(in: Varyings, front_facing: bool, alpha: f32) -> bool {
    let is_in_part = select(DRAWS_TRANSLUCENT && alpha > 0.0, DRAWS_SOLID, alpha >= SOLID_ALPHA);
    return is_in_peel(in) && is_in_part && exists(in, front_facing);
}

struct FrontDepth {
    @location(0) bits: u32,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn front_depth(in: Varyings, @builtin(front_facing) front_facing: bool) -> FrontDepth {
    let is_seen = drawn_color(in, front_facing).a >= FAINTEST_FRONT - 1e-5;
    if !is_in_peel(in) || !is_seen || !exists(in, front_facing) || fragment_depth(in) < 0.0 {
        discard;
    }
    let depth = stack_depth(in, DEPTH_BIASED);
    return FrontDepth(bitcast<u32>(depth), depth);
}

// With no discard, the GPU can test depth before it shades.
@fragment
fn opaque(in: Varyings) -> @location(0) vec4f {
    return shade(in, true).color;
}

@fragment
fn two_sided(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    return shade(in, front_facing).color;
}

@fragment
fn masked(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let shaded = shade(in, front_facing);
    if !is_drawn_now(in, front_facing, shaded.opacity) {
        discard;
    }
    return shaded.color;
}

struct WithDepth {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn with_depth(in: Varyings, @builtin(front_facing) front_facing: bool) -> WithDepth {
    // This one depth stands for all the pixel's samples, and a steep layer must not hide its own farther ones.
    let spread = select(0.0, 0.5 * fwidth(fragment_depth(in)), (in.style.x & SET_BACK) != 0u);
    let shaded = shade(in, front_facing);
    let out = WithDepth(shaded.color, max(stack_depth(in, SET_BACK) - spread, 0.0));
    if !is_drawn_now(in, front_facing, shaded.opacity) || fragment_depth(in) < 0.0 {
        discard;
    }
    return out;
}
