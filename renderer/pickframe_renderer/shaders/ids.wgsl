// The ID pass. A pixel gets: item + 1 (0 is the background), triangle, depth.

struct Ids {
    @location(0) ids: vec4u,
    @builtin(frag_depth) depth: f32,
}

fn can_be_hit(in: Fragment) -> bool {
    // The allowance keeps interpolation's rounding from cutting holes where alpha equals pick_alpha.
    return paint(in).a + 1e-5 >= in.alphas.y && depth_of(in) >= 0.0;
}

@fragment
fn ids(in: Fragment, @builtin(front_facing) counter_clockwise: bool) -> Ids {
    if !(can_be_hit(in) && is_kept(in, counter_clockwise)) {
        discard;
    }
    let depth = depth_of(in);
    return Ids(vec4u(in.ids.x + 1u, in.ids.y, bitcast<u32>(depth), 0u), depth);
}

// Selecting through things: every item with a pixel inside the lasso marks itself, hidden or not.
@group(3) @binding(0) var lasso: texture_2d<u32>;
@group(3) @binding(1) var<storage, read_write> marks: array<u32>;

@fragment
fn mark(in: Fragment) -> @location(0) vec4u {
    let inside = textureLoad(lasso, vec2i(in.position.xy), 0).x != 0u;
    if can_be_hit(in) && inside && (KIND < POINTS || is_kept(in, true)) {
        marks[in.ids.x] = 1u;
    }
    return vec4u(0u);
}
