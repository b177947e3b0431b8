// Calls a user's `displace`. A name that starts with `user_` is theirs, and loses that prefix.

fn run_displace(item: Item, given: Vertex) -> Vertex {
    let origin = row_texel(materials[item.row].origin); // and in w, the number of the mesh's first vertex
    let normal = given.normal / max(length(given.normal), 1e-30);
    let instance = select(0u, item.element, HAS_ELEMENTS);
    let index = given.index - u32(origin.w);
    let moved = user_displace(user_Vertex(given.position + origin.xyz, normal, given.uv, given.color, index, instance));
    var out = given;
    out.position = moved.position - origin.xyz;
    out.normal = moved.normal;
    out.uv = moved.uv;
    out.color = moved.color;
    out.has_rest_normal = all(moved.normal == normal);
    return out;
}
