#include "learn/descent.h"

#include "base/numeric.h"
#include "base/parallel.h"
#include "base/simd.h"
#include "kernels/product.h"
#include "learn/backprop.h"
#include "learn/step.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

static const float MOMENTUM = 0.9F, WEIGHT_DECAY = 0.03F;
static const float FIXED_ONE = 0x1p30F, LARGEST_GRADIENT = 0x1p20F;
enum { WARM_UP_STEPS = 30, STEPS_PER_TICK = 16, ORTHOGONAL_ROUNDS = 4 };

typedef struct {
    uint64_t id;
    int64_t rank, index;
} Owner;

typedef struct {
    Team *team;
    const DescentProblem *problem;
    const DescentSettings *settings;
    Network *network;
    size_t size; /* of the weights */
    float *weights, *momentum;
    struct {
        int64_t step;
        double loss; /* a running mean */
    } state;

    const Owner *owners; /* of every sample in the folds, by id */
    size_t owner_count;
    int *deck;      /* their order in this epoch */
    size_t *picked; /* for each example of the batch */
    size_t dealt;

    char *examples;
    size_t example_step, own_examples;
    Arena *workspaces; /* of each thread, so that a step touches no new pages */
    const float *transposed;
    float *gradients; /* for each of this rank's examples; its loss follows */
    int64_t *sums;
    float *update;
} Descent;

static int compare_owners(const void *left, const void *right) {
    return COMPARE(((const Owner *)left)->id, ((const Owner *)right)->id);
}

static void find_owners(Descent *descent, Arena *arena) {
    const DescentProblem *problem = descent->problem;
    Owner *own = NEW(arena, Owner, problem->count);
    size_t count = 0;
    for (size_t i = 0; i < problem->count; i++)
        if (in_folds(descent->settings->folds, problem->origins[i]))
            own[count++] = (Owner){problem->origins[i].id, descent->team->rank, (int64_t)i};
    Bytes all = descent->team->gather(descent->team, (Bytes){own, count * sizeof *own}, arena);
    descent->owner_count = all.size / sizeof *own;
    Owner *owners = NEW_COPY(arena, Owner, all.data, descent->owner_count);
    qsort(owners, descent->owner_count, sizeof *owners, compare_owners);
    descent->owners = owners;
}

/* He's scaling keeps activations near unit size; the last layer starts small. */
static void start_at_random(Descent *descent) {
    const Network *network = descent->network;
    Random random = {descent->settings->seed};
    for (int i = 0; i < network->layer_count; i++) {
        size_t fan_in = layer_rows(network->layers[i]) - 1;
        double spread = sqrt(2 / (double)fan_in) * (i + 1 < network->layer_count ? 1 : 0.1);
        float *weights = descent->weights + network_offset(network, i);
        for (size_t k = 0; k < fan_in * network->layers[i].outputs; k++)
            weights[k] = (float)(spread * random_normal(&random));
    }
}

/* Each epoch takes every sample once. A resumed job deals the same cards again to catch up. */
static void pick_batch(Descent *descent) {
    size_t batch = descent->settings->batch, count = descent->owner_count;
    for (; descent->dealt < (descent->state.step + 1) * batch; descent->dealt++) {
        size_t place = descent->dealt % count;
        Random random = {hash_mix(descent->settings->seed, descent->dealt)};
        size_t other = place + random_below(&random, count - place);
        int card = descent->deck[other];
        descent->deck[other] = descent->deck[place];
        descent->deck[place] = card;
        descent->picked[descent->dealt % batch] = card;
    }
}

/* Each rank has filled its own parts and left the rest zero, so a sum of words joins them. */
static void assemble(Team *team, void *parts, size_t bytes) {
    team->sum(team, parts, bytes / sizeof(int64_t));
}

static void draw_batch(Descent *descent) {
    int batch = descent->settings->batch;
    pick_batch(descent);
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < batch; i++) {
        Owner owner = descent->owners[descent->picked[i]];
        char *example = descent->examples + i * descent->example_step;
        Random random = {
            hash_mix(hash_mix(descent->settings->seed, owner.id), descent->state.step * batch + i)};
        memset(example, 0, descent->example_step);
        if (owner.rank == descent->team->rank)
            descent->problem->draw(descent->problem->context, owner.index, &random, example);
    }
    assemble(descent->team, descent->examples, batch * descent->example_step);
}

