#include "world/scenery.h"

#include "base/numeric.h"

float either_sign(World *world) {
    return world_chance(world, 0.5F) ? 1 : -1;
}

float half_width(const World *world) {
    return (float)world->size.width / 2 / world->focal;
}

float half_height(const World *world) {
    return (float)world->size.height / 2 / world->focal;
}

void aim(World *world, float eye_height, float horizon, float heading) {
    world->eye_height = eye_height;
    world->pitch = atanf((2 * horizon - 1) * half_height(world));
    world->heading = turn_by(heading);
}

void aim_standing(World *world, float highest, float lowest, float heading) {
    float horizon = world_draw(world, highest, lowest);
    aim(world, world_draw(world, 1.3F, world->indoors ? 1.6F : 2.2F), horizon, heading);
}

Vec in_view(const World *world, float across, float distance) {
    return vec_turn((Vec){across * half_width(world) * distance, 0, distance}, world->heading);
}

void scatter(World *world, AddProp *add, int most, float near, float far, float scale) {
    for (size_t left = random_below(&world->random, most + 1) / 2 + most / 2; left > 0; left--) {
        float distance = world_draw_scale(world, near, far), angle = world_draw(world, -3, 3);
        Vec foot = in_view(world, world_draw(world, -1.1F, 1.1F), distance);
        add(world, foot, angle, scale * world_draw_scale(world, 0.75F, 1.25F));
    }
}

void sprinkle(World *world, AddProp *add, float near, float far) {
    if (world_chance(world, 0.45F))
        scatter(world, add, 3, near, far, 1);
}

static void light(World *world) {
    float bearing = world_draw(world, -2.2F, 2.2F), rise = world_draw(world, 0.25F, 1.1F);
    world->sun = vec_turn((Vec){0, sinf(rise), -cosf(rise)}, turn_by(bearing));
    float warmth = world_draw(world, 0, 1), cover = world_draw(world, 0, 1), dusk = powf(warmth, 8);
    world->cloud_cover = cover;
    world->sunlight = vec_scale(vec_mix((Vec){1, 1, 1}, (Vec){1.15F, .9F, .62F}, warmth * warmth),
                                1.5F - 1.35F * cover * cover);
    world->ambient = vec_mix((Vec){.36F, .43F, .56F}, (Vec){.7F, .72F, .75F}, cover);
    world->zenith =
        vec_mix((Vec){.07F, .2F, .62F}, (Vec){.4F, .56F, .85F}, world_draw(world, 0, 1));
    world->haze = vec_mix((Vec){.68F, .77F, .9F}, (Vec){1, .7F, .42F}, dusk);
    world->visibility = world_draw_scale(world, 2000, 20000);
}

Solid *add_ground(World *world, Finish finish, float left, float right, float level) {
    Solid *ground = add_solid(world, SHAPE_BOX, (Vec){(left + right) / 2, level - 1, 0},
                              (Vec){right - left, 1, 2 * EDGE_OF_WORLD}, 0, finish);
    ground->is_ground = true;
    ground->casts_shadow = false;
    return ground;
}

bool add_land(World *world, float chance_of_water) {
    Finish finish = world_chance(world, 0.7F) ? FINISH_GRASS : FINISH_SAND;
    if (world_chance(world, chance_of_water))
        finish = FINISH_WATER;
    add_ground(world, finish, -EDGE_OF_WORLD, EDGE_OF_WORLD, 0)->material.size *=
        sqrtf(world->eye_height / 2);
    world->natural = true;
    return finish != FINISH_WATER;
}

void add_road(World *world, float left, float right, float near) {
    add_ground(world, FINISH_ROAD, left, right, 0.02F);
    world->natural = false;
    for (size_t cars = random_below(&world->random, 8); cars > 0; cars--) {
        float x = world_draw(world, left + 1, right - 1);
        add_car(world, (Vec){x, 0, world_draw_scale(world, near, 8 * near)}, 0, 1);
    }
}

void add_mountains(World *world, float distance, float rise) {
    for (int range = 0; range < 4 && distance < EDGE_OF_WORLD; range++) {
        float height = distance * rise * world_draw(world, 0.8F, 1.6F) + world->eye_height;
        bool wooded = distance < world_draw_scale(world, 200, 4000);
        Vec foot = in_view(world, world_draw(world, -1.2F, 1.2F), distance + height);
        Vec size = {distance * world_draw(world, 1.5F, 4), height, 2 * height};
        Solid *ridge = add_solid(world, SHAPE_RIDGE, foot, size, world_draw(world, -0.4F, 0.4F),
                                 wooded ? FINISH_FOREST : FINISH_ROCK);
        ridge->material.size = height / (wooded ? 8 : 3);
        distance *= world_draw(world, 1.5F, 2.8F);
    }
}

