#include "train/edges/examples.h"

#include "base/numeric.h"
#include "base/random.h"
#include "tasks/edges/task.h"

#include <string.h>

/* A border of this many pixel sides, between pure regions, has a weight of 1. */
static const float USUAL_LENGTH = 12, LONGEST = 150;
/* By how many sides are void. Its rim is taken for a boundary, or segments would leak into each
 * other through void, and its inside for none, or the trees would fill it with segments. */
static const float TRUST[3] = {1, 0.5F, 0.1F};

bool has_mask(const void *settings, const Sample *sample) {
    (void)settings;
    return sample_has(sample, PART_SEGMENTS);
}

bool masked_photo_read(const Sample *sample, Arena *arena, MaskedPhoto *masked, Error *error) {
    *masked = (MaskedPhoto){0};
    if (!sample_has(sample, PART_SEGMENTS))
        return true;
    if (!query_from_sample(&EDGES_TASK, sample, arena, &masked->query, error) ||
        !sample_segments(sample, arena, &masked->truth, error))
        return false;
    masked->photo = edge_working_photo(masked->query.photo, arena);
    masked->truth =
        label_map_resize(masked->truth, masked->photo.width, masked->photo.height, arena);
    return true;
}

Majority *true_majorities(const Sample *sample, LabelMap truth, Regions regions, Arena *arena) {
    Majority *majorities = region_majorities(truth, regions.map, regions.count, arena);
    for (int i = 0; i < regions.count; i++)
        if (majorities[i].id == sample->notes.void_id)
            majorities[i].id = NO_VOID;
    return majorities;
}

BorderLabel border_label(const Majority sides[2], const float areas[2], float length) {
    int voids = (sides[0].id == NO_VOID) + (sides[1].id == NO_VOID);
    float purity = sides[0].pixels / areas[0] * sides[1].pixels / areas[1];
    float trust = TRUST[voids] * purity;
    return (BorderLabel){sides[0].id != sides[1].id, trust * MIN(length, LONGEST) / USUAL_LENGTH};
}

/* Systematic sampling: marks at even steps along the weights laid end to end. */
RowBlock borders_draw(LabelledBorders borders, Origin origin, size_t most, float *storage) {
    float *targets = storage + most * borders.dims, *weights = targets + most;
    RowBlock block = {origin, 0, storage, targets, weights};
    double total = 0;
    for (int i = 0; i < borders.count; i++)
        total += borders.labels[i].weight;
    if (total == 0 || !most)
        return block;
    Random random = {origin.id};
    double step = total / (double)most, place = random_between(&random, 0, 1);
    for (int i = 0; i < borders.count && block.count < most; i++) {
        BorderLabel label = borders.labels[i];
        place += fmin(label.weight / step, 1);
        if (place < 1)
            continue;
        place -= 1;
        memcpy(storage + block.count * borders.dims, borders.features + (size_t)i * borders.dims,
               borders.dims * sizeof(float));
        targets[block.count] = label.target;
        weights[block.count++] = (float)fmax(label.weight, step);
    }
    return block;
}
