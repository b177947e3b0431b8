// Calls a user's `paint`. A name that starts with `user_` is theirs, and loses that prefix.

fn run_paint(in: Varyings, color: vec4f, normal: vec3f) -> vec4f {
    let painted = user_paint(user_Surface(color, in.uv.xy, in.from_eye + view.eye_low + view.eye_high, normal));
    return vec4f(max(painted.rgb, vec3f(0.0)), saturate(painted.a));
}
