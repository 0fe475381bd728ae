/* Signs that depth maps are in another unit than they were read in, or hold inverse depth. A level
 * is the log2 of a map's geometric mean in metres, and an excess the log2 of a ratio of depths. */
#pragma once

#include "image/image.h"

/* A true map beside a model's. A field is NaN when the maps show too little to say. */
typedef struct {
    float excess;      /* the median, of truth over guess */
    float correlation; /* of their logarithms */
} DepthComparison;

/* The maps may differ in size. Unknown truth and infinite guesses are passed over. */
DepthComparison depth_compare(Plane truth, Plane guess, Arena *scratch);

typedef struct {
    size_t count;   /* of the comparisons that show the fault; 0 when there is none */
    size_t example; /* a typical one of them */
} Evidence;

/* Both take comparisons of maps that were drawn at random from one set. */
Evidence evidence_of_wrong_unit(const DepthComparison *comparisons, size_t count, Arena *scratch);
Evidence evidence_of_inversion(const DepthComparison *comparisons, size_t count);

/* How many of a set's maps lie at each level. Those of parts of the set add up. */
enum { LEVEL_BINS = 128 };
typedef struct {
    uint32_t all[LEVEL_BINS], declared[LEVEL_BINS];
} LevelCounts;

void levels_add(LevelCounts *counts, float level, bool declared);

/* The excess of a map at this level over the bulk of its set, if a wide gap parts them; else 0. */
float excess_over_set(const LevelCounts *counts, float level);

/* Such as "in millimetres (`"depth_unit": "mm"`)", for maps that show this excess when
 * read at so many units a metre. `option` gets the value for --depth-unit. */
const char *likely_unit(double read_at, float excess, bool is_png, Arena *arena,
                        const char **option);

/* Units a metre, from "mm" and its like or from a number. The field is a double. */
bool depth_unit_parse(const char *text, void *field, Arena *arena, Error *error);
