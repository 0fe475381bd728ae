/* One recipe for each of the twelve stages, and one for close-ups. The camera stands at x = z = 0.
 */
#include "base/numeric.h"
#include "datasets/scenes/props.h"

static const float EDGE_OF_WORLD = 8000;

static float either_sign(World *world) {
    return world_chance(world, 0.5F) ? 1 : -1;
}

/* The tangent of half the field of view, across the picture and up it. */
static float half_width(const World *world) {
    return (float)world->size.width / 2 / world->focal;
}

static float half_height(const World *world) {
    return (float)world->size.height / 2 / world->focal;
}

/* `horizon` is its place in the picture, from 0 at the top to 1 at the bottom. */
static void aim(World *world, float eye_height, float horizon, float heading) {
    world->eye_height = eye_height;
    world->pitch = atanf((2 * horizon - 1) * half_height(world));
    world->heading = turn_by(heading);
}

static void aim_standing(World *world, float highest, float lowest, float heading) {
    float horizon = world_draw(world, highest, lowest);
    aim(world, world_draw(world, 1.3F, world->indoors ? 1.6F : 2.2F), horizon, heading);
}

/* A place on the ground, from -1 at the picture's left to 1 at its right. */
static Vec in_view(const World *world, float across, float distance) {
    return vec_turn((Vec){across * half_width(world) * distance, 0, distance}, world->heading);
}

static void scatter(World *world, AddProp *add, int most, float near, float far, float scale) {
    for (size_t left = random_below(&world->random, most + 1) / 2 + most / 2; left > 0; left--) {
        float distance = world_draw_scale(world, near, far), angle = world_draw(world, -3, 3);
        Vec foot = in_view(world, world_draw(world, -1.1F, 1.1F), distance);
        add(world, foot, angle, scale * world_draw_scale(world, 0.75F, 1.25F));
    }
}

static void sprinkle(World *world, AddProp *add, float near, float far) {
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

static Solid *add_ground(World *world, Finish finish, float left, float right, float level) {
    Solid *ground = add_solid(world, SHAPE_BOX, (Vec){(left + right) / 2, level - 1, 0},
                              (Vec){right - left, 1, 2 * EDGE_OF_WORLD}, 0, finish);
    ground->is_ground = true;
    ground->casts_shadow = false;
    return ground;
}

/* Grass, sand or water to the horizon. Returns whether things can stand on it. */
static bool add_land(World *world, float chance_of_water) {
    Finish finish = world_chance(world, 0.7F) ? FINISH_GRASS : FINISH_SAND;
    if (world_chance(world, chance_of_water))
        finish = FINISH_WATER;
    add_ground(world, finish, -EDGE_OF_WORLD, EDGE_OF_WORLD, 0)->material.size *=
        sqrtf(world->eye_height / 2);
    world->natural = true;
    return finish != FINISH_WATER;
}

static void add_road(World *world, float left, float right, float near) {
    add_ground(world, FINISH_ROAD, left, right, 0.02F);
    world->natural = false;
    for (size_t cars = random_below(&world->random, 8); cars > 0; cars--) {
        float x = world_draw(world, left + 1, right - 1);
        add_car(world, (Vec){x, 0, world_draw_scale(world, near, 8 * near)}, 0, 1);
    }
}

/* Ranges one behind another, each rising by about `rise` of its distance. */
static void add_mountains(World *world, float distance, float rise) {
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

/* Houses side by side from `start`, along the direction `angle` turns +x to; their fronts are on
 * that line and face the camera's side of it. */
static void add_terrace(World *world, Vec start, float angle, float length, float height) {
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

static void add_woods(World *world, float distance) {
    scatter(world, add_tree, 26, distance, 2.5F * distance, 1.2F);
    scatter(world, add_bush, 12, 0.8F * distance, 2 * distance, 1.3F);
}

static void add_wooded_hill(World *world, float distance) {
    add_solid(world, SHAPE_RIDGE, in_view(world, 0, 1.5F * distance),
              (Vec){30 * distance, 4 * distance, distance}, 0, FINISH_LEAVES)
        ->material.size = 5;
}

static void add_street_side(World *world, float x, bool built) {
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

/* Walls at x = -left, x = right and z = back, and a camera that looks a little down. */
static void add_room(World *world, float left, float right, float back, float heading) {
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

static void begin_world(World *world) {
    float longer_side = (float)MAX(world->size.width, world->size.height);
    world->focal = longer_side * world_draw_scale(world, 0.75F, 1.15F);
    world->segments = SKY_SEGMENT;
    light(world);
}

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
    world->focal *= world_draw_scale(world, 1, 1.5F);
    float tilt = world_draw(world, 0.08F, 0.85F),
          range = world_draw_scale(world, 0.25F, 0.6F) / half_width(world);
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
