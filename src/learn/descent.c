#include "learn/descent.h"

#include "base/numeric.h"
#include "base/parallel.h"
#include "base/simd.h"
#include "learn/batches.h"
#include "learn/step.h"

#include <omp.h>
#include <string.h>

static const float LARGEST_GRADIENT = 0x1p20F;
/* The running loss has diverged when it is this many times that of the first step, plus one. */
static const double DIVERGED = 20;
enum { WARM_UP_STEPS = 30, STRIPES = 64 };
/* What follows the gradient in the sums. */
enum { SUM_LOSS, SUM_NOT_FINITE, SUM_FAILED, SUM_EXTRAS };

typedef struct {
    size_t first, first_moment;
    int refiner; /* the rank that refines its direction; they rise with the groups */
} GroupPlace;

typedef struct {
    Team *team;
    const Differentiable *network;
    const DescentSettings *settings;
    size_t size, moment_size;
    GroupPlace *places; /* of each group, and the end */
    float *moments, *direction;
    struct {
        int64_t step;
        double loss, first_loss, held_out; /* `loss` is a running mean */
    } state;

    Batches *batches;
    ExampleList examples;
    Arena *workspaces; /* of each thread, so that a step touches no new pages */
    int64_t *sums;     /* one for the rank, to which its threads add a stripe at a time */
    omp_lock_t locks[STRIPES];
} Descent;

static Arena *fresh_workspace(const Descent *descent) {
    Arena *workspace = &descent->workspaces[omp_get_thread_num()];
    arena_reset(workspace);
    return workspace;
}

/* False if a term is not finite. */
KERNEL static bool add_in_fixed_point(const float *terms, size_t count, int64_t *sums) {
    int faults = 0;
#pragma omp simd reduction(| : faults)
    for (size_t i = 0; i < count; i++) {
        faults |= !(fabsf(terms[i]) < INFINITY);
        sums[i] += (int64_t)(CLAMP(terms[i], -LARGEST_GRADIENT, LARGEST_GRADIENT) * GRADIENT_ONE);
    }
    return !faults;
}

static bool add_gradient(void *context, size_t index, Arena *scratch, Error *error) {
    (void)scratch, (void)error;
    Descent *descent = context;
    const Differentiable *network = descent->network;
    Arena *workspace = fresh_workspace(descent);
    size_t count = descent->size + SUM_LOSS + 1, stripe_size = round_up(count / STRIPES + 1, LANES);
    float *gradient = NEW(workspace, float, count);
    gradient[descent->size + SUM_LOSS] = (float)network->differentiate(
        network->context, descent->examples.items[index], gradient, workspace);
    size_t start = (size_t)omp_get_thread_num() * STRIPES / omp_get_num_threads();
    bool is_finite = true;
    for (size_t i = 0; i < STRIPES; i++) {
        size_t stripe = (start + i) % STRIPES, first = MIN(stripe * stripe_size, count);
        omp_set_lock(&descent->locks[stripe]);
        is_finite &= add_in_fixed_point(gradient + first, MIN(stripe_size, count - first),
                                        descent->sums + first);
        omp_unset_lock(&descent->locks[stripe]);
    }
#pragma omp atomic
    descent->sums[descent->size + SUM_NOT_FINITE] += !is_finite;
    return true;
}

static Report report_of(const Descent *descent) {
    return (Report){descent->state.step, descent->settings->steps, descent->state.loss, 0,
                    descent->state.held_out};
}

/* A job that stops between the rounds of a batch takes that step again when it resumes. */
static bool sum_gradients(Descent *descent, const Step *step, Arena *arena, Error *error) {
    size_t batch = descent->settings->batch, round = batches_round_size(descent->batches);
    int64_t *extras = descent->sums + descent->size;
    memset(extras, 0, SUM_EXTRAS * sizeof *extras);
    for (size_t done = 0; done < batch; done += round) {
        if (done && !step_tick(step, report_of(descent), error))
            return false;
        ArenaMark mark = arena_mark(arena);
        descent->examples = batches_fetch(descent->batches, descent->state.step * batch + done,
                                          MIN(round, batch - done), arena);
        extras[SUM_FAILED] |= !parallel_for(descent->examples.count, add_gradient, descent, error);
        arena_rewind(arena, mark);
    }
    bool ok = !extras[SUM_FAILED];
    descent->team->sum(descent->team, descent->sums, descent->size + SUM_EXTRAS);
    return !extras[SUM_FAILED] || team_agree(descent->team, ok, error);
}

static bool find_direction(void *context, size_t index, Arena *scratch, Error *error) {
    (void)scratch, (void)error;
    const Descent *descent = context;
    WeightGroup group = descent->network->groups[index];
    GroupPlace place = descent->places[index];
    Update update = {group.rows,
                     group.columns,
                     descent->sums + place.first,
                     descent->moments + place.first_moment,
                     descent->direction + place.first,
                     descent->state.step};
    group.optimiser->advance(update);
    memset(descent->sums + place.first, 0, group.rows * group.columns * sizeof *descent->sums);
    if (group.optimiser->refine && place.refiner == descent->team->rank)
        group.optimiser->refine(update, fresh_workspace(descent));
    return true;
}

/* Every group's direction, as its refiner has it. */
static const float *gather_directions(const Descent *descent, Arena *arena) {
    Team *team = descent->team;
    if (team->size == 1)
        return descent->direction;
    const GroupPlace *first = descent->places, *end;
    while (first->refiner < team->rank)
        first++;
    for (end = first; end->refiner == team->rank;)
        end++;
    Bytes own = {descent->direction + first->first, (end->first - first->first) * sizeof(float)};
    return team->gather(team, own, arena).data;
}

