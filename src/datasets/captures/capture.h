/* A photograph with truth as a user has it, and its conversion to the layout of a sample. */
#pragma once

#include "datasets/captures/presets.h"
#include "datasets/writer.h"

#define MEASURES "depth|range|disparity"
typedef enum { MEASURE_DEPTH, MEASURE_RANGE, MEASURE_DISPARITY } Measure;

/* What the user says of the values. A number that is not given is 0. */
typedef struct {
    int preset, holds;       /* a Preset and a Measure */
    double unit;             /* units a metre, or for disparity a pixel of the map */
    double baseline;         /* metres */
    double disparity_offset; /* pixels to add */
    bool relative;
    Camera camera; /* of photographs whose notes give none */
} Conversion;

typedef struct {
    const char *place; /* such as "list.csv: row 3"; may be NULL */
    const char *key, *paths[PART_COUNT];
    const char *validity; /* a map that is 0 where the depth map is not to be believed */
    json_t *notes;        /* its `depth_scale` and `depth_unit` outrank the conversion's unit */
    Conversion conversion;
    bool converts_points; /* its `points` are as measured, not yet metres along the axis */
} Capture;

typedef LIST(Capture) Captures;

/* A key that is not given is the photograph's path, less its suffix and the folders that all share.
 */
bool captures_assign_keys(Captures captures, Arena *arena, Error *error);

/* Its context is an array of captures. */
SampleMaker capture_make;
