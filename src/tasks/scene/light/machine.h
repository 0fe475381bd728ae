/* A kernel machine with many heads. Each head scores a photograph x by sum_j a_j k(x, x_j) over a
 * bounded set of landmarks, where
 *
 *     k(x, y) = 0.4 fisher_x . fisher_y + 0.6 (g(x, y) + m g(mirror x, y)) / (1 + m)
 *
 * and g is a Gaussian of the distance between outlines. Through the mirror weight m, a photograph
 * teaches about its mirror image too. The Fisher term is linear, so the model keeps one weight
 * vector a head, and of the landmarks only their outlines. */
#pragma once

#include "tasks/scene/light/descriptor.h"

enum { MOST_LANDMARKS = 2048 };

/* The kernel's first term, for each unit of the dot product of two vectors of bytes. */
static const float FISHER_KERNEL_UNIT = 0.4f / (FISHER_STEPS * FISHER_STEPS);

typedef struct {
    size_t count;
    const Outline *outlines;
    const int32_t *norms;
    bool sided; /* the classes tell left from right: m is 0.2, not 0.85 */
} Landmarks;

/* Keeps a hold on `outlines`. */
Landmarks landmarks_new(const Outline *outlines, size_t count, bool sided, Arena *arena);
/* The kernel's second term, against each landmark. */
void outline_kernel(const Landmarks *landmarks, const Outline *outline, float *values);

typedef struct {
    int heads;
    Landmarks landmarks;
    const float *coefficients; /* heads x landmarks */
    const int8_t *weights;     /* heads x FISHER_DIMS */
    const float *units;        /* heads: the score for each unit of weights . fisher */
} SceneMachine;

bool machine_load(Section section, int heads, Arena *arena, SceneMachine *machine, Error *error);
void machine_save(const SceneMachine *machine, Section section);

/* A finite score for each head. */
const double *machine_scores(const SceneMachine *machine, const int8_t *fisher,
                             const Outline *outline, Arena *arena);
