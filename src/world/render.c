/* Light on what the rays met, and then what a lens and a sensor do to it. */
#include "base/numeric.h"
#include "image/filter.h"
#include "world/trace.h"

/* Gullies on a mountain and clumps of leaves turn the surface without moving it. */
static Vec rough_normal(const Hit *hit) {
    const Solid *solid = hit->solid;
    if (solid->shape != SHAPE_RIDGE && solid->shape != SHAPE_CROWN)
        return hit->normal;
    TexturePoint spot = hit->spot;
    spot.seed ^= 0xB0B;
    spot.v /= solid->shape == SHAPE_RIDGE ? 1.6F : 1;
    float tilt = fractal_noise(spot, solid->half.y / 2, 0.7F);
    return vec_unit(vec_step(hit->normal, (Vec){1, 0.5F, 0}, 1.1F * tilt));
}

static Vec light_on(const Tracer *tracer, const Hit *hit) {
    const World *world = tracer->world;
    Vec normal = rough_normal(hit);
    float facing = vec_dot(normal, world->sun), openness = 0.72F + 0.28F * normal.y;
    if (world->indoors) { /* a lamp overhead, some way in front of the camera */
        Vec lamp = vec_step(vec_step((Vec){0, 2.1F, 1.5F}, world->sun, 0.5F), hit->point, -1);
        float nearness = 1 / (1 + 0.12F * vec_dot(lamp, lamp));
        openness = 0.45F + (0.4F + MAX(vec_dot(vec_unit(lamp), normal), 0)) * nearness;
    }
    if (!hit->solid->is_ground) /* little light gets in under things */
        openness *= 0.55F + 0.45F * MIN(hit->point.y / 0.6F, 1);
    Vec light = vec_scale(world->ambient, openness);
    if (facing <= 0 || trace_is_shadowed(tracer, hit))
        return light;
    return vec_step(light, world->sunlight, facing);
}

static Vec radiance(const Tracer *tracer, const Hit *hit) {
    const World *world = tracer->world;
    Vec view = vec_unit(hit->direction);
    if (!hit->solid)
        return sky_colour(world, view);
    const Material *material = &hit->solid->material;
    Vec colour = vec_times(material_colour(material, hit->spot), light_on(tracer, hit));
    if (material->pattern == PATTERN_WATER) {
        Vec mirrored = {view.x, 0.25F - view.y, view.z};
        colour = vec_mix(colour, sky_colour(world, mirrored), 0.3F / (1 - 8 * view.y));
    }
    Vec air = vec_mix(world->haze, world->zenith, 0.3F);
    return vec_mix(air, colour, expf(-hit->depth / world->visibility));
}

static void defocus(Plane light, Plane depth, float focus, Arena *arena) {
    Plane blurred = plane_blur(light, (float)MIN(light.width, light.height) / 120 + 0.5F, arena);
    for (size_t i = 0; i < PIXELS(light); i++) {
        float share = CLAMP(1.5F * (1 - focus / depth.values[i]), 0, 1);
        light.values[i] += share * (blurred.values[i] - light.values[i]);
    }
}

/* Partial automatic exposure, lens blur, a tone curve and sensor noise. */
static Image develop(const World *world, const Plane light[3], Plane depth, Arena *arena) {
    Image photo = image_new(arena, world->size.width, world->size.height);
    Random random = world->random;
    double total = 0;
    for (size_t i = 0; i < PIXELS(photo); i++)
        total += light[1].values[i];
    float gain = (float)pow(random_between(&random, 0.2, 0.36) * PIXELS(photo) / total, 0.6);
    float sigma = (float)random_between(&random, 0.45, 0.7);
    float noise = (float)random_between(&random, 1, 5);
    if (world->frame)
        random = (Random){hash_mix(random_bits(&random), (uint64_t)world->frame)};
    for (int channel = 0; channel < 3; channel++) {
        ArenaMark mark = arena_mark(arena);
        Plane soft = plane_blur(light[channel], sigma, arena);
        if (world->focus > 0)
            defocus(soft, depth, world->focus, arena);
        for (size_t i = 0; i < PIXELS(photo); i++) {
            float tone = sqrtf(CLAMP(gain * soft.values[i], 0, 1));
            tone += 0.35F * tone * (1 - tone) * (2 * tone - 1);
            float level = 255 * tone + noise * (float)random_between(&random, -1, 1);
            photo.rgb[3 * i + channel] = (uint8_t)CLAMP(level, 0, 255);
        }
        arena_rewind(arena, mark);
    }
    return photo;
}

Rendering world_render(const World *world, Arena *arena) {
    int width = world->size.width, height = world->size.height;
    Rendering out = {.depth = plane_new(arena, width, height),
                     .segments = label_map_new(arena, width, height)};
    Plane light[3];
    for (int channel = 0; channel < 3; channel++)
        light[channel] = plane_new(arena, width, height);
    Tracer *tracer = NEW(arena, Tracer, 1);
    tracer_prepare(tracer, world);
#pragma omp parallel for schedule(dynamic, 8)
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            size_t i = (size_t)y * width + x;
            Hit hit = trace_pixel(tracer, x, y);
            Vec colour = radiance(tracer, &hit);
            light[0].values[i] = colour.x;
            light[1].values[i] = colour.y;
            light[2].values[i] = colour.z;
            out.depth.values[i] = hit.depth;
            out.segments.ids[i] = hit.solid ? hit.solid->segment : SKY_SEGMENT;
        }
    out.photo = develop(world, light, out.depth, arena);
    return out;
}
