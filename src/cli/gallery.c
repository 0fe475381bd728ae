/* Choosing and picturing the best, typical and worst samples for a report. */
#include "base/numeric.h"
#include "cli/evaluation.h"
#include "cli/report.h"
#include "image/draw.h"
#include "image/resize.h"

#include <stdlib.h>

enum { GALLERY_SAMPLES = 4 };
static const char *const TITLES[REPORT_GALLERIES] = {"Best", "Typical", "Worst"};

typedef struct {
    size_t entry;
    double loss;
} Ranked;

static int best_first(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    return a->loss != b->loss ? COMPARE(a->loss, b->loss) : COMPARE(a->entry, b->entry);
}

/* Ranks the samples by the first of the task's figures that any of them has. */
static size_t rank_samples(const Evaluation *evaluation, Ranked *ranked) {
    const Task *task = evaluation->task;
    size_t count = 0;
    for (size_t i = 0; !count && i < COUNT_OF(task->rankings) && task->rankings[i].figure; i++) {
        for (size_t entry = 0; entry < evaluation->inputs.dataset.count; entry++) {
            const json_t *value =
                json_object_get(evaluation->rows[entry], task->rankings[i].figure);
            double sign = task->rankings[i].lower_is_better ? 1 : -1;
            if (json_is_number(value))
                ranked[count++] = (Ranked){entry, sign * json_number_value(value)};
        }
    }
    qsort(ranked, count, sizeof *ranked, best_first);
    return count;
}

typedef struct {
    ReportSample *sample;
    Arena *arena; /* its own, since threads fill them */
} Frame;

typedef struct {
    const Evaluation *evaluation;
    Frame *frames; /* for each entry */
} Gallery;

static Image keep_picture(Image picture, Arena *scratch, Arena *arena) {
    if (!picture.rgb)
        return picture;
    Size size = size_within(picture.width, picture.height, PREVIEW_PIXELS);
    picture = image_resize(picture, size.width, size.height, scratch);
    picture.rgb = NEW_COPY(arena, uint8_t, picture.rgb, 3 * PIXELS(picture));
    return picture;
}

/* The truth of a task that answers in words and numbers: the sample's labels, and its mean depth.
 */
static bool state_truth(const Sample *sample, Frame frame, Arena *scratch, Error *error) {
    json_t *facts = json_keep(frame.arena, json_object()), *value;
    double metres = NAN;
    if (json_object_get(frame.sample->answer, "mean_depth") &&
        !sample_mean_depth(sample, scratch, &metres, error))
        return false;
    if (isfinite(metres))
        json_object_set_new(facts, "mean_depth", json_real(metres));
    const char *name;
    json_object_foreach ((json_t *)sample->notes.json, name, value) {
        if (json_is_string(value))
            json_object_set(facts, name, value);
    }
    frame.sample->true_answer = facts;
    return true;
}

static bool picture_sample(void *context, size_t entry, Sample *sample, strata_result *result,
                           Arena *scratch, Error *error) {
    const Gallery *gallery = context;
    const Task *task = gallery->evaluation->task;
    Prediction prediction;
    Query query;
    Image truth = {0}, guess = {0};
    if (!evaluation_answer(gallery->evaluation, sample, result, scratch, &prediction, error) ||
        !query_from_sample(task, sample, scratch, &query, error) ||
        (task->illustrate &&
         !task->illustrate(sample, &query, &prediction, scratch, &truth, &guess, error)))
        return false;
    Frame frame = gallery->frames[entry];
    frame.sample->photo = keep_picture(query.photo, scratch, frame.arena);
    frame.sample->truth = keep_picture(truth, scratch, frame.arena);
    frame.sample->guess = keep_picture(guess, scratch, frame.arena);
    if (prediction.json)
        frame.sample->answer = json_keep(frame.arena, json_incref(prediction.json));
    return guess.rgb || state_truth(sample, frame, scratch, error);
}

static void fill_galleries(const Evaluation *evaluation, ReportGallery *galleries, Arena *arena) {
    const Dataset *dataset = &evaluation->inputs.dataset;
    Ranked *ranked = NEW(arena, Ranked, dataset->count);
    size_t count = rank_samples(evaluation, ranked);
    size_t each = CLAMP(count / REPORT_GALLERIES, (size_t)1, (size_t)GALLERY_SAMPLES);
    Gallery gallery = {evaluation, NEW_ZERO(arena, Frame, dataset->count)};
    bool *wanted = NEW_ZERO(arena, bool, dataset->count);
    for (size_t which = 0; count && which < REPORT_GALLERIES; which++) {
        ReportSample *samples = NEW_ZERO(arena, ReportSample, each);
        size_t first = (count - each) * which / (REPORT_GALLERIES - 1), taken = 0;
        for (size_t i = first; i < first + each; i++) {
            size_t entry = ranked[i].entry;
            if (wanted[entry])
                continue;
            wanted[entry] = true;
            samples[taken] = (ReportSample){.key = dataset->entries[entry].key,
                                            .figures = evaluation->rows[entry]};
            gallery.frames[entry] = (Frame){&samples[taken++], arena_child(arena)};
        }
        galleries[which] = (ReportGallery){TITLES[which], samples, taken};
    }
    client_run(&(ClientRun){"report", dataset, wanted, SAMPLE_WITH_TRUTH, picture_sample, &gallery},
               arena);
}

Bytes evaluation_report(const Evaluation *evaluation, const char *source, Arena *arena) {
    const Task *task = evaluation->task;
    ReportPage page = {.task = task->name,
                       .source = source,
                       .figures = evaluation_figures(evaluation, &evaluation->total, arena),
                       .baseline = evaluation_baseline(evaluation, arena)};
    page.baseline_name = page.baseline ? task->baseline_name : NULL;
    if (task->plots)
        task->plots(&evaluation->total, arena, &page.plots);
    fill_galleries(evaluation, page.galleries, arena);
    return report_html(&page, arena);
}
