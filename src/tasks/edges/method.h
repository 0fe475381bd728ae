/* How a method plugs into the edges task: a row in the table of detector.c. Other tasks need only
 * detector.h. */
#pragma once

#include "tasks/edges/hierarchy.h"

typedef struct {
    const char *name;
    /* Many threads may share `state`, which the arena owns. */
    bool (*load)(Section section, int variant, Arena *arena, const void **state, Error *error);
    void (*save)(const void *state, Section section);
    /* `photo` is the query's at the working size, and is not blank. */
    Hierarchy (*detect)(const void *state, const Query *query, Image photo, Arena *arena);
    int variant; /* for methods that share their functions */
} EdgeMethod;

struct EdgeDetector {
    const EdgeMethod *method;
    const void *state;
    double threshold;
};

/* NULL when there is no such method. */
const EdgeMethod *edge_method_named(const char *name);

void edge_detector_save(const EdgeDetector *detector, Section section);

Image edge_working_photo(Image photo, Arena *arena);
