#include "train/depth/light/coarse.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "learn/unet.h"

enum { BATCH = 8, LEAST_STEPS = 4, MOST_STEPS = 10000, STEPS_PER_SAMPLE = 8 };

static const double LEARNING_RATE = 0.015;
/* A crop looks much like a nearer view, and is taught as one: this far, in the logarithms. */
static const float NEARER_BY_ZOOM = 0.7f;

/* A head's loss is cross-entropy if `width` is 0, or else, with errors e and Huber's loss H,
 *
 *     sum H(e[i] - scale_invariance * mean e) + gradient_matching * sum H(e[j] - e[i])
 *
 * over cells i, and cells j two further right or down. */
typedef struct {
    float weight, width;
    float scale_invariance, gradient_matching;
} HeadLoss;

static const HeadLoss LOSSES[COARSE_HEADS] = {
    [COARSE_SKY] = {0.6f, 0, 0, 0},
    [COARSE_GROUND] = {0.2f, 0, 0, 0},
    [COARSE_BELOW_HORIZON] = {0.2f, 0, 0, 0},
    [COARSE_IS_ROOM] = {0.08f, 0, 0, 0},
    [COARSE_LEVEL] = {0.15f, 0.6f, 0, 0},
    [COARSE_ROOM] = {1, 0.2f, 0.5f, 0.5f},
    [COARSE_SHAPE] = {0.5f, 0.3f, 0.9f, 0.5f},
};

typedef struct {
    CoarseInput input;
    float targets[COARSE_HEADS][COARSE_CELLS], weights[COARSE_HEADS];
} Crop;

/* What one specialty learns from. A sample may be in it several times. */
typedef struct {
    Specialty specialty;
    LIST(const TrainingView *) views;
    LIST(Origin) origins;
} Sampler;

static float draw_factor(Random *random, double low, double high) {
    return (float)exp(random_between(random, low, high));
}

/* Lamps give a room a cast that a better camera would remove, so rooms also go towards grey. */
static void draw_colours(const TrainingView *view, Random *random, Augmentation *augmentation) {
    double sums[3] = {1, 1, 1};
    for (size_t i = 0; i < sizeof view->cues->thumbnail; i += 3 * 31)
        for (int channel = 0; channel < 3; channel++)
            sums[channel] += view->cues->thumbnail[i + channel];
    double greying = view->truth->room == 1 ? fmax(random_between(random, -0.5, 1.1), 0) : 0;
    float exposure = draw_factor(random, -0.2, 0.15);
    for (int channel = 0; channel < 3; channel++)
        augmentation->gains[channel] = exposure * draw_factor(random, -0.06, 0.06) *
                                       (float)pow(sums[1] / sums[channel], greying);
    augmentation->gamma = draw_factor(random, -0.25, 0.25);
    augmentation->crispness = draw_factor(random, -0.3, 0.3);
}

static float draw_start(Random *random, float span) {
    const float overhang = 0.03f;
    return (float)(MIN(1 - span, 0) / 2 +
                   random_between(random, -overhang, MAX(1 - span, 0) + overhang));
}

static void draw_crop(const void *context, size_t index, Random *random, void *destination) {
    const Sampler *sampler = context;
    const TrainingView *view = sampler->views.items[index];
    Crop *crop = destination;
    float zoom = draw_factor(random, -0.3, 0), stretch = draw_factor(random, -0.07, 0.07);
    Augmentation augmentation = {.width = zoom * stretch, .height = zoom / stretch};
    augmentation.left = draw_start(random, augmentation.width);
    augmentation.top = draw_start(random, augmentation.height);
    draw_colours(view, random, &augmentation);
    if (random_below(random, 2))
        augmentation = augmentation_mirrored(augmentation);
    coarse_input(view->cues, augmentation, &crop->input);
    uint16_t cells[COARSE_CELLS];
    augmentation_cells(augmentation, view->cues->grid, cells);
    for (Head head = 0; head < COARSE_HEADS; head++)
        if (specialty_of(head) == sampler->specialty)
            crop->weights[head] =
                head_targets(head, view, cells, COARSE_CELLS, crop->targets[head], NULL);
    float nearer = NEARER_BY_ZOOM * logf(zoom);
    for (int i = 0; i < COARSE_CELLS; i++)
        crop->targets[COARSE_ROOM][i] += nearer;
}

static Tensor crop_input(const void *context, const void *crop, Arena *arena) {
    (void)context;
    return coarse_tensor(&((const Crop *)crop)->input, arena);
}

/* The slope of Huber's loss, and 0 for NaN. */
static INLINE float huber_slope(float error, float width) {
    float slope = error / width;
    return slope > 1 ? 1 : slope < -1 ? -1 : isnan(slope) ? 0 : slope;
}

/* Both kinds of loss set `gradient`, and return the mean size of an error. */
static float cross_entropy(const float *targets, const float *answers, float *gradient) {
    float sum = 0;
    for (int i = 0; i < COARSE_CELLS; i++) {
        gradient[i] =
            isnan(targets[i]) ? 0 : 1 / (1 + expf(-CLAMP(answers[i], -15, 15))) - targets[i];
        sum += fabsf(gradient[i]);
    }
    return sum / COARSE_CELLS;
}

