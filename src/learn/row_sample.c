#include "learn/row_sample.h"

#include "base/random.h"

float *rows_sample(Team *team, const Rows *rows, FoldSet folds, size_t limit, uint64_t seed,
                   Arena *arena, size_t *chosen) {
    int64_t own = 0;
    for (size_t i = 0; i < rows->block_count; i++)
        own += in_folds(folds, rows->blocks[i].origin) ? (int64_t)rows->blocks[i].count : 0;
    size_t total = (size_t)team_total(team, own);
    /* Only rows that stand a chance become candidates, so the list stays short. */
    uint64_t highest = total > limit ? UINT64_MAX / total * limit : UINT64_MAX;
    LIST(Candidate) candidates = {0};
    for (size_t i = 0; i < rows->block_count; i++) {
        const RowBlock *block = &rows->blocks[i];
        Random random = {hash_mix(seed, block->origin.id)};
        for (size_t row = 0; in_folds(folds, block->origin) && row < block->count; row++) {
            uint64_t priority = random_bits(&random);
            if (priority <= highest)
                PUSH(arena, candidates, (Candidate){priority, block->features + row * rows->dims});
        }
    }
    return team_sample(team, candidates.items, candidates.count, rows->dims * sizeof(float), limit,
                       arena, chosen);
}
