// What a user's shader sees. These names are theirs; all of pickframe's own get a prefix beside them.

struct Vertex {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
    index: u32,
    instance: u32,
}

struct Surface {
    color: vec4f,
    uv: vec2f,
    position: vec3f,
    normal: vec3f,
}

@group(2) @binding(2) var<uniform> u: PickframeUniforms;
