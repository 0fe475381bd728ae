#include "tasks/edges/light/cascade.h"

#include "tasks/edges/cues.h"

const CueSet CASCADE_CUES = {ARC_DIMS, arc_cues};

void cascade_save(const void *state, Section section) {
    const Cascade *cascade = state;
    network_save(&cascade->network, section_add(section, "network"));
    merger_save(&cascade->merger, section);
}

bool cascade_load(Section section, int variant, Arena *arena, const void **state, Error *error) {
    (void)variant;
    Cascade *cascade = NEW(arena, Cascade, 1);
    *state = cascade;
    Section part;
    cascade->network = contour_network();
    return section_find(section, "network", &part, error) &&
           network_load(part, &cascade->network, error) &&
           merger_load(section, &CASCADE_CUES, arena, &cascade->merger, error);
}

Hierarchy cascade_detect(const void *state, const Query *query, Image photo, Arena *arena) {
    (void)query;
    const Cascade *cascade = state;
    Contours contours = find_contours(&cascade->network, photo, arena);
    return merger_hierarchy(&cascade->merger, fragments_find(contours, photo, arena), arena);
}
