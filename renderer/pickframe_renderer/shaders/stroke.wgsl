// For a drawable whose elements have a width in pixels. Each is a quad on the screen, with round caps cut from it.
// The drawable defines:
//   const IS_SEGMENT: bool, false for a disc, whose ends coincide
//   fn local_stroke(element: u32) -> Stroke
//   fn stroke_size(transform: Transform, element: u32) -> f32, in logical pixels
//
// The varying `uv` is the place in the quad, in radii. `normal` holds the length in radii, and the depth.

const IS_SURFACE = false;

struct Stroke {
    start: vec3f,
    end: vec3f,
    color: vec4f,
}

fn drawable_vertex(transform: Transform, material: MaterialData, item: Item, corner: u32) -> Varyings {
    var out: Varyings;
    out.position = CLIPPED;
    let element = item.element + corner / 6u;
    let stroke = local_stroke(element);
    let first = relative_to_eye(transform, stroke.start);
    var last = first;
    if IS_SEGMENT {
        last = relative_to_eye(transform, stroke.end);
    }
    var start = clip_position(first, true);
    var end = clip_position(last, true);
    if HAS_PLANES {
        let kept = kept_span(material.planes, first, last);
        if kept.x > kept.y {
            return out;
        }
        start = clip_position(mix(first, last, kept.x), true);
        end = clip_position(mix(first, last, kept.y), true);
    }
    let past_near = vec2f(start.w - start.z, end.w - end.z);
    if (past_near.x < 0.0 && past_near.y < 0.0) || is_gap(stroke.start) || (IS_SEGMENT && is_gap(stroke.end)) {
        return out;
    } else if past_near.x < 0.0 {
        start = mix(start, end, past_near.x / (past_near.x - past_near.y));
    } else if past_near.y < 0.0 {
        end = mix(end, start, past_near.y / (past_near.y - past_near.x));
    }
    let to_pixels = vec3f(view.size / 2.0, 1.0);
    let a = start.xyz / start.w * to_pixels;
    let b = end.xyz / end.w * to_pixels;
    // Nothing is so thin that it could slip between pixel centres.
    let radius = max(stroke_size(transform, element) * view.pixel_ratio / 2.0, select(0.71, 0.5, IS_SEGMENT));
    let span = length(b.xy - a.xy);
    let along = select(vec2f(1.0, 0.0), (b.xy - a.xy) / span, span > 1e-4);

    // The masks say which of the two triangles' six corners lie at the far end, and which on the left.
    let bit = 1u << (corner % 6u);
    let at_end = (bit & 0x16u) != 0u;
    let offset = vec2f(select(-1.0, 1.0, at_end), select(-1.0, 1.0, (bit & 0x34u) != 0u));
    let centre = select(a, b, at_end);
    let pixel = centre.xy + radius * (offset.x * along + offset.y * vec2f(-along.y, along.x));
    out.position = vec4f(pixel / to_pixels.xy, min(centre.z, 1.0), 1.0);
    out.uv = vec4f(offset + vec2f(select(0.0, span / radius, at_end), 0.0), 0.0, 0.0);
    out.normal = vec3f(span / radius, out.position.z, 0.0);
    out.color = material.color * stroke.color;
    out.style.x = UNLIT | DOUBLE_SIDED;
    return out;
}

fn drawable_covers(in: Varyings, front_facing: bool) -> bool {
    let into_cap = in.uv.x - clamp(in.uv.x, 0.0, in.normal.x);
    return (IS_SEGMENT && into_cap == 0.0) || length(vec2f(into_cap, in.uv.y)) <= 1.0;
}

fn drawable_perspective_depth(in: Varyings) -> f32 {
    return in.normal.y;
}
