/* One recipe for each of the twelve stages. */
#include "base/numeric.h"
#include "world/scenery.h"

/* A room seen towards the wall on one side, which is `near` away. */
static void add_room_towards(World *world, float near, float back, float heading) {
    float far = world_draw(world, 2.5F, 4);
    bool right = world_chance(world, 0.5F);
    add_room(world, right ? far : near, right ? near : far, back, right ? heading : -heading);
}

static void sky_background_ground(World *world) {
    bool mountains = world_chance(world, 0.5F);
    float horizon = world_draw(world, 0.45F, 0.75F), distance = world_draw_scale(world, 45, 160);
    aim(world, world_draw_scale(world, 1.5F, mountains ? 40 : 4), horizon, 0);
    bool firm = add_land(world, 0.3F);
    if (mountains)
        add_mountains(world, 5 * distance, 0.35F * half_height(world));
    else if (world_chance(world, 0.5F))
        add_woods(world, distance);
    else
        add_terrace(world, (Vec){-distance, 0, distance}, world_draw(world, -0.4F, 0.1F),
                    3 * distance, distance * world_draw(world, 0.1F, 0.25F));
    if (!firm)
        return;
    float near = 6 * world->eye_height;
    if (world_chance(world, 0.3F))
        add_road(world, -world_draw(world, 3, 9), 5, near);
    else
        sprinkle(world, world_chance(world, 0.5F) ? add_animal : add_bush, near, 4 * near);
    sprinkle(world, add_tree, 3 * near, 10 * near);
}

/* Street life or wild life, in front of a facade or a wood `distance` away. */
static void add_backdrop(World *world, float distance) {
    if (world_chance(world, 0.55F)) {
        add_land(world, 0);
        add_woods(world, distance);
        add_wooded_hill(world, 2.5F * distance);
        sprinkle(world, add_boulder, distance / 3, distance);
        sprinkle(world, add_animal, distance / 2, distance);
        return;
    }
    add_ground(world, FINISH_PAVING, -EDGE_OF_WORLD, EDGE_OF_WORLD, 0);
    add_terrace(world, (Vec){-2 * distance, 0, distance}, 0, 4 * distance, 0.8F * distance + 6);
    sprinkle(world, add_car, 0.7F * distance, 0.9F * distance);
    sprinkle(world, add_person, distance / 2, distance);
}

static void ground_background(World *world) {
    if (world_chance(world, 0.3F)) {
        add_room(world, 4, 4, world_draw(world, 3, 6), world_draw(world, -0.12F, 0.12F));
        return;
    }
    aim_standing(world, 0.4F, 0.7F, world_draw(world, -0.15F, 0.15F));
    add_backdrop(world, world_draw_scale(world, 11, 35));
}

static void sky_ground(World *world) {
    float horizon = world_draw(world, 0.25F, 0.7F);
    bool highway = world_chance(world, 0.3F);
    aim(world, world_draw_scale(world, 1.4F, highway ? 3 : 30), horizon, 0);
    if (add_land(world, highway ? 0 : 0.55F))
        scatter(world, add_tree, 12, 60 * world->eye_height, 1500, 1);
    if (highway)
        add_road(world, -world_draw(world, 3, 14), 6, 14);
    else
        sprinkle(world, add_boulder, 5 * world->eye_height, 20 * world->eye_height);
    if (world_chance(world, 0.5F))
        add_mountains(world, 2500, 0.025F);
}

static void ground(World *world) {
    float horizon = world_draw(world, -0.8F, -0.03F), height = world_draw_scale(world, 1.2F, 80);
    aim(world, height, horizon, world_draw(world, -0.6F, 0.6F));
    if (!add_land(world, 0.15F))
        return;
    if (height > 5 && world_chance(world, 0.4F))
        add_road(world, -8, 8, 1.5F * height);
    scatter(world, height > 20 ? add_tree : add_bush, 14, 1.5F * height, 10 * height,
            MIN(height / 8, 1));
    scatter(world, add_boulder, 8, height, 6 * height, height / 12);
    sprinkle(world, add_animal, 2 * height, 5 * height);
}

static void ground_diagonal(World *world) {
    float side = either_sign(world), offset = world_draw(world, 6, 16);
    bool built = world_chance(world, 0.7F);
    aim_standing(world, 0.45F, 0.75F, side * world_draw(world, 0.25F, 0.6F));
    add_land(world, 0);
    if (built)
        add_road(world, -offset, offset, 12);
    add_street_side(world, side * offset, built);
    scatter(world, add_tree, 10, 100, 300, 1.3F);
}

static void diagonal(World *world) {
    if (world_chance(world, 0.35F)) {
        float distance = world_draw_scale(world, 20, 120), side = either_sign(world);
        aim_standing(world, 1, 1.5F, side * world_draw(world, 0.5F, 0.9F));
        add_ground(world, FINISH_PAVING, -EDGE_OF_WORLD, EDGE_OF_WORLD, 0);
        add_terrace(world, (Vec){side * distance, 0, 0}, -M_PI / 2, 4 * distance, 1.1F * distance);
        return;
    }
    float distance = world_draw_scale(world, 40, 1500), horizon = world_draw(world, 0.6F, 1);
    aim(world, distance * world_draw(world, 0.1F, 0.3F), horizon, 0);
    add_land(world, 0);
    add_mountains(world, distance, 1.3F * half_height(world));
}

