// Reads back where the vertex stage puts triangles. Each item has a line of pixels, and each of its corners a pixel.

const CORNERS_VIEWPORT = vec2f(128.0, 2048.0); // as in id_pass.py

@vertex
fn corner_vertex(@location(0) words: vec4u, @builtin(instance_index) n: u32, @builtin(vertex_index) corner: u32) -> Varyings {
    var out = item_vertex(words, n, corner);
    out.ids = bitcast<vec4u>(vec4f(out.from_eye, 0.0));
    out.position = vec4f(((vec2f(vec2u(corner, n)) + 0.5) / CORNERS_VIEWPORT - 0.5) * vec2f(2.0, -2.0), 0.5, 1.0);
    return out;
}

@fragment
fn corner_place(in: Varyings) -> @location(0) vec4u {
    return in.ids;
}