void add_terrace(World *world, Vec start, float angle, float length, float height) {
    Turn turn = turn_by(angle);
    float back = vec_unturn(start, turn).z > 0 ? 1 : -1;
    float along = 0;
    while (along < length) {
        float width = world_draw(world, 7, 18) + along / 6 + height / 4;
        Vec size = {width, height * world_draw(world, 0.65F, 1.35F), 14};
        Vec offset = {along + width / 2, 0, back * (7 + world_draw(world, 0, 0.8F))};
        add_solid(world, SHAPE_BOX, vec_step(start, vec_turn(offset, turn), 1), size, angle,
                  FINISH_FACADE);
        along += width;
    }
    world->natural = false;
}

void add_woods(World *world, float distance) {
    scatter(world, add_tree, 26, distance, 2.5F * distance, 1.2F);
    scatter(world, add_bush, 12, 0.8F * distance, 2 * distance, 1.3F);
}

void add_wooded_hill(World *world, float distance) {
    add_solid(world, SHAPE_RIDGE, in_view(world, 0, 1.5F * distance),
              (Vec){30 * distance, 4 * distance, distance}, 0, FINISH_LEAVES)
        ->material.size = 5;
}

void add_street_side(World *world, float x, bool built) {
    if (built) {
        add_terrace(world, (Vec){x, 0, -5}, -M_PI / 2, 220, world_draw(world, 8, 24));
        add_ground(world, FINISH_PAVING, x - 2, x + 2, 0.12F);
    }
    float z = world_draw(world, 7, 14);
    while (z < 90) {
        static AddProp *const KERBSIDE[] = {add_tree, add_car, add_car, add_post, add_person};
        AddProp *add = KERBSIDE[built ? random_below(&world->random, COUNT_OF(KERBSIDE)) : 0];
        add(world, (Vec){x - copysignf(2.5F, x), 0, z}, 0, 1);
        z *= world_draw(world, 1.2F, 1.7F);
    }
}

/* A wall from `start` along the direction `angle` turns +x to, with what hangs on it and stands
 * before it. The room is on its -z side. */
static void add_wall(World *world, Vec start, float angle, float length, Material plaster) {
    Prop wall = prop_begin(world, start, angle, 1);
    prop_part(&wall, SHAPE_BOX, (Vec){length / 2, 0, 0.1F}, (Vec){length + 1, 4, 0.2F}, plaster)
        ->casts_shadow = false;
    float along = world_draw(world, 0.4F, 1);
    while (along < length - 0.4F) {
        Vec hung = vec_step(start, vec_turn((Vec){along, 0, 0}, wall.turn), 1);
        Vec stood = vec_step(hung, vec_turn((Vec){0, 0, -0.35F}, wall.turn), 1);
        if (world_chance(world, 0.6F) && vec_dot(stood, stood) > 1.5F)
            (world_chance(world, 0.65F) ? add_cabinet : add_sofa)(world, stood, angle, 1);
        bool door = world_chance(world, 0.15F);
        hung.y = door ? 0 : world_draw(world, 1.1F, 1.5F);
        float width = door ? 0.85F : world_draw(world, 0.3F, 0.9F);
        Vec size = {width, door ? 2 : width * world_draw(world, 0.6F, 1.3F), 0.06F};
        if (world_chance(world, 0.55F))
            add_solid(world, SHAPE_BOX, hung, size, angle, door ? FINISH_WOOD : FINISH_PICTURE);
        along += world_draw(world, 0.9F, 1.9F);
    }
}

void add_room(World *world, float left, float right, float back, float heading) {
    world->indoors = true;
    world->ambient =
        vec_mix((Vec){.8F, .8F, .85F}, (Vec){.95F, .75F, .58F}, world_draw(world, 0, 1));
    world->sunlight = vec_scale(world->ambient, world_draw(world, 0.1F, 0.45F));
    aim_standing(world, 0.15F, 0.5F, heading);
    Material *flooring = &add_ground(world, FINISH_FLOOR, -50, 50, 0)->material;
    flooring->pattern = (Pattern)random_below(&world->random, PATTERN_PLANKS + 1);
    Solid *ceiling = add_solid(world, SHAPE_BOX, (Vec){0, world_draw(world, 2.4F, 3.2F), 0},
                               (Vec){100, 1, 100}, 0, FINISH_PLASTER);
    ceiling->casts_shadow = false;
    add_wall(world, (Vec){-left, 0, back}, 0, left + right, ceiling->material);
    add_wall(world, (Vec){-left, 0, -2}, -M_PI / 2, back + 2, ceiling->material);
    add_wall(world, (Vec){right, 0, back}, M_PI / 2, back + 2, ceiling->material);
    add_wall(world, (Vec){right, 0, -2}, M_PI, left + right, ceiling->material);
    sprinkle(world, add_chair, 1.8F, back);
}

void begin_world(World *world) {
    float longer_side = (float)MAX(world->size.width, world->size.height);
    world->focal = longer_side * world_draw_scale(world, 0.75F, 1.15F);
    world->segments = SKY_SEGMENT;
    light(world);
}
