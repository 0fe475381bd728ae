#include "learn/batches.h"

#include "base/numeric.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { EXAMPLES_PER_THREAD = 8 };

typedef struct {
    uint64_t id, size;
    uint32_t rank, index;
} Owner;

struct Batches {
    Team *team;
    const ExampleSource *source;
    uint64_t seed;
    Owner *owners; /* of every sample in the folds, in this epoch's order */
    size_t owner_count, picked;
    LIST(int) workers; /* the rank of each thread: every rank's first, then the seconds */
};

static int compare_owners(const void *left, const void *right) {
    return COMPARE(((const Owner *)left)->id, ((const Owner *)right)->id);
}

static void find_owners(Batches *batches, FoldSet folds, Arena *arena) {
    const ExampleSource *source = batches->source;
    Owner *own = NEW(arena, Owner, source->count);
    size_t count = 0;
    for (size_t i = 0; i < source->count; i++)
        if (in_folds(folds, source->origins[i]))
            own[count++] =
                (Owner){source->origins[i].id, source->sizes ? source->sizes[i] : source->size,
                        batches->team->rank, i};
    Bytes all = batches->team->gather(batches->team, (Bytes){own, count * sizeof *own}, arena);
    batches->owners = (Owner *)all.data;
    batches->owner_count = all.size / sizeof *own;
    qsort(batches->owners, batches->owner_count, sizeof *own, compare_owners);
}

static void find_workers(Batches *batches, Arena *arena) {
    Team *team = batches->team;
    int own = omp_get_max_threads(), most = 1;
    const int *threads = team->gather(team, (Bytes){&own, sizeof own}, arena).data;
    for (int thread = 0; thread < most; thread++)
        for (int rank = 0; rank < team->size; rank++) {
            most = MAX(most, threads[rank]);
            if (thread < threads[rank])
                PUSH(arena, batches->workers, rank);
        }
}

Batches *batches_new(Team *team, const ExampleSource *source, const DescentSettings *settings,
                     Arena *arena) {
    Batches *batches = NEW_ZERO(arena, Batches, 1);
    *batches = (Batches){team, source, .seed = settings->seed};
    find_owners(batches, settings->folds, arena);
    find_workers(batches, arena);
    return batches->owner_count ? batches : NULL;
}

size_t batches_round_size(const Batches *batches) {
    return EXAMPLES_PER_THREAD * batches->workers.count;
}

/* One step of Fisher and Yates's shuffle, so each epoch takes every sample once. */
static Owner pick_next(Batches *batches) {
    size_t place = batches->picked % batches->owner_count;
    Random random = {hash_mix(batches->seed, batches->picked++)};
    Owner *other = batches->owners + place + random_below(&random, batches->owner_count - place);
    Owner picked = *other;
    *other = batches->owners[place];
    return batches->owners[place] = picked;
}

typedef struct {
    Owner owner;
    size_t number;
    void *example;
} Draw;

ExampleList batches_fetch(Batches *batches, size_t first, size_t count, Arena *arena) {
    Team *team = batches->team;
    while (batches->picked < first) /* a resumed job catches up */
        pick_next(batches);
    ExampleList examples = {0};
    LIST(Draw) draws = {0};
    ParcelList sends = {0}, receives = {0};
    for (size_t i = 0; i < count; i++) {
        Owner owner = pick_next(batches);
        int worker = batches->workers.items[i % batches->workers.count];
        bool owns = (int)owner.rank == team->rank, works = worker == team->rank;
        if (!owns && !works)
            continue;
        void *example = arena_alloc(arena, owner.size, 1);
        if (owns)
            PUSH(arena, draws, (Draw){owner, first + i, example});
        if (works)
            PUSH(arena, examples, example);
        if (!works)
            PUSH(arena, sends, (Parcel){worker, example, owner.size});
        if (!owns)
            PUSH(arena, receives, (Parcel){(int)owner.rank, example, owner.size});
    }
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < draws.count; i++) {
        Draw draw = draws.items[i];
        Random random = {hash_mix(hash_mix(batches->seed, draw.owner.id), draw.number)};
        memset(draw.example, 0, draw.owner.size);
        batches->source->draw(batches->source->context, draw.owner.index, &random, draw.example);
    }
    if (team->size > 1)
        team->exchange(team, sends, receives, arena);
    return examples;
}
