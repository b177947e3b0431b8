// The lasso's pass. Each triangle that is found inside sets its bit in its item's word of `marks`.
//
// A texel of the lasso is 0 outside it. Inside, it is one more than the bits of the farthest depth that counts.
// The first texels are a header: the x and y of the texel under the viewport's corner, whether back faces count,
// and how many triangles each `thin_vertex` tests.
const LASSO_HEADER = 4.0;
const THIN_INRADIUS = 0.71; // pixels; a triangle that holds a larger circle covers a pixel's centre

@group(3) @binding(0) var lasso: texture_2d<u32>;
@group(3) @binding(1) var<storage, read_write> marks: array<atomic<u32>>;

fn is_in_lasso(texel: vec2i, depth: f32) -> bool {
    return textureLoad(lasso, texel, 0).x - 1u <= bitcast<u32>(abs(depth));
}

fn lasso_header(place: i32) -> f32 {
    return f32(bitcast<i32>(textureLoad(lasso, vec2i(place, 0), 0).x));
}

// In this pass, `ids.z` holds the bits to set.
fn set_mark(in: Varyings) {
    atomicOr(&marks[in.ids.w], in.ids.z);
}

@vertex
fn mark_vertex(@location(0) words: vec4u, @builtin(instance_index) n: u32, @builtin(vertex_index) corner: u32) -> Varyings {
    var out = item_vertex(words, n, corner);
    out.ids.z = 1u << (corner / 3u % 32u);
    return out;
}

// Marks whatever has a pixel in the lasso, even if it faces away.
@fragment
fn mark(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4u {
    let is_there = select(drawable_covers(in, true), !is_clipped(in.style.w, in.from_eye), IS_SURFACE);
    if can_be_hit(in, front_facing) && is_in_lasso(vec2i(in.position.xy), fragment_depth(in)) && is_there {
        set_mark(in);
    }
    return vec4u(0u);
}

// A vertex's place among the lasso's texels, and its depth.
fn lasso_place(in: Varyings, origin: vec2f) -> vec3f {
    let place = in.position.xyz / in.position.w;
    return vec3f((place.xy * vec2f(0.5, -0.5) + 0.5) * view.size + origin, place.z);
}

// Whether a triangle has an area, and unless back faces count, shows a side that is drawn.
fn shows_a_side(in: Varyings, corners: mat3x3f) -> bool {
    let edge = corners[1] - corners[0];
    let unit = 1.0 / max(abs(edge.x) + abs(edge.y) + abs(edge.z), 1e-30);
    let normal = cross(edge * unit, (corners[2] - corners[0]) * unit);
    let facing = -dot(normal, normalize(select(view.forward, corners[0], view.perspective > 0.0)));
    let is_seen = abs(facing) > 1e-4 * length(normal) && drawable_covers(in, facing > 0.0);
    return length(normal) > 0.0 && (is_seen || lasso_header(2) != 0.0);
}

// A thin triangle may pass between the pixels' centres, so it is drawn as one point instead. This walks its
// longest median a pixel at a time, and puts the point at the first place that is in the lasso and is not cut off.
fn thin_point(a: Varyings, b: Varyings, c: Varyings) -> Varyings {
    var out = a;
    out.position = CLIPPED;
    let w = vec3f(a.position.w, b.position.w, c.position.w);
    let corners = mat3x3f(a.from_eye, b.from_eye, c.from_eye);
    let origin = vec2f(lasso_header(0), lasso_header(1));
    let places = mat3x3f(lasso_place(a, origin), lasso_place(b, origin), lasso_place(c, origin));
    let ab = places[1].xy - places[0].xy;
    let ac = places[2].xy - places[0].xy;
    let sides = vec3f(length(ac - ab), length(ac), length(ab));
    let is_thin = abs(ab.x * ac.y - ab.y * ac.x) < THIN_INRADIUS * (sides.x + sides.y + sides.z) + 1e-6;
    if !(is_thin && all(w > vec3f(0.0)) && shows_a_side(a, corners)) {
        return out;
    }
    // Barycentric weights on the screen, from the corner opposite the shortest side to the middle of that side.
    let tip = select(select(vec3f(0, 0, 1), vec3f(0, 1, 0), sides.y < sides.z), vec3f(1, 0, 0), all(sides.xx < sides.yz));
    let median = 0.5 - 1.5 * tip;
    let start = places * tip;
    let along = places * median;
    let steps = max(ceil(length(along.xy)), 1.0);
    let low = vec2f(LASSO_HEADER, 0.0);
    let high = vec2f(textureDimensions(lasso));
    let pace = select(along.xy / steps, vec2f(1e-9), abs(along.xy) < vec2f(1e-9));
    let enters = min((low - start.xy) / pace, (high - start.xy) / pace);
    let leaves = max((low - start.xy) / pace, (high - start.xy) / pace);
    let first = max(floor(max(enters.x, enters.y)), 0.0);
    let count = i32(clamp(min(steps, min(leaves.x, leaves.y)) - first + 0.999, 0.0, high.x + high.y));
    for (var i = 0; i < count; i++) {
        let share = (first + f32(i) + 2.0 / 3.0) / steps; // a single step lands on the centroid
        let place = start + share * along;
        let uneven = (tip + share * median) / w;
        let weights = uneven / (uneven.x + uneven.y + uneven.z);
        let is_in_view = all(place >= vec3f(low, 0.0)) && all(place.xy < high) && place.z <= 1.0;
        if is_in_view && is_in_lasso(vec2i(place.xy), place.z) && !is_clipped(a.style.w, corners * weights) {
            let pixel = floor(place.xy) + 0.5 - origin;
            out.position = vec4f((pixel / view.size - 0.5) * vec2f(2.0, -2.0), 0.5, 1.0);
            out.color = mat3x4f(a.color, b.color, c.color) * weights;
            out.uv = mat3x4f(a.uv, b.uv, c.uv) * weights;
            out.from_eye = corners * weights;
            break;
        }
    }
    return out;
}

// One point marks all the thin triangles that are found in a short run, which also share the reading of their row.
@vertex
fn thin_vertex(@location(0) words: vec4u, @builtin(instance_index) n: u32, @builtin(vertex_index) run: u32) -> Varyings {
    let item = item_of(words);
    let transform = transforms[item.row];
    let material = materials[item.row];
    let span = u32(lasso_header(3));
    let end = min((run + 1u) * span, item.count_and_flags & (DEPTH_ONLY - 1u));
    var out: Varyings;
    out.position = CLIPPED;
    var bits = 0u;
    for (var triangle = run * span; triangle < end; triangle++) {
        let a = row_vertex(transform, material, words, n, 3u * triangle);
        let b = row_vertex(transform, material, words, n, 3u * triangle + 1u);
        let c = row_vertex(transform, material, words, n, 3u * triangle + 2u);
        let point = thin_point(a, b, c);
        if point.position.z != CLIPPED.z {
            out = point;
            bits |= 1u << (triangle % 32u);
        }
    }
    out.ids.z = bits;
    return out;
}

@fragment
fn mark_thin(in: Varyings) -> @location(0) vec4u {
    if base_color(in, true).a >= in.alphas.y {
        set_mark(in);
    }
    return vec4u(0u);
}
