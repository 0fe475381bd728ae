/* What the recipes of worlds share: the camera's aim, land, streets and rooms. The camera stands at
 * x = z = 0. */
#pragma once

#include "world/props.h"

static const float EDGE_OF_WORLD = 8000;

float either_sign(World *world);

/* The tangent of half the field of view, across the picture and up it. */
float half_width(const World *world);

float half_height(const World *world);

/* `horizon` is its place in the picture, from 0 at the top to 1 at the bottom. */
void aim(World *world, float eye_height, float horizon, float heading);

void aim_standing(World *world, float highest, float lowest, float heading);

/* A place on the ground, from -1 at the picture's left to 1 at its right. */
Vec in_view(const World *world, float across, float distance);

void scatter(World *world, AddProp *add, int most, float near, float far, float scale);

void sprinkle(World *world, AddProp *add, float near, float far);

Solid *add_ground(World *world, Finish finish, float left, float right, float level);

/* Grass, sand or water to the horizon. Returns whether things can stand on it. */
bool add_land(World *world, float chance_of_water);

void add_road(World *world, float left, float right, float near);

/* Ranges one behind another, each rising by about `rise` of its distance. */
void add_mountains(World *world, float distance, float rise);

/* Houses side by side from `start`, along the direction `angle` turns +x to; their fronts are on
 * that line and face the camera's side of it. */
void add_terrace(World *world, Vec start, float angle, float length, float height);

void add_woods(World *world, float distance);

void add_wooded_hill(World *world, float distance);

void add_street_side(World *world, float x, bool built);

/* Walls at x = -left, x = right and z = back, and a camera that looks a little down. */
void add_room(World *world, float left, float right, float back, float heading);

void begin_world(World *world);
