#include "world/props.h"

#include "base/numeric.h"

const float TABLE_HEIGHT = 0.75F;

/* A typical material, and how far its colours stray: in lightness, and channel by channel. */
static const struct {
    Material material;
    float lightness, hue;
} FINISHES[] = {
    [FINISH_PLASTER] = {{PATTERN_MOTTLED, {.62F, .56F, .48F}, {.58F, .52F, .45F}, .5F, .02F},
                        .3F,
                        .15F},
    [FINISH_FLOOR] = {{PATTERN_PLANKS, {.28F, .17F, .1F}, {.1F, .07F, .05F}, .2F, .15F}, .7F, .2F},
    [FINISH_WOOD] = {{PATTERN_PLANKS, {.24F, .12F, .06F}, {.1F, .05F, .03F}, .45F, .12F}, 1, .15F},
    [FINISH_CLOTH] = {{PATTERN_MOTTLED, {.18F, .15F, .16F}, {.11F, .1F, .11F}, .1F, .15F},
                      1.4F,
                      .6F},
    [FINISH_SKIN] = {{PATTERN_MOTTLED, {.45F, .26F, .18F}, {.38F, .2F, .14F}, .05F, .1F},
                     .5F,
                     .05F},
    [FINISH_PAINT] = {{PATTERN_MOTTLED, {.25F, .23F, .23F}, {.2F, .19F, .2F}, .5F, .06F},
                      1.3F,
                      .6F},
    [FINISH_PICTURE] = {{PATTERN_ROCK, {.1F, .12F, .14F}, {.5F, .42F, .3F}, .3F, .3F}, .6F, .5F},
    [FINISH_BOOKS] = {{PATTERN_SHELVES, {.3F, .2F, .12F}, {0, 0, 0}, .33F, .1F}, .9F, .1F},
    [FINISH_FACADE] = {{PATTERN_FACADE, {.4F, .33F, .27F}, {.05F, .06F, .08F}, 3.2F, .16F},
                       .7F,
                       .16F},
    [FINISH_PAVING] = {{PATTERN_TILES, {.3F, .28F, .26F}, {.18F, .17F, .16F}, .7F, .12F},
                       .4F,
                       .06F},
    [FINISH_ROAD] = {{PATTERN_ROAD, {.17F, .17F, .175F}, {.6F, .6F, .55F}, 3.5F, .08F}, .5F, .04F},
    [FINISH_GRASS] = {{PATTERN_MOTTLED, {.09F, .15F, .035F}, {.22F, .22F, .07F}, 3, .3F}, .4F, .3F},
    [FINISH_SAND] = {{PATTERN_MOTTLED, {.42F, .34F, .23F}, {.3F, .23F, .15F}, 3, .14F}, .6F, .1F},
    [FINISH_WATER] = {{PATTERN_WATER, {.02F, .07F, .12F}, {.22F, .32F, .4F}, 9, .2F}, .6F, .3F},
    [FINISH_LEAVES] = {{PATTERN_MOTTLED, {.035F, .07F, .02F}, {.12F, .16F, .04F}, 1.2F, .75F},
                       .6F,
                       .35F},
    [FINISH_FOREST] = {{PATTERN_MOTTLED, {.03F, .06F, .025F}, {.12F, .14F, .05F}, 40, .55F},
                       .5F,
                       .3F},
    [FINISH_ROCK] = {{PATTERN_ROCK, {.13F, .12F, .11F}, {.4F, .37F, .35F}, 1, .35F}, .7F, .12F},
    [FINISH_FUR] = {{PATTERN_ROCK, {.16F, .1F, .06F}, {.3F, .22F, .15F}, .4F, .25F}, 1.1F, .15F},
};

static Material draw_material(World *world, Finish finish) {
    Material material = FINISHES[finish].material;
    float lightness = FINISHES[finish].lightness, hue = FINISHES[finish].hue;
    float gain = expf(world_draw(world, -lightness, lightness)), tint[3];
    for (int channel = 0; channel < 3; channel++)
        tint[channel] = gain * expf(world_draw(world, -hue, hue));
    /* Green lies near the mean of red and blue in most things. */
    Vec filter = {tint[0], (tint[0] + tint[1] + tint[2]) / 3, tint[2]};
    material.colour = vec_times(material.colour, filter);
    material.accent = vec_times(material.accent, filter);
    material.size *= world_draw_scale(world, 0.8F, 1.25F);
    material.grain *= world_draw_scale(world, 0.7F, 1.4F);
    return material;
}

Prop prop_begin(World *world, Vec foot, float angle, float scale) {
    return (Prop){world, foot, turn_by(angle), scale, ++world->segments};
}

