// For a drawable made of triangles in its node's frame. The drawable defines:
//   fn local_vertex(item: Item, corner: u32) -> Vertex

const IS_SURFACE = true;

// Displace a vertex, once. A drawable that places copies of a mesh calls this before it places them.
fn displaced(item: Item, given: Vertex) -> Vertex {
    if !DISPLACES || given.is_displaced {
        return given;
    }
    var out = run_displace(item, given);
    out.is_displaced = true;
    return out;
}

fn drawable_vertex(transform: Transform, material: MaterialData, item: Item, corner: u32) -> Varyings {
    let given = local_vertex(item, corner);
    let local = displaced(item, given);
    // The rows are scaled to about 1 first, so that their products neither overflow nor vanish.
    let extent = max(abs(transform.x.xyz), max(abs(transform.y.xyz), abs(transform.z.xyz)));
    let unit = 1.0 / max(extent.x, max(extent.y, extent.z));
    let x = transform.x.xyz * unit;
    let y = transform.y.xyz * unit;
    let z = transform.z.xyz * unit;
    let mirrored = (dot(x, cross(y, z)) < 0.0) != local.mirrored;

    var out: Varyings;
    if SHADED {
        // By cofactors, so the normal is on the side from which the triangle is counter-clockwise.
        let n = local.normal;
        let normal = vec3f(dot(cross(y, z), n), dot(cross(z, x), n), dot(cross(x, y), n));
        out.normal = normal / max(length(normal), 1e-30);
    }
    if DISPLACES {
        out.weights = vec2f(vec2u(corner % 3u) == vec2u(1u, 2u));
    }
    out.uv = vec4f(local.uv, local.uv2);
    out.color = material.color * local.color;
    // FACE_COLORED: out.color *= face_color(local.triangle);
    out.from_eye = relative_to_eye(transform, local.position);
    out.position = clip_position(out.from_eye, (material.flags & DEPTH_BIASED) != 0u);
    if is_gap(given.position) {
        out.position = GAP;
        out.from_eye = given.position; // a readback of the corners knows a gap by its NaN
    }
    out.ids.z = local.triangle;
    out.style.x = material.flags | select(0u, MIRRORED, mirrored) | (item.count_and_flags & (FRONT_ONLY | BACK_ONLY));
    out.style.x |= select(0u, REST_NORMAL, local.has_rest_normal);
    return out;
}

// Back-face culling, done here because one draw may hold mirrored and double-sided items among others.
fn drawable_covers(in: Varyings, front_facing: bool) -> bool {
    let flags = in.style.x;
    if front_facing != ((flags & MIRRORED) != 0u) {
        return (flags & BACK_ONLY) == 0u;
    }
    return (flags & (DOUBLE_SIDED | FRONT_ONLY)) == DOUBLE_SIDED;
}

fn drawable_perspective_depth(in: Varyings) -> f32 {
    let bias = select(0.0, DEPTH_BIAS, (in.style.x & DEPTH_BIASED) != 0u);
    return view.depth_terms.x * (1.0 + bias) * in.position.w + view.depth_terms.y;
}
