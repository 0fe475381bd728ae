/* For the programs that test strata.h from outside. */
#pragma once

#include "api/strata.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

/* A disc before a floor and a sky. */
static inline void draw_pixel(int x, int y, bool is_bgr, uint8_t *pixel) {
    bool in_disc = hypot(x - 60, y - 65) < 25;
    pixel[is_bgr ? 2 : 0] = in_disc ? 220 : 90;
    pixel[1] = y < 50 ? 160 : (x * y) % 40 + 80;
    pixel[is_bgr ? 0 : 2] = y < 50 && !in_disc ? 240 : 40;
}

/* The output that says most of a task's answer. */
static inline const char *main_output(const strata_model *model) {
    const char *task = strata_model_task(model);
    if (!strcmp(task, "all"))
        return "order.json"; /* which follows from its edges and its depth */
    return !strcmp(task, "depth") ? "npy" : !strcmp(task, "edges") ? "png" : "json";
}