static Arena *fresh_workspace(const Descent *descent) {
    Arena *workspace = &descent->workspaces[omp_get_thread_num()];
    arena_reset(workspace);
    return workspace;
}

static bool differentiate(void *context, size_t index, Arena *scratch, Error *error) {
    (void)scratch, (void)error;
    const Descent *descent = context;
    const DescentProblem *problem = descent->problem;
    Arena *workspace = fresh_workspace(descent);
    size_t slot = index * descent->team->size + descent->team->rank;
    const char *example = descent->examples + slot * descent->example_step;
    float *gradient = descent->gradients + index * (descent->size + LANES);
    Activations activations;
    Tensor input = problem->input(problem->context, example, workspace);
    Tensor output = network_forward(descent->network, input, &activations, workspace);
    Tensor slope = tensor_new(output.width, output.height, output.channels, workspace);
    gradient[descent->size] =
        (float)problem->loss(problem->context, example, output, slope, workspace);
    backprop(descent->network, descent->transposed, &activations, slope, gradient, workspace);
    return true;
}

KERNEL static void sum_in_fixed_point(const Descent *descent, size_t first, size_t count) {
    int64_t *sums = descent->sums + first;
    memset(sums, 0, count * sizeof *sums);
    for (size_t example = 0; example < descent->own_examples; example++) {
        const float *terms = descent->gradients + example * (descent->size + LANES) + first;
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            sums[i] += (int64_t)(CLAMP(terms[i], -LARGEST_GRADIENT, LARGEST_GRADIENT) * FIXED_ONE);
    }
}

static void sum_gradients(Descent *descent) {
    enum { RUN = 2048 };
    size_t count = descent->size + 1;
#pragma omp parallel for
    for (size_t first = 0; first < count; first += RUN)
        sum_in_fixed_point(descent, first, MIN(RUN, count - first));
    descent->team->sum(descent->team, descent->sums, count);
}

/* Pushes every singular value of the matrix towards 1 by a quintic Newton-Schulz iteration, which
 * acts on the small Gram matrix: X <- X (a + b G + c G G), where G = X'X. */
static void orthogonalise(float *matrix, size_t rows, size_t width, Arena *scratch) {
    size_t count = rows * width;
    float scale = 1 / (sqrtf(dot(matrix, matrix, count)) + 1e-12F);
    for (size_t i = 0; i < count; i++)
        matrix[i] *= scale;
    float *before = NEW(scratch, float, count);
    float *gram = NEW(scratch, float, width *width), *factor = NEW(scratch, float, width *width);
    for (int round = 0; round < ORTHOGONAL_ROUNDS; round++) {
        product_set(gram, &(MatrixView){matrix, width, rows, 1, width}, matrix, width);
        product_set(factor, &(MatrixView){gram, width, width, width, 1}, gram, width);
        for (size_t i = 0; i < width * width; i++)
            factor[i] = 2.0315F * factor[i] - 4.775F * gram[i];
        for (size_t i = 0; i < width; i++)
            factor[i * width + i] += 3.4445F;
        memcpy(before, matrix, count * sizeof *matrix);
        product_set(matrix, &(MatrixView){before, rows, width, width, 1}, factor, width);
    }
}

/* Nesterov's look-ahead. Tiny momenta are dropped before they become slow subnormal numbers. */
KERNEL static void push_momentum(const int64_t *sums, size_t count, float *momentum, float *ahead) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float gradient = (float)sums[i] / FIXED_ONE, next = MOMENTUM * momentum[i] + gradient;
        momentum[i] = fabsf(next) > 1e-10F ? next : 0;
        ahead[i] = gradient + MOMENTUM * momentum[i];
    }
}

static bool find_layer_update(void *context, size_t index, Arena *scratch, Error *error) {
    (void)scratch, (void)error;
    const Descent *descent = context;
    Layer layer = descent->network->layers[index];
    size_t first = network_offset(descent->network, (int)index);
    size_t count = layer_rows(layer) * layer.outputs;
    float *update = descent->update + first;
    push_momentum(descent->sums + first, count, descent->momentum + first, update);
    if ((int)index % descent->team->size == descent->team->rank)
        orthogonalise(update, layer_rows(layer), layer.outputs, fresh_workspace(descent));
    else
        memset(update, 0, count * sizeof *update);
    return true;
}

