// Text on a surface. Each fragment finds the glyphs under it, and averages their coverage over its own footprint.
//
// A text's record, in words. Lengths are texels of the glyphs' finest mip level, with y down.
//   for each triangle, 32: three corners of 10 (position, normal, uv, colour, index), its number, the header's address
//   the header, 8: width, height, first line's top, line height, overhang, colour, background, number of lines
//   for each line, and for the end: the number of its first glyph; then zeros, up to a multiple of 4
//   for each glyph, by line and then by x, 4: x, y, the farthest right that its line has reached, its picture's address
// `Glyph` in glyphs.py gives a picture's layout.

@group(1) @binding(0) var<storage> atlas: array<vec4u>; // addresses count words; one load of four is quicker than two of one

const COARSEST_LEVEL = 6.0;
const NARROWEST_FOOTPRINT = 1.6; // it must hold all of the texel that an edge crosses, to place that edge exactly
const WIDEST_FOOTPRINT = 256.0; // two ems; smaller text is only a grey
const MOST_GLYPHS = 64u; // of one line under one pixel, however many marks a text heaps up
const LUMA = vec3f(0.299, 0.587, 0.114);
const TINY = 1e-5;

fn atlas_word(address: u32) -> u32 {
    return atlas[address / 4u][address % 4u];
}

fn atlas_float(address: u32) -> f32 {
    return bitcast<f32>(atlas_word(address));
}

fn atlas_vec2(address: u32) -> vec2f {
    return vec2f(atlas_float(address), atlas_float(address + 1u));
}

fn local_vertex(item: Item, corner: u32) -> Vertex {
    let triangle = 32u * (item.first_triangle + corner / 3u);
    let at = triangle + 10u * (corner % 3u);
    var out: Vertex;
    out.position = vec3f(atlas_vec2(at), atlas_float(at + 2u));
    out.normal = vec3f(atlas_vec2(at + 3u), atlas_float(at + 5u));
    out.uv = atlas_vec2(at + 6u);
    out.color = unpack_color(atlas_word(at + 8u));
    out.index = atlas_word(at + 9u);
    out.triangle = atlas_word(triangle + 30u);
    return out;
}

// The header's address and the two colours.
fn drawable_flat(item: Item) -> vec4u {
    let header = atlas_word(32u * item.first_triangle + 31u);
    return vec4u(header, atlas[header / 4u + 1u].yz, 0u);
}

// The ink of one glyph within a box, which is given in texels of that level from the glyph's corner.
fn glyph_ink(picture: u32, level: u32, box_low: vec2f, box_high: vec2f) -> f32 {
    let mip = atlas[picture / 4u + level];
    let low = max(box_low, vec2f(0.0));
    let high = min(box_high, vec2f(mip.xy));
    let first = 4u * picture + mip.z;
    var ink = 0.0;
    for (var x = floor(low.x); x < high.x; x += 4.0) {
        let columns = x + vec4f(0.0, 1.0, 2.0, 3.0);
        let widths = saturate(min(vec4f(high.x), columns + 1.0) - max(vec4f(low.x), columns));
        for (var y = floor(low.y); y < high.y; y += 1.0) {
            let place = first + u32(y) * mip.x + u32(x);
            let shift = 8u * (place % 4u);
            let four = (atlas_word(place / 4u) >> shift) | ((atlas_word(place / 4u + 1u) << 1u) << (31u - shift));
            ink += dot(unpack4x8unorm(four), widths) * saturate(min(high.y, y + 1.0) - max(low.y, y));
        }
    }
    return ink;
}

// The first of these glyphs by which their line has passed x.
fn first_glyph_past(glyphs: u32, start: u32, end: u32, x: f32) -> u32 {
    var low = start;
    var high = end;
    while low < high {
        let middle = (low + high) / 2u;
        let has_passed = atlas_float(glyphs + 4u * middle + 2u) > x;
        low = select(middle + 1u, low, has_passed);
        high = select(high, middle, has_passed);
    }
    return low;
}