static void box(World *world) {
    float left = world_draw(world, 1, 2), right = world_draw(world, 1, 2);
    float heading = world_draw(world, -0.12F, 0.12F);
    if (world_chance(world, 0.35F)) {
        add_room(world, left, right, world_draw(world, 5, 12), heading);
        return;
    }
    bool built = world_chance(world, 0.75F);
    aim_standing(world, 0.45F, 0.75F, heading);
    add_land(world, 0);
    add_road(world, -5 * left, 5 * right, 12);
    add_street_side(world, -5 * left, built);
    add_street_side(world, 5 * right, built);
    add_terrace(world, (Vec){-40, 0, 230}, 0, 80, 18);
    world->natural = !built;
}

static void side_wall(World *world) {
    float near = world_draw(world, 0.9F, 1.8F), back = world_draw(world, 6, 9);
    add_room_towards(world, near, back, world_draw(world, 0.45F, 0.8F));
}

static void corner(World *world) {
    float heading = world_draw(world, 0.55F, 1), reach = world_draw(world, 3, 6);
    if (world_chance(world, 0.7F)) {
        add_room_towards(world, reach * sinf(heading), reach * cosf(heading), heading);
        return;
    }
    aim_standing(world, 0.65F, 0.9F, 0);
    add_ground(world, FINISH_PAVING, -EDGE_OF_WORLD, EDGE_OF_WORLD, 0);
    Vec size = {30, world_draw(world, 10, 25), 30};
    add_solid(world, SHAPE_BOX, (Vec){0, 0, 21 + 5 * reach}, size, heading, FINISH_FACADE);
    scatter(world, add_tree, 8, 60, 120, 1.3F);
    sprinkle(world, add_car, 12, 4 * reach + 4);
}

static void table_person_background(World *world) {
    float distance = world_draw_scale(world, 0.9F, 2.6F), scale = world_draw(world, 0.9F, 1.3F);
    add_room(world, 3.5F, 3.5F, distance + world_draw(world, 1.6F, 3.5F), 0);
    world->eye_height = TABLE_HEIGHT + distance * world_draw(world, 0.25F, 0.4F);
    add_table(world, (Vec){0, 0, distance}, world_draw(world, -0.3F, 0.3F), scale);
    for (size_t left = 3 + random_below(&world->random, 8); left > 0; left--) {
        Vec foot = {world_draw(world, -0.5F, 0.5F) * scale, TABLE_HEIGHT, distance};
        foot.z += world_draw(world, -0.25F, 0.3F) * scale;
        add_trinket(world, foot, world_draw(world, -1, 1), 1);
    }
    add_person(world, (Vec){world_draw(world, -0.5F, 0.5F), -0.4F, distance + 0.8F}, 0, 1);
}

static void person_background(World *world) {
    bool animal = world_chance(world, 0.5F);
    float distance = world_draw_scale(world, 0.4F, 1.6F) / half_height(world) + animal;
    float horizon = world_draw(world, 0.15F, 0.5F);
    aim(world, world_draw(world, 1.1F, 1.6F), horizon, 0);
    world->focus = world_chance(world, 0.5F) ? distance + 1 : 0;
    add_backdrop(world, distance * world_draw(world, 2, 6) + 6);
    for (int left = (int)random_below(&world->random, 3); left >= 0; left--) {
        Vec foot = in_view(world, world_draw(world, -0.5F, 0.5F), distance + 1.5F * (float)left);
        (animal ? add_animal : add_person)(world, foot, world_draw(world, -3, 3), 1);
    }
}

static void no_depth(World *world) {
    float distance = world_draw_scale(world, 12, 70), rise = half_height(world);
    aim(world, distance * rise * 1.3F, 0.5F, 0);
    if (world_chance(world, 0.5F)) {
        add_land(world, 0);
        scatter(world, add_tree, 30, distance, 1.3F * distance, distance * rise / 4);
        add_wooded_hill(world, 1.3F * distance);
        return;
    }
    Vec size = {6 * distance * half_width(world), 6 * distance * rise, 2};
    add_solid(world, SHAPE_BOX, (Vec){0, -distance * rise, distance}, size,
              world_draw(world, -0.1F, 0.1F), FINISH_FACADE);
}

const char *world_compose(World *world, size_t index) {
    static const struct {
        const char *name;
        void (*build)(World *world);
    } STAGES[] = {
        {"sky+background+ground", sky_background_ground},
        {"box", box},
        {"person+background", person_background},
        {"corner", corner},
        {"sky+ground", sky_ground},
        {"table+person+background", table_person_background},
        {"ground+diagonal", ground_diagonal},
        {"diagonal", diagonal},
        {"ground+background", ground_background},
        {"side-wall", side_wall},
        {"ground", ground},
        {"no-depth", no_depth},
    };
    size_t stage = index % COUNT_OF(STAGES);
    begin_world(world);
    STAGES[stage].build(world);
    return STAGES[stage].name;
}
