/* A pass over the samples: records come from packs where there are any, and else are extracted. */
#include "base/numeric.h"
#include "base/parallel.h"
#include "base/random.h"
#include "data/sample_picture.h"
#include "data/visit.h"
#include "train/job/scan.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* A job that is likely to be stopped saves as it goes, so that a stop has little left to write. */
enum { PACK_BYTES = 1 << 28, SHORT_JOB_SECONDS = 120 };

static PackSet packs_of(const Job *job, const Pass *pass) {
    uint64_t key = hash_mix(hash_text(pass->fingerprint, pass->name), job->state->code_hash);
    const char *cache = job->state->request->cache;
    return (PackSet){cache ? cache : job->state->checkpoint_folder,
                     cache ? CACHE_PACK_SUFFIX : CHECKPOINT_PACK_SUFFIX, hash_mix(key, job->seed)};
}

static bool saves_as_it_goes(const JobState *state) {
    const JobRequest *request = state->request;
    return request->cache || request->time_limit || request->checkpoint_interval ||
           state->resumed || clock_seconds() - request->started > SHORT_JOB_SECONDS;
}

static Extraction *start_extraction(Job *job, const Pass *pass, Arena *bulk) {
    JobState *state = job->state;
    Extraction *extraction =
        extraction_new(packs_of(job, pass), job->count, bulk, state->journal.arena);
    for (size_t i = 0; i < job->count; i++) {
        Origin origin = job->origins[i];
        extraction->keys[i] = hash_mix(hash_mix(state->samples[i].content, origin.id),
                                       pass->uses_fold ? (uint64_t)origin.fold : 0);
    }
    PUSH(state->journal.arena, state->extractions, extraction);
    return extraction;
}

typedef struct {
    const Job *job;
    Extraction *extraction;
    const Pass *pass;
    Scan scan;
    const PackedRecord *packed;
    bool *wanted; /* for each entry of the data set */
} PassWork;

static bool load_record(void *context, size_t sample, Arena *scratch, Error *error) {
    PassWork *work = context;
    Record record;
    if (work->packed[sample].path && pack_read(&work->packed[sample], scratch, &record))
        return extraction_keep(work->extraction, sample, &record, error) &&
               scan_advance(&work->scan, error);
    work->wanted[work->scan.state->samples[sample].entry] = true;
    return true;
}

static int by_entry(const void *left, const void *right) {
    return COMPARE(((const OwnSample *)left)->entry, ((const OwnSample *)right)->entry);
}

static void save_if_due(JobState *state, const Extraction *extraction) {
    if (omp_get_thread_num() != 0)
        return;
    state->advanced = true;
    if (job_checkpoint_due(state) ||
        (extraction->unsaved_bytes >= PACK_BYTES && saves_as_it_goes(state)))
        job_save_if_possible(state);
}

static bool open_picture(const Job *job, OwnSample *own, Sample *sample, Arena *scratch,
                         Error *error) {
    size_t least_pixels = job->state->request->trainer->task->least_pixels;
    if (!sample_open(sample, SAMPLE_WITH_TRUTH, scratch, error) ||
        (!own->fills_frame && !sample_narrow(sample, least_pixels, scratch, error)))
        return false;
    own->fills_frame = !sample->whole;
    return true;
}

static bool extract_record(void *context, size_t entry, Sample *sample, Arena *scratch,
                           Error *error) {
    PassWork *work = context;
    const Job *job = work->job;
    const OwnSample *samples = job->state->samples;
    OwnSample *own =
        bsearch(&(OwnSample){.entry = entry}, samples, job->count, sizeof *own, by_entry);
    size_t index = (size_t)(own - samples);
    Record record = {0};
    if (!sample || !open_picture(job, own, sample, scratch, error) ||
        !work->pass->extract(work->pass->context, sample, job->origins[index], scratch, &record,
                             error) ||
        !extraction_keep(work->extraction, index, &record, error))
        return false;
    extraction_mark_unsaved(work->extraction, index);
    save_if_due(job->state, work->extraction);
    return scan_advance(&work->scan, error);
}

bool job_extract(Job *job, const Pass *pass, Arena *bulk, const Record **records, Error *error) {
    JobState *state = job->state;
    Extraction *extraction = start_extraction(job, pass, bulk);
    state->lineage = hash_mix(state->lineage, extraction->packs.pass);
    Arena arena = {0};
    PassWork work = {.job = job,
                     .extraction = extraction,
                     .pass = pass,
                     .packed = pack_find(extraction->packs, extraction->keys, job->count, &arena),
                     .wanted = NEW_ZERO(&arena, bool, state->shares.dataset.count)};
    scan_begin(&work.scan, state, pass->name, "images", job->count);
    bool ok = parallel_for(job->count, load_record, &work, error) &&
              dataset_visit(&state->shares.dataset, work.wanted, extract_record, &work, error);
    arena_free(&arena);
    if (ok && extraction->fresh_count && saves_as_it_goes(state))
        job_save_if_possible(state);
    if (!scan_end(&work.scan, ok, error))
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

static void add_record(void *records, size_t sample, double *terms, Arena *scratch) {
    (void)scratch;
    Bytes own = ((const Record *)records)[sample].parts[0];
    if (own.size)
        memcpy(terms, own.data, own.size);
}

bool job_sum(Job *job, const Pass *pass, double *totals, size_t width, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    const Record *records;
    return job_extract(job, pass, &bulk, &records, error) &&
           team_sum_samples(job->team, job->count, add_record, (void *)records, totals, width,
                            error);
}
