// Vertex pulling from a page of the mesh pool, whose four buffers are the drawable's first.

@group(1) @binding(0) var<storage> positions: array<f32>;
@group(1) @binding(1) var<storage> attributes: array<vec4u>; // normal, u, v, colour
@group(1) @binding(2) var<storage> indices: array<u32>;
@group(1) @binding(3) var<storage> cluster_order: array<u32>;

fn mesh_vertex(item: Item, corner: u32) -> Vertex {
    var out: Vertex;
    var index = corner;
    if (item.count_and_flags & INDEXED) == 0u {
        out.triangle = item.first_triangle + corner / 3u;
        if BY_CLUSTERS { // the colour pass keeps the order given, which decides ties and blending
            out.triangle = cluster_order[out.triangle];
        }
        index = indices[out.triangle * 3u + corner % 3u];
    }
    out.index = index;
    let packed = attributes[index];
    out.position = vec3f(positions[index * 3u], positions[index * 3u + 1u], positions[index * 3u + 2u]);
    out.normal = vec3f((vec3u(packed.x) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) - 512.0;
    out.uv = bitcast<vec2f>(packed.yz);
    if HAS_UVS2 {
        // A page with second uvs has as many attributes again to hold them. In any other, this reads the first set.
        let further = arrayLength(&attributes) - arrayLength(&positions) / 3u;
        out.uv2 = bitcast<vec2f>(attributes[index + further].yz);
    }
    out.color = unpack_color(packed.w);
    return out;
}
