#include "train/job/survey.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "base/random.h"
#include "data/visit.h"
#include "train/job/folds.h"
#include "train/job/scan.h"

#include <stdlib.h>
#include <string.h>

typedef enum { UNSEEN, USABLE, NO_TRUTH, BAD, USABILITIES } Usability;

typedef struct {
    Usability usability;
    uint64_t content, photo, scene; /* `scene` is 0 when the sample names none */
} SampleSummary;

typedef struct {
    const JobRequest *request;
    Scan scan;
    UnitCheck units;
    SampleSummary *summaries; /* for each entry */
} Survey;

static bool maps_decode(const Sample *sample, Arena *scratch, Error *error) {
    LabelMap segments;
    Plane depth;
    return (!sample_has(sample, PART_SEGMENTS) ||
            sample_segments(sample, scratch, &segments, error)) &&
           (!sample_has(sample, PART_DEPTH) || sample_depth(sample, scratch, &depth, error));
}

static SampleSummary examine(const JobRequest *request, Sample *sample, Arena *scratch,
                             Error *error) {
    if (!sample || !sample_open(sample, SAMPLE_WITH_TRUTH, scratch, error))
        return (SampleSummary){.usability = BAD};
    if (!request->method->recipe->can_use(request->settings, sample))
        return (SampleSummary){.usability = NO_TRUTH};
    /* By its pixels, since a copy may be packed anew or have lost its metadata. */
    Image photo;
    if (!sample_photo(sample, 1, scratch, &photo, error))
        return (SampleSummary){.usability = BAD};
    /* The samples are settled here, so one that is to be left out must be found now. Otherwise the
     * first pass finds it. */
    if (request->skip_bad && !maps_decode(sample, scratch, error))
        return (SampleSummary){.usability = BAD};
    Plane depth;
    if (request->trainer->reads_depth_late && !request->skip_bad &&
        sample_has(sample, PART_DEPTH) && !sample_depth(sample, scratch, &depth, error))
        return (SampleSummary){.usability = BAD};
    uint64_t unit = sample->set_unit ? hash_bytes(0, &sample->set_unit, sizeof(double)) : 0;
    SampleSummary summary = {USABLE, unit,
                             hash_bytes((uint64_t)photo.width, photo.rgb, 3 * PIXELS(photo)),
                             sample->notes.scene ? hash_text(1, sample->notes.scene) : 0};
    for (int part = 0; part < PART_COUNT; part++)
        summary.content = hash_bytes(summary.content, sample->files[part].bytes.data,
                                     sample->files[part].bytes.size);
    return summary;
}

static bool survey_sample(void *context, size_t entry, Sample *sample, Arena *scratch,
                          Error *error) {
    Survey *survey = context;
    survey->summaries[entry] = examine(survey->request, sample, scratch, error);
    if (survey->summaries[entry].usability == USABLE &&
        !unit_check_note(&survey->units, entry, sample, scratch, error))
        survey->summaries[entry].usability = BAD;
    if (survey->summaries[entry].usability == BAD) {
        if (!survey->request->skip_bad)
            return false;
        say("left out %s", error->message);
    }
    return scan_advance(&survey->scan, error);
}

typedef struct {
    uint64_t id;
    size_t entry;
} Named;

static int by_id(const void *left, const void *right) {
    const Named *a = left, *b = right;
    return a->id != b->id ? COMPARE(a->id, b->id) : COMPARE(a->entry, b->entry);
}

/* Sets may share keys, so a key that comes again is told apart by its turn. */
static const uint64_t *entry_ids(const Dataset *dataset, uint64_t seed, Arena *arena) {
    uint64_t *ids = NEW(arena, uint64_t, dataset->count);
    Named *named = NEW(arena, Named, dataset->count);
    for (size_t i = 0; i < dataset->count; i++)
        named[i] = (Named){hash_text(seed, dataset->entries[i].key), i};
    qsort(named, dataset->count, sizeof *named, by_id);
    for (size_t i = 0, turn = 0; i < dataset->count; i++) {
        turn = i && named[i].id == named[i - 1].id ? turn + 1 : 0;
        ids[named[i].entry] = hash_mix(named[i].id, turn);
    }
    return ids;
}

