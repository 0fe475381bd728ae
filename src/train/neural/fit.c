#include "train/neural/fit.h"

#include "base/buffer.h"
#include "base/input_limits.h"
#include "base/numeric.h"
#include "train/depth/neural/loss.h"
#include "train/edges/contour_loss.h"
#include "train/neural/paste.h"
#include "train/neural/replay.h"
#include "train/neural/review.h"
#include "train/neural/teacher.h"

#include <string.h>

enum { USUAL_TOKENS = 300, USUAL_BATCH = 8, REVIEWS = 6, RANGE_SAMPLES = 16, PASTING_INTERVAL = 6 };
enum { LEAST_STEPS_AN_EPOCH = 240 }; /* while the batch grows */
enum { SMALL_SET = 1000 };           /* a larger one is taken to show all that its model is for */
static const double USUAL_RATE = 0.004;

#define FIELD(name) .offset = offsetof(NeuralSettings, name)
const Option NEURAL_OPTIONS[] = {
    {"init", "PATH", "start from this pretrained encoder or neural model", OPTION_TEXT,
     FIELD(init)},
    {"teacher", "MODEL", "this neural model gives a depth map to each sample that has none",
     OPTION_TEXT, FIELD(teacher)},
    {"steps", "N", "steps of descent (default: to suit the data)", OPTION_INT, FIELD(steps),
     .least = 1, .most = 10000000},
    {"batch", "N",
     "pictures a step, and so the most cores that help (default: grows with the data)", OPTION_INT,
     FIELD(batch), .least = 1, .most = DESCENT_MOST_BATCH},
    {"tokens", "N", "patches a picture; training sees half to twice as many (default 300)",
     OPTION_INT, FIELD(tokens), .least = LEAST_TOKENS, .most = 0.5 * LIMIT_TOKENS},
    {"rate", "R", "the peak learning rate (default: to suit the batch)", OPTION_REAL, FIELD(rate),
     .least = 1e-9, .most = 1e3},
    {"frozen", NULL, "keep the encoder and the heads of --init as they are, and fit only the rest",
     OPTION_FLAG, FIELD(frozen)},
    {"keep-adapters", NULL, "also store the adapters unmerged, as the shipped model's source needs",
     OPTION_FLAG, FIELD(keeps_adapters)},
    {0},
};

typedef struct {
    Fitting fitting;
    const NeuralSettings *settings;
    NeuralModel teacher; /* if the settings name one */
    const Record *records;
    bool replays;
    const NeuralRecord *replayed[REPLAY_SCENES];
    DescentSettings descent;
    int step_tokens;
    Review start;
} Run;

static bool make_record(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                        Record *record, Error *error) {
    (void)origin;
    const Run *run = context;
    const Fitting *fitting = &run->fitting;
    bool keeps = fitting->objectives & KEEPS_DEPTH && !has_depth_truth(sample);
    const NeuralModel *labeller = run->settings->teacher ? &run->teacher
                                  : keeps                ? &fitting->student.model
                                                         : NULL;
    return neural_record_make(sample, fitting->student.model.tokens,
                              fitting->objectives & LEARNS_CONTOURS, labeller, scratch,
                              record->parts, error);
}

/* An example is a seed and a whole record, so that the rank that trains on it does all the work. */
static void draw_example(const void *context, size_t sample, Random *random, void *example) {
    Bytes record = ((const Run *)context)->records[sample].parts[0];
    *(uint64_t *)example = random_bits(random);
    memcpy((uint64_t *)example + 1, record.data, record.size);
}

/* All pictures of a step have about as many tokens, so no thread waits for a larger one. */
static void prepare_step(void *context, int64_t step, Arena *arena) {
    Run *run = context;
    Random random = {hash_mix(~run->descent.seed, (uint64_t)step)};
    double tokens = run->fitting.student.model.tokens, shift = random_between(&random, 0, 1);
    double factor = random_below(&random, 2)   ? 1
                    : random_below(&random, 3) ? 1 / (1 + shift)
                                               : 1 + shift;
    run->step_tokens = (int)(tokens * factor);
    student_prepare(&run->fitting.student, arena);
}

