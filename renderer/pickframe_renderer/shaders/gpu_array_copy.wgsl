// Copies a GpuArray's positions into a drawable's own buffer. A gap becomes NaN, whose bits the vertex stage tests.
//
// With `const HAS_PIVOT`, the records are those of instances whose mesh is stored relative to a far point.

struct Job {
    pivot: vec3f,
    count: u32,
    source_stride: u32, // these three are in words
    first: u32,
    stride: u32,
}

@group(0) @binding(0) var<storage> job: Job;
@group(0) @binding(1) var<storage> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> records: array<u32>;

fn record_floats(at: u32) -> vec4f {
    return bitcast<vec4f>(vec4u(records[at], records[at + 1u], records[at + 2u], records[at + 3u]));
}

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let number = id.y * 128u * 32768u + id.x;
    if number >= job.count {
        return;
    }
    let start = number * job.source_stride;
    let at = job.first + number * job.stride;
    let given = vec3u(source[start], source[start + 1u], source[start + 2u]);
    var position = given;
    if HAS_PIVOT {
        let offset = rotate(record_floats(at + 4u), job.pivot * record_floats(at + 8u).xyz);
        position = bitcast<vec3u>(bitcast<vec3f>(given) + offset);
    }
    position = select(position, vec3u(NAN), is_gap(given));
    records[at] = position.x;
    records[at + 1u] = position.y;
    records[at + 2u] = position.z;
}
