#include "train/depth/light/report.h"

#include "base/numeric.h"
#include "tasks/depth/light/columns.h"
#include "tasks/depth/light/fuse.h"

/* Each figure is a ratio of two sums, at each of three steps. */
enum { FIGURE_ROOM, FIGURE_SHAPE, FIGURE_LEVEL, FIGURE_SKY, FIGURES };
enum { STEP_COARSE, STEP_TREES, STEP_SOLVE, STEPS };

typedef struct {
    double sum, count;
} Ratio;

typedef struct {
    Ratio figures[FIGURES][STEPS];
} Sums;

typedef struct {
    const ViewSet *views;
    FoldSet folds;
} Evaluation;

/* The mean error in log10, about its own mean if `is_shape`. */
static Ratio depth_error(const ViewTruth *truth, const float *depth, size_t cells, bool is_shape) {
    double sum = 0, count = 0, size = 0;
    for (size_t i = 0; i < cells; i++)
        if (!isnan(truth->log_depth[i]))
            sum += depth[i] - truth->log_depth[i], count++;
    for (size_t i = 0; i < cells; i++)
        if (!isnan(truth->log_depth[i]))
            size += fabs(depth[i] - truth->log_depth[i] - (is_shape ? sum / count : 0));
    return count > 0 ? (Ratio){M_LOG10E * size / count, 1} : (Ratio){0};
}

static Ratio sky_overlap(const ViewTruth *truth, const float *log_odds, size_t cells) {
    Ratio overlap = {0};
    for (size_t i = 0; i < cells; i++)
        if (!isnan(truth->sky[i])) {
            overlap.sum += truth->sky[i] > 0 && log_odds[i] > 0;
            overlap.count += truth->sky[i] > 0 || log_odds[i] > 0;
        }
    return overlap;
}

static void score_view(void *context, size_t index, double *terms, Arena *scratch) {
    const Evaluation *evaluation = context;
    const TrainingView *view = &evaluation->views->items[index];
    if (!in_folds(evaluation->folds, view->origin))
        return;
    const Evidence *evidence = view->evidence;
    const ViewTruth *truth = view->truth;
    size_t cells = PIXELS(view->cues->grid);
    bool is_room = truth->room == 1;
    Fusion fused = fuse_answers(evidence, scratch);
    const float *depths[STEPS] = {
        evidence->answers[is_room ? COARSE_ROOM : COARSE_SHAPE],
        corrected_coarse(evidence, is_room, scratch).values,
        fused.log_depth.values,
    };
    const float *skies[STEPS] = {evidence->answers[COARSE_SKY], evidence->answers[HEAD_SKY],
                                 fused.sky.values};
    float coarse = grid_mean(evidence_plane(evidence, COARSE_LEVEL), NULL);
    float levels[STEPS] = {coarse, evidence->level + evidence->answers[HEAD_LEVEL][0], fused.level};
    Sums *sums = (Sums *)terms;
    for (int step = 0; step < STEPS; step++) {
        if (truth->measured || !is_room)
            sums->figures[is_room ? FIGURE_ROOM : FIGURE_SHAPE][step] =
                depth_error(truth, depths[step], cells, !is_room);
        if (!truth->measured && !isnan(truth->level))
            sums->figures[FIGURE_LEVEL][step] =
                (Ratio){M_LOG10E * fabsf(levels[step] - truth->level), 1};
        if (!truth->measured && !isnan(truth->horizon))
            sums->figures[FIGURE_SKY][step] = sky_overlap(truth, skies[step], cells);
    }
}

bool report_held_out(Job *job, const ViewSet *views, Section model, Error *error) {
    static const char *const NAMES[FIGURES] = {"room_log10", "shape_log10", "scale_log10",
                                               "sky_iou"};
    Evaluation evaluation = {views, job->tuning.held_out & 1U << FOLD_VALIDATE};
    for (int member = 0; member < MEMBERS && !(evaluation.folds >> FOLD_VALIDATE); member++)
        evaluation.folds |= views->unseen[member];
    Sums sums;
    if (!team_sum_samples(job->team, views->count, score_view, &evaluation, (double *)&sums,
                          sizeof sums / sizeof(double), error))
        return false;
    Section held_out = section_add(model, "held_out");
    for (int figure = FIGURES - 1; figure >= 0; figure--) {
        const Ratio *ratios = sums.figures[figure];
        if (ratios[STEP_SOLVE].count == 0)
            continue;
        double values[STEPS];
        for (int step = 0; step < STEPS; step++)
            values[step] = ratios[step].sum / fmax(ratios[step].count, 1);
        job_say(job, "held-out %s: %.4f by the networks, %.4f with the trees, %.4f when solved",
                NAMES[figure], values[STEP_COARSE], values[STEP_TREES], values[STEP_SOLVE]);
        section_set(held_out, "{s:{s:f, s:f, s:f}}", NAMES[figure], "sketch", values[STEP_COARSE],
                    "trees", values[STEP_TREES], "solved", values[STEP_SOLVE]);
        job_set_score(job, NAMES[figure], values[STEP_SOLVE], figure != FIGURE_SKY);
    }
    return true;
}
