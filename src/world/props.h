/* The things that worlds are built of. Each stands on `foot`, is one segment, and draws its own
 * proportions and colours. A world that is full ignores further solids. */
#pragma once

#include "world/world.h"

typedef enum {
    FINISH_PLASTER,
    FINISH_FLOOR,
    FINISH_WOOD,
    FINISH_CLOTH,
    FINISH_SKIN,
    FINISH_PAINT,
    FINISH_PICTURE,
    FINISH_BOOKS,
    FINISH_FACADE,
    FINISH_PAVING,
    FINISH_ROAD,
    FINISH_GRASS,
    FINISH_SAND,
    FINISH_WATER,
    FINISH_LEAVES,
    FINISH_FOREST,
    FINISH_ROCK,
    FINISH_FUR,
} Finish;

/* A frame for the parts of one thing. */
typedef struct {
    World *world;
    Vec foot;
    Turn turn;
    float scale;
    int segment;
} Prop;

Prop prop_begin(World *world, Vec foot, float angle, float scale);

/* A solid of extent `size`, the middle of whose underside is at `base` in the prop's frame. */
Solid *prop_part(const Prop *prop, Shape shape, Vec base, Vec size, Material material);

/* A thing of one solid. */
Solid *add_solid(World *world, Shape shape, Vec foot, Vec size, float angle, Finish finish);

/* `scale` 1 is the usual size. */
typedef void AddProp(World *world, Vec foot, float angle, float scale);
AddProp add_tree, add_bush, add_boulder, add_person, add_animal, add_car, add_post;
AddProp add_table, add_chair, add_sofa, add_cabinet, add_trinket;

extern const float TABLE_HEIGHT;
