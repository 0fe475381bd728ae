#include "tasks/edges/method.h"

#include "base/numeric.h"
#include "tasks/edges/light/cascade.h"
#include "tasks/edges/neural/segmenter.h"
#include "tasks/edges/published/detectors.h"

#include <stdlib.h>
#include <string.h>

static const EdgeMethod METHODS[] = {
    {"cascade", cascade_load, cascade_save, cascade_detect, 0},
    {"neural", neural_edges_load, neural_edges_save, neural_edges_detect, 0},
    {"bfeat", published_load, published_save, published_detect, EDGES_BFEAT},
    {"pfeat", published_load, published_save, published_detect, EDGES_PFEAT},
    {"graph", published_load, published_save, published_detect, EDGES_GRAPH},
    {"loop", published_load, published_save, published_detect, EDGES_LOOP},
};

/* JPEG's rounding alone moves a level by this much. */
enum { BLANK_LEVELS = 2 };

const EdgeMethod *edge_method_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(METHODS); i++)
        if (!strcmp(METHODS[i].name, name))
            return &METHODS[i];
    return NULL;
}

void edge_detector_save(const EdgeDetector *detector, Section section) {
    section_set(section, "{s:s, s:f}", "detector", detector->method->name, "threshold",
                detector->threshold);
    detector->method->save(detector->state, section);
}

bool edge_detector_load(Section section, Arena *arena, const EdgeDetector **detector,
                        Error *error) {
    EdgeDetector *loaded = NEW_ZERO(arena, EdgeDetector, 1);
    const char *name;
    *detector = loaded;
    if (!json_fields(section.json, error, "{s:s, s:F}", "detector", &name, "threshold",
                     &loaded->threshold))
        return false;
    if (!(loaded->threshold >= 0.001 && loaded->threshold <= 0.999))
        return fail(error, "the detector's threshold is not between 0.001 and 0.999");
    const EdgeMethod *method = loaded->method = edge_method_named(name);
    return method ? method->load(section, method->variant, arena, &loaded->state, error)
                  : fail(error, "this version has no edges method '%s'", name);
}

Image edge_working_photo(Image photo, Arena *arena) {
    Size size = size_within(photo.width, photo.height, EDGE_WORKING_PIXELS);
    return image_resize(photo, size.width, size.height, arena);
}

static bool is_blank(Image photo) {
    for (size_t i = 3; i < 3 * PIXELS(photo); i++)
        if (abs(photo.rgb[i] - photo.rgb[i % 3]) > BLANK_LEVELS)
            return false;
    return true;
}

static Hierarchy one_region(Image photo, Arena *arena) {
    Regions regions = {{photo.width, photo.height, NEW_ZERO(arena, int32_t, PIXELS(photo))}, 1};
    return hierarchy_new(regions, region_outlines(regions.map, arena), NULL, arena);
}

const Hierarchy *edge_detect_query(const EdgeDetector *detector, const Query *query, Arena *arena) {
    SharedWork *shared = query->shared ? query->shared : &(SharedWork){.arena = arena};
    if (shared->hierarchy)
        return shared->hierarchy;
    Hierarchy *hierarchy = NEW(shared->arena, Hierarchy, 1);
    Image small = edge_working_photo(query->photo, shared->arena);
    *hierarchy = is_blank(small)
                     ? one_region(small, shared->arena)
                     : detector->method->detect(detector->state, query, small, shared->arena);
    hierarchy->threshold = (float)detector->threshold;
    return shared->hierarchy = hierarchy;
}

const Hierarchy *edge_detect(const EdgeDetector *detector, Image photo, Arena *arena) {
    Query query = {.photo = photo, .width = photo.width, .height = photo.height};
    return edge_detect_query(detector, &query, arena);
}