KERNEL static void move_weights(float *weights, const float *direction, size_t count, float rate,
                                float decay) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        weights[i] -= rate * (direction[i] + decay * weights[i]);
}

static bool update_weights(Descent *descent, Arena *arena, Error *error) {
    const Differentiable *network = descent->network;
    const DescentSettings *settings = descent->settings;
    if (!team_agree(descent->team,
                    parallel_for(network->group_count, find_direction, descent, error), error))
        return false;
    const float *direction = gather_directions(descent, arena);
    double step = (double)descent->state.step;
    double share =
        fmin(1, (step + 1) / WARM_UP_STEPS) * fmin(1, 1.25 * (1 - step / settings->steps));
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < network->group_count; i++) {
        size_t first = descent->places[i].first;
        move_weights(
            network->weights + first, direction + first, descent->places[i + 1].first - first,
            (float)(share * settings->rate) * network->groups[i].rate, settings->weight_decay);
    }
    return true;
}

static bool follow_loss(Descent *descent, Error *error) {
    const int64_t *extras = descent->sums + descent->size;
    double loss = (double)extras[SUM_LOSS] / GRADIENT_ONE / descent->settings->batch;
    if (!descent->state.step)
        descent->state.first_loss = loss;
    descent->state.loss += (loss - descent->state.loss) / (double)MIN(descent->state.step + 1, 100);
    if (!extras[SUM_NOT_FINITE] &&
        descent->state.loss < DIVERGED * (fabs(descent->state.first_loss) + 1))
        return true;
    return fail(
        error,
        "%s: the loss diverged, from %.3g to %.3g at step %lld: the rate is too high for this data",
        descent->settings->name, descent->state.first_loss,
        extras[SUM_NOT_FINITE] ? INFINITY : loss, (long long)descent->state.step + 1);
}

static bool take_step(Descent *descent, const Step *step, Arena *arena, Error *error) {
    const Differentiable *network = descent->network;
    int64_t taken = descent->state.step;
    network->prepare(network->context, taken, arena);
    if (network->review && taken && taken % descent->settings->review_interval == 0 &&
        !network->review(network->context, taken, &descent->state.held_out, error))
        return false;
    if (!sum_gradients(descent, step, arena, error) || !follow_loss(descent, error) ||
        !update_weights(descent, arena, error))
        return false;
    descent->state.step++;
    return step_tick(step, report_of(descent), error);
}

static bool descend(Descent *descent, Arena *arena, Error *error) {
    StateRegion regions[] = {{&descent->state, sizeof descent->state},
                             {descent->network->weights, descent->size * sizeof(float)},
                             {descent->moments, descent->moment_size * sizeof(float)}};
    Step step = step_begin(descent->team, descent->settings->name, regions, COUNT_OF(regions));
    while (descent->batches && descent->state.step < descent->settings->steps) {
        ArenaMark mark = arena_mark(arena);
        if (!take_step(descent, &step, arena, error))
            return false;
        arena_rewind(arena, mark);
    }
    uint64_t hash = hash_bytes(0, descent->network->weights, descent->size * sizeof(float));
    if (!team_alike(descent->team, hash))
        return fail(error,
                    "%s: the ranks ended with different weights: check that every host has the "
                    "same build, and sound memory",
                    descent->settings->name);
    step_end(&step);
    return true;
}

static double refining_cost(WeightGroup group) {
    return (double)(group.rows * group.columns *
                    (group.optimiser->refine ? group.columns + 32 : 1));
}

static void place_groups(Descent *descent, Arena *arena) {
    const Differentiable *network = descent->network;
    double total = 0, before = 0;
    for (size_t i = 0; i < network->group_count; i++)
        total += refining_cost(network->groups[i]);
    descent->places = NEW(arena, GroupPlace, network->group_count + 1);
    for (size_t i = 0; i < network->group_count; i++) {
        WeightGroup group = network->groups[i];
        int refiner = (int)((before + refining_cost(group) / 2) / total * descent->team->size);
        descent->places[i] = (GroupPlace){descent->size, descent->moment_size, refiner};
        descent->size += group.rows * group.columns;
        descent->moment_size += group.rows * group.columns * group.optimiser->moment_count;
        before += refining_cost(group);
    }
    descent->places[network->group_count] = (GroupPlace){descent->size, 0, descent->team->size};
}

static void free_workspace(void *workspace) {
    arena_free(workspace);
}

bool descent_train(Team *team, const ExampleSource *source, const Differentiable *network,
                   const DescentSettings *settings, Arena *arena, Error *error) {
    ArenaMark mark = arena_mark(arena);
    Descent descent = {team, network, settings,
                       .batches = batches_new(team, source, settings, arena)};
    place_groups(&descent, arena);
    descent.sums = NEW_ZERO(arena, int64_t, descent.size + SUM_EXTRAS);
    descent.direction = NEW(arena, float, descent.size);
    descent.moments = NEW_ZERO(arena, float, descent.moment_size);
    descent.workspaces = NEW_ZERO(arena, Arena, omp_get_max_threads());
    for (int i = 0; i < omp_get_max_threads(); i++)
        arena_defer(arena, free_workspace, &descent.workspaces[i]);
    for (int i = 0; i < STRIPES; i++)
        omp_init_lock(&descent.locks[i]);
    bool ok = descend(&descent, arena, error);
    for (int i = 0; i < STRIPES; i++)
        omp_destroy_lock(&descent.locks[i]);
    arena_rewind(arena, mark);
    return ok;
}
