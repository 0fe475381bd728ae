#include "train/neural/replay.h"

#include "tasks/neural/pass.h"
#include "train/neural/teacher.h"
#include "world/world.h"

typedef struct {
    const NeuralModel *model;
    Arena *homes[REPLAY_SCENES];
    const NeuralRecord **records;
} Replay;

static bool render_scene(void *context, size_t index, Arena *scratch, Error *error) {
    (void)error;
    const Replay *replay = context;
    Size grid = token_grid(4, 3, replay->model->tokens);
    Size size = {PIXELS_PER_TOKEN * grid.width, PIXELS_PER_TOKEN * grid.height};
    World *world = NEW_ZERO(scratch, World, 1);
    world->random = (Random){hash_mix(0, index)};
    world->size = size;
    world_compose(world, index);
    Query query = {world_render(world, scratch).photo, .width = size.width, .height = size.height};
    Bytes record = neural_record_of_map(
        query.photo, model_depths(replay->model, &query, size, scratch), scratch);
    replay->records[index] = arena_copy(replay->homes[index], record.data, 1, record.size);
    return true;
}

bool replay_make(Job *job, const NeuralModel *model, const NeuralRecord **records, Error *error) {
    Replay replay = {model, .records = records};
    for (size_t i = 0; i < REPLAY_SCENES; i++)
        replay.homes[i] = arena_child(job->arena);
    return job_for_each(job, "scenes to replay", REPLAY_SCENES, render_scene, &replay, error);
}
