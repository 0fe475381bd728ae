#include "train/depth/validate.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "tasks/depth/method.h"

/* Each is a mean over images. The job's score is log10, or else points_log10. */
static const char *const FIGURES[] = {"log10",        "points_log10",   "rel",
                                      "delta1",       "delta1_aligned", "jump_f1",
                                      "points_order", "points_aligned"};
enum { FIGURE_COUNT = COUNT_OF(FIGURES) };

typedef struct {
    double sum, images;
} Mean;

static bool score_sample(const void *predictor, const Sample *sample, Origin origin, Arena *scratch,
                         Record *record, Error *error) {
    if (origin.fold != FOLD_VALIDATE ||
        !(sample_has(sample, PART_DEPTH) || sample->notes.point_count))
        return true;
    Query query;
    Prediction prediction;
    Tally tally = {.arena = scratch};
    if (!query_from_sample(&DEPTH_TASK, sample, scratch, &query, error) ||
        !DEPTH_TASK.predict(predictor, &query, scratch, &prediction, error) ||
        !DEPTH_TASK.score(predictor, sample, &prediction, &(ScoreSettings){0}, &tally, error))
        return false;
    Mean *means = NEW(scratch, Mean, FIGURE_COUNT);
    for (int i = 0; i < FIGURE_COUNT; i++) {
        double value = tally_mean(&tally, FIGURES[i]);
        means[i] = isnan(value) ? (Mean){0} : (Mean){value, 1};
    }
    record->parts[0] = (Bytes){means, FIGURE_COUNT * sizeof *means};
    return true;
}

static void report(Job *job, const Mean *means, Section model) {
    Section kept = section_add(model, "validation");
    Buffer line = {.arena = job->arena};
    for (int i = 0; i < FIGURE_COUNT; i++) {
        if (means[i].images == 0)
            continue;
        double value = means[i].sum / means[i].images;
        section_set(kept, "{s:f}", FIGURES[i], value);
        buffer_printf(&line, "%s%s %.4f", line.size ? ", " : "", FIGURES[i], value);
    }
    job_say(job, "validation: %s", line.data);
    int first = means[0].images == 0;
    job_set_score(job, FIGURES[first], means[first].sum / means[first].images, true);
}

bool depth_validate(Job *job, Section model, Error *error) {
    if (!in_folds(job->tuning.held_out, (Origin){.fold = FOLD_VALIDATE}))
        return true;
    Pass pass = {"validation figures", score_sample,
                 .fingerprint = section_hash(section_root(model)), .uses_fold = true};
    Mean means[FIGURE_COUNT];
    bool ok = DEPTH_TASK.load(model, job->arena, &pass.context, error) &&
              job_sum(job, &pass, (double *)means, 2 * FIGURE_COUNT, error);
    if (ok && means[0].images + means[1].images > 0)
        report(job, means, model);
    return ok;
}
