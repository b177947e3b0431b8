// The ID pass. A pixel gets the row (0 is the background), the element, the depth's bits, and the triangle plus one.

struct Ids {
    @location(0) ids: vec4u,
    @builtin(frag_depth) depth: f32,
}

fn can_be_hit(in: Varyings) -> bool {
    return base_color(in).a >= in.alphas.y && fragment_depth(in) >= 0.0;
}

@fragment
fn ids(in: Varyings, @builtin(front_facing) front_facing: bool) -> Ids {
    if !(can_be_hit(in) && drawable_covers(in, front_facing)) {
        discard;
    }
    let depth = fragment_depth(in);
    return Ids(vec4u(in.ids.xy, bitcast<u32>(depth), in.ids.z + 1u), depth);
}

// Selecting through things: every item with a pixel inside the lasso marks itself, hidden or facing away.
// A texel of the lasso is 0 outside it. Inside, it is one more than the bits of the farthest depth that counts.
@group(3) @binding(0) var lasso: texture_2d<u32>;
@group(3) @binding(1) var<storage, read_write> marks: array<u32>;

@fragment
fn mark(in: Varyings) -> @location(0) vec4u {
    let inside = textureLoad(lasso, vec2i(in.position.xy), 0).x - 1u <= bitcast<u32>(abs(fragment_depth(in)));
    if can_be_hit(in) && inside && (IS_SURFACE || drawable_covers(in, true)) {
        marks[in.ids.w] = 1u;
    }
    return vec4u(0u);
}
