// The unlit colour of a fragment: material, vertex, drawable, texture and any user's paint.
// Both passes take their alpha from here.

// The triangle's own unit normal, on the side that is seen.
fn face_normal(in: Varyings) -> vec3f {
    let down = dpdy(in.from_eye);
    let unit = 1.0 / max(abs(down.x) + abs(down.y) + abs(down.z), 1e-30);
    let flat = cross(down * unit, dpdx(in.from_eye) * unit);
    let to_eye = -select(view.forward, in.from_eye, view.perspective > 0.0);
    return normalize(flat) * sign(dot(flat, to_eye));
}

fn shading_normal(in: Varyings, front_facing: bool) -> vec3f {
    let given = select(-in.normal, in.normal, front_facing);
    return select(face_normal(in), normalize(given), dot(given, given) > 1e-12);
}

fn base_color(in: Varyings, front_facing: bool) -> vec4f {
    var color = in.color;
    // COLORED: color *= drawable_color(in);
    if IS_SURFACE && TEXTURED {
        // Layers and unlit things are text and photos, seen nearly face on, where the usual blend of mip levels looks soft.
        let mip_bias = select(0.0, -0.7, (in.style.x & (DEPTH_BIASED | UNLIT)) != 0u);
        let texel = sample_base(in, mip_bias);
        color *= vec4f(texel.rgb / max(texel.a, 1e-4), texel.a);
    }
    if IS_SURFACE && PAINTS {
        color = run_paint(in, color, shading_normal(in, front_facing));
    }
    return color;
}

// A triangle may cover a sample and miss the pixel's centre. If it is seen edge on, its plane is far from it there, so
// the centroid stands in. Elsewhere it does not, because Mesa's centroid depends on what was drawn before.
fn on_triangle(centre: vec3f, centroid: vec3f) -> vec3f {
    let gap = centroid - centre;
    let sight = normalize(select(view.forward, centroid, view.perspective > 0.0));
    return select(centre, centroid, abs(dot(gap, sight)) > 0.99 * length(gap));
}

// Whether the drawable has this fragment, and no plane cuts it off. Points and lines are cut in the vertex stage.
fn exists(in: Varyings, front_facing: bool) -> bool {
    var place = in.from_eye;
    // CUT: place = on_triangle(place, in.covered.xyz / in.covered.w); // w is 1, unless the centre's perspective is used
    return drawable_covers(in, front_facing) && !(IS_SURFACE && is_clipped(in.style.w, place));
}
