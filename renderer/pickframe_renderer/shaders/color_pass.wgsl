// The colour pass. Colours are linear and premultiplied; the target encodes them as sRGB.
// `shade` comes from plain.wgsl or finish.wgsl.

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

fn is_drawn_now(alpha: f32) -> bool {
    return select(DRAWS_TRANSLUCENT && alpha > 0.0, DRAWS_SOLID, alpha >= SOLID_ALPHA);
}

// With no discard, the GPU can test depth before it shades.
@fragment
fn opaque(in: Varyings) -> @location(0) vec4f {
    return shade(in, true);
}

@fragment
fn two_sided(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    return shade(in, front_facing);
}

@fragment
fn masked(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let color = shade(in, front_facing);
    if !exists(in, front_facing) || !is_drawn_now(color.a) {
        discard;
    }
    return color;
}

struct WithDepth {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn with_depth(in: Varyings, @builtin(front_facing) front_facing: bool) -> WithDepth {
    let out = WithDepth(shade(in, front_facing), fragment_depth(in));
    if !exists(in, front_facing) || !is_drawn_now(out.color.a) || out.depth < 0.0 {
        discard;
    }
    return out;
}
