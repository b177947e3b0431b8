// The mask of one outline. Red covers what the line goes round. Green covers what it must not lie on, which is that
// and whatever has an outline of its own farther in. Any other item erases both where it hides them.

@group(3) @binding(0) var<storage> item_marks: array<u32>; // a byte of red and one of green

const FAINTEST = 0.1; // of a texture's or a paint's alpha; anything clearer is not part of an outlined thing
const HIDING = 0.5; // what is behind anything clearer is still seen

fn mask_of(in: Varyings, front_facing: bool) -> vec4f {
    let marks = unpack4x8unorm(item_marks[in.ids.w]);
    var alpha = base_color(in, front_facing).a;
    if in.alphas.z >= 0.0 {
        alpha = step(in.alphas.z, alpha);
    }
    var cover = 1.0;
    // The edges of glyphs are in their alpha, which the samples do not see.
    // COLORED: cover = saturate(2.0 * alpha / max(fwidth(alpha), 1e-4));
    let is_seen = select(alpha * in.alphas.x >= HIDING, alpha > FAINTEST * in.color.a, marks.g > 0.0);
    if !is_seen || !exists(in, front_facing) || fragment_depth(in) < 0.0 {
        discard;
    }
    return vec4f(marks.rg, 0.0, 1.0) * cover;
}

// With no discard, the GPU can test depth before it shades.
@fragment
fn opaque_mask(in: Varyings) -> @location(0) vec4f {
    return unpack4x8unorm(item_marks[in.ids.w]);
}

@fragment
fn mask(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    return mask_of(in, front_facing);
}

struct MaskWithDepth {
    @location(0) mask: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn mask_with_depth(in: Varyings, @builtin(front_facing) front_facing: bool) -> MaskWithDepth {
    return MaskWithDepth(mask_of(in, front_facing), stack_depth(in, SET_BACK));
}
