#include "train/edges/neural/cohesion.h"

#include "base/numeric.h"
#include "learn/kmeans.h"
#include "learn/logistic.h"

#include <string.h>

/* The regression sees what the kinds add where the network remembers the outline. On a new
 * photograph they add more. */
static const float GAIN = 3;
/* Over the number of rows, so that a small set gives small weights. */
static const double PENALTY = 100;

/* An arc as two kinds and the log odds of its contour. */
enum { PAIR_CONTOUR = 2 * KIND_DIMS, PAIR_DIMS };
/* The regression's features, which start with the resemblances. */
enum { TERM_KINSHIP = PROTOTYPES, TERM_DISTANCE, TERM_CONTOUR, TERMS };

static float *describe_pairs(Mosaic mosaic, int dims, Arena *arena) {
    float *rows = NEW(arena, float, (size_t)mosaic.arc_count *dims), *row = rows;
    for (const Arc *arc = mosaic.arcs; arc < mosaic.arcs + mosaic.arc_count; arc++, row += dims) {
        memcpy(row, traits_of(mosaic.tile_traits, arc->tiles.first), KIND_DIMS * sizeof *row);
        memcpy(row + KIND_DIMS, traits_of(mosaic.tile_traits, arc->tiles.second),
               KIND_DIMS * sizeof *row);
        float contour = arc->sums[ARC_BOUNDARY] / arc->sums[ARC_LENGTH];
        row[PAIR_CONTOUR] = logf((contour + 1e-3F) / (1 - contour + 1e-3F));
    }
    return rows;
}

typedef void Rewrite(const float *prototypes, const float *pair, float *row);

static void unit_kind(const float *prototypes, const float *pair, float *row) {
    (void)prototypes;
    float length = kind_length(pair);
    for (int i = 0; i < KIND_DIMS; i++)
        row[i] = pair[i] / length;
}

static void terms(const float *prototypes, const float *pair, float *row) {
    shared_resemblances(prototypes, pair, pair + KIND_DIMS, row);
    row[TERM_KINSHIP] = kinship(pair, pair + KIND_DIMS);
    row[TERM_DISTANCE] = sqrtf(MAX(1 - row[TERM_KINSHIP], 0));
    row[TERM_CONTOUR] = pair[PAIR_CONTOUR];
}

static Rows rewritten(Rows pairs, Rewrite *rewrite, const float *prototypes, int dims,
                      Arena *bulk) {
    RowBlock *blocks = NEW_COPY(bulk, RowBlock, pairs.blocks, pairs.block_count);
    for (size_t i = 0; i < pairs.block_count; i++)
        blocks[i].features = NEW(bulk, float, blocks[i].count *dims);
#pragma omp parallel for schedule(dynamic, 16)
    for (size_t i = 0; i < pairs.block_count; i++)
        for (size_t row = 0; row < blocks[i].count; row++)
            rewrite(prototypes, pairs.blocks[i].features + row * PAIR_DIMS,
                    (float *)blocks[i].features + row * dims);
    return (Rows){blocks, pairs.block_count, dims};
}

bool cohesion_train(Job *job, Mosaics mosaics, const Merger *merger, Cohesion *cohesion,
                    Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    float *prototypes = NEW(job->arena, float, (size_t)PROTOTYPES *KIND_DIMS);
    float *weights = NEW(job->arena, float, PROTOTYPES);
    *cohesion = (Cohesion){prototypes, weights};
    Rows pairs;
    if (!round_rows(job, mosaics, merger, MERGER_ROUNDS - 1, &(CueSet){PAIR_DIMS, describe_pairs},
                    &bulk, &pairs, error))
        return false;
    Rows kinds = rewritten(pairs, unit_kind, NULL, KIND_DIMS, &bulk);
    if (!kmeans_train(job->team, &kinds, TRAINING_FOLDS, PROTOTYPES, job->seed, prototypes,
                      &(double){0}, error))
        return false;
    for (size_t i = 0; i < PROTOTYPES; i++)
        unit_kind(NULL, prototypes + i * KIND_DIMS, prototypes + i * KIND_DIMS);
    int64_t count = 0;
    for (size_t i = 0; i < pairs.block_count; i++)
        count += (int64_t)pairs.blocks[i].count;
    double l2 = PENALTY / (double)(team_total(job->team, count) + 1);
    Rows rows = rewritten(pairs, terms, prototypes, TERMS, &bulk);
    Linear fit;
    if (!logistic_train(job->team, "cohesion", &rows, TRAINING_FOLDS, l2, job->arena, &fit, error))
        return false;
    for (int i = 0; i < PROTOTYPES; i++)
        weights[i] = GAIN * fit.weights[i] * fit.scale[i];
    return true;
}
