/* A camera that moves through a world, while a person crosses its path. */
#include "base/numeric.h"
#include "world/props.h"

/* Places in world_compose's turns, of the stages with room to move in. */
static const size_t ROOMY_STAGES[] = {1, 6, 3, 8};

int world_compose_flight(World *world, size_t shot, int frame) {
    world_compose(world, ROOMY_STAGES[shot % COUNT_OF(ROOMY_STAGES)]);
    float progress = (float)frame / SHOT_FRAMES, distance = world->indoors ? 2.6F : 9;
    float side = world_chance(world, 0.5F) ? 1 : -1, turn = world_draw(world, -0.2F, 0.2F);
    float half_view = (float)world->size.width / 2 / world->focal;
    Vec foot = {side * (progress - 0.5F) * half_view * distance, 0, distance};
    add_person(world, vec_turn(foot, world->heading), 0, 1);
    world->position = vec_turn((Vec){0, 0, 0.35F * distance * progress}, world->heading);
    world->heading = turn_by(atan2f(world->heading.sine, world->heading.cosine) + turn * progress);
    world->frame = frame;
    return world->segments;
}
