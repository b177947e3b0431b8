// Frustum culling on the GPU. For each frustum it writes a mask, with a bit for each element or cluster.
// The drawable declares its buffers from binding 3 on, and defines:
//   fn may_touch(frustum: Frustum, number: u32) -> bool

const ROUNDING = 1e-6;

struct Job {
    centre: vec3f, // with `half`, the AABB of the instances' mesh
    count: u32,
    half: vec3f,
    words: u32, // in one frustum's mask
    first_triangle: u32,
    end_triangle: u32,
}

// Six planes that face inwards, one in each column.
struct Frustum {
    sides: mat4x4f,
    caps: mat2x4f,
}

// How far something reaches inside each of the planes.
struct Reach {
    sides: vec4f,
    caps: vec2f,
}

@group(0) @binding(0) var<storage> job: Job;
@group(0) @binding(1) var<storage> frusta: array<Frustum>;
@group(0) @binding(2) var<storage, read_write> masks: array<u32>;

fn distances(frustum: Frustum, position: vec3u) -> Reach {
    let point = vec4f(bitcast<vec3f>(position), 1.0);
    let slack = dot(abs(point.xyz), vec3f(ROUNDING));
    return Reach(point * frustum.sides + slack, point * frustum.caps + slack);
}

fn either(a: Reach, b: Reach) -> Reach {
    return Reach(max(a.sides, b.sides), max(a.caps, b.caps));
}

fn is_inside(reach: Reach) -> bool {
    return all(reach.sides >= vec4f()) && all(reach.caps >= vec2f());
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let words = job.words;
    if id.x >= words {
        return;
    }
    let frustum = frusta[id.y];
    let count = min(job.count - id.x * 32u, 32u);
    var mask = 0u;
    for (var bit = 0u; bit < count; bit++) {
        mask |= u32(may_touch(frustum, id.x * 32u + bit)) << bit;
    }
    masks[id.y * words + id.x] = mask;
}
