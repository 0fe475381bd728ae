#include "base/parallel.h"

#include <stdatomic.h>

static Pacer *_Atomic process_pacer;

void parallel_set_pacer(Pacer *pacer) {
    process_pacer = pacer;
}

void parallel_pace(void) {
    Pacer *pacer = process_pacer;
    if (pacer)
        pacer->pace(pacer);
}

typedef struct {
    ParallelBody *body;
    void *context;
    size_t index;
    Arena scratch;
} Worker;

static bool run_one(void *context, Error *error) {
    Worker *worker = context;
    return worker->body(worker->context, worker->index, &worker->scratch, error);
}

bool parallel_for(size_t count, ParallelBody *body, void *context, Error *error) {
    atomic_size_t next = 0, first_failed = count;
#pragma omp parallel if (count > 1)
    {
        Worker worker = {.body = body, .context = context};
        while ((worker.index = next++) < first_failed) {
            Error own;
            if (!guarded(run_one, &worker, &own)) {
#pragma omp critical(parallel_for_failure)
                if (worker.index < first_failed) {
                    first_failed = worker.index;
                    *error = own;
                }
            }
            arena_reset(&worker.scratch);
            parallel_pace();
        }
        arena_free(&worker.scratch);
    }
    return first_failed == count;
}
