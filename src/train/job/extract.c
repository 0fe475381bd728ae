/* A pass over the samples: records come from packs where there are any, and else are extracted. */
#include "base/numeric.h"
#include "base/parallel.h"
#include "base/random.h"
#include "config.h"
#include "data/visit.h"
#include "train/job/pack.h"
#include "train/job/sweep.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* A job that is likely to be stopped saves as it goes, so that a stop has little left to write. */
enum { PACK_BYTES = 1 << 28, SHORT_JOB_SECONDS = 120 };

struct Extraction {
    Job *job;
    size_t place; /* in the job's extractions */
    PackSet packs;
    Arena *bulk;
    Record *records;
    uint64_t *keys;
    size_t *fresh; /* samples, as they were extracted */
    atomic_size_t fresh_count, unsaved_bytes;
    size_t saved_count;
};

static PackSet packs_of(const Job *job, const Pass *pass) {
    uint64_t key = hash_text(hash_text(pass->fingerprint, pass->name), PACKAGE_VERSION);
    const char *cache = job->state->request->cache;
    return (PackSet){cache ? cache : job->state->checkpoint_folder,
                     cache ? CACHE_PACK_SUFFIX : CHECKPOINT_PACK_SUFFIX, hash_mix(key, job->seed)};
}

bool extraction_save(Extraction *extraction, Error *error) {
    size_t first = extraction->saved_count, count = extraction->fresh_count - first;
    extraction->unsaved_bytes = 0;
    if (!count)
        return true;
    Arena arena = {0};
    KeyedRecord *records = NEW(&arena, KeyedRecord, count);
    for (size_t i = 0; i < count; i++) {
        size_t sample = extraction->fresh[first + i];
        records[i] = (KeyedRecord){extraction->keys[sample], extraction->records[sample]};
    }
    bool saved = pack_write(extraction->packs, records, count, error);
    arena_free(&arena);
    extraction->saved_count += saved ? count : 0;
    return saved;
}

static bool saves_as_it_goes(const JobState *state) {
    const JobRequest *request = state->request;
    return request->cache || request->time_limit || request->checkpoint_interval ||
           state->resumed || clock_seconds() - request->started > SHORT_JOB_SECONDS;
}

static void forget(void *object) {
    const Extraction *extraction = object;
    extraction->job->state->extractions.items[extraction->place] = NULL;
}

static Extraction *extraction_new(Job *job, const Pass *pass, Arena *bulk) {
    JobState *state = job->state;
    Extraction *extraction = NEW(bulk, Extraction, 1);
    *extraction = (Extraction){.job = job,
                               .place = state->extractions.count,
                               .packs = packs_of(job, pass),
                               .bulk = bulk,
                               .records = NEW_ZERO(bulk, Record, job->count),
                               .keys = NEW(bulk, uint64_t, job->count),
                               .fresh = NEW(bulk, size_t, job->count)};
    for (size_t i = 0; i < job->count; i++) {
        Origin origin = job->origins[i];
        extraction->keys[i] = hash_mix(hash_mix(state->samples[i].content, origin.id),
                                       pass->uses_fold ? (uint64_t)origin.fold : 0);
    }
    PUSH(state->journal.arena, state->extractions, extraction);
    arena_defer(bulk, forget, extraction);
    return extraction;
}

typedef struct {
    Extraction *extraction;
    const Pass *pass;
    Sweep sweep;
    const PackedRecord *packed;
    bool *wanted; /* for each entry of the data set */
} PassWork;

typedef struct {
    Arena *bulk;
    const Record *from;
    Record *to;
} Placing;

static bool find_room(void *context, Error *error) {
    (void)error;
    const Placing *placing = context;
    for (int part = 0; part < RECORD_PARTS; part++) {
        size_t size = placing->from->parts[part].size;
        placing->to->parts[part] = (Bytes){arena_alloc(placing->bulk, size, 1), size};
    }
    return true;
}

