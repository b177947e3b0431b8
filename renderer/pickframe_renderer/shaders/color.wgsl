// The colour pass. Colours are linear and premultiplied; the target encodes them as sRGB.

const AMBIENT = 0.0;
const POINT = 2.0;

fn light(in: Fragment, normal: vec3f) -> vec3f {
    if HEADLIT {
        // These add up to 1, so a surface that faces the camera shows its exact colour.
        return vec3f(0.25 + 0.75 * max(dot(normal, view.back), 0.0));
    }
    var total = vec3f(0.0);
    for (var i = 0u; i < in.lamp_count; i++) {
        let lamp = view.lamps[i];
        var strength = select(0.0, 1.0, (lamp.scope & in.ids.w) != 0u);
        if lamp.spread == POINT {
            let offset = lamp.position - in.from_eye;
            let squared = max(dot(offset, offset), 1e-12);
            let towards = offset * inverseSqrt(squared);
            let spent = squared * lamp.inverse_range * lamp.inverse_range;
            let in_cone = saturate((dot(lamp.back, towards) - lamp.cone.x) * lamp.cone.y);
            strength *= saturate(1.0 - spent * spent) * in_cone * in_cone / squared;
            strength *= max(dot(normal, towards), 0.0);
        } else if lamp.spread != AMBIENT {
            strength *= max(dot(normal, lamp.back), 0.0);
        }
        total += lamp.color * strength;
    }
    return total;
}

fn shade(in: Fragment, counter_clockwise: bool) -> vec4f {
    var color = paint(in);
    if KIND < POINTS {
        let down = dpdy(in.from_eye);
        let unit = 1.0 / max(abs(down.x) + abs(down.y) + abs(down.z), 1e-30);
        var flat = cross(down * unit, dpdx(in.from_eye) * unit);
        let to_eye = select(view.back, -in.from_eye, view.perspective > 0.0);
        flat *= sign(dot(flat, to_eye));
        let given = select(-in.normal, in.normal, counter_clockwise);
        if (in.ids.z & UNLIT) == 0u {
            let normal = normalize(select(flat, given, dot(given, given) > 1e-12));
            color = vec4f(min(color.rgb * light(in, normal), vec3f(1.0)), color.a);
        }
    }
    return vec4f(color.rgb * color.a, color.a);
}

@fragment
fn plain(in: Fragment) -> @location(0) vec4f {
    return shade(in, true);
}

@fragment
fn trimmed(in: Fragment, @builtin(front_facing) counter_clockwise: bool) -> @location(0) vec4f {
    let color = shade(in, counter_clockwise);
    if !is_kept(in, counter_clockwise) || color.a <= 0.0 {
        discard;
    }
    return color;
}

struct WithDepth {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn with_depth(in: Fragment, @builtin(front_facing) counter_clockwise: bool) -> WithDepth {
    let out = WithDepth(shade(in, counter_clockwise), depth_of(in));
    if !is_kept(in, counter_clockwise) || out.color.a <= 0.0 || out.depth < 0.0 {
        discard;
    }
    return out;
}
