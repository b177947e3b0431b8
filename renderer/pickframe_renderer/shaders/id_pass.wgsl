// The ID pass. A pixel gets the row (0 is the background), the element, the depth's bits, and the triangle plus one.

struct Ids {
    @location(0) ids: vec4u,
    @builtin(frag_depth) depth: f32,
}

fn can_be_hit(in: Varyings, front_facing: bool) -> bool {
    return base_color(in, front_facing).a >= in.alphas.y && fragment_depth(in) >= 0.0;
}

fn identify(in: Varyings, front_facing: bool) -> Ids {
    if !(can_be_hit(in, front_facing) && exists(in, front_facing)) {
        discard;
    }
    let depth = fragment_depth(in);
    return Ids(vec4u(in.ids.xy, bitcast<u32>(depth), in.ids.z + 1u), stack_depth(in, SET_BACK));
}

@fragment
fn ids(in: Varyings, @builtin(front_facing) front_facing: bool) -> Ids {
    return identify(in, front_facing);
}

// The CPU cannot work out where a user's shader has put a triangle, so a second target holds the surface: u, v,
// the distance along the view, and the normal in octahedral form. It is all zero for anything else.
struct IdsAndSurface {
    @location(0) ids: vec4u,
    @location(1) surface: vec4u,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn ids_and_surface(in: Varyings, @builtin(front_facing) front_facing: bool) -> IdsAndSurface {
    var surface = vec4u(0u);
    if DISPLACES {
        var n = select(shading_normal(in, front_facing), face_normal(in), (in.style.x & REST_NORMAL) != 0u);
        n /= abs(n.x) + abs(n.y) + abs(n.z);
        let folded = (1.0 - abs(n.yx)) * select(vec2f(-1.0), vec2f(1.0), n.xy >= vec2f(0.0));
        let normal = pack2x16unorm(select(folded, n.xy, n.z >= 0.0) * 0.5 + 0.5) | 1u;
        surface = vec4u(bitcast<vec3u>(vec3f(in.uv.xy, -dot(in.from_eye, view.back))), normal);
    }
    let found = identify(in, front_facing);
    return IdsAndSurface(found.ids, surface, found.depth);
}

// Selecting through things: every item with a pixel inside the lasso marks itself, hidden or facing away.
// A texel of the lasso is 0 outside it. Inside, it is one more than the bits of the farthest depth that counts.
@group(3) @binding(0) var lasso: texture_2d<u32>;
@group(3) @binding(1) var<storage, read_write> marks: array<u32>;

@fragment
fn mark(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4u {
    let inside = textureLoad(lasso, vec2i(in.position.xy), 0).x - 1u <= bitcast<u32>(abs(fragment_depth(in)));
    let is_there = select(drawable_covers(in, true), !is_clipped(in.style.w, in.from_eye), IS_SURFACE);
    if can_be_hit(in, front_facing) && inside && is_there {
        marks[in.ids.w] = 1u;
    }
    return vec4u(0u);
}