KERNEL static float huber_loss(HeadLoss loss, const float *targets, const float *answers,
                               float *gradient) {
    enum { REACH = 2 };
    float errors[COARSE_CELLS], sum = 0, size = 0, known = 1e-6f, total = 0;
    for (int i = 0; i < COARSE_CELLS; i++) {
        errors[i] = answers[i] - targets[i];
        if (!isnan(errors[i]))
            sum += errors[i], size += fabsf(errors[i]), known++;
    }
    for (int i = 0; i < COARSE_CELLS; i++)
        total += gradient[i] =
            huber_slope(errors[i] - loss.scale_invariance * sum / known, loss.width);
    for (int i = 0; i < COARSE_CELLS; i++)
        gradient[i] -= isnan(errors[i]) ? 0 : loss.scale_invariance * total / known;
    for (int down = 0; down < 2; down++)
        for (int y = 0; y < COARSE_HEIGHT - down * REACH; y++) {
            int first = y * COARSE_WIDTH, stride = down ? REACH * COARSE_WIDTH : REACH;
            for (int i = first; i < first + COARSE_WIDTH - !down * REACH; i++) {
                float slope = loss.gradient_matching *
                              huber_slope(errors[i + stride] - errors[i], loss.width / 2);
                gradient[i + stride] += slope;
                gradient[i] -= slope;
            }
        }
    return size / known;
}

/* The figure that it reports is the weighted sum of the heads' mean errors. */
static double crop_loss(const void *context, const void *example, Tensor output, Tensor slope,
                        Arena *scratch) {
    (void)context, (void)scratch;
    const Crop *crop = example;
    double loss = 0;
    for (Head head = 0; head < COARSE_HEADS; head++) {
        float weight = LOSSES[head].weight * crop->weights[head];
        if (weight == 0)
            continue;
        CoarseUnit unit = COARSE_UNITS[head];
        float answers[COARSE_CELLS], gradient[COARSE_CELLS];
        for (int y = 0, i = 0; y < COARSE_HEIGHT; y++)
            for (int x = 0; x < COARSE_WIDTH; x++, i++)
                answers[i] = unit.offset + unit.scale * tensor_cell(output, x, y)[head];
        loss += weight * (LOSSES[head].width > 0
                              ? huber_loss(LOSSES[head], crop->targets[head], answers, gradient)
                              : cross_entropy(crop->targets[head], answers, gradient));
        for (int y = 0, i = 0; y < COARSE_HEIGHT; y++)
            for (int x = 0; x < COARSE_WIDTH; x++, i++)
                tensor_cell(slope, x, y)[head] = weight * unit.scale / COARSE_CELLS * gradient[i];
    }
    return loss;
}

/* How often a sample is drawn in each epoch. Labelled regions stand for real outdoor photographs,
 * which are scarce. */
static int copies_of(const ViewTruth *truth, Specialty specialty) {
    if (specialty == SPECIALTY_ROOM)
        return truth->room == 1 && truth->measured;
    if (isnan(truth->mean_log_depth))
        return !isnan(truth->room) || !isnan(truth->horizon);
    if (truth->room == 1)
        return 1;
    return truth->measured ? 2 : 4;
}

/* Returns the number of training samples in it, on all ranks. */
static int64_t fill_sampler(Team *team, const ViewSet *views, Arena *arena, Sampler *sampler) {
    int64_t samples = 0;
    for (size_t i = 0; i < views->count; i++) {
        const TrainingView *view = &views->items[i];
        int copies = copies_of(view->truth, sampler->specialty);
        samples += copies && in_folds(TRAINING_FOLDS, view->origin);
        for (int copy = 0; copy < copies; copy++) {
            PUSH(arena, sampler->views, view);
            PUSH(arena, sampler->origins,
                 (Origin){hash_mix(view->origin.id, copy), view->origin.fold});
        }
    }
    return team_total(team, samples);
}

/* A handful of samples is only ever a trial, and gets fewer steps for each. */
static int steps_for(int64_t samples) {
    return (int)CLAMP(samples * MIN(samples / 16, STEPS_PER_SAMPLE), LEAST_STEPS, MOST_STEPS);
}

bool coarse_train(Team *team, const ViewSet *views, int steps, Arena *arena, CoarseNetworks *coarse,
                  Error *error) {
    static const char *const NAMES[SPECIALTIES] = {"network for open scenes", "network for rooms"};
    for (Specialty specialty = 0; specialty < SPECIALTIES; specialty++) {
        Sampler sampler = {.specialty = specialty};
        int64_t samples = fill_sampler(team, views, arena, &sampler);
        UnetProblem problem = {{sampler.origins.items, sampler.origins.count, &sampler,
                                sizeof(Crop), .draw = draw_crop},
                               crop_input,
                               crop_loss};
        for (int member = 0; member < MEMBERS; member++) {
            DescentSettings settings = {
                .name = NAMES[specialty],
                .folds = TRAINING_FOLDS & ~views->unseen[member],
                .steps = steps ? steps : steps_for(samples),
                .batch = BATCH,
                .rate = LEARNING_RATE,
                .seed = hash_mix(views->seed, member * SPECIALTIES + specialty)};
            Network *network = &coarse->networks[member][specialty];
            *network = coarse_network();

            if (!unet_train(team, &problem, settings, arena, network, error))
                return false;
        }
    }
    return true;
}