KERNEL static void move_weights(float *weights, const float *update, size_t count, float rate) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        weights[i] -= rate * (update[i] + WEIGHT_DECAY * weights[i]);
}

static bool take_step(Descent *descent, Arena *arena, Error *error) {
    const DescentSettings *settings = descent->settings;
    double step = (double)descent->state.step;
    draw_batch(descent);
    descent->transposed = backprop_transpose(descent->network, arena);
    bool ok = parallel_for(descent->own_examples, differentiate, descent, error);
    sum_gradients(descent);
    ok = ok && parallel_for(descent->network->layer_count, find_layer_update, descent, error);
    assemble(descent->team, descent->update, descent->size * sizeof(float));
    double rate =
        fmin(1, (step + 1) / WARM_UP_STEPS) * fmin(1, 1.25 * (1 - step / settings->steps));
    move_weights(descent->weights, descent->update, descent->size, (float)(rate * settings->rate));
    double loss = (double)descent->sums[descent->size] / FIXED_ONE / settings->batch;
    descent->state.loss += (loss - descent->state.loss) / fmin(step + 1, 100);
    descent->state.step++;
    return ok;
}

static bool descend(Descent *descent, Arena *arena, Error *error) {
    const DescentSettings *settings = descent->settings;
    StateRegion regions[] = {{&descent->state, sizeof descent->state},
                             {descent->weights, descent->size * sizeof(float)},
                             {descent->momentum, descent->size * sizeof(float)}};
    Step step = step_begin(descent->team, settings->name, regions, COUNT_OF(regions));
    bool ok = true;
    while (descent->owner_count && descent->state.step < settings->steps) {
        ArenaMark mark = arena_mark(arena);
        ok = take_step(descent, arena, error) && ok;
        arena_rewind(arena, mark);
        if (descent->state.step % STEPS_PER_TICK && descent->state.step < settings->steps)
            continue;
        Report report = {descent->state.step, settings->steps, descent->state.loss, 0, 0};
        if (!team_agree(descent->team, ok, error) || !step_tick(&step, report, error))
            return false;
    }
    step_end(&step);
    return true;
}

static void free_workspace(void *workspace) {
    arena_free(workspace);
}

static void prepare(Descent *descent, Arena *arena) {
    size_t batch = descent->settings->batch, ranks = descent->team->size;
    find_owners(descent, arena);
    descent->deck = NEW(arena, int, descent->owner_count);
    for (size_t i = 0; i < descent->owner_count; i++)
        descent->deck[i] = (int)i;
    descent->picked = NEW(arena, size_t, batch);
    descent->example_step = round_up(descent->problem->example_size, ARENA_ALIGNMENT);
    descent->examples = arena_alloc(arena, batch, descent->example_step);
    descent->own_examples = (batch + ranks - 1 - descent->team->rank) / ranks;
    descent->gradients = NEW(arena, float, (descent->size + LANES) * descent->own_examples);
    descent->sums = NEW(arena, int64_t, descent->size + 1);
    descent->update = NEW(arena, float, descent->size);
    descent->momentum = NEW_ZERO(arena, float, descent->size);
    descent->workspaces = NEW_ZERO(arena, Arena, omp_get_max_threads());
    for (int i = 0; i < omp_get_max_threads(); i++)
        arena_defer(arena, free_workspace, &descent->workspaces[i]);
}

bool descent_train(Team *team, const DescentProblem *problem, const DescentSettings *settings,
                   Arena *arena, Network *network, Error *error) {
    Descent descent = {.team = team, .problem = problem, .settings = settings, .network = network};
    descent.size = network_offset(network, network->layer_count);
    descent.weights = NEW_ZERO(arena, float, descent.size);
    if (network->weights)
        memcpy(descent.weights, network->weights, descent.size * sizeof(float));
    else
        start_at_random(&descent);
    network->weights = descent.weights;
    ArenaMark mark = arena_mark(arena);
    prepare(&descent, arena);
    bool ok = descend(&descent, arena, error);
    arena_rewind(arena, mark);
    return ok;
}
