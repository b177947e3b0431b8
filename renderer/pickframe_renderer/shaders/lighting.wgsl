// Diffuse (Lambert) lighting.

const AMBIENT = 0.0;
const POINT = 2.0;

fn irradiance(in: Varyings, normal: vec3f) -> vec3f {
    if HEADLIT {
        // These add up to 1, so a surface that faces the camera shows its exact colour.
        return vec3f(0.25 + 0.75 * max(dot(normal, view.back), 0.0));
    }
    var total = vec3f(0.0);
    for (var i = 0u; i < in.style.z; i++) {
        let light = view.lights[i];
        var strength = select(0.0, 1.0, (light.scope & in.style.y) != 0u);
        if light.kind == POINT {
            let offset = light.position - in.from_eye;
            let squared = max(dot(offset, offset), 1e-12);
            let towards = offset * inverseSqrt(squared);
            let range_used = squared * light.inverse_range * light.inverse_range;
            let in_cone = saturate((dot(light.to_light, towards) - light.cone.x) * light.cone.y);
            strength *= saturate(1.0 - range_used * range_used) * in_cone * in_cone / squared;
            strength *= max(dot(normal, towards), 0.0);
        } else if light.kind != AMBIENT {
            strength *= max(dot(normal, light.to_light), 0.0);
        }
        total += light.color * strength;
    }
    return total;
}
