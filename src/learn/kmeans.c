#include "learn/kmeans.h"

#include "base/numeric.h"
#include "base/random.h"
#include "base/simd.h"
#include "learn/row_sample.h"
#include "learn/step.h"
#include "model/codebook.h"

#include <omp.h>
#include <string.h>

enum {
    STEPS = 1 << 15, /* in the rows' reach; the sums then hold 2^48 rows */
    CHUNK = 64,
    MOST_TRIALS = 12,
    MOST_ROUNDS = 100, /* on one share of the rows */
};
static const double OVER_RELAXATION = 1.8, TOLERANCE = 1e-4;

typedef struct {
    Team *team;
    const Rows *rows;
    FoldSet folds;
    size_t clusters, dims;
    float *centres;
    const float *sample;
    size_t sample_count;
    float reach;     /* no entry lies further than this from the first sampled row's */
    int64_t *totals; /* for each thread: clusters x (dims sums, a count), then a Fixed inertia */
    size_t width, stride;
} Clustering;

typedef struct {
    size_t thinning; /* a round reads one row in so many; 0 before the start */
    int rounds, share_rounds, finished;
    double inertia;
} State;

static INLINE float squared_distance(const float *a, const float *b, size_t dims) {
    float lanes[LANES] = {0}, sum = 0;
    size_t whole = dims / LANES * LANES;
    for (size_t start = 0; start < whole; start += LANES) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] +=
                (a[start + lane] - b[start + lane]) * (a[start + lane] - b[start + lane]);
    }
    for (size_t i = whole; i < dims; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum + sum_lanes(lanes);
}

/* The sample's inertia if `centre` were added. */
KERNEL static double try_centre(const Clustering *job, const float *centre, const float *nearest,
                                float *with_centre) {
    double sum = 0;
    for (size_t i = 0; i < job->sample_count; i++) {
        float distance = squared_distance(job->sample + i * job->dims, centre, job->dims);
        sum += with_centre[i] = MIN(nearest[i], distance);
    }
    return sum;
}

static void seed_centres(const Clustering *job, uint64_t seed, Arena *arena) {
    size_t count = job->sample_count, size = job->dims * sizeof(float);
    int trials = MIN(2 + (int)log((double)job->clusters), MOST_TRIALS);
    float *nearest = NEW(arena, float, count), *tried = NEW(arena, float, trials *count);
    for (size_t i = 0; i < count; i++)
        nearest[i] = INFINITY;
    memcpy(job->centres, job->sample, size);
    double inertia = try_centre(job, job->centres, nearest, nearest);
    for (size_t cluster = 1; cluster < job->clusters; cluster++) {
        size_t picks[MOST_TRIALS];
        double inertias[MOST_TRIALS];
#pragma omp parallel for
        for (int trial = 0; trial < trials; trial++) {
            Random random = {hash_mix(seed, cluster * MOST_TRIALS + trial)};
            double lot = random_between(&random, 0, inertia);
            size_t pick = 0;
            for (; pick + 1 < count && lot >= nearest[pick]; pick++)
                lot -= nearest[pick];
            picks[trial] = pick;
            inertias[trial] =
                try_centre(job, job->sample + pick * job->dims, nearest, tried + trial * count);
        }
        int best = 0;
        for (int trial = 1; trial < trials; trial++)
            best = inertias[trial] < inertias[best] ? trial : best;
        inertia = inertias[best];
        memcpy(nearest, tried + best * count, count * sizeof *nearest);
        memcpy(job->centres + cluster * job->dims, job->sample + picks[best] * job->dims, size);
    }
}

/* As a float's bits, which order as integers, with NaN above all. */
KERNEL static int32_t block_reach(const Clustering *job, const RowBlock *block) {
    int32_t largest = 0;
    for (size_t row = 0; row < block->count; row++)
        for (size_t dim = 0; dim < job->dims; dim++) {
            float offset = block->features[row * job->dims + dim] - job->sample[dim];
            int32_t bits;
            memcpy(&bits, &offset, sizeof bits);
            largest = MAX(largest, bits & INT32_MAX);
        }
    return largest;
}