// The share of a pixel that is ink. A box filter neither gains nor loses any as the text moves, so nothing shimmers.
fn text_coverage(header: u32, uv: vec2f, uv_footprint: vec2f) -> f32 {
    let block = bitcast<vec4f>(atlas[header / 4u]);
    let more = atlas[header / 4u + 1u];
    let extent = block.xy;
    let pixel = uv_footprint * extent;
    let footprint = clamp(pixel, vec2f(NARROWEST_FOOTPRINT), vec2f(WIDEST_FOOTPRINT));
    // The narrow side picks the level, so that slanted text stays sharp along the other.
    let finest = max(min(footprint.x, footprint.y) / 3.0, max(footprint.x, footprint.y) / 6.0);
    let level = clamp(floor(log2(finest)), 0.0, COARSEST_LEVEL);
    let texel = exp2(level);
    let low = saturate(uv) * extent - footprint / 2.0;
    let high = low + footprint;

    let lines = more.w;
    let glyphs = header + 12u + (lines & ~3u);
    let overhang = bitcast<f32>(more.x);
    // A coarse level is padded, so it reaches up to a texel farther right and down than its glyph.
    let span = vec2f(low.y - texel - overhang, high.y + overhang) - block.z;
    // Mesa's software driver reads zeros for pixels just outside a triangle, so every loop must end on those too.
    let rows = min(vec2u(max(span / block.w + vec2f(0.0, 1.0), vec2f(0.0))), vec2u(lines));
    var ink = 0.0;
    for (var row = rows.x; row < rows.y; row++) {
        let end = atlas_word(header + 9u + row);
        let start = first_glyph_past(glyphs, atlas_word(header + 8u + row), end, low.x - texel);
        for (var i = start; i < min(end, start + MOST_GLYPHS); i++) {
            let glyph = atlas[glyphs / 4u + i];
            let corner = bitcast<vec2f>(glyph.xy);
            if corner.x >= high.x {
                break;
            }
            ink += glyph_ink(glyph.w, u32(level), (low - corner) / texel, (high - corner) / texel);
        }
    }
    let coverage = ink * texel * texel / (footprint.x * footprint.y);
    // Magnified, an edge's ramp is as wide as the footprint. This narrows it to a pixel.
    return saturate(0.5 + (coverage - 0.5) / clamp(max(pixel.x, pixel.y) / NARROWEST_FOOTPRINT, 0.01, 1.0));
}

fn decoded(srgb: vec3f) -> vec3f {
    return select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045));
}

// What is behind the text cannot be read, so this guesses its colour. Dark ink must be on something light to be
// legible, and light ink on something dark. A mid tone is legible on both, and is taken to be on the view's background.
fn color_behind(ink: vec3f) -> vec3f {
    let known = select(view.background.a, 0.0, IDENTIFIES); // a pick must not depend on what was last drawn
    let background = mix(ink, view.background.rgb, known);
    let darkness = 1.0 - smoothstep(0.35, 0.5, max(ink.r, max(ink.g, ink.b)));
    return mix(mix(background, vec3f(1.0), darkness), vec3f(0.04), smoothstep(0.75, 0.9, dot(ink, LUMA)));
}

// Fonts are drawn to be blended in sRGB, and the frame blends in linear light, where dark text would look thin and
// light text bold. This gives a factor for the ink's light, premultiplied, and an alpha. Together they make what sRGB
// would on the colour guessed to be behind, and about its lightness on the opposite, such as a card in a dark scene.
fn weighted(coverage: f32, ink: vec3f) -> vec4f {
    let guess = color_behind(ink);
    let opposite = vec3f(step(dot(guess, LUMA), 0.5));
    let behind = decoded(guess);
    let wanted = decoded(mix(guess, ink, coverage));
    let change = decoded(mix(opposite, ink, coverage)) - wanted;
    // Any more of what is behind would need ink that is darker than black, or lighter than white.
    let most = min((wanted + TINY) / (behind + TINY), (1.0 - wanted + TINY) / (1.0 - behind + TINY));
    let through = saturate(min(dot(change, LUMA) / dot(opposite - behind, LUMA), min(most.r, min(most.g, most.b))));
    let factor = max(wanted - through * behind, vec3f(0.0)) / (decoded(ink) + TINY);
    return select(vec4f(factor, 1.0 - through), vec4f(coverage), coverage <= 0.0 || coverage >= 1.0);
}

fn drawable_color(in: Varyings) -> vec4f {
    let across = dpdx(in.uv.xy);
    let down = dpdy(in.uv.xy);
    if IDENTIFIES && !PAINTS { // all of the quad can be hit
        return vec4f(1.0);
    }
    let coverage = text_coverage(in.own.x, in.uv.xy, sqrt(across * across + down * down));
    let ink = unpack4x8unorm(in.own.y);
    let paper = unpack4x8unorm(in.own.z);
    let tinted = ink.rgb * sqrt(max(in.color.rgb, vec3f(0.0)));
    let on_scene = vec4f(decoded(ink.rgb), 1.0) * ink.a * weighted(coverage, min(tinted, vec3f(1.0)));
    let on_paper = vec4f(decoded(mix(paper.rgb, ink.rgb, coverage * ink.a)), 1.0);
    let color = mix(on_scene, on_paper, paper.a);
    return vec4f(color.rgb / max(color.a, 1e-6), color.a);
}