static bool keep_record(Extraction *extraction, size_t sample, const Record *record, Error *error) {
    Record *kept = &extraction->records[sample];
    bool has_room;
#pragma omp critical(extraction)
    has_room = guarded(find_room, &(Placing){extraction->bulk, record, kept}, error);
    for (int part = 0; has_room && part < RECORD_PARTS; part++)
        if (kept->parts[part].size)
            memcpy((void *)kept->parts[part].data, record->parts[part].data,
                   kept->parts[part].size);
    return has_room;
}

static bool load_record(void *context, size_t sample, Arena *scratch, Error *error) {
    PassWork *work = context;
    Record record;
    if (work->packed[sample].path && pack_read(&work->packed[sample], scratch, &record))
        return keep_record(work->extraction, sample, &record, error) &&
               sweep_advance(&work->sweep, error);
    work->wanted[work->sweep.state->samples[sample].entry] = true;
    return true;
}

static int by_entry(const void *left, const void *right) {
    return COMPARE(((const OwnSample *)left)->entry, ((const OwnSample *)right)->entry);
}

static void note_fresh(Extraction *extraction, size_t sample) {
#pragma omp critical(extraction)
    {
        extraction->fresh[extraction->fresh_count] = sample;
        extraction->fresh_count++;
    }
    for (int part = 0; part < RECORD_PARTS; part++)
        extraction->unsaved_bytes += extraction->records[sample].parts[part].size;
    if (omp_get_thread_num() != 0)
        return;
    JobState *state = extraction->job->state;
    state->advanced = true;
    if (job_checkpoint_due(state) ||
        (extraction->unsaved_bytes >= PACK_BYTES && saves_as_it_goes(state)))
        job_save_if_possible(state);
}

static bool extract_record(void *context, size_t entry, Sample *sample, Arena *scratch,
                           Error *error) {
    PassWork *work = context;
    const Job *job = work->extraction->job;
    const OwnSample *samples = job->state->samples;
    const OwnSample *own =
        bsearch(&(OwnSample){.entry = entry}, samples, job->count, sizeof *own, by_entry);
    size_t index = (size_t)(own - samples);
    Record record = {0};
    if (!sample || !sample_open(sample, SAMPLE_WITH_TRUTH, scratch, error) ||
        !work->pass->extract(work->pass->context, sample, job->origins[index], scratch, &record,
                             error) ||
        !keep_record(work->extraction, index, &record, error))
        return false;
    note_fresh(work->extraction, index);
    return sweep_advance(&work->sweep, error);
}

bool job_extract(Job *job, const Pass *pass, Arena *bulk, const Record **records, Error *error) {
    JobState *state = job->state;
    Extraction *extraction = extraction_new(job, pass, bulk);
    state->lineage = hash_mix(state->lineage, extraction->packs.pass);
    Arena arena = {0};
    PassWork work = {.extraction = extraction,
                     .pass = pass,
                     .packed = pack_find(extraction->packs, extraction->keys, job->count, &arena),
                     .wanted = NEW_ZERO(&arena, bool, state->shares.dataset.count)};
    sweep_begin(&work.sweep, state, pass->name, "images", job->count);
    bool ok = parallel_for(job->count, load_record, &work, error) &&
              dataset_visit(&state->shares.dataset, work.wanted, extract_record, &work, error);
    arena_free(&arena);
    if (ok && extraction->fresh_count && saves_as_it_goes(state))
        job_save_if_possible(state);
    if (!sweep_end(&work.sweep, ok, error))
        return false;
    int64_t counts[] = {(int64_t)extraction->fresh_count, (int64_t)job->count};
    job->team->sum(job->team, counts, COUNT_OF(counts));
    state->advanced |= counts[0] > 0;
    if (counts[0] < counts[1])
        job_say(job, "%s: %lld of %lld images were in %s", pass->name,
                (long long)(counts[1] - counts[0]), (long long)counts[1], extraction->packs.folder);
    *records = extraction->records;
    return true;
}
