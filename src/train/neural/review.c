#include "train/neural/review.h"

#include "base/numeric.h"
#include "train/depth/neural/loss.h"
#include "train/edges/contour_loss.h"

/* Errors are counted in bins of ln(error / sigma). */
enum { RATIO_BINS = 512, BINS_PER_UNIT = 48 };
enum {
    SUM_DEPTHS,
    SUM_LOG10,
    SUM_DELTA1,
    SUM_MASKS,
    SUM_CONTOURS,
    SUM_RATIOS,
    SUM_COUNT = SUM_RATIOS + RATIO_BINS
};

typedef struct {
    const Fitting *fitting;
    RecordList records;
    float *peaks;
} Reviewing;

static NeuralPass *look_at(const Reviewing *reviewing, size_t index, EncoderTrace *trace,
                           TrainingView *view, Arena *scratch) {
    const NeuralModel *model = &reviewing->fitting->student.model;
    *view = view_whole(reviewing->records.items[index], model->tokens, scratch);
    return neural_begin(model, view->photo, view->grid, trace, scratch);
}

static void add_depth_errors(NeuralPass *pass, const TrainingView *view, double *terms) {
    DepthMaps maps = depth_maps(pass);
    Plane errors = depth_errors(&maps, view, pass->graph.arena);
    double known = 0;
    for (size_t i = 0; i < PIXELS(errors); i++)
        known += !isnan(errors.values[i]);
    terms[SUM_DEPTHS] = known > 0;
    for (size_t i = 0; i < PIXELS(errors); i++) {
        double size = fabsf(errors.values[i]);
        if (isnan(size))
            continue;
        terms[SUM_LOG10] += M_LOG10E * size / known;
        terms[SUM_DELTA1] += (size < log(1.25)) / known;
        double bin =
            RATIO_BINS / 2. + BINS_PER_UNIT * (log(size) - maps.planes[MAP_SPREAD].values[i]);
        if (!view->record->is_relative)
            terms[SUM_RATIOS + (int)CLAMP(bin, 0, RATIO_BINS - 1)] += 1 / known;
    }
}

static void add_errors(void *context, size_t index, double *terms, Arena *scratch) {
    const Reviewing *reviewing = context;
    TrainingView view;
    NeuralPass *pass = look_at(reviewing, index, NULL, &view, scratch);
    if (reviewing->fitting->objectives & LEARNS_DEPTH)
        add_depth_errors(pass, &view, terms);
    if (view.ids.values) {
        Node *contours = neural_contours(pass);
        terms[SUM_MASKS] = 1;
        terms[SUM_CONTOURS] =
            contour_loss(view.ids, 0, contours->value, node_slope(&pass->graph, contours), scratch);
    }
}

static double ratio_within(const double *bins, double share) {
    double total = 0;
    for (int bin = 0; bin < RATIO_BINS; bin++)
        total += bins[bin];
    int bin = 0;
    for (double below = 0; bin < RATIO_BINS - 1 && below + bins[bin] < share * total; bin++)
        below += bins[bin];
    return total > 0 ? exp((bin + 0.5 - RATIO_BINS / 2.) / BINS_PER_UNIT) : NAN;
}

bool review_samples(const Fitting *fitting, RecordList records, Review *review, Error *error) {
    double sums[SUM_COUNT];
    if (!team_sum_samples(fitting->job->team, records.count, add_errors,
                          &(Reviewing){fitting, records, NULL}, sums, SUM_COUNT, error))
        return false;
    *review = (Review){sums[SUM_LOG10] / sums[SUM_DEPTHS], sums[SUM_DELTA1] / sums[SUM_DEPTHS],
                       sums[SUM_CONTOURS] / sums[SUM_MASKS], ratio_within(sums + SUM_RATIOS, 0.68)};
    return true;
}

static bool raise_peaks(void *context, size_t index, Arena *scratch, Error *error) {
    (void)error;
    const Reviewing *reviewing = context;
    EncoderTrace trace = {.first_block = 0};
    TrainingView view;
    look_at(reviewing, index, &trace, &view, scratch);
    float *peaks = reviewing->peaks;
    for (int i = 0; i < reviewing->fitting->student.frozen.shape.blocks * BLOCK_LAYERS; i++) {
        ArenaMark mark = arena_mark(scratch);
        Operand seen = trace.blocks[i / BLOCK_LAYERS].layers[i % BLOCK_LAYERS].input;
        Matrix inputs = matrix_new(seen.rows, seen.columns, scratch);
        kernels()->widen(seen, inputs);
#pragma omp critical(input_peaks)
        for (size_t row = 0; row < inputs.rows; row++)
            for (size_t k = 0; k < inputs.columns; k++)
                peaks[k] = MAX(peaks[k], fabsf(matrix_row(inputs, row)[k]));
        peaks += inputs.columns;
        arena_rewind(scratch, mark);
    }
    return true;
}

bool review_input_peaks(const Fitting *fitting, Arena *arena, const float **peaks, Error *error) {
    size_t count = input_peak_count(fitting->student.frozen.shape);
    Reviewing reviewing = {fitting, fitting->fitted, NEW_ZERO(arena, float, count)};
    if (!job_for_each(fitting->job, "ranges for 8 bits", fitting->fitted.count, raise_peaks,
                      &reviewing, error))
        return false;
    team_max_floats(fitting->job->team, reviewing.peaks, count, arena);
    *peaks = reviewing.peaks;
    return true;
}
