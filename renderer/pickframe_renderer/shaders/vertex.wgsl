// The vertex stage of every pass. Vertices are pulled from storage buffers; the only attribute is the item.
//
// A drawable's code defines these, usually by including surface.wgsl or stroke.wgsl:
//   const IS_SURFACE: bool, whether it has normals, uvs and two sides
//   fn drawable_vertex(transform: Transform, material: MaterialData, item: Item, corner: u32) -> Varyings
//   fn drawable_covers(in: Varyings, front_facing: bool) -> bool
//   fn drawable_perspective_depth(in: Varyings) -> f32
// One that colours its own fragments also defines these. The second multiplies the base colour,
// and may read the first of its buffers.
//   fn drawable_flat(item: Item) -> vec4u, which reaches the fragments as `own`
//   fn drawable_color(in: Varyings) -> vec4f

@vertex
fn vertex(
    @location(0) words: vec4u,
    @builtin(instance_index) item_number: u32,
    @builtin(vertex_index) corner: u32,
) -> Varyings {
    return item_vertex(words, item_number, corner);
}

// Above the row is its texture's layer, if that is in an array.
fn item_of(words: vec4u) -> Item {
    return Item(words.x & 0xffffffu, words.y, words.z, words.w);
}

fn item_vertex(words: vec4u, item_number: u32, corner: u32) -> Varyings {
    let item = item_of(words);
    // One draw serves items of different lengths; the shorter ones pad with triangles of no area.
    if (item.count_and_flags & INDEXED) == 0u && corner / 3u >= (item.count_and_flags & (DEPTH_ONLY - 1u)) {
        var out: Varyings;
        out.position = CLIPPED;
        return out;
    }
    return row_vertex(transforms[item.row], materials[item.row], words, item_number, corner);
}

fn row_vertex(transform: Transform, material: MaterialData, words: vec4u, item_number: u32, corner: u32) -> Varyings {
    let item = item_of(words);
    var out = drawable_vertex(transform, material, item, corner);
    out.ids = vec4u(item.row, select(0xffffffffu, item.element, HAS_ELEMENTS), out.ids.z, item_number);
    let layering = (material.flags & DEPTH_BIASED) | select(0u, SET_BACK, (item.count_and_flags & DEPTH_ONLY) != 0u);
    out.style = vec4u(out.style.x | layering, material.scope, u32(view.light_count), material.planes);
    out.alphas = vec4f(material.node_alpha, material.hit_threshold, material.cutoff, f32(words.x >> 24u));
    // CUT: out.covered = vec4f(out.from_eye, 1.0);
    // COLORED: out.own = drawable_flat(item);
    // FINISHED: out.factors = material.factors;
    // FINISHED: out.style.z = u32(select(view.light_count, view.all_light_count, IN_MODEL));
    return out;
}