static bool keep_usable(Job *job, const SampleSummary *summaries, Arena *scratch, Error *error) {
    JobState *state = job->state;
    const Dataset *dataset = &state->shares.dataset;
    const uint64_t *ids = entry_ids(dataset, job->seed, scratch);
    OwnSample *samples = NEW(job->arena, OwnSample, job->count);
    Origin *origins = NEW(job->arena, Origin, job->count);
    FoldItem *items = NEW(scratch, FoldItem, job->count);
    size_t training = 0;
    int64_t hash_halves[2] = {0};
    for (size_t entry = 0, i = 0; entry < dataset->count; entry++) {
        SampleSummary summary = summaries[entry];
        if (summary.usability != USABLE)
            continue;
        const Source *source = &dataset->sources.items[dataset->entries[entry].source];
        bool validates = source->argument >= state->request->data.count;
        samples[i] = (OwnSample){entry, summary.content, false};
        origins[i] = (Origin){ids[entry], validates ? FOLD_VALIDATE : 0};
        items[i++] = (FoldItem){summary.photo,
                                summary.scene ? hash_mix(job->seed, summary.scene) : ids[entry],
                                dataset->entries[entry].key, source};
        training += !validates;
        uint64_t hash = hash_mix(ids[entry] + validates, summary.content);
        hash_halves[0] += (uint32_t)hash;
        hash_halves[1] += (uint32_t)(hash >> 32);
    }
    job->team->sum(job->team, hash_halves, COUNT_OF(hash_halves));
    state->data_hash = hash_bytes(0, hash_halves, sizeof hash_halves);
    job->total = (size_t)team_total(job->team, (int64_t)training);
    state->samples = samples;
    job->origins = origins;
    uint64_t *scenes = NEW(job->arena, uint64_t, job->count);
    job->scenes = scenes;
    return folds_deal(job, items, origins, scenes, scratch, error);
}

static bool refuse_empty(const Job *job, TextList paths, Error *error) {
    const JobRequest *request = job->state->request;
    return fail(error, "%s%s: no usable sample: %s needs a photograph with %s", paths.items[0],
                paths.count > 1 ? " and the rest" : "", request->trainer->task->name,
                request->trainer->truth);
}

static bool settle(Job *job, const SampleSummary *summaries, Arena *scratch, Error *error) {
    const JobRequest *request = job->state->request;
    const Dataset *dataset = &job->state->shares.dataset;
    int64_t counts[USABILITIES] = {[BAD] = (int64_t)job->state->shares.fault_count};
    for (size_t entry = 0; entry < dataset->count; entry++)
        counts[summaries[entry].usability]++;
    job->count = (size_t)counts[USABLE];
    job->team->sum(job->team, counts, USABILITIES);
    if (!keep_usable(job, summaries, scratch, error))
        return false;
    size_t validating = (size_t)counts[USABLE] - job->total;
    if (!job->total)
        return refuse_empty(job, request->data, error);
    if (request->validation.count && !validating)
        return refuse_empty(job, request->validation, error);
    job->tuning = validating ? (Split){TRAINING_FOLDS, 1U << FOLD_VALIDATE}
                             : (Split){TRAINING_FOLDS & ~1U, 1U};

    Buffer line = {.arena = scratch};
    buffer_printf(&line, "%zu samples to train on", job->total);
    if (validating)
        buffer_printf(&line, ", %zu to validate on", validating);
    if (counts[NO_TRUTH])
        buffer_printf(&line, "; %zu skipped without the truth", (size_t)counts[NO_TRUTH]);
    if (counts[BAD])
        buffer_printf(&line, "; %zu bad ones left out", (size_t)counts[BAD]);
    job_say(job, "%s", line.data);
    return true;
}

static Bytes gather(void *team, Bytes own, Arena *arena) {
    return ((Team *)team)->gather(team, own, arena);
}

bool job_survey(Job *job, Error *error) {
    JobState *state = job->state;
    const Dataset *dataset = &state->shares.dataset;
    size_t faults = state->shares.fault_count;
    bool sound = !faults || state->request->skip_bad || fail(error, "%s", dataset->faults[0]);
    if (!team_agree(job->team, sound, error))
        return false;
    for (size_t i = 0; i < faults; i++)
        say("left out %s", dataset->faults[i]);

    Arena scratch = {0};
    state->shares.dataset.depth_unit = state->request->depth_unit;
    Survey survey = {
        state->request,
        .units = unit_check_start(dataset, state->request->trainer->task->map_use, &scratch),
        .summaries = NEW_ZERO(&scratch, SampleSummary, dataset->count)};
    size_t own = 0;
    for (size_t entry = 0; entry < dataset->count; entry++)
        own += state->shares.own[entry];
    scan_begin(&survey.scan, state, "reading", "images", own);
    bool ok = dataset_visit(dataset, state->shares.own, survey_sample, &survey, error);
    ok = scan_end(&survey.scan, ok, error);
    if (ok) { /* more work on the whole index, so it counts as listing */
        journal_begin(&state->journal, "listing", "");
        ok = unit_check_finish(&survey.units, state->request->open_reference,
                               &(UnitExchange){gather, job->team}, error) &&
             settle(job, survey.summaries, &scratch, error);
        journal_end(&state->journal);
    }
    arena_free(&scratch);
    return ok;
}
