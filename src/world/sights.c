/* Recipes in no stage, for sizes and lenses that photographs with measured depth do not cover. */
#include "base/numeric.h"
#include "world/scenery.h"

/* Boxes, balls, rods, plants and toys, some on top of others. */
static void add_oddment(World *world, Vec foot) {
    static AddProp *const TOYS[] = {add_chair, add_animal, add_person, add_tree, add_post};
    static const float TOY_SCALES[] = {0.25F, 0.16F, 0.16F, 0.035F, 0.07F};
    static const Finish FINISHES[] = {FINISH_PAINT, FINISH_PICTURE, FINISH_PICTURE, FINISH_CLOTH,
                                      FINISH_WOOD,  FINISH_BOOKS,   FINISH_PLASTER};
    if (world_chance(world, 0.2F)) {
        size_t toy = random_below(&world->random, COUNT_OF(TOYS));
        TOYS[toy](world, foot, world_draw(world, -3, 3), TOY_SCALES[toy]);
        return;
    }
    do {
        Vec size = {world_draw_scale(world, .03F, .28F), 0, 0};
        size.y = world_draw_scale(world, .03F, .24F);
        size.z = world_draw_scale(world, .03F, .18F);
        Shape shape = world_chance(world, 0.7F) ? SHAPE_BOX : SHAPE_BALL;
        Finish finish = FINISHES[random_below(&world->random, COUNT_OF(FINISHES))];
        add_solid(world, shape, foot, size, world_draw(world, -3, 3), finish)->material.size *=
            0.3F;
        foot.y += size.y;
    } while (world_chance(world, 0.25F));
}

void world_compose_clutter(World *world) {
    begin_world(world);
    world->focal *= world_draw_scale(world, 0.9F, 2.6F);
    float range = world_draw_scale(world, 0.25F, 0.6F) / half_width(world);
    /* A long lens stands far back, and must stay under the ceiling. */
    float tilt = world_draw(world, 0.08F, asinf(MIN(1.4F / range, 0.75F)));
    float ahead = range * cosf(tilt), level = world_chance(world, 0.75F) ? TABLE_HEIGHT : 0;
    add_room(world, 3, 3, ahead + world_draw_scale(world, 0.8F, 3), 0);
    world->eye_height = level + 0.08F + range * sinf(tilt);
    world->pitch = -tilt;
    static const Finish TOPS[] = {FINISH_WOOD, FINISH_PLASTER, FINISH_CLOTH, FINISH_PAINT};
    Vec top = {world_draw(world, 1.2F, 1.8F), 0.04F, world_draw(world, 0.9F, 1.2F)};
    Finish finish = TOPS[random_below(&world->random, COUNT_OF(TOPS))];
    if (level > 0)
        add_solid(world, SHAPE_BOX, (Vec){0, level - top.y, ahead + 0.05F}, top,
                  world_draw(world, -0.4F, 0.4F), finish)
            ->is_ground = true;
    for (size_t left = 4 + random_below(&world->random, 18); left > 0; left--) {
        Vec foot = {world_draw(world, -0.45F, 0.45F), level, ahead};
        foot.z += world_draw(world, -0.2F, 0.35F);
        add_oddment(world, foot);
    }
}

/* Parked cars, a pavement, and behind it houses or greenery. `kerb` is an x. */
static void add_roadside(World *world, float kerb) {
    float outward = copysignf(1, kerb), setback = world_draw_scale(world, 2, 14);
    add_ground(world, FINISH_PAVING, MIN(kerb, kerb + 2 * outward), MAX(kerb, kerb + 2 * outward),
               0.12F);
    if (world_chance(world, 0.65F))
        add_terrace(world, (Vec){kerb + outward * setback, 0, -5}, -M_PI / 2, 160,
                    world_draw_scale(world, 5, 18));
    float parking = world_draw(world, 0, 0.9F), z = world_draw(world, 3, 8);
    for (int place = 0; place < 7; place++) {
        if (world_chance(world, parking))
            add_car(world, (Vec){kerb - outward, 0, z}, world_draw(world, -0.05F, 0.05F), 1);
        z += world_draw(world, 5.2F, 7.5F);
    }
    z = world_draw(world, 5, 12);
    while (z < 110) {
        static AddProp *const VERGE[] = {add_tree, add_tree, add_bush, add_post, add_person};
        Vec foot = {kerb + outward * world_draw(world, 0.5F, setback), 0, z};
        VERGE[random_below(&world->random, COUNT_OF(VERGE))](world, foot, 0, 1);
        z *= world_draw(world, 1.25F, 1.6F);
    }
}

void world_compose_street(World *world) {
    begin_world(world);
    world->focal *= world_draw_scale(world, 0.5F, 1.1F);
    float height = world_draw(world, 1.2F, 2.2F), horizon = world_draw(world, 0.35F, 0.6F);
    aim(world, height, horizon, world_draw(world, -0.25F, 0.25F));
    float left = -world_draw(world, 3.5F, 9), right = world_draw(world, 3.5F, 6);
    add_land(world, 0);
    add_road(world, left, right, 9);
    scatter(world, add_tree, 8, 110, 220, 1.6F);
    add_roadside(world, left);
    add_roadside(world, right);
}

static void add_block(World *world, Vec foot, Vec size, float angle, Finish finish, float grain) {
    Solid *block = add_solid(world, SHAPE_BOX, foot, size, angle, finish);
    block->material.pattern = PATTERN_MOTTLED;
    block->material.grain = grain;
    block->casts_shadow = finish != FINISH_PLASTER;
}

void world_compose_blocks(World *world) {
    begin_world(world);
    world->focal *= world_draw_scale(world, 0.7F, 1.1F);
    world->indoors = true;
    world->ambient = (Vec){0.85F, 0.85F, 0.85F};
    world->sunlight = vec_scale(world->ambient, world_draw(world, 0, 0.5F));
    aim_standing(world, 0.15F, 0.55F, world_draw(world, -0.6F, 0.6F));
    float half = world_draw(world, 1.6F, 3.5F), back = world_draw_scale(world, 3, 8);
    float grain = world_draw_scale(world, 0.005F, 0.5F), height = world_draw(world, 2.4F, 3.4F);
    bool plain_floor = world_chance(world, 0.6F), aligned = world_chance(world, 0.6F);
    Material *flooring = &add_ground(world, FINISH_FLOOR, -50, 50, 0)->material;
    *flooring = (Material){plain_floor ? PATTERN_MOTTLED : PATTERN_TILES, flooring->colour,
                           vec_scale(flooring->colour, 0.9F), 0.5F, grain};
    add_block(world, (Vec){0, height, 0}, (Vec){100, 1, 100}, 0, FINISH_PLASTER, grain / 2);
    add_block(world, (Vec){0, 0, back + 0.5F}, (Vec){20, 4, 1}, 0, FINISH_PLASTER, grain / 2);
    for (int side = -1; side <= 1; side += 2)
        add_block(world, (Vec){(float)side * (half + 0.5F), 0, 0}, (Vec){1, 4, 40}, 0,
                  FINISH_PLASTER, grain / 2);
    for (size_t left = 3 + random_below(&world->random, 10); left > 0; left--) {
        Vec size = {world_draw_scale(world, 0.3F, 1.6F), 0, 0}, foot = {0};
        size.y = world_draw(world, 0.4F, 2);
        size.z = world_draw(world, 0.3F, 0.9F);
        foot.x = world_draw(world, -half, half);
        foot.z = world_draw(world, 2.2F, back);
        add_block(world, foot, size, aligned ? 0 : world_draw(world, -3, 3), FINISH_PAINT, grain);
    }
}
