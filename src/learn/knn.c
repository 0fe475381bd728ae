#include "learn/knn.h"

#include "model/softmax.h"

#include <string.h>

static const int CANDIDATES[] = {1, 3, 5, 7, 9, 13, 17, 23, 31};
enum { CANDIDATE_COUNT = COUNT_OF(CANDIDATES) };

typedef struct {
    const Rows *rows;
    Neighbours examples;
    bool *barred; /* (FOLDS + 1) x examples: those that lie in each fold */
    double *scores;
} Search;

/* An example travels as its features, its class and its fold. */
static void gather_examples(Team *team, Search *search, Arena *arena, Arena *work) {
    const Rows *rows = search->rows;
    size_t dims = rows->dims, count = 0, chosen;
    Candidate *candidates = NEW(work, Candidate, rows->block_count);
    for (const RowBlock *block = rows->blocks; block < rows->blocks + rows->block_count; block++) {
        if (!block->count || !in_folds(TRAINING_FOLDS, block->origin))
            continue;
        float *item = memcpy(NEW(work, float, dims + 2), block->features, dims * sizeof *item);
        item[dims] = block->targets[0];
        item[dims + 1] = (float)block->origin.fold;
        candidates[count++] = (Candidate){block->origin.id, item};
    }
    const float *items = team_sample(team, candidates, count, (dims + 2) * sizeof *items,
                                     MOST_EXAMPLES, work, &chosen);
    float *features = NEW(arena, float, chosen *dims);
    uint8_t *labels = NEW(arena, uint8_t, chosen);
    search->barred = NEW_ZERO(work, bool, (FOLDS + 1) * chosen);
    for (size_t i = 0; i < chosen; i++, items += dims + 2) {
        memcpy(features + i * dims, items, dims * sizeof *items);
        labels[i] = (uint8_t)items[dims];
        search->barred[(size_t)items[dims + 1] * chosen + i] = true;
    }
    search->examples.count = chosen;
    search->examples.features = features;
    search->examples.labels = labels;
}

static int nearest_in_other_folds(const Search *search, const RowBlock *block, uint8_t *labels) {
    const bool *barred = search->barred + block->origin.fold * search->examples.count;
    return block->count ? neighbours_nearest(&search->examples, block->features, barred, labels)
                        : 0;
}

static void count_hits(void *context, size_t sample, double *hits, Arena *scratch) {
    (void)scratch;
    const Search *search = context;
    const RowBlock *block = &search->rows->blocks[sample];
    uint8_t labels[MOST_NEIGHBOURS];
    int found = nearest_in_other_folds(search, block, labels), classes = search->examples.classes;
    double *scores = search->scores + sample * classes;
    for (int i = 0; found && i < CANDIDATE_COUNT; i++) {
        vote_scores(labels, MIN(found, CANDIDATES[i]), classes, scores);
        hits[i] = highest_score(scores, classes) == (int)block->targets[0];
    }
}

bool knn_train(Team *team, const Rows *rows, int classes, int k, Arena *arena, Neighbours *examples,
               double *scores, Error *error) {
    SCOPED Arena work = team_bulk_arena(team);
    Search search = {rows,
                     {.dims = rows->dims, .classes = classes, .k = CANDIDATES[CANDIDATE_COUNT - 1]},
                     .scores = scores};
    gather_examples(team, &search, arena, &work);
    double hits[CANDIDATE_COUNT] = {0};
    bool ok = k || team_sum_samples(team, rows->block_count, count_hits, &search, hits,
                                    CANDIDATE_COUNT, error);
    search.examples.k = k ? k : CANDIDATES[highest_score(hits, CANDIDATE_COUNT)];
#pragma omp parallel for schedule(dynamic, 16)
    for (size_t i = 0; i < rows->block_count; i++) {
        uint8_t labels[MOST_NEIGHBOURS];
        vote_scores(labels, nearest_in_other_folds(&search, &rows->blocks[i], labels), classes,
                    scores + i * classes);
    }
    *examples = search.examples;
    return ok;
}
