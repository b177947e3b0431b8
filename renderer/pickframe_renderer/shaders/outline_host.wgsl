// What a host draws, in the mask of one outline: its picture of ids, with each id and element turned into marks.

struct Lookup {
    shift: vec2i, // from the mask's pixels to the picture's
    is_reversed: u32,
    count: u32,
    entries: array<vec4u>, // id, element and marks, in order. An id's last entry is for all its other elements.
}

@group(0) @binding(0) var ids: texture_2d<u32>;
@group(0) @binding(1) var<storage> lookup: Lookup;

const ANY_ELEMENT = 0xffffffffu;
// Our picture is laid over the host's, so all that we draw is in front. Among layers the nearer still wins.
const BEHIND_OURS = 1e-20;

// The last entry that does not come after a key. The first of all is blank, and so never does.
// It ends even if it reads only zeros, as Mesa's software driver does for pixels just outside a triangle.
fn entry_up_to(key: vec2u) -> vec4u {
    var found = 0u;
    for (var step = 1u << firstLeadingBit(lookup.count); step > 0u; step >>= 1u) {
        let next = min(found + step, lookup.count - 1u);
        let entry = lookup.entries[next];
        found = select(found, next, (entry.x < key.x) | ((entry.x == key.x) & (entry.y <= key.y)));
    }
    return lookup.entries[found];
}

struct MaskWithDepth {
    @location(0) mask: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn host_mask(@builtin(position) position: vec4f) -> MaskWithDepth {
    let pixel = textureLoad(ids, vec2i(position.xy) + lookup.shift, 0);
    let exact = entry_up_to(pixel.xy);
    let entry = select(entry_up_to(vec2u(pixel.x, ANY_ELEMENT)), exact, exact.x == pixel.x && exact.y == pixel.y);
    if pixel.x == 0u && pixel.z == 0u {
        discard;
    }
    let depth = bitcast<f32>(pixel.z);
    let nearness = select(1.0 - depth, depth, lookup.is_reversed > 0u);
    return MaskWithDepth(unpack4x8unorm(select(0u, entry.z, entry.x == pixel.x)), nearness * BEHIND_OURS);
}
