// The shading of a material with a finish, and of anything in a model that has lights of its own.

struct Finish {
    uv_rows: array<vec4f, 10>, // two for each texture below; w is the uv set
    normal_scale: f32,
    occlusion_strength: f32,
}

@group(3) @binding(0) var environment: texture_2d<f32>; // a mip level for each fifth of roughness
@group(3) @binding(1) var environment_sampler: sampler;
@group(3) @binding(2) var<uniform> harmonics: array<vec4f, 9>;
@group(3) @binding(3) var<uniform> finish: Finish;
@group(3) @binding(4) var metal_roughness_texture: texture_2d<f32>;
@group(3) @binding(5) var metal_roughness_sampler: sampler;
@group(3) @binding(6) var normal_texture: texture_2d<f32>;
@group(3) @binding(7) var normal_sampler: sampler;
@group(3) @binding(8) var occlusion_texture: texture_2d<f32>;
@group(3) @binding(9) var occlusion_sampler: sampler;
@group(3) @binding(10) var emissive_texture: texture_2d<f32>;
@group(3) @binding(11) var emissive_sampler: sampler;
@group(3) @binding(12) var transmission_texture: texture_2d<f32>;
@group(3) @binding(13) var transmission_sampler: sampler;

// A model's own lights take the place of the rest of the headlight or the built-in environment.
const DEFAULT_LIGHT = 1.0 - f32(IN_MODEL) * 0.7;

fn mapped_uv(in: Varyings, number: u32) -> vec2f {
    let across = finish.uv_rows[2u * number];
    let uv = vec3f(select(in.uv.xy, in.uv.zw, across.w > 0.0), 1.0);
    return vec2f(dot(across.xyz, uv), dot(finish.uv_rows[2u * number + 1u].xyz, uv));
}

fn unit_or_zero(vector: vec3f) -> vec3f {
    let scaled = vector / max(max(abs(vector.x), abs(vector.y)), max(abs(vector.z), 1e-30));
    return scaled * inverseSqrt(max(dot(scaled, scaled), 1e-30));
}

// The tangent frame comes from how the uvs change across the screen, so it follows skins, morphs and mirrored uvs.
fn bumped(in: Varyings, normal: vec3f, front_facing: bool) -> vec3f {
    let uv = mapped_uv(in, 1u);
    let texel = textureSample(normal_texture, normal_sampler, uv).xyz * 2.0 - 1.0;
    let uv_x = dpdx(uv);
    let uv_y = dpdy(uv);
    let turn = sign(uv_x.x * uv_y.y - uv_x.y * uv_y.x);
    let along_u = (dpdx(in.from_eye) * uv_y.y - dpdy(in.from_eye) * uv_x.y) * turn;
    let along_v = (dpdy(in.from_eye) * uv_x.x - dpdx(in.from_eye) * uv_y.x) * turn;
    let right = unit_or_zero(along_u - normal * dot(normal, along_u));
    let up = cross(normal, right) * -sign(dot(cross(normal, right), along_v));
    // From behind, a bump is a dent.
    let side = select(-1.0, 1.0, front_facing != ((in.style.x & MIRRORED) != 0u));
    return normalize((right * texel.x + up * texel.y) * (finish.normal_scale * side) + normal * max(texel.z, 1e-3));
}

fn facet_of(in: Varyings, color: vec3f, front_facing: bool) -> Facet {
    let factors = vec4f(unpack2x16unorm(in.factors.x), unpack2x16unorm(in.factors.y));
    let to_eye = -normalize(select(view.forward, in.from_eye, view.perspective > 0.0));
    var facet = Facet(color, shading_normal(in, front_facing), to_eye, factors.x, factors.y, factors.z, factors.w);
    if HAS_METAL_ROUGHNESS_TEXTURE {
        let texel = textureSample(metal_roughness_texture, metal_roughness_sampler, mapped_uv(in, 0u));
        facet.roughness *= texel.g;
        facet.metalness *= texel.b;
    }
    if HAS_NORMAL_TEXTURE {
        facet.normal = bumped(in, facet.normal, front_facing);
    }
    if HAS_TRANSMISSION_TEXTURE {
        facet.transmission *= textureSample(transmission_texture, transmission_sampler, mapped_uv(in, 4u)).r;
    }
    // Nothing here can blur what is behind frosted glass, so it turns milky instead.
    facet.transmission *= 1.0 - 0.5 * facet.roughness * facet.roughness;
    return facet;
}