static double differentiate(void *context, const void *example, float *gradient, Arena *scratch) {
    const Run *run = context;
    const Student *student = &run->fitting.student;
    Random random = {*(const uint64_t *)example};
    const NeuralRecord *record = (const NeuralRecord *)((const uint64_t *)example + 1);
    if (run->replays && !random_below(&random, REPLAY_INTERVAL))
        record = run->replayed[random_below(&random, REPLAY_SCENES)];
    TrainingView view = view_draw(record, run->step_tokens, &random, scratch);
    if (view.has_map_depths && !random_below(&random, PASTING_INTERVAL))
        view_paste(&view, &random, scratch);
    EncoderTrace trace = {.first_block = student->adapted.first_block};
    NeuralPass *pass = neural_begin(&student->model, view.photo, view.grid, &trace, scratch);
    double loss = run->fitting.objectives & LEARNS_DEPTH ? depth_loss(pass, &view) : 0;
    if (view.ids.values) {
        Node *contours = neural_contours(pass);
        loss += contour_loss(view.ids, random_bits(&random), contours->value,
                             node_slope(&pass->graph, contours), scratch);
    }
    student_backward(student, pass, &trace, gradient);
    return loss;
}

/* Lower is better. The two errors are of about one size. */
static double score_of(Review review) {
    return isnan(review.log10) ? review.contours
                               : review.log10 + (isnan(review.contours) ? 0 : review.contours);
}

static bool review_and_say(Run *run, int64_t step, Review *review, Error *error) {
    const Job *job = run->fitting.job;
    if (!review_samples(&run->fitting, run->fitting.held_out, review, error))
        return false;
    ArenaMark mark = arena_mark(job->arena);
    Buffer line = {.arena = job->arena};
    if (!isnan(review->log10))
        buffer_printf(&line, "; log10 %.4f (at the start %.4f), delta1 %.3f (%.3f)", review->log10,
                      run->start.log10, review->delta1, run->start.delta1);
    if (!isnan(review->contours))
        buffer_printf(&line, "; contour error %.4f (at the start %.4f)", review->contours,
                      run->start.contours);
    if (line.size)
        job_say(job, "held out, step %lld of %d:%s", (long long)step, run->descent.steps,
                line.data + 1);
    arena_rewind(job->arena, mark);
    return true;
}

static bool review_step(void *context, int64_t step, double *score, Error *error) {
    Review review;
    if (!review_and_say(context, step, &review, error))
        return false;
    *score = isnan(score_of(review)) ? 0 : score_of(review);
    return true;
}

/* The samples of `folds` whose scenes come first in a random order, up to about `limit` in all. */
static const bool *choose_scenes(const Job *job, FoldSet folds, const uint64_t *priorities,
                                 size_t limit) {
    LIST(Candidate) candidates = {0};
    for (size_t i = 0; i < job->count; i++)
        if (in_folds(folds, job->origins[i]))
            PUSH(job->arena, candidates, (Candidate){priorities[i], &priorities[i]});
    size_t count;
    const uint64_t *lowest = team_sample(job->team, candidates.items, candidates.count,
                                         sizeof *lowest, limit, job->arena, &count);
    bool *chosen = NEW(job->arena, bool, job->count);
    for (size_t i = 0; i < job->count; i++)
        chosen[i] = count && in_folds(folds, job->origins[i]) && priorities[i] <= lowest[count - 1];
    return chosen;
}

/* A fifth of a set is more than a score needs, so most of the held-out fold is fitted after all. */
static const Origin *split_samples(Run *run) {
    const Job *job = run->fitting.job;
    size_t wanted = CLAMP(job->total / 14, 16, 400);
    uint64_t *ids = NEW(job->arena, uint64_t, job->count);
    for (size_t i = 0; i < job->count; i++)
        ids[i] = job->origins[i].id;
    bool validates = in_folds(job->tuning.held_out, (Origin){.fold = FOLD_VALIDATE});
    const bool *scored = choose_scenes(job, job->tuning.held_out, job->scenes,
                                       validates ? MAX(wanted, 128) : wanted);
    const bool *measured = choose_scenes(job, job->tuning.fit, ids, RANGE_SAMPLES);
    Origin *origins = NEW_COPY(job->arena, Origin, job->origins, job->count);
    for (size_t i = 0; i < job->count; i++) {
        if (scored[i]) {
            origins[i].fold = FOLD_VALIDATE;
            PUSH(job->arena, run->fitting.held_out, run->records[i].parts[0].data);
        }
        if (measured[i])
            PUSH(job->arena, run->fitting.fitted, run->records[i].parts[0].data);
    }
    return origins;
}

