// From a node's frame to clip space, by way of positions relative to the eye, which float32 can hold anywhere.

// Layers, points and lines are drawn this share of their distance nearer, to lie on a surface they touch.
const DEPTH_BIAS = 1.0 / 8192.0;

// Layers within this share of the view's height behind the nearest one stack with it. As in viewpoint.py.
const STACK_THICKNESS = 1.0 / 200.0;

// A position behind the near plane. A triangle with all its corners there draws nothing.
const CLIPPED = vec4f(0.0, 0.0, -1.0, 1.0);

// A triangle with even one corner here draws nothing. Its x, y and w are zero, so on the screen the triangle is only
// the line between its other corners; and it is so far behind the near plane that clipping cuts at those corners.
const GAP = vec4f(0.0, 0.0, -1e20, 0.0);

// A NaN position is a gap. Its bits are tested, because a compiler may assume that no float is NaN.
fn is_gap(position: vec3f) -> bool {
    return any((bitcast<vec3u>(position) & vec3u(0x7f800000u)) == vec3u(0x7f800000u));
}

fn relative_to_eye(transform: Transform, p: vec3f) -> vec3f {
    let high = vec3f(transform.x.w, transform.y.w, transform.z.w) - view.eye_high;
    // The max() changes no value. It stops a compiler from regrouping the sum, which would lose `low`.
    let origin = max(high, vec3f(-3e38)) + (transform.low - view.eye_low);
    return origin + vec3f(dot(transform.x.xyz, p), dot(transform.y.xyz, p), dot(transform.z.xyz, p));
}

fn clip_position(from_eye: vec3f, biased: bool) -> vec4f {
    var clip = view.clip_from_eye * vec4f(from_eye, 1.0);
    let flat_bias = abs(clip.z - view.depth_terms.y) + 1.0 / 256.0;
    clip.z += select(0.0, DEPTH_BIAS, biased) * select(flat_bias, view.depth_terms.x, view.perspective > 0.0);
    return clip;
}

// OpenGL squeezes clip depth through -1..1, which loses the digits of far things. There it is worked out again.
fn fragment_depth(in: Varyings) -> f32 {
    if !WRITES_DEPTH {
        return in.position.z;
    }
    return select(in.position.z, drawable_perspective_depth(in), view.perspective > 0.0);
}

// The fragment's depth or, if it has the flag, that of the back of the stack of layers which it would be the front of.
fn stack_depth(in: Varyings, flag: u32) -> f32 {
    let depth = fragment_depth(in);
    let thickness = STACK_THICKNESS * 2.0 / length(transpose(view.clip_from_eye)[1].xyz);
    let slope = select(view.depth_terms.x, (view.depth_terms.y - depth) / (1.0 + thickness), view.perspective > 0.0);
    return select(depth, max(depth + slope * thickness, 0.0), (in.style.x & flag) != 0u);
}
