/* Stops a set whose depth maps seem to be in a wrong unit, or inverted. Whoever goes through the
 * samples notes each; at the end a few are put to a model that knows how far things are. What
 * processes exchange, and what the model sees, is bounded and does not depend on their shares. */
#pragma once

#include "data/dataset.h"
#include "tasks/depth/units.h"
#include "tasks/task.h"

typedef struct NotedMap NotedMap;

typedef struct {
    const Dataset *dataset;
    MapUse use;
    NotedMap *maps; /* for each entry */
} UnitCheck;

UnitCheck unit_check_start(const Dataset *dataset, MapUse use, Arena *arena);

/* Any thread may note an open sample. It fails only if the map cannot be decoded. */
bool unit_check_note(const UnitCheck *check, size_t entry, const Sample *sample, Arena *scratch,
                     Error *error);
/* The same, for a caller that has the map's geometric mean. */
void unit_check_note_mean(const UnitCheck *check, size_t entry, const Sample *sample,
                          double metres);

/* Whether `mean_depth` is given and is too far from the map's geometric mean to be the same. */
bool mean_depth_disagrees(const Sample *sample, double metres);

/* A predictor of the depth task, or NULL if there is none to trust. Called only when needed. */
typedef const void *ReferenceOpener(Arena *arena);

/* Every process's bytes, end to end. */
typedef struct {
    Bytes (*gather)(void *context, Bytes own, Arena *arena);
    void *context;
} UnitExchange;

/* Collective, unless `exchange` is NULL. All fail alike, naming a map and the remedy. */
bool unit_check_finish(const UnitCheck *check, ReferenceOpener *open_reference,
                       const UnitExchange *exchange, Error *error);

/* The row of --depth-unit in a table of options, for the double at `place`. */
#define DEPTH_UNIT_OPTION(place)                                                                   \
    {                                                                                              \
        "depth-unit", "UNIT", "of depth maps that declare none: m, cm, mm, or units a metre",      \
            OPTION_CUSTOM, .offset = (place), .parse = depth_unit_parse                            \
    }