Solid *prop_part(const Prop *prop, Shape shape, Vec base, Vec size, Material material) {
    World *world = prop->world;
    /* The last place takes what does not fit, and is never drawn. */
    Solid *solid = &world->solids[world->count];
    world->count = MIN(world->count + 1, MOST_SOLIDS - 1);
    base.y += size.y / 2;
    material.size *= prop->scale;
    *solid = (Solid){.shape = shape,
                     .centre = vec_step(prop->foot, vec_turn(base, prop->turn), prop->scale),
                     .half = vec_scale(size, prop->scale / 2),
                     .turn = shape == SHAPE_CROWN ? world->heading : prop->turn,
                     .material = material,
                     .segment = prop->segment,
                     .casts_shadow = shape != SHAPE_RIDGE,
                     .seed = (uint32_t)random_bits(&world->random)};
    return solid;
}

Solid *add_solid(World *world, Shape shape, Vec foot, Vec size, float angle, Finish finish) {
    Prop prop = prop_begin(world, foot, angle, 1);
    return prop_part(&prop, shape, (Vec){0}, size, draw_material(world, finish));
}

/* Four of a part, at (+-corner.x, corner.y, +-corner.z). */
static void add_legs(const Prop *prop, Shape shape, Vec corner, Vec size, Material material) {
    for (int i = 0; i < 4; i++)
        prop_part(prop, shape, vec_times(corner, (Vec){i & 1 ? 1 : -1, 1, i & 2 ? 1 : -1}), size,
                  material);
}

void add_tree(World *world, Vec foot, float angle, float scale) {
    Prop prop = prop_begin(world, foot, angle, scale);
    Material leaves = draw_material(world, FINISH_LEAVES), bark = draw_material(world, FINISH_FUR);
    float trunk = world_draw(world, 1, 4), girth = world_draw(world, 0.25F, 0.5F);
    bool conifer = world_chance(world, 0.3F);
    prop_part(&prop, SHAPE_BOX, (Vec){0}, (Vec){girth, trunk + 3, girth}, bark);
    for (int tier = 0; tier < 3; tier++) {
        float width = conifer ? 5.5F - 1.9F * (float)tier : world_draw(world, 5, 8);
        Vec base = {conifer ? 0 : world_draw(world, -2, 2), trunk, 0};
        base.y += (float)tier * (conifer ? 2.6F : 1.2F);
        prop_part(&prop, SHAPE_CROWN, base, (Vec){width, 6, width}, leaves);
    }
}

void add_bush(World *world, Vec foot, float angle, float scale) {
    float width = scale * world_draw(world, 1.5F, 3.5F);
    foot.y -= 0.6F * scale;
    add_solid(world, SHAPE_CROWN, foot, (Vec){width, 2.2F * scale, width}, angle, FINISH_LEAVES)
        ->material.size *= scale / 2;
}

void add_boulder(World *world, Vec foot, float angle, float scale) {
    float width = scale * world_draw(world, 0.6F, 2);
    foot.y -= 0.4F * scale;
    add_solid(world, SHAPE_BALL, foot, (Vec){width, scale, scale}, angle, FINISH_ROCK);
}

void add_person(World *world, Vec foot, float angle, float scale) {
    Prop prop = prop_begin(world, foot, angle / 4, scale);
    Material shirt = draw_material(world, FINISH_CLOTH), legs = draw_material(world, FINISH_CLOTH);
    Material skin = draw_material(world, FINISH_SKIN), hair = draw_material(world, FINISH_FUR);
    hair.accent = hair.colour = vec_scale(hair.colour, 0.4F);
    for (int side = -1; side <= 1; side += 2) {
        prop_part(&prop, SHAPE_BALL, (Vec){.1F * side, -.1F, 0}, (Vec){.19F, 1.25F, .2F}, legs);
        prop_part(&prop, SHAPE_BALL, (Vec){.22F * side, .75F, 0}, (Vec){.13F, .7F, .14F}, shirt);
    }
    prop_part(&prop, SHAPE_BALL, (Vec){0, .75F, 0}, (Vec){.44F, .77F, .3F}, shirt);
    prop_part(&prop, SHAPE_BALL, (Vec){0, 1.48F, -.02F}, (Vec){.17F, .25F, .2F}, skin);
    prop_part(&prop, SHAPE_BALL, (Vec){0, 1.55F, .01F}, (Vec){.2F, .22F, .22F}, hair);
}

void add_animal(World *world, Vec foot, float angle, float scale) {
    Prop prop = prop_begin(world, foot, angle, scale);
    Material fur = draw_material(world, FINISH_FUR);
    float legs = world_draw(world, 0.3F, 0.8F), neck = legs + world_draw(world, 0.1F, 0.6F);
    add_legs(&prop, SHAPE_BALL, (Vec){.5F, -.2F, .14F}, (Vec){.2F, legs + .8F, .18F}, fur);
    prop_part(&prop, SHAPE_BALL, (Vec){0, legs, 0}, (Vec){1.6F, .75F, .65F}, fur);
    prop_part(&prop, SHAPE_BALL, (Vec){.72F, neck, 0}, (Vec){.42F, .7F, .32F}, fur);
    prop_part(&prop, SHAPE_BALL, (Vec){.95F, neck + .4F, 0}, (Vec){.55F, .32F, .28F}, fur);
}

