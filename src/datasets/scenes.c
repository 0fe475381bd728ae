/* A rendered world as the files of a sample. */
#include "data/npy.h"
#include "datasets/synth.h"
#include "datasets/writer.h"
#include "world/world.h"

enum { JPEG_QUALITY = 90 };

/* Names the sky and the ground where they show, and gives the geometric mean of the depths. */
static void note_regions(const World *world, Rendering view, Arena *arena, json_t *notes) {
    bool *shows = NEW_ZERO(arena, bool, world->segments + 1);
    double log_sum = 0, known = 0;
    for (size_t i = 0; i < PIXELS(view.depth); i++) {
        shows[view.segments.ids[i]] = true;
        if (isfinite(view.depth.values[i]))
            log_sum += logf(view.depth.values[i]), known++;
    }
    if (shows[SKY_SEGMENT])
        json_array_append_new(json_object_get(notes, "sky"), json_integer(SKY_SEGMENT));
    for (const Solid *solid = world->solids; solid < world->solids + world->count; solid++)
        if (solid->is_ground && shows[solid->segment])
            json_array_append_new(json_object_get(notes, "ground"), json_integer(solid->segment));
    if (known > 0)
        json_object_set_new(notes, "mean_depth", json_real(exp(log_sum / known)));
}

static World *world_new(uint64_t seed, size_t index, Size size, Arena *arena) {
    World *world = NEW_ZERO(arena, World, 1);
    world->random = (Random){hash_mix(seed, index)};
    world->size = size;
    return world;
}

/* `stage` may be NULL. Returns the notes. */
static json_t *photograph(const World *world, const char *stage, Arena *arena, NewSample *sample) {
    Size size = world->size;
    Rendering view = world_render(world, arena);

    double focal = world->focal, cx = (size.width - 1) / 2.0, cy = (size.height - 1) / 2.0;
    const char *kind = scene_kind_name(world->natural ? KIND_NATURAL : KIND_MAN_MADE);
    json_t *notes = json_keep(arena, json_pack("{s:f, s:f, s:f, s:f, s:f, s:s*, s:s, s:[], s:[]}",
                                               "fx", focal, "fy", focal, "cx", cx, "cy", cy,
                                               "horizon", cy + focal * tanf(world->pitch), "stage",
                                               stage, "kind", kind, "sky", "ground"));
    note_regions(world, view, arena, notes);

    sample->files[PART_PHOTO] = (NewFile){".jpg", jpeg_from_image(view.photo, JPEG_QUALITY, arena)};
    sample->files[PART_DEPTH] = (NewFile){".depth.npy", npy_from_plane(view.depth, arena)};
    sample->files[PART_SEGMENTS] = (NewFile){".seg.png", png_from_mask(view.segments, arena)};
    sample->files[PART_NOTES] = notes_file(notes, arena);
    return notes;
}

void synth_scenes(uint64_t seed, size_t index, Size size, Arena *arena, NewSample *sample) {
    World *world = world_new(seed, index, size, arena);
    photograph(world, world_compose(world, index), arena, sample);
}

static void photograph_sight(void (*compose)(World *), uint64_t seed, size_t index, Size size,
                             Arena *arena, NewSample *sample) {
    World *world = world_new(~seed, index, size, arena);
    compose(world);
    photograph(world, NULL, arena, sample);
}

void synth_clutter(uint64_t seed, size_t index, Size size, Arena *arena, NewSample *sample) {
    photograph_sight(world_compose_clutter, seed, index, size, arena, sample);
}

void synth_streets(uint64_t seed, size_t index, Size size, Arena *arena, NewSample *sample) {
    photograph_sight(world_compose_street, seed, index, size, arena, sample);
}

void synth_blocks(uint64_t seed, size_t index, Size size, Arena *arena, NewSample *sample) {
    photograph_sight(world_compose_blocks, seed, index, size, arena, sample);
}

void synth_flight(uint64_t seed, size_t index, Size size, Arena *arena, NewSample *sample) {
    size_t shot = index / SHOT_FRAMES;
    World *world = world_new(seed, ~shot, size, arena);
    int moving = world_compose_flight(world, shot, (int)(index % SHOT_FRAMES));
    const char *scene = arena_printf(arena, "flight-%llu-%zu", (unsigned long long)seed, shot);
    json_t *notes = photograph(world, NULL, arena, sample);
    json_object_update_new(notes, json_pack("{s:s, s:i}", "scene", scene, "moving", moving));
    sample->files[PART_NOTES] = notes_file(notes, arena);
}
