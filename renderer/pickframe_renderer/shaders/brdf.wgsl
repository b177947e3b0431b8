// glTF's BRDF (appendix B of its specification), and Khronos's neutral tone mapping.

const PI = 3.14159265;

// A point of a surface, with its textures applied.
struct Facet {
    color: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    metalness: f32,
    roughness: f32,
    transmission: f32,
    reflectance: f32, // of a non-metal, face on
}

// The shares of some light that come back by each way.
struct Response {
    specular: vec3f,
    entering: vec3f, // what is then scattered, or let through
}

// `fresnel` is the metal's in rgb, and the non-metal's in a.
fn response(facet: Facet, fresnel: vec4f) -> Response {
    let specular = mix(vec3f(fresnel.a), fresnel.rgb, facet.metalness);
    return Response(specular, facet.color * ((1.0 - fresnel.a) * (1.0 - facet.metalness)));
}

// Pi times the BRDF times the cosine: the light towards the eye, from a light of strength 1.
fn reflected(facet: Facet, to_light: vec3f) -> vec3f {
    let n_l = saturate(dot(facet.normal, to_light));
    if !HAS_BRDF {
        return facet.color * n_l;
    }
    let between = to_light + facet.to_eye;
    let halfway = between * inverseSqrt(max(dot(between, between), 1e-12));
    let n_v = max(abs(dot(facet.normal, facet.to_eye)), 1e-4);
    let n_h = saturate(dot(facet.normal, halfway));
    let alpha = max(facet.roughness * facet.roughness, 0.002); // a mirror would show a point of light nowhere
    let a2 = alpha * alpha;
    let spread = n_h * n_h * a2 + (1.0 - n_h * n_h);
    let masking = (n_l + sqrt(a2 + (1.0 - a2) * n_l * n_l)) * (n_v + sqrt(a2 + (1.0 - a2) * n_v * n_v));
    let grazing = 1.0 - saturate(dot(facet.to_eye, halfway));
    let squared = grazing * grazing;
    let shares = response(facet, mix(vec4f(facet.color, facet.reflectance), vec4f(1.0), squared * squared * grazing));
    return (shares.specular * (a2 / (spread * spread * masking)) + shares.entering * (1.0 - facet.transmission)) * n_l;
}

// The response to light from all around: Karis's fit of the split sum, with Fdez-Aguera's term for the light that
// bounces more than once. What a white surface reflects and what enters it then add up to 1.
fn response_all_around(facet: Facet) -> Response {
    if !HAS_BRDF {
        return Response(vec3f(0.0), facet.color);
    }
    let n_v = saturate(abs(dot(facet.normal, facet.to_eye)));
    let fit = facet.roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let edge = min(fit.x * fit.x, exp2(-9.28 * n_v)) * fit.x + fit.y;
    let terms = vec2f(-1.04, 1.04) * edge + fit.zw;
    let face_on = vec4f(facet.color, facet.reflectance);
    // An index of refraction of 1 is no boundary at all, and reflects nothing at any angle.
    let once = face_on * terms.x + terms.y * vec4f(1.0, 1.0, 1.0, saturate(50.0 * facet.reflectance));
    let again = (1.0 - terms.x - terms.y) * mix(face_on, vec4f(1.0), 1.0 / 21.0);
    return response(facet, saturate(once / (1.0 - again)));
}

fn tone_mapped(light: vec3f) -> vec3f {
    let least = min(light.r, min(light.g, light.b));
    let color = light - select(0.04, least - 6.25 * least * least, least < 0.08);
    let peak = max(max(color.r, 0.76), max(color.g, color.b)); // up to 0.76, the rest changes nothing
    let new_peak = 1.0 - 0.24 * 0.24 / (peak - 0.52);
    return mix(vec3f(new_peak), color * (new_peak / peak), 1.0 / (0.15 * (peak - new_peak) + 1.0));
}
