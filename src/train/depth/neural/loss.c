#include "train/depth/neural/loss.h"

#include "base/decay.h"
#include "base/logarithm.h"
#include "learn/backprop.h"
#include "train/depth/neural/sides.h"

static const float LEVEL_WEIGHT = 0.3F, MEAN_DEPTH_WEIGHT = 0.15F, SKY_WEIGHT = 0.5F,
                   SIDE_WEIGHT = 1, SPREAD_WEIGHT = 0.05F, GAP_WEIGHT = 0.1F, BUMP_WEIGHT = 0.5F;
/* A measured camera is worth more than a guess of the view. */
static const float CAMERA_WEIGHT = 0.25F, VIEW_WEIGHT = 0.15F;
/* Within these of zero, errors of the level, of depth and of its differences count by their
 * squares. */
static const float LEVEL_KNEE = 0.05F, DEPTH_KNEE = 0.02F, DIFFERENCE_KNEE = 0.004F;
static const struct {
    int cells;
    float weight;
} DIFFERENCES[] = {{1, 1}, {3, 0.6F}, {8, 0.4F}, {24, 0.3F}};

/* The slope of Huber's loss, and its value; both are 0 for NaN. */
static INLINE float pull_of(float error, float knee) {
    float pull = error / knee;
    return pull > 1 ? 1 : pull < -1 ? -1 : isnan(pull) ? 0 : pull;
}

static INLINE float cost_of(float error, float knee) {
    float pull = pull_of(error, knee);
    return isnan(error) ? 0 : pull * (error - pull * knee / 2);
}

typedef struct {
    double mean, count;
} KnownMean;

static KnownMean known_mean(Plane plane) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < PIXELS(plane); i++)
        if (!isnan(plane.values[i]))
            sum += plane.values[i], count++;
    return (KnownMean){count ? sum / count : 0, count};
}

static Plane errors_of(const DepthMaps *maps, const float *shares, float log_focal, Plane truth,
                       Arena *arena) {
    Plane errors = plane_new(arena, truth.width, truth.height);
    const float *middles = maps->planes[MAP_MIDDLE].values, *gaps = maps->planes[MAP_GAP].values;
    for (size_t i = 0; i < PIXELS(errors); i++)
        errors.values[i] = middles[i] + gaps[i] * shares[i] + log_focal - truth.values[i];
    return errors;
}

static float *own_shares(const DepthMaps *maps, Arena *arena) {
    Plane gaps = maps->planes[MAP_GAP];
    float *shares = NEW(arena, float, PIXELS(gaps));
    for (size_t i = 0; i < PIXELS(gaps); i++)
        shares[i] = side_share(maps->planes[MAP_SIDE].values[i], gaps.values[i]);
    return shares;
}

Plane depth_errors(const DepthMaps *maps, const TrainingView *view, Arena *arena) {
    float log_focal = view->record->has_camera ? view->log_focal : maps->log_focal;
    Plane errors = errors_of(maps, own_shares(maps, arena), log_focal, view->log_depth, arena);
    float level = view->record->is_relative ? (float)known_mean(errors).mean : 0;
    for (size_t i = 0; i < PIXELS(errors); i++)
        errors.values[i] -= level;
    return errors;
}

/* `misjudged` is the head's estimate of ln(focal length) less the one in the errors. Prediction may
 * go by either, so the level counts once with each. */
static double level_and_shape(Plane errors, bool is_relative, float misjudged, float *slopes,
                              float *focal_slope) {
    KnownMean level = known_mean(errors);
    double cost = 0, pull = 0;
    float weight = is_relative ? 0 : LEVEL_WEIGHT, told = (float)level.mean;
    for (size_t i = 0; i < PIXELS(errors); i++) {
        cost += cost_of(errors.values[i] - told, DEPTH_KNEE);
        pull += pull_of(errors.values[i] - told, DEPTH_KNEE);
    }
    float untold_pull = weight * pull_of(told + misjudged, LEVEL_KNEE);
    float common = weight * pull_of(told, LEVEL_KNEE) + untold_pull - (float)(pull / level.count);
    *focal_slope += untold_pull;
    for (size_t i = 0; i < PIXELS(errors); i++)
        if (!isnan(errors.values[i]))
            slopes[i] +=
                (common + pull_of(errors.values[i] - told, DEPTH_KNEE)) / (float)level.count;
    return cost / level.count +
           weight * (cost_of(told, LEVEL_KNEE) + cost_of(told + misjudged, LEVEL_KNEE));
}