void add_car(World *world, Vec foot, float angle, float scale) {
    Prop prop = prop_begin(world, foot, angle, scale);
    Material paint = draw_material(world, FINISH_PAINT);
    Material dark = {PATTERN_MOTTLED, {.01F, .01F, .012F}, {.05F, .06F, .07F}, .4F, .2F};
    float cabin = world_draw(world, 2, 3.2F), roof = world_draw(world, 1.3F, 1.7F);
    prop_part(&prop, SHAPE_BOX, (Vec){0, .25F, 0}, (Vec){1.75F, .62F, 4.2F}, paint);
    prop_part(&prop, SHAPE_BOX, (Vec){0, .87F, 0}, (Vec){1.5F, roof - .87F, cabin}, dark);
    prop_part(&prop, SHAPE_BALL, (Vec){0, roof - .12F, 0}, (Vec){1.8F, .26F, 1.3F * cabin}, paint);
    for (int axle = -1; axle <= 1; axle += 2)
        prop_part(&prop, SHAPE_BOX, (Vec){0, 0, 1.3F * axle}, (Vec){1.8F, .55F, .6F}, dark);
}

void add_post(World *world, Vec foot, float angle, float scale) {
    Prop prop = prop_begin(world, foot, angle, scale);
    float height = world_draw(world, 2, 7);
    prop_part(&prop, SHAPE_BOX, (Vec){0}, (Vec){.14F, height, .14F},
              draw_material(world, FINISH_FUR));
    prop_part(&prop, SHAPE_BOX, (Vec){0, height, 0}, (Vec){.7F, .6F, .2F},
              draw_material(world, FINISH_PICTURE));
}

void add_table(World *world, Vec foot, float angle, float scale) {
    Prop prop = prop_begin(world, foot, angle, 1);
    Material wood = draw_material(world, FINISH_WOOD);
    float under = TABLE_HEIGHT - 0.05F;
    add_legs(&prop, SHAPE_BOX, (Vec){.62F * scale, 0, .37F * scale}, (Vec){.06F, under, .06F},
             wood);
    prop_part(&prop, SHAPE_BOX, (Vec){0, under, 0}, (Vec){1.4F * scale, .05F, .9F * scale}, wood);
}

void add_chair(World *world, Vec foot, float angle, float scale) {
    Prop prop = prop_begin(world, foot, angle, scale);
    Material cloth = draw_material(world, FINISH_CLOTH);
    add_legs(&prop, SHAPE_BOX, (Vec){.19F, 0, .19F}, (Vec){.04F, .42F, .04F},
             draw_material(world, FINISH_WOOD));
    prop_part(&prop, SHAPE_BOX, (Vec){0, .42F, 0}, (Vec){.45F, .06F, .45F}, cloth);
    prop_part(&prop, SHAPE_BOX, (Vec){0, .48F, .2F}, (Vec){.43F, .45F, .05F}, cloth);
}

void add_sofa(World *world, Vec foot, float angle, float scale) {
    Prop prop = prop_begin(world, foot, angle, scale);
    Material cloth = draw_material(world, FINISH_CLOTH);
    float width = world_draw(world, 1, 2.1F);
    prop_part(&prop, SHAPE_BOX, (Vec){0, .04F, -.2F}, (Vec){width, .4F, .9F}, cloth);
    prop_part(&prop, SHAPE_BOX, (Vec){0, .04F, .2F}, (Vec){width, .8F, .22F}, cloth);
    for (int side = -1; side <= 1; side += 2) {
        prop_part(&prop, SHAPE_BALL, (Vec){width / 2 * side, 0, -.2F}, (Vec){.3F, .7F, 1}, cloth);
        prop_part(&prop, SHAPE_BALL, (Vec){width / 4 * side, .4F, 0}, (Vec){.5F, .42F, .2F},
                  draw_material(world, FINISH_CLOTH));
    }
}

void add_cabinet(World *world, Vec foot, float angle, float scale) {
    static const Finish FRONTS[] = {FINISH_WOOD, FINISH_WOOD, FINISH_BOOKS, FINISH_PLASTER};
    Vec size = {world_draw(world, 0.6F, 1.6F), scale * world_draw_scale(world, 0.6F, 2), 0.55F};
    add_solid(world, SHAPE_BOX, foot, size, angle, FRONTS[random_below(&world->random, 4)]);
    foot.y += size.y;
    add_trinket(world, foot, angle, 1.6F);
}

void add_trinket(World *world, Vec foot, float angle, float scale) {
    Vec size = {world_draw(world, .06F, .22F), 0, world_draw(world, .06F, .16F)};
    size.y = world_draw(world, .04F, .26F);
    Shape shape = world_chance(world, 0.6F) ? SHAPE_BOX : SHAPE_BALL;
    add_solid(world, shape, foot, vec_scale(size, scale), angle,
              world_chance(world, 0.5F) ? FINISH_PAINT : FINISH_PICTURE);
}
