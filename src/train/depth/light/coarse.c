#include "train/depth/light/coarse.h"

#include "base/numeric.h"
#include "base/parallel.h"
#include "base/simd.h"
#include "learn/descent.h"

enum { BATCH = 8, LEAST_STEPS = 4, MOST_STEPS = 10000, STEPS_PER_SAMPLE = 8 };

static const double LEARNING_RATE = 0.015;
/* A crop looks much like a nearer view, and is taught as one: this far, in the logarithms. */
static const float NEARER_BY_ZOOM = 0.7f;

/* How a head's output is judged: by cross-entropy if `width` is 0, else by Huber's loss. */
typedef struct {
    float weight, width;
    float forgiven; /* the share of the mean error that does not count */
    float slopes;   /* the weight of errors in the differences between cells */
} Judge;

static const Judge JUDGES[SKETCH_HEADS] = {
    [SKETCH_SKY] = {0.6f, 0, 0, 0},
    [SKETCH_GROUND] = {0.2f, 0, 0, 0},
    [SKETCH_BELOW_HORIZON] = {0.2f, 0, 0, 0},
    [SKETCH_IS_ROOM] = {0.08f, 0, 0, 0},
    [SKETCH_LEVEL] = {0.15f, 0.6f, 0, 0},
    [SKETCH_ROOM] = {1, 0.2f, 0.5f, 0.5f},
    [SKETCH_SHAPE] = {0.5f, 0.3f, 0.9f, 0.5f},
};

typedef struct {
    SketchInput input;
    float targets[SKETCH_HEADS][SKETCH_CELLS], weights[SKETCH_HEADS];
} Card;

/* What one specialty learns from. A sample may be in it several times. */
typedef struct {
    Specialty specialty;
    LIST(const Example *) examples;
    LIST(Origin) origins;
} Deck;

static float draw_factor(Random *random, double low, double high) {
    return (float)exp(random_between(random, low, high));
}

/* Lamps give a room a cast that a better camera would remove, so rooms also go towards grey. */
static void draw_colours(const Example *example, Random *random, Framing *framing) {
    double sums[3] = {1, 1, 1};
    for (size_t i = 0; i < sizeof example->cues->thumbnail; i += 3 * 31)
        for (int channel = 0; channel < 3; channel++)
            sums[channel] += example->cues->thumbnail[i + channel];
    double greying = example->truth->room == 1 ? fmax(random_between(random, -0.5, 1.1), 0) : 0;
    float exposure = draw_factor(random, -0.2, 0.15);
    for (int channel = 0; channel < 3; channel++)
        framing->gains[channel] = exposure * draw_factor(random, -0.06, 0.06) *
                                  (float)pow(sums[1] / sums[channel], greying);
    framing->gamma = draw_factor(random, -0.25, 0.25);
    framing->crispness = draw_factor(random, -0.3, 0.3);
}

static float draw_start(Random *random, float span) {
    const float overhang = 0.03f;
    return (float)(MIN(1 - span, 0) / 2 +
                   random_between(random, -overhang, MAX(1 - span, 0) + overhang));
}

static void draw_card(const void *context, size_t index, Random *random, void *destination) {
    const Deck *deck = context;
    const Example *example = deck->examples.items[index];
    Card *card = destination;
    float zoom = draw_factor(random, -0.3, 0), stretch = draw_factor(random, -0.07, 0.07);
    Framing framing = {.width = zoom * stretch, .height = zoom / stretch};
    framing.left = draw_start(random, framing.width);
    framing.top = draw_start(random, framing.height);
    draw_colours(example, random, &framing);
    if (random_below(random, 2))
        framing = framing_mirrored(framing);
    sketch_input(example->cues, framing, &card->input);
    uint16_t cells[SKETCH_CELLS];
    framing_cells(framing, example->cues->grid, cells);
    for (Head head = 0; head < SKETCH_HEADS; head++)
        if (specialty_of(head) == deck->specialty)
            card->weights[head] =
                lesson_targets(head, example, cells, SKETCH_CELLS, card->targets[head], NULL);
    float nearer = NEARER_BY_ZOOM * logf(zoom);
    for (int i = 0; i < SKETCH_CELLS; i++)
        card->targets[SKETCH_ROOM][i] += nearer;
}

static Tensor card_input(const void *context, const void *card, Arena *arena) {
    (void)context;
    return sketch_tensor(&((const Card *)card)->input, arena);
}

/* The slope of Huber's loss, and 0 for NaN. */
static INLINE float pull_of(float error, float width) {
    float pull = error / width;
    return pull > 1 ? 1 : pull < -1 ? -1 : isnan(pull) ? 0 : pull;
}

/* Both kinds of loss set `pulls` to their slopes, and return the mean size of an error. */
static float judge_odds(const float *targets, const float *answers, float *pulls) {
    float sum = 0;
    for (int i = 0; i < SKETCH_CELLS; i++) {
        pulls[i] = isnan(targets[i]) ? 0 : 1 / (1 + expf(-CLAMP(answers[i], -15, 15))) - targets[i];
        sum += fabsf(pulls[i]);
    }
    return sum / SKETCH_CELLS;
}

