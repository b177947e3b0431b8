// The colour pass. Colours are linear and premultiplied; the target encodes them as sRGB.

fn shade(in: Varyings, front_facing: bool) -> vec4f {
    var color = base_color(in);
    if in.alphas.z >= 0.0 {
        color.a = step(in.alphas.z, color.a);
    }
    color.a *= in.alphas.x;
    if IS_SURFACE {
        let down = dpdy(in.from_eye);
        let unit = 1.0 / max(abs(down.x) + abs(down.y) + abs(down.z), 1e-30);
        var flat = cross(down * unit, dpdx(in.from_eye) * unit);
        let to_eye = select(view.back, -in.from_eye, view.perspective > 0.0);
        flat *= sign(dot(flat, to_eye));
        let given = select(-in.normal, in.normal, front_facing);
        if (in.style.x & UNLIT) == 0u {
            let normal = normalize(select(flat, given, dot(given, given) > 1e-12));
            color = vec4f(min(color.rgb * irradiance(in, normal), vec3f(1.0)), color.a);
        }
    }
    return vec4f(color.rgb * color.a, color.a);
}

// With no discard, the GPU can test depth before it shades.
@fragment
fn opaque(in: Varyings) -> @location(0) vec4f {
    return shade(in, true);
}

@fragment
fn masked(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let color = shade(in, front_facing);
    if !drawable_covers(in, front_facing) || color.a <= 0.0 {
        discard;
    }
    return color;
}

struct WithDepth {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn with_depth(in: Varyings, @builtin(front_facing) front_facing: bool) -> WithDepth {
    let out = WithDepth(shade(in, front_facing), fragment_depth(in));
    if !drawable_covers(in, front_facing) || out.color.a <= 0.0 || out.depth < 0.0 {
        discard;
    }
    return out;
}
