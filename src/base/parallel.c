#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    ParallelBody *body;
    void *context;
    Error *error;
    atomic_size_t next, first_failed;
    pthread_mutex_t failure; /* not a global lock, which a fork could copy while it is held */
} Loop;

typedef struct {
    Loop *loop;
    size_t index;
    Arena scratch;
} Worker;

static bool run_one(void *context, Error *error) {
    Worker *worker = context;
    return worker->loop->body(worker->loop->context, worker->index, &worker->scratch, error);
}

static void work_through(Loop *loop) {
    Worker worker = {.loop = loop};
    while ((worker.index = loop->next++) < loop->first_failed) {
        Error own;
        if (!guarded(run_one, &worker, &own)) {
            pthread_mutex_lock(&loop->failure);
            if (worker.index < loop->first_failed) {
                loop->first_failed = worker.index;
                *loop->error = own;
            }
            pthread_mutex_unlock(&loop->failure);
        }
        arena_reset(&worker.scratch);
    }
    arena_free(&worker.scratch);
}

bool parallel_for(size_t count, ParallelBody *body, void *context, Error *error) {
    Loop loop = {body, context, error, 0, count, PTHREAD_MUTEX_INITIALIZER};
    /* Not an `if` clause. That would make the loops within a lone item nested ones, for each of
     * which libgomp starts new threads. */
    if (count > 1) {
#pragma omp parallel
        work_through(&loop);
    } else {
        work_through(&loop);
    }
    return loop.first_failed == count;
}
