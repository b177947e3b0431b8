// What the compute passes on a GpuArray share. Positions are passed as bits, which no compiler assumes to be finite.

const NAN = 0x7fc00000u;

// NaN, infinite, or past the 1e30 that bounds every other position.
fn is_gap(position: vec3u) -> bool {
    return any((position & vec3u(0x7fffffffu)) > vec3u(0x7149f2cau));
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}