/* Small sets are seen more often, and so is any set in a batch above its usual one. Only sqrt is
 * used, which is the same on every rank's CPU. */
static DescentSettings plan_descent(const Run *run) {
    const Job *job = run->fitting.job;
    const NeuralSettings *settings = run->settings;
    double samples = (double)job->total;
    int usual = samples < 200 ? USUAL_BATCH / 2 : USUAL_BATCH;
    while (usual < DESCENT_MOST_BATCH && 2 * usual * LEAST_STEPS_AN_EPOCH <= samples)
        usual *= 2;
    int batch = settings->batch ? settings->batch : usual;
    double epochs = CLAMP((run->fitting.student.is_fresh ? 400 : 200) / sqrt(samples), 4, 40) *
                    CLAMP(sqrt(sqrt((double)batch / usual)), 1, 2);
    epochs *= run->replays ? REPLAY_INTERVAL / (REPLAY_INTERVAL - 1.) : 1;
    int steps = settings->steps ? settings->steps : MAX((int)lround(epochs * samples / batch), 1);
    double rate =
        settings->rate ? settings->rate : USUAL_RATE * fmin(sqrt((double)batch / USUAL_BATCH), 3);
    return (DescentSettings){"fine-tuning",
                             TRAINING_FOLDS,
                             steps,
                             batch,
                             rate,
                             0.01F,
                             MAX((steps + REVIEWS - 1) / REVIEWS, 20),
                             job->seed};
}

/* Fresh heads start from the set's usual depth and view, in whatever range those are. */
static void start_at_means(Run *run) {
    const Job *job = run->fitting.job;
    double *depths = NEW(job->arena, double, job->count),
           *focals = NEW(job->arena, double, job->count);
    for (size_t i = 0; i < job->count; i++) {
        const NeuralRecord *record = run->records[i].parts[0].data;
        depths[i] = record->mean_log_depth, focals[i] = record->log_focal;
    }
    double depth = job_mean(job, depths, job->tuning.fit),
           focal = job_mean(job, focals, job->tuning.fit);
    float *biases = student_biases(&run->fitting.student, HEAD_GLOBALS);
    biases[GLOBAL_FOCAL] = isnan(focal) ? 0 : (float)focal;
    biases[GLOBAL_LEVEL] = (isnan(depth) ? 1 : (float)depth) - biases[GLOBAL_FOCAL];
}

static bool descend(Run *run, const Origin *origins, Error *error) {
    Job *job = run->fitting.job;
    Student *student = &run->fitting.student;
    size_t *sizes = NEW(job->arena, size_t, job->count);
    for (size_t i = 0; i < job->count; i++)
        sizes[i] = sizeof(uint64_t) + run->records[i].parts[0].size;
    ExampleSource examples = {origins, job->count, run, .sizes = sizes, .draw = draw_example};
    Differentiable network = {student->weights,
                              student->groups.items,
                              student->groups.count,
                              run,
                              prepare_step,
                              differentiate,
                              review_step};
    job_say(job, "%d steps of %d pictures at a rate of %.2g", run->descent.steps,
            run->descent.batch, run->descent.rate);
    return descent_train(job->team, &examples, &network, &run->descent, job->arena, error);
}

/* Sigma has learned from the errors on fitted samples, which are the smaller. */
static bool calibrate_sigma(Run *run, Review review, Error *error) {
    if (isnan(review.sigma_factor) &&
        !review_samples(&run->fitting, run->fitting.fitted, &review, error))
        return false;
    if (!isnan(review.sigma_factor))
        student_biases(&run->fitting.student, HEAD_COARSE)[MAP_SPREAD] +=
            (float)log(review.sigma_factor);
    return true;
}

