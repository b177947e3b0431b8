// A pooled mesh, morphed and then skinned by linear blending. `Rig.deform` in drawables/rig.py is its float64 twin.
//
// `rig` holds a header, then each vertex's joints and weights four at a time, then for each morph target each
// vertex's position and normal offsets. A row's pose is three texels for each joint, then one for each morph weight.
// SKIN_SETS and MORPHED are constants, so that the compiler can unroll or drop the loops.

@group(1) @binding(4) var<storage> rig: array<vec4f>;

fn pose_texel(place: u32) -> vec4f {
    return textureLoad(poses, vec2u(place % POSE_WIDTH, place / POSE_WIDTH), 0);
}

fn blended(places: vec4u, weights: vec4f) -> vec4f {
    return mat4x4f(pose_texel(places.x), pose_texel(places.y), pose_texel(places.z), pose_texel(places.w)) * weights;
}

fn local_vertex(item: Item, corner: u32) -> Vertex {
    var out = mesh_vertex(item, corner);
    let counts = vec4u(rig[0]);
    let vertices = counts.x;
    let joints = counts.z;
    let targets = select(0u, counts.w, MORPHED);
    let index = out.index - u32(rig[1].x);
    let pose = materials[item.row].first_pose_texel;

    let has_normal = f32(any(out.normal != vec3f(0.0)));
    out.normal /= max(length(out.normal), 1e-30);
    for (var number = 0u; number < targets; number++) {
        let weight = pose_texel(pose + 3u * joints + number).x;
        if weight != 0.0 {
            let place = 2u + 2u * (vertices * (SKIN_SETS + number) + index);
            out.position += weight * rig[place].xyz;
            if SHADED {
                out.normal += weight * has_normal * rig[place + 1u].xyz;
            }
        }
    }
    if SKIN_SETS == 0u {
        return out;
    }

    var x = vec4f(0.0);
    var y = vec4f(0.0);
    var z = vec4f(0.0);
    for (var number = 0u; number < SKIN_SETS; number++) {
        let place = 2u + 2u * (index * SKIN_SETS + number);
        let first = pose + 3u * vec4u(rig[place]);
        let w = rig[place + 1u];
        x += blended(first, w);
        y += blended(first + 1u, w);
        z += blended(first + 2u, w);
    }
    let p = vec4f(out.position, 1.0);
    out.position = vec3f(dot(x, p), dot(y, p), dot(z, p));
    let n = out.normal * mat3x3f(cross(y.xyz, z.xyz), cross(z.xyz, x.xyz), cross(x.xyz, y.xyz));
    out.normal = n / max(max(abs(n.x), abs(n.y)), max(abs(n.z), 1e-30));
    return out;
}
