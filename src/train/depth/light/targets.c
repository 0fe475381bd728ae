#include "train/depth/light/targets.h"

#include "base/numeric.h"
#include "tasks/depth/light/columns.h"
#include "tasks/depth/light/fuse.h"

/* Rooms also teach the heads of open scenes a little, which is all that those learn from a set of
 * rooms alone. */
static float weight_of(Head head, const Truth *truth) {
    bool room = truth->room == 1;
    switch (head) {
    case SKETCH_BELOW_HORIZON:
        return !isnan(truth->horizon);
    case SKETCH_ROOM:
    case HEAD_ROOM:
        return room && truth->measured;
    case SKETCH_SHAPE:
    case HEAD_SHAPE:
    case SKETCH_LEVEL:
        return room ? 0.3f : 1;
    case HEAD_LEVEL:
        return room ? 0.02f : 1;
    default:
        return 1;
    }
}

/* The truth less the fused answer. In an open scene the level has a sigma of its own. */
static const float *errors_of(const Example *example, Arena *scratch) {
    Plane errors = fuse_answers(example->evidence, scratch).log_depth;
    const Truth *truth = example->truth;
    float *known = NEW(scratch, float, PIXELS(errors));
    for (size_t i = 0; i < PIXELS(errors); i++)
        known[i] = !isnan(truth->log_depth[i]);
    float level = truth->room == 1 ? 0 : truth->mean_log_depth - grid_mean(errors, known);
    for (size_t i = 0; i < PIXELS(errors); i++)
        errors.values[i] = fabsf(truth->log_depth[i] - errors.values[i] - level);
    return errors.values;
}

/* A target is `constant` + plus[cell] - minus[cell], of which either array may be absent. */
typedef struct {
    float constant;
    const float *plus, *minus;
} Target;

static Target target_of(Head head, const Example *example, Arena *scratch) {
    const Truth *truth = example->truth;
    const Evidence *evidence = example->evidence;
    switch (head) {
    case SKETCH_SKY:
    case HEAD_SKY:
        return (Target){.plus = truth->sky};
    case SKETCH_GROUND:
        return (Target){.plus = truth->ground};
    case SKETCH_BELOW_HORIZON:
        return (Target){.plus = truth->below_horizon};
    case SKETCH_IS_ROOM:
    case HEAD_IS_ROOM:
        return (Target){.constant = truth->room};
    case SKETCH_LEVEL:
        return (Target){.constant = truth->level};
    case HEAD_LEVEL:
        return (Target){.constant = truth->level - evidence->level};
    case SKETCH_ROOM:
        return (Target){.plus = truth->log_depth};

    case SKETCH_SHAPE:
        return (Target){.constant = -truth->mean_log_depth, .plus = truth->log_depth};
    case HEAD_ROOM:
    case HEAD_SHAPE: {
        Plane sketch = evidence_plane(evidence, head == HEAD_ROOM ? SKETCH_ROOM : SKETCH_SHAPE);
        float *known = NEW(scratch, float, MOST_CELLS);
        for (size_t i = 0; i < PIXELS(example->cues->grid); i++)
            known[i] = !isnan(truth->log_depth[i]);
        return (Target){grid_mean(sketch, known) - truth->mean_log_depth, truth->log_depth,
                        sketch.values};
    }
    default:
        return (Target){.plus = errors_of(example, scratch)};
    }
}

float lesson_targets(Head head, const Example *example, const uint16_t *cells, size_t count,
                     float *targets, Arena *scratch) {
    float weight = weight_of(head, example->truth);
    if (weight == 0)
        return 0;
    Target target = target_of(head, example, scratch);
    if (isnan(target.constant))
        return 0;
    for (size_t i = 0; i < count; i++)
        targets[i] = target.constant + (target.plus ? target.plus[cells[i]] : 0) -
                     (target.minus ? target.minus[cells[i]] : 0);
    return weight;
}
