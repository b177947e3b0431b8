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
// the distance along the view, and the normal in octahedral form. It is all zero for anything else. WebGPU allows a
// pixel no more bytes, so the lowest byte of u, of v and of the normal together hold the barycentric coordinates.
struct IdsAndSurface {
    @location(0) ids: vec4u,
    @location(1) surface: vec4u,
    @builtin(frag_depth) depth: f32,
}

// Two numbers from 0 to 1, in 12 bits each. The steps are even in number, so that a half is exact.
fn pack_pair(pair: vec2f) -> u32 {
    let steps = vec2u(round(saturate(pair) * 4094.0));
    return steps.x | (steps.y << 12u);
}

@fragment
fn ids_and_surface(in: Varyings, @builtin(front_facing) front_facing: bool) -> IdsAndSurface {
    var surface = vec4u(0u);
    if DISPLACES {
        var n = select(shading_normal(in, front_facing), face_normal(in), (in.style.x & REST_NORMAL) != 0u);
        n /= abs(n.x) + abs(n.y) + abs(n.z);
        let folded = (1.0 - abs(n.yx)) * select(vec2f(-1.0), vec2f(1.0), n.xy >= vec2f(0.0));
        let normal = pack_pair(select(folded, n.xy, n.z >= 0.0) * 0.5 + 0.5);
        let weights = (vec3u(pack_pair(in.weights)) >> vec3u(0u, 8u, 16u)) & vec3u(255u);
        let uv = (bitcast<vec2u>(in.uv.xy) + 128u) & vec2u(~255u);
        surface = vec4u(uv | weights.xy, bitcast<u32>(-dot(in.from_eye, view.back)), (normal << 8u) | weights.z);
    }
    let found = identify(in, front_facing);
    return IdsAndSurface(found.ids, surface, found.depth);
}