/* Sets the reach, and returns the number of rows on all ranks. */
static size_t measure_rows(Clustering *job) {
    int64_t largest = 0, count = 0;
#pragma omp parallel for schedule(guided) reduction(max : largest) reduction(+ : count)
    for (size_t i = 0; i < job->rows->block_count; i++) {
        if (in_folds(job->folds, job->rows->blocks[i].origin)) {
            int32_t reach = block_reach(job, &job->rows->blocks[i]);
            largest = MAX(largest, reach);
            count += (int64_t)job->rows->blocks[i].count;
        }
    }
    job->team->max(job->team, &largest, 1);
    memcpy(&job->reach, &(int32_t){(int32_t)largest}, sizeof job->reach);
    job->reach += 1e-15F;
    return (size_t)team_total(job->team, count);
}

/* Adds rows to their clusters' sums, and returns their inertia. */
KERNEL static double assign_chunk(const Clustering *job, const Codebook *codebook,
                                  const float *rows, size_t count, int64_t *restrict totals) {
    int32_t nearest[CHUNK];
    codebook_nearest(codebook, rows, count, nearest);
    size_t dims = job->dims;
    float scale = STEPS / job->reach;
    double inertia = 0;
    for (size_t i = 0; i < count; i++) {
        const float *row = rows + i * dims;
        int64_t *sums = totals + nearest[i] * (dims + 1);
        for (size_t dim = 0; dim < dims; dim++) {
            float steps = (row[dim] - job->sample[dim]) * scale;
            sums[dim] += (int32_t)(steps + copysignf(0.5F, steps));
        }
        sums[dims]++;
        inertia += squared_distance(row, job->centres + nearest[i] * dims, dims);
    }
    return inertia;
}

static double assign_block(const Clustering *job, const Codebook *codebook, const RowBlock *block,
                           size_t thinning, float *chunk, int64_t *totals) {
    double inertia = 0;
    for (size_t row = block->origin.id % thinning; row < block->count;) {
        size_t count = 0;
        for (; count < CHUNK && row < block->count; count++, row += thinning)
            memcpy(chunk + count * job->dims, block->features + row * job->dims,
                   job->dims * sizeof *chunk);
        inertia += assign_chunk(job, codebook, chunk, count, totals);
    }
    return inertia;
}

/* Leaves all ranks' sums in the first of `totals`, and returns the inertia. */
static double assign_rows(const Clustering *job, size_t thinning, Arena *arena) {
    ArenaMark mark = arena_mark(arena);
    size_t threads = omp_get_max_threads();
    const Codebook *codebook =
        codebook_new(job->centres, (int)job->clusters, (int)job->dims, arena);
    float *chunks = NEW(arena, float, threads *CHUNK * job->dims);
    memset(job->totals, 0, threads * job->stride * sizeof *job->totals);
    double unit = square(job->reach);
#pragma omp parallel for schedule(guided)
    for (size_t i = 0; i < job->rows->block_count; i++) {
        const RowBlock *block = &job->rows->blocks[i];
        size_t thread = omp_get_thread_num();
        int64_t *totals = job->totals + thread * job->stride;
        if (in_folds(job->folds, block->origin))
            fixed_add((Fixed *)(totals + job->width) - 1,
                      assign_block(job, codebook, block, thinning,
                                   chunks + thread * CHUNK * job->dims, totals) /
                          unit);
    }
    for (size_t thread = 1; thread < threads; thread++)
        for (size_t i = 0; i < job->width; i++)
            job->totals[i] += job->totals[thread * job->stride + i];
    job->team->sum(job->team, job->totals, job->width);
    arena_rewind(arena, mark);
    return fixed_value(((Fixed *)(job->totals + job->width))[-1]) * unit;
}

/* Moves each centre `factor` times the way to its rows' mean, and one without rows onto some row.
 * Returns what the inertia falls by when all go the whole way. */