KERNEL static float judge_values(Judge judge, const float *targets, const float *answers,
                                 float *pulls) {
    enum { REACH = 2 };
    float errors[SKETCH_CELLS], sum = 0, size = 0, known = 1e-6f, pulled = 0;
    for (int i = 0; i < SKETCH_CELLS; i++) {
        errors[i] = answers[i] - targets[i];
        if (!isnan(errors[i]))
            sum += errors[i], size += fabsf(errors[i]), known++;
    }
    for (int i = 0; i < SKETCH_CELLS; i++)
        pulled += pulls[i] = pull_of(errors[i] - judge.forgiven * sum / known, judge.width);
    for (int i = 0; i < SKETCH_CELLS; i++)
        pulls[i] -= isnan(errors[i]) ? 0 : judge.forgiven * pulled / known;
    for (int down = 0; down < 2; down++)
        for (int y = 0; y < SKETCH_HEIGHT - down * REACH; y++) {
            int first = y * SKETCH_WIDTH, stride = down ? REACH * SKETCH_WIDTH : REACH;
            for (int i = first; i < first + SKETCH_WIDTH - !down * REACH; i++) {
                float pull =
                    judge.slopes * pull_of(errors[i + stride] - errors[i], judge.width / 2);
                pulls[i + stride] += pull;
                pulls[i] -= pull;
            }
        }
    return size / known;
}

/* The figure that it reports is the weighted sum of the heads' mean errors. */
static double card_loss(const void *context, const void *example, Tensor output, Tensor slope,
                        Arena *scratch) {
    (void)context, (void)scratch;
    const Card *card = example;
    double loss = 0;
    for (Head head = 0; head < SKETCH_HEADS; head++) {
        float weight = JUDGES[head].weight * card->weights[head];
        if (weight == 0)
            continue;
        SketchUnit unit = SKETCH_UNITS[head];
        float answers[SKETCH_CELLS], pulls[SKETCH_CELLS];
        for (int y = 0, i = 0; y < SKETCH_HEIGHT; y++)
            for (int x = 0; x < SKETCH_WIDTH; x++, i++)
                answers[i] = unit.offset + unit.scale * tensor_cell(output, x, y)[head];
        loss += weight * (JUDGES[head].width > 0
                              ? judge_values(JUDGES[head], card->targets[head], answers, pulls)
                              : judge_odds(card->targets[head], answers, pulls));
        for (int y = 0, i = 0; y < SKETCH_HEIGHT; y++)
            for (int x = 0; x < SKETCH_WIDTH; x++, i++)
                tensor_cell(slope, x, y)[head] = weight * unit.scale / SKETCH_CELLS * pulls[i];
    }
    return loss;
}

/* How often a sample is drawn in each epoch. Labelled regions stand for real outdoor photographs,
 * which are scarce. */
static int copies_of(const Truth *truth, Specialty specialty) {
    if (specialty == SPECIALTY_ROOM)
        return truth->room == 1 && truth->measured;
    if (isnan(truth->mean_log_depth))
        return !isnan(truth->room) || !isnan(truth->horizon);
    if (truth->room == 1)
        return 1;
    return truth->measured ? 2 : 4;
}

/* Returns the number of training samples in it, on all ranks. */
static int64_t fill_deck(Team *team, const Examples *examples, Arena *arena, Deck *deck) {
    int64_t samples = 0;
    for (size_t i = 0; i < examples->count; i++) {
        parallel_pace();
        const Example *example = &examples->items[i];
        int copies = copies_of(example->truth, deck->specialty);
        samples += copies && in_folds(TRAINING_FOLDS, example->origin);
        for (int copy = 0; copy < copies; copy++) {
            PUSH(arena, deck->examples, example);
            PUSH(arena, deck->origins,
                 (Origin){hash_mix(example->origin.id, copy), example->origin.fold});
        }
    }
    return team_total(team, samples);
}

/* A handful of samples is only ever a trial, and gets fewer steps for each. */
static int steps_for(int64_t samples) {
    return (int)CLAMP(samples * MIN(samples / 16, STEPS_PER_SAMPLE), LEAST_STEPS, MOST_STEPS);
}

bool sketches_train(Team *team, const Examples *examples, int steps, Arena *arena,
                    Sketchers *sketchers, Error *error) {
    static const char *const NAMES[SPECIALTIES] = {"sketch of open scenes", "sketch of rooms"};
    for (Specialty specialty = 0; specialty < SPECIALTIES; specialty++) {

        Deck deck = {.specialty = specialty};
        int64_t samples = fill_deck(team, examples, arena, &deck);
        DescentProblem problem = {deck.origins.items, deck.origins.count, &deck,    sizeof(Card),
                                  draw_card,          card_input,         card_loss};
        for (int member = 0; member < MEMBERS; member++) {
            DescentSettings settings = {
                .name = NAMES[specialty],
                .folds = TRAINING_FOLDS & ~examples->unseen[member],
                .steps = steps ? steps : steps_for(samples),
                .batch = BATCH,
                .rate = LEARNING_RATE,
                .seed = hash_mix(examples->seed, member * SPECIALTIES + specialty)};
            Network *network = &sketchers->networks[member][specialty];
            *network = sketch_network();

            if (!descent_train(team, &problem, &settings, arena, network, error))
                return false;
        }
    }
    return true;
}