/* One row's differences to the cells `stride` further on. */
KERNEL static float match_differences(const float *errors, size_t count, size_t stride,
                                      float weight, float *restrict pulls, float *slopes) {
    float *costs = pulls + count, sum = 0;
    for (size_t i = 0; i < count; i++) {
        pulls[i] = weight * pull_of(errors[i + stride] - errors[i], DIFFERENCE_KNEE);
        costs[i] = cost_of(errors[i + stride] - errors[i], DIFFERENCE_KNEE);
    }
    for (size_t i = 0; i < count; i++)
        slopes[i] -= pulls[i];
    for (size_t i = 0; i < count; i++)
        slopes[i + stride] += pulls[i];
    for (size_t i = 0; i < count; i++)
        sum += costs[i];
    return weight * sum;
}

/* Of `values` along rows and columns, `distance` apart. `weight` is each cell's. */
static double penalise_differences(Plane values, int distance, float weight, float *slopes,
                                   Arena *arena) {
    size_t width = values.width;
    float *room = NEW(arena, float, 2 * width);
    double cost = 0;
    for (int y = 0; y < values.height; y++) {
        if (distance < values.width)
            cost += match_differences(values.values + y * width, width - distance, distance, weight,
                                      room, slopes + y * width);
        if (y + distance < values.height)
            cost += match_differences(values.values + y * width, width, distance * width, weight,
                                      room, slopes + y * width);
    }
    return cost;
}

/* How far each cell lies from the mean of four around it, which is zero on a slope. */
static double penalise_bumps(Plane middle, float *slopes) {
    enum { REACH = 3 };
    float weight = BUMP_WEIGHT / (float)PIXELS(middle);
    const ptrdiff_t around[4] = {-REACH, REACH, -REACH * (ptrdiff_t)middle.width,
                                 REACH * (ptrdiff_t)middle.width};
    double cost = 0;
    for (ptrdiff_t y = REACH; y < middle.height - REACH; y++)
        for (ptrdiff_t i = y * middle.width + REACH; i < (y + 1) * middle.width - REACH; i++) {
            float bump = middle.values[i];
            for (int k = 0; k < 4; k++)
                bump -= middle.values[i + around[k]] / 4;
            cost += weight * cost_of(bump, DEPTH_KNEE);
            slopes[i] += weight * pull_of(bump, DEPTH_KNEE);
            for (int k = 0; k < 4; k++)
                slopes[i + around[k]] -= weight * pull_of(bump, DEPTH_KNEE) / 4;
        }
    return cost;
}

/* Over what the head takes for solid. */
static double match_mean_depth(const DepthMaps *maps, float log_focal, float wanted,
                               float *slopes) {
    const float *skies = maps->planes[MAP_SKY].values;
    size_t count = PIXELS(maps->planes[MAP_SKY]);
    double sum = 0, solid = 0;
    for (size_t i = 0; i < count; i++)
        if (skies[i] <= 0)
            sum += maps->planes[MAP_MIDDLE].values[i], solid++;
    float error = (float)(sum / solid) + log_focal - wanted;
    for (size_t i = 0; i < count; i++)
        if (skies[i] <= 0)
            slopes[i] += MEAN_DEPTH_WEIGHT * pull_of(error, DEPTH_KNEE) / (float)solid;
    return MEAN_DEPTH_WEIGHT * cost_of(error, DEPTH_KNEE);
}

static double match_sky(Plane log_odds, Plane truth, float *slopes) {
    float weight = SKY_WEIGHT / (float)MAX(known_mean(truth).count, 1);
    double cost = 0;
    for (size_t i = 0; i < PIXELS(truth); i++) {
        float odds = log_odds.values[i], wanted = truth.values[i];
        if (isnan(wanted))
            continue;
        slopes[i] = weight * (quick_logistic(odds) - wanted);
        cost += MAX(odds, 0) - wanted * odds - quick_log(quick_logistic(fabsf(odds)));
    }
    return weight * cost;
}

static void match_spread(Plane log_spread, Plane errors, float *slopes) {
    float weight = SPREAD_WEIGHT / (float)MAX(known_mean(errors).count, 1);
    for (size_t i = 0; i < PIXELS(errors); i++)
        if (!isnan(errors.values[i]))
            slopes[i] =
                weight * (1 - MIN(fabsf(errors.values[i]) * expf(-log_spread.values[i]), 8));
}

