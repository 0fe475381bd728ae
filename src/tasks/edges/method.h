/* A detector's parts, for the task and its trainers. Other tasks need only detector.h. */
#pragma once

#include "tasks/edges/light/cascade.h"
#include "tasks/edges/published/detectors.h"

struct EdgeDetector {
    EdgeMethod method;
    double threshold;
    Cascade cascade;     /* for EDGES_CASCADE */
    Published published; /* for the others */
};

void edge_detector_save(const EdgeDetector *detector, Section section);

Image edge_working_photo(Image photo, Arena *arena);