static double move_centres(const Clustering *job, double factor, uint64_t seed) {
    double fall = 0;
    for (size_t cluster = 0; cluster < job->clusters; cluster++) {
        const int64_t *sums = job->totals + cluster * (job->dims + 1);
        float *centre = job->centres + cluster * job->dims;
        double count = (double)sums[job->dims];
        if (!sums[job->dims]) {
            size_t pick = hash_mix(seed, cluster) % job->sample_count;
            memcpy(centre, job->sample + pick * job->dims, job->dims * sizeof *centre);
            continue;
        }
        double step = job->reach / (STEPS * count);
        for (size_t dim = 0; dim < job->dims; dim++) {
            double way = job->sample[dim] + (double)sums[dim] * step - centre[dim];
            fall += count * way * way;
            centre[dim] += (float)(factor * way);
        }
    }
    return fall;
}

static void run_round(const Clustering *job, State *state, uint64_t seed, Arena *arena) {
    seed = hash_mix(seed, state->rounds++);
    double inertia = assign_rows(job, state->thinning, arena);
    inertia -= move_centres(job, 0, seed);
    double tolerance = TOLERANCE * (double)MIN(state->thinning, 16);
    bool settled = state->share_rounds && state->inertia - inertia <= tolerance * inertia;
    settled |= ++state->share_rounds == MOST_ROUNDS;
    move_centres(job, settled || state->share_rounds == 1 ? 1 : OVER_RELAXATION, seed);
    state->inertia = inertia;
    if (settled && state->thinning == 1) {
        state->inertia = assign_rows(job, 1, arena);
        state->finished = true;
    } else if (settled) {
        state->thinning /= 4;
        state->share_rounds = 0;
    }
}

static bool cluster_rows(Clustering *job, const Step *step, State *state, uint64_t seed,
                         Arena *arena, Error *error) {
    size_t wanted = CLAMP(12 * job->clusters, 2048, 16384);
    job->sample =
        rows_sample(job->team, job->rows, job->folds, wanted, seed, arena, &job->sample_count);
    if (!job->sample_count) {
        memset(job->centres, 0, job->clusters * job->dims * sizeof *job->centres);
        return true;
    }
    size_t count = measure_rows(job);
    if (!(job->reach < 1e15F))
        return fail(error, "k-means: a feature is not finite");
    job->width = job->clusters * (job->dims + 1) + sizeof(Fixed) / sizeof(int64_t);
    job->stride = round_up(job->width, ARENA_ALIGNMENT / sizeof(int64_t));
    job->totals = NEW(arena, int64_t, omp_get_max_threads() * job->stride);
    if (!state->thinning) {
        seed_centres(job, seed, arena);
        for (state->thinning = 1; count / state->thinning >= 128 * job->clusters;)
            state->thinning *= 4;
    }
    while (!state->finished) {
        run_round(job, state, seed, arena);
        if (!step_tick(step,
                       (Report){.done = state->rounds,
                                .objective = state->inertia * (double)state->thinning},
                       error))
            return false;
    }
    return true;
}

bool kmeans_train(Team *team, const Rows *rows, FoldSet folds, int clusters, uint64_t seed,
                  float *centres, double *inertia, Error *error) {
    if (clusters < 1 || clusters > CODEBOOK_MOST_WORDS || rows->dims > CODEBOOK_MOST_DIMS)
        return fail(error, "k-means takes 1 to %d clusters of at most %d features",
                    CODEBOOK_MOST_WORDS, CODEBOOK_MOST_DIMS);
    Clustering job = {.team = team,
                      .rows = rows,
                      .folds = folds,
                      .clusters = clusters,
                      .dims = rows->dims,
                      .centres = centres};
    State state = {0};
    StateRegion regions[] = {{&state, sizeof state},
                             {centres, job.clusters * job.dims * sizeof *centres}};
    Step step = step_begin(team, "k-means", regions, COUNT_OF(regions));
    Arena arena = {0};
    bool ok = state.finished || cluster_rows(&job, &step, &state, seed, &arena, error);
    arena_free(&arena);
    if (ok)
        step_end(&step);
    *inertia = state.inertia;
    return ok;
}
