/* One map of segments from a mask for each object, as SAM and detectors write them. */
#pragma once

#include "data/json.h"
#include "image/image.h"

typedef struct {
    const char *name; /* may be NULL */
    size_t area;      /* of its whole mask */
} ObjectMask;

typedef struct {
    LabelMap map;
    LIST(ObjectMask) masks; /* by id. The first is the background, which is what none covers */
} Objects;

Objects objects_new(int width, int height, Arena *arena);

/* Gives the next id to the pixels where `inside` is not 0. Where masks overlap the smaller has the
 * pixel, so that a part shows on its whole; of two equals, the earlier. */
bool objects_add(Objects *objects, const uint8_t *inside, const char *name, Arena *arena,
                 Error *error);

/* Names the answer's segments, and lists as `hidden` the objects that were left no pixel. */
void objects_name(const Objects *objects, int32_t void_id, json_t *answer, Arena *arena);