static bool learn(Run *run, Section model, Error *error) {
    Job *job = run->fitting.job;
    Student *student = &run->fitting.student;
    const Origin *origins = split_samples(run);
    if (student->is_fresh)
        start_at_means(run);
    job->team->broadcast(job->team, student->weights, student->size * sizeof(float), 0);
    const float *first_weights = NEW_COPY(job->arena, float, student->weights, student->size),
                *peaks;
    Review review;
    student_prepare(student, job->arena);
    if (!review_samples(&run->fitting, run->fitting.held_out, &run->start, error) ||
        !descend(run, origins, error))
        return false;
    student_prepare(student, job->arena);
    if (!review_and_say(run, run->descent.steps, &review, error))
        return false;
    if (!student->is_fresh && score_of(review) > score_of(run->start)) {
        job_say(job, "note: training made the held-out score worse, so the model keeps the weights "
                     "that it started with");
        memcpy(student->weights, first_weights, student->size * sizeof(float));
        student_prepare(student, job->arena);
        review = run->start;
    }
    job_set_score(job, isnan(review.log10) ? "contour_error" : "log10",
                  isnan(review.log10) ? review.contours : review.log10, true);
    if (!calibrate_sigma(run, review, error) ||
        !review_input_peaks(&run->fitting, job->arena, &peaks, error))
        return false;
    if (run->settings->keeps_adapters) {
        Section adapters = section_add(model, "adapters");
        section_put(adapters, "weights",
                    (Array){ARRAY_F32, 1, {student->adapted.size}, student->weights});
        section_put(adapters, "input_peaks",
                    (Array){ARRAY_F32, 1, {input_peak_count(student->frozen.shape)}, peaks});
    }
    student_save(student, peaks, model);
    section_set(section_add(model, "training"), "{s:i, s:i, s:f}", "steps", run->descent.steps,
                "batch", run->descent.batch, "rate", run->descent.rate);
    return true;
}

static bool copy_start(const char *path, Section model, Error *error) {
    static const char *const PARTS[] = {"encoder", "heads", "adapters"};
    Arena *scratch = arena_child(model.set->arena);
    Section start, part;
    if (!neural_model_read(path, scratch, &start, &(NeuralModel){.tokens = 0}, error))
        return false;
    model_file_needs(model, MAPPED_FORMAT_VERSION);
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        if (section_find(start, PARTS[i], &part, &(Error){0}))
            section_copy(part, section_add(model, PARTS[i]));
    arena_free(scratch);
    return true;
}

bool neural_fit(Job *job, const NeuralSettings *settings, Objectives objectives, Section model,
                Error *error) {
    Run run = {{job, objectives, .student = {.size = 0}}, .settings = settings};
    Student *student = &run.fitting.student;
    model = section_root(model);
    if (settings->frozen)
        return team_agree(job->team, copy_start(settings->init, model, error), error);
    if (!team_agree(job->team, student_open(settings->init, job->seed, job->arena, student, error),
                    error))
        return false;
    student->model.tokens = settings->tokens    ? settings->tokens
                            : student->is_fresh ? USUAL_TOKENS
                                                : student->model.tokens;
    run.replays = !student->is_fresh && job->total < SMALL_SET &&
                  (objectives & (LEARNS_DEPTH | KEEPS_DEPTH)) == LEARNS_DEPTH;
    run.descent = plan_descent(&run);
    student_prepare(student, job->arena);
    uint64_t start = encoder_weights_hash(&student->frozen);
    if (!student->is_fresh)
        start = hash_bytes(start, student->weights, student->size * sizeof(float));
    if (!team_alike(job->team, start))
        return fail(error, "%s: is not the same on every rank's host", settings->init);
    if ((settings->teacher && !teacher_open(job, settings->teacher, &run.teacher, &start, error)) ||
        (run.replays && !replay_make(job, &student->model, run.replayed, error)))
        return false;
    /* A checkpoint depends on the start too, and follows this fingerprint. */
    Pass pass = {"small copies", make_record, &run,
                 hash_mix(hash_mix(start, objectives), student->model.tokens), false};
    SCOPED Arena bulk = team_bulk_arena(job->team);
    return job_extract(job, &pass, &bulk, &run.records, error) && learn(&run, model, error);
}
