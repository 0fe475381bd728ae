#include "shim.h"

#include "blocks.h"
#include "learn/kmeans.h"
#include "model/codebook.h"

/* Returns the inertia, or -1. */
double shim_kmeans(const float *features, int count, int dims, int clusters, float *centres) {
    Arena arena = {0};
    Rows rows = cut_into_blocks((RowBlock){.count = count, .features = features}, dims, &arena);
    Team team = team_alone();
    double inertia;
    Error error;
    bool ok = kmeans_train(&team, &rows, TRAINING_FOLDS, clusters, 1, centres, &inertia, &error);
    arena_free(&arena);
    return ok ? inertia : -1;
}

double shim_nearest_words(const float *centres, int words, int dims, const float *descriptors,
                          int count, int32_t *nearest) {
    Arena arena = {0};
    codebook_nearest(codebook_new(centres, words, dims, &arena), descriptors, count, nearest);
    arena_free(&arena);
    return 0;
}