fn matte_environment(normal: vec3f) -> vec3f {
    let n = normal * vec3f(1.0, view.sky_y, 1.0);
    var light = harmonics[0] + harmonics[1] * n.x + harmonics[2] * n.y + harmonics[3] * n.z;
    light += harmonics[4] * (n.x * n.y) + harmonics[5] * (n.y * n.z) + harmonics[6] * (n.z * n.x);
    light += harmonics[7] * (n.x * n.x - n.z * n.z) + harmonics[8] * (3.0 * n.y * n.y - 1.0);
    return max(light.rgb, vec3f(0.0));
}

// `matte` is the light on a matte surface, which is also what the roughest one reflects.
fn mirrored_environment(facet: Facet, matte: vec3f) -> vec3f {
    // A rough surface reflects from nearer its normal.
    let ray = mix(reflect(-facet.to_eye, facet.normal), facet.normal, facet.roughness * facet.roughness);
    let height = clamp(normalize(ray).y * view.sky_y, -1.0, 1.0);
    let uv = vec2f(atan2(ray.x, 1e-20 - ray.z) / (2.0 * PI) + 0.5, acos(height) / PI);
    let level = 5.0 * facet.roughness;
    let texel = textureSampleLevel(environment, environment_sampler, uv, level);
    return mix(select(texel.rgb, texel.rrr, IS_NEUTRAL), matte, saturate(level - 4.0));
}

// The light that a surface sends to the eye, less what it lets through.
fn radiance(in: Varyings, facet: Facet, all_around: Response) -> vec3f {
    var direct = vec3f(0.0);
    var matte = vec3f(0.0);
    var mirror = vec3f(0.0);
    if HAS_ENVIRONMENT {
        matte = matte_environment(facet.normal);
        mirror = mirrored_environment(facet, matte);
        if IS_NEUTRAL {
            matte *= DEFAULT_LIGHT;
            mirror *= DEFAULT_LIGHT;
        }
    } else if HEADLIT {
        direct = reflected(facet, view.back) * (HEADLIGHT_DIRECT * DEFAULT_LIGHT);
        matte = vec3f(HEADLIGHT_AMBIENT * DEFAULT_LIGHT);
        mirror = matte;
    }
    if IN_MODEL || !HEADLIT {
        let model = (in.style.x & MODEL) >> MODEL_SHIFT;
        for (var i = 0u; i < in.style.z; i++) {
            let light = view.lights[i];
            let ray = light_ray(light, in);
            let color = light.color * select(0.0, ray.w, light.model == 0u || light.model == model);
            let ambient = select(vec3f(0.0), color, light.kind == AMBIENT);
            direct += (color - ambient) * reflected(facet, ray.xyz);
            matte += ambient;
            mirror += ambient;
        }
    }
    var indirect = mirror * all_around.specular + matte * all_around.entering * (1.0 - facet.transmission);
    if HAS_OCCLUSION_TEXTURE {
        let open = textureSample(occlusion_texture, occlusion_sampler, mapped_uv(in, 2u)).r;
        indirect *= mix(1.0, open, finish.occlusion_strength);
    }
    var glow = bitcast<vec3f>(vec3u(in.factors.z << 16u, in.factors.z & 0xffff0000u, in.factors.w << 16u));
    if HAS_EMISSIVE_TEXTURE {
        glow *= textureSample(emissive_texture, emissive_sampler, mapped_uv(in, 3u)).rgb;
    }
    return direct + indirect + glow;
}

// Glass is drawn twice, since one blend cannot do both: it TINTS what is behind it, and then adds its own light.
// Or it is drawn once for each of the target's CHANNELS, since one blend can do both for a single channel.
fn shade(in: Varyings, front_facing: bool) -> Shaded {
    let color = drawn_color(in, front_facing);
    let facet = facet_of(in, color.rgb, front_facing);
    let all_around = response_all_around(facet);
    var alpha = color.a;
    let through = saturate(all_around.entering * facet.transmission);
    if IS_GLASS {
        alpha *= max(1.0 - (through.r + through.g + through.b) / 3.0, 1e-4);
        // However dark, glass is not solid while any channel lets half a level of sRGB through.
        // A surface of which hardly any is glass still hides what is behind it.
        if facet.transmission * (1.0 - facet.metalness) > 1.0 - SOLID_ALPHA && any(through > vec3f(1.5e-4)) {
            alpha = min(alpha, SOLID_ALPHA - 1e-3);
        }
        if TINTS {
            return Shaded(vec4f(mix(vec3f(1.0), through, color.a), alpha), alpha);
        }
    }
    var light = radiance(in, facet, all_around);
    if IS_TONE_MAPPED {
        light = tone_mapped(light);
    }
    let is_written = vec3i(CHANNELS) == vec3i(1, 2, 4);
    let absorbed = select(alpha, color.a * (1.0 - dot(through, vec3f(is_written))), any(is_written));
    return Shaded(vec4f(min(light, vec3f(1.0)) * color.a, absorbed), alpha);
}
