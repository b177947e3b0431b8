// The shading of a material with no finish: diffuse (Lambert) light alone.

fn irradiance(in: Varyings, normal: vec3f) -> vec3f {
    if HEADLIT {
        return vec3f(headlight(normal));
    }
    var total = vec3f(0.0);
    for (var i = 0u; i < in.style.z; i++) {
        let light = view.lights[i];
        let ray = light_ray(light, in);
        total += light.color * (ray.w * select(max(dot(normal, ray.xyz), 0.0), 1.0, light.kind == AMBIENT));
    }
    return total;
}

fn shade(in: Varyings, front_facing: bool) -> Shaded {
    var color = drawn_color(in, front_facing);
    if IS_SURFACE {
        let normal = shading_normal(in, front_facing);
        if (in.style.x & UNLIT) == 0u {
            color = vec4f(min(color.rgb * irradiance(in, normal), vec3f(1.0)), color.a);
        }
    }
    return Shaded(vec4f(color.rgb * color.a, color.a), color.a);
}
