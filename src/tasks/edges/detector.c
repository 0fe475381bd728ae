#include "tasks/edges/method.h"

#include "base/numeric.h"

#include <stdlib.h>
#include <string.h>

static const char *const METHOD_NAMES[EDGES_METHOD_COUNT] = {"cascade", "bfeat", "pfeat", "graph",
                                                             "loop"};

/* JPEG's rounding alone moves a level by this much. */
enum { BLANK_LEVELS = 2 };

void edge_detector_save(const EdgeDetector *detector, Section section) {
    section_set(section, "{s:s, s:f}", "detector", METHOD_NAMES[detector->method], "threshold",
                detector->threshold);
    if (detector->method == EDGES_CASCADE)
        cascade_save(&detector->cascade, section);
    else
        published_save(&detector->published, section);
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
    while (strcmp(name, METHOD_NAMES[loaded->method]) != 0)
        if (++loaded->method == EDGES_METHOD_COUNT)
            return fail(error, "unknown detector \"%s\"", name);
    return loaded->method == EDGES_CASCADE
               ? cascade_load(section, arena, &loaded->cascade, error)
               : published_load(section, loaded->method, arena, &loaded->published, error);
}

Size edge_working_size(int width, int height) {
    return size_within(width, height, EDGE_WORKING_PIXELS);
}

Image edge_working_photo(Image photo, Arena *arena) {
    Size size = edge_working_size(photo.width, photo.height);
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

const Hierarchy *edge_detect(const EdgeDetector *detector, Image photo, Arena *arena) {
    Hierarchy *hierarchy = NEW(arena, Hierarchy, 1);
    Image small = edge_working_photo(photo, arena);
    if (is_blank(small))
        *hierarchy = one_region(small, arena);
    else if (detector->method == EDGES_CASCADE)
        *hierarchy = cascade_hierarchy(&detector->cascade, small, arena);
    else
        *hierarchy = published_hierarchy(&detector->published, detector->method, small, arena);
    hierarchy->threshold = (float)detector->threshold;
    return hierarchy;
}
