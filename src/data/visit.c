#include "data/visit.h"

#include "base/parallel.h"

#include <omp.h>

/* Streamed samples wait in a batch: enough to keep the threads even, in bounded memory. */
enum { BATCH_SAMPLES_A_THREAD = 64, BATCH_BYTES_A_THREAD = 1 << 23 };

typedef struct {
    size_t entry;
    Sample *sample; /* NULL: to be fetched */
} PendingSample;

typedef struct {
    const Dataset *dataset;
    const bool *wanted;
    SampleBody *body;
    void *context;
    Arena arena, batch_arena;
    LIST(PendingSample) batch;
    size_t batch_bytes;
} Visit;

static bool visit_waiting(void *context, size_t index, Arena *scratch, Error *error) {
    const Visit *visit = context;
    PendingSample waiting = visit->batch.items[index];
    Sample fetched = {0};
    if (!waiting.sample && dataset_fetch(visit->dataset, waiting.entry, scratch, &fetched, error))
        waiting.sample = &fetched;
    return visit->body(visit->context, waiting.entry, waiting.sample, scratch, error);
}

static bool finish_batch(Visit *visit, Error *error) {
    bool done = parallel_for(visit->batch.count, visit_waiting, visit, error);
    visit->batch.count = visit->batch_bytes = 0;
    arena_reset(&visit->batch_arena);
    return done;
}

static bool hold_streamed(void *context, size_t entry, const Sample *streamed, Error *error) {
    Visit *visit = context;
    Arena *arena = &visit->batch_arena;
    Sample *sample = NEW_COPY(arena, Sample, streamed, 1);
    sample->key = visit->dataset->entries[entry].key;
    for (int part = 0; part < PART_COUNT; part++) {
        SampleFile *file = &sample->files[part];
        if (!file->name)
            continue;
        file->name = arena_printf(arena, "%s", file->name);
        file->bytes.data = arena_copy(arena, file->bytes.data, file->bytes.size, 1);
        visit->batch_bytes += file->bytes.size;
    }
    PUSH(&visit->arena, visit->batch, (PendingSample){entry, sample});
    size_t threads = (size_t)omp_get_max_threads();
    bool has_room =
        visit->batch.count < threads * BATCH_SAMPLES_A_THREAD &&
        (visit->batch_bytes < threads * BATCH_BYTES_A_THREAD || visit->batch.count % threads);
    return has_room || finish_batch(visit, error);
}

static bool visit_all(void *context, Error *error) {
    Visit *visit = context;
    const Dataset *dataset = visit->dataset;
    bool *streamed = NEW_ZERO(&visit->arena, bool, dataset->count);
    for (size_t entry = 0; entry < dataset->count; entry++) {
        if (visit->wanted && !visit->wanted[entry])
            continue;
        if (dataset->entries[entry].seekable)
            PUSH(&visit->arena, visit->batch, (PendingSample){entry, NULL});
        else
            streamed[entry] = true;
    }
    return finish_batch(visit, error) &&
           dataset_stream(dataset, streamed, hold_streamed, visit, error) &&
           finish_batch(visit, error);
}

bool dataset_visit(const Dataset *dataset, const bool *wanted, SampleBody *body, void *context,
                   Error *error) {
    Visit visit = {.dataset = dataset, .wanted = wanted, .body = body, .context = context};
    bool done = guarded(visit_all, &visit, error);
    arena_free(&visit.arena);
    arena_free(&visit.batch_arena);
    return done;
}
