/* Working through a data set's samples on all threads, whether its sources can seek or not. */
#pragma once

#include "data/dataset.h"

/* `sample` has its key and files, and is not yet open. It is NULL when the files could not be read:
 * `error` then says why, and the body may go on or return false. */
typedef bool SampleBody(void *context, size_t entry, Sample *sample, Arena *scratch, Error *error);

/* Calls `body` for the entries marked in `wanted`, or all if it is NULL, as parallel_for would. */
bool dataset_visit(const Dataset *dataset, const bool *wanted, SampleBody *body, void *context,
                   Error *error);
