/* Small views of what a method has for each of its samples. */
#include "train/job.h"

double job_mean(const Job *job, const double *values, FoldSet folds) {
    Fixed sums[2] = {0};
    for (size_t i = 0; i < job->count; i++) {
        if (in_folds(folds, job->origins[i]) && !isnan(values[i])) {
            fixed_add(&sums[0], values[i]);
            fixed_add(&sums[1], 1);
        }
    }
    job->team->sum(job->team, (int64_t *)sums, 4);
    return sums[1].whole ? fixed_value(sums[0]) / fixed_value(sums[1]) : NAN;
}

Rows record_rows(const Job *job, const Record *records, int part, int dims, Arena *arena) {
    RowBlock *blocks = NEW(arena, RowBlock, job->count);
    for (size_t i = 0; i < job->count; i++) {
        Bytes bytes = records[i].parts[part];
        blocks[i] = (RowBlock){.origin = job->origins[i],
                               .count = bytes.size / (dims * sizeof(float)),
                               .features = bytes.data};
    }
    return (Rows){blocks, job->count, dims};
}