/* Teaches the sides, and puts the true ones in `shares`. Elsewhere no gap is wanted. */
static void match_sides(const DepthMaps *maps, Plane truth, float *shares, float *const *slopes,
                        Arena *arena) {
    JumpSides sides = jump_sides(truth, arena);
    float share = 1 / (float)PIXELS(truth);
    for (size_t i = 0; i < PIXELS(truth); i++) {
        if (isnan(truth.values[i]))
            continue;
        float weight = sides.weight.values[i], wanted = weight * sides.side.values[i] / 2;
        shares[i] += wanted - weight * shares[i];
        slopes[MAP_SIDE][i] = share * SIDE_WEIGHT * (weight + 0.03F) *
                              (quick_logistic(maps->planes[MAP_SIDE].values[i]) - 0.5F - wanted);
        slopes[MAP_GAP][i] = share * GAP_WEIGHT * (1 - weight) *
                             pull_of(maps->planes[MAP_GAP].values[i], DEPTH_KNEE);
    }
}

static void hand_to_pass(NeuralPass *pass, float *const *slopes, size_t count) {
    float *surface = node_slope(&pass->graph, neural_surface(pass)).values;
    float *outlines = node_slope(&pass->graph, neural_outlines(pass)).values;
    double level = 0;
    for (size_t i = 0; i < count; i++) {
        level += slopes[MAP_MIDDLE][i];
        for (int channel = 0; channel < MAP_CHANNELS; channel++) {
            surface[i * LANES + channel] += slopes[channel][i];
            outlines[i * LANES + channel] += channel >= MAP_SIDE ? slopes[channel][i] : 0;
        }
    }
    node_slope(&pass->graph, neural_globals(pass)).values[GLOBAL_LEVEL] += (float)level;
}

static double match_focal(NeuralPass *pass, const TrainingView *view) {
    Node *globals = neural_globals(pass);
    float error = globals->value.values[GLOBAL_FOCAL] - view->log_focal;
    float weight = view->record->has_camera ? CAMERA_WEIGHT : VIEW_WEIGHT;
    node_slope(&pass->graph, globals).values[GLOBAL_FOCAL] += weight * pull_of(error, 0.1F);
    return weight * cost_of(error, 0.1F);
}

double depth_loss(NeuralPass *pass, const TrainingView *view) {
    Arena *arena = pass->graph.arena;
    const NeuralRecord *record = view->record;
    DepthMaps maps = depth_maps(pass);
    size_t count = PIXELS(view->log_depth);
    float *slopes[MAP_CHANNELS], *shares = own_shares(&maps, arena);
    for (int channel = 0; channel < MAP_CHANNELS; channel++)
        slopes[channel] = NEW_ZERO(arena, float, count);
    float log_focal = isnan(view->log_focal) ? maps.log_focal : view->log_focal;
    if (!record->is_relative)
        match_spread(maps.planes[MAP_SPREAD], depth_errors(&maps, view, arena), slopes[MAP_SPREAD]);
    if (view->has_map_depths)
        match_sides(&maps, view->log_depth, shares, slopes, arena);

    Plane errors = errors_of(&maps, shares, log_focal, view->log_depth, arena);
    double known = known_mean(errors).count, loss = 0;
    float *focal_slope = node_slope(&pass->graph, neural_globals(pass)).values + GLOBAL_FOCAL;
    if (known)
        loss = level_and_shape(errors, record->is_relative, maps.log_focal - log_focal,
                               slopes[MAP_MIDDLE], focal_slope);
    for (size_t i = 0; known && view->has_map_depths && i < COUNT_OF(DIFFERENCES); i++)
        loss +=
            penalise_differences(errors, DIFFERENCES[i].cells, DIFFERENCES[i].weight / (float)known,
                                 slopes[MAP_MIDDLE], arena);
    for (size_t i = 0; i < count; i++)
        slopes[MAP_GAP][i] += slopes[MAP_MIDDLE][i] * shares[i];
    if (!known && !isnan(record->mean_log_depth))
        loss += match_mean_depth(&maps, log_focal, record->mean_log_depth, slopes[MAP_MIDDLE]);
    if (known < (double)count / 4)
        loss += penalise_bumps(maps.planes[MAP_MIDDLE], slopes[MAP_MIDDLE]);
    loss += match_sky(maps.planes[MAP_SKY], view->sky, slopes[MAP_SKY]) + match_focal(pass, view);
    hand_to_pass(pass, slopes, count);
    return loss;
}
