// The light that reaches a fragment. A strength of 1 shows a matte surface that faces it in its own colour.

const AMBIENT = 0.0;
const POINT = 2.0;

// These add up to 1, so a surface that faces the camera shows its exact colour.
const HEADLIGHT_AMBIENT = 0.25;
const HEADLIGHT_DIRECT = 0.75;

fn headlight(normal: vec3f) -> f32 {
    return HEADLIGHT_AMBIENT + HEADLIGHT_DIRECT * max(dot(normal, view.back), 0.0);
}

// The direction to a light, and in w the share of it that arrives.
fn light_ray(light: Light, in: Varyings) -> vec4f {
    var strength = select(0.0, 1.0, (light.scope & in.style.y) != 0u);
    if light.kind != POINT {
        return vec4f(light.to_light, strength);
    }
    let offset = light.position - in.from_eye;
    let squared = max(dot(offset, offset), 1e-12);
    let towards = offset * inverseSqrt(squared);
    let range_used = squared * light.inverse_range * light.inverse_range;
    let in_cone = saturate((dot(light.to_light, towards) - light.cone.x) * light.cone.y);
    strength *= saturate(1.0 - range_used * range_used) * in_cone * in_cone / squared;
    return vec4f(towards, strength);
}
