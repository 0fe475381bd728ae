/* Binary glTF 2.0 for one textured mesh. */
#pragma once

#include "tasks/depth/point_grid.h"

typedef struct {
    float across, down; /* from 0 to 1 */
} TexturePoint;

typedef struct {
    uint32_t corners[3]; /* anticlockwise from the front */
} Triangle;

typedef struct {
    LIST(SpacePoint) vertices;
    LIST(TexturePoint) texture_points; /* of each vertex */
    LIST(Triangle) triangles;
    Bytes jpeg;
} TexturedMesh;

/* The material is unlit, as a photograph has its light in it. Without triangles the scene is empty.
 */
Bytes gltf_encode(const TexturedMesh *mesh, Arena *arena);
bool gltf_is_ours(Bytes file);
