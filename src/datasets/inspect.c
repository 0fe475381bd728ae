#include "datasets/inspect.h"

#include "base/numeric.h"
#include "base/random.h"
#include "image/orient.h"

#include <math.h>

static Error *next_fault(Inspection *inspection) {
    return &inspection->faults[inspection->fault_count];
}

/* Opens the sample without whichever files stand in the way. Returns whether its maps can be
 * judged. */
static bool open_what_works(Sample *sample, Arena *arena, Inspection *inspection) {
    for (int part = PART_DEPTH; part < PART_COUNT; part++) {
        SampleFile *file = &sample->files[part];
        if (file->fault) {
            error_set(next_fault(inspection), STATUS_FAILED, "%s: %s", file->name, file->fault);
            inspection->fault_count++;
            *file = (SampleFile){0};
        }
    }
    if (sample_open(sample, SAMPLE_WITH_TRUTH, arena, next_fault(inspection)))
        return true;
    inspection->fault_count++;
    sample->files[PART_NOTES] = (SampleFile){0};
    Error again;
    bool opened = sample_open(sample, SAMPLE_WITH_TRUTH, arena, &again);
    /* The notes may have said which way the maps lie. */
    return opened && sample->orientation == ORIENTATION_UPRIGHT;
}

static void measure_depths(Plane depth, Inspection *inspection) {
    float nearest = INFINITY, farthest = 0;
#pragma omp simd reduction(min : nearest) reduction(max : farthest)
    for (size_t i = 0; i < PIXELS(depth); i++) {
        float known = depth.values[i] > 0 ? depth.values[i] : INFINITY;
        nearest = MIN(nearest, known);
        farthest = MAX(farthest, depth.values[i]);
    }
    inspection->nearest = nearest;
    inspection->farthest = farthest;
    inspection->map_depth = depth_geometric_mean(depth);
}

void sample_inspect(Sample *sample, Arena *arena, Inspection *inspection) {
    *inspection = (Inspection){.map_depth = NAN};
    if (!open_what_works(sample, arena, inspection))
        return;
    ArenaMark mark = arena_mark(arena);
    Image photo;
    if (sample_photo(sample, 0, arena, &photo, next_fault(inspection)))
        inspection->photo_hash = hash_bytes((uint64_t)photo.width, photo.rgb, 3 * PIXELS(photo));
    else
        inspection->fault_count++;
    arena_rewind(arena, mark);

    LabelMap segments;
    if (sample_has(sample, PART_SEGMENTS) &&
        !sample_segments(sample, arena, &segments, next_fault(inspection)))
        inspection->fault_count++;
    arena_rewind(arena, mark);

    Plane depth;
    if (!sample_has(sample, PART_DEPTH))
        return;
    if (sample_depth(sample, arena, &depth, next_fault(inspection)))
        measure_depths(depth, inspection);
    else
        inspection->fault_count++;
}
